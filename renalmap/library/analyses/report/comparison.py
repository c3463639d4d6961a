"""Run what a paper's Results rest on, and set them beside ours."""

from collections.abc import Callable
from functools import partial

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.markers.settings import PAPER_GROUPS
from renalmap.analysis.reproduction.cogs import CogsResults, cogs_rows
from renalmap.analysis.reproduction.papers import PAPERS, cogs_circularity, strangers
from renalmap.analysis.reproduction.rows import Attempt, Row, attempt
from renalmap.analysis.reproduction.subtypes import subtypes_rows
from renalmap.analysis.selection.subset import included
from renalmap.analysis.signature.external import PAN_RENAL_CLASS
from renalmap.components.outputs import Outputs
from renalmap.components.report.comparison import comparison
from renalmap.components.report.document import Finding
from renalmap.library.analyses import markers, pathways, signature
from renalmap.library.analyses.report.steps import NORMAL, Analyses, Result
from renalmap.library.command_line import option_words
from renalmap.library.options import ReportOptions


def compare(run: Analyses) -> Finding:
    return comparison(PAPERS[str(run.options.paper)], comparison_rows(run), comparison_caveats(run))


def comparison_caveats(run: Analyses) -> list[str]:
    """Each way in which the data or the settings are not the paper's."""
    caveats = [*strangers(run.inputs, PAPERS[str(run.options.paper)]), *_departures(run)]
    if run.options.paper == "cogs":
        caveats += [sentence for other in run.others for sentence in cogs_circularity(other)]
    return caveats


def comparison_rows(run: Analyses) -> list[Row]:
    if run.options.paper == "subtypes":
        return subtypes_rows(run.inputs, _result(run.tree))

    def with_both() -> Cohort:
        return _first(run, "both chRCC and RO", lambda classes: classes >= set(PAPER_GROUPS))

    def pan_renal() -> Cohort:
        return _first(
            run,
            "chRCC beside other renal cancers",
            lambda classes: PAN_RENAL_CLASS in classes and bool(classes - {*PAPER_GROUPS, NORMAL}),
        )

    options = run.options
    results = CogsResults(
        one_map=_result(run.clusters_of_whole_map),
        grid=_result(run.grid),
        dbu=_result(run.dbu),
        markers=_result(lambda: run.step(markers.EVERY_GENE, options.markers)),
        signature=_result(lambda: run.step(signature.FUNNEL, options.signature)),
        dbu_on_cogs=_result(lambda: run.votes(run.cohort, on_cogs=True)),
        reactome=_result(lambda: run.step(pathways.ENRICHMENT, options.pathways)),
        kegg={tumour: _result(partial(run.kegg_against_normal, tumour)) for tumour in PAPER_GROUPS},
        clustered_elsewhere=_result(lambda: run.validation(signature.CLUSTERS, with_both(), on_cogs=True)),
        dbu_elsewhere=_result(lambda: run.votes(with_both(), on_cogs=True)),
        pan_renal=_result(lambda: run.votes(pan_renal(), on_cogs=True)),
    )
    return cogs_rows(run.inputs, results)


def _result(step: Callable[[], Outputs[Result]]) -> Attempt[Result]:
    return attempt(lambda: step().result)


def _first(run: Analyses, content: str, fits: Callable[[set[str]], bool]) -> Cohort:
    for cohort in run.others:
        if fits(set(included(cohort).classes)):
            return cohort
    raise UserError(f"No validation cohort of this run holds {content}.")


def _departures(run: Analyses) -> list[str]:
    untouched = ReportOptions.of(preset="paper").flat()
    own = ("paper", "validate", "kegg", "groups", "reference_study")
    changed = run.options.changed(**{name: untouched[name] for name in own})
    words = option_words(changed).replace("--preset paper", "").strip()
    return [f"These settings are not the paper's: {words}."] if words else []
