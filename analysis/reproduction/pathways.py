"""The 2022 paper's pathway counts and scores beside ours, both by its own p-value, which tests genes."""

from collections.abc import Mapping
from functools import partial

import pandas as pd

from renalmap.analysis.errors import UserError
from renalmap.analysis.markers.moderated import benjamini_hochberg
from renalmap.analysis.pathways.enrichment import SIGNIFICANT, EnrichmentResult
from renalmap.analysis.reproduction import published
from renalmap.analysis.reproduction.rows import Attempt, Claim, Row, Share, beside

SECTION = "Pathways"
SCORE_NAMES = {"nes": "NES", "p": "p", "p_adj": "adjusted p"}
BY_GENES = "By the paper's p, which tests genes and overstates the evidence."


def reactome_rows(result: Attempt[EnrichmentResult]) -> list[Row]:
    significant = Claim(
        "Reactome pathways that differ between chRCC and RO",
        Share(*published.REACTOME_SIGNIFICANT),
        lambda found: Share(_significant(found), len(found.table)),
        f"{BY_GENES} Ours is a later Reactome. The paper gives neither its release nor its limits on set size.",
    )
    named = [
        Claim(f"{name}: adjusted p", f"< {SIGNIFICANT}", partial(_score, name, "p_adj"))
        for name in published.REACTOME_NAMED
    ]
    return beside(SECTION, result, [significant, *named])


def kegg_rows(results: Mapping[str, Attempt[EnrichmentResult]]) -> list[Row]:
    rows = []
    for tumour, total in published.KEGG_SIGNIFICANT.items():
        contrast = f"{tumour} against normal"
        significant = Claim(f"KEGG pathways that differ, {contrast}", total, _significant, BY_GENES)
        scores = [
            Claim(f"{name}, {contrast}: {SCORE_NAMES[column]}", value, partial(_score, name, column))
            for name, values in published.KEGG_SCORES[tumour].items()
            for column, value in values.items()
        ]
        rows += beside(SECTION, results[tumour], [significant, *scores])
    return rows


def _as_in_paper(result: EnrichmentResult) -> pd.DataFrame:
    p = result.table["p_genes"].to_numpy()
    return result.table.assign(p=p, p_adj=benjamini_hochberg(p))


def _significant(result: EnrichmentResult) -> int:
    return int((_as_in_paper(result)["p_adj"] < SIGNIFICANT).sum())


def _score(name: str, column: str, result: EnrichmentResult) -> float:
    """By the start of the name, because later releases add words to the end."""
    found = [pathway for pathway in result.table.index if pathway.casefold().startswith(name.casefold())]
    if not found:
        settings = result.settings
        raise UserError(
            f"No set of that name has {settings.sets.min_set_size} to {settings.sets.max_set_size} measured genes."
        )
    return float(_as_in_paper(result)[column][min(found, key=len)])
