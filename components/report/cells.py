"""Numbers as a journal prints them."""

import re

import numpy as np
import pandas as pd

from renalmap.components.table import Table

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
SMALLEST_PLAIN = 0.001


def number_text(value: float, decimals: str = ".4g") -> str:
    if isinstance(value, int | np.integer):
        return f"{value:,}"
    if 0 < abs(value) < SMALLEST_PLAIN:
        digits, exponent = f"{value:.1e}".split("e")
        text = f"{digits}×10{str(int(exponent)).translate(_SUPERSCRIPTS)}"
    else:
        text = format(value, f"z,{decimals}")
    return re.sub("^-", "−", text)


def share_text(part: float, whole: float) -> str:
    return f"{part:,.0f} of {whole:,.0f} ({part / whole:.1%})"


def column_texts(table: Table, name: str, most_rows: int | None) -> list[str]:
    column = table.data[name].iloc[:most_rows]
    if column.dtype == bool:
        return ["yes" if value else "no" for value in column]
    if not is_numeric(column):
        return ["" if pd.isna(value) else str(value) for value in column]
    if name in table.percent:
        return ["" if pd.isna(value) else f"{value:.1%}" for value in column]
    # One number of decimals for a column, so that its points line up.
    decimals = ".3f" if column.abs().max() <= 1 else ".2f"
    return ["" if pd.isna(value) else number_text(value, decimals) for value in column]


def is_numeric(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and column.dtype != bool
