"""The figures of a case as small SVG drawings, so that a report needs no script and takes a millisecond.

What is the same for every sample of a file is drawn once.
"""

from functools import lru_cache

import numpy as np
from plotly.colors import sample_colorscale

from renalmap.analysis.arrays import Floats
from renalmap.analysis.case.classify import Evidence
from renalmap.analysis.case.evidence import ARM_RANGE, STAINS, Arms, Markers
from renalmap.analysis.case.reference import Reference
from renalmap.components.case import phrases
from renalmap.components.theme import DIVERGING, FAINT, INK, MUTED, colours_of_classes, escape

WIDTH = 700
MAP_WIDTH, MAP_HEIGHT, MOST_DOTS = 330, 180, 400
MARKER_LEFT, MARKER_HEIGHT = 30, 90
ARM_LEFT, ARM_ROW = 130, 14
STAR = "M0,-9 2.2,-3 8.6,-2.8 3.5,1.1 5.3,7.3 0,3.7 -5.3,7.3 -3.5,1.1 -8.6,-2.8 -2.2,-3Z"


def _svg(width: float, height: float, description: str, *parts: str) -> str:
    return f'<svg viewBox="0 0 {width} {height}" role="img" aria-label="{description}">{"".join(parts)}</svg>'


def _rectangle(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{colour}"/>'


def _text(x: float, y: float, text: str, anchor: str = "middle", turn: int = 0, colour: str = INK) -> str:
    place = f"translate({x:.1f},{y:.1f}) rotate({turn})"
    return f'<text transform="{place}" text-anchor="{anchor}" fill="{colour}">{escape(text)}</text>'


def map_drawing(reference: Reference, evidence: Evidence) -> str:
    place = evidence.placement
    points = np.vstack([[place.x, place.y], reference.positions[place.neighbours]])
    (x, y), *neighbours = _on_paper(reference, points).tolist()
    rings = (f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4" fill="none" stroke="{INK}"/>' for x, y in neighbours)
    star = f'<path d="{STAR}" transform="translate({x:.1f},{y:.1f})" fill="{INK}" stroke="white"/>'
    return _svg(MAP_WIDTH, MAP_HEIGHT, phrases.MAP_TITLE, _dots(reference), *rings, star)


def _on_paper(reference: Reference, points: Floats) -> Floats:
    low, high = reference.positions.min(axis=0), reference.positions.max(axis=0)
    paper = np.array([MAP_WIDTH, MAP_HEIGHT])
    scale = ((paper - 20) / np.maximum(high - low, 1e-9)).min()
    return paper / 2 + (points - (low + high) / 2) * scale * [1, -1]


@lru_cache(maxsize=2)
def _dots(reference: Reference) -> str:
    colours = colours_of_classes(reference.classes)
    shown = slice(None, None, len(reference.samples) // MOST_DOTS + 1)
    dots = zip(
        _on_paper(reference, reference.positions[shown]), reference.samples["label"].iloc[shown], strict=True
    )
    return "".join(
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="2.2" fill="{colours[label]}"/>' for (x, y), label in dots
    )


def stains_drawing(reference: Reference, evidence: Evidence) -> str:
    return _marker_drawing(reference, evidence, range(len(STAINS)), phrases.STAINS_TITLE, turn=0)


def cogs_drawing(reference: Reference, evidence: Evidence) -> str:
    rows = range(len(STAINS), len(evidence.markers.genes))
    return _marker_drawing(reference, evidence, rows, phrases.COGS_TITLE, turn=-45)


def _marker_drawing(reference: Reference, evidence: Evidence, rows: range, title: str, turn: int) -> str:
    step = (WIDTH - MARKER_LEFT) / len(rows)
    lines = (
        _rectangle(MARKER_LEFT + (place + 0.08) * step, _marker_y(level) - 1, 0.84 * step, 2, INK)
        for place, level in enumerate(evidence.marker_heights[rows].tolist())
        if not np.isnan(level)
    )
    backdrop = _marker_backdrop(evidence.markers, reference.classes, rows, turn)
    return _svg(WIDTH, MARKER_HEIGHT + (50 if turn else 20), title, backdrop, *lines)


def _marker_y(level: float) -> float:
    return 3 + MARKER_HEIGHT * (1 - level)


@lru_cache(maxsize=8)
def _marker_backdrop(markers: Markers, classes: tuple[str, ...], rows: range, turn: int) -> str:
    colours = colours_of_classes(classes)
    step = (WIDTH - MARKER_LEFT) / len(rows)
    slot = 0.7 * step / len(classes)
    parts = [_rectangle(MARKER_LEFT, _marker_y(level), WIDTH, 0.7, FAINT) for level in (0, 0.5, 1)]
    parts += [
        _text(MARKER_LEFT - 4, y, word, "end", colour=MUTED)
        for y, word in ((9, "High"), (_marker_y(0), "Low"))
    ]
    for place, row in enumerate(rows):
        middle, gene = MARKER_LEFT + (place + 0.5) * step, markers.genes[row]
        label, anchor = (gene, "end") if turn else (phrases.marker_label(gene), "middle")
        parts.append(_text(middle, MARKER_HEIGHT + 14, label, anchor, turn))
        if not markers.measured[row]:
            parts.append(_text(middle + 3, _marker_y(0.5), phrases.NOT_MEASURED, turn=-90, colour=MUTED))
            continue
        for column, name in enumerate(classes):
            top, bottom = _marker_y(markers.upper[row, column]), _marker_y(markers.lower[row, column])
            left = middle - 0.35 * step + (column + 0.1) * slot
            parts.append(_rectangle(left, top, 0.8 * slot, max(bottom - top, 1), colours[name]))
    return "".join(parts)


def arms_drawing(reference: Reference, arms: Arms, changes: Floats) -> str:
    height = ARM_ROW * (len(arms.typical) + 1) + 24
    return _svg(
        WIDTH,
        height,
        phrases.ARMS_TITLE,
        _arm_row(0, phrases.THIS_SAMPLE, changes),
        _arms_backdrop(reference, arms),
    )


@lru_cache(maxsize=4)
def _arms_backdrop(reference: Reference, arms: Arms) -> str:
    parts = [
        _arm_row(ARM_ROW * row + 3, phrases.class_label(reference, name), typical)
        for row, (name, typical) in enumerate(arms.typical.items(), 1)
    ]
    step, y = (WIDTH - ARM_LEFT) / len(arms.names), ARM_ROW * (len(parts) + 1) + 5
    return "".join(
        [
            *parts,
            *(_text(ARM_LEFT + (at + 0.7) * step, y, arm, "end", -90) for at, arm in enumerate(arms.names)),
        ]
    )


_SHADES = sample_colorscale(DIVERGING, 41)


def _arm_row(y: float, label: str, changes: Floats) -> str:
    step = (WIDTH - ARM_LEFT) / len(changes)
    shades = np.rint((np.clip(changes / ARM_RANGE, -1, 1) + 1) / 2 * (len(_SHADES) - 1)).astype(int)
    cells = (
        _rectangle(ARM_LEFT + at * step, y, step - 1, ARM_ROW - 2, _SHADES[shade])
        for at, shade in enumerate(shades.tolist())
    )
    return _text(ARM_LEFT - 5, y + 9, label, "end") + "".join(cells)
