"""Import files: drop them, check and override what was decided, then save a cohort, add to one or replace one."""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import dash_bootstrap_components as dbc
from cachetools import TTLCache, cached
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.identifiers import id_kind
from renalmap.analysis.importing.cohort import Import, import_tables, study_of_cels
from renalmap.analysis.importing.naming import says_nothing
from renalmap.analysis.reading.choices import Choices, choices_for
from renalmap.analysis.reading.file_names import file_stem
from renalmap.analysis.reading.formats import DroppedFile, Role
from renalmap.analysis.reading.sheets import read_sheet
from renalmap.analysis.reading.table import RawTable
from renalmap.analysis.work import Work
from renalmap.components.controls import Query
from renalmap.components.page import button, drop_zone, panel
from renalmap.dashboard.pages.data import merging, preview
from renalmap.dashboard.pages.data.preview import Dropped, ImportForm
from renalmap.dashboard.web.action import Action
from renalmap.dashboard.web.query import cohort_name, navigate, notify
from renalmap.dashboard.web.uploads import LARGEST_UPLOAD, uploaded_files
from renalmap.library.chips import cel_summariser
from renalmap.library.store.catalogue import DEMO, cohort_names
from renalmap.library.store.cohorts import (
    check_name_is_free,
    grow_cohort,
    load_cohort,
    load_whole,
    save_cohort,
)
from renalmap.library.store.platforms import StoredPlatforms

READ, SAVE = Action("import-read"), Action("import-saving")
ZONE = "import-drop"
NEW, ADD, REPLACE = "new", "add", "replace"
MODES = {NEW: "A new cohort", ADD: "An addition to", REPLACE: "A replacement for"}
_BUTTONS = {NEW: "Save cohort", ADD: "Add to cohort", REPLACE: "Replace cohort"}
_LARGEST_SHEET, _MOST_SHEET_COLUMNS = 1_000_000, 100

# By token, so that guessing a file's role, each preview and saving share one parse.
_parsed: TTLCache[str, DroppedFile] = TTLCache(2 * LARGEST_UPLOAD, 15 * 60, getsizeof=lambda file: file.size)
_parsed_lock = threading.Lock()


def layout(query: Query) -> list[Any]:
    zone = drop_zone(
        ZONE,
        "Drop files here, or click to choose",
        "A table, GEO, GCT, RNA-seq, RCC or CEL files, and any sample sheets, for a new cohort or to add to one",
    )
    label = dcc.Dropdown(id="import-label", placeholder="Automatic", searchable=False)
    stored = [name for name in cohort_names() if name != DEMO]
    current = next((name for name in stored if name.casefold() == cohort_name(query).casefold()), None)
    mode = dcc.Dropdown(MODES, NEW, id="import-mode", clearable=False, searchable=False, disabled=not stored)
    target = dcc.Dropdown(stored, current or next(iter(stored), None), id="import-target", clearable=False)
    name = dbc.Input(id="import-name", placeholder="Type a name", size="sm", maxLength=64)
    saving = [
        preview.control("Labels are in", label),
        preview.control("Save as", mode),
        html.Div(preview.control("Cohort name", name), id="import-naming"),
        html.Div(preview.control("Cohort", target), id="import-targeting", hidden=True),
        html.Div(
            [button("Discard", "import-discard"), button("Save cohort", "import-save", primary=True)],
            className="tools",
        ),
    ]
    check = panel(
        "Check before saving",
        html.Div(id="import-list"),
        html.Div(id="import-overrides"),
        READ.layout(),
        html.Div(id="import-result"),
        html.Div(saving, className="import-saving"),
        SAVE.layout(),
        dcc.Store(id="import-files", data=[]),
        dcc.Store(id="import-form"),
    )
    own = panel("Import your own files", zone, merging.layout(stored), span=6)
    return [own, html.Div(check, id="import-preview", hidden=True)]


def _changed_files(dropped: Dropped | None, roles: list[str], files: Dropped, target: str | None) -> Dropped:
    """A file of a name that is listed already takes its place."""
    trigger = ctx.triggered_id
    if trigger == "import-discard":
        _forget(files)
        return []
    if trigger == ZONE:
        new = [
            {**file, "role": _role(_opened(file), target), "affymetrix": _opened(file).affymetrix}
            for file in dropped or []
        ]
        kept = [file for file in files if file["name"] not in {each["name"] for each in new}]
        if len(kept) < len(files):
            notify("A file of the same name was listed already. The new one has replaced it.")
        return kept + new
    shown = preview.listed(files)
    if len(shown) != len(roles):
        return files
    chosen = {file["token"]: role for group, role in zip(shown, roles, strict=True) for file in group}
    return [
        {**file, "role": chosen[file["token"]]} for file in files if chosen[file["token"]] != preview.REMOVE
    ]


def _role(dropped: DroppedFile, target: str | None) -> Role:
    """A sheet of ages and stages could be values, but for naming the cohort's samples and no genes."""
    role = dropped.guess_role()
    if target and role != "sheet" and not dropped.affymetrix and dropped.size <= _LARGEST_SHEET:
        with suppress(UserError):
            columns = read_sheet(dropped.file, load_cohort(target).samples.index.tolist())[0].columns
            if len(columns) <= _MOST_SHEET_COLUMNS and id_kind(columns.to_numpy(object)) == "other":
                return "sheet"
    return role


def _has_sheet(files: Dropped) -> bool:
    return any(file["role"] == "sheet" for file in files)


def _only_sheets(files: Dropped) -> bool:
    return {file["role"] for file in files} == {"sheet"}


def _suggested_name(files: Dropped) -> str:
    values = [file["name"] for file in files if file["role"] == "values"]
    if len(values) != 1 or says_nothing(stem := file_stem(values[0])):
        return ""
    return re.sub(r"[^\w.+-]+", "-", stem.removesuffix("_RAW"))[:40].strip("-._")


@cached(_parsed, key=lambda file: file["token"], lock=_parsed_lock)
def _opened(file: dict[str, str]) -> DroppedFile:
    return DroppedFile(*uploaded_files([file])[0])


def _forget(files: Dropped) -> None:
    with _parsed_lock:
        for file in files:
            _parsed.pop(file["token"], None)


def _import(form: ImportForm, name: str, work: Work, onto: Cohort | None = None) -> Import:
    values, sheets, platforms = (
        [_opened(file) for file in form["files"] if file["role"] == role]
        for role in ("values", "sheet", "platform")
    )
    choices = {file: Choices(**fields) for file, fields in form["choices"].items()}
    work.report("Reading the files")

    def tables(dropped: DroppedFile) -> Iterator[RawTable]:
        yield from dropped.tables(choices_for(choices, dropped.file.name))

    summariser = cel_summariser(work)
    others = summariser.take_packages(each.file for each in platforms)
    arrays = [file for file in form["files"] if file["affymetrix"]], form["choices"]
    return import_tables(
        name,
        summariser.with_cels(map(tables, values), study_of_cels(name, onto), choices, key=arrays),
        sheet=[each.file for each in sheets],
        label=form["label"],
        platforms=[each.platform for each in platforms if each.file in others],
        known=StoredPlatforms(),
        onto=onto,
    )


def _begin_reading(form: ImportForm, name: str | None) -> Callable[[Work], tuple[Any, ...]]:
    def read(work: Work) -> tuple[Any, ...]:
        if form["mode"] == ADD:
            before = load_whole(form["target"])
            return form, *preview.growth(before, _import(form, before.name, work, before))
        if form["mode"] == REPLACE:
            return form, *preview.replacement(_import(form, form["target"], work))
        return form, _import(form, (name or "").strip() or "new cohort", work)

    return read


def _begin_saving(
    _clicks: int, _submits: int, form: ImportForm, typed: str | None
) -> Callable[[Work], tuple[str, str]]:
    name, overwrite = (typed or "").strip() if form["mode"] == NEW else form["target"], form["mode"] != NEW
    if not name:
        raise UserError("Type a name for the cohort first.")
    check_name_is_free(name, overwrite=overwrite)

    def save(work: Work) -> tuple[str, str]:
        def read(onto: Cohort | None = None) -> Cohort:
            cohort = _import(form, name, work, onto).cohort
            work.report("Saving")
            return cohort

        if form["mode"] == ADD:
            grow_cohort(name, read)
            lost: tuple[str, ...] = ()
        else:
            lost = save_cohort(read(), overwrite=overwrite).lost
        _forget(form["files"])
        return name, " ".join([f"{name} is saved.", *lost, "Check it below."])

    return save


def _saved(saved: tuple[str, str]) -> None:
    name, message = saved
    notify(message)
    navigate(cohort=name)


def register(app: Dash) -> None:
    merging.register(app)

    @app.callback(
        Output("import-files", "data"),
        Output("import-list", "children"),
        Output("import-overrides", "children"),
        Output("import-preview", "hidden"),
        Output("import-name", "value"),
        Output("import-label", "value"),
        Output("import-label", "placeholder", allow_duplicate=True),
        Output("import-mode", "value"),
        Input(ZONE, "data"),
        Input({"import-role": ALL}, "value"),
        Input("import-discard", "n_clicks"),
        State("import-files", "data"),
        State("import-name", "value"),
        State("import-form", "data"),
        State("import-target", "value"),
        prevent_initial_call=True,
    )
    def list_files(
        dropped: Dropped | None,
        roles: list[str],
        _clicks: int,
        before: Dropped,
        name: str | None,
        form: ImportForm | None,
        target: str | None,
    ) -> Any:
        files = _changed_files(dropped, roles, before, target)
        if files == before:
            return no_update
        name = name if files and name and name != _suggested_name(before) else _suggested_name(files)
        overrides = preview.overrides(files, form["choices"] if form and before else {})
        mode: Any = no_update
        if target and _only_sheets(files):
            mode = ADD
        elif not files or _only_sheets(before):
            mode = NEW
        # The chosen column stays, unless the files that could hold it have gone.
        label = no_update if files and _has_sheet(files) >= _has_sheet(before) else None
        return files, preview.file_list(files), overrides, not files, name, label, "Automatic", mode

    @app.callback(
        Output("import-naming", "hidden"),
        Output("import-targeting", "hidden"),
        Output("import-save", "children"),
        Input("import-mode", "value"),
        prevent_initial_call=True,
    )
    def follow_mode(mode: str) -> tuple[bool, bool, str]:
        return mode != NEW, mode == NEW, _BUTTONS[mode]

    @app.callback(
        Output("import-form", "data"),
        Input("import-files", "data"),
        Input("import-label", "value"),
        Input("import-mode", "value"),
        Input("import-target", "value"),
        Input(preview.EVERY_OVERRIDE, "value"),
        State(preview.EVERY_OVERRIDE, "id"),
        State("import-form", "data"),
        prevent_initial_call=True,
    )
    def gather(
        files: Dropped,
        label: str | None,
        mode: str,
        target: str | None,
        values: list[Any],
        ids: list[dict[str, str]],
        last: ImportForm | None,
    ) -> Any:
        choices: dict[str, dict[str, Any]] = {}
        for control, value in zip(ids, values, strict=True):
            if value:
                choices.setdefault(control["file"], {})[control["choice"]] = value
        form = {"files": files, "label": label, "choices": choices, "mode": mode, "target": target}
        return form if files and form != last else no_update

    READ.register(
        app,
        [Input("import-form", "data"), State("import-name", "value")],
        _begin_reading,
        lambda read: preview.show(*read),
        preview.OUTPUTS,
    )
    saves = Input("import-save", "n_clicks"), Input("import-name", "n_submit")
    what = State("import-form", "data"), State("import-name", "value")
    SAVE.register(app, [*saves, *what], _begin_saving, _saved)
