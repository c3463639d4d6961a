"""Tell another animal's genes from human ones. Most mouse symbols match human ones once their case is folded."""

import re
from collections.abc import Callable

import pandas as pd

from renalmap.analysis.arrays import Texts
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.identifiers import id_kind, is_current_symbol
from renalmap.analysis.reading.table import RawTable
from renalmap.analysis.wording import listing

_ANIMAL = re.compile(r"(?i:mouse|rat)$|(?!.*(?i:sapiens|human))[A-Z][a-z]+ [a-z]+")
_ANIMAL_ENSEMBL = re.compile(r"ENS[A-Z]{3}[GT]\d{11}")
_TITLE_CASE = re.compile(r"[A-Z][a-z][a-z0-9-]*($|\|)")
_RODENT_ONLY = re.compile(
    r"(\w+Rik|Gm\d{3,}|Zfp\d+|H2-\w+|RT1-\w+|RGD\d+|Olfr\d+|Trp53\w*|Car\d+|Hprt|Ly6[ac]\d?|Lyz2|Cyp4a1[024])($|\|)",
    re.IGNORECASE,
)
_HUMAN_FAMILY = re.compile(r"ZNF\d|HLA-|C\d+orf", re.IGNORECASE)
FEWEST_HUMAN = 0.004  # those families are 3% to 5% of a human platform
MANY_GENES = 5000
MANY_IN_TITLE_CASE = 300
FEWEST_RODENT_NAMES = 10  # in capitals, where a few are former names of human genes


class NotHuman(UserError):
    def __init__(self, file: str, sign: str) -> None:
        self.cause = f"{file} does not seem to be human: {sign}."
        super().__init__(
            f"{self.cause} RenalMap's signatures, pathways and references are human. To match its genes to "
            "human ones by name anyway, choose the species Mouse (--species mouse); if it is human, choose "
            "Human (--species human). To keep its own ids, choose the gene ids Other (--ids other)."
        )


def sign_of_another_species(table: RawTable, genes: Texts) -> str:
    """What shows that a table is not human, or "". `genes` are the human genes that its rows were matched to."""
    stated = next((cells for name, cells in table.samples.items() if name.lower() == "organism"), None)
    if stated is not None and all(map(_ANIMAL.match, stated)):
        return f"its organism is {listing(sorted(set(stated)))}"
    for heading, ids in [(table.id_heading, table.ids), *table.other_ids.items()]:
        if _share(_ANIMAL_ENSEMBL.match, ids[:: len(ids) // 500 + 1]) > 0.5:
            return f"it has another animal's Ensembl ids, such as {next(filter(_ANIMAL_ENSEMBL.match, ids))}"
        if id_kind(ids[:: len(ids) // 500 + 1], heading) == "symbol" and (sign := _sign_in_symbols(ids)):
            return sign
    matched = pd.unique(genes[genes != ""])  # a platform has folded the case
    if len(matched) >= MANY_GENES and _share(_HUMAN_FAMILY.match, matched) < FEWEST_HUMAN:
        return "it lacks the genes that only humans have, such as HLA-A"
    return ""


def _sign_in_symbols(symbols: Texts) -> str:
    """Krt7 is how a mouse's KRT7 is written, but a spreadsheet's PROPER does the same to a human's."""
    rodent = sorted(
        name for name in filter(_RODENT_ONLY.match, symbols) if not is_current_symbol(name.partition("|")[0])
    )
    human = sum(map(bool, map(_HUMAN_FAMILY.match, symbols)))
    title_case = _share(_TITLE_CASE.match, symbols[:: len(symbols) // 500 + 1]) > 0.5
    if len(rodent) > human and (title_case or len(rodent) >= FEWEST_RODENT_NAMES):
        return f"it names genes of the mouse or rat, such as {listing(rodent[:: len(rodent) // 3 + 1])}"
    if title_case and len(symbols) >= MANY_IN_TITLE_CASE and human < FEWEST_HUMAN * len(symbols):
        example = min(filter(_TITLE_CASE.match, symbols))
        return f"its genes are written as a mouse's are, such as {example}, and it lacks those that only humans have"
    return ""


def _share(fits: Callable[[str], object], names: Texts) -> float:
    return sum(map(bool, map(fits, names))) / max(len(names), 1)
