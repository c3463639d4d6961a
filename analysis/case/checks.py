"""The quality checks of a case, in plain words."""

from dataclasses import dataclass

from renalmap.analysis.case.classify import Case
from renalmap.analysis.case.findings import PANEL_GENES, Findings
from renalmap.analysis.case.refusals import are_amounts
from renalmap.analysis.case.tissues import KIDNEY_FOR_CALL

COPY = 0.999  # correlation with a reference sample


@dataclass(frozen=True)
class Check:
    subject: str
    finding: str
    passed: bool


def quality_checks(case: Case) -> list[Check]:
    """In the order in which they are made, as far as the sample got."""
    shared, total = case.shared_genes, len(case.reference.genes)
    checks = [Check("Genes", f"{shared:,} of the reference's {total:,}", shared >= min(PANEL_GENES, total))]
    found = case.findings
    if found is None:
        return checks
    if not are_amounts(found):
        return [*checks, Check("Values", "not amounts of RNA", False)]
    checks.append(Check("Values", "amounts of RNA", True))
    if case.reference.kidney:
        checks.append(_organ(found))
    if case.evidence is None:
        return [*checks, Check("Likeness to the reference", "too little", False)]
    if case.evidence.placement.correlations[0] > COPY:
        return [*checks, Check("Likeness to the reference", "one of its own samples, so no fair test", False)]
    likeness = "as close as its own samples" if found.remoteness <= 1 else "close enough to compare"
    return [*checks, Check("Likeness to the reference", likeness, True)]


def _organ(found: Findings) -> Check:
    if not found.broad_origin:
        return Check("Organ", "too few genes to be sure", False)
    if found.broad_origin.clearly_kidney:
        return Check("Organ", "looks like kidney", True)
    return Check(
        "Organ", "not clearly kidney" if found.kidney_share >= KIDNEY_FOR_CALL else "not like kidney", False
    )
