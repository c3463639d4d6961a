"""Stream the rows of a table whose layout is known into a matrix, within the limits."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from threading import Lock

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from cachetools import LRUCache, cached

from renalmap.analysis.arrays import Floats, Texts
from renalmap.analysis.errors import Advice, UserError
from renalmap.analysis.reading.cells import Block, Cells
from renalmap.analysis.reading.files import MAX_ROWS, MAX_SAMPLES, MAX_VALUES, check_shape, check_text_size
from renalmap.analysis.reading.layout import Layout, no_rows
from renalmap.analysis.reading.numbers import NotANumber, check_points_are_decimal
from renalmap.analysis.work import threaded_map

_COLUMNS_BEFORE_COUNTING = 1600
_BYTES_BEFORE_COUNTING = 150_000_000


@dataclass(frozen=True, eq=False)
class Body:
    values: Floats
    text: dict[int, Texts]  # by column


def read_body(cells: Cells, layout: Layout, text_columns: list[int]) -> Body:
    """Blank rows are dropped."""
    _check_limits(cells.name, layout, 1)
    text_size, counted = 0, len(layout.value_columns) > _COLUMNS_BEFORE_COUNTING
    if counted:
        _check_whole_file(cells, layout)
    matrix = np.empty((0, len(layout.value_columns)), np.float32)
    text: dict[int, list[Texts]] = {at: [] for at in (layout.id_column, *text_columns)}
    read = partial(_read_block, cells.name, layout, list(text))
    for part in threaded_map(read, cells.blocks(layout.start, len(layout.header))):
        _append(matrix, part.values)
        for at, parts in text.items():
            parts.append(part.text[at])
        _check_limits(cells.name, layout, len(matrix))
        text_size += sum(sum(map(len, column)) for column in part.text.values())
        check_text_size(cells.name, text_size)
        if matrix.nbytes + text_size > _BYTES_BEFORE_COUNTING and not counted:
            _check_whole_file(cells, layout)
            counted = True
    if not len(matrix):
        raise no_rows(cells.name)
    if cells.separator and not layout.decimal:
        check_points_are_decimal(cells.name, matrix)
    return Body(matrix, {at: np.concatenate(parts) for at, parts in text.items()})


def _read_block(name: str, layout: Layout, text_columns: list[int], make_block: Callable[[], Block]) -> Body:
    block = make_block()
    values, text = numbers_of(name, block, layout), {at: text_of(block.column(at)) for at in text_columns}
    values[np.isinf(values)] = np.nan
    filled = text[layout.id_column] != ""
    if filled.all():
        return Body(values, text)
    filled |= ~np.isnan(values).all(axis=1)
    return Body(values[filled], {at: column[filled] for at, column in text.items()})


def _append(matrix: Floats, rows: Floats) -> None:
    """Growing in place takes half the memory of joining the blocks at the end."""
    start = len(matrix)
    matrix.resize((start + len(rows), matrix.shape[1]), refcheck=False)
    matrix[start:] = rows


def _check_whole_file(cells: Cells, layout: Layout) -> None:
    """A large file is worth a quick pass, to find out now and not once the memory is gone."""
    most = min(MAX_ROWS, MAX_VALUES // len(layout.value_columns)) + layout.start
    _check_limits(cells.name, layout, cells.count_rows(most) - layout.start + 1)


def _check_limits(name: str, layout: Layout, rows: int) -> None:
    columns = len(layout.value_columns)
    if layout.transposed or (layout.transposed is None and columns > MAX_SAMPLES and columns > rows):
        rows, columns = columns, rows
    check_shape(name, rows=rows, samples=columns)


def text_of(column: pa.Array) -> Texts:
    return _text(column.fill_null("")).copy()


def _content(cells: pa.Array) -> tuple[object, ...]:
    return cells.type, cells.offset, len(cells), *(bytes(buffer or b"") for buffer in cells.buffers()[1:])


@cached(LRUCache(4), _content, Lock())  # the files of a folder repeat one column of ids
def _text(cells: pa.Array) -> Texts:
    data = bytes(cells.buffers()[2] or b"")
    if data.isascii() and not any(mark in data for mark in b'"\r\n'):  # five times as quick
        return pc.ascii_trim(cells, " \t\x00").to_numpy(zero_copy_only=False)
    cells = pc.replace_substring_regex(cells, "[\r\n]+", " ")
    cells = pc.utf8_trim(pc.utf8_normalize(cells, "NFC"), " \t\u00a0\x00")
    return pc.replace_substring_regex(cells, r'^"+\s*(.*?)\s*"+$', r"\1").to_numpy(zero_copy_only=False)


def numbers_of(name: str, block: Block, layout: Layout) -> Floats:
    try:
        return block.numbers(layout.value_columns, layout.decimal)
    except NotANumber as fault:
        row, column = divmod(fault.position, block.width)
        cell, row_name = (text_of(block.column(at))[row][:40] for at in (column, layout.id_column))
        raise UserError(
            f"In {name}, '{cell}' in row {row_name}, column {layout.header[column] or column + 1} is not a "
            "number. Correct or clear that cell.",
            Advice("Or choose the decimal mark.", "--decimal") if "," in cell or "." in cell else None,
        ) from None
