"""Validation on another cohort: refit on the genes that both measure, then call each sample by itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from renalmap.analysis.cohort.duplicates import duplicate_caveats, duplicates_between
from renalmap.analysis.cohort.labels import in_class_order
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.signature import Signature
from renalmap.analysis.selection.subset import chosen_genes, selection_caveats
from renalmap.analysis.statistics.ranks import rank_samples
from renalmap.analysis.subtypes.classifier import TreeClassifier
from renalmap.analysis.subtypes.settings import SubtypesSettings
from renalmap.analysis.subtypes.validation import (
    COUNTED_IN,
    EXTERNAL,
    NOT_SCORED,
    Outcome,
    call_samples,
    count_outcomes,
    scored,
)
from renalmap.analysis.validation.scoring import (
    ACCURACY_COLUMNS,
    OTHER_SCALE,
    accuracy_figures,
    are_ratios,
    on_scale,
    outside_notes,
)
from renalmap.analysis.wording import count, listing

FEWEST_SHARED_GENES = 10
NONE_SCORED = "Each sample is unlabelled, of a class that the tree does not know, or already in training."


@dataclass(frozen=True, eq=False)
class ExternalTest:
    cohort: str
    outcome: Outcome | None = None
    caveats: Sequence[str] = ()
    obstacle: str = ""  # why there is no outcome


def _check_comparable(training: Cohort, external: Cohort) -> None:
    if external.samples.empty:
        raise UserError(f"Every sample of {external.name} is left out. Put some back on the Data page.")
    shared = len(training.genes.intersection(external.genes))
    if shared < FEWEST_SHARED_GENES:
        raise UserError(
            f"{external.name} shares {count(shared, 'gene')} with {training.name}, and at least "
            f"{FEWEST_SHARED_GENES} are needed. Its rows have names like {listing(external.genes[:3])}, "
            f"against {listing(training.genes[:3])}. Import probe ids with their platform, or choose "
            "another cohort."
        )


def validate_on(shared: tuple[Cohort, Signature | None, SubtypesSettings], external: Cohort) -> ExternalTest:
    try:
        return _validate(*shared, external)
    except UserError as error:
        return ExternalTest(external.name, None, [f"Not tested on {external.name}. {error}"], str(error))


def _validate(
    training: Cohort, signature: Signature | None, settings: SubtypesSettings, external: Cohort
) -> ExternalTest:
    """Duplicates of training samples stay in training, so that no call depends on who else is in the cohort."""
    _check_comparable(training, external)
    ratios = bool(are_ratios(training).any())
    whole, external = external, external.take(samples=on_scale(external, ratios=ratios))
    duplicates = duplicates_between(training, external)
    caveats = [*selection_caveats(external, signature), *duplicate_caveats(training, external, duplicates)]
    if others := [study for study in whole.studies if study not in external.studies]:
        caveats.append(f"Not called, being {OTHER_SCALE}: {listing(others)} of {external.name}.")
    common = training.genes.intersection(external.genes)
    if len(common) < len(training.genes):
        caveats.append(
            f"For {external.name} the tree is refitted on the {len(common):,} genes that both measure."
        )

    allowed = chosen_genes(external.take(genes=external.genes.isin(common)), signature)
    ranked, tested = (
        rank_samples(cohort.values[cohort.genes.isin(common)]) for cohort in (training, external)
    )
    model = TreeClassifier.fit(ranked, training.labels, training.sample_studies, settings, allowed)
    seen = external.samples.index.isin(duplicates.index)
    notes = outside_notes(external, model.classes, seen, ratios=ratios, once=settings.repeats == "once")
    notes[duplicates.index] += " (" + duplicates + ")"
    sheet = external.samples[["study", "label"]].assign(scheme=EXTERNAL, held_out=external.name, note=notes)
    unknown = [name for name in external.classes if name not in training.classes]
    if unscored := int(np.isin(external.labels, [*unknown, ""]).sum()):
        reason = f"a class that the tree does not know ({listing(unknown)})" if unknown else "no label"
        reason += " or no label" if unknown and "" in external.labels else ""
        caveats.append(
            f"Called but not scored: {count(unscored, 'sample')} of {external.name} with {reason}."
        )
    outcome = call_samples(model, tested, sheet.rename_axis("sample").reset_index())
    return ExternalTest(external.name, outcome, caveats)


def by_cohort(calls: pd.DataFrame, tests: Sequence[ExternalTest], methods: pd.DataFrame) -> pd.DataFrame:
    """A row for each cohort and method. One with no score has an n of 0, and a `note` that says why."""
    keys = ["cohort", "predictor", "genes"]
    calls = calls[calls["scheme"] == EXTERNAL].rename(columns={"held_out": "cohort"})
    classes = scored(calls).groupby(keys)["label"].agg(lambda labels: ", ".join(in_class_order(labels)))
    table = pd.DataFrame(
        {"cohort": [test.cohort for test in tests], "note": [test.obstacle for test in tests]}, dtype=str
    )
    counts = ["n", "correct", "unclassified"]
    table = table.merge(methods, "cross").merge(count_outcomes(calls, keys), "left")
    table = table.join(classes.rename("classes"), on=keys).join(
        calls.groupby(keys)["withheld"].max(), on=keys
    )
    table[counts] = table[counts].fillna(0).astype(int)
    figures = pd.DataFrame(
        map(accuracy_figures, table["correct"], table["n"]), columns=list(ACCURACY_COLUMNS)
    )
    table["note"] = [
        "" if n else obstacle or (f"Not measurable: {why}." if why else NONE_SCORED)
        for n, obstacle, why in zip(table["n"], table["note"], table["withheld"], strict=True)
    ]
    return table[["cohort"]].join([figures, table[["unclassified", "classes", "predictor", "genes", "note"]]])


def pooled_once(calls: pd.DataFrame, cohorts: Sequence[Cohort]) -> pd.DataFrame:
    """Where cohorts share a specimen and its label, only the first scores it in their total."""
    notes = pd.Series("", calls.index)
    for earlier, later in combinations(cohorts, 2):
        duplicates = duplicates_between(earlier, later)
        labels = earlier.samples.loc[duplicates, "label"].to_numpy()
        same = duplicates.index[later.samples.loc[duplicates.index, "label"] == labels]
        again = (calls["scheme"] == EXTERNAL) & (calls["held_out"] == later.name) & calls["sample"].isin(same)
        notes[again & (calls["outcome"] != NOT_SCORED)] = COUNTED_IN + earlier.name
    return calls.assign(
        outcome=calls["outcome"].mask(notes != "", NOT_SCORED), note=calls["note"].mask(notes != "", notes)
    )
