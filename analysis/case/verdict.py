"""The rules that turn findings into a call, and the plain words for it.

Two errors do harm: a cancer called benign, and an oncocytoma called a cancer. Every rule here can only
withhold a call or lower its confidence.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from renalmap.analysis.arrays import Floats
from renalmap.analysis.case.mixture import Mixture
from renalmap.analysis.case.reference import Reference
from renalmap.analysis.case.tissues import Origin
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


@dataclass(frozen=True, eq=False)
class Findings:
    file_genes: int
    shared_genes: int
    centred: bool  # many of its values lie on each side of zero
    origin: Origin | None  # None when its rows are not known genes
    mixture: Mixture
    probabilities: Floats
    remoteness: float  # from the nearest reference sample: at most 1 for nine in ten of the reference's own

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


def decide(reference: Reference, found: Findings) -> Verdict:
    """For a sample with no mismatch."""
    first, second = np.argsort(-found.probabilities, kind="stable")[:2]
    call, rival = reference.classes[first], reference.classes[second]
    if found.probabilities[first] < reference.call_probability:
        few = found.shared_genes < PANEL_GENES
        return no_call(
            f"this sample falls between {reference.plain_name(call)} and {reference.plain_name(rival)}",
            f"Only {count(found.shared_genes, 'gene')} could be compared, too few to settle it."
            if few
            else "It may be a hybrid tumour, a mixture of tissues, or a noisy measurement.",
        )
    doubts = tuple(_doubts(reference, found, call, rival))
    confidence: Literal["high", "low"] = "low" if doubts else "high"
    words = (
        "chromophobe carcinoma or oncocytoma"
        if lacks_lookalike(reference, call)
        else reference.plain_name(call)
    )
    ending = ": the tumour may not have been sampled." if call == reference.normal else "."
    return Verdict(
        call, confidence, f"This sample looks like {words}, with {confidence} confidence{ending}", doubts
    )


def lacks_lookalike(reference: Reference, name: str) -> bool:
    return name in LOOKALIKES and LOOKALIKES[name] not in reference.classes


def _doubts(reference: Reference, found: Findings, call: str, rival: str) -> Iterator[str]:
    """Each reason for low confidence."""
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
    if found.probabilities.max() < reference.high_probability:
        yield f"It could also be {reference.plain_name(rival)}."
    elif second := _second_tumour(reference, found, call):
        yield f"Part of it resembles {reference.plain_name(second)}."
    elif other := _second_opinion(reference, found, call):
        yield f"A check that does not use this reference finds it nearer to {RENAL_NAMES[other]}."
    if found.shared_genes < PANEL_GENES and not _is_own_panel(reference, found):
        yield f"Only {count(found.shared_genes, 'gene')} could be compared, too few to rule out other tumours."
    elif reference.kidney and not (found.origin and found.origin.clearly_kidney):
        yield "It is not clearly kidney on these genes, so another origin or a rare tumour is not ruled out."
    elif (found.shared_genes < PANEL_GENES or not reference.kidney) and found.remoteness > 1:
        yield "It is less like the reference's samples than they are like each other."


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


def _is_own_panel(reference: Reference, found: Findings) -> bool:
    """The file has the panel that the reference was made with, and the reference knows oncocytomas."""
    same_genes = found.shared_genes >= SAME_PANEL * max(found.file_genes, len(reference.genes))
    return same_genes and ("RO" in reference.classes or not reference.kidney)
