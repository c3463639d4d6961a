"""The genes and pathways that a group has or lacks, against the rest and against the rest of its class."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy

from renalmap.analysis.arrays import Floats
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs, remembered
from renalmap.analysis.markers.contrast import study_caveats
from renalmap.analysis.markers.groups import SMALLEST_GROUP
from renalmap.analysis.markers.settings import ContrastSettings
from renalmap.analysis.markers.table import group_values, marker_table, remembered_contrast
from renalmap.analysis.pathways.enrichment import SIGNIFICANT
from renalmap.analysis.pathways.gene_sets import remembered_sets
from renalmap.analysis.pathways.over_representation import OverRepresentationResult, run_over_representation
from renalmap.analysis.pathways.settings import GeneListSettings
from renalmap.analysis.portrait.settings import MOST_MARKERS, PortraitPathwaySettings, PortraitSettings
from renalmap.analysis.portrait.subject import THE_REST, Subject, find_subject
from renalmap.analysis.statistics.intervals import benjamini_hochberg
from renalmap.analysis.work import Work

LEAST_LOG_FC = 1
EXACT_UP_TO = 30  # samples in the smaller group
COLUMNS = ["against", "gene", "direction", "log_fc", "auc", "cutpoint", "p", "p_adj"]
DOT_COLUMNS = ["against", "gene", "direction", "place", "part", "mean", "z", "above_cut"]


@dataclass(frozen=True)
class GroupMarkers:
    subject: Subject
    table: pd.DataFrame  # COLUMNS; its own class comes first, and within a comparison the strongest
    dots: pd.DataFrame  # DOT_COLUMNS: the strongest genes of each direction, in each of the subject's parts
    compared: tuple[str, ...]  # what it could be compared with
    caveats: tuple[str, ...]  # or, if nothing was compared, why not

    @property
    def telling(self) -> pd.DataFrame:
        """The markers of the first comparison that has any."""
        return self.table[self.table["against"].isin(self.table["against"][:1])]


def run_group_markers(inputs: Inputs, settings: PortraitSettings, work: Work) -> GroupMarkers:
    subject = find_subject(inputs, settings)
    contrasts = {against: _contrast(inputs, subject, against, settings) for against in subject.comparisons}
    tables, caveats = {}, list[str]()
    if len(subject.members) < SMALLEST_GROUP:
        contrasts, caveats = {}, [f"{subject.name} has under {SMALLEST_GROUP} samples, too few for markers."]
    for against, (given, asked) in contrasts.items():
        try:
            contrast = remembered_contrast(given, asked, work)
        except UserError as obstacle:
            caveats.append(f"No markers against {against}. {obstacle}")
            continue
        tables[against] = _passing(marker_table(given, contrast, work), contrast.design.sizes())
        caveats += study_caveats(contrast.design, contrast.settings)
    table, dots = pd.DataFrame(columns=COLUMNS), pd.DataFrame(columns=DOT_COLUMNS)
    if any(map(len, tables.values())):
        table = pd.concat(tables, names=["against"]).reset_index()[COLUMNS]
        top = table.assign(place=table.groupby(["against", "direction"]).cumcount())
        top = top[top["place"] < MOST_MARKERS]
        values, _ = group_values(*contrasts[list(tables)[-1]], top["gene"].tolist(), work)
        dots = _dots(top, values, subject)
    return GroupMarkers(subject, table, dots, tuple(tables), tuple(dict.fromkeys(caveats)))


def _contrast(
    inputs: Inputs, subject: Subject, against: str, settings: PortraitSettings
) -> tuple[Inputs, ContrastSettings]:
    """Of every gene, though fewer may have made the group."""
    own, others = subject.comparisons[against]
    groups = {subject.name: own} | ({} if against == THE_REST else {against: others})
    asked = settings.selection.flat() | {"genes": "all", "groups": tuple(groups)}
    inputs = replace(inputs, cohort=inputs.cohort.without_lassos, signature=None, dbu_groups=groups)
    return inputs, ContrastSettings.of(**asked)


def _passing(table: pd.DataFrame, sizes: tuple[int, int]) -> pd.DataFrame:
    """A gene must pass by rank too. The t-test takes its variance from within classes, and so finds thousands
    of markers for any group that mixes classes, even a random one.
    """
    p = np.maximum(table["p"], rank_p(table["auc"].to_numpy(), *sizes))
    table = table.assign(p=p, p_adj=benjamini_hochberg(p.to_numpy()))
    facing = table["direction"].map({"up": 1, "down": -1})
    table = table[(table["p_adj"] < SIGNIFICANT) & (table["log_fc"] * facing >= LEAST_LOG_FC)]
    strength = table["log_fc"].abs() * (2 * table["auc"] - 1) ** 2
    return table.iloc[np.argsort(-strength.to_numpy(), kind="stable")]


def rank_p(auc: Floats, first: int, second: int) -> Floats:
    """Wilcoxon's two-sided p for each AUC. It is exact for a small group, which no normal curve lets pass."""
    (few, many), pairs = sorted((first, second)), first * second
    inversions = np.minimum(auc, 1 - auc) * pairs
    if few > EXACT_UP_TO:
        return 2 * scipy.special.ndtr((inversions - pairs / 2) / np.sqrt(pairs * (few + many + 1) / 12))
    # The orders with each number of inversions are the coefficients of a Gaussian binomial.
    ways = np.zeros(pairs // 2 + 2)
    ways[0] = 1
    for size in range(1, few + 1):
        ways[many + size :] -= ways[: max(len(ways) - many - size, 0)].copy()
        for start in range(size):
            ways[start::size] = ways[start::size].cumsum()
    tails = 2 * ways.cumsum() / scipy.special.binom(few + many, few)
    return tails[np.ceil(inversions - 1e-6).astype(int)].clip(max=1)


def _dots(top: pd.DataFrame, values: pd.DataFrame, subject: Subject) -> pd.DataFrame:
    """`values` has a row for each of `top`."""
    genes, matrix = top[["against", "gene", "direction", "place"]], values.to_numpy(float)
    above, parts = matrix > top[["cutpoint"]].to_numpy(), []
    for part, samples in subject.parts.items():
        if (held := values.columns.isin(samples)).any():
            mean = matrix[:, held].mean(axis=1)
            z = (mean - matrix.mean(axis=1)) / matrix.std(axis=1)
            parts.append(genes.assign(part=part, mean=mean, z=z, above_cut=above[:, held].mean(axis=1)))
    return pd.concat(parts, ignore_index=True)


def run_group_pathways(
    inputs: Inputs, settings: PortraitPathwaySettings, work: Work
) -> OverRepresentationResult | None:
    """Those that pass among the telling markers. None for a group without markers."""
    markers = remembered(run_group_markers, replace(inputs, gene_sets={}), settings.portrait, work)
    if markers.table.empty:
        return None
    telling = markers.telling
    inputs, contrast = _contrast(inputs, markers.subject, telling["against"].iloc[0], settings.portrait)
    listed = GeneListSettings.of(**contrast.flat(), gene_sets=settings.gene_sets, null="samples")
    result = run_over_representation(inputs, listed, work, markers=telling["gene"])
    caveats = remembered_sets(inputs, listed.sets, work).caveats
    return replace(result, table=result.table[result.table["p_adj"] < SIGNIFICANT], caveats=caveats)
