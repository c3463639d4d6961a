"""What an import shows before it is saved: the files, the overrides, and the cohort that they give."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import dash_bootstrap_components as dbc
from dash import ALL, Output, dcc, html, set_props

from renalmap.analysis.cohort.labels import class_sizes
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.importing.cohort import FileDecisions, Import, duplicate_note, news
from renalmap.analysis.importing.growing import genes_lost
from renalmap.analysis.reading.choices import EVERY_FILE, Choices
from renalmap.analysis.reading.sheets import NO_LABELS
from renalmap.analysis.wording import count, listing
from renalmap.components.page import notes, panel
from renalmap.library.store.cohorts import as_replacement

Dropped = list[dict[str, str]]  # the name, token and role of each file, and what it has of Affymetrix's
ImportForm = dict[str, Any]  # the files, the overrides by file, the label column, and how and where to save

REMOVE = "remove"
MOST_LISTED = 6
ROLES = {"values": "Values", "sheet": "Sample sheet", "platform": "Platform", REMOVE: "Remove"}
OPTIONS = {
    "genes_in": {"rows": "Rows", "columns": "Columns"},
    "ids": {"symbol": "Symbols", "entrez": "Entrez", "ensembl": "Ensembl", "other": "Other"},
    "species": {"human": "Human", "mouse": "Mouse"},
    "scale": {
        "log2": "log2",
        "linear": "Linear",
        "counts": "Counts",
        "nanostring": "NanoString",
        "ratio": "Log ratios",
    },
    "decimal": {"point": "Point: 1.5", "comma": "Comma: 1,5"},
    "summarise": {"gcrma": "GC-RMA", "rma": "RMA"},
}
_FOR_CELS = ("summarise", "species", "set_aside", "part")
EVERY_OVERRIDE = {"choice": ALL, "file": ALL}
OUTPUTS = [
    Output("import-result", "children"),
    Output("import-label", "options"),
    Output("import-label", "placeholder"),
]
_CORNER = 6


def listed(files: Dropped) -> list[Dropped]:
    """The rows of the list. A crowd of value files shares one, as do CEL files, which are summarised together."""
    values = [file for file in files if file["role"] == "values"]
    is_crowd = len(values) > MOST_LISTED or sum(map(_has_cels, values)) > 1
    rows = [values] if is_crowd else [[file] for file in values]
    return rows + [[file] for file in files if file["role"] != "values"]


def _has_cels(file: dict[str, str]) -> bool:
    return file["affymetrix"] == "cels"


def _title(files: Dropped) -> str:
    return files[0]["name"] + (f" and {count(len(files) - 1, 'more file')}" if files[1:] else "")


def file_list(files: Dropped) -> list[html.Div]:
    def row(number: int, group: Dropped) -> html.Div:
        role = dcc.Dropdown(
            ROLES,
            group[0]["role"],
            id={"import-role": number},
            placeholder=_title(group),
            clearable=False,
            searchable=False,
        )
        return html.Div([html.Span(_title(group), title=_title(group)), role])

    return [row(number, group) for number, group in enumerate(listed(files))]


def control(title: str, field: Any, explanation: str = "") -> html.Div:
    label = html.Div(title, className="control-label")
    attributes: dict[str, Any] = {"aria-label": title}
    return html.Div([label, field], className="control", role="group", title=explanation, **attributes)


def _overridable(files: Dropped) -> dict[str, Dropped]:
    """The files of each row of overrides, by the name that it applies to."""
    rows = [group for group in listed(files) if group[0]["role"] == "values"]
    return {EVERY_FILE if group[1:] else group[0]["name"]: group for group in rows}


def _choices_of(files: Dropped) -> list[str]:
    if all(map(_has_cels, files)):
        return list(_FOR_CELS)
    return [name for name in Choices.model_fields if name != "summarise" or any(map(_has_cels, files))]


def overrides(files: Dropped, chosen: dict[str, dict[str, Any]]) -> list[html.Div]:
    def row(file: str, group: Dropped) -> html.Div:
        fields = [_override(file, name, chosen.get(file, {}).get(name), group) for name in _choices_of(group)]
        return html.Div([html.H3(_title(group)), html.Div(fields, className="control-row")])

    return [row(file, group) for file, group in _overridable(files).items()]


def _override(file: str, name: str, value: Any, files: Dropped) -> html.Div:
    id = {"choice": name, "file": file}
    field: Any
    if name in OPTIONS:
        usual = "GC-RMA if possible" if name == "summarise" else "Automatic"
        field = dcc.Dropdown(OPTIONS[name], value, id=id, placeholder=usual, searchable=False)
    elif name == "part":
        field = dbc.Input(id=id, value=value, placeholder="Automatic", debounce=True, size="sm")
    else:
        field = dcc.Dropdown(value or [], value, id=id, placeholder="None", multi=True)
    about = Choices.model_fields[name]
    title = "Chip" if name == "part" and all(map(_has_cels, files)) else str(about.title)
    return control(title, field, str(about.description))


def growth(before: Cohort, result: Import) -> tuple[Import, list[Any]]:
    """The import with only what is new in it, and what it does to the stored cohort."""
    after = news(result.cohort, before)
    gains = {
        "sample": len(after.samples) - len(before.samples),
        "gene": len(after.genes.difference(before.genes)),
        "column": len(after.samples.columns.difference(before.samples.columns)),
    }
    words = listing(count(number, kind) for kind, number in gains.items() if number)
    lost = genes_lost(before, after)
    after = replace(after, notes=tuple(note for note in after.notes if note not in lost))
    return replace(result, cohort=after), [
        html.P(f"{before.name} gains {words or 'no sample or column'}."),
        notes(lost),
    ]


def replacement(result: Import) -> tuple[Import, list[Any]]:
    saved = as_replacement(result.cohort)
    kept = (
        saved.kept if saved.sentences else [f"Replacing {saved.cohort.name} loses no sample, gene or edit."]
    )
    return replace(result, cohort=saved.cohort), [*map(html.P, kept), notes(saved.lost)]


def show(form: ImportForm, result: Import, consequences: Sequence[Any] = ()) -> list[Any]:
    """The values of OUTPUTS. `consequences` are those for a stored cohort."""
    cohort = result.cohort
    for file, group in _overridable(form["files"]).items():
        files = [each for each in result.files if file in (EVERY_FILE, each.file)] or result.files
        _show_in_controls(file, list(files), form["choices"].get(file, {}), _choices_of(group))
    studies = count(len(set(cohort.sample_studies)), "study", "studies")
    size = f"{count(len(cohort.samples), 'sample')} and {count(len(cohort.genes), 'gene')} in {studies}"
    headline = html.P([html.Strong(size), f": {class_sizes(cohort.labels)}."])
    content = [headline, *consequences, notes(duplicate_note(cohort)), decisions(cohort), _corner(cohort)]
    if not result.files:  # a sheet alone changes no values
        content = [headline, *consequences, decisions(cohort) if cohort.notes else None]
    none = "No labels" if result.files else "No new labels"
    columns = [{"value": name, "label": name} for name in result.columns]
    return [content, [*columns, {"value": NO_LABELS, "label": none}], result.label or none]


def _show_in_controls(
    file: str, files: list[FileDecisions], chosen: dict[str, Any], shown: list[str]
) -> None:
    """An override that is left empty shows what was decided."""
    decided: dict[str, set[str]] = {
        "genes_in": {"columns" if each.transposed else "rows" for each in files},
        "ids": {each.ids for each in files},
        "scale": {each.scale for each in files},
    }
    for name in decided.keys() & shown:
        found = decided[name]
        words = OPTIONS[name][found.pop()] if len(found) == 1 else "Automatic"
        set_props({"choice": name, "file": file}, {"placeholder": words})
    offered = {
        "set_aside": [column for each in files for column in each.columns],
        "keep": [column for each in files for column in each.set_aside],
    }
    for name in offered.keys() & shown:
        set_props(
            {"choice": name, "file": file},
            {"options": list(dict.fromkeys([*chosen.get(name, []), *offered[name]]))},
        )


def _corner(cohort: Cohort) -> html.Table:
    header = html.Tr([html.Th(name, title=name) for name in ("log2", *cohort.sample_names[:_CORNER])])
    rows = [
        html.Tr([html.Th(gene), *(html.Td(f"{value:.2f}") for value in values[:_CORNER])])
        for gene, values in zip(cohort.genes[:3], cohort.values, strict=False)
    ]
    return html.Table([html.Thead(header), html.Tbody(rows)], className="import-corner")


def decisions(cohort: Cohort) -> html.Section:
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


def _row(name: str, platform: str, sentences: Sequence[str]) -> html.Div:
    decided = re.sub(r" \(--[^)]*\)", "", " ".join(sentences))  # cohorts of format 1 stored flags in these
    return html.Div([html.Dt([name, html.Small(platform)]), html.Dd(decided)])
