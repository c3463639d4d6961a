"""The rules that turn findings into a call, and the plain words for it.

Two errors do harm: a cancer called benign, and an oncocytoma called a cancer. A rule here can only
withhold a call or lower its confidence, but for the one that tells those two apart.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from renalmap.analysis.arrays import Floats
from renalmap.analysis.case.doubts import doubts_about, lacks_lookalike
from renalmap.analysis.case.findings import LOOKALIKES, PANEL_GENES, Findings, kind_of, rough_share
from renalmap.analysis.case.mixture import Mixture
from renalmap.analysis.case.oncocytic import Oncocytic
from renalmap.analysis.case.reference import Frozen, Reference
from renalmap.analysis.cohort.labels import RENAL_NAMES, UNCLASSIFIED
from renalmap.analysis.wording import count, listing

DISCLAIMER = "For research use, not a diagnosis."

PLAIN_SAY = 0.8
LAPSE_ACROSS_ASSAYS = (
    0.25  # a panel cannot learn how another assay shifts its few genes; keeps chances under 0.9
)


@dataclass(frozen=True)
class Verdict:
    call: str  # a class; or UNCLASSIFIED, which a class may be called too, so ask `is_call`
    confidence: Literal["high", "low", "none"]
    headline: str
    reasons: tuple[str, ...]
    either: bool = False  # it is chromophobe carcinoma or oncocytoma, and which was left open

    @property
    def is_call(self) -> bool:
        return self.confidence != "none"

    @property
    def text(self) -> str:
        return " ".join([self.headline, *self.reasons])


def no_call(why: str, *advice: str) -> Verdict:
    return Verdict(UNCLASSIFIED, "none", f"No call: {why}.", advice)


def blind_spots(reference: Frozen) -> str:
    """What the reference cannot recognise."""
    if not reference.kidney:
        return f"This reference knows only {listing(reference.classes, 12)}, and nothing else."
    known = {
        *reference.classes,
        *("RO",) * ("chRCC" in reference.classes and isinstance(reference, Reference)),
    }
    missing = [words for name, words in RENAL_NAMES.items() if name not in known]
    rare = ["hybrid oncocytic tumours", "translocation carcinomas", "other rare kidney tumours"]
    unless = ", unless it has a class for them" if set(reference.classes) - set(RENAL_NAMES) else ""
    return (
        f"This reference cannot recognise {listing([*missing, *rare])}{unless}. "
        f"Such a sample may be given the class that it most resembles.{reference.limits}"
    )


def chances(reference: Reference, mixture: Mixture, file_genes: int) -> Floats:
    calibration = reference.calibration
    if _is_another_assay(reference, file_genes):
        calibration = replace(calibration, lapse=max(calibration.lapse, LAPSE_ACROSS_ASSAYS))
    return calibration.probabilities(mixture.shares, mixture.doubt)


def _is_another_assay(reference: Reference, file_genes: int) -> bool:
    """The reference is a small panel, and the file is not."""
    return len(reference.genes) < PANEL_GENES <= file_genes


def with_hidden_tumour(reference: Reference, found: Findings) -> Findings:
    """Where the classifier sees normal kidney and the test a tumour, the two get an equal say in the chances.

    The test alone decides once there is more tumour than injury or noise could feign.
    """
    tumour, normal = found.tumour, np.array(reference.classes) == reference.normal
    if not (tumour and tumour.found and normal.any()):
        return found
    leaders = np.argsort(-found.probabilities, kind="stable")
    undecided = found.probabilities.max() < reference.call_probability
    hidden = bool(normal[leaders[: 2 if undecided else 1]].any())
    if not (hidden or tumour.plain):
        return found
    # Its markers do not tell chromophobe carcinoma from oncocytoma.
    kinds = (tumour.resembles, LOOKALIKES.get(tumour.resembles, tumour.resembles))
    alike = np.array([reference.counterparts.get(name) in kinds for name in reference.classes])
    probabilities = found.probabilities
    if alike.any():
        say = PLAIN_SAY if tumour.plain else 0.5
        probabilities = probabilities + say * probabilities[normal].sum() * (alike / alike.sum() - normal)
    return replace(found, probabilities=probabilities, hidden_tumour=hidden)


def decide(reference: Reference, found: Findings) -> Verdict:
    """For a sample with no mismatch."""
    first, second = np.argsort(-found.probabilities, kind="stable")[:2]
    call, rival = reference.classes[first], reference.classes[second]
    if refusal := _unsettled_by_tumour_test(reference, found, call):
        return refusal
    if found.probabilities[first] < reference.call_probability:
        few = found.shared_genes < PANEL_GENES
        lines = found.oncocytic if few and lacks_lookalike(reference, call) else None
        return no_call(
            f"this sample falls between {reference.plain_name(call)} and {reference.plain_name(rival)}",
            f"Only {count(found.shared_genes, 'gene')} could be compared, too few to settle it."
            if few
            else "It may be a hybrid tumour, a mixture of tissues, or a noisy measurement.",
            *([lines.sentence] if lines and lines.cogs else []),
        )
    if call == "RO" and _is_another_assay(reference, found.file_genes):
        return no_call(
            "this sample leans to oncocytoma, but so do some cancers on a panel from another assay",
            "Use a reference with oncocytomas that was measured as this sample was.",
        )
    doubts = tuple(doubts_about(reference, found, call, rival))
    if call == "chRCC" and found.oncocytic and lacks_lookalike(reference, call):
        return _chromophobe_or_oncocytoma(found, found.oncocytic, doubts)
    confidence: Literal["high", "low"] = "low" if doubts else "high"
    headline = f"This sample looks like {reference.plain_name(call)}, with {confidence} confidence"
    if call != reference.normal:
        return Verdict(call, confidence, f"{headline}.", doubts)
    if found.tumour and found.tumour.ruled_out:
        doubts = (
            f"No tumour was found, and this file would show as little as {found.tumour.limit:.0%}.",
            *doubts,
        )
    return Verdict(call, confidence, f"{headline}: the tumour may not have been sampled.", doubts)


def _chromophobe_or_oncocytoma(found: Findings, lines: Oncocytic, doubts: tuple[str, ...]) -> Verdict:
    """For a reference with no oncocytomas."""
    reasons = (lines.sentence, *doubts)
    if lines.verdict == "chRCC":
        confidence: Literal["high", "low"] = "low" if doubts else "high"
        headline = f"This sample looks like chromophobe carcinoma, with {confidence} confidence."
        return Verdict("chRCC", confidence, headline, reasons)
    if lines.verdict == "RO" and not found.hidden_tumour:
        headline = "This sample favours oncocytoma, with low confidence."
        return Verdict("RO", "low", headline, (*reasons, "A few chromophobe carcinomas look the same."))
    if not lines.chromosomes:
        reasons += ("A reference with oncocytomas on this assay, or RNA sequencing, may settle it.",)
    if lines.opinions == ("RO", "RO") or (
        lines.cogs and lines.cogs.says != "chRCC" and not lines.chromosomes
    ):
        # To a program that reads the call alone, chRCC would say more than any of the evidence does.
        why = "this sample may be an oncocytoma, but chromophobe carcinoma is not ruled out"
        return replace(no_call(why, *reasons), either=True)
    headline = f"This sample looks like {kind_of('chRCC')}, with low confidence."
    return Verdict("chRCC", "low", headline, reasons, either=True)


def _unsettled_by_tumour_test(reference: Reference, found: Findings, call: str) -> Verdict | None:
    """Normal kidney is not called with tumour in it, nor a cancer without clear signs of one."""
    tumour = found.tumour
    if tumour is None:
        return None
    # In much normal kidney, a chromophobe carcinoma's losses fade and its COGS genes pass for an oncocytoma's.
    if found.hidden_tumour and (not tumour.plain or reference.is_benign(call)):
        injury = ", but injured kidney raises them too" if tumour.resembles == "pRCC" else ""
        return no_call(
            f"this sample may be normal kidney with {rough_share(tumour)} tumour",
            f"Genes of {kind_of(tumour.resembles)} are raised{injury}.",
            "Test a block with more tumour.",
        )
    renal_tumour = reference.counterparts.get(call, "normal") != "normal"
    if renal_tumour and not tumour.clear and found.origin and found.origin.nearest == "normal":
        return no_call(
            "this sample may be damaged normal kidney",
            f"It partly resembles {reference.plain_name(call)}, but a tumour's own genes are not clearly raised.",
        )
    # Real samples can vouch for an unusual tumour of their class, and a typical profile cannot.
    if renal_tumour and not reference.has_samples and tumour.resembles != call:
        return no_call(
            f"this sample is like {kind_of(call)} overall, but its markers are not",
            "It may be an unusual or a rare tumour.",
        )
    return None
