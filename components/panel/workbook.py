"""A panel's rule as a workbook: paste a sample's values into a column, and formulas give its call."""

from io import BytesIO

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range, xl_range_abs, xl_rowcol_to_cell

from renalmap.analysis.case.verdict import DISCLAIMER, blind_spots
from renalmap.analysis.cohort.labels import no_call_name
from renalmap.analysis.panel.model import Panel
from renalmap.analysis.panel.rule import (
    HIGHEST_LOG,
    LEAST_AMOUNT,
    LEAST_SCORE,
    MOST_DISTANCE,
    MOST_STRAY,
)
from renalmap.components.case.report import reference_line
from renalmap.components.panel.design import centroid_names, rule_table, steps
from renalmap.components.theme import ACCENT, FAINT, MUTED

SAMPLES = 12
CALL_ROW, FIRST_GENE = 1, 2
WEIGHT, FLOOR, FIRST_CLASS = 2, 3, 4  # columns


def rule_workbook(panel: Panel) -> bytes:
    """Users' text goes only into cells of text, never into a formula."""
    content, table = BytesIO(), rule_table(panel)
    with Workbook(content, {"in_memory": True}) as book:
        bold, muted = book.add_format({"bold": True}), book.add_format({"font_color": MUTED})
        entry, answer = book.add_format({"bg_color": FAINT}), book.add_format({"bold": True, "color": ACCENT})
        sheet, first_sample = book.add_worksheet("Rule"), len(table.columns)
        samples = [f"Sample {number + 1}" for number in range(SAMPLES)]
        for column, heading in enumerate(
            ["Gene", "Role", "Weight", "Floor", *centroid_names(panel), *samples]
        ):
            sheet.write_string(0, column, heading, bold)
            sheet.set_column(column, column, max(14, min(len(heading), 30)))
        for row, (gene, role, *numbers) in enumerate(table.itertuples(index=False), FIRST_GENE):
            sheet.write_string(row, 0, gene)
            sheet.write_string(row, 1, role)
            sheet.write_row(row, WEIGHT, numbers)
            sheet.write_row(row, first_sample, [None] * SAMPLES, entry)
        between = zip(centroid_names(panel), panel.rule.distances(panel.rule.centroids), strict=True)
        for row, (name, distances) in enumerate(between, FIRST_GENE + len(table) + 1):
            sheet.write_string(row, 0, f"Distance from {name}", muted)
            sheet.write_row(row, FIRST_CLASS, distances, muted)
        for column in range(first_sample, first_sample + SAMPLES):
            for row, (label, formula) in _formulas(panel, column).items():
                style = answer if row == CALL_ROW else muted
                sheet.write_string(row, 0, label, style)
                sheet.write_formula(row, column, formula, style, "")
        sheet.set_column(0, 0, 34)
        sheet.freeze_panes(FIRST_GENE, 1)

        about, wrapped = book.add_worksheet("About"), book.add_format({"text_wrap": True})
        about.set_column(0, 0, 120)
        lines = [
            f"{reference_line(panel)}. {panel.summary}",
            "Paste one sample's counts, TPM or log2 values into a shaded column, and its call appears above them. "
            "Copy a column for more samples. RenalMap makes the same call, and also says how far to trust it.",
            *(f"{number}. {step}" for number, step in enumerate(steps(panel), 1)),
            f"{blind_spots(panel)} {DISCLAIMER}",
        ]
        for row, line in enumerate(lines):
            about.write_string(row, 0, line, wrapped)
    return content.getvalue()


def _formulas(panel: Panel, column: int) -> dict[int, tuple[str, str]]:
    """By row, a label and the formula in this sample's column. Each is empty until every gene has a value."""
    rule, names = panel.rule, centroid_names(panel)
    size, total = len(rule.markers), len(rule.genes)
    values = xl_range(FIRST_GENE, column, FIRST_GENE + total - 1, column)
    rows: dict[int, tuple[str, str]] = {}

    def add(*lines: tuple[str, str]) -> list[str]:
        """The cells that they take."""
        start = FIRST_GENE + total + len(names) + 2 + len(rows)
        for row, (label, formula) in enumerate(lines, start):
            rows[row] = label, f'=IF(COUNT({values})={total},{formula},"")'
        return [xl_rowcol_to_cell(start + at, column) for at in range(len(lines))]

    def span(cells: list[str]) -> str:
        return f"{cells[0]}:{cells[-1]}"

    def of_markers(place: int) -> str:
        return xl_range_abs(FIRST_GENE, place, FIRST_GENE + size - 1, place)

    last_class = FIRST_CLASS + len(names) - 1
    weights = of_markers(WEIGHT)
    given = [xl_rowcol_to_cell(FIRST_GENE + at, column) for at in range(total)]
    [logs] = add(("Logs already", f"AND(MAX({values})<={HIGHEST_LOG},SUMPRODUCT({values}-INT({values}))>0)"))
    log2 = add(
        *(
            (f"log2 of {gene}", f"IF({logs},{cell},LOG(MAX({cell},{LEAST_AMOUNT:.0E}),2))")
            for gene, cell in zip(rule.genes, given, strict=True)
        )
    )
    [depth] = add(("Mean of the housekeepers", f"AVERAGE({span(log2[size:])})"))
    floors = [xl_rowcol_to_cell(FIRST_GENE + at, FLOOR, col_abs=True) for at in range(total)]
    levels = add(
        *((f"Level of {gene}", f"MAX({log2[at]}-{depth},{floors[at]})") for at, gene in enumerate(rule.genes))
    )
    usual = xl_range_abs(FIRST_GENE + size, FIRST_CLASS, FIRST_GENE + total - 1, FIRST_CLASS)
    [failed] = add(
        ("Housekeepers that stray", f"SUMPRODUCT(--(ABS({span(levels[size:])}-{usual})>{MOST_STRAY}))")
    )
    distances = span(
        add(
            *(
                (
                    f"Distance to {name}",
                    f"SUMPRODUCT({weights},({span(levels[:size])}-{of_markers(at)})^2)/{size}",
                )
                for at, name in enumerate(names, FIRST_CLASS)
            )
        )
    )
    least, second = add(
        ("Smallest distance", f"MIN({distances})"), ("Second smallest", f"SMALL({distances},2)")
    )
    nearest, rival = add(
        ("Nearest class", f"MATCH({least},{distances},0)"), ("Next nearest", f"MATCH({second},{distances},0)")
    )
    between = xl_range_abs(FIRST_GENE + total + 1, FIRST_CLASS, FIRST_GENE + total + len(names), last_class)
    apart = f"INDEX({between},{nearest},{rival})"
    [score] = add(("Score", f"IF({second}>{least},({second}-{least})/{apart},0)"))

    passes = (
        f"AND({depth}>={rule.least_depth},{failed}=0,{least}<={MOST_DISTANCE},{score}>={LEAST_SCORE},"
        f"{nearest}<={0 if panel.record.guesses else len(panel.classes)})"
    )
    no_call = no_call_name(panel.classes)
    call = f'IF({passes},INDEX({xl_range_abs(0, FIRST_CLASS, 0, last_class)},1,{nearest}),"{no_call}")'
    unfinished = f'IF(COUNTA({values})=0,"","{no_call}")'
    return rows | {CALL_ROW: ("Call", f"=IF(COUNT({values})={total},{call},{unfinished})")}
