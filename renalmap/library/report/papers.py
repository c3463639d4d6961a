"""Get the cohorts and settings of a report ready, downloading what was asked for and is not stored."""

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.pathways.gene_sets import KEGG
from renalmap.analysis.reproduction.papers import PAPERS
from renalmap.analysis.work import Work
from renalmap.library.gathering import as_cohort
from renalmap.library.options import ReportOptions
from renalmap.library.store.downloads import ensure_cohort
from renalmap.library.store.gene_sets import gene_set_names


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
        raise UserError("Name a cohort, as in `renalmap report demo --out report`, or choose a --paper.")
    paper = PAPERS[settings.paper]
    for name in (paper.cohort, *(() if settings.external else paper.external)):
        ensure_cohort(name, work)
    return paper.cohort, settings.external or paper.external
