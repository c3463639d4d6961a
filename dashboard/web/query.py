"""Read settings from the URL's query, and steer the browser from a callback."""

import uuid
from typing import Any, TypeVar, get_origin

from dash import set_props

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.settings import Settings
from renalmap.components.controls import Query
from renalmap.library.gathering import gather_inputs
from renalmap.library.store.catalogue import DEMO
from renalmap.library.store.cohorts import load_cohort

Model = TypeVar("Model", bound=Settings)


def read_settings(model: type[Model], query: Query) -> Model:
    """The query is shared by all pages, so each model takes just the names that it knows."""
    given = {name: query[name] for name in model.options() if name in query}
    many = [name for name in given if get_origin(model.options()[name].annotation) is tuple]
    return model.of(**given | {name: [given[name]] for name in many if isinstance(given[name], str)})


def cohort_name(query: Query) -> str:
    return str(query.get("cohort", DEMO))


def current_cohort(query: Query) -> Cohort:
    return load_cohort(cohort_name(query))


def asked_for(model: type[Model], query: Query) -> tuple[Inputs, Model]:
    options = read_settings(model, query)
    return gather_inputs(cohort_name(query), options), options


def update_query(**changes: Any) -> None:
    """Change settings (None removes one), then bring the sidebar and the results up to date."""
    _instruct(changes=changes)


def navigate(path: str | None = None, **changes: Any) -> None:
    """Draw a page afresh, by default this one. A new `cohort` drops the other settings."""
    _instruct(changes=changes, path=path, redraw=True)


def notify(message: str, *, is_problem: bool = False) -> None:
    set_props("notice", {"data": {"message": message, "isProblem": is_problem, "nonce": uuid.uuid4().hex}})


def _instruct(**instruction: Any) -> None:
    set_props("instruction", {"data": instruction | {"nonce": uuid.uuid4().hex}})
