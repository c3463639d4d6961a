"""What the colour of a sample stands for."""

from collections import Counter
from collections.abc import Collection, Sequence
from colorsys import hls_to_rgb, rgb_to_hls
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from renalmap.analysis.clinical.groups import (
    OTHERS,
    each_name,
    find_variable,
    lasso_variables,
    others_name,
    sheet_variable,
)
from renalmap.analysis.clinical.settings import CLASS
from renalmap.analysis.clinical.variables import Variable, natural_order
from renalmap.analysis.cohort.labels import UNLABELLED, in_class_order
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.consensus.naming import Members, given_names
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.table import current_symbols
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.settings import REST
from renalmap.analysis.selection.subset import match_names
from renalmap.analysis.settings import Selection
from renalmap.analysis.wording import not_among
from renalmap.components.theme import (
    CATEGORY_COLOURS,
    INK,
    MUTED,
    NO_CATEGORY,
    category_colours,
    class_colours,
    study_colours,
)

MOST_CATEGORIES = 8
GRADE_COLOURS = ("#2166ac", "#67a9cf", "#ef8a62", "#b2182b")
VALUE_COLOURS = ("#332288", "#CC6677", "#44AA99", "#999933", "#882255", "#56B4E9", "#117733", "#AA4499")
TRACK_COLOURS = (
    ("#dadaeb", "#3f007d"),
    ("#fdd0a2", "#7f2704"),
    ("#c7e9c0", "#00441b"),
    ("#fcc5c0", "#7a0177"),
)
# The share of the way to white, or if negative to black, and the turn of the hue.
SHADES = ((-0.42, -0.03), (0.5, 0.02), (-0.68, 0), (0.22, -0.06), (-0.22, 0.06), (0.7, -0.05), (-0.52, 0.08))


@dataclass(frozen=True, eq=False)
class Colouring:
    name: str
    values: pd.Series  # indexed by sample
    colours: dict[str, str] | None = None  # by category, in legend order; None for numbers


def by_class(cohort: Cohort) -> Colouring:
    return by_labels(cohort.samples["label"], class_colours(cohort))


def by_labels(labels: pd.Series, colours: dict[str, str]) -> Colouring:
    order = [*in_class_order(labels), UNLABELLED]
    return Colouring("class", labels.replace("", UNLABELLED), {name: colours[name] for name in order})


def by_study(cohort: Cohort) -> Colouring:
    return Colouring("study", cohort.samples["study"], study_colours(cohort))


def by_gene(cohort: Cohort, gene: str) -> Colouring:
    symbol = gene if gene in cohort.genes else current_symbols([gene])[0]
    if symbol not in cohort.genes:
        raise UserError(f"{cohort.name} has no gene called '{gene}'.")
    return Colouring(
        f"{symbol} (log2)", pd.Series(cohort.values[cohort.genes.get_loc(symbol)], cohort.samples.index)
    )


def colouring_names(cohort: Cohort) -> list[str]:
    columns = [
        name for name in cohort.samples.columns.drop(["study", "label", "duplicate_of"]) if name != "class"
    ]
    return ["class", "study", *columns, *lasso_variables(cohort)]


def by_name(cohort: Cohort, asked: str) -> Colouring:
    name = match_names([asked], colouring_names(cohort), "column")[0]
    if name == "class":
        return by_class(cohort)
    if name == "study":
        return by_study(cohort)
    if lasso := lasso_variables(cohort).get(name):
        others = others_name([lasso])
        members = np.where(cohort.samples.index.isin(cohort.lassos[lasso]), lasso, others)
        colours = group_colours([lasso], cohort) | {others: NO_CATEGORY}
        return Colouring("saved selection", pd.Series(members, cohort.samples.index), colours)
    variable = sheet_variable(cohort, name)
    return (
        _by_commonest(name, cohort.samples[name])
        if isinstance(variable, str)
        else by_variable(variable, cohort)
    )


def by_variable(variable: Variable, cohort: Cohort) -> Colouring:
    if not variable.levels:
        return Colouring(variable.title, variable.values)
    missing = _not_given(variable.levels)
    colours = level_colours(variable, cohort) | {missing: NO_CATEGORY}
    return Colouring(variable.name, variable.values.fillna(missing), colours)


def _not_given(names: Sequence[str]) -> str:
    return not_among(names, "not given", "left blank")


def level_colours(variable: Variable, cohort: Cohort) -> dict[str, str]:
    """Grades run from cool to warm. Classes, studies and DBU groups have their colours of every other page."""
    levels = variable.levels
    if variable.kind == "ordered":
        return _shades(levels, GRADE_COLOURS)
    if variable.name == "study":
        return {name: study_colours(cohort)[name] for name in levels}
    return group_colours(levels, cohort)


def _shades(levels: Sequence[str], scale: Sequence[str]) -> dict[str, str]:
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in scale])
    places = np.linspace(0, len(scale) - 1, len(levels))
    mixed = np.transpose([np.interp(places, range(len(scale)), part) for part in stops.T])
    return {level: f"#{bytes(map(round, colour)).hex()}" for level, colour in zip(levels, mixed, strict=True)}


def tracks(inputs: Inputs, names: Sequence[str]) -> list[Colouring]:
    """Bars above a heatmap. A number is shown by its quartiles."""
    bars = []
    for place, name in enumerate(each_name(inputs, names)):
        variable = find_variable(inputs, name, Selection.of())
        if variable.name in (CLASS, "study"):
            bars.append(by_name(inputs.cohort, variable.name))
            continue
        if not variable.levels:
            quarters = pd.qcut(variable.values, 4, labels=False, duplicates="drop").fillna(0)
            ends = variable.values.groupby(quarters).agg(["min", "max"])
            digits = "0f" if variable.values.abs().max() >= 100 else "3g"
            spans = {at: f"{low:.{digits}} to {high:.{digits}}" for at, low, high in ends.itertuples()}
            values = quarters.map(spans).where(variable.values.notna())
            variable = replace(variable, kind="ordered", values=values, levels=tuple(spans.values()))
        # Each track has colours of its own, since all share one legend.
        hues = TRACK_COLOURS[place % len(TRACK_COLOURS)]
        apart = variable.kind == "category" and len(variable.levels) > 2
        turned = CATEGORY_COLOURS[place:] + CATEGORY_COLOURS[:place]
        colours = category_colours(variable.levels, turned) if apart else _shades(variable.levels, hues)
        bars.append(Colouring(variable.name, variable.values, colours))
    return bars


def _by_commonest(name: str, column: pd.Series) -> Colouring:
    frequencies = column[column != ""].value_counts()
    common = sorted(frequencies.index[:MOST_CATEGORIES])
    others, missing = others_name(common), _not_given(common)
    values = column.where(column.isin([*common, ""]), others).replace("", missing)
    return Colouring(name, values, category_colours(common) | {others: "#8b939d", missing: NO_CATEGORY})


def group_colours(groups: Sequence[str], cohort: Cohort) -> dict[str, str]:
    """A class, a lasso or a DBU group has the colour that it has on every other page."""
    known = {REST: INK, OTHERS: MUTED} | _class_shades(cohort.lassos, cohort) | class_colours(cohort)
    # A group may have its class's own colour, and gives it up where the two stand side by side.
    owners = {known[name]: name for name in sorted(set(groups) & set(known), key=list(known).index)}
    owners |= {known[name]: name for name in cohort.classes if name in groups}
    colours = {name: colour for colour, name in owners.items()}
    free = [colour for colour in VALUE_COLOURS if colour not in owners] or [INK]
    colours |= category_colours(natural_order(set(groups) - set(colours)), free)
    return {name: colours[name] for name in groups}


def dbu_colours(groups: Members, cohort: Cohort) -> dict[str, str]:
    """A group that has been named has its lasso's colour."""
    lassos, names = _class_shades(cohort.lassos, cohort), given_names(groups, cohort)
    colours = {group: lassos[name] for group, name in names.items() if name != group}
    unnamed = {group: members for group, members in groups.items() if group not in colours}
    colours |= _class_shades(unnamed, cohort, colours.values())
    return {group: colours[group] for group in groups}


def _class_shades(groups: Members, cohort: Cohort, taken: Collection[str] = ()) -> dict[str, str]:
    """Shades of each group's commonest class. One that holds most of that class has the class's own colour."""
    labels, of_class = cohort.samples["label"].to_dict() if groups else {}, class_colours(cohort)
    sizes, colours = Counter(labels.values()), dict[str, str]()
    for name, members in groups.items():
        main, held = (Counter(labels.get(sample, "") for sample in members).most_common(1) or [("", 0)])[0]
        palette = [*CATEGORY_COLOURS, *VALUE_COLOURS]
        if main:
            own = [of_class[main]] * (2 * held > sizes[main])
            palette = [*own, *(_shade(of_class[main], *shade) for shade in SHADES), *palette]
        colours[name] = min(palette, key=[*taken, *colours.values()].count)
    return colours


def _shade(colour: str, towards_white: float, turn: float) -> str:
    hue, lightness, saturation = rgb_to_hls(*(part / 255 for part in bytes.fromhex(colour[1:])))
    lightness += towards_white * (1 - lightness if towards_white > 0 else lightness)
    parts = hls_to_rgb((hue + turn) % 1, lightness, saturation * (0.55 if towards_white > 0 else 0.8))
    return f"#{bytes(round(255 * part) for part in parts).hex()}"
