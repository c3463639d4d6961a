"""Classify new samples. Each result depends on that sample and the reference alone."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.case.arms import ARMS, ArmModel, Karyotype, arm_model
from renalmap.analysis.case.checks import (
    FAILED_RUN,
    MERELY_STUDIES,
    MOUSE,
    SIMULATED,
    are_amounts,
    mismatch,
    unmatched,
)
from renalmap.analysis.case.evidence import GENES, Locator, Markers, Placement
from renalmap.analysis.case.findings import (
    DUPLICATE_CORRELATION,
    FEWEST_GENES,
    LOOKALIKES,
    Findings,
)
from renalmap.analysis.case.mixture import MixtureClassifier
from renalmap.analysis.case.oncocytic import Oncocytic, OncocyticTest
from renalmap.analysis.case.reference import Frozen, Reference
from renalmap.analysis.case.samples import Sample, is_simulated, runs_of_same_genes
from renalmap.analysis.case.tissues import TissueMixture
from renalmap.analysis.case.tumour import Tumour, TumourTest, tumour_test
from renalmap.analysis.case.verdict import Verdict, chances, decide, with_hidden_tumour
from renalmap.analysis.cohort.labels import no_call_name
from renalmap.analysis.genes.profiles import dosage_table, tissue_table
from renalmap.analysis.statistics.ranks import order_codes, percentiles, percentiles_of_codes
from renalmap.analysis.work import Work

SAMPLES_PER_TASK = 250


@dataclass(frozen=True, eq=False)
class Evidence:
    probabilities: Floats  # of the reference's classes
    placement: Placement
    markers: Markers
    marker_heights: Floats
    karyotype: Karyotype | None
    oncocytic: Oncocytic | None  # only for a sample that may be chromophobe carcinoma or oncocytoma


@dataclass(frozen=True, eq=False)
class Answer:
    """For one sample, by a reference or by a panel."""

    name: str
    reference: Frozen
    verdict: Verdict
    shared_genes: int
    _: KW_ONLY
    file: str = ""
    platform: str = ""  # the table that gave its probes their genes

    @property
    def call(self) -> str:
        """As a table has it."""
        return self.verdict.call if self.verdict.is_call else no_call_name(self.reference.classes)

    @property
    def heading(self) -> str:
        """With its file, because a column may be called no more than Sample 1."""
        if self.file.startswith(f"{self.name}."):
            return self.file
        return self.name if self.file in self.name else f"{self.name} ({self.file})"

    @property
    def figures(self) -> dict[str, float]:
        """The numbers of its row in the table of calls, as far as it has them."""
        return {}


@dataclass(frozen=True, eq=False)
class Case(Answer):
    reference: Reference
    findings: Findings | None = None  # None when it was refused unseen
    evidence: Evidence | None = None  # None when it cannot be compared: figures would only mislead

    @property
    def figures(self) -> dict[str, float]:
        if not self.evidence:
            return {}
        place, tumour = self.evidence.placement, self.tumour
        found = {"probability": float(self.evidence.probabilities.max()), "x": place.x, "y": place.y}
        share = (
            {"tumour_share": round(tumour.share, 2), "tumour_limit": round(tumour.limit, 2)} if tumour else {}
        )
        return {name: round(value, 4) for name, value in found.items()} | share

    @property
    def tumour(self) -> Tumour | None:
        return self.findings.tumour if self.findings and self.evidence else None


def shared_rows(first: pd.Index, second: pd.Index) -> tuple[Integers, Integers]:
    """Where the genes that both have are in each, in the order of the first."""
    rows = second.get_indexer(first)
    return np.flatnonzero(rows >= 0), rows[rows >= 0]


class Comparison:
    """A reference, cut down to the genes that a sample measured."""

    def __init__(self, reference: Reference, sample: Sample) -> None:
        self.reference = reference
        self._measured = sample.measured
        genes = sample.measured_genes
        self._simulated_for_real = reference.simulated and not is_simulated(genes)
        self._shared, self._shared_rows = shared_rows(reference.genes, genes)
        landmarks = shared_rows(reference.genes[reference.landmarks], genes)
        self._landmarks, self._landmark_rows = (rows[:GENES] for rows in landmarks)
        self._tissue_genes, self._tissue_rows = shared_rows(tissue_table().index, genes)
        self._dosage_genes, self._dosage_rows = shared_rows(dosage_table().index, genes)

    def classify(self, sample: Sample) -> Case:
        name, shared = sample.name, len(self._shared)
        codes = order_codes(sample.values[self._measured])
        if refusal := self._obstacle(sample, codes):
            return Case(name, self.reference, refusal, shared)
        ranks = percentiles_of_codes(codes[self._shared_rows])
        mixture = self._classes.predict(ranks)
        place = self._locator.place(percentiles_of_codes(codes[self._landmark_rows]), mixture.shares)
        tissue_ranks = percentiles_of_codes(codes[self._tissue_rows]) if self._tissues else np.empty(0)
        found = Findings(
            file_genes=len(codes),
            shared_genes=shared,
            centred=sample.centred,
            origin=self._tissues.origin(tissue_ranks) if self._tissues else None,
            mixture=mixture,
            probabilities=chances(self.reference, mixture, len(codes)),
            remoteness=self._locator.remoteness(place),
            duplicate=bool(place.correlations[0] > DUPLICATE_CORRELATION),
            tumour=self._tumour.of_sample(tissue_ranks) if self._tumour else None,
        )
        dosage_ranks = percentiles_of_codes(codes[self._dosage_rows])
        karyotype = self._arms.of_sample(dosage_ranks) if self._arms and are_amounts(found) else None
        found = replace(found, karyotype=karyotype)
        if refusal := mismatch(self.reference, found):
            return Case(name, self.reference, refusal, shared, found)
        found = with_hidden_tumour(self.reference, found)
        if self.reference.classes[found.probabilities.argmax()] in LOOKALIKES:
            found = replace(found, oncocytic=self._oncocytic.of_sample(dosage_ranks, karyotype))
        heights = self._markers.of_sample(ranks, sample.undetected[self._measured][self._shared_rows])
        evidence = Evidence(found.probabilities, place, self._markers, heights, karyotype, found.oncocytic)
        return Case(name, self.reference, decide(self.reference, found), shared, found, evidence)

    def _obstacle(self, sample: Sample, codes: Integers) -> Verdict | None:
        if sample.rows == "mouse":
            return MOUSE
        if self._simulated_for_real:
            return SIMULATED
        if self.reference.is_merely_studies:
            return MERELY_STUDIES
        if len(self._landmarks) < FEWEST_GENES:
            return unmatched(sample, len(self._shared), len(self.reference.genes))
        if (codes[self._shared_rows] > 0).sum() < FEWEST_GENES / 2:
            return FAILED_RUN
        return None

    @cached_property
    def _classes(self) -> MixtureClassifier:
        return MixtureClassifier(self.reference.basis, self._shared)

    @cached_property
    def _tissues(self) -> TissueMixture | None:
        return TissueMixture(self._tissue_genes) if len(self._tissue_genes) >= FEWEST_GENES else None

    @cached_property
    def _tumour(self) -> TumourTest | None:
        return tumour_test(self._tissue_genes) if self.reference.kidney else None

    @cached_property
    def _locator(self) -> Locator:
        return Locator(self.reference, self._landmarks)

    @cached_property
    def _markers(self) -> Markers:
        return Markers(self.reference, self._shared)

    @cached_property
    def _arms(self) -> ArmModel | None:
        return arm_model(self._dosage_genes)

    @cached_property
    def _oncocytic(self) -> OncocyticTest:
        return OncocyticTest(self._dosage_genes)


@lru_cache(maxsize=4)
def typical_karyotypes(reference: Reference) -> dict[str, Karyotype]:
    """Of each class's profile but normal tissue's."""
    genes, rows = shared_rows(dosage_table().index, reference.genes)
    model = arm_model(genes)
    found = map(model.of_sample, percentiles(reference.profiles[rows]).T) if model else ()
    return {
        name: own
        for name, own in zip(reference.classes, found, strict=False)
        if own and name != reference.normal
    }


def classify_samples(reference: Reference, samples: Sequence[Sample], work: Work) -> list[Case]:
    batches = [
        samples[start : start + SAMPLES_PER_TASK] for start in range(0, len(samples), SAMPLES_PER_TASK)
    ]
    return [case for cases in work.map("Classifying", _classify_batch, reference, batches) for case in cases]


def _classify_batch(reference: Reference, samples: Sequence[Sample]) -> list[Case]:
    cases: list[Case] = []
    for alike in runs_of_same_genes(sample.as_in(reference.genes) for sample in samples):
        cases += map(Comparison(reference, alike[0]).classify, alike)
    return [
        replace(case, file=sample.file, platform=sample.platform)
        for case, sample in zip(cases, samples, strict=True)
    ]


def calls_table(cases: Sequence[Answer], reports: Sequence[str] = ()) -> pd.DataFrame:
    """One row for each case. A sample that cannot be compared has no probability and no position."""
    table = pd.DataFrame(
        {
            "sample": case.name,
            "call": case.call,
            "confidence": case.verdict.confidence,
            "reason": case.verdict.text,
            "genes": case.shared_genes,
            **case.figures,
        }
        for case in cases
    )
    if reports:
        table["report"] = reports
    first = ["sample", "call", "confidence", "probability", "x", "y", "reason", "genes"]
    return table.reindex(columns=[*first, *["report"] * bool(reports), "tumour_share", "tumour_limit"])


def arms_table(cases: Sequence[Answer]) -> pd.DataFrame:
    """A row for each arm that could be judged, which needs no call."""
    shown = [
        (case.name, case.findings.karyotype)
        for case in cases
        if isinstance(case, Case) and case.findings and case.findings.karyotype
    ]
    table = pd.DataFrame(
        {
            "sample": np.repeat(np.array([name for name, _ in shown], object), len(ARMS)),
            "arm": ARMS * len(shown),
            "change": np.ravel([karyotype.changes for _, karyotype in shown]),
        }
    )
    return table.dropna(ignore_index=True).astype({"change": int})


def suitable_references(references: Sequence[Reference], genes: pd.Index) -> list[Reference]:
    """Those whose genes match the file's about as well as any, the one that knows most first.

    Only the file's gene names count, so that nobody shops for a confident answer.
    """
    shares = [jaccard(reference.genes, genes) for reference in references]
    fitting = [each for each, share in zip(references, shares, strict=True) if share >= max(shares) / 2]
    fitting = [reference for reference in fitting if reference.kidney] or fitting
    return sorted(fitting, key=lambda reference: (-len(reference.classes), -len(reference.samples)))


def settle_lookalikes(
    cases: Sequence[Case], samples: Sequence[Sample], references: Sequence[Reference], work: Work
) -> list[Case]:
    """Pass each "chromophobe carcinoma or oncocytoma" on to a reference that holds both, if there is one.

    The samples have the same genes, which alone choose that reference.
    """
    settled = list(cases)
    unsettled = [at for at, case in enumerate(cases) if case.verdict.either]
    knowing = [reference for reference in references if LOOKALIKES.keys() <= set(reference.classes)]
    if not unsettled or not (suitable := suitable_references(knowing, samples[0].measured_genes)):
        return settled
    seconds = classify_samples(suitable[0], [samples[at] for at in unsettled], work)
    for at, second in zip(unsettled, seconds, strict=True):
        first = cases[at]
        if second.verdict.call in LOOKALIKES:
            settled[at] = second
        else:
            opinion = f"{second.reference.name} holds both, and says: “{second.verdict.headline}”"
            reasons = (*first.verdict.reasons, f"The reference {opinion}")
            settled[at] = replace(first, verdict=replace(first.verdict, reasons=reasons))
    return settled


def jaccard(first: pd.Index, second: pd.Index) -> float:
    shared = len(shared_rows(second, first)[0])
    return shared / (len(first) + len(second) - shared)
