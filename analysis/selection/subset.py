"""Turn the names in a selection into samples and genes."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Mask
from renalmap.analysis.cohort.labels import canonical_label
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.settings import Selection
from renalmap.analysis.signature.model import Signature
from renalmap.analysis.signature.origin import chose_genes
from renalmap.analysis.wording import count, listing


def included(cohort: Cohort) -> Cohort:
    """The cohort without the samples that the user left out."""
    return cohort.take(samples=~cohort.samples.index.isin(cohort.excluded))


def match_names(
    asked: Sequence[str], known: Sequence[str], kind: str, tidy: Callable[[str], str] = str.strip
) -> list[str]:
    """The known names that were meant, whatever their case. 'a,b' is two names unless it is one."""
    by_key = {tidy(name).casefold(): name for name in known}
    matched = []
    for text in asked:
        for name in [text] if tidy(text).casefold() in by_key else text.split(","):
            found = name if name in known else by_key.get(tidy(name).casefold())
            if found is None:
                choice = f"Choose from {listing(known, 20)}." if known else "This cohort has none."
                raise UserError(f"There is no {kind} called '{name}'. {choice}")
            matched.append(found)
    return matched


def reference_study(cohort: Cohort, selection: Selection) -> str | None:
    asked = selection.reference_study
    return match_names([asked], list(cohort.studies), "study")[0] if asked else None


def chosen_samples(cohort: Cohort, selection: Selection) -> Mask:
    keep = ~cohort.samples.index.isin(cohort.excluded)
    if selection.classes:
        keep &= np.isin(
            cohort.labels, match_names(selection.classes, cohort.classes, "class", canonical_label)
        )
    if selection.studies:
        keep &= np.isin(cohort.sample_studies, match_names(selection.studies, list(cohort.studies), "study"))
    if not keep.any():
        raise UserError("No sample is in both the chosen classes and the chosen studies. Widen the filter.")
    return keep


def chosen_genes(cohort: Cohort, signature: Signature | None) -> Mask:
    if signature is None:
        return np.ones(len(cohort.genes), bool)
    keep = cohort.genes.isin(signature.genes)
    if keep.sum() < 2:
        raise UserError(
            f"{cohort.name} measures {count(keep.sum(), 'gene')} of {signature.name}, and at least 2 are "
            f"needed. Its rows have names like {listing(cohort.genes[:3])}. Choose other genes or another cohort."
        )
    return keep


def selection_caveats(
    cohort: Cohort, signature: Signature | None, samples: pd.Index | None = None
) -> tuple[str, ...]:
    """What every result on these genes has to say. `cohort` is as stored; `samples` are those used, if not all."""
    caveats = []
    if cohort.simulated:
        caveats.append("Simulated data: nothing measured here says anything about real tumours.")
    if signature is not None:
        if missing := [gene for gene in signature.genes if gene not in cohort.genes]:
            caveats.append(f"Genes of {signature.name} that {cohort.name} lacks: {listing(missing, 30)}.")
        chose = chose_genes(cohort, signature)
        if shared := (chose if samples is None else chose[samples]).sum():
            caveats.append(
                f"Circular: the labels of {shared:,} of these samples chose the genes of {signature.name}, "
                "so agreement with those labels is overstated."
            )
    return tuple(caveats)
