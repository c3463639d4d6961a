"""The rules that turn findings into a call, and the plain words for it.

Two errors do harm: a cancer called benign, and an oncocytoma called a cancer. Every rule here can only
withhold a call or lower its confidence.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from renalmap.analysis.arrays import Floats
from renalmap.analysis.case.mixture import Mixture
from renalmap.analysis.case.reference import Reference
from renalmap.analysis.case.tissues import Origin
from renalmap.analysis.case.tumour import Tumour
from renalmap.analysis.cohort.labels import RENAL_NAMES
from renalmap.analysis.statistics.confounding import follows_study
from renalmap.analysis.wording import count, listing

FEWEST_GENES = 20
PANEL_GENES = 200

UNCLASSIFIED = "unclassified"
DISCLAIMER = "For research use, not a diagnosis."
LOOKALIKES = {"chRCC": "RO", "RO": "chRCC"}

MOST_TUMOUR_IN_BENIGN = 0.25
MOST_SECOND_TUMOUR = 0.33
SAME_PANEL = 0.9
DUPLICATE_CORRELATION = 0.999  # with a reference sample
LAPSE_ACROSS_ASSAYS = (
    0.25  # a panel cannot learn how another assay shifts its few genes; keeps chances under 0.9
)


@dataclass(frozen=True, eq=False)
class Findings:
    file_genes: int
    shared_genes: int
    centred: bool  # many of its values lie on each side of zero
    origin: Origin | None  # None when its rows are not known genes
    mixture: Mixture
    probabilities: Floats
    remoteness: float  # from the nearest reference sample: at most 1 for nine in ten of the reference's own
    duplicate: bool  # it is one of the reference's own samples
    tumour: Tumour | None  # None when the file cannot show it, or the reference is not of kidneys
    hidden_tumour: bool = False  # the classifier saw normal kidney, and only the test for tumour saw more

    @property
    def kidney_share(self) -> float:
        return self.origin.kidney_share if self.origin else 0.0

    @property
    def broad_origin(self) -> Origin | None:
        return self.origin if self.origin and self.origin.is_broad else None


@dataclass(frozen=True)
class Verdict:
    call: str  # a class, or UNCLASSIFIED
    confidence: Literal["high", "low", "none"]
    headline: str
    reasons: tuple[str, ...]

    @property
    def text(self) -> str:
        return " ".join([self.headline, *self.reasons])


def no_call(why: str, *advice: str) -> Verdict:
    return Verdict(UNCLASSIFIED, "none", f"No call: {why}.", advice)


def blind_spots(reference: Reference) -> str:
    """What the reference cannot recognise."""
    if not reference.kidney:
        return f"This reference knows only {listing(reference.classes, 12)}, and nothing else."
    missing = [words for name, words in RENAL_NAMES.items() if name not in reference.classes]
    rare = ["hybrid oncocytic tumours", "translocation carcinomas", "other rare kidney tumours"]
    unless = ", unless it has a class for them" if set(reference.classes) - set(RENAL_NAMES) else ""
    return (
        f"This reference cannot recognise {listing([*missing, *rare])}{unless}. "
        "Such a sample may be given the class that it most resembles."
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
    """Where the classifier sees normal kidney and the test a tumour, the two get an equal say in the chances."""
    tumour, normal = found.tumour, np.array(reference.classes) == reference.normal
    if not (tumour and tumour.found and normal.any()):
        return found
    leaders = np.argsort(-found.probabilities, kind="stable")
    undecided = found.probabilities.max() < reference.call_probability
    if not normal[leaders[: 2 if undecided else 1]].any():
        return found
    # Its markers do not tell chromophobe carcinoma from oncocytoma.
    kinds = (tumour.resembles, LOOKALIKES.get(tumour.resembles, tumour.resembles))
    alike = np.array([reference.counterparts.get(name) in kinds for name in reference.classes])
    probabilities = found.probabilities
    if alike.any():
        probabilities = probabilities + probabilities[normal].sum() / 2 * (alike / alike.sum() - normal)
    return replace(found, probabilities=probabilities, hidden_tumour=True)


def decide(reference: Reference, found: Findings) -> Verdict:
    """For a sample with no mismatch."""
    first, second = np.argsort(-found.probabilities, kind="stable")[:2]
    call, rival = reference.classes[first], reference.classes[second]
    if refusal := _unsettled_by_tumour_test(reference, found, call):
        return refusal
    if found.probabilities[first] < reference.call_probability:
        few = found.shared_genes < PANEL_GENES
        return no_call(
            f"this sample falls between {reference.plain_name(call)} and {reference.plain_name(rival)}",
            f"Only {count(found.shared_genes, 'gene')} could be compared, too few to settle it."
            if few
            else "It may be a hybrid tumour, a mixture of tissues, or a noisy measurement.",
        )
    if call == "RO" and _is_another_assay(reference, found.file_genes):
        return no_call(
            "this sample leans to oncocytoma, but so do some cancers on a panel from another assay",
            "Use a reference with oncocytomas that was measured as this sample was.",
        )
    doubts = tuple(_doubts(reference, found, call, rival))
    confidence: Literal["high", "low"] = "low" if doubts else "high"
    words = _kind(call) if lacks_lookalike(reference, call) else reference.plain_name(call)
    headline = f"This sample looks like {words}, with {confidence} confidence"
    if call != reference.normal:
        return Verdict(call, confidence, f"{headline}.", doubts)
    if found.tumour and found.tumour.ruled_out:
        doubts += (f"No tumour was found, and this file would show as little as {found.tumour.limit:.0%}.",)
    return Verdict(call, confidence, f"{headline}: the tumour may not have been sampled.", doubts)


def rough_share(tumour: Tumour) -> str:
    return "some" if np.isnan(tumour.share) else f"roughly {max(round(tumour.share, 1), 0.05):.0%}"


def _unsettled_by_tumour_test(reference: Reference, found: Findings, call: str) -> Verdict | None:
    """Normal kidney is not called with tumour in it, nor a cancer without clear signs of one."""
    tumour = found.tumour
    if tumour is None:
        return None
    if found.hidden_tumour:
        injury = ", but injured kidney raises them too" if tumour.resembles == "pRCC" else ""
        return no_call(
            f"this sample may be normal kidney with {rough_share(tumour)} tumour",
            f"Genes of {_kind(tumour.resembles)} are raised{injury}.",
            "Test a block with more tumour.",
        )
    renal_tumour = reference.counterparts.get(call, "normal") != "normal"
    if renal_tumour and not tumour.clear and found.origin and found.origin.nearest == "normal":
        return no_call(
            "this sample may be damaged normal kidney",
            f"It partly resembles {reference.plain_name(call)}, but a tumour's own genes are not clearly raised.",
        )
    return None


def _kind(tumour: str) -> str:
    return "chromophobe carcinoma or oncocytoma" if tumour in LOOKALIKES else RENAL_NAMES[tumour]


def _tumour_doubt(reference: Reference, found: Findings, call: str) -> str:
    tumour = found.tumour
    if tumour and tumour.share == 0 and call != reference.normal:
        return "The genes of the common kidney tumours are not clearly raised."
    if call != reference.normal or not reference.kidney or (tumour and tumour.ruled_out):
        return ""
    if tumour is None:
        return "This file's genes cannot show a tumour mixed with normal kidney."
    if tumour.hinted:
        return f"Genes of {_kind(tumour.resembles)} are slightly raised, so a little tumour is not ruled out."
    return f"This file would not show a tumour that is under {tumour.limit:.0%} of the sample."


def lacks_lookalike(reference: Reference, name: str) -> bool:
    return name in LOOKALIKES and LOOKALIKES[name] not in reference.classes


def _doubts(reference: Reference, found: Findings, call: str, rival: str) -> Iterator[str]:
    """Each reason for low confidence. A check that can fail beside a call has one here."""
    if found.duplicate:
        yield "It is one of the reference's own samples, so this is no fair test."
    if doubt := _tumour_doubt(reference, found, call):
        yield doubt
    if lacks_lookalike(reference, call):
        yield f"The reference holds no {reference.plain_name(LOOKALIKES[call])}, so it cannot tell the two apart."
    elif reference.kidney and "RO" not in reference.classes and _may_be_oncocytic(found):
        yield "It could be an oncocytoma, which the reference does not hold."
    if alike := _parted_only_by_study(reference, found, call):
        yield (
            f"The reference's samples of this class and of {listing(map(reference.plain_name, alike))} come "
            "from different studies, which may be all that tells them apart."
        )
    elif reference.unmeasurable and not reference.parted and _follows_study(reference):
        yield "The reference's classes follow its studies, and its accuracy could not be measured."
    if doubt := _rival_doubt(reference, found, call, rival):
        yield doubt
    if found.shared_genes < PANEL_GENES and not is_own_panel(reference, found):
        yield f"Only {count(found.shared_genes, 'gene')} could be compared, too few to rule out other tumours."
    elif reference.kidney and not is_clearly_kidney(reference, found):
        yield "It is not clearly kidney on these genes, so another origin or a rare tumour is not ruled out."
    elif (found.shared_genes < PANEL_GENES or not reference.kidney) and found.remoteness > 1:
        yield "It is less like the reference's samples than they are like each other."


def _rival_doubt(reference: Reference, found: Findings, call: str, rival: str) -> str:
    if found.probabilities.max() < reference.high_probability:
        return f"It could also be {reference.plain_name(rival)}."
    if second := _second_tumour(reference, found, call):
        return f"Part of it resembles {reference.plain_name(second)}."
    if other := _second_opinion(reference, found, call):
        return f"A check that does not use this reference finds it nearer to {RENAL_NAMES[other]}."
    return ""


def _parted_only_by_study(reference: Reference, found: Findings, call: str) -> list[str]:
    """The classes that study may part from the call, less those that the bundled profiles rule out."""
    rivals = [name for pair in reference.parted if call in pair for name in pair if name != call]
    if not (found.broad_origin and call in reference.counterparts) or _second_opinion(reference, found, call):
        return rivals
    return [name for name in rivals if not _second_opinion(reference, found, name)]


def _follows_study(reference: Reference) -> bool:
    return follows_study(reference.samples["label"].to_numpy(), reference.samples["study"].to_numpy())


def _may_be_oncocytic(found: Findings) -> bool:
    """Among the bundled tissues, an oncocytoma is nearest to chromophobe carcinoma."""
    origin = found.broad_origin
    return origin is None or origin.renal_shares["chRCC"] > origin.kidney_share / 2


def _second_tumour(reference: Reference, found: Findings, call: str) -> str:
    """Another tumour that makes up much of the mixture. Less is enough to doubt a benign call."""
    shares = dict(zip(reference.classes, found.mixture.shares, strict=True))
    limit = MOST_TUMOUR_IN_BENIGN if reference.is_benign(call) else MOST_SECOND_TUMOUR
    return next(
        (name for name in shares if name not in (call, reference.normal) and shares[name] > limit), ""
    )


def _second_opinion(reference: Reference, found: Findings, call: str) -> str:
    """The nearest of the bundled renal profiles, if that is not the call."""
    if not (found.broad_origin and call in reference.counterparts):
        return ""
    nearest, renal = found.broad_origin.nearest, reference.counterparts[call]
    # None of the profiles is an oncocytoma, which is like chromophobe carcinoma and the normal distal nephron.
    return "" if nearest in (("chRCC", "normal") if renal == "RO" else (renal,)) else nearest


def is_clearly_kidney(reference: Reference, found: Findings) -> bool:
    origin = found.origin if is_own_panel(reference, found) else found.broad_origin
    return bool(origin and origin.clearly_kidney)


def is_own_panel(reference: Reference, found: Findings) -> bool:
    """The file has the panel that the reference was made with, and the reference knows oncocytomas."""
    same_genes = found.shared_genes >= SAME_PANEL * max(found.file_genes, len(reference.genes))
    return same_genes and ("RO" in reference.classes or not reference.kidney)
