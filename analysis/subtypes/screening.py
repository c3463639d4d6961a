"""The genes that a node may choose from: they vary, agree between studies, and differ between its sides."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations
from typing import Self

import numpy as np

from renalmap.analysis.arrays import Floats, Integers, Mask, Texts, row_blocks
from renalmap.analysis.compiling import njit
from renalmap.analysis.statistics.confounding import StudyFit
from renalmap.analysis.statistics.gathering import submatrix
from renalmap.analysis.subtypes.rank_product import rank_product
from renalmap.analysis.subtypes.settings import SubtypesSettings
from renalmap.analysis.subtypes.tree import Classes, Split

NO_SPREAD = 1e-6
GENES_AT_ONCE = 960  # whole tiles of BLAS, so that a product by blocks rounds as one product does

VARIATION, INTEGRATIVE, RANK_PRODUCT = "Vary in each study", "Integrative correlation", "Rank product"
BEYOND_STUDY = "Differ beyond study"
MOST_STUDY_SHARE = 0.25  # of a gene's difference between the sides
INTEGRATIVE_EDGES = np.linspace(-1, 1, 41)
RESERVE = 4  # when too few genes pass a step, this many signatures' worth go on, so that pairs have a choice
FEWEST_TO_FILTER = 6  # samples of a study; fewer say little about a gene's spread or its correlations


class Correlations:
    """Stands for the genes × genes correlations of one study, given as genes × samples, which it overwrites.

    Integrative correlation (Parmigiani et al. 2004) asks whether a gene keeps the same company in two studies.
    It is the correlation between the gene's two vectors of correlations with all other genes. With rows of
    unit length, those vectors are the rows of Z Zᵀ, and every sum that Pearson's formula needs can be had from
    samples × samples products. The genes × genes matrix is never formed.
    """

    def __init__(self, values: Floats) -> None:
        self.rows = values
        for block in self._blocks():
            block -= block[:, :1].copy()
            block -= block.mean(axis=1, keepdims=True)
            length = np.sqrt(np.vecdot(block, block))
            block /= np.where(length > NO_SPREAD, length, np.inf)[:, None]
        self.own = np.vecdot(self.rows, self.rows)  # each gene's correlation with itself, which is left out
        self.sums = self.rows @ self.rows.sum(axis=0) - self.own
        self.spread = np.sqrt(np.maximum(self._covariation(self), 0))

    def agreement(self, other: Self) -> Floats:
        """The integrative correlation of each gene. One that is constant in either study scores 0."""
        spread = self.spread * other.spread
        return (self._covariation(other) / np.where(spread > NO_SPREAD, spread, np.inf)).clip(-1, 1)

    def _covariation(self, other: Self) -> Floats:
        between, blocks = self.rows.T @ other.rows, zip(self._blocks(), other._blocks(), strict=True)
        products = np.concatenate([np.vecdot(ours @ between, theirs) for ours, theirs in blocks])
        return products - self.own * other.own - self.sums * other.sums / (len(self.rows) - 1)

    def _blocks(self) -> list[Floats]:
        return np.split(self.rows, range(GENES_AT_ONCE, len(self.rows), GENES_AT_ONCE))


@dataclass(frozen=True)
class GenesLeft:
    passed: int | None  # None: the step could not be taken
    kept: int  # more than passed if those were too few for a signature

    @property
    def topped_up(self) -> bool:
        return self.passed is not None and self.passed < self.kept


@dataclass(frozen=True, eq=False)
class Screened:
    """The arrays have a value per candidate gene, NaN where a step was not taken."""

    genes: Integers
    integrative: Floats
    p: Floats
    pfp: Floats
    steps: dict[str, GenesLeft]
    integrative_counts: Integers  # of all varying genes, between INTEGRATIVE_EDGES
    studies: tuple[str, ...]  # that hold both sides; with none, the node is confounded with study


class Screen:
    """What each study and pair of studies says about the genes, worked out once for all nodes."""

    def __init__(
        self, values: Floats, labels: Texts, studies: Texts, settings: SubtypesSettings, allowed: Mask | None
    ) -> None:
        self.settings = settings
        self._values, self._labels, self._studies = values, labels, studies
        self.allowed = np.arange(len(values)) if allowed is None else np.flatnonzero(allowed)
        self.members = {study: np.flatnonzero(studies == study) for study in sorted(set(studies))}
        self.labels = {study: labels[columns] for study, columns in self.members.items()}
        self._varying: dict[str, Floats] = {}
        self._integrative: dict[tuple[str, ...], Floats] = {}

    def candidates(self, split: Split) -> Screened:
        with_both = [study for study, labels in self.labels.items() if _has_both_sides(labels, split)]
        filtering = self._filtering_studies(split, with_both)
        steps: dict[str, GenesLeft] = {}

        def narrow(name: str, genes: Integers, margin: Floats) -> Integers:
            """Positions among `genes` of those with a margin of 0 or more, or of the best if too few."""
            if np.isnan(margin).all():
                steps[name] = GenesLeft(None, len(genes))
                return np.arange(len(genes))
            kept, size = np.flatnonzero(margin >= 0), max(self.settings.sizes)
            if (passed := len(kept)) < size:
                kept = np.sort(np.argsort(-margin, kind="stable")[: RESERVE * size])
            steps[name] = GenesLeft(passed, len(kept))
            return kept

        genes = self.allowed
        genes = genes[narrow(VARIATION, genes, self._least_share(filtering) - self.settings.filter_share)]
        if (key := tuple(filtering)) not in self._integrative:
            self._integrative[key] = self._mean_integrative(genes, filtering)
        integrative = self._integrative[key]
        counts = np.histogram(integrative, INTEGRATIVE_EDGES)[0]
        kept = narrow(INTEGRATIVE, genes, integrative - self.settings.min_integrative)
        genes, integrative = genes[kept], integrative[kept]
        if (margin := self._beyond_study(split, with_both)) is not None:
            kept = narrow(BEYOND_STUDY, genes, margin[genes])
            genes, integrative = genes[kept], integrative[kept]
        p, pfp = self._rank_product(genes, with_both, split)
        # A pfp is never below its p, so one comparison holds both to the limit.
        kept = narrow(RANK_PRODUCT, genes, self.settings.max_pfp - pfp)
        return Screened(genes[kept], integrative[kept], p[kept], pfp[kept], steps, counts, tuple(with_both))

    def _beyond_study(self, split: Split, with_both: list[str]) -> Floats | None:
        """A study with one side brings its own genes along. The classes that it shares with others show which."""
        first, second = np.isin(self._labels, split.first), np.isin(self._labels, split.second)
        if set(self._studies[first | second]) == set(with_both):
            return None
        if (found := self._study_fit.difference(first, second)) is None:
            return np.full(len(self._values), np.nan)
        share = np.abs(found.observed - found.within_studies) / (np.abs(found.observed) + 1e-6)
        margin = 1 - share / MOST_STUDY_SHARE
        # With no rank product to follow, nothing else asks whether the sides differ at all.
        return margin if with_both else np.minimum(margin, self._study_fit.evidence(found) - 1)

    @cached_property
    def _study_fit(self) -> StudyFit:
        return StudyFit(self._values, self._labels, self._studies)

    def _filtering_studies(self, split: Split, with_both: list[str]) -> list[str]:
        """A study without both sides need not show a marker varying, so by default it has no veto."""
        with_either = [study for study, labels in self.labels.items() if set(labels) & set(split.classes)]
        asked = self.members if self.settings.filter_studies == "all" else with_both or with_either
        return [study for study in asked if len(self.members[study]) >= FEWEST_TO_FILTER]

    def _least_share(self, studies: list[str]) -> Floats:
        for study in set(studies).difference(self._varying):
            self._varying[study] = varying_share(
                self._values, self.allowed, self.members[study], self.settings.filter_fold
            )
        shares = [self._varying[study] for study in studies]
        return np.min(shares, axis=0) if shares else np.full(len(self.allowed), np.nan)

    def _mean_integrative(self, genes: Integers, studies: list[str]) -> Floats:
        """Over the pairs of studies that share two classes or more, on their samples of those classes.

        Within one class a marker does not vary with the others, and would be dropped as irreproducible.
        """

        @cache
        def correlations(study: str, classes: Classes) -> Correlations:
            return Correlations(self._part(genes, study, classes))

        scores = []
        for pair in combinations(studies, 2):
            shared = tuple(np.intersect1d(self.labels[pair[0]], self.labels[pair[1]]))
            sizes = [np.isin(self.labels[study], shared).sum() for study in pair]
            if len(shared) > 1 and min(sizes) >= FEWEST_TO_FILTER:
                scores.append(correlations(pair[0], shared).agreement(correlations(pair[1], shared)))
        return np.mean(scores, axis=0) if scores else np.full(len(genes), np.nan)

    def _rank_product(self, genes: Integers, studies: list[str], split: Split) -> tuple[Floats, Floats]:
        if not studies:
            return np.full(len(genes), np.nan), np.full(len(genes), np.nan)
        result = rank_product(
            [
                (self._part(genes, study, split.first), self._part(genes, study, split.second))
                for study in studies
            ]
        )
        better = np.arange(len(genes)), result.p.argmin(axis=1)
        return result.p[better], result.pfp[better]

    def _part(self, genes: Integers, study: str, classes: Classes) -> Floats:
        return submatrix(self._values, genes, self.members[study][np.isin(self.labels[study], classes)])


def varying_share(values: Floats, genes: Integers, samples: Integers, fold: float) -> Floats:
    """Per gene, the share of log2 values that lie at least `fold` times above or below its median."""
    counts, size = np.empty(len(genes)), len(samples)
    for rows in row_blocks(len(genes), size):
        ordered = submatrix(values, genes[rows], samples)
        ordered.sort()
        counts[rows] = _count_far_from_median(ordered, np.log2(fold))
    return counts / size


@njit(nogil=True, cache=True)
def _count_far_from_median(ordered: Floats, far: float) -> Integers:
    counts, size = np.empty(len(ordered), np.int64), ordered.shape[1]
    for gene in range(len(ordered)):
        row, count = ordered[gene], 0
        median = (row[(size - 1) // 2] + row[size // 2]) / np.float32(2)
        for place in range(size):
            count += abs(row[place] - median) >= far
        counts[gene] = count
    return counts


def _has_both_sides(labels: Texts, split: Split) -> bool:
    return not (set(labels).isdisjoint(split.first) or set(labels).isdisjoint(split.second))
