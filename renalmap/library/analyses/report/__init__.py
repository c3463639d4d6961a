"""Both papers' analyses in one HTML file."""

from renalmap.analysis.inputs import Inputs
from renalmap.analysis.reproduction.rows import comparison_table
from renalmap.analysis.work import Work
from renalmap.components.outputs import Outputs, drawn
from renalmap.components.report.comparison import headline_lines
from renalmap.components.report.document import Chapter, Finding
from renalmap.components.report.html import number, report_html
from renalmap.library.analyses.report.comparison import comparison_caveats, comparison_rows
from renalmap.library.analyses.report.outline import Preview, preview, write_document
from renalmap.library.analyses.report.steps import Analyses
from renalmap.library.options import ReportOptions
from renalmap.library.steps import Step

FILE_NAME = "report.html"

PREVIEW: Step[ReportOptions, Preview] = Step(
    ReportOptions, preview, lambda options: options, lambda parts, *_: Outputs(parts)
)


def outputs(inputs: Inputs, options: ReportOptions, work: Work) -> Outputs[None]:
    numbered = number(write_document(inputs, options, work))
    work.report("Setting the report")
    chapters = [each.chapter for each in numbered.chapters]
    findings = [chapter.finding for chapter in chapters if isinstance(chapter.finding, Finding)]
    lines = [line for chapter in chapters if (line := _line(chapter))]
    tables = {name: table.shown for name, table in numbered.tables.items()}
    if options.paper:
        run = Analyses(inputs, options, work)
        rows = comparison_rows(run)
        lines += headline_lines(rows)
        tables = {"comparison": comparison_table(rows, comparison_caveats(run)), **tables}
    return Outputs(
        None,
        list(dict.fromkeys(caveat for finding in findings for caveat in finding.caveats)),
        lines=lines,
        tables=tables,
        figures=drawn(numbered.charts),
        files={FILE_NAME: lambda: [report_html(numbered)]},
    )


def _line(chapter: Chapter) -> str:
    if isinstance(chapter.finding, str):
        return f"{chapter.title}: left out. {chapter.finding}"
    return f"{chapter.title}: {chapter.finding.summary}" if chapter.finding.is_main else ""
