"""The pieces that pages are put together from."""

from collections.abc import Sequence
from typing import Any

from dash import dcc, html


def page(title: str, lead: str, *content: Any) -> html.Div:
    header = html.Header([html.H1(title), html.P(lead)], className="page-header span-12")
    return html.Div(
        [header, html.Div(id="carried", className="tools span-12"), *content], className="columns"
    )


def settings_bar(main: Sequence[Any], more: Sequence[Any] = ()) -> html.Div:
    """The controls that matter most, with the rest folded away."""
    rest = folded("More settings", html.Div(list(more), className="control-row"))
    return html.Div(
        [html.Div(list(main), className="control-row"), rest if more else None],
        className="settings-bar span-12",
    )


def panel(title: str, *content: Any, span: int = 12) -> html.Section:
    """A card for anything that is not a figure or a table."""
    return html.Section([html.Header(html.H2(title)), *content], className=f"panel span-{span}")


def heading(title: str, lead: str = "") -> html.Div:
    return html.Div([html.H2(title), html.P(lead)], className="part-heading span-12")


def headline_figures(*figures: tuple[str, str]) -> html.Div:
    """A row of (value, what it is)."""
    tiles = [html.Div([html.Strong(value), html.Span(meaning)]) for value, meaning in figures]
    return html.Div(tiles, className="headline-figures")


def folded(title: str, *content: Any) -> html.Details:
    """What is a click away."""
    return html.Details([html.Summary(title), *content], className="folded")


def button(label: str, id: Any, *, primary: bool = False) -> html.Button:
    return html.Button(label, id=id, className=f"btn btn-sm btn-{'primary' if primary else 'light'}")


def notes(caveats: Sequence[str]) -> html.Ul | None:
    return html.Ul([html.Li(caveat) for caveat in caveats], className="notes") if caveats else None


def problem(message: str) -> html.P:
    return html.P(message, className="problem", role="alert")


def drop_zone(id: str, prompt: str, hint: str = "") -> html.Div:
    """Each drop sets the `data` of the store `id` to a list of {"name", "token"}."""
    attributes: dict[str, Any] = {"data-store": id, "data-prompt": prompt}
    return html.Div(
        [
            html.Strong(prompt),
            html.Small(hint),
            html.Span(className="drop-input", **attributes),
            dcc.Store(id=id),
        ],
        id=f"{id}-zone",
        className="drop-zone",
    )
