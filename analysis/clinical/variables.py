"""What a column of a sample sheet holds: numbers, ordered grades, categories, or no variable at all."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from renalmap.analysis.cohort.labels import RENAL_NAMES
from renalmap.analysis.wording import count, listing

MOST_LEVELS = 20
MOST_GRADES = 7  # whole numbers with more values than this are measurements
MOSTLY = 0.8
SCORE_MARK = " (score)"

_MISSING = re.compile(
    r"|#?n\.?/?a\.?|<na>|n\.?d\.?|nan|null|missing|unk(nown)?|'?[-–—?.]+|#\w+[/\w]*[!?]|[cp]?[gtnm]x|(stage|grade) x|"
    r"not[ _](available|applicable|reported|evaluated|assessed|known|specified|done)|"
    r"\[(not \w+|unknown|discrepancy|completed|pending)\]"
)
# Such as 53, 53,5, >89 or 53 years.
_NUMBER = re.compile(
    r"[<>≤≥]?=? ?([-+−]?[.,]?\d[\d.,]*(?:e[-+]?\d+)?) ?(?:\+|%|[cm]m|y|yrs?|mos?|(?:year|month|week|day)s?)?"
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_DATE = re.compile(r"(\d{1,4}[-/. ](\d\d?|[a-z]{3})[-/. ]\d{1,4}|\d{4}-\d\d)([ t]\d\d?:.*)?")
_GRADE = re.compile(
    r"(?:(?:stage|grade|fuhrman|isup|who)[ _-]?)*(?:y?[cp]?([gtnm]))?(iv|i{1,3}|[0-4])((?:[a-c]\d?)?)"
)
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_SCALES = (
    ("none", "low", "medium", "intermediate", "moderate", "high"),
    ("none", "mild", "moderate", "severe"),
    ("favourable", "favorable", "good", "intermediate", "poor"),
)
_SEXES = {"m": "male", "f": "female"}
_IDENTIFIERS = {"id", "uuid", "mrn", "barcode", "accession", "identifier"}
_NUMBERED = {"patient", "case", "subject", "donor", "sample", "specimen", "slide", "block", "record"}
_NAMES = {"batch", "cluster", "group", "plate", "site", "centre", "center", "run", "lane", "type", "subtype"}


@dataclass(frozen=True, eq=False)
class Variable:
    name: str
    kind: Literal["number", "ordered", "category"]
    values: pd.Series  # indexed by sample; NaN where missing
    levels: tuple[str, ...] = ()  # in order; none for a number
    source: Literal["sheet", "gene", "score", "map"] = "sheet"
    notes: tuple[str, ...] = ()

    @property
    def from_expression(self) -> bool:
        return self.source != "sheet"

    @property
    def title(self) -> str:
        return {"gene": f"{self.name} (log2)", "score": f"{self.name.removesuffix(SCORE_MARK)} score"}.get(
            self.source, self.name
        )

    def among(self, samples: pd.Index) -> Self:
        values = self.values.reindex(samples)
        present = set(values.dropna()) if self.levels else ()
        return replace(self, values=values, levels=tuple(level for level in self.levels if level in present))


def words(heading: str) -> list[str]:
    """Of 'OS.time', 'days_to_death' or 'vitalStatus'."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold())


def _folded(cell: str) -> str:
    return " ".join(cell.casefold().split())


def known_cells(column: pd.Series) -> pd.Series:
    """In one spelling each, the commonest, and NaN for every way of saying that a value is missing."""
    sizes = Counter(column.tolist())
    keys = {cell: re.sub(r"^(-?\d+)[.,]0$", r"\1", _folded(cell)) for cell in sizes}
    if set(keys.values()) & set(_SEXES.values()):
        keys = {cell: _SEXES.get(key, key) for cell, key in keys.items()}
    spellings: dict[str, str] = {}
    for cell in sorted(sizes, key=lambda cell: (-sizes[cell], cell)):
        if not _MISSING.fullmatch(key := keys[cell]):
            spellings.setdefault(key, key if key.lstrip("-").isdigit() else cell.strip())
    return column.astype(object).map({cell: spellings.get(key, np.nan) for cell, key in keys.items()})


def as_numbers(cells: pd.Series) -> pd.Series:
    """NaN for other text. A comma is a decimal mark, unless it could part thousands wherever it occurs."""
    found = {
        cell: match[1] for cell in cells.dropna().unique() if (match := _NUMBER.fullmatch(_folded(cell)))
    }
    comma = "" if all(_THOUSANDS.fullmatch(text) for text in found.values() if "," in text) else "."
    texts = {cell: text.replace(",", comma).replace("−", "-") for cell, text in found.items()}
    numbers = pd.to_numeric(cells.map(texts), errors="coerce").astype(float)
    return numbers.where(np.isfinite(numbers))


def read_variable(name: str, column: pd.Series) -> Variable | str:
    """Text says what the column holds instead."""
    cells, named = known_cells(column), words(name)
    known = cells.dropna()
    distinct = known.unique().tolist()
    if len(distinct) < 2:
        return "one value only" if distinct else "no values"
    dated = sum(_DATE.fullmatch(_folded(cell)) is not None for cell in distinct)
    if {"date", "dob"} & set(named) or dated >= MOSTLY * len(distinct):
        return "dates"
    repeats = len(distinct) <= max(2, min(MOST_LEVELS, len(known) / 2))
    numbered = set(named) & _NUMBERED and set(named) <= {*_NUMBERED, "no", "nr", "number", "code"}
    if (numbered and len(distinct) > 2) or (not repeats and _IDENTIFIERS.intersection(named[-1:])):
        return "identifiers"

    numbers = as_numbers(cells)
    if numbers.count() >= MOSTLY * len(known):
        whole = bool((numbers.dropna() % 1 == 0).all())
        if whole and len(distinct) == len(column) == np.ptp(numbers) + 1 > MOST_LEVELS:
            return "row numbers"
        if not (whole and (_NAMES | _IDENTIFIERS).intersection(named)):
            if not (whole and repeats and len(distinct) <= MOST_GRADES):
                return Variable(name, "number", numbers, notes=_unread(name, known[numbers.isna()]))
            if numbers.count() == len(known) and len(distinct) > 2:
                return Variable(
                    name, "ordered", cells, tuple(cells[numbers.dropna().sort_values().index].unique())
                )
    if places := _places(distinct):
        # Stage II, II and stage 2 are one level.
        spellings = {places[cell]: cell for cell in known.value_counts().index[::-1]}
        levels = tuple(spellings[place] for place in sorted(spellings))
        return Variable(name, "ordered", cells.map(places).map(spellings), levels)
    if not repeats:
        return "too many different values"
    return Variable(name, "category", cells, natural_order(distinct))


def _unread(name: str, cells: pd.Series) -> tuple[str, ...]:
    if cells.empty:
        return ()
    return (f"In {name}, {count(len(cells), 'value')} counted as missing: {listing(cells.unique(), 3)}.",)


def _places(levels: list[str]) -> dict[str, str]:
    """For stages, grades and scales in words, keys that sort from lowest to highest. Nothing for other names."""
    grades = {level: match for level in levels if (match := _GRADE.fullmatch(_folded(level)))}
    letters = {match[1] for match in grades.values()} - {None}  # T1 and N1 are on different scales
    if len(grades) == len(levels) and len(letters) < 2 and not all(map(str.isdigit, levels)):
        return {level: _ROMAN.get(match[2], match[2]) + match[3] for level, match in grades.items()}
    for scale in _SCALES:
        if all(_folded(level) in scale for level in levels):
            return {level: str(scale.index(_folded(level))) for level in levels}
    return {}


def natural_order(levels: Iterable[str]) -> tuple[str, ...]:
    """Renal classes in their usual order, and batch 2 before batch 10."""
    names = set(levels)
    others = sorted(
        names - set(RENAL_NAMES),
        key=lambda name: (re.sub(r"\d+", lambda digits: digits[0].zfill(12), name.casefold()), name),
    )
    return (*(name for name in RENAL_NAMES if name in names), *others)
