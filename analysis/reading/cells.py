"""Delimited text, worksheets, Parquet and DataFrames behind one face: a few rows to study, then blocks to stream."""

import csv
import datetime
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import IO, Any, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
import pyarrow.parquet as pq
import python_calamine

from analysis.arrays import Floats
from analysis.errors import UserError
from analysis.reading.files import (
    MAX_ROWS,
    MAX_VALUES,
    InputFile,
    check_shape,
    check_unpacked_size,
    zip_members,
)
from analysis.reading.numbers import as_numbers
from analysis.wording import count

Row = list[str]

HEAD_ROWS = 120
REMARKS = ("#", "!", "```")
_HEAD_CHARACTERS = 1_000_000
_BLOCK_CHARACTERS = 1_000_000
_LONGEST_LINE = 16_000_000
_MOST_LINES = 4 * MAX_ROWS  # a worksheet saved as text may end in a million blank lines
_ROW_END = "\x1e"


class Block(Protocol):
    """Some rows of a table."""

    def column(self, at: int) -> pa.Array: ...

    def numbers(self, columns: list[int], decimal: str) -> Floats:
        """Rows × these columns. Raises NotANumber with a position among all the cells, row by row."""

    @property
    def width(self) -> int: ...


@dataclass(frozen=True)
class TextBlock:
    """One array holds the cells, row after row, so 20,000 columns cost no more than 20."""

    cells: pa.StringArray
    width: int

    def column(self, at: int) -> pa.Array:
        return self.cells.take(np.arange(at, len(self.cells), self.width))

    def numbers(self, columns: list[int], decimal: str) -> Floats:
        positions = np.array(columns)
        wanted = np.zeros(self.width, bool)
        wanted[positions] = True
        # The other cells are marked as null, which copies no text.
        valid = pa.py_buffer(np.packbits(np.tile(wanted, len(self.cells) // self.width), bitorder="little"))
        cells = pa.Array.from_buffers(pa.string(), len(self.cells), [valid, *self.cells.buffers()[1:]])
        return as_numbers(cells, decimal).reshape(-1, self.width).take(positions, axis=1)


class Cells(Protocol):
    name: str
    separator: str
    head: list[Row]

    def rows(self) -> Iterator[Row]:
        """Every row as text, for small tables."""

    def blocks(self, start: int, width: int) -> Iterator[Callable[[], Block]]:
        """The rows from `start`. Each block is made when called for, which may be on another thread."""

    def count_rows(self, most: int) -> int:
        """Roughly, without holding them, stopping once there are more than `most`."""


def is_remark(row: Row) -> bool:
    """Samples may be numbered #1, #2."""
    return bool(row) and row[0].startswith(REMARKS) and not row[0][1:].isdecimal()


def as_text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return cell.date().isoformat()
    return "" if cell is None else str(cell).strip()


def read_lines(name: str, stream: IO[str]) -> Iterator[str]:
    size = 0
    while line := stream.readline(_LONGEST_LINE):
        size += len(line)
        check_unpacked_size(name, size)
        if len(line) == _LONGEST_LINE:
            raise UserError(f"{name} has a line of over {_LONGEST_LINE:,} characters, too wide for a table.")
        yield line


class TextCells:
    def __init__(
        self, source: InputFile, *, skip: int = 0, separator: str = "", errors: str = "strict"
    ) -> None:
        self.name, self._source, self._skip, self._errors = source.name, source, skip, errors
        self.remarks: list[str] = []  # those met among the blocks
        self._lines_split = 0
        lines = self._first_lines()
        if (widest := max((line.count(mark) for line in lines for mark in "\t,"), default=0)) > 2 * MAX_ROWS:
            check_shape(self.name, samples=widest)
        self.separator = separator or _separator(lines)
        reader = _split(lines, self.separator)
        self.head, self._line_of_row = [], [0]
        with source.binary():
            for row in reader:
                self.head.append([cell.strip() for cell in row])
                self._line_of_row.append(reader.line_num)

    def _first_lines(self) -> list[str]:
        lines, filled, size = [], 0, 0
        with self._source.text(self._errors) as stream:
            for line in islice(read_lines(self.name, stream), self._skip, self._skip + 20 * HEAD_ROWS):
                lines.append(line)
                filled += bool(line.strip()) and not line.startswith(REMARKS)
                size += len(line)
                if filled >= HEAD_ROWS or (filled >= 8 and size > _HEAD_CHARACTERS):
                    break
        return lines

    def rows(self) -> Iterator[Row]:
        with self._source.text(self._errors) as stream:
            lines = islice(read_lines(self.name, stream), self._skip, None)
            for number, row in enumerate(_split(lines, self.separator)):
                if number > _MOST_LINES:
                    check_shape(self.name, rows=number)
                yield [cell.strip() for cell in row]

    def count_rows(self, most: int) -> int:
        rows = size = 0
        with self._source.binary() as stream:
            while rows <= most and (chunk := stream.read(_BLOCK_CHARACTERS)):
                rows += chunk.count(b"\n") or chunk.count(b"\r")
                size += len(chunk)
                check_unpacked_size(self.name, size)
        return rows - self._skip - 1

    def blocks(self, start: int, width: int) -> Iterator[Callable[[], Block]]:
        chunks = self._chunks(self._skip + self._line_of_row[start])
        return (partial(self._block, chunk, width) for chunk in chunks)

    def _chunks(self, skip: int) -> Iterator[str]:
        with self._source.text(self._errors) as stream:
            lines = read_lines(self.name, stream)
            for _ in islice(lines, skip):
                pass
            total = 0
            while chunk := stream.read(_BLOCK_CHARACTERS):
                chunk += next(lines, "")
                if '"' in chunk and chunk.count('"') % 2:  # a quoted cell may run over the line's end
                    for line in islice(lines, 20):
                        chunk += line
                        if line.count('"') % 2:
                            break
                total += len(chunk)
                check_unpacked_size(self.name, total)
                yield chunk

    def _block(self, chunk: str, width: int) -> TextBlock:
        cells = _every_cell(chunk, self.separator)
        ends = np.flatnonzero(pc.equal(cells, _ROW_END).to_numpy(zero_copy_only=False))
        ends = np.union1d(ends, len(cells) - 1)  # a quote that never closes swallows the last mark
        self._lines_split += len(ends)
        if self._lines_split > _MOST_LINES:
            check_shape(self.name, rows=self._lines_split)
        widths = np.diff(ends, prepend=-1) - 1
        if (widths != width).any():
            filled = np.add.reduceat(pc.binary_length(cells).to_numpy(), ends - widths) > len(_ROW_END)
            for at in np.flatnonzero((widths != width) & filled):
                self._skip_row(cells[ends[at] - widths[at] : ends[at] + 1].to_pylist(), width)
            cells = cells.filter(np.repeat(widths == width, widths + 1))
        return TextBlock(cells, width + 1)

    def _skip_row(self, row: Row, width: int) -> None:
        """Only a remark or a blank row may have another width than the table."""
        text = " ".join(row).removesuffix(_ROW_END)
        if text.startswith(REMARKS):
            self.remarks.append(text.strip())
        elif text.strip('" \t\x1a'):
            raise UserError(
                f"In {self.name}, the row that starts '{' '.join(text[:40].split())}' has "
                f"{count(len(row) - row.count(_ROW_END), 'cell')} where the others have {width}. Mend or remove "
                "that row or, if the file was cut short, copy it again."
            )


def _every_cell(chunk: str, separator: str) -> pa.StringArray:
    """Row after row, with _ROW_END after each.

    Arrow's reader pays in time and memory for every column, so it is given one cell to a line.
    """
    row_end = f"\n{_ROW_END}\n"
    lines = (chunk.removesuffix("\n") + "\n").encode().replace(b"\n", row_end.encode())
    table = arrow_csv.read_csv(
        pa.BufferReader(lines.translate(bytes.maketrans(separator.encode(), b"\n"))),
        arrow_csv.ReadOptions(column_names=["cell"], use_threads=False, block_size=len(lines) + 1),
        arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
        arrow_csv.ConvertOptions(column_types={"cell": pa.string()}, check_utf8=False),
    )
    cells = table["cell"].chunk(0) if table["cell"].num_chunks == 1 else table["cell"].combine_chunks()
    if '"' in chunk and b"\n" in cells.buffers()[2].to_pybytes():  # a quoted cell held a separator
        return pc.replace_substring(pc.replace_substring(cells, row_end, " "), "\n", separator)
    return cells


def _split(lines: Any, separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(lines: list[str]) -> str:
    """The one that gives most rows the same number of cells."""
    filled = [line for line in lines if line.strip() and not line.startswith(REMARKS)]

    def even_rows(separator: str) -> int:
        if not any(separator in line for line in filled):
            return 0
        try:
            widths = Counter(len(row) for row in _split(filled, separator) if len(row) > 1)
        except csv.Error:
            return 0
        return max(widths.values(), default=0) + (separator == "\t") * widths.total()

    best, spaced = max("\t;,", key=even_rows), even_rows(" ")
    most_rows = 0.75 * (len(filled) - 1)  # R's header is one cell short
    return " " if even_rows(best) < min(spaced, 2) and spaced >= most_rows else best


class ParquetCells:
    separator = ""

    def __init__(self, source: InputFile) -> None:
        self.name, self._source = source.name, source
        self.head = list(islice(self.rows(), 20))

    def _batches(self, cells: int) -> Iterator[pa.RecordBatch]:
        with self._source.binary() as stream:
            try:
                file = pq.ParquetFile(stream, pre_buffer=False)
                self._row_count, width = file.metadata.num_rows, max(file.metadata.num_columns, 1)
                check_shape(
                    self.name, rows=max(self._row_count, width - 1), samples=min(self._row_count, width - 1)
                )
                yield from file.iter_batches(cells // width + 20, use_threads=False)
            except pa.ArrowException:
                raise UserError(f"{self.name} is cut short or damaged. Download or copy it again.") from None

    def rows(self) -> Iterator[Row]:
        for number, batch in enumerate(self._batches(0)):
            if number == 0:
                yield [re.sub(r"^__index_level_\d+__$", "", name).strip() for name in batch.schema.names]
            for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                yield [as_text(cell) for cell in row]

    def count_rows(self, most: int) -> int:
        return self._row_count

    def blocks(self, start: int, width: int) -> Iterator[Callable[[], Block]]:
        for number, batch in enumerate(self._batches(1_000_000)):
            yield partial(_TypedBlock, batch if number else batch.slice(max(start - 1, 0)))


class _TypedBlock:
    def __init__(self, batch: pa.RecordBatch) -> None:
        self._batch, self.width = batch, batch.num_columns

    def column(self, at: int) -> pa.Array:
        return self._batch.column(at).cast(pa.string())

    def numbers(self, columns: list[int], decimal: str) -> Floats:
        chosen = self._batch.select(columns)
        if all(pa.types.is_floating(kind) or pa.types.is_integer(kind) for kind in chosen.schema.types):
            return np.column_stack([column.cast(pa.float32(), safe=False) for column in chosen.columns])
        wanted, blank = set(columns), pa.repeat("", len(chosen))
        cells = pa.concat_arrays([self.column(at) if at in wanted else blank for at in range(self.width)])
        by_row = np.arange(len(cells)).reshape(self.width, -1).T.ravel()
        return TextBlock(cells.take(by_row).fill_null(""), self.width).numbers(columns, decimal)


class SheetCells:
    separator = ""

    def __init__(self, name: str, title: str, rows: list[list[Any]]) -> None:
        self.name, self.title, self._rows = name, title, rows
        self.head = list(islice(self.rows(), HEAD_ROWS))

    def rows(self) -> Iterator[Row]:
        return ([as_text(cell) for cell in row] for row in self._rows)

    def count_rows(self, most: int) -> int:
        return len(self._rows) - 1

    def blocks(self, start: int, width: int) -> Iterator[Callable[[], Block]]:
        rows = islice(self.rows(), start, None)
        while block := list(islice(rows, 200_000 // width + 1)):
            yield partial(
                TextBlock, pa.array([cell for row in block for cell in row[:width]], pa.string()), width
            )


def worksheets(source: InputFile) -> Iterator[SheetCells]:
    with source.binary() as stream:
        data = stream.read()
    if data.startswith(b"PK"):
        _check_used_ranges(source)
    try:
        workbook = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            title: workbook.get_sheet_by_name(title, load_merged_cells=False).to_python()
            for title in workbook.sheet_names
        }
    except python_calamine.CalamineError as error:
        raise UserError(f"{source.name} cannot be opened as a workbook ({error}). Save it as CSV.") from None
    if not any(sheets.values()):
        raise UserError(f"{source.name} is empty. Export or download it again.")
    return (SheetCells(source.name, title, rows) for title, rows in sheets.items() if rows)


def _check_used_ranges(source: InputFile) -> None:
    """A worksheet is read as a full rectangle, so one far-off cell could take all the memory."""
    for member in zip_members(source):
        if member.path.startswith("xl/worksheets/"):
            with member.binary() as sheet:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"', sheet.read(4096))
            if corner:
                width = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                if width * int(corner[2]) > MAX_VALUES // 10:
                    raise UserError(
                        f"{source.name} uses cells as far as {corner[1].decode()}{int(corner[2])}, which is too many "
                        "for a workbook. Save the table as CSV."
                    )


def open_cells(source: InputFile) -> list[Cells]:
    """One table, or one for each worksheet that is not blank."""
    start = source.start()
    if start.startswith(b"PAR1"):
        return [ParquetCells(source)]
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return list(worksheets(source))
    return [TextCells(source)]
