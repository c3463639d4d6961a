"""Test every gene for a difference between two groups, allowing for study."""

from dataclasses import dataclass

import pandas as pd

from renalmap.analysis.arrays import Floats
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.design import Design
from renalmap.analysis.markers.moderated import moderated_t
from renalmap.analysis.markers.planning import Plan, plan_contrast
from renalmap.analysis.markers.settings import ContrastSettings
from renalmap.analysis.markers.values import gene_rows, tested_values
from renalmap.analysis.work import Work


@dataclass(frozen=True)
class ContrastResult:
    table: pd.DataFrame  # indexed by gene, in the cohort's order: log_fc (A minus B), t, p, p_adj, mean
    groups: tuple[str, str]
    sizes: tuple[int, int]
    circular: bool  # the groups, or the genes on offer, already came from these samples
    settings: ContrastSettings
    caveats: tuple[str, ...]


def run_contrast(inputs: Inputs, settings: ContrastSettings, work: Work) -> ContrastResult:
    plan = remembered_plan(inputs, settings, work)
    work.report("Testing every gene")
    design, rows = plan.design, gene_rows(inputs)
    values = tested_values(inputs.cohort.values, rows, design, plan.settings)
    table = compare(values, design, plan.settings).set_axis(inputs.cohort.genes[rows])
    return ContrastResult(table, design.groups, design.sizes(), plan.circular, plan.settings, plan.caveats)


def remembered_plan(inputs: Inputs, settings: ContrastSettings, work: Work) -> Plan:
    key = "contrast plan", *contrast_key(inputs, settings)
    return work.remember(key, lambda: plan_contrast(inputs, settings), on_disk=False)


def contrast_key(inputs: Inputs, settings: ContrastSettings) -> tuple[object, ...]:
    return inputs.cohort.fingerprint, inputs.signature, inputs.dbu_groups, settings


def compare(values: Floats, design: Design, settings: ContrastSettings) -> pd.DataFrame:
    matrix = design.matrix(study=settings.selection.correction == "auto")
    return moderated_t(values, matrix, design.contrast(matrix), trend=settings.trend == "on")
