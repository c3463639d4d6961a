"""The steps that a report cites, asked for with the options that their own pages and commands take."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar

from renalmap.analysis.clinical.settings import CLASS
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.consensus.cuts import CutsResult
from renalmap.analysis.consensus.dbu import DbuResult
from renalmap.analysis.embedding.grid import GridResult
from renalmap.analysis.errors import Advice, UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.settings import PAPER_GROUPS
from renalmap.analysis.markers.table import remembered_contrast
from renalmap.analysis.pathways.enrichment import EnrichmentResult, SideBySideResult
from renalmap.analysis.pathways.gene_sets import KEGG
from renalmap.analysis.reproduction.papers import PAPERS
from renalmap.analysis.scores.table import ScoresResult
from renalmap.analysis.selection.quality import QualityResult
from renalmap.analysis.selection.subset import chosen_samples, included
from renalmap.analysis.settings import LARGE_COHORT, Settings
from renalmap.analysis.signature.clustering import DbuValidation
from renalmap.analysis.signature.cogs import cogs
from renalmap.analysis.signature.settings import SignatureOptions
from renalmap.analysis.subtypes.result import SubtypesResult
from renalmap.analysis.work import Work
from renalmap.components.maps import best_cell
from renalmap.components.outputs import Outputs
from renalmap.library.analyses import check, dbu, grid, pathways, portrait, scores, signature, subtypes, umap
from renalmap.library.gathering import as_cohort
from renalmap.library.options import DbuOptions, PathwaysOptions, ReportOptions
from renalmap.library.steps import Step, with_dbu_groups
from renalmap.library.store.cohorts import ensure_cohort
from renalmap.library.store.gene_sets import gene_set_names, load_gene_sets

Options = TypeVar("Options", bound=Settings)
Result = TypeVar("Result")

NORMAL = "normal"


@dataclass(frozen=True)
class Analyses:
    """Each method raises UserError if the cohort cannot support it."""

    inputs: Inputs
    options: ReportOptions
    work: Work

    @property
    def cohort(self) -> Cohort:
        return self.inputs.cohort

    @property
    def selected(self) -> Cohort:
        return self.cohort.take(samples=chosen_samples(self.cohort, self.options.contrast.selection))

    @property
    def others(self) -> list[Cohort]:
        by_name = {cohort.name: cohort for cohort in self.inputs.external}
        return [cohort for name, cohort in by_name.items() if name != self.cohort.name]

    def step(self, step: Step[Options, Result], options: Options) -> Outputs[Result]:
        return step(self.inputs, options, self.work)

    def groups(self) -> tuple[str, str]:
        inputs = with_dbu_groups(self.inputs, self.options.markers, self.work)
        return remembered_contrast(inputs, self.options.contrast, self.work).design.groups

    def check_size(self, cohort: Cohort | None = None) -> None:
        size = len(included(cohort or self.selected).samples)
        if size > LARGE_COHORT and not (self.options.ensembles or self.options.paper):
            raise UserError(
                f"With {size:,} samples, thousands of maps can take minutes, so they are made only on request."
            )

    def projections(self) -> Outputs[QualityResult]:
        correction = self.options.dbu.settings.umap.selection.correction
        return self.step(check.PROJECTIONS, self.options.check.changed(correction=correction))

    def maps(self) -> list[Outputs[umap.ColouredMap]]:
        """As the Map page colours it, and by study. The paper's figure is of all genes."""
        options = self._for_maps(self.options.map, **({"gene_count": "all"} if self.options.paper else {}))
        if options.gene_sets == "reactome":  # the report's default, which no map needs to be told of
            options = options.changed(gene_sets="")
        by_study = options.changed(colour_by="study", colour_gene="")
        also = [by_study] if len(self.selected.studies) > 1 and by_study != options else []
        return [self.step(umap.MAP, each) for each in (options, *also)]

    def grid(self) -> Outputs[GridResult]:
        """The sheet that holds the best cell, unless another was asked for."""
        self.check_size()
        options = self._for_maps(self.options.grid)
        if not options.sheet.model_dump(include={"grid_genes", "grid_metric"}, exclude_defaults=True):
            best = best_cell(grid.GRID.result(self.inputs, options, self.work), options.sheet.grid_score)
            options = options.changed(grid_genes=best["gene_count"], grid_metric=best["metric"])
        return self.step(grid.GRID, options)

    def dbu(self) -> Outputs[DbuResult]:
        self.check_size()
        return self.step(dbu.DBU, self._for_maps(self._consensus))

    def cuts(self) -> Outputs[CutsResult]:
        return self.step(dbu.CUTS, self._for_maps(self._consensus))

    def portraits(self) -> Outputs[object]:
        """Of every group, whichever the Portrait page was left on."""
        return portrait.outputs(self.inputs, self.options.portrait.changed(group=""), self.work)

    def clusters_of_whole_map(self) -> Outputs[DbuResult]:
        return self.step(dbu.DBU, self._for_maps(self._consensus, gene_count="all", iterations=1))

    def validation(
        self, step: Step[SignatureOptions, Result], cohort: Cohort, *, on_cogs: bool
    ) -> Outputs[Result]:
        external = () if cohort is self.cohort else (cohort,)
        inputs = replace(self.inputs, external=external)
        options = self.options.signature.changed(validate=tuple(each.name for each in external))
        # A caption lists changed settings, but need not list those that its figure's title gives.
        captioned = options.changed(validate=())
        if on_cogs:
            inputs = replace(inputs, signature=cogs())
            options = options.changed(genes="cogs", validation_genes="gene-set", groups=(), by=CLASS)
            captioned = captioned.changed(genes="all", validation_genes="auto", groups=(), by=CLASS)
        return step.shown(step.result(inputs, options, self.work), inputs, captioned, self.work)

    def scores(self) -> tuple[Outputs[ScoresResult], str]:
        """With the sets' name. Reactome is the pathways' default, but that of the scores is Hallmark."""
        inputs, options = self.inputs, self.options.scores
        if options.scores.gene_sets == "reactome":
            options = options.changed(gene_sets="hallmark")
            inputs = replace(inputs, gene_sets=load_gene_sets("hallmark"))
        return scores.SCORES(inputs, options, self.work), options.scores.gene_sets

    def sizes(self) -> Outputs[object]:
        self.check_size()
        return self.step(signature.SIZES, self.options.signature)

    def votes(self, cohort: Cohort, *, on_cogs: bool) -> Outputs[DbuValidation]:
        self.check_size(None if cohort is self.cohort else cohort)
        return self.validation(signature.VOTES, cohort, on_cogs=on_cogs)

    def side_by_side(self) -> Outputs[SideBySideResult]:
        """The second contrast that was asked for, or else each group against normal kidney as in the paper."""
        groups, options = self.groups(), self.options.pathways
        beside_normal = NORMAL in self.selected.classes and NORMAL not in groups
        if not options.both.second_groups and beside_normal and self.options.contrast.grouping.by == CLASS:
            options = options.changed(groups=(groups[0], NORMAL), second_groups=(groups[1], NORMAL))
        return self._on_kegg_if_asked(pathways.SIDE_BY_SIDE, options)

    def kegg_against_normal(self, tumour: str) -> Outputs[EnrichmentResult]:
        if not self.options.kegg:
            raise UserError(
                "KEGG is not on this computer.", Advice("Download it on the Pathways page.", "or add --kegg")
            )
        return self._on_kegg_if_asked(
            pathways.ENRICHMENT, self.options.pathways.changed(groups=(tumour, NORMAL))
        )

    def tree(self) -> Outputs[SubtypesResult]:
        inputs = replace(self.inputs, external=tuple(self.others))
        options = self.options.subtypes.changed(validate=tuple(cohort.name for cohort in self.others))
        result = subtypes.TREE.result(inputs, options, self.work)
        captioned = subtypes.within_tree(result, options).changed(validate=())
        return subtypes.TREE.shown(result, inputs, captioned, self.work)

    @property
    def _consensus(self) -> DbuOptions:
        return DbuOptions.of(consensus=self.options.dbu.asked, tracks=self.options.markers.tracks)

    def _for_maps(self, options: Options, **changes: Any) -> Options:
        """The 2022 paper corrects with the normal kidneys, then maps the tumours alone."""
        if self.options.paper == "cogs":
            changes["classes"] = PAPER_GROUPS
        return options.changed(correction=self.options.dbu.settings.umap.selection.correction, **changes)

    def _on_kegg_if_asked(
        self, step: Step[PathwaysOptions, Result], options: PathwaysOptions
    ) -> Outputs[Result]:
        if not self.options.kegg:
            return self.step(step, options)
        return step(
            replace(self.inputs, gene_sets=load_gene_sets(KEGG)), options.changed(gene_sets=KEGG), self.work
        )


def get_ready(
    cohort: Cohort | str | None, options: ReportOptions, work: Work
) -> tuple[Cohort, ReportOptions]:
    """With a cohort named, no cohort is downloaded."""
    if options.paper == "cogs" and KEGG in gene_set_names():
        options = options.changed(kegg=True)
    if cohort is None:
        cohort, external = _download(options, work)
        options = options.changed(validate=external)
    cohort = as_cohort(cohort)
    papers_own = PAPERS[options.paper].reference_study if options.paper else ""
    if papers_own in cohort.studies and not options.contrast.selection.reference_study:
        options = options.changed(reference_study=papers_own)
    return cohort, options


def _download(settings: ReportOptions, work: Work) -> tuple[str, tuple[str, ...]]:
    if settings.paper is None:
        raise UserError("Name a cohort, such as demo.", Advice("Or choose a paper.", "--paper"))
    paper = PAPERS[settings.paper]
    for name in (paper.cohort, *(() if settings.external else paper.external)):
        ensure_cohort(name, work)
    return paper.cohort, settings.external or paper.external
