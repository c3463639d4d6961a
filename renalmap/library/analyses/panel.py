"""A panel: a few genes, and a locked rule that needs only those."""

from dataclasses import replace
from functools import partial
from typing import Any

from renalmap.analysis.case.verdict import blind_spots
from renalmap.analysis.cohort.labels import no_call_name
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.panel.design import PanelResult, run_panel
from renalmap.analysis.panel.model import write_panel
from renalmap.analysis.panel.settings import PanelOptions, PanelSettings
from renalmap.analysis.wording import listing
from renalmap.analysis.work import Work
from renalmap.components.captions import captioned
from renalmap.components.outputs import Outputs
from renalmap.components.panel import design
from renalmap.library.analyses.case import frozen_result
from renalmap.library.result import Result
from renalmap.library.steps import Step
from renalmap.library.store.home import stored_name
from renalmap.library.store.references import SUFFIX

WORKBOOK = "calculator.xlsx"


def _show(result: PanelResult, inputs: Inputs, *_: object) -> Outputs[PanelResult]:
    panel = result.panel

    def workbook() -> list[bytes]:
        from renalmap.components.panel.workbook import rule_workbook

        return [rule_workbook(panel)]

    accuracies = {"accuracy-by-size": result.by_size, "accuracy-by-tumour-share": result.by_tumour_share}
    return Outputs(
        result,
        panel.caveats,
        headline=design.key_figures(result),
        lines=[
            f"{panel.name}, version {panel.version}: {panel.summary}",
            f"Markers: {listing(panel.rule.markers, 50)}. Housekeepers: {listing(panel.rule.housekeepers)}.",
        ],
        tables={
            "panel": design.gene_table(panel),
            "rule": design.rule_table(panel),
            "held-out": result.held_out.replace(
                {"call": {"": no_call_name(inputs.cohort.classes)}}
            ).reset_index(),
            **{name: table for name, table in accuracies.items() if not table.empty},
        },
        figures={
            "accuracy-by-size": partial(design.size_chart, result),
            "accuracy-by-tumour-share": partial(design.share_chart, result),
            "held-out": partial(design.calls_chart, result),
        },
        listings={"rule": partial(design.rule_listing, panel)},
        files={WORKBOOK: workbook},
    )


def _in_force(options: PanelOptions) -> PanelSettings:
    """No correction applies to a panel."""
    return options.settings.changed(correction="none", reference_study="")


PANEL = Step(PanelOptions, run_panel, _in_force, _show, on_disk=False)


def build_panel(name: str, inputs: Inputs, settings: PanelSettings, work: Work) -> Result:
    result = run_panel(inputs, settings, work)
    panel = replace(result.panel, name=name)
    options = PanelOptions.of(design=settings.design, panel_size=settings.size, preset=settings.preset)
    shown: Outputs[Any] = captioned(
        _show(replace(result, panel=panel), inputs), PANEL.changes(inputs, options)
    )
    outputs = replace(
        shown,
        result=panel,
        caveats=[*shown.caveats, blind_spots(panel)],
        resolved=settings.flat(),
        files={**shown.files, f"{stored_name(name)}{SUFFIX}": lambda: [write_panel(panel)]},
    )
    return frozen_result("panel", outputs, inputs, settings)
