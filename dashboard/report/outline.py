"""The steps of a report, in the order of the papers' figures and tables."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from analysis.cohort.model import Cohort
from analysis.errors import UserError
from analysis.pathways.overlap import measured_sets
from analysis.reproduction.rows import attempt
from analysis.selection.subset import chosen_genes
from analysis.signature.cogs import cogs
from analysis.signature.model import Signature
from components.report import clustering, cohort, pathways, signature, subtypes
from components.report.document import Finding
from dashboard.report.analyses import Analyses
from dashboard.report.comparison import compare


@dataclass(frozen=True)
class Step:
    title: str
    in_paper: str
    find: Callable[[], Finding]
    check: Callable[[], object] = lambda: None  # quick; raises UserError if the step is bound to fail
    is_comparison: bool = False


def outline(run: Analyses) -> dict[str, list[Step]]:
    """By the title of each part."""
    paper, parts = run.settings.paper, {}
    if paper:
        parts["The comparison"] = [
            Step("Published beside ours", "Results", partial(compare, run), is_comparison=True)
        ]
    parts["The cohort"] = [
        Step("Samples", "Table 1", lambda: cohort.samples(run.cohort, run.selected, run.others))
    ]
    if paper != "subtypes":
        parts["Groups and signature, after the 2022 paper"] = [
            *_unsupervised_steps(run),
            *_signature_steps(run),
            *_pathway_steps(run),
            *_validation_steps(run),
        ]
    if paper != "cogs":
        parts["The subtype tree, after the 2011 paper"] = _subtype_steps(run)
    return parts


def _unsupervised_steps(run: Analyses) -> list[Step]:
    return [
        Step("Batch correction", "Figure 2", lambda: cohort.correction(run.quality(), run.cohort)),
        Step("Map", "Figure 3A", lambda: clustering.whole_map(run.whole_map(), run.cohort)),
        Step("Grid search", "Figure 3B, C", lambda: clustering.grid(run.grid(), run.cohort), run.check_size),
        Step(
            "Consensus",
            "Figure 3D–F",
            lambda: clustering.consensus(run.dbu(), run.cohort, run.settings),
            run.check_size,
        ),
    ]


def _signature_steps(run: Analyses) -> list[Step]:
    def markers() -> Finding:
        return signature.markers(run.markers(), run.strongest_gene(), run.cohort)

    return [
        Step("Markers", "Figure S1", markers, run.groups),
        Step(
            "Signature",
            "Table 2, Figure S3",
            lambda: signature.funnel(run.signature(), run.accuracy()),
            run.groups,
        ),
        *_trials(run, run.cohort, "Figure 4", own_signature=True),
    ]


def _pathway_steps(run: Analyses) -> list[Step]:
    def check() -> None:
        measured_sets(run.cohort.genes, run.inputs.gene_sets, run.settings)
        run.groups()

    def check_second() -> None:
        check()
        if len(run.selected.classes) < 3:
            raise UserError("A second contrast needs a third class, such as normal kidney.")

    return [
        Step("Pathways", "Figure S4", lambda: pathways.enrichment(run.enrichment(), run.cohort), check),
        Step(
            "Pathways of two contrasts", "Figure 5", lambda: pathways.both(run.side_by_side()), check_second
        ),
    ]


def _validation_steps(run: Analyses) -> list[Step]:
    def unasked() -> Finding:
        raise UserError("No other cohort was chosen to validate in (--validate).")

    # A comparison with the paper is about the paper's own genes.
    steps = [
        step
        for other in run.others
        for step in _trials(run, other, "Figure 6", own_signature=not run.settings.paper)
    ]
    return steps or [Step("Validation in another cohort", "Figure 6", unasked, unasked)]


def _trials(run: Analyses, tried: Cohort, in_paper: str, *, own_signature: bool) -> list[Step]:
    def find(on_cogs: bool) -> Finding:
        result = run.accuracy_in(tried, on_cogs=on_cogs)
        accuracy = result.headline if on_cogs or tried is not run.cohort else None
        clustered = attempt(partial(run.clustered, tried, on_cogs=on_cogs))
        voted = attempt(partial(run.voted, tried, on_cogs=on_cogs))
        return signature.trial(accuracy, clustered, voted, tried, result.name)

    def check_own() -> None:
        run.groups()
        chosen_genes(tried, Signature(name=run.cohort.name, genes=tuple(run.cohort.genes.tolist())))

    own = Step(f"The signature in {tried.name}", in_paper, partial(find, False), check_own)
    published = Step(
        f"Published COGS in {tried.name}", in_paper, partial(find, True), partial(chosen_genes, tried, cogs())
    )
    return [own, published] if own_signature and run.inputs.signature != cogs() else [published]


def _subtype_steps(run: Analyses) -> list[Step]:
    def check() -> None:
        if len(run.selected.classes) < 2:
            raise UserError("The tree needs samples of two labelled classes. Label them on the Data page.")

    def accuracy() -> Finding:
        return subtypes.accuracy(run.subtypes(), simulated=run.inputs.simulated)

    return [
        Step(
            "Studies before any tree",
            "Figures 1, 2A",
            lambda: subtypes.studies(run.subtypes(), run.cohort),
            check,
        ),
        Step("The tree", "Figure 2B, Table S1", lambda: subtypes.tree(run.subtypes(), run.cohort), check),
        Step("Accuracy of the tree", "Tables 2, 3", accuracy, check),
    ]
