"""The New sample page. It keeps nothing in the URL or the cache: a case lives in memory, under a token."""

from dash import Dash, html

from renalmap.analysis.demo import EXAMPLE_CASES
from renalmap.components.controls import Query
from renalmap.components.page import drop_zone, page
from renalmap.dashboard.pages.case import intake, library, platform, results


def layout(query: Query) -> html.Div:
    examples = [
        html.Button(name.removeprefix("Simulated "), id={"case-example": name}, className="card-action")
        for name in EXAMPLE_CASES
    ]
    drop = [
        drop_zone(
            intake.FILES,
            "Drop a sample's expression file here, or click to choose one",
            "RNA-seq, array or NanoString; one sample or many. It is never saved.",
        ),
        html.Div([html.Small("Or try a simulated example:"), *examples], className="examples"),
    ]
    return page(
        "New sample",
        "Where does this tumour fall among samples with a known diagnosis?",
        html.Div(drop, className="case-drop span-7"),
        library.chooser(),
        library.manager(query),
        platform.layout(),
        intake.layout(),
        results.layout(),
    )


def register(app: Dash) -> None:
    for part in (library, platform, intake, results):
        part.register(app)
