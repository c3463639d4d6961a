"""The samples that a tree learns from."""

import numpy as np

from renalmap.analysis.cohort.folds import specimen_groups
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.statistics.repeats import without_repeats
from renalmap.analysis.subtypes.settings import SubtypesSettings
from renalmap.analysis.subtypes.validation import FEWEST_SPECIMENS, learnable
from renalmap.analysis.wording import count, listing


def training_set(chosen: Cohort, settings: SubtypesSettings) -> tuple[Cohort, list[str]]:
    """With a sentence for each kind of sample that is left out."""
    chosen, omissions = _one_scale(chosen)
    groups = specimen_groups(chosen)
    keep = learnable(chosen.labels, groups)
    classes = set(chosen.labels[keep])
    if len(classes) < 2:
        found = listing(f"{len(set(groups[chosen.labels == name])):,} {name}" for name in chosen.classes)
        raise UserError(
            f"The tree needs two classes of at least {FEWEST_SPECIMENS} specimens each, and these samples "
            f"have {found or 'no labels'}. Twins and samples of one patient count once. Widen the class "
            f"or study filter, or label samples on the Data page. {' '.join(omissions)}".strip()
        )
    if len(chosen.genes) < 2:
        raise UserError(
            f"{chosen.name} has one gene, and a signature is made of pairs. Choose another cohort."
        )
    if unlabelled := int((chosen.labels == "").sum()):
        omissions.append(f"Left out for want of a label: {count(unlabelled, 'sample')}.")
    if small := [name for name in chosen.classes if name not in classes]:
        omissions.append(
            f"Left out, with fewer than {FEWEST_SPECIMENS} specimens to learn from: {listing(small)}."
        )
    if settings.repeats == "once":
        keep, repeats = without_repeats(keep, chosen.labels, chosen.sample_studies, groups)
        omissions += repeats
    return chosen.take(samples=keep), omissions


def _one_scale(chosen: Cohort) -> tuple[Cohort, list[str]]:
    """The absolute levels of a cohort that also has ratios, unless only the ratios can teach two classes."""
    ratios = [name for name, study in chosen.studies.items() if study.scale == "ratio"]
    if len(ratios) in (0, len(chosen.studies)):
        return chosen, []
    is_ratio, groups = np.isin(chosen.sample_studies, ratios), specimen_groups(chosen)
    labels = chosen.labels[~is_ratio]
    enough_levels = len(set(labels[learnable(labels, groups[~is_ratio])])) > 1
    part = chosen.take(samples=~is_ratio if enough_levels else is_ratio)
    others = listing(name for name in chosen.studies if name not in part.studies)
    return part, [f"Left out {others}: one tree cannot learn from both log ratios and absolute levels."]
