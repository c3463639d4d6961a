"""Cross-validation of the tree, and the tables of its held-out calls."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Integers, Mask, Texts
from renalmap.analysis.cohort.labels import UNCLASSIFIED, in_class_order, no_call_name
from renalmap.analysis.statistics.confounding import Pair, why_study_would_do
from renalmap.analysis.statistics.intervals import wilson_interval
from renalmap.analysis.statistics.ranks import Ranked
from renalmap.analysis.subtypes.classifier import Calls, TreeClassifier
from renalmap.analysis.subtypes.published import MISCLASSIFIED, NOT_CLASSIFIED, VALIDATION_CORRECT
from renalmap.analysis.subtypes.settings import PREDICTOR_NAMES, SubtypesSettings
from renalmap.analysis.subtypes.tree import Split
from renalmap.analysis.validation.folds import Fold, hold_out, k_folds, learnable
from renalmap.analysis.validation.scoring import beyond_studies, label_notes, within_studies
from renalmap.analysis.wording import not_among

K_FOLD, STUDY_OUT, EXTERNAL = "k-fold", "leave-one-study-out", "external"
CORRECT, WRONG, NOT_SCORED = "correct", "wrong", "not scored"

METHOD = ["scheme", "predictor", "genes"]
TOTAL = "Total"
NO_CALL, WRONG_BRANCH = "no call", "wrong branch"

ONLY_CLASS = "its study holds no other class"
COUNTED_IN = "counted in "


@dataclass(frozen=True, eq=False)
class Outcome:
    calls: pd.DataFrame  # a row per sample, predictor and signature size
    turns: pd.DataFrame  # a row per node too, for the scored samples of its classes: whether it was right


@dataclass(frozen=True, eq=False)
class TreeLearner:
    ranked: Ranked
    names: Texts
    labels: Texts
    studies: Texts
    allowed: Mask
    settings: SubtypesSettings
    scheme: str = K_FOLD

    def fit(self, train: Integers) -> TreeClassifier:
        return TreeClassifier.fit(self.ranked, self.labels, self.studies, self.settings, self.allowed, train)

    def test(self, model: TreeClassifier, fold: Fold) -> Outcome:
        columns = {"sample": self.names, "study": self.studies, "label": self.labels}
        sheet = pd.DataFrame({name: column[fold.test] for name, column in columns.items()})
        notes = label_notes(self.labels[fold.test], model.classes)
        sheet = sheet.assign(scheme=self.scheme, held_out=fold.name, note=notes)
        return call_samples(model, self.ranked.take(fold.test), sheet)


def tree_folds(labels: Texts, specimens: Integers, settings: SubtypesSettings) -> list[Fold]:
    folds = k_folds(labels, specimens, settings.folds, settings.seed)
    return [fold for fold in folds if len(set(labels[fold.train])) > 1]


def study_folds(labels: Texts, studies: Texts, specimens: Integers) -> list[Fold]:
    """Each study in turn, if the others can teach two classes, one of them its own."""
    folds = []
    for study in sorted(set(studies)):
        fold = hold_out(study, np.flatnonzero(studies == study), specimens)
        train = fold.train[learnable(labels[fold.train], specimens[fold.train])]
        classes = set(labels[train])
        if len(classes) > 1 and classes & set(labels[fold.test]):
            folds.append(replace(fold, train=train))
    return folds


def call_samples(model: TreeClassifier, ranked: Ranked, sheet: pd.DataFrame) -> Outcome:
    """Call and score the samples of a sheet. One that has a `note` is called but not scored."""
    root, scheme = model.nodes[0], sheet["scheme"].iloc[0]
    labels, notes = sheet["label"].to_numpy(object), sheet["note"].to_numpy(object)
    # Only within the training studies does a study's name say which correction a sample needs.
    studies = sheet["study"].to_numpy(object) if scheme == K_FOLD else None
    calls, turns = [], []
    for predictor, size in product(PREDICTOR_NAMES, root.rules):
        made = model.predict(ranked, size, predictor, studies)
        key = {"predictor": predictor, "genes": size}
        calls.append(pd.DataFrame(key | _score_calls(made, labels, notes, model.classes)))
        turns += [key | columns for columns in _score_turns(made, labels, notes == "")]
    tiled = sheet.drop(columns="note").iloc[np.tile(np.arange(len(sheet)), len(calls))]
    table = tiled.reset_index(drop=True).join(pd.concat(calls, ignore_index=True))
    by_node = pd.concat(map(pd.DataFrame, turns), ignore_index=True)
    who = sheet.drop(columns="note").iloc[by_node.pop("row")].reset_index(drop=True)
    return Outcome(table, who.join(by_node))


def _score_calls(made: Calls, labels: Texts, notes: Texts, classes: Collection[str]) -> dict[str, object]:
    """A wrong turn is wrong, even if a later node then makes no call."""
    decided = np.array([len(reached) == 1 for reached in made.reached])
    astray = np.array([label not in reached for label, reached in zip(labels, made.reached, strict=True)])
    return {
        "call": np.where(
            decided, [reached[0] for reached in made.reached], no_call_name({*classes, *labels})
        ),
        "narrowed_to": [
            " or ".join(reached) if 1 < len(reached) < len(classes) else "" for reached in made.reached
        ],
        "posterior": made.posterior,
        "outcome": np.select([notes != "", astray, decided], [NOT_SCORED, WRONG, CORRECT], UNCLASSIFIED),
        "note": notes,
    }


def _score_turns(made: Calls, labels: Texts, scored: Mask) -> Iterator[dict[str, object]]:
    for split, turns in made.turns.items():
        rows = np.flatnonzero(scored & np.isin(labels, split.classes))
        right = turns == np.where(np.isin(labels, split.first), 1, -1)
        yield {"split": split, "row": rows, "right": right[rows]}


def scored(calls: pd.DataFrame, **method: object) -> pd.DataFrame:
    """The calls that count, of one scheme, predictor or size if those are given."""
    keep = calls["outcome"] != NOT_SCORED
    for column, value in method.items():
        keep &= calls[column] == value
    return calls[keep]


def count_outcomes(calls: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Counts and accuracy with its 95% Wilson interval. An unclassified sample is not a correct one."""
    calls = scored(calls)
    outcomes = {outcome: calls["outcome"] == outcome for outcome in (CORRECT, UNCLASSIFIED, WRONG)}
    table = calls[by].assign(n=1, **outcomes).groupby(by, sort=False).sum().reset_index()
    bounds = np.reshape(list(map(wilson_interval, table[CORRECT], table["n"])), (-1, 2))
    return table.assign(accuracy=table[CORRECT] / table["n"], low=bounds[:, 0], high=bounds[:, 1])


def by_method(calls: pd.DataFrame) -> pd.DataFrame:
    """A row for every scheme, predictor and size. One that is `withheld` has an n of 0 and no accuracy."""
    table = (
        calls.groupby(METHOD, sort=False)["withheld"]
        .max()
        .reset_index()
        .merge(count_outcomes(calls, METHOD), "left")
    )
    counts = ["n", CORRECT, UNCLASSIFIED, WRONG]
    table[counts] = table[counts].fillna(0).astype(int)
    table["withheld"] = table.pop("withheld").where(table["n"] == 0, "")
    return table[(table["n"] > 0) | (table["withheld"] != "")]


def total_name(calls: pd.DataFrame) -> str:
    return not_among(calls["label"].unique(), TOTAL, "All classes")


def per_class(calls: pd.DataFrame, total_label: str) -> pd.DataFrame:
    """Each class and then the total, for the calls of one method."""
    classes = count_outcomes(calls, ["label"]).set_index("label")
    total = count_outcomes(calls.assign(label=total_label), ["label"])
    return pd.concat([classes.loc[in_class_order(classes.index)].reset_index(), total], ignore_index=True)


def confusion(calls: pd.DataFrame, classes: Iterable[str]) -> pd.DataFrame:
    """Labels down, calls across, for the scored calls of one method."""
    stopped_astray = (calls["narrowed_to"] != "") & (calls["outcome"] == WRONG)
    # Not "unclassified", which is also a diagnosis in kidney cancer and may be one of the classes.
    rows = in_class_order(classes)
    no_call, astray = (not_among(rows, name, f"({name})") for name in (NO_CALL, WRONG_BRANCH))
    made = calls["call"].mask(calls["outcome"] == UNCLASSIFIED, no_call).mask(stopped_astray, astray)
    counts = pd.crosstab(calls["label"], made)
    undecided = [name for name in (no_call, astray) if name in counts]
    return counts.reindex(index=rows, columns=rows + undecided, fill_value=0)


def table_2(calls: pd.DataFrame) -> pd.DataFrame:
    """Samples per study and correct calls per class, by the nearest centroid with 50 genes.

    It counts the external cohorts, as the paper does, or else the k-fold calls; `scheme` says which.
    """
    calls = scored(calls, predictor="centroid", genes=50)
    scheme = EXTERNAL if (calls["scheme"] == EXTERNAL).any() else K_FOLD
    calls = scored(calls, scheme=scheme)
    table = per_class(calls, total_name(calls))
    samples = pd.crosstab(calls["label"], calls["study"]).reindex(table["label"][:-1]).to_dict("list")
    paper = {**VALIDATION_CORRECT}
    paper[total_name(calls)] = tuple(np.sum(list(paper.values()), axis=0))
    paper_table = pd.DataFrame(paper, ["paper_correct", "paper_n"], dtype="Int64").T
    per_study = {f"n in {study}": [*counts, sum(counts)] for study, counts in samples.items()}
    return table.assign(scheme=scheme, **per_study).join(paper_table, on="label")


def table_3(calls: pd.DataFrame) -> pd.DataFrame:
    """Percent misclassified and unclassified for every method, with the paper's where it has one."""
    table = count_outcomes(calls, METHOD)
    methods = list(table[METHOD].itertuples(index=False))

    def paper(figures: dict[tuple[str, str], dict[int, float]]) -> list[float]:
        return [figures.get((scheme, predictor), {}).get(size, np.nan) for scheme, predictor, size in methods]

    return table[[*METHOD, "n"]].assign(
        misclassified_percent=100 * table[WRONG] / table["n"],
        paper_misclassified_percent=paper(MISCLASSIFIED),
        unclassified_percent=100 * table[UNCLASSIFIED] / table["n"],
        paper_unclassified_percent=paper(NOT_CLASSIFIED),
    )


def withhold(calls: pd.DataFrame, parted: Sequence[Pair]) -> pd.DataFrame:
    """The calls, with the reason as `note` on each that is withheld, and `withheld` where its whole score is."""
    calls = calls.assign(withheld="")
    for (scheme, *_), part in scored(calls).groupby([*METHOD, _cohort(calls)], sort=False):
        labels, studies = part["label"].to_numpy(), part["study"].to_numpy()
        right = (part["outcome"] == CORRECT).to_numpy()
        counted, why = _judge(str(scheme), right, labels, studies, parted)
        calls.loc[part.index[~counted], ["outcome", "note"]] = NOT_SCORED, why or ONLY_CLASS
        calls.loc[part.index, "withheld"] = why
    return calls


def node_accuracy(turns: pd.DataFrame, calls: pd.DataFrame, parted: Sequence[Pair]) -> pd.DataFrame:
    """How often each node, asked alone, sends a sample of its classes the right way; n is 0 if withheld."""
    who = ["scheme", "held_out", "sample"]
    elsewhere = pd.MultiIndex.from_frame(calls.loc[calls["note"].str.startswith(COUNTED_IN), who])
    turns = turns[~pd.MultiIndex.from_frame(turns[who]).isin(elsewhere)]
    rows = []
    for (*method, _, split), part in turns.groupby([*METHOD, _cohort(turns), "split"], sort=False):
        assert isinstance(split, Split)
        sides = np.where(part["label"].isin(split.first), "first", "second")
        across = any({*pair} & {*split.first} and {*pair} & {*split.second} for pair in parted)
        right, studies = part["right"].to_numpy(), part["study"].to_numpy()
        counted, _ = _judge(str(method[0]), right, sides, studies, [("first", "second")] * across)
        rows.append((*method, split.name, counted.sum(), right[counted].sum()))
    table = pd.DataFrame(rows, columns=[*METHOD, "node", "n", "correct"])
    return table.groupby([*METHOD, "node"], sort=False).sum().reset_index()


def _cohort(calls: pd.DataFrame) -> pd.Series:
    """Each external cohort is judged by itself."""
    return calls["held_out"].where(calls["scheme"] == EXTERNAL, "")


def _judge(
    scheme: str, right: Mask, labels: Texts, studies: Texts, parted: Sequence[Pair]
) -> tuple[Mask, str]:
    """The calls that count, and why if none does."""
    everyone = np.ones(len(right), bool)
    if scheme == K_FOLD:
        counted, why = within_studies(right, labels, studies, parted)
    elif scheme == EXTERNAL:
        # In doubt only if the tree may have learnt a platform that the cohort shares.
        counted, why = beyond_studies(right, labels, studies) if parted else (everyone, "")
    elif parted and len(set(labels)) == 1:
        counted, why = (
            everyone,
            "only one class can be scored, which a shift of its whole study could get right",
        )
    else:
        # A new study's shift can send all its samples one way.
        counted, why = everyone, why_study_would_do(right, labels, studies)
    return counted & (not why), why
