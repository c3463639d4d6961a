"""A reference: all that is needed to judge a new sample, frozen, so that the answer never drifts."""

from dataclasses import astuple, dataclass
from functools import cached_property
from math import comb

import pandas as pd

from renalmap.analysis.arrays import Floats, Integers
from renalmap.analysis.case.counterparts import background_of, normal_class, renal_counterparts
from renalmap.analysis.case.mixture import Calibration
from renalmap.analysis.case.profiles import Palette, palette_of
from renalmap.analysis.cohort.labels import RENAL_NAMES
from renalmap.analysis.digest import digest
from renalmap.analysis.genes.table import gene_table
from renalmap.analysis.statistics.guessing import Pair, contrasted, parted_by_study, why_unmeasurable
from renalmap.analysis.statistics.wilson import wilson_interval
from renalmap.analysis.wording import count, listing

ARMS = tuple(f"{number}{arm}" for number in range(1, 23) for arm in "pq")
STUDY_CHECK_GENES = 3000  # of the landmarks


@dataclass(frozen=True, eq=False)
class Reference:
    name: str
    cohort: str
    built: str  # the date
    built_with: str  # RenalMap's version
    simulated: bool
    kidney: bool  # any cohort can be frozen, but only one of kidneys can vouch for a sample's organ
    classes: tuple[str, ...]
    platforms: dict[str, str]  # by study
    caveats: tuple[str, ...]
    calibration: Calibration
    call_probability: float
    high_probability: float
    genes: pd.Index
    profiles: Floats  # genes × classes: the typical percentile
    lower: Floats  # genes × classes: nine samples in ten lie above this
    upper: Floats  # and nine in ten below this
    spread: Floats  # of each gene's percentile within classes
    levels: Floats  # the log2 value at evenly spaced percentiles
    landmarks: Integers  # the genes kept for every sample, most telling first
    landmark_ranks: Integers  # landmarks × samples: percentiles times 65,535
    samples: (
        pd.DataFrame
    )  # indexed by sample: label, study, x, y, held_out (its class when left out, if a fair test)

    @cached_property
    def version(self) -> str:
        """A short code for the content, so that two reports can be seen to share a reference."""
        rules = (astuple(self.calibration), self.call_probability, self.high_probability, self.kidney)
        arrays = (self.profiles, self.spread, self.levels, self.landmark_ranks, self.positions)
        return digest(self.classes, self.genes, rules, arrays)[:8]

    @cached_property
    def positions(self) -> Floats:
        return self.samples[["x", "y"]].to_numpy(float)

    @cached_property
    def parted(self) -> list[Pair]:
        """The pairs of classes that it may tell apart by their studies. Any stored file holds what this needs."""
        labels, studies = self.samples["label"].to_numpy(), self.samples["study"].to_numpy()
        return parted_by_study(self.landmark_ranks[:STUDY_CHECK_GENES].astype("f4"), labels, studies)

    @cached_property
    def is_merely_studies(self) -> bool:
        return len(self.parted) == comb(len(self.classes), 2)

    @cached_property
    def unmeasurable(self) -> str:
        """Why it has no accuracy to show, if so."""
        tested = self.samples[self.samples["held_out"] != ""]
        if tested["label"].nunique() < 2:
            return "the labels of its own samples chose its genes"
        labels, studies = tested["label"].to_numpy(), tested["study"].to_numpy()
        return why_unmeasurable(tested["held_out"].to_numpy() == labels, labels, studies, self.parted)

    @cached_property
    def scored(self) -> pd.DataFrame:
        """The samples whose held-out class counts towards its accuracy."""
        if self.unmeasurable:
            return self.samples.iloc[:0]
        tested = self.samples[self.samples["held_out"] != ""]
        return tested[contrasted(tested["label"].to_numpy(), tested["study"].to_numpy())]

    @cached_property
    def summary(self) -> str:
        sizes = self.samples["label"].value_counts()
        return (
            f"{count(len(self.samples), 'sample')} ({listing((f'{sizes[name]} {name}' for name in self.classes), 12)}) "
            f"and {count(len(self.genes), 'gene')}, from {listing(sorted(set(self.platforms.values())), 4)}. "
            + self._accuracy()
        )

    def _accuracy(self) -> str:
        if self.is_merely_studies:
            return "It makes no calls, because its classes cannot be told from its studies."
        if self.unmeasurable:
            return f"Its accuracy cannot be measured: {self.unmeasurable}."
        correct, total = int((self.scored["label"] == self.scored["held_out"]).sum()), len(self.scored)
        low, high = wilson_interval(correct, total)
        others = self.samples.drop(self.scored.index)
        unscored = listing(sorted(set(others["label"] + " of " + others["study"])), 4)
        return (
            f"Tested on its own samples, left out in turn, it recognised {correct:,} of {total:,} "
            f"({correct / total:.0%}; plausibly {low:.0%} to {high:.0%})."
            + f" That leaves out {unscored}, which could not be tested fairly."
            * bool(unscored)
        )

    @cached_property
    def palette(self) -> Palette:
        background = background_of(self.classes, self.genes, self.counterparts)
        return palette_of(self.profiles, self.spread, self.levels, background)

    @cached_property
    def counterparts(self) -> dict[str, str]:
        return renal_counterparts(self.classes, self.genes, self.profiles)

    @cached_property
    def normal(self) -> str | None:
        return normal_class(self.classes, self.counterparts)

    @cached_property
    def arms(self) -> Integers:
        """Each gene's place in ARMS, or -1."""
        return pd.Index(ARMS).get_indexer(gene_table()["arm"].reindex(self.genes))

    def is_benign(self, name: str) -> bool:
        return name in ("RO", self.normal)

    def plain_name(self, name: str) -> str:
        if name == "normal" and not self.kidney:
            return "normal tissue"
        return RENAL_NAMES.get(name, name)
