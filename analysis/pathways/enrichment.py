"""From two groups of samples to the pathways that differ between them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers, Texts
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.table import ContrastResult, remembered_contrast, run_contrast
from renalmap.analysis.pathways.gene_sets import MeasuredSets, remembered_sets
from renalmap.analysis.pathways.gsea import (
    FEW_ON_SIDE,
    Ranking,
    count_enrichment,
    refine_enrichment,
    running_score,
)
from renalmap.analysis.pathways.rotation import sample_test
from renalmap.analysis.pathways.settings import EnrichmentSettings, SideBySideSettings
from renalmap.analysis.statistics.intervals import benjamini_hochberg
from renalmap.analysis.wording import listing
from renalmap.analysis.work import Work

SIGNIFICANT = 0.05
COLUMNS = ["size", "es", "nes", "p", "p_adj", "leading_edge", "p_genes", "direction"]
MIXED = (
    "mixed"  # the direction of a set whose genes rise on average while its NES is negative, or the reverse
)

FIGURES = ["nes", "p", "p_adj"]
MOST_TRIED = 6

MOST_CANDIDATES, MOST_THEMES, MOST_IN_THEME = 300, 9, 10


@dataclass(frozen=True)
class EnrichmentResult:
    table: pd.DataFrame  # indexed by pathway, strongest first: COLUMNS, and `leading`, the edge's size
    ranking: pd.Series  # every gene's statistic, from the highest in A to the highest in B
    positions: Integers  # in the ranking, of each set's genes, one set after another in the table's order
    groups: tuple[str, str]
    descriptive: bool  # the groups came from these values, so no p is a test
    provisional: bool  # a draft whose smallest `p` are upper bounds
    settings: EnrichmentSettings
    caveats: tuple[str, ...]

    def positions_of(self, pathway: str) -> Integers:
        row = self.table.index.get_loc(pathway)
        start, size = self.table["size"].iloc[:row].sum(), self.table["size"].iloc[row]
        return self.positions[start : start + size]

    def leading_positions(self, pathway: str) -> Integers:
        return _leading(self.positions_of(pathway), self.table["es"][pathway], self.table["leading"][pathway])

    def running_score(self, pathway: str) -> Floats:
        return running_score(self.positions_of(pathway), Ranking.weigh(self.ranking.to_numpy()))

    def significant(self) -> pd.DataFrame:
        return self.table[self.table["p_adj"] < SIGNIFICANT]


def run_enrichment(
    inputs: Inputs, settings: EnrichmentSettings, work: Work, *, with_p_genes: bool = True
) -> EnrichmentResult:
    """Refining `p_genes` is the slow part. Where `p` tests the samples, the draft lacks only that column."""
    sets = remembered_sets(inputs, settings.sets, work)
    contrast = run_contrast(replace(inputs, signature=None), settings.sets.contrast, work)
    ranking = Ranking.of(contrast.table[settings.rank_by].to_numpy(), settings.seed)
    tests = (
        sample_test(inputs, settings.sets.contrast, sets.members, work)
        if settings.sets.null == "samples"
        else None
    )
    resolved = settings.changed(**contrast.settings.flat())

    def result(scores: pd.DataFrame, *, refined: bool) -> EnrichmentResult:
        if tests is None:
            return _result(_by_genes(scores), sets, ranking, contrast, inputs, resolved, not refined)
        table = _by_samples(scores if refined else scores.assign(p_genes=np.nan), tests)
        return _result(table, sets, ranking, contrast, inputs, resolved, False)

    scores = count_enrichment(ranking, sets.members, settings.permutations, settings.seed, work)
    if tests is not None and not with_p_genes:
        return result(scores, refined=False)
    if work.on_draft:
        work.on_draft(result(scores, refined=False))
    return result(
        refine_enrichment(scores, ranking, settings.permutations, settings.seed, work), refined=True
    )


def _by_genes(scores: pd.DataFrame) -> pd.DataFrame:
    """Smallest p first."""
    p = scores["p_genes"].to_numpy()
    table = scores.assign(p=p, p_adj=benjamini_hochberg(p), direction=_directions(scores))
    return table.iloc[np.lexsort((-scores["nes"].abs(), p))]


def _by_samples(scores: pd.DataFrame, tests: pd.DataFrame) -> pd.DataFrame:
    """Those that pass come first, by NES: in a strong contrast most sets pass, and p hardly sorts them."""
    agree = tests["t"] * scores["nes"] >= 0
    counted = np.where(agree, tests["p"], 1.0)
    p_adj = benjamini_hochberg(counted)
    table = scores.assign(p=tests["p"], p_adj=p_adj, direction=np.where(agree, _directions(scores), MIXED))
    return table.iloc[np.lexsort((counted, -scores["nes"].abs() * (p_adj < SIGNIFICANT)))]


def _directions(scores: pd.DataFrame) -> Texts:
    return np.where(scores["nes"] > 0, "up", "down")


def _result(
    table: pd.DataFrame,
    sets: MeasuredSets,
    ranking: Ranking,
    contrast: ContrastResult,
    inputs: Inputs,
    settings: EnrichmentSettings,
    provisional: bool,
) -> EnrichmentResult:
    order = ranking.order[:: ranking.sign]
    ranked = contrast.table[settings.rank_by].iloc[order]
    position_of, genes = np.argsort(order), ranked.index.to_numpy(object)

    positions = [np.sort(position_of[sets.members[row]]) for row in table.index]
    edges = map(_leading, positions, table["es"], table["leading"])
    table = table.assign(leading_edge=[", ".join(genes[edge]) for edge in edges])
    table.index = pd.Index([sets.names[row] for row in table.index], name="pathway")
    return EnrichmentResult(
        table[[*COLUMNS, "leading"]],
        ranked,
        np.concatenate(positions, dtype=np.int32),
        contrast.groups,
        contrast.circular,
        provisional,
        settings,
        contrast.caveats + sets.caveats + _caveats(table, contrast, inputs, settings),
    )


def _leading(positions: Integers, score: float, size: int) -> Integers:
    """The members that the running score meets on its way to the extreme, outermost first."""
    return positions[:: 1 if score > 0 else -1][:size]


def _caveats(
    table: pd.DataFrame, contrast: ContrastResult, inputs: Inputs, settings: EnrichmentSettings
) -> tuple[str, ...]:
    caveats = []
    if settings.sets.null == "genes":
        caveats.append(
            "These p-values test genes, as the paper's did. Genes of a pathway move together, so even groups "
            "drawn at random give small ones. They are no evidence that the groups differ."
        )
    if lopsided := table.index[(table["on_side"] < FEW_ON_SIDE) & (table["p_adj"] < SIGNIFICANT)].tolist():
        caveats.append(
            f"NES is rough for {listing(lopsided, 3)}: the ranking is so lopsided that hardly any random set "
            "of that size scores on the same side."
        )
    if inputs.signature is not None:
        caveats.append(
            f"GSEA ranks every measured gene. {inputs.signature.name} is used for over-representation only."
        )
    return tuple(caveats)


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
    a, b = remembered_contrast(inputs, settings.enrichment.sets.contrast, work).design.groups
    others = [name for name in inputs.cohort.classes if name not in (a, b)]
    pairs = [(a, "normal")] if "normal" in others else []
    for pair in [*pairs, *((other, b) for other in others[::-1])][:MOST_TRIED]:
        try:
            remembered_contrast(inputs, settings.changed(groups=pair).enrichment.sets.contrast, work)
        except UserError:
            continue
        return pair
    return ()


@dataclass(frozen=True)
class Network:
    nodes: pd.DataFrame  # rows of the enrichment table, and `theme`: the strongest pathway of their theme
    links: pd.DataFrame  # first, second, overlap


def pathway_network(result: EnrichmentResult, min_overlap: float) -> Network:
    """The strongest themes among the significant pathways. Overlap is a share of the smaller leading edge."""
    candidates = result.significant().head(MOST_CANDIDATES)
    overlaps = _overlaps([result.leading_positions(name) for name in candidates.index], len(result.ranking))
    leaders = _leaders(overlaps, min_overlap)
    in_theme = pd.Series(leaders).groupby(leaders).cumcount().to_numpy()
    shown = np.isin(leaders, np.unique(leaders)[:MOST_THEMES]) & (in_theme < MOST_IN_THEME)

    names = candidates.index
    first, second = np.nonzero(np.triu(overlaps >= min_overlap, 1) & np.outer(shown, shown))
    links = pd.DataFrame({"first": names[first], "second": names[second], "overlap": overlaps[first, second]})
    return Network(candidates.assign(theme=names[leaders])[shown], links)


def _overlaps(edges: list[Integers], gene_count: int) -> Floats:
    holds = np.zeros((len(edges), gene_count), np.float32)
    for row, positions in zip(holds, edges, strict=True):
        row[positions] = 1
    holds = holds[:, holds.any(axis=0)]
    sizes = holds.sum(axis=1, dtype=float)
    return holds @ holds.T / np.minimum.outer(sizes, sizes)


def _leaders(overlaps: Floats, min_overlap: float) -> Integers:
    """From the strongest down, a pathway joins the leader that it overlaps most, or else becomes one."""
    leaders = np.arange(len(overlaps))
    for row in range(1, len(overlaps)):
        nearest = leaders[overlaps[row, leaders[:row]].argmax()]
        if overlaps[row, nearest] >= min_overlap:
            leaders[row] = nearest
    return leaders
