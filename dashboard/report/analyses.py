"""Every analysis of a report, asked for as its own page asks, so that the two share their cached results."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from analysis.cohort.model import Cohort
from analysis.cohort.quality import QualityResult, run_quality
from analysis.consensus.dbu import DbuResult, run_dbu
from analysis.consensus.settings import DbuSettings
from analysis.embedding.grid import GridResult, run_grid
from analysis.embedding.map import MapResult, run_map
from analysis.embedding.settings import GridSettings, UmapSettings
from analysis.errors import UserError
from analysis.inputs import Inputs
from analysis.markers.contrast import remembered_plan
from analysis.markers.settings import PAPER_GROUPS, MarkersSettings
from analysis.markers.table import MarkersResult, run_markers
from analysis.markers.views import GeneResult, run_gene
from analysis.pathways.enrichment import EnrichmentResult, run_enrichment
from analysis.pathways.gene_sets import KEGG
from analysis.pathways.settings import EnrichmentSettings, SideBySideSettings
from analysis.pathways.side_by_side import SideBySideResult, run_side_by_side
from analysis.report.settings import ReportSettings
from analysis.selection.subset import chosen_samples, included
from analysis.settings import LARGE_COHORT, Selection, Settings, narrowed
from analysis.signature.cogs import cogs
from analysis.signature.external import AccuracyResult, run_accuracy
from analysis.signature.selection import SignatureResult, run_signature
from analysis.signature.settings import SignatureSettings, ValidationSettings
from analysis.signature.validation import (
    ClusterValidation,
    DbuValidation,
    run_cluster_validation,
    run_dbu_validation,
)
from analysis.subtypes.result import SubtypesResult
from analysis.subtypes.run import run_subtypes
from analysis.subtypes.settings import SubtypesSettings
from analysis.work import Work
from dashboard.request import Request
from dashboard.store.gene_sets import load_gene_sets

Result = TypeVar("Result")
Analysis = Callable[[Inputs, Any, Work], Result]

NORMAL = "normal"


@dataclass(frozen=True)
class Analyses:
    """Each method raises UserError if the cohort cannot support it."""

    inputs: Inputs
    settings: ReportSettings
    work: Work

    @property
    def cohort(self) -> Cohort:
        return self.inputs.cohort

    @property
    def selected(self) -> Cohort:
        return self.cohort.take(samples=chosen_samples(self.cohort, self.settings))

    @property
    def others(self) -> list[Cohort]:
        by_name = {cohort.name: cohort for cohort in self.inputs.external}
        return [cohort for name, cohort in by_name.items() if name != self.cohort.name]

    def groups(self) -> tuple[str, str]:
        return remembered_plan(self._own, self.settings, self.work).design.groups

    def check_size(self, cohort: Cohort | None = None) -> None:
        size = len(included(cohort or self.selected).samples)
        if size > LARGE_COHORT and not (self.settings.ensembles or self.settings.paper):
            raise UserError(
                f"With {size:,} samples, hundreds of maps take minutes or hours, so they are made only on "
                "request (--ensembles)."
            )

    def quality(self) -> QualityResult:
        return self._run(run_quality, Selection)

    def whole_map(self) -> MapResult:
        return self._run(run_map, UmapSettings, gene_count="all", **self._mapped_classes)

    def clusters_of_whole_map(self) -> DbuResult:
        return self._run(run_dbu, DbuSettings, gene_count="all", iterations=1, **self._mapped_classes)

    def grid(self) -> GridResult:
        self.check_size()
        return self._run(run_grid, GridSettings, **self._mapped_classes)

    def dbu(self) -> DbuResult:
        self.check_size()
        return self._run(run_dbu, DbuSettings, **self._mapped_classes)

    def markers(self) -> MarkersResult:
        return run_markers(self._own, narrowed(self.settings, MarkersSettings), self.work)

    def strongest_gene(self) -> GeneResult:
        return run_gene(self._own, narrowed(self.settings, MarkersSettings), self.work)

    def signature(self) -> SignatureResult:
        return self._run(run_signature, SignatureSettings)

    def accuracy(self) -> AccuracyResult:
        return self._run(run_accuracy, ValidationSettings, replace(self._own, external=self.inputs.external))

    def accuracy_in(self, cohort: Cohort, *, on_cogs: bool) -> AccuracyResult:
        return self._validate(run_accuracy, cohort, on_cogs)

    def clustered(self, cohort: Cohort, *, on_cogs: bool) -> ClusterValidation:
        return self._validate(run_cluster_validation, cohort, on_cogs)

    def voted(self, cohort: Cohort, *, on_cogs: bool) -> DbuValidation:
        self.check_size(None if cohort is self.cohort else cohort)
        return self._validate(run_dbu_validation, cohort, on_cogs)

    def enrichment(self) -> EnrichmentResult:
        return self._run(run_enrichment, EnrichmentSettings, replace(self.inputs, external=()))

    def side_by_side(self) -> SideBySideResult:
        """Each group against normal kidney as in the paper, or else the Pathways page's two contrasts."""
        groups, changes = self.groups(), {}
        if NORMAL in self.selected.classes and NORMAL not in groups:
            changes = {"groups": (groups[0], NORMAL), "second_groups": (groups[1], NORMAL)}
        return self._on_kegg_if_asked(run_side_by_side, SideBySideSettings, **changes)

    def kegg_against_normal(self, tumour: str) -> EnrichmentResult:
        if not self.settings.kegg:
            raise UserError("KEGG is not on this computer. Download it on the Pathways page, or add --kegg.")
        return self._on_kegg_if_asked(run_enrichment, EnrichmentSettings, groups=(tumour, NORMAL))

    def subtypes(self) -> SubtypesResult:
        return self._run(
            run_subtypes,
            SubtypesSettings,
            replace(self._own, external=tuple(self.others)),
            external=tuple(cohort.name for cohort in self.others),
            correction=self.settings.tree_correction,
        )

    @property
    def _own(self) -> Inputs:
        return Inputs(self.cohort, self.inputs.signature)

    @property
    def _mapped_classes(self) -> dict[str, Any]:
        """The 2022 paper corrects with the normal kidneys, then maps the tumours alone."""
        return {"classes": PAPER_GROUPS} if self.settings.paper == "cogs" else {}

    def _validate(self, analysis: Analysis[Result], cohort: Cohort, on_cogs: bool) -> Result:
        external = () if cohort is self.cohort else (cohort,)
        inputs = replace(self._own, external=external)
        changes: dict[str, Any] = {"external": tuple(each.name for each in external)}
        if on_cogs:
            inputs = replace(inputs, signature=cogs())
            changes |= {"genes": "cogs", "validation_genes": "gene-set", "groups": ()}
        return self._run(analysis, ValidationSettings, inputs, **changes)

    def _on_kegg_if_asked(self, analysis: Analysis[Result], model: type[Settings], **changes: Any) -> Result:
        inputs = replace(self.inputs, external=())
        if self.settings.kegg:
            inputs, changes = replace(inputs, gene_sets=load_gene_sets(KEGG)), {**changes, "gene_sets": KEGG}
        return self._run(analysis, model, inputs, **changes)

    def _run(
        self, analysis: Analysis[Result], model: type[Settings], inputs: Inputs | None = None, **changes: Any
    ) -> Result:
        maps = model in (Selection, UmapSettings, GridSettings, DbuSettings)
        settings = narrowed(self.settings.dbu if maps else self.settings, model).model_copy(update=changes)
        return Request(analysis, inputs or self._own, settings).run(self.work)
