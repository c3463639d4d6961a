"""GEO's text formats: the series matrix, and SOFT files of a sample, a family, a data set or a platform."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from renalmap.analysis.errors import Advice, UserError
from renalmap.analysis.genes.identifiers import share_of_genes
from renalmap.analysis.reading.cells import TextCells, read_lines
from renalmap.analysis.reading.choices import Choices
from renalmap.analysis.reading.files import (
    MAX_LINES,
    MAX_ROWS,
    InputFile,
    check_shape,
    check_text_size,
    check_unpacked_size,
)
from renalmap.analysis.reading.layout import Layout
from renalmap.analysis.reading.matrix import read_cells
from renalmap.analysis.reading.table import RawTable, sample_table
from renalmap.analysis.wording import listing

# Submitters' prose in GEO's files is not always valid UTF-8. Ids and values are.
_LARGEST_TABLE = 10**9  # in a SOFT file; an exon array's platform comes near
_DECODING = "replace"
_KEPT = ("title", "source_name", "organism", "description", "platform_id")
_REFERENCE = re.compile(r"\b(reference|ref|pool(ed)?|universal|stratagene|uhrr?)\b", re.IGNORECASE)
_KEY = re.compile(r'"?!(series|sample)_', re.IGNORECASE)
_CELL = re.compile(r'\t(?:"(.*?)"(?=\t|$)|([^\t]*))')  # GEO does not escape the quotes inside a cell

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


def describe_samples(samples: Mapping[str, Attributes]) -> dict[str, dict[str, str]]:
    """A two-colour array is described by its specimen, which may be in either channel of each array."""
    channels = {name: [_channel(about, end) for end in ("_ch1", "_ch2")] for name, about in samples.items()}
    times = Counter(tuple(channel.items()) for pair in channels.values() for channel in pair)

    def like_a_reference(channel: dict[str, str]) -> tuple[bool, bool, int]:
        return (
            not channel,
            bool(_REFERENCE.search(channel.get("source_name", ""))),
            times[tuple(channel.items())],
        )

    ordered = {name: sorted(pair, key=like_a_reference) for name, pair in channels.items()}
    # Some submitters describe the patient under the reference's channel.
    variants = Counter(key for key, _ in {item for _, other in ordered.values() for item in other.items()})
    described = {}
    for name, (specimen, other) in ordered.items():
        own = [(key, value) for key, value in samples[name] if not key.endswith(("_ch1", "_ch2"))]
        varying = {key: value for key, value in other.items() if variants[key] > 1}
        described[name] = _fields(own) | varying | specimen
        if "source_name" in other:
            described[name]["other channel"] = other["source_name"]
    return described


def describe_sample(attributes: Attributes) -> dict[str, str]:
    return describe_samples({"": attributes})[""]


def _channel(attributes: Attributes, ending: str) -> dict[str, str]:
    return _fields([(key.removesuffix(ending), value) for key, value in attributes if key.endswith(ending)])


def _fields(attributes: Attributes) -> dict[str, str]:
    """Each characteristic names its own key, so one that a sample lacks shifts nothing."""
    found: dict[str, list[str]] = {}
    for key, value in attributes:
        if key == "characteristics":
            name, colon, rest = value.partition(":")
            key, value = (
                (name.strip().lower(), rest) if colon and name.strip() else ("characteristics", value)
            )
        elif key not in _KEPT:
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
            f"{f' ({listing(supplements)})' if supplements else ''}. Download those from GEO and import them.",
            Advice("This file can be their sample sheet.", "--samples"),
        )
    table = _read_table(cells, choices)
    if not any(remark.startswith("!series_matrix_table_end") for remark in cells.remarks):
        raise _cut_short(source)
    described = _described_in_series(rows, table.samples.index)
    return replace(
        table,
        name=table.name if "-GPL" in table.name else series.get("!series_geo_accession") or table.name,
        samples=_described(table.samples.index.tolist(), described),
        platform=series.get("!sample_platform_id", ""),
    )


def samples_of_series(source: InputFile) -> pd.DataFrame:
    """A series matrix as the sample sheet of its supplementary files."""
    described = _described_in_series(_series_preamble(source)[0], [])
    return _described(list(described), described)


def _described_in_series(rows: list[list[str]], unless_named: Iterable[str]) -> dict[str, dict[str, str]]:
    about = [(row[0].removeprefix("!sample_"), row[1:]) for row in rows if row[0].startswith("!sample_")]
    return describe_samples(
        {
            name: [(key, values[at]) for key, values in about if at < len(values)]
            for at, name in enumerate(dict(about).get("geo_accession", unless_named))
        }
    )


def _series_preamble(source: InputFile) -> tuple[list[list[str]], int]:
    """A line that has no key goes on from the one before: a cell may hold a carriage return."""
    lines: list[list[str]] = [[]]
    size = 0
    with source.text(_DECODING) as stream:
        for number, line in enumerate(read_lines(source.name, stream), 1):
            if line.lower().startswith("!series_matrix_table_begin"):
                rows = (_cells(" ".join(parts).rstrip(" ")) for parts in lines)
                return [[key.lower(), *values] for key, *values in rows if values], number
            check_text_size(source.name, size := size + len(line))
            if number > MAX_ROWS:
                break
            if _KEY.match(line):
                lines.append([])
            lines[-1] += filter(None, [line.rstrip("\n")])
    raise _cut_short(source)


def _cells(line: str) -> list[str]:
    return [quoted.replace('""', '"') or bare for quoted, bare in _CELL.findall(f"\t{line}")]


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
            if attributes > MAX_LINES:
                check_shape(source.name, rows=attributes)
    yield entity


def _table_lines(source: InputFile, lines: Iterable[str]) -> Iterator[str]:
    size = 0
    for number, line in enumerate(lines):
        check_unpacked_size(source.name, size := size + len(line), _LARGEST_TABLE)
        if line.startswith("!") and line.rstrip().lower().endswith("_table_end"):
            return
        if number > MAX_LINES:
            check_shape(source.name, rows=number)
        yield line
    raise _cut_short(source)


def read_soft(source: InputFile, choices: Choices) -> Iterator[RawTable | Entity]:
    """A table for each sample or data set, and the entity of each platform that comes with a table."""
    subsets: list[Entity] = []
    series = platform = ""
    used: set[str] = set()
    offered: set[str] = set()
    two_colour: dict[str, dict[str, str]] = {}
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
                if not two_colour and any(key.endswith("_ch2") for key, _ in entity.attributes):
                    samples = (each for each in soft_entities(source) if each.kind == "sample")
                    two_colour = describe_samples({each.name: each.attributes for each in samples})
                about = two_colour.get(entity.name) or describe_sample(entity.attributes)
                table = _read_sample(entity, entity.table, series, choices)
                yield replace(table, samples=_described([entity.name], {entity.name: about}))
    if (len(offered) > 1 and not choices.part) or (offered and not used):
        raise UserError(
            f"{source.name} has samples on {listing(sorted(offered))}.",
            Advice(
                "Choose one platform.",
                f"--part {min(offered)}",
                instead="Use GEO's series matrix of one platform.",
            ),
        )
    if not used:
        raise UserError(
            f"{source.name} has no table of values. If it is a series or a sample, its values are in "
            "supplementary files on GEO.",
            Advice("If it is a platform, give it as one.", "--platform"),
        )


def _read_sample(entity: Entity, values: InputFile, series: str, choices: Choices) -> RawTable:
    table = _read_table(TextCells(values, separator="\t"), choices, "VALUE")
    return replace(
        table,
        name=series or table.name,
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
