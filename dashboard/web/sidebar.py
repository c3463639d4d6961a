"""The sidebar: the pages, and the cohort, filter and gene set that they all share."""

from typing import Any

from dash import html
from pydantic import Field

from renalmap.analysis.errors import UserError
from renalmap.analysis.settings import Selection, Settings
from renalmap.components.controls import Controls, Query
from renalmap.dashboard.web.query import current_cohort
from renalmap.library.store.catalogue import DEMO, cohort_names
from renalmap.library.store.signatures import signature_names


class _Sidebar(Settings):
    selection: Selection
    cohort: str = Field(DEMO, title="Cohort")


def sidebar(titles: dict[str, str], path: str, query: Query) -> list[Any]:
    links = [
        html.A(title, href=address, className="page-link-item" + (" current" if address == path else ""))
        for address, title in titles.items()
    ]
    controls = Controls(_Sidebar, query)
    return [
        html.Div([html.Img(src="/assets/logo.svg", alt=""), "RenalMap"], className="brand"),
        html.Nav(links),
        html.Div([controls.choice("cohort", cohort_names()), *_selection(controls)], className="selection"),
    ]


def _selection(controls: Controls) -> list[Any]:
    try:
        cohort = current_cohort(controls.query)
    except UserError:
        return []  # the page says what is wrong
    size = f"{len(cohort.samples) - len(cohort.excluded):,} samples, {len(cohort.genes):,} genes"
    badge = html.Span("Simulated", className="simulated") if cohort.simulated else None
    gene_sets = {"all": "All genes"} | {
        name: "COGS" if name == "cogs" else name for name in signature_names()
    }
    return [
        html.P([size, badge], className="cohort-size"),
        controls.choices("classes", cohort.classes) if cohort.classes else None,
        controls.choices("studies", list(cohort.studies)) if len(cohort.studies) > 1 else None,
        controls.choice("genes", gene_sets),
        controls.switch("preset", on="paper", off="default"),
    ]
