"""The 2022 paper's look at a signature: map, cluster and run DBU on its genes, without the labels.

Clusters are matched to labels afterwards, so this shows agreement. It cannot tell a rule from its reverse.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

import pandas as pd

from renalmap.analysis.consensus.dbu import AMBIGUOUS, DbuResult, run_dbu
from renalmap.analysis.consensus.settings import DbuSettings
from renalmap.analysis.embedding.map import MapResult, run_map
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.signature import Signature
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.clustering import Clusters, find_clusters
from renalmap.analysis.markers.settings import ContrastSettings
from renalmap.analysis.markers.table import run_contrast
from renalmap.analysis.selection.prepare import prepare
from renalmap.analysis.selection.quality import QualityResult, run_quality
from renalmap.analysis.selection.subset import chose_genes, included
from renalmap.analysis.signature.external import ValidationSetup, set_up_validation, validation_cohort
from renalmap.analysis.signature.settings import BatchSettings, SignatureOptions
from renalmap.analysis.statistics.confounding import study_scores_as_well
from renalmap.analysis.work import Work

Result = TypeVar("Result")


@dataclass(frozen=True)
class ClusterValidation:
    cohort: str
    signature: Signature
    pair: tuple[str, ...]  # the two classes that it is for; empty unless the cohort has both
    circular: bool
    map: MapResult
    clusters: Clusters
    genes: pd.DataFrame  # indexed by gene: measured, expected_higher_in, higher_in, log_fc, p_adj
    caveats: tuple[str, ...]

    @property
    def directions(self) -> tuple[int, int]:
        """How many genes go the expected way, of those for which both ways are known."""
        known = self.genes[(self.genes["expected_higher_in"] != "") & (self.genes["higher_in"] != "")]
        return int((known["expected_higher_in"] == known["higher_in"]).sum()), len(known)

    @property
    def directions_mark(self) -> str:
        """A rule's directions owe nothing to the cohort in `directions_from`, which no name would reveal."""
        source = "" if self.signature.rule else self.signature.directions_from
        return " (circular)" if self.circular else source and f" (circular if this is {source})"


@dataclass(frozen=True)
class PanRenal:
    """How one class holds together when DBU is run on every subtype."""

    label: str
    together: int  # in the DBU group that holds most of the class
    total: int
    others: int  # samples of other classes in that group
    map: MapResult


@dataclass(frozen=True)
class DbuValidation:
    circular: bool
    dbu: DbuResult
    pan_renal: PanRenal | None


def run_cluster_validation(inputs: Inputs, settings: SignatureOptions, work: Work) -> ClusterValidation:
    return _remembered(_validate_by_clustering, set_up_validation(inputs, settings, work), work)


def run_dbu_validation(inputs: Inputs, settings: SignatureOptions, work: Work) -> DbuValidation:
    return _remembered(_validate_by_dbu, set_up_validation(inputs, settings, work), work)


def run_batch_check(inputs: Inputs, settings: BatchSettings, work: Work) -> QualityResult | None:
    """The validation cohort on all its genes, before and after the correction that its maps get."""
    cohort = validation_cohort(inputs)
    if cohort.name == inputs.cohort.name or len(included(cohort).studies) < 2:
        return None
    return run_quality(Inputs(cohort), settings.selection, work)


def _remembered(
    validate: Callable[[ValidationSetup, Work], Result], setup: ValidationSetup, work: Work
) -> Result:
    """Most moves of a threshold leave the genes as they were."""
    key = (
        validate.__name__,
        setup.inputs.fingerprint,
        setup.settings,
        setup.pair,
        setup.among,
        setup.focus,
        setup.caveats,
    )
    return work.remember(key, lambda: validate(setup, work), on_disk=False)


def _validate_by_clustering(setup: ValidationSetup, work: Work) -> ClusterValidation:
    settings = setup.pair_settings
    clusters = _clusters(setup.inputs, settings, work)
    layout = run_map(setup.inputs, settings.umap, work)
    return ClusterValidation(
        setup.cohort.name,
        setup.signature,
        setup.pair,
        bool(chose_genes(setup.cohort, setup.signature)[clusters.samples.index].any()),
        layout,
        clusters,
        _directions(setup, work),
        layout.caveats + setup.caveats,
    )


def _clusters(inputs: Inputs, settings: DbuSettings, work: Work) -> Clusters:
    cohort = prepare(inputs, settings.umap.selection, work).cohort
    return find_clusters(pd.DataFrame(cohort.values, cohort.genes, cohort.samples.index), cohort.samples)


def _directions(setup: ValidationSetup, work: Work) -> pd.DataFrame:
    genes = pd.Index(setup.signature.genes, name="gene").unique()
    tests = pd.DataFrame(index=genes, columns=["log_fc", "p_adj"], dtype=float)
    higher_in = pd.Series("", genes)
    if setup.pair:
        with suppress(UserError):  # groups that are too small or confounded have no direction to give
            settings = ContrastSettings.of(**setup.settings.umap.selection.flat(), groups=setup.pair)
            tests = run_contrast(setup.inputs, settings, work).table[list(tests)].reindex(genes)
            higher_in = higher_in.mask(tests["log_fc"] > 0, setup.pair[0]).mask(
                tests["log_fc"] < 0, setup.pair[1]
            )
    directions = setup.signature.higher_in
    if rule := setup.signature.rule:
        directions = {
            gene: rule.centroids.columns[weight < 0] for gene, weight in rule.weights.items() if weight
        }
    # A direction between two other classes predicts nothing here.
    foreign = setup.pair and not set(directions.values()) <= set(setup.pair)
    expected = ["" if foreign else directions.get(gene, "") for gene in genes]
    known = {"measured": genes.isin(setup.cohort.genes), "expected_higher_in": expected}
    return pd.DataFrame({**known, "higher_in": higher_in, **tests}, genes)


def _validate_by_dbu(setup: ValidationSetup, work: Work) -> DbuValidation:
    dbu = run_dbu(setup.inputs, setup.pair_settings, work)
    labels, studies = dbu.calls.loc[dbu.calls["label"] != "", ["label", "study"]].to_numpy().T
    if dbu.agreement and study_scores_as_well(dbu.agreement.pure, labels, studies):
        dbu = replace(dbu, agreement=None)
    pan_renal = None
    if setup.focus:
        settings = setup.settings.changed(classes=setup.among)
        same_samples = set(dbu.calls["label"]) == set(setup.among)
        calls = (dbu if same_samples else run_dbu(setup.inputs, settings, work)).calls
        pan_renal = _pan_renal(calls, setup.focus, run_map(setup.inputs, settings.umap, work))
    return DbuValidation(dbu.circular, dbu, pan_renal)


def _pan_renal(calls: pd.DataFrame, label: str, layout: MapResult) -> PanRenal:
    own = calls["label"] == label
    sizes = calls["group"][own & (calls["group"] != AMBIGUOUS)].value_counts()
    inside = calls["group"].isin(sizes.index[:1])
    others = inside & ~own
    return PanRenal(label, int((inside & own).sum()), int(own.sum()), int(others.sum()), layout)
