"""Read a sample sheet, join it to the samples by id, and choose the column of labels."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import pandas as pd

from renalmap.analysis.cohort.labels import RENAL_NAMES, canonical_label
from renalmap.analysis.errors import Advice, UserError
from renalmap.analysis.reading import geo, headings
from renalmap.analysis.reading.cells import Cells, Row, filled_rows, frame_cells, open_cells, read_lines
from renalmap.analysis.reading.files import File, InputFile, unpack_one
from renalmap.analysis.reading.patients import TISSUE, match_patients, named_as_normal
from renalmap.analysis.reading.sample_names import id_matcher, match_within, was_added_to
from renalmap.analysis.reading.table import RawTable, as_typed, sample_table
from renalmap.analysis.wording import count, listing

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
NEW_NAME = "name in the sheet"
_READS = re.compile(r"\.f(ast)?q\b")
NO_LABELS = "none"
_MOST_COLUMNS = 200  # in which to look for ids
_OWN_COLUMNS = {"study": "study", "patient": "patient", "duplicateof": "duplicate_of"}
_WEAKER_LABELS = ("histolog", "diagnosis", "subtype", "diseasestate")


def read_sheet(file: File | pd.DataFrame, samples: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    """A row for each of `samples` that the sheet describes, and what did not match, as sentences.

    A CLS file has no ids, so `samples` come in the order of their file.
    """
    if isinstance(file, pd.DataFrame):
        return _join_sheet("DataFrame of samples", [frame_cells(file, "")], samples)
    source = unpack_one(file)
    if is_cls(source):
        classes = read_cls(source)
        if len(classes) != len(samples):
            raise UserError(
                f"{source.name} has classes for {count(len(classes), 'sample')}, but the values have "
                f"{len(samples):,}. Give the CLS file that belongs to this matrix."
            )
        return sample_table(list(samples), {"class": classes}), []
    if geo.is_series_matrix(source):
        return _join_sheet(source.name, [frame_cells(geo.samples_of_series(source), "")], samples)
    return _join_sheet(source.name, open_cells(source).values(), samples)


def enclosed_sheets(tables: Sequence[RawTable]) -> list[InputFile]:
    """Those in the tables' own folders and archives that do describe their samples."""
    found, samples = [], [sample for table in tables for sample in table.samples.index]
    for sheet in dict.fromkeys(sheet for table in tables for sheet in table.sheets):
        with suppress(UserError):
            read_sheet(sheet, samples)
            found.append(sheet)
    return found


def _join_sheet(file: str, sheets: Iterable[Cells], samples: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    tables = [rows for cells in sheets for rows in _both_ways(cells)]
    rows, column, by_name = _best_column(tables, samples, id_matcher())
    if not by_name:
        rows, column, _ = _best_column(tables, samples, match_patients)
    others = [sample for sample in samples if sample not in by_name]
    by_patient = match_patients(others, [row[column] for row in rows])
    if not by_name and not by_patient:
        rows, column, by_name = _best_column(tables, samples, match_within)
    if not (matches := by_name | by_patient):
        raise UserError(
            f"No id in {file} matches a sample. The samples are called {listing(samples, 3)}; put "
            "those names in a column of the sheet."
        )
    top = _header_row(file, rows, column, set(matches.values()))
    header, body = _header(rows[top], rows[top + 1 :]), rows[top + 1 :]
    by_id = _rows_by_id(file, body, column, set(matches.values()))
    found = [sample for sample in samples if matches.get(sample) in by_id]
    described = {
        name: [by_id[matches[sample]][at] for sample in found]
        for at, name in enumerate(header)
        if name and at != column
    }
    described |= _from_gdc(described)
    notes = []
    if renamed := _better_names(found, by_name, described):
        described[NEW_NAME] = [renamed.get(sample, "") for sample in found]
        notes.append("Samples are named as in {}: {} is {}.".format(file, *min(renamed.items())))
    if by_patient:
        described["patient"] = [matches[sample] for sample in found]
        notes.append(f"{count(len(by_patient), 'sample')} took the row of the patient in their name.")
        if normal := list(filter(named_as_normal, found)):
            described[TISSUE] = ["normal" if sample in normal else "tumour" for sample in found]
            notes.append(f"Normal tissue by name, whatever the patient's diagnosis: {listing(normal, 3)}.")
    if spare := sorted(set(by_id) - set(matches.values())):
        notes.append(f"No sample matches {count(len(spare), 'row')} of {file}: {listing(spare)}.")
    return sample_table(found, described), notes


def _from_gdc(columns: dict[str, list[str]]) -> dict[str, list[str]]:
    """The sheet of a GDC cart has no diagnosis, but a project is one tumour type with its normal tissue."""
    if not {"File ID", "Project ID", "Case ID"} <= set(columns):
        return {}
    added = {"patient": columns.get("patient") or [_first(case) for case in columns["Case ID"]]}
    tissues = columns.get("Tissue Type") or columns.get("Sample Type")
    if tissues and not any(headings.plain(name) in headings.LABELS for name in columns):
        added["diagnosis"] = [
            "normal" if "normal" in tissue.lower() else project.removeprefix("TCGA-")
            for tissue, project in zip(tissues, columns["Project ID"], strict=True)
        ]
    return added


def _first(ids: str) -> str:
    """GDC lists each portion that went into a file."""
    return ids.partition(",")[0]


def _better_names(samples: list[str], ids: dict[str, str], columns: dict[str, list[str]]) -> dict[str, str]:
    """The sheet's name for a sample that a tool has named with a prefix, a suffix or a file's random id."""
    names = {sample: ids[sample] for sample in samples if was_added_to(ids.get(sample, sample), sample)}
    given = (cells for name, cells in columns.items() if headings.plain(name) in ("sample", "sampleid"))
    times: Counter[str] = Counter()
    for sample, cell in sorted(zip(samples, next(given, []), strict=False)):
        if _UUID.match(sample) and (name := _first(cell)):
            times[name] += 1
            names[sample] = name if times[name] == 1 else f"{name} ({times[name]})"
    return names


def _both_ways(cells: Cells) -> tuple[list[Row], list[Row]]:
    """Even rows as they stand, and turned, for a sheet with a column for each sample."""
    rows = [[*map(as_typed, row)] for row in filled_rows(cells)]
    width = max(map(len, rows), default=1)
    padded = [row + [""] * (width - len(row)) for row in rows]
    top = padded[:_MOST_COLUMNS]
    if rows and len(rows[0]) == width - 1:  # R's header
        top[0] = ["", *rows[0]]
    return padded, list(map(list, zip(*top, strict=True)))


def _best_column(
    tables: list[list[Row]],
    samples: Sequence[str],
    match: Callable[[Sequence[str], Sequence[str]], dict[str, str]],
) -> tuple[list[Row], int, dict[str, str]]:
    def merit(option: tuple[list[Row], int, dict[str, str]]) -> tuple[int, bool, bool, bool]:
        rows, at, matches = option
        has_header = bool(matches) and rows[0][at] not in matches.values()
        named = any(headings.names_samples(row[at]) for row in rows[:10])
        return len(matches), has_header, named, any(a == b for a, b in matches.items())

    options = (
        (rows, at, match(samples, column))
        for rows in tables
        for at, column in enumerate(list(zip(*rows, strict=True))[:_MOST_COLUMNS] or [()])
    )
    return max(options, key=merit)


def _header_row(name: str, rows: list[Row], column: int, matched: set[str]) -> int:
    first = next(at for at, row in enumerate(rows) if row[column] in matched)
    if first == 0:
        raise UserError(
            f"{name} has no header. Add a first row that names its columns, such as sample and histology."
        )

    def merit(at: int) -> tuple[bool, int, bool]:
        cells = rows[at]
        has_label = any(headings.plain(cell) in headings.LABELS for cell in cells)
        return has_label, len(set(cells) - {""}), any(map(headings.names_samples, cells))

    return max(range(min(first, 30)), key=merit)


def _header(row: Row, body: list[Row]) -> Row:
    """R's header is one cell short. A name that comes twice is numbered."""
    if row[0] and not row[-1] and not headings.names_samples(row[0]) and all(cells[-1] for cells in body):
        row = ["", *row[:-1]]
    return [
        f"{name} {row[:at].count(name) + 1}" if name and name in row[:at] else name
        for at, name in enumerate(row)
    ]


def _rows_by_id(name: str, body: list[Row], column: int, matched: set[str]) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for row in body:
        pairs = zip(rows.setdefault(row[column], row), row, strict=True) if row[column] else ()
        # nf-core's sheet has a row for each lane.
        if row[column] in matched and any(a != b and not _READS.search(a + " " + b) for a, b in pairs):
            raise UserError(f"{name} has two different rows for the sample {row[column]}. Remove one.")
    return rows


def is_cls(source: InputFile) -> bool:
    return source.name.lower().removesuffix(".gz").endswith(".cls")


def read_cls(source: InputFile) -> list[str]:
    """The class of each sample, in the order of the matrix's columns."""
    with source.text() as stream:
        lines = [line.strip() for line in islice(read_lines(source.name, stream), 1000) if line.strip()]
    if len(lines) < 3 or not lines[1].startswith("#"):
        raise UserError(
            f"{source.name} is not a CLS file of classes: that has three lines, the second starting with #."
        )
    names, codes = lines[1][1:].split(), " ".join(lines[2:]).split()
    if set(codes) <= set(names):
        return codes
    numbered = {str(number): name for number, name in enumerate(names)}
    if not set(codes) <= set(numbered):
        if len(set(codes)) != len(names):
            raise UserError(
                f"{source.name} names {len(names)} classes but uses {len(set(codes))}. Correct it."
            )
        numbered = dict(zip(dict.fromkeys(codes), names, strict=True))
    return [numbered[code] for code in codes]


def with_sheet(table: RawTable, sheet: pd.DataFrame) -> RawTable:
    """The sheet's word stands over the file's."""
    own, given = with_own_names(table.samples), sheet.reindex(table.samples.index).fillna("")
    names = given.pop(NEW_NAME) if NEW_NAME in given else {}
    merged = {name: cells.where(cells != "", own.get(name, "")) for name, cells in given.items()}
    samples = pd.DataFrame({**dict(own.items()), **merged}, own.index)
    return replace(table, samples=samples.rename(index=lambda sample: names.get(sample) or sample))


def with_own_names(samples: pd.DataFrame) -> pd.DataFrame:
    renamed = samples.rename(columns=lambda name: _OWN_COLUMNS.get(headings.plain(name), name))
    return renamed.loc[:, ~renamed.columns.duplicated()]


def is_sample_table(columns: Iterable[str]) -> bool:
    """Our own, from an export or the Data page, whose labels may have been edited."""
    names = set(columns)
    return {"study", "label"} <= names and bool({"duplicate_of", "left_out"} & names)


def label_column(columns: Iterable[str], asked: str | None, sheet: pd.DataFrame | None = None) -> str:
    """The one asked for, else the first with a usual name, else "". The `sheet` decides among vague names."""
    names = list(columns)
    if asked in names:
        return asked
    if asked == NO_LABELS:
        return ""
    if asked:
        if alike := [name for name in names if headings.plain(name) == headings.plain(asked)]:
            return alike[0]
        raise UserError(
            f"There is no column called '{asked}' to take labels from.",
            Advice(f"Choose from {listing(names, 20)}.")
            if names
            else Advice("Give a sample sheet.", "--samples"),
        )
    if is_sample_table(names):
        return "label"
    usual = [name for word in headings.LABELS for name in names if headings.plain(name) == word]
    weaker = [name for word in _WEAKER_LABELS for name in names if word in headings.plain(name)]
    weakest = [name for word in headings.GROUPINGS for name in names if headings.plain(name) == word]
    if sheet is not None:
        weakest.sort(
            key=lambda name: -len(RENAL_NAMES.keys() & map(canonical_label, set(sheet.get(name, ()))))
        )
    return next(iter(usual + weaker + weakest), "")


def labels_in(samples: pd.DataFrame, column: str) -> pd.Series:
    labels = samples.get(column, pd.Series("", samples.index))
    if column in samples and TISSUE in samples and not (column == "label" and is_sample_table(samples)):
        return labels.mask(samples[TISSUE] == "normal", "normal")
    return labels


def labelled_by(table: RawTable, column: str) -> RawTable:
    samples = table.samples
    if column != "label":
        samples = samples.rename(columns={"label": "label in the sheet"})
    return replace(table, samples=samples.assign(label=labels_in(table.samples, column)))
