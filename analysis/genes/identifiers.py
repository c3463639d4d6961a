"""Recognise gene ids, and give the current symbol for each."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from renalmap.analysis.arrays import Texts
from renalmap.analysis.genes.table import current_symbols, gene_table
from renalmap.analysis.settings import IdKind

_ENSEMBL = re.compile(r"(ENSG\d{11})(\.\d+)?([\W_].*)?", re.IGNORECASE)
_FIELD_BREAK = re.compile(r"[|:;,_ ()\[\]]+|^gene-")
_TRANSCRIPT = re.compile(r"ENST\d{11}|[NX][MR]_\d+", re.IGNORECASE)
_ENTREZ = re.compile(r"(\d+)(_at|\.0)?")
_ARRAY_PROBE = re.compile(r".+_at|AFFX.+|ILMN_\d+|A_\d\d_P\d+")
_OTHER_FEATURE = re.compile(
    rf"{_ARRAY_PROBE.pattern}|ENS[A-Z]*[GT]\d{{11}}.*|[NX][MR]_\d+.*|(POS|NEG)_[A-H].*"
)
# Tables often give a whole family of genes one member's Entrez id, so a symbol beside it is trusted more.
KIND_NAMES = {"ensembl": "Ensembl ids", "symbol": "symbols", "entrez": "Entrez ids", "other": "ids"}
_MOST_FIELDS = 7
_NO_NAME = ("NA", "N/A", "NAN", "NULL")  # NA is also a former symbol

_MONTHS = {"mar": 3, "sep": 9, "dec": 12}
_WORDED_DATE = re.compile(
    r"(?:(\d\d?)[-. /]+)?(mar|sep|dec)[a-z]*\.?(?:[-. /]+(\d{1,4}))?(?:[-, /]+\d{2,4})?", re.IGNORECASE
)
_NUMERIC_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?: 00:00:00)?|(\d\d?)[/.](\d\d?)[/.]\d{2,4}")
_GENES_BY_DATE = {
    **{(3, day): [f"MARCH{day}"] for day in range(3, 12)},
    **{(3, day): [f"MARCH{day}", f"MARC{day}"] for day in (1, 2)},
    **{(9, day): [f"SEPT{day}"] for day in range(1, 15)},
    (9, 15): ["SELENOF"],
    (12, 1): ["DELEC1"],
}


@cache
def _symbols_by(column: str) -> dict[str, str]:
    table = gene_table()
    keys = table.index.str.upper() if column == "symbol" else table[column]
    return {key: symbol for key, symbol in zip(keys.tolist(), table.index.tolist(), strict=True) if key}


def is_current_symbol(name: str) -> bool:
    return name.upper() in _symbols_by("symbol")


@cache
def _entrez_by_symbol() -> dict[str, str]:
    return gene_table()["entrez"].to_dict()


def entrez_of(symbols: Sequence[str]) -> list[str]:
    return [_entrez_by_symbol().get(symbol, "") for symbol in current_symbols(symbols)]


def share_of_genes(names: Sequence[str] | Texts, *, probes: bool = True) -> float:
    """How many of these could hardly be anything but genes. Aliases do not count: S1, T2 and N3 are aliases."""
    return _share_of_genes(tuple(names), probes) if len(names) else 0.0


@lru_cache(16)  # the files of a folder repeat their ids
def _share_of_genes(names: tuple[str, ...], probes: bool) -> float:
    known = sum(
        is_current_symbol(name.partition("|")[0].partition(" (")[0])
        or bool(_ENSEMBL.fullmatch(name) or (probes and _OTHER_FEATURE.fullmatch(name)))
        for name in names
    )
    return 1.0 if len(names) >= 20 and _are_entrez(names, 0.9) else known / len(names)


def id_kind(ids: Sequence[str] | Texts, heading: str = "") -> IdKind:
    """Judged on the whole column: many probe ids, taken alone, look like Entrez ids."""
    names = [name for name in ids if name and name != "0" and not name.startswith("AFFX")]
    if not names:
        return "other"
    if 2 * sum(name[:4].upper() == "ENSG" for name in names) > len(names):
        return "ensembl"
    says_entrez = re.search(r"entrez|gene.?id", heading, re.IGNORECASE)
    if _are_entrez(names, 0.2 if says_entrez else 0.7, may_be_a_run=bool(says_entrez)):
        return "entrez"
    if all(map(_ARRAY_PROBE.fullmatch, names)):
        return "other"  # as below, in a tenth of the time
    current = sum(is_current_symbol(name.partition("|")[0].strip()) for name in names) / len(names)
    return "symbol" if current >= 0.2 or np.mean(genes_of(names, "symbol") != "") >= 0.8 else "other"


def gene_fields(ids: Texts) -> list[Texts]:
    """The fields that name the gene in ids such as ENST…|ENSG…|CA9-201|CA9|1546, or CA9 (768)."""

    def field(rows: list[list[str]], at: int) -> Texts:
        # A number among other fields is as likely a length or a serial number as an Entrez id.
        return np.array(
            [row[at] if at < len(row) and not row[at].isdecimal() else "" for row in rows], object
        )

    some = list(map(_FIELD_BREAK.split, ids[:: len(ids) // 500 + 1]))
    places = [at for at in range(_MOST_FIELDS) if share_of_genes(field(some, at), probes=False) >= 0.3]
    rows = list(map(_FIELD_BREAK.split, ids)) if places else []
    return [field(rows, at) for at in places]


def are_transcripts(ids: Texts) -> bool:
    some = ids[:: len(ids) // 500 + 1]
    return 2 * sum(_TRANSCRIPT.search(name) is not None for name in some) > len(some)


def _are_entrez(names: Sequence[str] | Texts, share: float, *, may_be_a_run: bool = False) -> bool:
    if not any(name[:1].isdecimal() for name in names[:50]):
        return False
    numbers = [found[1] for name in names if (found := _ENTREZ.fullmatch(name)) and len(found[1]) < 12]
    if len(numbers) < 0.9 * len(names):
        return False
    is_run = max(map(int, numbers)) - min(map(int, numbers)) < 1.2 * len(numbers)  # rows or spots, numbered
    known = _symbols_by("entrez")
    return (may_be_a_run or not is_run) and sum(number in known for number in numbers) >= share * len(numbers)


def most_trusted_first(columns: Iterable[tuple[IdKind, Any]]) -> list[tuple[IdKind, Any]]:
    return sorted(columns, key=lambda column: list(KIND_NAMES).index(column[0]))


def genes_of(ids: Iterable[str], kind: IdKind) -> Texts:
    """The current symbol for each id, or ""."""
    names = list(ids)
    if kind == "symbol":
        return _genes_of_symbols(names)
    if kind == "other":
        return np.full(len(names), "", object)
    pattern, known = _ENSEMBL if kind == "ensembl" else _ENTREZ, _symbols_by(kind)
    found = (pattern.fullmatch(name) for name in names)
    return np.array([known.get(match[1].upper(), "") if match else "" for match in found], object)


def _genes_of_symbols(names: list[str]) -> Texts:
    """In SYMBOL|entrez the number decides where the symbol is not current, or has passed to another gene."""
    parts = [name.partition("|") for name in names]
    symbols = current_symbols("" if symbol.upper() in _NO_NAME else symbol for symbol, _, _ in parts)
    by_entrez = _symbols_by("entrez") if any(number for _, _, number in parts) else {}
    for at, (name, _, number) in enumerate(parts):
        if number in by_entrez and (not is_current_symbol(name) or _was_called(by_entrez[number], name)):
            symbols[at] = by_entrez[number]
        elif not symbols[at]:
            symbols[at] = _unusual_symbol(name)
    return symbols


def _was_called(gene: str, name: str) -> bool:
    return gene != name and name in "|".join(gene_table().loc[gene, ["former", "aliases"]]).split("|")


def _unusual_symbol(name: str) -> str:
    if len(genes := genes_of_date(name)) == 1:
        return genes[0]
    if found := _ENSEMBL.fullmatch(name):
        return _symbols_by("ensembl").get(found[1].upper(), "")
    return _symbols_by("symbol").get(name.upper().replace(".", "-"), "")  # R writes HLA.A for HLA-A


def genes_of_date(text: str) -> list[str]:
    """Every gene that a spreadsheet could have turned into this date."""
    if worded := _WORDED_DATE.fullmatch(text):
        dates = [(_MONTHS[worded[2].lower()], int(worded[1] or worded[3] or 0))] if not text.isalnum() else []
    elif not (numeric := _NUMERIC_DATE.fullmatch(text)):
        return []
    elif numeric[1]:
        year, month, day = map(int, numeric.groups()[:3])
        dates = [
            (month, day),
            *([(month, year - 2000)] if day == 1 else []),
        ]  # SEPT2 may become September 2002
    else:
        dates = [(int(numeric[4]), int(numeric[5])), (int(numeric[5]), int(numeric[4]))]
    return sorted(
        set(current_symbols(name for date in dates for name in _GENES_BY_DATE.get(date, []))) - {""}
    )


def are_array_probes(ids: Texts) -> bool:
    return 2 * sum(_ARRAY_PROBE.fullmatch(name) is not None for name in ids) > len(ids)
