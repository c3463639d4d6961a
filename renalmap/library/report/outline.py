"""The steps of a report, in the order of the papers' figures and tables."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.pathways.overlap import measured_sets
from renalmap.analysis.reproduction.rows import attempt
from renalmap.analysis.selection.subset import chosen_genes
from renalmap.analysis.signature.cogs import cogs
from renalmap.analysis.signature.model import Signature
from renalmap.components.report import clustering, cohort, pathways, signature, subtypes
from renalmap.components.report.document import Finding
from renalmap.library.analyses.markers import EVERY_GENE, ONE_GENE
from renalmap.library.analyses.pathways import ENRICHMENT, GENE_LIST
from renalmap.library.analyses.signature import ACCURACY, CLUSTERS, FUNNEL
from renalmap.library.report.analyses import Analyses
from renalmap.library.report.comparison import compare


@dataclass(frozen=True)
class Entry:
    title: str
    in_paper: str
    find: Callable[[], Finding]
    check: Callable[[], object] = lambda: None  # quick; raises UserError if the step is bound to fail
    is_comparison: bool = False


def outline(run: Analyses) -> dict[str, list[Entry]]:
    """By the title of each part."""
    paper, parts = run.options.paper, {}
    if paper:
        parts["The comparison"] = [
            Entry("Published beside ours", "Results", partial(compare, run), is_comparison=True)
        ]
    parts["The cohort"] = [
        Entry("Samples", "Table 1", lambda: cohort.samples(run.cohort, run.selected, run.others))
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


def _unsupervised_steps(run: Analyses) -> list[Entry]:
    return [
        Entry("Batch correction", "Figure 2", lambda: cohort.correction(run.projections(), run.cohort)),
        Entry("Map", "Figure 3A", lambda: clustering.maps(run.maps())),
        Entry("Grid search", "Figure 3B, C", lambda: clustering.grid(run.grid()), run.check_size),
        Entry(
            "Consensus",
            "Figure 3D–F",
            lambda: clustering.consensus(run.dbu(), run.options.dbu.asked),
            run.check_size,
        ),
    ]


def _signature_steps(run: Analyses) -> list[Entry]:
    def markers() -> Finding:
        options = run.options.markers
        return signature.markers(run.step(EVERY_GENE, options), run.step(ONE_GENE, options), run.cohort)

    def funnel() -> Finding:
        options = run.options.signature
        return signature.funnel(run.step(FUNNEL, options), run.step(ACCURACY, options))

    return [
        Entry("Markers", "Figure S1", markers, run.groups),
        Entry("Signature", "Table 2, Figure S3", funnel, run.groups),
        *_trials(run, run.cohort, "Figure 4", own_signature=True),
    ]


def _pathway_steps(run: Analyses) -> list[Entry]:
    options = run.options.pathways

    def check_sets() -> None:
        measured_sets(run.cohort.genes, run.inputs.gene_sets, options.listed.sets)

    def check() -> None:
        check_sets()
        run.groups()

    def check_second() -> None:
        check()
        if len(run.selected.classes) < 3 and not options.both.second_groups:
            raise UserError("A second contrast needs a third class, such as normal kidney.")

    pasted = Entry(
        "Pathways in your list", "", lambda: pathways.gene_list(run.step(GENE_LIST, options)), check_sets
    )
    return [
        Entry("Pathways", "Figure S4", lambda: pathways.enrichment(run.step(ENRICHMENT, options)), check),
        Entry(
            "Pathways of two contrasts", "Figure 5", lambda: pathways.both(run.side_by_side()), check_second
        ),
        *([pasted] if options.listed.gene_list.strip() else []),
    ]


def _validation_steps(run: Analyses) -> list[Entry]:
    def unasked() -> Finding:
        raise UserError("No other cohort was chosen to validate in.")

    # A comparison with the paper is about the paper's own genes.
    steps = [
        step
        for other in run.others
        for step in _trials(run, other, "Figure 6", own_signature=not run.options.paper)
    ]
    return steps or [Entry("Validation in another cohort", "Figure 6", unasked, unasked)]


def _trials(run: Analyses, tried: Cohort, in_paper: str, *, own_signature: bool) -> list[Entry]:
    def find(on_cogs: bool) -> Finding:
        result = run.validation(ACCURACY, tried, on_cogs=on_cogs).result
        accuracy = result.headline if on_cogs or tried is not run.cohort else None
        clustered = attempt(partial(run.validation, CLUSTERS, tried, on_cogs=on_cogs))
        voted = attempt(partial(run.votes, tried, on_cogs=on_cogs))
        return signature.trial(accuracy, clustered, voted, tried, result.name)

    def check_own() -> None:
        run.groups()
        chosen_genes(tried, Signature(name=run.cohort.name, genes=tuple(run.cohort.genes.tolist())))

    own = Entry(f"The signature in {tried.name}", in_paper, partial(find, False), check_own)
    published = Entry(
        f"Published COGS in {tried.name}", in_paper, partial(find, True), partial(chosen_genes, tried, cogs())
    )
    return [own, published] if own_signature and run.inputs.signature != cogs() else [published]


def _subtype_steps(run: Analyses) -> list[Entry]:
    def check() -> None:
        if len(run.selected.classes) < 2:
            raise UserError("The tree needs samples of two labelled classes. Label them on the Data page.")

    tree, predictor = cache(run.tree), run.options.subtypes.view.predictor

    return [
        Entry(
            "Studies before any tree",
            "Figures 1, 2A",
            lambda: subtypes.studies(tree()),
            check,
        ),
        Entry("The tree", "Figure 2B, Table S1", lambda: subtypes.tree(tree()), check),
        Entry("Accuracy of the tree", "Tables 2, 3", lambda: subtypes.accuracy(tree(), predictor), check),
    ]
