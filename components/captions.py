"""Phrases that captions share, written from the settings that were really used."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from renalmap.analysis.embedding.settings import UmapSettings
from renalmap.analysis.settings import Selection, Settings
from renalmap.analysis.wording import listing
from renalmap.components.outputs import SETTINGS, Chart, Outputs, Result
from renalmap.components.theme import shortened

METRIC_NAMES = {"manhattan": "Manhattan", "euclidean": "Euclidean", "cosine": "Cosine"}
_CORRECTIONS = {
    "labels": " after ComBat with class as a covariate",
    "blind": " after ComBat without labels",
}
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
SMALLEST_PLAIN = 0.001

# How captions word a setting themselves, as patterns. One that is missing here is at worst said twice.
_NAMES = (
    "groups",
    "second_groups",
    "group",
    "by",
    "marker",
    "variable",
    "colour_by",
    "colour_gene",
    "gene_sets",
    "validate",
)
_OWN_WORDS = dict.fromkeys(_NAMES, "{}") | {
    "n_neighbors": "n_neighbors {}",
    "min_dist": "min_dist {}",
    "metric": "{} distance",
    "gene_count": "{} (random|most variable) genes",
    "gene_choice": "most {}",
    "genes": "(genes of|on) {}",
    "seed": "seed {}",
    "iterations": "{} iterations",
    "eps": "eps {}",
    "min_points": "{} points",
    "group_count": "into {} groups",
    "folds": "{}-fold",
    "min_set_size": "with {} to",
    "max_set_size": "to {} measured",
}
_MAY_BE_FILES = ("genes", "gene_sets", "gene_list")
_LONGEST_VALUE = 60


class Change(NamedTuple):
    """A setting that differs from its default."""

    name: str
    title: str
    value: Any


def changes_from(usual: Settings, used: Settings) -> list[Change]:
    """`usual` has the defaults, or the preset's values. The preset itself is a change."""
    plain, fields = usual.flat() | {"preset": "default"}, used.options()
    return [
        Change(name, str(fields[name].title), value)
        for name, value in used.flat().items()
        if value != plain.get(name)
    ]


def captioned(shown: Outputs[Result], changes: Sequence[Change]) -> Outputs[Result]:
    """Every figure states these, with the values that were really used."""
    used = [each._replace(value=shown.resolved.get(each.name, each.value)) for each in changes]

    def draw(key: str) -> Chart | str | None:
        return with_changes(chart, used) if isinstance(chart := shown.figure(key), Chart) else chart

    return replace(shown, figures={key: partial(draw, key) for key in shown.figures})


def with_changes(chart: Chart, changes: Sequence[Change]) -> Chart:
    """Its caption ends with those that it does not state already."""
    said, unsaid = f"{chart.title}. {chart.caption}", []
    for name, title, value in changes:
        value = PurePath(value).name if name in _MAY_BE_FILES else value
        patterns = (_OWN_WORDS[name].format(re.escape(word)) for word in _words(value))
        is_said = name in _OWN_WORDS and all(
            re.search(rf"(?i)(?<![\w.,]){pattern}(?!\w|[.,]\d)", said) for pattern in patterns
        )
        if not is_said:
            unsaid.append("as in the paper" if name == "preset" else setting_text(title, value))
    return replace(chart, caption=f"{chart.caption} {SETTINGS}{'; '.join(unsaid)}.") if unsaid else chart


def setting_text(title: str, value: Any) -> str:
    title = title.removeprefix("or ")  # as its control reads beside another
    title = title if title[1].isupper() else title[0].lower() + title[1:]
    return f"{title} = {listing(shortened(word, _LONGEST_VALUE) for word in _words(value))}"


def _words(value: Any) -> list[str]:
    values = value if isinstance(value, tuple | list) else [value]
    return [each if isinstance(each, str) else f"{each:,.10g}" for each in values]


def number_text(value: float, decimals: str = ".4g") -> str:
    if isinstance(value, int | np.integer):
        return f"{value:,}"
    if 0 < abs(value) < SMALLEST_PLAIN:
        digits, exponent = f"{value:.1e}".split("e")
        text = f"{digits}×10{str(int(exponent)).translate(_SUPERSCRIPTS)}"
    else:
        text = format(value, f"z,{decimals}")
    return re.sub("^-", "−", text)


def p_text(p: float) -> str:
    if p < 1e-300:
        return "p < 10⁻³⁰⁰"
    return f"p = {number_text(p, '.2f' if p >= 0.1 else '.3f' if p >= 0.01 else '.4f')}"


def corrected(settings: Selection) -> str:
    return _CORRECTIONS.get(settings.correction, "")


def corrected_for_map(settings: Selection) -> str:
    """From a map's resolved settings, in which `auto` remains only if studies were aligned."""
    return (
        " after aligning studies by nearest neighbours"
        if settings.correction == "auto"
        else corrected(settings)
    )


def circularity(circular: bool) -> str:
    return " Circular: these samples' labels chose the genes." * circular


def genes_used(settings: UmapSettings) -> str:
    pool = "genes" if settings.selection.genes == "all" else f"genes of {settings.selection.genes}"
    if settings.gene_count == "all":
        return f"all {pool}"
    if settings.gene_choice == "variable":
        return f"the {settings.gene_count:,} most variable {pool}"
    return f"{settings.gene_count:,} random {pool}"


def umap_method(settings: UmapSettings) -> str:
    engine = "; umap-learn" if settings.engine == "umap-learn" else ""
    return (
        f"{genes_used(settings)}{corrected_for_map(settings.selection)} (n_neighbors {settings.n_neighbors}, "
        f"min_dist {settings.min_dist:g}, {METRIC_NAMES[settings.metric]} distance, seed {settings.seed}{engine})"
    )
