"""How far a workbook's cells reach. Its reader makes a rectangle of each sheet, and aborts if that does not fit."""

import re
from collections.abc import Iterator

from renalmap.analysis.errors import UserError
from renalmap.analysis.reading.files import MAX_VALUES, InputFile, zip_members

_MOST_CELLS = MAX_VALUES // 10
_MOST_BYTES = 50 * _MOST_CELLS  # unpacked
_LONGEST_ROW = 20_000_000  # bytes
_MOST_CELLS_IF_NEARLY_BLANK = 5_000_000

_ROW = re.compile(rb"<(?:\w+:)?(?:table-)?row(?=[\s/>])")
_ROW_NUMBER = re.compile(rb"""[^>]*\sr=["'](\d{1,9})""")
_LAST_FILLED = re.compile(rb"""(?s).*r=(?<=\sr=)["']([A-Za-z]{1,7})(\d{1,9})["'][^/>]*>(?!</)""")
_CELL = re.compile(rb"<(?:\w+:)?c[\s/>]")
_ODS_CELL = re.compile(rb"table-cell(?=[\s/])([^>]*)>")
_ODS_REPEATS = re.compile(rb"""[^>]*-repeated=["'](\d{1,9})""")

Reach = tuple[int, int, int]  # of a row: its number, its last filled column, and how many cells are filled


def check_workbook(source: InputFile) -> None:
    """Of xlsx or ods. The size that a sheet declares may be absent or untrue, so its cells are looked at."""
    members, before = zip_members(source, _MOST_BYTES), 0
    for member in members:
        is_ods = member.path == "content.xml"
        if not (is_ods or re.search(r"(?i)sheet.*\.xml$", member.path)):
            continue
        height = width = filled = 0
        for row, column, cells in (_ods_reach if is_ods else _xlsx_reach)(_rows(source, member)):
            height, width, filled = max(height, row), max(width, column), filled + cells
            if before + height * width > min(
                _MOST_CELLS, max(_MOST_CELLS_IF_NEARLY_BLANK, before + 100 * filled)
            ):
                raise UserError(
                    f"{source.name} uses cells as far as row {height:,} and column {width:,}, which is too many "
                    "for a workbook. Clear any stray cell, or save the table as CSV."
                )
        before += height * width


def _rows(source: InputFile, sheet: InputFile) -> Iterator[bytes]:
    """Each from just after its tag's name."""
    rest = b""
    with source.explaining_faults(), sheet.opener() as stream:
        while chunk := stream.read(2**20):
            *whole, rest = _ROW.split(rest + chunk)
            yield from whole
            if len(rest) > _LONGEST_ROW:
                raise UserError(f"{source.name} has a row too wide for a table. Save the table as CSV.")
    yield rest


def _xlsx_reach(rows: Iterator[bytes]) -> Iterator[Reach]:
    """A cell that is only formatted takes no room. Rows and cells need not give their places."""
    number = -1
    for row in rows:
        number = int(given[1]) if (given := _ROW_NUMBER.match(row)) else number + 1
        filled = (row.count(b"v>") + row.count(b"is>")) // 2
        if last := _LAST_FILLED.match(row):
            letters = last[1].upper()[::-1]
            yield int(last[2]), sum((letter - 64) * 26**place for place, letter in enumerate(letters)), filled
        elif filled:
            yield number, len(_CELL.findall(row)), filled


def _ods_reach(rows: Iterator[bytes]) -> Iterator[Reach]:
    """One row or cell may stand for many. The sheets are in one file, and count as one below another."""

    def repeats(tag: bytes) -> int:
        return int(found[1]) if (found := _ODS_REPEATS.match(tag)) else 1

    number = last_filled = 0
    for row in rows:
        number += repeats(row)
        column = last = filled = 0
        for cell in _ODS_CELL.findall(row):
            column += repeats(cell)
            if b"value" in cell or b"formula" in cell:
                last, filled = column, filled + 1
        if filled:
            last_filled = number
            yield number - 1, last, filled
        if b"table:table>" in row:  # the blank rows that end a sheet take no room
            number = last_filled
