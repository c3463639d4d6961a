"""The Data page: add a cohort, then check and edit the current one."""

from typing import Any

from dash import Dash, html

from renalmap.analysis.errors import UserError
from renalmap.components.controls import Query
from renalmap.components.page import page, problem
from renalmap.dashboard.pages.data import (
    design,
    downloads,
    duplicates,
    groups,
    importing,
    manage,
    outliers,
    preview,
    projections,
    samples,
)
from renalmap.dashboard.web.query import current_cohort

REVIEW = (design, groups, projections, duplicates, outliers, samples)


def layout(query: Query) -> html.Div:
    upload, *preview = importing.layout(query)
    return page(
        "Data",
        "Add a cohort, then check it before you trust a result.",
        downloads.layout(),
        upload,
        downloads.DOWNLOAD.layout(),
        *preview,
        *_review(query),
    )


def _review(query: Query) -> list[Any]:
    try:
        cohort = current_cohort(query)
    except UserError as error:
        return [manage.layout(query), problem(str(error))]
    return [
        manage.layout(query),
        design.layout(),
        groups.layout(),
        preview.decisions(cohort),
        *projections.layout(query, cohort),
        duplicates.layout(),
        outliers.layout(),
        samples.layout(cohort),
    ]


def register(app: Dash) -> None:
    for part in (downloads, importing, manage, *REVIEW):
        part.register(app)
