"""The values that a map looks at: corrected over all samples, as the paper did, and then subset."""

from dataclasses import dataclass, replace

import numpy as np

from renalmap.analysis.arrays import Floats, Texts, digest
from renalmap.analysis.cohort.combat import combat
from renalmap.analysis.cohort.design import comparable_studies
from renalmap.analysis.cohort.mnn import align_studies, one_distribution
from renalmap.analysis.cohort.model import LARGEST_PANEL, Cohort
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.selection.subset import (
    chosen_genes,
    chosen_samples,
    included,
    reference_study,
    selection_caveats,
)
from renalmap.analysis.settings import Correction, Selection
from renalmap.analysis.wording import listing
from renalmap.analysis.work import Work

DESCRIPTIONS = {
    "auto": "aligned by mutual nearest neighbours, without labels",
    "labels": "corrected by parametric ComBat with class as a covariate",
    "blind": "corrected by parametric ComBat without labels",
    "none": "not batch-corrected",
}
GUIDED = "Labels guided the batch correction, so agreement with those labels may be overstated."
BLIND = "ComBat without labels removes biology where studies hold different classes."
UNCORRECTED = "The studies are not batch-corrected, so groups may follow study rather than biology."


@dataclass(frozen=True, eq=False)
class Prepared:
    cohort: Cohort
    correction: Correction  # what was done
    confounded: bool  # some of these samples' studies share no class
    caveats: tuple[str, ...]

    @property
    def labels_to_score(self) -> Texts:
        """Blank where study alone would sort the classes."""
        return np.full_like(self.cohort.labels, "") if self.confounded else self.cohort.labels


def prepare(inputs: Inputs, selection: Selection, work: Work) -> Prepared:
    key = ["prepared", selection_key(inputs, selection)]
    return work.remember(key, lambda: _prepare(inputs, selection, work), on_disk=False)


def selection_key(inputs: Inputs, selection: Selection) -> str:
    """Covers what `prepare` reads, and none of the sliders."""
    chosen = selection.classes, selection.studies, selection.correction, selection.reference_study
    return digest(inputs.cohort.fingerprint, inputs.signature, chosen)


def _prepare(inputs: Inputs, selection: Selection, work: Work) -> Prepared:
    whole = included(inputs.cohort)
    samples, genes = chosen_samples(whole, selection), chosen_genes(whole, inputs.signature)
    reference = reference_study(whole, selection)
    comparable = comparable_studies(whole)
    correction = selection.correction
    if len(whole.studies) == 1 or (correction == "auto" and len(comparable) == len(whole.studies)):
        correction = "none"
    elif correction == "labels" and len(whole.classes) < 2:
        correction = "blind"
    corrected = whole
    if correction != "none":
        work.report("Correcting for study")
        values = work.remember(
            ["corrected", inputs.cohort.fingerprint, correction, reference],
            lambda: _corrected(whole, correction, reference, work),
            on_disk=False,
        )
        corrected = replace(whole, values=values)
    cohort = corrected.take(samples=samples, genes=genes)

    apart = [
        shown for studies in comparable if (shown := [name for name in studies if name in cohort.studies])
    ]
    caveats = selection_caveats(inputs.cohort, inputs.signature, cohort.samples.index)
    if len(apart) > 1:
        caveats += (_confounded(apart, correction),)
    elif correction == "none" and len(cohort.studies) > 1:
        caveats += (UNCORRECTED,)
    caveats += (GUIDED,) * (correction == "labels")
    return Prepared(cohort, correction, len(apart) > 1, caveats + (BLIND,) * (correction == "blind"))


def _corrected(cohort: Cohort, correction: Correction, reference: str | None, work: Work) -> Floats:
    studies = cohort.sample_studies
    if correction != "auto":
        classes = cohort.labels if correction == "labels" else None
        return combat(cohort.values, studies, classes=classes, reference=reference)
    comparable = comparable_studies(cohort)
    if len(comparable) == 1:
        return _aligned(cohort, reference, work)
    values = cohort.values.copy()
    for names in comparable:
        if len(names) > 1:
            members = np.isin(studies, names)
            values[:, members] = _aligned(cohort.take(samples=members), reference, work)
    return values


def _aligned(cohort: Cohort, reference: str | None, work: Work) -> Floats:
    studies = cohort.sample_studies
    # The distribution of a panel's few genes is biology, and that of ratios is no measure of a platform.
    if len(cohort.genes) <= LARGEST_PANEL or any(study.scale == "ratio" for study in cohort.studies.values()):
        values = cohort.values.copy()
    else:
        values = one_distribution(cohort.values, (studies == reference) | (reference not in cohort.studies))
    align_studies(values, studies, reference, work)
    return values


def _confounded(apart: list[list[str]], correction: Correction) -> str:
    first, *others = apart
    effect = "any difference between them is erased" if correction == "blind" else "groups follow study"
    return (
        f"No class of {listing(first)} is also in {listing(name for names in others for name in names)}, so "
        f"{effect} and agreement with the classes cannot be measured. Add samples of a shared class, such as "
        "normals, or filter by study."
    )
