"""A paper's numbers beside ours, as tables."""

from collections.abc import Sequence
from itertools import groupby

import pandas as pd

from renalmap.analysis.reproduction.papers import Paper
from renalmap.analysis.reproduction.rows import NOT_GIVEN, Row, Share, Value
from renalmap.components.captions import number_text
from renalmap.components.outputs import Table
from renalmap.components.report.document import Excerpt, Finding

NOTHING = "–"


def comparison(paper: Paper, rows: Sequence[Row], caveats: Sequence[str]) -> Finding:
    published = [row for row in rows if row.published != NOT_GIVEN]
    compared = sum(row.ours is not None for row in published)
    exhibits = [Excerpt("headlines", _table([row for row in rows if row.is_headline], "The main results"))]
    for section, group in groupby(rows, lambda row: row.section):
        members = list(group)
        name = section.lower().replace(" ", "-")
        exhibits.append(Excerpt(name, _table([row for row in members if not row.gene], section)))
        exhibits.append(Excerpt("gene-by-gene", _gene_table([row for row in members if row.gene])))
    return Finding(
        f"{compared:,} of the {len(published):,} numbers in the Results of {paper.name} stand beside ours, and "
        "each of the others beside the reason why it cannot."
        + (" This is not a reproduction: the data or the settings are not the paper's." if caveats else ""),
        exhibits,
        caveats,
        method=f"The published numbers are from {paper.name}. Ours were computed for this report, and nothing was "
        "adjusted to match.",
    )


def headline_lines(rows: Sequence[Row]) -> list[str]:
    cells = [(_text(row.published), _text(row.ours), row.quantity) for row in rows if row.is_headline]
    return [
        f"{published:>12}{ours:>12}  {quantity}"
        for published, ours, quantity in [("Published", "Ours", ""), *cells]
    ]


def _table(rows: Sequence[Row], title: str) -> Table:
    notes = [row.note for row in rows]
    shown = [
        "As above." if note and note == before else note
        for note, before in zip(notes, ["", *notes], strict=False)
    ]
    data = pd.DataFrame(
        {
            "quantity": [row.quantity for row in rows],
            "published": [_text(row.published) for row in rows],
            "ours": [_text(row.ours) for row in rows],
            "note": shown,
        }
    )
    return Table(data, title, wide=("quantity", "note"))


def _gene_table(rows: Sequence[Row]) -> Table | None:
    if not rows:
        return None
    cells: dict[str, dict[str, str]] = {}
    for row in rows:
        cells.setdefault(row.gene, {"gene": row.gene})[row.quantity] = (
            f"{_text(row.ours, '.2f')} ({_text(row.published, '.2f')})"
        )
    reasons = dict.fromkeys(row.note for row in rows if row.ours is None)
    return Table(
        pd.DataFrame(cells.values()),
        "The paper's Table 2, gene by gene",
        "Ours, then the published in brackets. Sensitivity is for the tumour in which the gene is higher. Cuts "
        f"depend on the scale of the corrected arrays. {' '.join(reasons)}",
    )


def _text(value: Value | None, decimals: str = ".4g") -> str:
    if isinstance(value, Share):
        return f"{value.part:,} of {value.whole:,}"
    return NOTHING if value is None else value if isinstance(value, str) else number_text(value, decimals)
