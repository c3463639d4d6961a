"""What the import decided about each file."""

import re
from collections.abc import Sequence

from dash import html

from renalmap.analysis.cohort.model import Cohort
from renalmap.components.page import panel


def layout(cohort: Cohort) -> html.Section:
    entries = [
        (name, study.platform, study.decisions) for name, study in cohort.studies.items() if study.decisions
    ]
    if cohort.notes:
        entries.append(("The whole cohort", "", cohort.notes))
    rows = [_row(*entry) for entry in entries]
    return panel(
        "What was decided",
        html.Dl(rows, className="decided") if rows else html.Small("The values are as given."),
    )


def without_options(sentence: str) -> str:
    """The page has a control for each option that a message names."""
    return re.sub(r" \(--[^)]*\)", "", sentence)


def _row(name: str, platform: str, sentences: Sequence[str]) -> html.Div:
    return html.Div([html.Dt([name, html.Small(platform)]), html.Dd(without_options(" ".join(sentences)))])
