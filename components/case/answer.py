"""The answer as the page shows it: one sentence, its checks, and the lists beside the figures."""

from collections.abc import Sequence

from dash import html

from renalmap.analysis.case.classify import Answer, Case, Evidence, calls_table
from renalmap.analysis.case.reference import Reference
from renalmap.analysis.case.verdict import DISCLAIMER, blind_spots
from renalmap.analysis.panel.calls import PanelCase
from renalmap.analysis.wording import count
from renalmap.components.case.report import NEIGHBOURS_TITLE, checks_of, neighbour_rows, reference_line
from renalmap.components.case.style import EITHER, class_label
from renalmap.components.outputs import Table


def verdict_banner(case: Case | PanelCase) -> html.Div:
    reference, verdict = case.reference, case.verdict
    checks = [
        html.Li(
            [html.B(f"{check.subject}: "), check.finding], className="passed" if check.passed else "failed"
        )
        for check in checks_of(case)
    ]
    badge = html.Span("Simulated reference", className="simulated") if reference.simulated else None
    small_print = f"{reference_line(reference)}. {blind_spots(reference)} "
    return html.Div(
        [
            html.P([case.heading, badge], className="case-name"),
            html.H2(verdict.headline),
            html.P(" ".join(verdict.reasons)),
            html.Ul(checks, className="checks"),
            html.P([small_print, html.B(DISCLAIMER)], className="caption"),
        ],
        className=f"verdict {verdict.confidence}",
        role="status",
    )


def neighbour_list(reference: Reference, evidence: Evidence) -> html.Section | None:
    if not reference.has_samples:
        return None
    rows = [html.Li([label, html.Small(name)]) for name, label in neighbour_rows(reference, evidence)]
    return html.Section([html.H2(NEIGHBOURS_TITLE), html.Ol(rows)], className="panel neighbours")


def _call_label(case: Answer) -> str:
    if not case.verdict.is_call:
        return "No call"
    return EITHER if case.verdict.either else class_label(case.reference, case.verdict.call)


def calls_list(cases: Sequence[Answer]) -> Table:
    data = calls_table(cases).drop(columns=["x", "y", "genes", "tumour_limit"])
    data.insert(4, "tumour_share", data.pop("tumour_share"))
    if all(isinstance(case, PanelCase) for case in cases):
        del data["tumour_share"]
    doubts = [" ".join(case.verdict.reasons) for case in cases]
    data["reason"] = data["reason"].mask(data["confidence"] == "low", doubts)
    data["call"] = list(map(_call_label, cases))
    return Table(
        data,
        count(len(cases), "sample"),
        f"Each sample is judged on its own. {DISCLAIMER}",
        hint="Click a row to see that sample below, or a heading to sort.",
        headers={"probability": "Chance"},
        percent=("probability", "tumour_share"),
        wide=("reason",),
        selects=False,
    )
