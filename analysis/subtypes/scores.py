"""Tables that count the calls: overall, per class, and as the paper's Tables 2 and 3 beside its figures."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from renalmap.analysis.cohort.labels import in_class_order
from renalmap.analysis.statistics.wilson import wilson_interval
from renalmap.analysis.subtypes import published
from renalmap.analysis.subtypes.validation import CORRECT, EXTERNAL, K_FOLD, NOT_SCORED, UNCLASSIFIED, WRONG

METHOD = ["scheme", "predictor", "genes"]
TOTAL = "Total"
NO_CALL, WRONG_BRANCH = "no call", "wrong branch"


def scored(calls: pd.DataFrame, **method: object) -> pd.DataFrame:
    """The calls that count, of one scheme, predictor or size if those are given."""
    keep = calls["outcome"] != NOT_SCORED
    for column, value in method.items():
        keep &= calls[column] == value
    return calls[keep]


def tally(calls: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Counts and accuracy with its 95% Wilson interval. An unclassified sample is not a correct one."""
    calls = scored(calls)
    outcomes = {outcome: calls["outcome"] == outcome for outcome in (CORRECT, UNCLASSIFIED, WRONG)}
    table = calls[by].assign(n=1, **outcomes).groupby(by, sort=False).sum().reset_index()
    bounds = np.reshape(list(map(wilson_interval, table[CORRECT], table["n"])), (-1, 2))
    return table.assign(accuracy=table[CORRECT] / table["n"], low=bounds[:, 0], high=bounds[:, 1])


def by_method(calls: pd.DataFrame) -> pd.DataFrame:
    """A row for every scheme, predictor and size. One that is `withheld` has an n of 0 and no accuracy."""
    table = (
        calls.groupby(METHOD, sort=False)["withheld"].max().reset_index().merge(tally(calls, METHOD), "left")
    )
    counts = ["n", CORRECT, UNCLASSIFIED, WRONG]
    table[counts] = table[counts].fillna(0).astype(int)
    table["withheld"] = table.pop("withheld").where(table["n"] == 0, "")
    return table[(table["n"] > 0) | (table["withheld"] != "")]


def per_class(calls: pd.DataFrame) -> pd.DataFrame:
    """Each class and then the total, for the calls of one method."""
    classes = tally(calls, ["label"]).set_index("label")
    total = tally(calls.assign(label=TOTAL), ["label"])
    return pd.concat([classes.loc[in_class_order(classes.index)].reset_index(), total], ignore_index=True)


def confusion(calls: pd.DataFrame, classes: Iterable[str]) -> pd.DataFrame:
    """Labels down, calls across, for the scored calls of one method."""
    stopped_astray = (calls["narrowed_to"] != "") & (calls["outcome"] == WRONG)
    # Not "unclassified", which is also a diagnosis in kidney cancer and may be one of the classes.
    made = calls["call"].mask(calls["outcome"] == UNCLASSIFIED, NO_CALL).mask(stopped_astray, WRONG_BRANCH)
    counts = pd.crosstab(calls["label"], made)
    undecided = [name for name in (NO_CALL, WRONG_BRANCH) if name in counts]
    rows = in_class_order(classes)
    return counts.reindex(index=rows, columns=rows + undecided, fill_value=0)


def table_2(calls: pd.DataFrame) -> pd.DataFrame:
    """Samples per study and correct calls per class, by the nearest centroid with 50 genes.

    It counts the external cohorts, as the paper does, or else the k-fold calls; `scheme` says which.
    """
    calls = scored(calls, predictor="centroid", genes=50)
    scheme = EXTERNAL if (calls["scheme"] == EXTERNAL).any() else K_FOLD
    calls = scored(calls, scheme=scheme)
    table = per_class(calls)
    samples = pd.crosstab(calls["label"], calls["study"]).reindex(table["label"][:-1]).to_dict("list")
    paper = {**published.VALIDATION_CORRECT}
    paper[TOTAL] = tuple(np.sum(list(paper.values()), axis=0))
    paper_table = pd.DataFrame(paper, ["paper_correct", "paper_n"], dtype="Int64").T
    per_study = {f"n in {study}": [*counts, sum(counts)] for study, counts in samples.items()}
    return table.assign(scheme=scheme, **per_study).join(paper_table, on="label")


def table_3(calls: pd.DataFrame) -> pd.DataFrame:
    """Percent misclassified and unclassified for every method, with the paper's where it has one."""
    table = tally(calls, METHOD)
    methods = list(table[METHOD].itertuples(index=False))

    def paper(figures: dict[tuple[str, str], dict[int, float]]) -> list[float]:
        return [figures.get((scheme, predictor), {}).get(size, np.nan) for scheme, predictor, size in methods]

    return table[[*METHOD, "n"]].assign(
        misclassified_percent=100 * table[WRONG] / table["n"],
        paper_misclassified_percent=paper(published.MISCLASSIFIED),
        unclassified_percent=100 * table[UNCLASSIFIED] / table["n"],
        paper_unclassified_percent=paper(published.NOT_CLASSIFIED),
    )
