"""Tables as files that are safe to open in a spreadsheet."""

import re
from collections.abc import Iterator, Mapping
from io import BytesIO
from typing import Any

import orjson
import pandas as pd

from renalmap.analysis.cohort.model import Cohort

# A spreadsheet runs a cell that starts like a formula. A bare sign or a signed number is harmless.
_FORMULA = re.compile(r"^(?=[=@\t\r]|[+-](?![\d.]*(?:[eE][+-]?\d+)?$))")


def _defused(cell: object) -> object:
    return _FORMULA.sub("'", cell) if isinstance(cell, str) else cell


def tsv_bytes(table: pd.DataFrame) -> bytes:
    texts = table.select_dtypes(exclude=["number", "bool"])
    safe = table.assign(**{name: texts[name].map(_defused) for name in texts}).rename(columns=_defused)
    return safe.to_csv(sep="\t", index=False, lineterminator="\n").encode()


def expression_lines(cohort: Cohort) -> Iterator[bytes]:
    """orjson writes each float32 in its shortest exact form, many times faster than pandas."""
    yield tsv_bytes(pd.DataFrame(columns=["gene", *cohort.sample_names], dtype=float))
    genes = tsv_bytes(cohort.genes.to_frame()).split(b"\n")[1:-1]
    for gene, row in zip(genes, cohort.values, strict=True):
        numbers = orjson.dumps(row, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
        yield gene + b"\t" + numbers.replace(b",", b"\t") + b"\n"


def xlsx_bytes(table: pd.DataFrame, about: Mapping[str, str] | None = None) -> bytes:
    """`about` becomes a second sheet."""
    workbook, no_temporary_files = BytesIO(), {"options": {"in_memory": True}}
    with pd.ExcelWriter(workbook, engine="xlsxwriter", engine_kwargs=no_temporary_files) as writer:
        sheet = writer.book.add_worksheet("RenalMap")
        sheet.add_write_handler(str, _write_text)
        table.to_excel(writer, sheet_name=sheet.name, index=False, freeze_panes=(1, 0))
        if about:
            notes = writer.book.add_worksheet("About")
            notes.add_write_handler(str, _write_text)
            notes.write_column(0, 0, about.keys(), writer.book.add_format({"bold": True, "valign": "top"}))
            notes.write_column(0, 1, about.values(), writer.book.add_format({"text_wrap": True}))
            notes.set_column(1, 1, 100)
    return workbook.getvalue()


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int:
    """XlsxWriter would otherwise take some text for a formula or a link."""
    return sheet.write_string(row, column, text, *style) if text else 0
