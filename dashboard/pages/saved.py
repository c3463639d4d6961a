"""The controls that keep a signature, and that delete something kept."""

from collections.abc import Callable
from dataclasses import dataclass

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, dcc, html

from renalmap.analysis.signature.model import Signature
from renalmap.analysis.wording import count
from renalmap.analysis.work import Work
from renalmap.components.controls import Query
from renalmap.dashboard.web.jobs import current_jobs
from renalmap.dashboard.web.query import navigate, notify, update_query
from renalmap.library.store.signatures import save_signature


@dataclass(frozen=True)
class SignatureSaver:
    id: str
    signature: Callable[[Query, Work], Signature]  # the one on the page

    def layout(self) -> list[dbc.Input | html.Button]:
        return [
            dbc.Input(id=f"{self.id}-name", placeholder="Name", size="sm"),
            html.Button("Save as a gene set", id=f"{self.id}-save", className="btn btn-sm btn-primary"),
        ]

    def register(self, app: Dash) -> None:
        @app.callback(
            Input(f"{self.id}-save", "n_clicks"),
            Input(f"{self.id}-name", "n_submit"),
            State(f"{self.id}-name", "value"),
            State("query", "data"),
            prevent_initial_call=True,
        )
        def save(_clicks: int, _submits: int, name: str | None, query: Query) -> None:
            signature = self.signature(query, current_jobs().runtime.work()).named(name or "")
            save_signature(signature)
            notify(f"Saved {count(len(signature.genes), 'gene')} as '{signature.name}', under Gene set.")
            update_query()


@dataclass(frozen=True)
class Deleter:
    """A button that shows while a setting names something saved."""

    id: str
    setting: str
    saved_names: Callable[[], list[str]]
    delete: Callable[[str], None]

    def layout(self) -> html.Div:
        button = html.Button(id=f"{self.id}-button", className="btn btn-sm btn-light")
        return html.Div(dcc.ConfirmDialogProvider(button, id=f"{self.id}-ask"), id=self.id, hidden=True)

    def register(self, app: Dash) -> None:
        @app.callback(
            Output(self.id, "hidden"),
            Output(f"{self.id}-button", "children"),
            Output(f"{self.id}-ask", "message"),
            Input("query", "data"),
        )
        def offer(query: Query) -> tuple[bool, str, str]:
            name = self._chosen(query)
            return not name, f"Delete {name}", f"Delete '{name}'? This cannot be undone."

        @app.callback(
            Input(f"{self.id}-ask", "submit_n_clicks"), State("query", "data"), prevent_initial_call=True
        )
        def delete(clicks: int | None, query: Query) -> None:
            if clicks and (name := self._chosen(query)):
                self.delete(name)
                navigate(None, **{self.setting: None})

    def _chosen(self, query: Query) -> str:
        asked = str(query.get(self.setting, "")).casefold()
        return next((name for name in self.saved_names() if name.casefold() == asked), "")
