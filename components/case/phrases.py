"""The titles and captions that the page and the printed report share."""

from renalmap.analysis.case.classify import Evidence
from renalmap.analysis.case.evidence import STAINS
from renalmap.analysis.case.reference import Reference
from renalmap.analysis.case.verdict import lacks_lookalike

THIS_SAMPLE = "This sample"
NOT_MEASURED = "not measured"

MAP_TITLE = "Where it falls"
MAP_CAPTION = (
    "Each dot is a reference sample, and similar ones lie together. The star is this sample, placed among "
    "its nearest neighbours, which are ringed. The call does not depend on this picture."
)
CHANCES_TITLE = "How likely each class is"
CHANCES_CAPTION = "Supposing that it is one of these, and allowing for the genes and the noise in this file."
NEIGHBOURS_TITLE = "Most similar reference samples"
STAINS_TITLE = "Genes behind the usual stains"
COGS_TITLE = "COGS genes: chromophobe or oncocytoma"
MARKERS_CAPTION = (
    "The black line is this sample; each bar spans most samples of a class. This is RNA, not protein, and "
    "another platform can shift any one gene."
)
ARMS_TITLE = "Chromosome arms"
ARMS_CAPTION = (
    "Blue arms are less active than in normal tissue, as after a loss; red arms more, as after a gain. "
    "An arm stays pale unless it stands out from the noise in the file. This is a hint, not a copy-number test."
)


def class_label(reference: Reference, name: str) -> str:
    words = reference.plain_name(name)
    return name if words == name else words.capitalize()


def call_label(reference: Reference, name: str) -> str:
    return "Chromophobe or oncocytoma" if lacks_lookalike(reference, name) else class_label(reference, name)


def marker_label(gene: str) -> str:
    return f"{gene} ({STAINS[gene]})" if STAINS.get(gene) else gene


def reference_line(reference: Reference) -> str:
    return f"Reference {reference.name}, version {reference.version}, built on {reference.built}"


def chance(probability: float) -> str:
    """Never 0% or 100%, which no finite reference can promise."""
    return "<1%" if probability < 0.01 else ">99%" if probability > 0.99 else f"{probability:.0%}"


def why_no_arms(reference: Reference) -> str:
    if reference.normal is None:
        return "Chromosome arms are not shown: the reference holds no normal tissue to compare with."
    return "Chromosome arms are not shown: this file has too few genes on each arm."


def neighbour_rows(reference: Reference, evidence: Evidence) -> list[tuple[str, str]]:
    """Name and class, nearest first."""
    labels = reference.samples["label"]
    return [
        (labels.index[at], class_label(reference, labels.iat[at])) for at in evidence.placement.neighbours
    ]
