"""GEO's text formats: the series matrix, and SOFT files of a sample, a family, a data set or a platform."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import pandas as pd

from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.identifiers import share_of_genes
from renalmap.analysis.reading.cells import TextCells, read_lines
from renalmap.analysis.reading.choices import Choices
from renalmap.analysis.reading.files import MAX_ROWS, InputFile, check_shape
from renalmap.analysis.reading.layout import Layout
from renalmap.analysis.reading.matrix import read_cells
from renalmap.analysis.reading.table import RawTable, sample_table
from renalmap.analysis.wording import listing

# Submitters' prose in GEO's files is not always valid UTF-8. Ids and values are.
_DECODING = "replace"
_KEPT = ("title", "source_name_ch1", "organism_ch1", "description", "platform_id")
_MOST_ATTRIBUTE_LINES = 2_000_000

Attributes = list[tuple[str, str]]


@dataclass
class Entity:
    """One ^SAMPLE, ^PLATFORM, ^DATASET or ^SUBSET of a SOFT file."""

    kind: str
    name: str
    attributes: Attributes = field(default_factory=list)
    table: InputFile | None = None

    def get(self, key: str) -> str:
        return next((value for name, value in self.attributes if name == key), "")


def is_series_matrix(source: InputFile) -> bool:
    return source.opens_with("!series_", "!sample_")


def is_soft(source: InputFile) -> bool:
    return source.opens_with("^")


def describe_sample(attributes: Attributes) -> dict[str, str]:
    """Each characteristic names its own key, so one that a sample lacks shifts nothing."""
    found: dict[str, list[str]] = {}
    for key, value in attributes:
        if key == "characteristics_ch1":
            name, colon, rest = value.partition(":")
            key, value = (
                (name.strip().lower(), rest) if colon and name.strip() else ("characteristics", value)
            )
        elif key in _KEPT:
            key = key.removesuffix("_ch1")
        else:
            continue
        if value.strip():
            found.setdefault(f"GEO {key}" if key in ("sample", "study") else key, []).append(value.strip())
    return {key: " | ".join(values) for key, values in found.items()}


def read_series_matrix(source: InputFile, choices: Choices) -> RawTable:
    rows, begin = _series_preamble(source)
    series = {row[0]: row[1] for row in reversed(rows)}
    cells = TextCells(source, skip=begin, separator="\t", errors=_DECODING)
    if len(cells.head) > 1 and cells.head[1][:1] == ["!series_matrix_table_end"]:
        supplements = [row[1].rpartition("/")[2] for row in rows if row[0] == "!series_supplementary_file"]
        raise UserError(
            f"{source.name} has an empty table: the values of this series are in its supplementary files"
            f"{f' ({listing(supplements)})' if supplements else ''}. Download those from GEO and import them."
        )
    table = _read_table(cells, choices)
    if not any(remark.startswith("!series_matrix_table_end") for remark in cells.remarks):
        raise _cut_short(source)
    about = [(row[0].removeprefix("!sample_"), row[1:]) for row in rows if row[0].startswith("!sample_")]
    described = {
        name: describe_sample([(key, values[at]) for key, values in about if at < len(values)])
        for at, name in enumerate(dict(about).get("geo_accession", table.samples.index))
    }
    return replace(
        table,
        name=table.name if "-GPL" in table.name else series.get("!series_geo_accession") or table.name,
        samples=_described(table.samples.index.tolist(), described),
        platform=series.get("!sample_platform_id", ""),
    )


def _series_preamble(source: InputFile) -> tuple[list[list[str]], int]:
    rows: list[list[str]] = []
    with source.text(_DECODING) as stream:
        for number, line in enumerate(read_lines(source.name, stream), 1):
            if line.lower().startswith("!series_matrix_table_begin"):
                return rows, number
            if number > MAX_ROWS:
                break
            if line.startswith("!Series_sample_id"):  # one cell, which can pass the csv module's limit
                continue
            key, *values = next(csv.reader([line], delimiter="\t")) or [""]
            if values:
                rows.append([key.lower(), *values])
    raise _cut_short(source)


def _cut_short(source: InputFile) -> UserError:
    return UserError(f"{source.name} is cut short: its table has no end. Download it again.")


def _described(names: list[str], described: dict[str, dict[str, str]]) -> pd.DataFrame:
    keys = dict.fromkeys(key for about in described.values() for key in about)
    return sample_table(
        names, {key: [described.get(name, {}).get(key, "") for name in names] for key in keys}
    )


def _read_table(cells: TextCells, choices: Choices, only: str = "") -> RawTable:
    header = cells.head[0] if cells.head else []
    columns = [at for at, name in enumerate(header) if at and name not in choices.set_aside]
    if only:
        columns = [at for at in columns if header[at].upper().startswith(only)]
        columns = columns[:1] if only == "VALUE" else columns
    if not columns or len(cells.head) < 2:
        raise UserError(f"{cells.name} has a table with no values. Download it again.")
    return read_cells(cells, choices, Layout(header, 1, 0, columns))


def soft_entities(source: InputFile) -> Iterator[Entity]:
    entity, attributes = Entity("", ""), 0
    with source.text(_DECODING) as stream:
        lines = read_lines(source.name, stream)
        for line in lines:
            key, _, value = (part.strip() for part in line[1:].partition("="))
            if line.startswith("^"):
                yield entity
                entity = Entity(key.lower(), value)
            elif line.startswith("!") and key.lower().endswith("_table_begin"):
                entity.table = InputFile.from_bytes(
                    source.path, "".join(_table_lines(source, lines)).encode()
                )
            elif line.startswith("!"):
                entity.attributes.append((key.lower().partition("_")[2], value))
            elif line.startswith("#GSM"):
                entity.attributes.append((key, value))
            attributes += 1
            if attributes > _MOST_ATTRIBUTE_LINES:
                check_shape(source.name, rows=attributes)
    yield entity


def _table_lines(source: InputFile, lines: Iterable[str]) -> Iterator[str]:
    for number, line in enumerate(lines):
        if line.startswith("!") and line.rstrip().lower().endswith("_table_end"):
            return
        if number > MAX_ROWS:
            check_shape(source.name, rows=number)
        yield line
    raise _cut_short(source)


def read_soft(source: InputFile, choices: Choices) -> Iterator[RawTable | Entity]:
    """A table for each sample or data set, and the entity of each platform that comes with a table."""
    subsets: list[Entity] = []
    series = platform = ""
    used: set[str] = set()
    offered: set[str] = set()
    for entity in soft_entities(source):
        if entity.kind == "series":
            series = entity.name
        elif entity.kind == "subset":
            subsets.append(entity)
        elif entity.kind == "dataset":
            platform = entity.get("platform") or platform
            if entity.table:
                used.add(platform)
                yield replace(_read_dataset(entity, entity.table, subsets, choices), platform=platform)
        elif entity.kind == "platform" and entity.table:
            yield entity
        elif entity.kind == "sample" and entity.table:
            offered.add(platform := entity.get("platform_id"))
            if platform == (choices.part or min(used, default=platform)):
                used.add(platform)
                yield _read_sample(entity, entity.table, series, choices)
    if (len(offered) > 1 and not choices.part) or (offered and not used):
        raise UserError(
            f"{source.name} has samples on {listing(sorted(offered))}. Choose one platform (--part {min(offered)})."
        )
    if not used:
        raise UserError(
            f"{source.name} has no table of values. If it is a platform, give it as one (--platform); if it is a "
            "series or a sample, its values are in supplementary files on GEO."
        )


def _read_sample(entity: Entity, values: InputFile, series: str, choices: Choices) -> RawTable:
    table = _read_table(TextCells(values, separator="\t"), choices, "VALUE")
    return replace(
        table,
        name=series or table.name,
        samples=_described([entity.name], {entity.name: describe_sample(entity.attributes)}),
        platform=entity.get("platform_id"),
        measure=f"VALUE {series or entity.get('series_id')}".strip(),
    )


def _read_dataset(entity: Entity, values: InputFile, subsets: list[Entity], choices: Choices) -> RawTable:
    table = _read_table(TextCells(values, separator="\t"), choices, "GSM")
    names = table.samples.index.tolist()
    described = {
        name: {"title": entity.get(name).partition(": ")[2].partition("; src:")[0]} for name in names
    }
    for subset in subsets:
        for name in subset.get("sample_id").split(","):
            described.setdefault(name.strip(), {})[subset.get("type")] = subset.get("description")
    others = {heading: ids for heading, ids in table.other_ids.items() if share_of_genes(ids[:500]) >= 0.1}
    return replace(table, name=entity.name, samples=_described(names, described), other_ids=others)
