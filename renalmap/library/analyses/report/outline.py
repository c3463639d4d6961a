"""The chapters of a report, in the order of the papers' figures, and the document that they make."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from threading import Lock
from typing import Any

from renalmap.analysis.clinical.endpoints import chosen_endpoint
from renalmap.analysis.clinical.groups import column_called, each_name, find_variable, means_dbu
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.signature import Signature
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.pathways.gene_sets import measured_sets
from renalmap.analysis.reproduction.papers import PAPERS, refuse_simulated
from renalmap.analysis.reproduction.rows import attempt
from renalmap.analysis.selection.subset import chosen_genes, included, reference_study
from renalmap.analysis.settings import LARGE_COHORT
from renalmap.analysis.signature.cogs import cogs
from renalmap.analysis.wording import count, listing
from renalmap.analysis.work import Progress, Work
from renalmap.components.report import (
    clinical,
    groups,
    panel,
    pathways,
    portrait,
    review,
    signature,
    subtypes,
)
from renalmap.components.report.document import Chapter, Division, Document, Finding
from renalmap.components.screening import finding
from renalmap.library.analyses.check import SUSPECTS
from renalmap.library.analyses.clinical import NO_SURVIVAL, SURVIVAL, TABLE, VARIABLE
from renalmap.library.analyses.markers import EVERY_GENE, ONE_GENE
from renalmap.library.analyses.panel import PANEL
from renalmap.library.analyses.pathways import ENRICHMENT, GENE_LIST
from renalmap.library.analyses.report.comparison import compare
from renalmap.library.analyses.report.steps import Analyses
from renalmap.library.analyses.sample import REVIEW
from renalmap.library.analyses.signature import ACCURACY, BATCHES, CLUSTERS, FUNNEL
from renalmap.library.command_line import command_line
from renalmap.library.options import ReportOptions
from renalmap.library.versions import environment

# By part: each step's title, its place in the paper, and why it will be left out if that is plain already.
Preview = dict[str, list[tuple[str, str, str]]]


@dataclass(frozen=True)
class Entry:
    title: str
    in_paper: str
    find: Callable[[], Finding]
    check: Callable[[], object] = lambda: None  # quick; raises UserError if the step is bound to fail
    is_comparison: bool = False
    topic: str = "Data"  # in the Methods


def _about(topic: str, *entries: Entry) -> list[Entry]:
    return [replace(entry, topic=topic) for entry in entries]


def outline(run: Analyses) -> dict[str, list[Entry]]:
    """By the title of each part."""
    paper, parts = run.options.paper, {}
    if paper:
        parts["The comparison"] = _about(
            "Comparison", Entry("Published beside ours", "Results", partial(compare, run), is_comparison=True)
        )
    parts["The cohort"] = [
        *(
            Entry("Selection of studies", "Figure 1", partial(finding, each))
            for each in run.cohort.screenings
        ),
        Entry("Samples", "Table 1", lambda: groups.samples(run.cohort, run.selected, run.others)),
    ]
    if paper != "subtypes":
        parts["Groups and signature, after the 2022 paper"] = [
            *_about("Class discovery", *_unsupervised_steps(run)),
            *_about("Markers and signature", *_signature_steps(run)),
            *_about("Pathways", *_pathway_steps(run)),
            *_about("Validation", *_validation_steps(run)),
            *([] if paper else _about("Panel", _panel_step(run))),
        ]
    if paper != "cogs":
        parts["The subtype tree, after the 2011 paper"] = _about("Subtype tree", *_subtype_steps(run))
    if not paper:
        parts["Patients and scores"] = _about("Clinical analysis", *_clinical_steps(run))
        parts["Labels to review"] = _about(
            "Review of labels", Entry("Suspected misdiagnoses", "", partial(_suspects, run))
        )
    return parts


def _suspects(run: Analyses) -> Finding:
    shown = run.step(SUSPECTS, run.options.check)
    plainest = shown.result.table["sample"].head(review.MOST_REVIEWED)
    asked = (REVIEW.model.of(names=[name]) for name in plainest)
    reviews = [REVIEW.show(REVIEW.result(run.inputs, each, run.work), run.inputs, each) for each in asked]
    return review.suspects(shown, reviews)


def _unsupervised_steps(run: Analyses) -> list[Entry]:
    return [
        Entry("Batch correction", "Figure 2", lambda: groups.correction(run.projections(), run.cohort)),
        Entry("Map", "Figure 3A", lambda: groups.maps(run.maps())),
        Entry("Grid search", "Figure 3B, C", lambda: groups.grid(run.grid()), run.check_size),
        Entry(
            "Consensus",
            "Figure 3D–F",
            lambda: groups.consensus(run.dbu(), run.options.dbu.asked),
            run.check_size,
        ),
        *([] if run.options.paper else _portrait_steps(run)),
    ]


def _portrait_steps(run: Analyses) -> list[Entry]:
    return [
        Entry("The number of groups", "", lambda: portrait.cuts(run.cuts()), run.check_size),
        Entry("Portraits of the groups", "", lambda: portrait.portraits(run.portraits()), run.check_size),
    ]


def _signature_steps(run: Analyses) -> list[Entry]:
    def markers() -> Finding:
        options = run.options.markers
        return signature.markers(run.step(EVERY_GENE, options), run.step(ONE_GENE, options), run.cohort)

    def funnel() -> Finding:
        options = run.options.signature
        return signature.funnel(run.step(FUNNEL, options), run.step(ACCURACY, options), attempt(run.sizes))

    return [
        Entry("Markers", "Figure S1", markers, run.groups),
        Entry("Signature", "Table 2, Figure S3", funnel, run.groups),
        *_trials(run, run.cohort, "Figure 4, Figure S2", own_signature=True),
    ]


def _panel_step(run: Analyses) -> Entry:
    def check() -> None:
        if len(run.selected.classes) < 2:
            raise UserError("A panel needs samples of two labelled classes. Label them on the Data page.")

    return Entry(
        "A panel for the laboratory", "", lambda: panel.panel(run.step(PANEL, run.options.panel)), check
    )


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

    def batches(other: Cohort) -> Finding:
        return groups.correction(run.validation(BATCHES, other, on_cogs=False), other)

    steps = []
    for other in run.others:
        if len(included(other).studies) > 1:
            steps.append(Entry(f"Batch correction in {other.name}", "Figure S5", partial(batches, other)))
        # A comparison with the paper is about the paper's own genes.
        steps += _trials(run, other, "Figure 6", own_signature=not run.options.paper)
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


def _clinical_steps(run: Analyses) -> list[Entry]:
    options = run.options.clinical

    def check_survival() -> None:
        if not chosen_endpoint(run.cohort, options.survival.endpoint):
            raise UserError(NO_SURVIVAL)

    return [
        Entry(
            "Clinical variables",
            "",
            lambda: clinical.variables(run.step(TABLE, options), run.step(VARIABLE, options)),
        ),
        Entry("Survival", "", lambda: clinical.survival(run.step(SURVIVAL, options)), check_survival),
        Entry("Scores", "", lambda: clinical.scores(*run.scores())),
    ]


def write_document(inputs: Inputs, settings: ReportOptions, work: Work) -> Document:
    """Written from both ends at once, since many steps can use only one core."""
    import scipy.stats  # noqa: F401 - steps enter SciPy by submodules, which can deadlock two threads

    run = _checked(Analyses(inputs, settings, replace(work, on_draft=None)))
    parts = outline(run)
    steps = _in_turn(parts)
    chapters: dict[Entry, Chapter] = {}
    turns = [Lock() for _ in steps]

    def write(places: Iterable[int], work: Work) -> None:
        current = ""

        def show(progress: Progress) -> None:
            work.on_progress(replace(progress, stage=f"{current}: {progress.stage}"))

        own = _in_turn(outline(replace(run, work=replace(work, on_progress=show))))
        for place in places:
            step = steps[place]
            current = f"{place + 1}/{len(steps)} {step.title}"
            work.report(current, place, len(steps))
            with turns[place]:
                if step not in chapters:
                    chapters[step] = Chapter(step.title, step.in_paper, _finding(own[place]), step.topic)

    backwards = [place for place, step in enumerate(steps) if not step.is_comparison][::-1]
    if len(inputs.cohort.samples) > LARGE_COHORT:  # two steps' copies of the matrix would be too much
        backwards = []
    run.work.together(partial(write, range(len(steps))), partial(write, backwards))
    return _document(
        run, [Division(title, [chapters[step] for step in part]) for title, part in parts.items()]
    )


def _in_turn(parts: dict[str, list[Entry]]) -> list[Entry]:
    """The comparison stands first, but is made last, from the results of the other steps."""
    return sorted((step for part in parts.values() for step in part), key=lambda step: step.is_comparison)


def preview(inputs: Inputs, settings: ReportOptions, work: Work) -> Preview:
    def line(step: Entry) -> tuple[str, str, str]:
        outcome = attempt(step.check)
        return step.title, step.in_paper, str(outcome) if isinstance(outcome, UserError) else ""

    parts = outline(_checked(Analyses(inputs, settings, work)))
    return {title: list(map(line, steps)) for title, steps in parts.items()}


def _checked(run: Analyses) -> Analyses:
    """A mistyped name is the user's to correct, not a step that the cohort cannot support."""
    options, contrast = run.options, run.options.contrast
    chosen_genes(run.selected, run.inputs.signature)
    reference_study(run.cohort, contrast.selection)
    if options.paper:
        refuse_simulated(run.inputs, PAPERS[options.paper])
    elif contrast.groups:
        run.groups()
    for name in each_name(run.inputs, [contrast.grouping.by, *contrast.covariates, *options.markers.tracks]):
        if not (column_called(run.cohort, name) or means_dbu(run.cohort, name)):
            find_variable(run.inputs, name, contrast.selection)
    return run


def _finding(step: Entry) -> Finding | str:
    try:
        step.check()
        return step.find()
    except UserError as obstacle:
        return str(obstacle)


def _document(run: Analyses, parts: list[Division]) -> Document:
    settings, selected = run.options, run.selected
    size = f"{count(len(selected.samples), 'sample')} from {count(len(selected.studies), 'study', 'studies')}"
    genes = f", on the genes of {run.inputs.signature.name}" if run.inputs.signature else ""
    tested = f", with {listing(other.name for other in run.others)} for validation" if run.others else ""
    return Document(
        title=f"{PAPERS[settings.paper].name.capitalize()} beside {run.cohort.name}"
        if settings.paper
        else f"Gene expression in {run.cohort.name}",
        subtitle=size + genes + tested,
        simulated=run.inputs.simulated,
        parts=parts,
        command=command_line("report", run.cohort.name, settings),
        software=_software(),
    )


def _software() -> str:
    machine: dict[str, Any] = environment()
    versions = machine["versions"]
    libraries = listing(f"{name} {versions[name.lower()]}" for name in ("NumPy", "SciPy", "pandas", "Numba"))
    return (
        f"All analyses were run in RenalMap {versions['renalmap']} (analysis code {machine['algorithm']}), under "
        f"Python {versions['python']} with {libraries}. Where no other program and version is named, RenalMap's "
        "own implementation of the cited method was used."
    )
