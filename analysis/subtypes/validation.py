"""Trials of the tree. Each fits every step on its training samples alone, then calls the held-out ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Integers, Mask, Texts
from renalmap.analysis.cohort.folds import stratified_folds
from renalmap.analysis.subtypes.classifier import Calls, Model, fit, predict
from renalmap.analysis.subtypes.scaling import Ranked
from renalmap.analysis.subtypes.settings import PREDICTOR_NAMES, SubtypesSettings

K_FOLD, STUDY_OUT, EXTERNAL = "k-fold", "leave-one-study-out", "external"
CORRECT, WRONG, UNCLASSIFIED, NOT_SCORED = "correct", "wrong", "unclassified", "not scored"
FEWEST_SPECIMENS = 3  # of a class, to learn it


@dataclass(frozen=True, eq=False)
class Training:
    """What all trials share. Nothing in it was computed across samples."""

    ranked: Ranked
    names: Texts
    labels: Texts
    studies: Texts
    allowed: Mask
    settings: SubtypesSettings

    def fit(self, samples: Integers) -> Model:
        return fit(
            self.ranked.take(samples),
            self.labels[samples],
            self.studies[samples],
            self.settings,
            self.allowed,
        )


@dataclass(frozen=True, eq=False)
class Trial:
    scheme: str
    name: str
    train: Integers
    test: Integers


@dataclass(frozen=True, eq=False)
class Outcome:
    calls: pd.DataFrame  # a row per sample, predictor and signature size
    turns: pd.DataFrame  # a row per node too, for the scored samples of its classes: whether it was right


def learnable(labels: Texts, groups: Integers) -> Mask:
    """The samples whose class has enough separate specimens."""
    specimens = pd.Series(groups).groupby(labels).transform("nunique").to_numpy()
    return (specimens >= FEWEST_SPECIMENS) & (labels != "")


def k_fold_trials(labels: Texts, groups: Integers, settings: SubtypesSettings) -> list[Trial]:
    folds = stratified_folds(labels, groups, settings.folds, settings.seed)
    trials = [
        Trial(K_FOLD, f"fold {number}", np.delete(np.arange(len(labels)), test), test)
        for number, test in enumerate(folds, 1)
    ]
    return [trial for trial in trials if len(set(labels[trial.train])) > 1]


def study_trials(labels: Texts, studies: Texts, groups: Integers) -> list[Trial]:
    """A held-out sample's twins leave the training set with it. Only classes left in training are scored."""
    trials = []
    for study in sorted(set(studies)):
        train = np.flatnonzero(~np.isin(groups, groups[studies == study]))
        train = train[learnable(labels[train], groups[train])]
        classes = list(set(labels[train]))
        if len(classes) > 1 and np.isin(labels[studies == study], classes).any():
            trials.append(Trial(STUDY_OUT, study, train, np.flatnonzero(studies == study)))
    return trials


def run_trial(training: Training, trial: Trial) -> Outcome:
    columns = {"sample": training.names, "study": training.studies, "label": training.labels}
    sheet = pd.DataFrame({name: column[trial.test] for name, column in columns.items()})
    sheet = sheet.assign(scheme=trial.scheme, held_out=trial.name, note="")
    return call_samples(training.fit(trial.train), training.ranked.take(trial.test), sheet)


def call_samples(model: Model, ranked: Ranked, sheet: pd.DataFrame) -> Outcome:
    """Call and score the samples of a sheet. One that has a `note` is called but not scored."""
    root, scheme = model.nodes[0], sheet["scheme"].iloc[0]
    labels = sheet["label"].to_numpy(object)
    notes = np.select(
        [sheet["note"] != "", labels == "", ~np.isin(labels, root.split.classes)],
        [sheet["note"].to_numpy(object), "no label", "class not in training"],
        "",
    )
    # Only within the training studies does a study's name say which correction a sample needs.
    studies = sheet["study"].to_numpy(object) if scheme == K_FOLD else None
    calls, turns = [], []
    for predictor, size in product(PREDICTOR_NAMES, root.rules):
        made = predict(model, ranked, size, predictor, studies)
        key = {"predictor": predictor, "genes": size}
        calls.append(pd.DataFrame(key | _score_calls(made, labels, notes, len(root.split.classes))))
        turns += [key | columns for columns in _score_turns(made, labels, notes == "")]
    repeated = sheet.drop(columns="note").iloc[np.tile(np.arange(len(sheet)), len(calls))]
    table = repeated.reset_index(drop=True).join(pd.concat(calls, ignore_index=True))
    by_node = pd.concat(map(pd.DataFrame, turns), ignore_index=True)
    who = sheet.drop(columns="note").iloc[by_node.pop("row")].reset_index(drop=True)
    return Outcome(table, who.join(by_node))


def _score_calls(made: Calls, labels: Texts, notes: Texts, classes: int) -> dict[str, object]:
    """A wrong turn is wrong, even if a later node then makes no call."""
    decided = np.array([len(reached) == 1 for reached in made.reached])
    astray = np.array([label not in reached for label, reached in zip(labels, made.reached, strict=True)])
    return {
        "call": np.where(decided, [reached[0] for reached in made.reached], UNCLASSIFIED),
        "narrowed_to": [
            " or ".join(reached) if 1 < len(reached) < classes else "" for reached in made.reached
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
