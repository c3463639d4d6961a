"""Controls for settings. Label, help, range and default come from the model; the value lives in the URL."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import dash_bootstrap_components as dbc
import numpy as np
from dash import dcc, html

from renalmap.analysis.settings import Settings

Query = Mapping[str, str | list[str]]
Options = Sequence[str] | Mapping[str, str]  # values, or values to their labels


@dataclass(frozen=True)
class Controls:
    """Builds the controls of one settings model, showing the values in the query."""

    model: type[Settings]
    query: Query

    def slider(self, name: str, stops: Sequence[float | str] = (), *, step: float = 1) -> html.Div:
        """Over the model's whole range and its keywords, or over the given stops."""
        places = list(stops) or self._stops(name, step)
        value = _as_stop(self._value(name))
        if value not in places and not isinstance(value, str):
            places.insert(sum(_comes_before(place, value) for place in places), value)
        slider = dcc.Slider(
            id={"slider": name},
            min=0,
            max=len(places) - 1,
            step=1,
            value=places.index(value) if value in places else 0,
            marks=None,
            allow_direct_input=False,
        )
        readout = html.Output(
            id=f"{name}-readout", children=f"{value:g}" if isinstance(value, float) else value
        )
        return self._frame(name, slider, readout, stops=places)

    def choice(
        self,
        name: str,
        options: Options = (),
        *,
        default: str | None = None,
        lookup: bool = False,
        resets: Sequence[str] = (),
        unless: str = "",
    ) -> html.Div:
        """One of the model's keywords, or of the given options.

        With `lookup`, whatever is typed into its search can be chosen too. A choice removes the settings `resets`.
        While the setting `unless` overrules it, the menu is blank.
        """
        value = "" if self.query.get(unless) else str(self._value(name, default))
        listed = _listed(options or self._keywords(name), [value])
        dropdown = dcc.Dropdown(
            listed, value, id={"setting": name}, clearable=False, searchable=lookup or len(listed) > 10
        )
        resets = [*resets, unless] if unless else resets
        return self._frame(name, dropdown, default=default, lookup=lookup, resets=resets, unless=unless)

    def choices(self, name: str, options: Options, *, placeholder: str = "All") -> html.Div:
        value = self._value(name)
        chosen = [value] if isinstance(value, str) else list(value)
        dropdown = dcc.Dropdown(
            _listed(options, chosen),
            chosen,
            id={"setting": name},
            multi=True,
            placeholder=placeholder,
            searchable=len(options) > 10,
        )
        return self._frame(name, dropdown, many=True)

    def text(self, name: str, *, placeholder: str = "") -> html.Div:
        """For a typed word or number; a list setting takes words separated by spaces or commas."""
        value = self._value(name)
        many = self._schema(name).get("type") == "array"
        shown = " ".join(value) if isinstance(value, list | tuple) else str(value)
        box = dbc.Input(id={"setting": name}, value=shown, placeholder=placeholder, debounce=True, size="sm")
        return self._frame(name, box, many=many, words=many)

    def switch(
        self, name: str, *, on: str = "true", off: str = "false", resets: Sequence[str] = ()
    ) -> html.Div:
        is_on = str(self._value(name)).lower() == on
        return self._frame(
            name, None, dbc.Switch(id={"setting": name}, value=is_on), states=[off, on], resets=resets
        )

    def _frame(
        self, name: str, control: Any, beside_label: Any = None, default: Any = None, **kind: Any
    ) -> html.Div:
        schema = self._schema(name)
        defaults = {preset: self._default(name, preset, default) for preset in ("default", "paper")}
        wiring: dict[str, Any] = {
            "data-setting": name,
            "data-control": json.dumps({"defaults": defaults, **kind}),
            "aria-label": schema["title"],
        }
        label = html.Div([html.Span(schema["title"]), beside_label], className="control-label")
        help_line = html.Small(schema.get("description"))
        return html.Div([label, control, help_line], className="control", role="group", **wiring)

    def _schema(self, name: str) -> dict[str, Any]:
        return _properties(self.model)[name]

    def _default(self, name: str, preset: object, given: Any) -> Any:
        default = self._schema(name).get("default", "") if given is None else given
        return paper_values(self.model).get(name, default) if preset == "paper" else default

    def _value(self, name: str, default: Any = None) -> Any:
        return self.query.get(name, self._default(name, self.query.get("preset"), default))

    def _alternatives(self, name: str) -> list[dict[str, Any]]:
        return self._schema(name).get("anyOf", [self._schema(name)])

    def _keywords(self, name: str) -> list[str]:
        kinds = self._alternatives(name)
        return [
            word for kind in kinds for word in kind.get("enum", [kind["const"]] if "const" in kind else [])
        ]

    def _stops(self, name: str, step: float) -> list[float | str]:
        limits = next(kind for kind in self._alternatives(name) if "maximum" in kind)
        numbers = np.arange(limits["minimum"], limits["maximum"] + step / 2, step).round(6).tolist()
        return [*self._keywords(name), *numbers]


@cache
def _properties(model: type[Settings]) -> dict[str, Any]:
    return model.flat_model().model_json_schema()["properties"]


@cache
def paper_values(model: type[Settings]) -> dict[str, Any]:
    return {
        name: value for part in model.parts().values() for name, value in paper_values(part).items()
    } | model.PAPER


def _as_stop(value: Any) -> float | str:
    try:
        return float(value)
    except (TypeError, ValueError):
        return str(value)


def _comes_before(place: float | str, value: float) -> bool:
    return place != "all" if isinstance(place, str) else place < value


def _listed(options: Options, chosen: list[str]) -> list[Any]:
    """A link's value is listed even if unknown: the dropdown would drop it and show some other result."""
    labels = dict(options) if isinstance(options, Mapping) else {option: option for option in options}
    labels |= {value: value for value in chosen if value and value not in labels}
    return [{"value": value, "label": label} for value, label in labels.items()]
