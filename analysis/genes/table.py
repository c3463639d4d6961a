"""The bundled table of human genes, and the current symbol for any name that a gene has gone by."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from renalmap.analysis.arrays import Texts


@cache
def gene_table() -> pd.DataFrame:
    """Indexed by current symbol. The text columns are "" where unknown.

    They are name, entrez, ensembl, band, arm ("3p"), and former and aliases, each joined by "|".
    """
    with (files("renalmap.analysis") / "data" / "genes.parquet").open("rb") as table:
        return pq.ParquetFile(table, pre_buffer=False).read(use_threads=False).to_pandas(use_threads=False)


def current_symbols(names: Iterable[str]) -> Texts:
    """Whatever the case or padding; "" for a name that is unknown or could be several genes."""
    symbols = _symbols_by_name()
    return np.array([symbols.get(name.strip().upper(), "") for name in names], object)


@cache
def _symbols_by_name() -> dict[str, str]:
    """A current symbol beats a former one, which beats an alias."""
    current = {symbol.upper(): symbol for symbol in gene_table().index.tolist()}
    return _owners("aliases") | _owners("former") | current


def _owners(column: str) -> dict[str, str]:
    table = gene_table()
    owners: dict[str, str] = {}
    for symbol, names in zip(table.index.tolist(), table[column].tolist(), strict=True):
        for name in names.upper().split("|") if names else ():
            if owners.setdefault(name, symbol) != symbol:
                owners[name] = ""
    return owners
