"""The subtype tree in phrases, and in the 2011 paper's tables."""

from collections.abc import Iterable

import pandas as pd

from renalmap.analysis.cohort.labels import in_class_order
from renalmap.analysis.subtypes.published import CITATION
from renalmap.analysis.subtypes.result import SubtypesResult
from renalmap.analysis.subtypes.settings import PREDICTOR_NAMES, Predictor
from renalmap.analysis.subtypes.validation import (
    EXTERNAL,
    K_FOLD,
    STUDY_OUT,
    by_method,
    scored,
    table_2,
    table_3,
)
from renalmap.analysis.wording import listing
from renalmap.components.captions import corrected
from renalmap.components.outputs import Table

NO_SCORE = "No accuracy can be measured on these samples."
SCHEME_NAMES = {K_FOLD: "k-fold", STUDY_OUT: "One study out", EXTERNAL: "External"}

OTHER_DATA = f"The published figures ({CITATION}) are from other samples, unless these are the paper's."


def shown_calls(result: SubtypesResult, predictor: Predictor) -> pd.DataFrame:
    return scored(result.calls, predictor=predictor, genes=result.settings.node_genes)


def method(result: SubtypesResult, predictor: Predictor) -> str:
    genes = len(result.nodes[0].genes)
    band = f", with no call under {result.settings.min_posterior:g}" if predictor == "bccp" else ""
    return (
        f"{PREDICTOR_NAMES[predictor]} on {genes} genes per node{corrected(result.settings.selection)}{band}"
    )


def scheme_phrase(result: SubtypesResult, scheme: str) -> str:
    held_out = result.calls.loc[result.calls["scheme"] == scheme, "held_out"].unique()
    if scheme == K_FOLD:
        return f"in {len(held_out)}-fold cross-validation"
    cohorts = result.external.loc[result.external["n"] > 0, "cohort"].unique()
    return "leaving one study out" if scheme == STUDY_OUT else f"on {listing(cohorts, 3)}"


def doubts(result: SubtypesResult, schemes: Iterable[str]) -> str:
    """To end a caption, so that no accuracy leaves the page without its warning."""
    doubted = [f"{SCHEME_NAMES[each]} ({result.doubts[each]})" for each in schemes if each in result.doubts]
    return f" Not to be taken at face value: {listing(doubted)}." if doubted else ""


def shown_scores(result: SubtypesResult, predictor: Predictor) -> pd.DataFrame:
    """By scheme, with the `classes` that it scores."""
    table, calls = by_method(result.calls), shown_calls(result, predictor)
    table = table[(table["predictor"] == predictor) & (table["genes"] == result.settings.node_genes)]
    classes = [in_class_order(calls.loc[calls["scheme"] == scheme, "label"]) for scheme in table["scheme"]]
    return table.set_index("scheme").assign(classes=pd.Series(classes, table["scheme"], object))


def shown_external(result: SubtypesResult, predictor: Predictor) -> pd.DataFrame:
    table = result.external
    return table[(table["predictor"] == predictor) & (table["genes"] == result.settings.node_genes)]


def quoted_scheme(result: SubtypesResult, predictor: Predictor) -> str | None:
    """The hardest fair test, whatever its score. Leaving a study out is that only if it scores every class."""
    classes = shown_scores(result, predictor)["classes"]
    fewest = {EXTERNAL: 1, STUDY_OUT: len(result.nodes[0].split.classes), K_FOLD: 1}
    fair = (scheme for scheme in fewest if scheme not in result.doubts)
    return next((scheme for scheme in fair if len(classes.get(scheme, ())) >= fewest[scheme]), None)


def headline(result: SubtypesResult, predictor: Predictor) -> tuple[str, str]:
    """The one number to quote and what it is, or why there is none."""
    scores, scheme = shown_scores(result, predictor), quoted_scheme(result, predictor)
    if scheme is None:
        why = scores["withheld"].get(K_FOLD) or "the labels of these samples chose the gene set"
        why = why if K_FOLD in scores.index else "no fold leaves enough samples to learn from"
        return "Not measurable", f"{why[0].upper()}{why[1:]}. Test the tree on an external cohort."
    row = scores.to_dict("index")[scheme]
    only = _coverage(row["classes"], result)
    undecided = f", {row['unclassified']:,} with no call" if row["unclassified"] else ""
    tested = f"{row['correct']:,} of {row['n']:,} {scheme_phrase(result, scheme)}{only}{undecided}"
    return f"{row['accuracy']:.1%}", f"{tested}; 95% interval {row['low']:.0%} to {row['high']:.0%}"


def cohort_scores(result: SubtypesResult, predictor: Predictor) -> list[str]:
    """A clause for each external cohort that has a score."""
    return [
        f"{row['cohort']}: {row['correct']:,} of {row['n']:,} ({row['accuracy']:.0%}"
        + (f"; {row['doubt']})" if row["doubt"] else ")")
        for row in shown_external(result, predictor).to_dict("records")
        if row["n"]
    ]


def interval(low: float, high: float) -> str:
    return "" if pd.isna(low) else f"{100 * low:.0f}–{high:.0%}"


def fraction(correct: int, total: int) -> str:
    return "–" if pd.isna(total) or not total else f"{correct:,}/{total:,} ({correct / total:.0%})"


def _coverage(classes: list[str], result: SubtypesResult) -> str:
    total = len(result.nodes[0].split.classes)
    if len(classes) == total:
        return ""
    return f" ({listing(classes)} only)" if len(classes) <= 3 else f" ({len(classes)} of {total} classes)"


def paper_tables(result: SubtypesResult, *, simulated: bool) -> dict[str, pd.DataFrame]:
    """Simulated data reproduces nothing, so no published figure stands beside it."""
    tables = {"table_2": table_2(result.calls), "table_3": table_3(result.calls)}
    if simulated:
        return {name: table.filter(regex="^(?!paper_)") for name, table in tables.items()}
    return tables


def second_table(result: SubtypesResult, table: pd.DataFrame) -> Table | str:
    if table.empty:
        return NO_SCORE
    studies = table.filter(regex="^n in ")
    shown = pd.concat([table["label"], studies], axis=1).assign(
        correct=list(map(fraction, table["correct"], table["n"])),
        interval=list(map(interval, table["low"], table["high"])),
    )
    caption = f"Nearest centroid on 50 genes per node, {scheme_phrase(result, table['scheme'].iloc[0])}."
    if "paper_n" in table:
        shown["published"] = list(map(fraction, table["paper_correct"], table["paper_n"]))
        caption += f" {OTHER_DATA} They are for external validation."
    return Table(
        shown,
        "Correct calls by class",
        caption + doubts(result, table["scheme"].unique()),
        headers={"label": "Class", "interval": "95% interval"} | {name: name for name in studies},
    )


def third_table(result: SubtypesResult, table: pd.DataFrame) -> Table | str:
    """A row per measure, predictor and size, and a column per scheme."""
    if table.empty:
        return NO_SCORE
    rows, is_compared = [], "paper_misclassified_percent" in table
    for measure, rates in (("misclassified", table), ("unclassified", table[table["predictor"] == "bccp"])):
        for (predictor, size), part in rates.groupby(["predictor", "genes"], sort=False):
            published = part.get(f"paper_{measure}_percent", [None] * len(part))
            cells = map(_beside, part[f"{measure}_percent"], published)
            row = {"measure": measure.capitalize(), "predictor": PREDICTOR_NAMES[predictor], "genes": size}
            rows.append(row | dict(zip(part["scheme"], cells, strict=True)))
    return Table(
        pd.DataFrame(rows).fillna("–"),
        "Errors by predictor and signature size",
        "A sample is misclassified if any step sends it the wrong way."
        + f" {OTHER_DATA}" * is_compared
        + doubts(result, table["scheme"].unique()),
        headers=SCHEME_NAMES,
    )


def _beside(ours: float, published: float | None) -> str:
    return f"{ours:.1f}%" if pd.isna(published) else f"{ours:.1f}% (published {published:.1f}%)"
