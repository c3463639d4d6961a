"""The URL is shared by all pages, so a page names the settings that govern it and have no control on it."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

from dash import ALL, Dash, Input, Output, State, html

from renalmap.analysis.errors import UserError
from renalmap.components.captions import setting_text
from renalmap.components.controls import Query
from renalmap.dashboard.web.query import asked_for
from renalmap.dashboard.web.section import STEPS
from renalmap.library.steps import Step

# The sidebar, the menus of groups and the links to portraits show these.
SHOWN_OTHERWISE = ("classes", "studies", "genes", "preset", "groups", "group")


def carried(steps: Iterable[Step[Any, Any]], query: Query, controlled: Collection[str]) -> dict[str, str]:
    """Each such setting in words, by its name."""
    unseen, found = query.keys() - {*controlled, *SHOWN_OTHERWISE}, dict[str, str]()
    for step in steps:
        fields = step.model.options()
        if names := unseen & fields.keys():
            with suppress(UserError, ValueError):  # then any of them may be what is wrong
                names &= {change.name for change in step.changes(*asked_for(step.model, query))}
        found |= {name: setting_text(str(fields[name].title), query[name]) for name in sorted(names)}
    return found


def register(app: Dash) -> None:
    @app.callback(
        Output("carried", "children"),
        Input("query", "data"),
        State({"section": ALL}, "id"),
        State({"setting": ALL}, "id"),
        State({"slider": ALL}, "id"),
    )
    def show(
        query: Query, sections: list[dict[str, str]], *controls: list[dict[str, str]]
    ) -> list[Any] | None:
        controlled = [name for ids in controls for id in ids for name in id.values()]
        buttons = []
        for name, text in carried((STEPS[id["section"]] for id in sections), query, controlled).items():
            resets: dict[str, Any] = {"data-reset": name}
            buttons.append(
                html.Button(text, className="btn btn-sm btn-light", title="Go back to the default", **resets)
            )
        return ["Set on other pages:", *buttons] if buttons else None
