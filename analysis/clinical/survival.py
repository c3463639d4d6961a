"""Survival by group: Kaplan–Meier curves, the log-rank test and Cox's hazard ratios."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers, Mask
from renalmap.analysis.clinical.comparison import FEWEST_EXPECTED, compare_groups, monte_carlo_p
from renalmap.analysis.clinical.cox import NO_ESTIMATE, NO_EVENTS, Z, fit_cox
from renalmap.analysis.clinical.endpoints import (
    Endpoint,
    chosen_endpoint,
    follow_up,
    meaning_an_event,
    time_unit,
)
from renalmap.analysis.clinical.groups import Patients, each_name, find_patients, find_variable, same_groups
from renalmap.analysis.clinical.settings import CLASS, SurvivalSettings
from renalmap.analysis.clinical.table import SIGNIFICANT
from renalmap.analysis.clinical.variables import Variable
from renalmap.analysis.consensus.naming import given_names
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.selection.subset import match_names
from renalmap.analysis.wording import count, listing
from renalmap.analysis.work import Work

FEWEST_EVENTS_PER_TERM = 5  # Vittinghoff and McCulloch (2007)


@dataclass(frozen=True)
class LogRank:
    chi2: float
    df: int
    p: float
    permutation_p: float | None  # where a group expects too few events for `p` to hold


@dataclass(frozen=True)
class SurvivalResult:
    patients: Patients
    endpoint: Endpoint
    happened: tuple[str, ...]  # the values that meant an event
    unit: str  # "" if unknown
    follow_up: pd.DataFrame  # indexed by sample: group, time, event
    curves: pd.DataFrame  # group, time, at_risk, events, survival, low, high
    groups: pd.DataFrame  # indexed by group: patients, events, expected, median, median_low, median_high
    logrank: LogRank | None  # None with nothing to compare
    cox: pd.DataFrame | str  # text says why there is no model
    caveats: tuple[str, ...]


def run_survival(
    inputs: Inputs, settings: SurvivalSettings, work: Work, *, with_cox: bool = True
) -> SurvivalResult | None:
    """None if the sheet has no survival."""
    cohort, patients = inputs.cohort, find_patients(inputs, settings.grouping, work)
    if not (endpoint := chosen_endpoint(cohort, settings.endpoint)):
        return None
    work.report("Comparing survival")
    happened = meaning_an_event(cohort, endpoint.event, settings.event_values)
    data, caveats = follow_up(cohort, endpoint, happened, patients.samples)
    groups = patients.groups.among(data.index)
    data.insert(0, "group", groups.values)
    time, event = data["time"].to_numpy(), data["event"].to_numpy()
    codes = pd.Index(groups.levels).get_indexer(groups.values)
    curves = {
        name: kaplan_meier(time[codes == at], event[codes == at]) for at, name in enumerate(groups.levels)
    }
    sizes = {
        "patients": np.bincount(codes),
        "events": np.bincount(codes, event).astype(int),
        "expected": np.bincount(codes, _cumulative_hazard(time, event)),
    }
    medians = pd.DataFrame(map(_median, curves.values()), columns=["median", "median_low", "median_high"])
    cox, said = _hazard_ratios(inputs, settings, patients, endpoint, data) if with_cox else ("", [])
    return SurvivalResult(
        patients,
        endpoint,
        happened,
        time_unit(endpoint, data["time"]),
        data,
        pd.concat(curves, names=["group"]).reset_index(0).reset_index(drop=True),
        pd.DataFrame(sizes).join(medians).set_axis(pd.Index(groups.levels, name="group")),
        log_rank(time, event, codes, settings.seed),
        cox,
        (*caveats, *said),
    )


def kaplan_meier(time: Floats, event: Mask) -> pd.DataFrame:
    """A row for each time of an event, with Greenwood's 95% interval on the log scale."""
    import scipy.stats  # noqa: F401 - statsmodels enters it by a submodule, which can deadlock two threads
    from statsmodels.duration.survfunc import SurvfuncRight

    with np.errstate(all="ignore"):
        fit = SurvfuncRight(time, event)
        survival = np.where(fit.n_events == fit.n_risk, 0, fit.surv_prob)
        reach = np.exp(Z * fit.surv_prob_se / np.where(survival > 0, survival, np.nan))
    counts = {"at_risk": fit.n_risk.astype(int), "events": fit.n_events.astype(int)}
    bounds = {"low": survival / reach, "high": np.minimum(survival * reach, 1)}
    return pd.DataFrame({"time": fit.surv_times, **counts, "survival": survival, **bounds})


def _median(curve: pd.DataFrame) -> list[float]:
    """With its interval; NaN where not reached. Of a stretch at exactly one half, the middle."""
    return [
        pd.Series([curve["time"][curve[name] < 0.5 + slack].min() for slack in (1e-9, -1e-9)]).mean()
        for name in ("survival", "low", "high")
    ]


def _cumulative_hazard(time: Floats, event: Mask) -> Floats:
    """At each patient's own time, from everyone: the events to expect of that patient if groups do not differ."""
    _, moment, leaving = np.unique(time, return_inverse=True, return_counts=True)
    return np.cumsum(np.bincount(moment, event) / leaving[::-1].cumsum()[::-1])[moment]


def log_rank(time: Floats, event: Mask, groups: Integers, seed: int = 0) -> LogRank | None:
    """A group that left before the first event has no say."""
    from scipy import stats
    from statsmodels.duration.survfunc import survdiff

    hazard = _cumulative_hazard(time, event)
    kept = np.bincount(groups, hazard)[groups] > 0
    present, groups = np.unique(groups[kept], return_inverse=True)
    if len(present) < 2:
        return None
    try:
        chi2 = float(survdiff(time[kept], event[kept], groups)[0])
    except np.linalg.LinAlgError:  # everyone at risk had the event at once
        return None
    few = np.bincount(groups, hazard[kept]).min() < FEWEST_EXPECTED
    permutation_p = _permuted(event[kept], hazard[kept], groups, seed) if few else None
    return LogRank(chi2, len(present) - 1, float(stats.chi2.sf(chi2, len(present) - 1)), permutation_p)


def _permuted(event: Mask, hazard: Floats, groups: Integers, seed: int) -> float:
    """Of the sum of (observed − expected)² / expected, when the patients are dealt to the groups at random."""
    random, members = np.random.default_rng(seed), np.eye(groups.max() + 1)[groups]
    everyone = np.arange(len(groups))

    def statistic(dealt: Integers) -> Floats:
        observed, expected = event[dealt] @ members, (hazard[dealt] @ members).clip(1e-12)
        return ((observed - expected) ** 2 / expected).sum(axis=-1)

    return monte_carlo_p(
        float(statistic(everyone)),
        lambda size: statistic(random.permuted(np.tile(everyone, (size, 1)), axis=1)),
    )


def _hazard_ratios(
    inputs: Inputs, settings: SurvivalSettings, patients: Patients, endpoint: Endpoint, data: pd.DataFrame
) -> tuple[pd.DataFrame | str, list[str]]:
    selection = settings.grouping.selection
    first = patients.by if settings.grouping.cut == "auto" else patients.groups
    found = (find_variable(inputs, name, selection) for name in each_name(inputs, settings.covariates))
    asked = {each.name: each for each in found}
    if outcome := [name for name in (endpoint.event, *endpoint.time) if name in (first.name, *asked)]:
        raise UserError(f"{outcome[0]} is the outcome itself, so it cannot explain survival. Choose another.")
    named = given_names(inputs.dbu_groups, inputs.cohort).get(settings.baseline.upper(), settings.baseline)
    baseline = match_names([named], first.levels, "group")[0] if named and first.levels else ""
    asked.pop(first.name, None)
    variables = [each.among(data.index) for each in (first, *asked.values())]
    missing = pd.concat({each.name: each.values.isna() for each in variables}, axis=1)
    complete, caveats = data[~missing.any(axis=1)], [note for each in asked.values() for note in each.notes]
    if lost := len(data) - len(complete):
        lacking = " or no ".join(missing.columns[missing.any()])
        caveats.append(f"The Cox model leaves out {count(lost, 'patient')} with no {lacking}.")
    variables = [each.among(complete.index) for each in variables]
    if constant := [each.name for each in variables if each.values.nunique() < 2]:
        variables = [each for each in variables if each.name not in constant]
        if not variables or (first.name in constant and first.values.nunique() > 1):
            return f"No hazard ratio: the patients of the model do not differ in {constant[0]}.", caveats
        if dropped := [name for name in constant if name in asked]:
            caveats.append(f"Not in the Cox model, for having one value there: {listing(dropped)}.")
    if not complete["event"].any():
        return "No hazard ratio: no patient of the model had the event.", caveats
    try:
        table = fit_cox(complete["time"], complete["event"], variables, baseline)
    except UserError as obstacle:
        return f"No hazard ratio. {obstacle}", caveats
    classes = find_variable(inputs, CLASS, selection).among(complete.index)
    return table, caveats + _cox_caveats(table, complete) + _class_caveats(classes, patients, variables)


def _cox_caveats(table: pd.DataFrame, data: pd.DataFrame) -> list[str]:
    caveats = []
    for note, reason in (
        (NO_EVENTS, "nobody there had the event"),
        (NO_ESTIMATE, "the events are fully separated"),
    ):
        if len(rows := table[table["note"] == note]):
            caveats.append(
                f"No hazard ratio for {listing(rows['variable'] + ' ' + rows['level'])}: {reason}."
            )
    events, terms = int(data["event"].sum()), table["p"].count()
    if events < FEWEST_EVENTS_PER_TERM * terms:
        caveats.append(
            f"With {count(events, 'event')} for {count(terms, 'hazard ratio')}, the estimates are unsteady."
        )
    if len(changing := table["variable"][table["ph_p"] < SIGNIFICANT].unique()):
        caveats.append(
            f"Hazards are not proportional for {listing(changing)} (p < {SIGNIFICANT}): the hazard ratio changes "
            "with time, and the one shown is an average."
        )
    return caveats


def _class_caveats(classes: Variable, patients: Patients, variables: list[Variable]) -> list[str]:
    """Subtypes differ in most genes and in survival, so across them nearly any gene seems prognostic."""
    if patients.by.source not in ("gene", "score") or any(same_groups(classes, each) for each in variables):
        return []
    if not compare_groups(patients.by, classes)[1] < SIGNIFICANT:
        return []
    return [
        f"{patients.by.name} differs between the classes, which may explain its link with survival. Add class "
        "as a covariate, or keep one class."
    ]
