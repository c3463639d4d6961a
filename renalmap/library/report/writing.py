"""Run the steps of a report, and put what they find into a document."""

from dataclasses import replace
from typing import Any

from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.reproduction.papers import PAPERS, refuse_simulated
from renalmap.analysis.reproduction.rows import attempt
from renalmap.analysis.selection.subset import chosen_genes, reference_study
from renalmap.analysis.wording import count, listing
from renalmap.analysis.work import Progress, Work
from renalmap.components.report.document import Chapter, Division, Document, Finding
from renalmap.library.command_line import command_line
from renalmap.library.options import ReportOptions
from renalmap.library.report.analyses import Analyses
from renalmap.library.report.outline import Entry, outline
from renalmap.library.versions import environment

# By part: each step's title, its place in the paper, and why it will be left out if that is plain already.
Preview = dict[str, list[tuple[str, str, str]]]


def write_document(inputs: Inputs, settings: ReportOptions, work: Work) -> Document:
    current = ""

    def show(progress: Progress) -> None:
        work.on_progress(replace(progress, stage=f"{current}: {progress.stage}"))

    run = _checked(Analyses(inputs, settings, replace(work, on_progress=show, on_draft=None)))
    parts = outline(run)
    # The comparison stands first, but is made last, from the results of the other steps.
    steps = sorted((step for part in parts.values() for step in part), key=lambda step: step.is_comparison)
    chapters = {}
    for done, step in enumerate(steps):
        current = f"{done + 1}/{len(steps)} {step.title}"
        work.report(current, done, len(steps))
        chapters[step] = Chapter(step.title, step.in_paper, _finding(step))
    return _document(
        run, [Division(title, [chapters[step] for step in part]) for title, part in parts.items()]
    )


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
    elif contrast.groups or contrast.covariates:
        run.groups()
    return run


def _finding(step: Entry) -> Finding | str:
    try:
        step.check()
        return step.find()
    except UserError as obstacle:
        return str(obstacle)


def _document(run: Analyses, parts: list[Division]) -> Document:
    settings, selected = run.options, run.selected
    papers = [PAPERS[settings.paper]] if settings.paper else list(PAPERS.values())
    size = f"{count(len(selected.samples), 'sample')} from {count(len(selected.studies), 'study', 'studies')}"
    genes = f", on the genes of {run.inputs.signature.name}" if run.inputs.signature else ""
    tested = f", with {listing(other.name for other in run.others)} for validation" if run.others else ""
    return Document(
        title=f"{papers[0].name.capitalize()} beside {run.cohort.name}"
        if settings.paper
        else f"Gene expression in {run.cohort.name}",
        subtitle=size + genes + tested,
        simulated=run.inputs.simulated,
        parts=parts,
        command=command_line("report", run.cohort.name, settings),
        software=_software(),
        references=[f"{paper.title}. {paper.citation}. doi:{paper.doi}" for paper in papers],
    )


def _software() -> str:
    machine: dict[str, Any] = environment()
    versions = dict(machine["versions"])
    return (
        f"RenalMap {versions.pop('renalmap')} (analysis code {machine['algorithm']}) on {machine['processor']}, "
        f"with {listing((f'{name} {version}' for name, version in versions.items()), len(versions))}."
    )
