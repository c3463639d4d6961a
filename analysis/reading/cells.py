"""Delimited text, worksheets, Parquet and DataFrames behind one face: a few rows to study, then blocks to stream."""

import csv
import datetime
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import IO, Any, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import python_calamine

from renalmap.analysis.arrays import Floats
from renalmap.analysis.errors import UserError
from renalmap.analysis.reading.file_names import file_stem
from renalmap.analysis.reading.files import (
    MAX_LINES,
    MAX_ROWS,
    ZIP,
    InputFile,
    check_shape,
    check_text_size,
    check_unpacked_size,
)
from renalmap.analysis.reading.numbers import as_numbers
from renalmap.analysis.reading.objects import is_rds, read_rds
from renalmap.analysis.reading.workbooks import check_workbook
from renalmap.analysis.wording import count

Row = list[str]

HEAD_ROWS = 120
REMARKS = ("#", "!", "```")
_HEAD_CHARACTERS = 1_000_000
_BLOCK_CHARACTERS = 1_000_000
_BLOCK_CELLS = 1_000_000
_TYPED_HEAD_ROWS = 20  # named columns have no title above them
_POOL = pa.system_memory_pool()  # Arrow's own keeps what each thread has freed
_BETWEEN_CELLS = "\x1f"
_LONGEST_LINE = 16_000_000
_MOST_LINES_IN_A_CELL = 100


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
    name: str  # for messages
    stem: str  # for a study or a sample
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
    size = remarks = 0
    while line := stream.readline(_LONGEST_LINE):
        size += len(line)
        check_unpacked_size(name, size)
        if line.startswith(REMARKS):
            check_text_size(name, remarks := remarks + len(line))
        if len(line) == _LONGEST_LINE:
            raise UserError(f"{name} has a line of over {_LONGEST_LINE:,} characters, too wide for a table.")
        yield line


class TextCells:
    def __init__(
        self, source: InputFile, *, skip: int = 0, separator: str = "", errors: str = "strict"
    ) -> None:
        self.name, self._source, self._skip, self._errors = source.name, source, skip, errors
        self.stem = file_stem(source.path)
        self.remarks: list[str] = []  # those met among the blocks
        self._lines_skipped = self._text_skipped = 0
        lines = self._first_lines()
        if (widest := max((line.count(mark) for line in lines for mark in "\t,"), default=0)) > 2 * MAX_ROWS:
            check_shape(self.name, samples=widest)
        self.separator = separator or _separator(lines)
        reader = _split(_without_stray_quotes(lines, self.separator), self.separator)
        self.head, self._line_of_row = [], [0]
        with source.explaining_faults():
            for row in reader:
                self.head.append([cell.strip() for cell in row])
                self._line_of_row.append(reader.line_num)

    def _first_lines(self) -> list[str]:
        lines, filled, size = [], 0, 0
        with self._source.text(self._errors) as stream:
            for line in islice(read_lines(self.name, stream), self._skip, self._skip + 20 * HEAD_ROWS):
                lines.append(line)
                filled += bool(line.strip()) and not line.startswith(REMARKS)
                check_text_size(self.name, size := size + len(line))
                if filled >= HEAD_ROWS or (filled >= 8 and size > _HEAD_CHARACTERS):
                    break
        return lines

    def rows(self) -> Iterator[Row]:
        with self._source.text(self._errors) as stream:
            lines = islice(read_lines(self.name, stream), self._skip, None)
            lines_of_rows = _without_stray_quotes(lines, self.separator)
            for number, row in enumerate(_split(lines_of_rows, self.separator)):
                if number > MAX_LINES:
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
        with self._source.explaining_faults():
            rows = _split_chunk(self.name, chunk, self.separator)
        even = pc.equal(rows.value_lengths(), width)
        self._lines_skipped += even.false_count
        if self._lines_skipped > MAX_LINES:
            check_shape(self.name, rows=self._lines_skipped)
        if even.false_count:
            for row in rows.filter(pc.invert(even)).to_pylist():
                self._skip_row(row, width)
            rows = rows.filter(even)
        return TextBlock(rows.flatten(), width)

    def _skip_row(self, row: Row, width: int) -> None:
        """Only a remark or a blank row may have another width than the table."""
        text = " ".join(row)
        self._text_skipped += len(text)
        check_text_size(self.name, self._text_skipped)
        if text.startswith(REMARKS):
            self.remarks.append(text.strip())
        elif text.strip('" \t\x1a'):
            raise UserError(
                f"In {self.name}, the row that starts '{_start_of(row)}' has "
                f"{count(len(row), 'cell')} where the others have {width}. Mend or remove that row or, if the "
                "file was cut short, copy it again."
            )


def _split_chunk(name: str, chunk: str, separator: str) -> pa.ListArray:
    """CSV readers pay for every column, and a table may have 20,000, so Arrow splits what needs no parsing."""
    pieces = f"\n{chunk}".split('"') if '"' in chunk else [chunk]
    quoted = "".join(pieces[1::2])
    whole_cells = len(pieces) % 2 and all(piece.endswith((separator, "\n")) for piece in pieces[:-1:2])
    if whole_cells and "\n" not in quoted:
        if separator in quoted:  # as in a gene's description
            pieces[::2] = [piece.replace(separator, _BETWEEN_CELLS) for piece in pieces[::2]]
            separator = _BETWEEN_CELLS
        text = pa.array(
            ["".join(pieces).removeprefix("\n").removesuffix("\n")], pa.string(), memory_pool=_POOL
        )
        lines = pc.split_pattern(text, "\n", memory_pool=_POOL).flatten()
        return pc.split_pattern(lines, separator, memory_pool=_POOL)
    *rows, unclosed = csv.reader(io.StringIO(f"{chunk}\n\n"), delimiter=separator)
    if unclosed:
        raise UserError(
            f"In {name}, the row that starts '{_start_of(unclosed)}' has a quote that never closes. Remove the "
            "quote or, if the file was cut short, copy it again."
        )
    return pa.array(rows, pa.list_(pa.string()))


def _start_of(row: Row) -> str:
    return " ".join(" ".join(row)[:40].split())


def _split(lines: Iterable[str], separator: str, *, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _without_stray_quotes(lines: Iterable[str], separator: str) -> Iterator[str]:
    """A quote that opens a description and never closes would swallow the rows below it."""
    rest = iter(lines)
    ahead = deque(islice(rest, _MOST_LINES_IN_A_CELL))
    while ahead:
        length = _lines_in_row(ahead, separator) if '"' in ahead[0] else 1
        if not length:
            ahead[0] = ahead[0].replace('"', "")
        for _ in range(length or 1):
            yield ahead.popleft()
            ahead.extend(islice(rest, 1))


def _lines_in_row(lines: Iterable[str], separator: str) -> int:
    """Of the first row, or 0 if a cell shows two signs of a stray quote: a new line, a tab, a bad ending."""
    reader = _split(chain(lines, [""]), separator)
    signs = any("\t" in cell for cell in next(reader)) + (reader.line_num > 1)
    if signs == 1:
        try:
            next(_split(lines, separator, strict=True))
        except csv.Error:
            return 0
    return 0 if signs == 2 else reader.line_num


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


class ColumnCells:
    """A table that is in columns already. `batches` gives them in record batches of about so many cells."""

    separator = ""

    def __init__(
        self,
        name: str,
        stem: str,
        length: int,
        batches: Callable[[int], Iterable[pa.RecordBatch]],
        header: Row,
    ) -> None:
        self.name, self.stem, self._length, self._batches = name, stem, length, batches
        self._header = [header] if header else []
        self.head = list(islice(self.rows(), _TYPED_HEAD_ROWS if header else HEAD_ROWS))

    def rows(self) -> Iterator[Row]:
        yield from self._header
        for batch in self._batches(0):
            for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                yield [as_text(cell) for cell in row]

    def count_rows(self, most: int) -> int:
        return self._length

    def blocks(self, start: int, width: int) -> Iterator[Callable[[], Block]]:
        skip = max(start - len(self._header), 0)
        for batch in self._batches(_BLOCK_CELLS):
            if skip < len(batch):
                yield partial(_TypedBlock, batch.slice(skip))
            skip = max(skip - len(batch), 0)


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


def _in_memory(name: str, stem: str, columns: list[pa.Array], header: Row) -> ColumnCells:
    table = pa.table(columns, names=list(map(str, range(len(columns)))))
    return ColumnCells(
        name, stem, len(table), lambda cells: table.to_batches(_rows_for(cells, len(columns))), header
    )


def _rows_for(cells: int, width: int) -> int:
    return cells // max(width, 1) + _TYPED_HEAD_ROWS


def frame_cells(frame: pd.DataFrame, name: str, file: str = "") -> Cells:
    """The index is the first column, unless it only numbers the rows."""

    def as_column(cells: pd.Series | pd.Index) -> pa.Array:
        if cells.dtype.kind in "iuf":
            return pa.array(cells, from_pandas=True)
        return pa.array(["" if pd.isna(cell) else as_text(cell) for cell in cells], pa.string())

    index = [] if isinstance(frame.index, pd.RangeIndex) else frame.index.names
    named = [
        *((heading, frame.index.get_level_values(at)) for at, heading in enumerate(index)),
        *frame.items(),
    ]
    header = [as_text(heading) for heading, _ in named]
    return _in_memory(file or f"DataFrame {name}", name, [as_column(cells) for _, cells in named], header)


def _parquet_cells(source: InputFile) -> Cells:
    @contextmanager
    def opened() -> Iterator[pq.ParquetFile]:
        with source.binary() as stream:
            yield pq.ParquetFile(stream, pre_buffer=False)

    def batches(cells: int) -> Iterator[pa.RecordBatch]:
        with opened() as file:
            yield from file.iter_batches(_rows_for(cells, len(header)), use_threads=False)

    with opened() as file:
        header = [re.sub(r"^__index_level_\d+__$", "", name).strip() for name in file.schema_arrow.names]
        length = file.metadata.num_rows
    check_shape(source.name, rows=len(header) - 1)
    return ColumnCells(source.name, file_stem(source.path), length, batches, header)


def _worksheets(source: InputFile) -> dict[str, Cells]:
    if source.start.startswith(ZIP):
        check_workbook(source)
    data = io.BytesIO(source.whole())
    sheets: dict[str, Cells] = {}
    try:
        workbook = python_calamine.CalamineWorkbook.from_filelike(data)
        for title in workbook.sheet_names:
            if rows := workbook.get_sheet_by_name(title, load_merged_cells=False).to_python():
                columns = [pa.array(map(as_text, column), pa.string()) for column in zip(*rows, strict=True)]
                sheets[title] = _in_memory(source.name, file_stem(source.path), columns, [])
    except python_calamine.CalamineError as error:
        raise UserError(f"{source.name} cannot be opened as a workbook ({error}). Save it as CSV.") from None
    if not sheets:
        raise UserError(f"{source.name} is empty. Export or download it again.")
    return sheets


def open_cells(source: InputFile) -> dict[str, Cells]:
    """One table, or each worksheet that is not blank under its title. Goes by what a file holds, not by its name."""
    if source.start.startswith(b"PAR1"):
        return {"": _parquet_cells(source)}
    if is_rds(source):
        return {"": frame_cells(read_rds(source), file_stem(source.path), source.name)}
    if source.start.startswith((*ZIP, b"\xd0\xcf\x11\xe0")):
        return _worksheets(source)
    return {"": TextCells(source)}


def filled_rows(cells: Cells) -> list[Row]:
    """Of a table that is small enough to hold as text."""
    rows, size = [], 0
    for row in islice(filter(any, cells.rows()), MAX_ROWS):
        check_text_size(cells.name, size := size + sum(map(len, row)) + 8 * len(row))
        rows.append(row)
    return rows


def first_table(source: InputFile) -> Cells:
    return next(iter(open_cells(source).values()))
