"""Two contrasts scored on the same pathways, as the paper set each tumour against normal kidney."""

from dataclasses import dataclass, replace

import pandas as pd

from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.contrast import remembered_plan
from renalmap.analysis.pathways.enrichment import SIGNIFICANT, EnrichmentResult, run_enrichment
from renalmap.analysis.pathways.settings import SideBySideSettings
from renalmap.analysis.work import Work

FIGURES = ["nes", "p", "p_adj"]
MOST_TRIED = 6


@dataclass(frozen=True)
class SideBySideResult:
    table: pd.DataFrame  # indexed by pathway: size, then FIGURES ending in _1 and in _2; empty if no second
    contrasts: tuple[tuple[str, str], ...]
    descriptive: bool  # some group came from these values
    strongest: tuple[str, ...]  # the pathways, by their better place in either contrast
    settings: SideBySideSettings
    caveats: tuple[str, ...]  # those that the second contrast adds


def run_side_by_side(inputs: Inputs, settings: SideBySideSettings, work: Work) -> SideBySideResult:
    work = replace(work, on_draft=None)
    groups = second_contrast(inputs, settings, work)
    if not groups:
        return SideBySideResult(pd.DataFrame(), (), False, (), settings, ())
    first = run_enrichment(inputs, settings.enrichment, work, with_p_genes=False)
    second = run_enrichment(inputs, settings.changed(groups=groups).enrichment, work, with_p_genes=False)
    return SideBySideResult(
        first.table[["size"]].join(
            [first.table[FIGURES].add_suffix("_1"), second.table[FIGURES].add_suffix("_2")]
        ),
        (first.groups, second.groups),
        first.descriptive or second.descriptive,
        _strongest(first, second),
        settings.changed(groups=first.groups, second_groups=second.groups),
        tuple(caveat for caveat in second.caveats if caveat not in first.caveats),
    )


def _strongest(*results: EnrichmentResult) -> tuple[str, ...]:
    """The contrasts take turns, but sets that pass come before any that do not."""
    places = sorted(
        (p_adj >= SIGNIFICANT, place, pathway)
        for result in results
        for place, (pathway, p_adj) in enumerate(result.table["p_adj"].items())
    )
    return tuple(dict.fromkeys(str(pathway) for *_, pathway in places))


def second_contrast(inputs: Inputs, settings: SideBySideSettings, work: Work) -> tuple[str, ...]:
    """The one given, or else one that shares a group with the first, against normal if possible."""
    if settings.second_groups:
        return settings.second_groups
    a, b = remembered_plan(inputs, settings.enrichment.sets.contrast, work).design.groups
    others = [name for name in inputs.cohort.classes if name not in (a, b)]
    pairs = [(a, "normal")] if "normal" in others else []
    for pair in [*pairs, *((other, b) for other in others[::-1])][:MOST_TRIED]:
        try:
            remembered_plan(inputs, settings.changed(groups=pair).enrichment.sets.contrast, work)
        except UserError:
            continue
        return pair
    return ()
