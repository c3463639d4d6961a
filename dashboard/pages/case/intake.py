"""From a dropped file, or an example, to cases held in memory for the viewer who dropped it."""

from collections.abc import Sequence
from typing import Any

from dash import ALL, Dash, Input, Output, ctx, dcc, html, no_update, set_props

from renalmap.analysis.case.classify import Case, classify_samples, suitable_references
from renalmap.analysis.case.samples import NewSamples, Sample, read_samples, runs_of_same_genes, samples_of
from renalmap.analysis.demo import EXAMPLE_CASES, example_cases
from renalmap.analysis.reading.files import InputFile
from renalmap.analysis.work import Work
from renalmap.components.page import notes, problem
from renalmap.dashboard.failures import message_for
from renalmap.dashboard.pages.case import library, platform
from renalmap.dashboard.web.uploads import HeldInMemory, uploaded_files
from renalmap.library.store.catalogue import DEMO
from renalmap.library.store.references import SUFFIX, load_reference, readable_references

FILES = "case-files"
BATCH = "case-batch"
_SOURCE = "case-source"


batches: HeldInMemory[list[Case]] = HeldInMemory(
    "This sample is no longer held in memory. Drop its file again.",
    capacity=60_000,
    minutes=60,
    size=lambda cases: len(cases) + 200,
)


def layout() -> html.Div:
    opening = {"example": next(iter(EXAMPLE_CASES))}
    return html.Div(
        [html.Div(id="case-notes"), dcc.Store(id=_SOURCE, data=opening), dcc.Store(id=BATCH)],
        className="case-intake",
    )


def register(app: Dash) -> None:
    @app.callback(
        Output(_SOURCE, "data"),
        Output(platform.CHOSEN, "data", allow_duplicate=True),
        Input(FILES, "data"),
        Input({"case-example": ALL}, "n_clicks"),
        prevent_initial_call=True,
    )
    def choose_source(dropped: list[dict[str, str]], _clicks: list[int]) -> tuple[Any, Any]:
        """Each drop forgets the last one's platform, which could give its probes the wrong genes."""
        if not ctx.triggered[0]["value"]:
            return no_update, no_update
        if ctx.triggered_id != FILES:
            return {"example": ctx.triggered_id["case-example"]}, None
        references = [file for file in dropped if file["name"].endswith(SUFFIX)]
        if references:
            set_props(library.ADOPTED, {"data": references})
        files = [file for file in dropped if file not in references]
        return ({"files": files}, None) if files else (no_update, no_update)

    @app.callback(
        Output(BATCH, "data"),
        Output("case-notes", "children"),
        Output(platform.NEEDED, "data"),
        Input(_SOURCE, "data"),
        Input(library.CHOICE, "value"),
        Input(platform.CHOSEN, "data"),
    )
    def judge(source: dict[str, Any], choice: str, chosen_platform: Any) -> tuple[str | None, Any, Any]:
        """A failure clears the last answer, so that it is never read as this file's."""
        try:
            reading = _read(source, chosen_platform)
            cases, advice = _classify(reading.samples, DEMO if "example" in source else choice)
        except Exception as error:
            return None, problem(message_for(error)), None
        if needed := platform.question(reading, cases, tried=bool(chosen_platform)):
            return None, None, needed
        return batches.put(cases), notes(advice), None


def _read(source: dict[str, Any], chosen_platform: Any) -> NewSamples:
    if "example" in source:
        return NewSamples(samples_of(example_cases()[[source["example"]]]))
    files = [InputFile.from_bytes(*file) for file in uploaded_files(source["files"])]
    return read_samples(files, platform.chosen_files(chosen_platform))


def _classify(samples: Sequence[Sample], choice: str) -> tuple[list[Case], list[str]]:
    """The cases, and any advice. Each sample's own genes pick its reference, whatever it came with."""
    stored = readable_references()
    cases, advice = [], []
    for alike in runs_of_same_genes(samples):
        suitable = suitable_references(stored, alike[0].measured_genes)
        if not suitable:
            library.reveal()
        if choice == library.BEST_FIT:
            reference = suitable[0] if suitable else load_reference(DEMO)
        else:
            reference = load_reference(choice)
        if suitable and reference.version not in {other.version for other in suitable}:
            advice.append(f"The reference {suitable[0].name} fits this file's genes better. Choose it above.")
        cases += classify_samples(reference, alike, Work())
    return cases, list(dict.fromkeys(advice))
