"""Test every gene for a difference between two groups, allowing for study."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.arrays import Floats, Integers
from analysis.inputs import Inputs
from analysis.markers.design import Design
from analysis.markers.groups import names_dbu_group
from analysis.markers.moderated import moderated_t
from analysis.markers.planning import Plan, plan_contrast
from analysis.markers.settings import ContrastSettings
from analysis.markers.values import gene_rows, tested_values
from analysis.settings import Model, narrowed
from analysis.work import Work


@dataclass(frozen=True)
class ContrastResult:
    table: pd.DataFrame  # indexed by gene, in the cohort's order: log_fc (A minus B), t, p, p_adj, mean
    groups: tuple[str, str]
    sizes: tuple[int, int]
    circular: bool  # the groups, or the genes on offer, already came from these samples
    settings: ContrastSettings
    caveats: tuple[str, ...]


def run_contrast(inputs: Inputs, settings: ContrastSettings, work: Work) -> ContrastResult:
    """`settings` may be of a subclass. The result's are a copy with groups, covariates and trend resolved."""
    return _test_genes(inputs, gene_rows(inputs), remembered_plan(inputs, settings, work), settings, work)


def whole_genome_contrast(inputs: Inputs, settings: ContrastSettings, work: Work) -> ContrastResult:
    plan = whole_genome_plan(inputs, settings, work)
    return _test_genes(inputs, np.arange(len(inputs.cohort.genes)), plan, settings, work)


def whole_genome_plan(inputs: Inputs, settings: ContrastSettings, work: Work) -> Plan:
    """For testing every measured gene. The gene set still decides who is in a DBU group."""
    if not names_dbu_group(settings, inputs.cohort):
        inputs = replace(inputs, signature=None)
    return remembered_plan(inputs, settings, work)


def _test_genes(
    inputs: Inputs, rows: Integers, plan: Plan, settings: ContrastSettings, work: Work
) -> ContrastResult:
    work.report("Testing every gene")
    design = plan.design
    values = tested_values(inputs.cohort.values, rows, design, plan.settings)
    table = compare(values, design, plan.settings).set_axis(inputs.cohort.genes[rows])
    return ContrastResult(
        table, design.groups, design.sizes(), plan.circular, resolve(settings, plan), plan.caveats
    )


def remembered_plan(inputs: Inputs, settings: ContrastSettings, work: Work) -> Plan:
    own = narrowed(settings, ContrastSettings)
    return work.remember(
        ("contrast plan", inputs.cohort.fingerprint, inputs.signature, own),
        lambda: plan_contrast(inputs, own, work),
        on_disk=False,
    )


def resolve(settings: Model, plan: Plan) -> Model:
    return settings.model_copy(update=dict(plan.settings))


def compare(values: Floats, design: Design, settings: ContrastSettings) -> pd.DataFrame:
    matrix = design.matrix(study=settings.correction == "auto")
    return moderated_t(values, matrix, design.contrast(matrix), trend=settings.trend == "on")
