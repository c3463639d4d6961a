"""`renalmap signature`"""

from dataclasses import replace
from typing import Annotated, Any

import pandas as pd
from cyclopts import Parameter

from analysis.cohort.model import Cohort
from analysis.errors import UserError
from analysis.inputs import Inputs
from analysis.settings import LARGE_COHORT, narrowed
from analysis.signature.external import AccuracyResult, run_accuracy
from analysis.signature.selection import SignatureResult, keepable_signature, run_signature
from analysis.signature.settings import SignatureSettings, ValidationSettings
from analysis.signature.trial import validates_gene_set
from analysis.signature.validation import run_cluster_validation, run_dbu_validation
from analysis.wording import listing
from analysis.work import Work
from components.chart import Chart
from components.signature.accuracy import accuracy_sentence, accuracy_table
from components.signature.funnel import accuracy_chart, funnel_chart, key_figures
from components.signature.validation import cluster_charts, cluster_figures, dbu_charts, dbu_figures
from dashboard.commands.options import FLAT, CohortName, Computing, Output
from dashboard.commands.running import run_command
from dashboard.commands.terminal import figure_lines, say, terminal_work
from dashboard.output.outputs import Outputs
from dashboard.request import Request, gather_inputs
from dashboard.store.home import stored_name
from dashboard.store.signatures import save_signature

HELD_OUT_COLUMNS = ["group", "study", "held_out_call", "score", "note"]


def signature(
    cohort: CohortName,
    /,
    *,
    output: Output,
    save: Annotated[str | None, Parameter(help="Keep the signature under this name, for --genes.")] = None,
    overwrite: Annotated[
        bool, Parameter(help="Replace a saved signature of that name.", negative=())
    ] = False,
    settings: Annotated[ValidationSettings, FLAT] = ValidationSettings(),
    computing: Computing = Computing(),
) -> None:
    """Choose a small set of genes that separates two groups, and validate it. Writes signature.tsv and external.tsv."""
    run_command("signature", produce, cohort, settings, output, computing)
    if save is not None:
        with terminal_work(computing) as work:
            inputs = gather_inputs(cohort, settings, allow_files=True)
            kept = keepable_signature(inputs, _choose(inputs, settings, work), work)
        save_signature(kept.named(save), overwrite=overwrite)
        say([f"Saved as '{save}', for --genes."])


def produce(inputs: Inputs, settings: ValidationSettings, work: Work) -> Outputs:
    own = _funnel(inputs, settings, work)
    accuracy = Request(run_accuracy, inputs, settings).run(work)
    measured = {each.cohort for each in accuracy.external if not each.unmeasured}
    others = {cohort.name: cohort for cohort in inputs.external if cohort.name != inputs.cohort.name}
    quoted = _accuracy_outputs(accuracy, settings)
    clustered = [_cluster_at_home(inputs, settings, work)]
    for name, cohort in others.items():
        clustered.append((_try_clustering if name in measured else _cluster)(inputs, cohort, settings, work))
    parts, trials = [quoted, own, *clustered], [part for part in clustered if part.summary]
    if not (own.tables or trials or quoted.tables):
        raise UserError(" ".join(caveat for part in parts for caveat in part.caveats))
    tables = own.tables | quoted.tables
    for name in trials[0].tables if trials else ():
        tables[name] = pd.concat([trial.tables[name] for trial in trials])
    return Outputs(
        settings.model_copy(update=dict(own.settings)),
        list(dict.fromkeys(caveat for part in parts for caveat in part.caveats)),
        [line for part in parts for line in part.lines],
        tables,
        lambda: {name: chart for part in parts for name, chart in part.charts().items()},
        quoted.summary | own.summary | {"validation": [trial.summary for trial in trials]},
    )


def _accuracy_outputs(result: AccuracyResult, settings: ValidationSettings) -> Outputs:
    """To a gene set that brings its own rule, the cohort itself is an outside one."""
    headline, tables = result.headline, {}
    if outside := list(result.external) or [result.home] * bool(
        result.home.scheme == "locked" and result.home.genes[0]
    ):
        calls = pd.concat({each.cohort: each.calls for each in outside}, names=["cohort"])
        tables = {"external": accuracy_table(outside), "external_calls": calls.reset_index()}
    rest = [each for each in (*result.external, result.home) if each is not headline]
    about = {"genes": result.name, "cohort": headline.cohort, "scheme": headline.scheme}
    return Outputs(
        settings,
        [],
        [accuracy_sentence(each, result.name) for each in (headline, *rest)],
        tables,
        summary={"headline": about | headline.figures | {"note": headline.unmeasured}},
    )


def _funnel(inputs: Inputs, settings: ValidationSettings, work: Work) -> Outputs:
    """A gene set can be validated even where the funnel cannot run, as in a cohort without labels."""
    optional = validates_gene_set(inputs, settings)
    try:
        result = _choose(inputs, settings, work)
    except UserError as obstacle:
        if not optional:
            raise
        return Outputs(settings, [f"No genes were chosen. {obstacle}"], [], {})
    if result.table.empty and not optional:
        raise UserError(
            result.why_empty or "Every gene that passes is dropped. Drop fewer, or lower a threshold."
        )
    return _funnel_outputs(result)


def _choose(inputs: Inputs, settings: ValidationSettings, work: Work) -> SignatureResult:
    return Request(run_signature, replace(inputs, external=()), narrowed(settings, SignatureSettings)).run(
        work
    )


def _funnel_outputs(result: SignatureResult) -> Outputs:
    held_out, figures = result.held_out, result.held_out.figures
    counts = [
        (f"{genes:,}", step)
        for step, genes in zip(result.funnel["step"], result.funnel["genes"], strict=True)
    ]
    return Outputs(
        result.settings,
        [*filter(None, [result.why_empty]), *result.caveats],
        [
            f"{' against '.join(result.groups)}:",
            *figure_lines(counts[:-1] + key_figures(result)),
            listing(result.table.index, 30),
        ],
        {
            "signature": result.table.reset_index(),
            "funnel": result.funnel,
            "accuracy": result.curve.reset_index(),
            "held_out": held_out.calls.rename(columns={"label": "group", "call": "held_out_call"})[
                HELD_OUT_COLUMNS
            ].reset_index(),
        },
        lambda: {"funnel": funnel_chart(result), "accuracy": accuracy_chart(result)},
        {
            "groups": result.groups,
            "genes": result.signature.genes,
            "held_out_accuracy": figures["accuracy"],
            "held_out_interval": [figures["accuracy_low"], figures["accuracy_high"]],
            "held_out_balanced_accuracy": (figures["sensitivity"] + figures["specificity"]) / 2,
            "held_out_note": held_out.unmeasured,
            "held_out_is_circular": result.circular,
            "chance_accuracy": result.chance,
        },
    )


def _cluster_at_home(inputs: Inputs, settings: ValidationSettings, work: Work) -> Outputs:
    """Nobody asked for this one, so it must neither stop the run nor hold it up."""
    cohort = inputs.cohort
    if any(other.name == cohort.name for other in inputs.external):
        return _cluster(inputs, cohort, settings, work)
    if len(cohort.samples) > LARGE_COHORT:
        return Outputs(settings, [], [f"To map and cluster {cohort.name} too, name it with --validate."], {})
    return _try_clustering(inputs, cohort, settings, work)


def _try_clustering(inputs: Inputs, cohort: Cohort, settings: ValidationSettings, work: Work) -> Outputs:
    try:
        return _cluster(inputs, cohort, settings, work)
    except UserError as obstacle:
        return Outputs(settings, [f"{cohort.name} was not clustered. {obstacle}"], [], {})


def _cluster(inputs: Inputs, cohort: Cohort, settings: ValidationSettings, work: Work) -> Outputs:
    there = replace(inputs, external=(cohort,))
    clustered = Request(run_cluster_validation, there, settings).run(work)
    voted = Request(run_dbu_validation, there, settings).run(work)
    samples = clustered.map.samples.join(clustered.clusters.samples["cluster"]).join(
        voted.dbu.calls[["group", "vote"]]
    )
    tables = {"validation_samples": samples.reset_index(), "validation_genes": clustered.genes.reset_index()}
    for table in tables.values():
        table.insert(0, "cohort", cohort.name)
    pan = voted.pan_renal
    summary: dict[str, Any] = {
        "cohort": cohort.name,
        "genes": clustered.signature.name,
        "circular": clustered.circular,
        "missing_genes": clustered.genes.index[~clustered.genes["measured"]].tolist(),
        "clustering": clustered.clusters.agreement,
        "dbu": voted.dbu.agreement,
        "pan_renal": pan
        and {"class": pan.label, "together": pan.together, "total": pan.total, "others": pan.others},
    }

    def charts() -> dict[str, Chart]:
        drawn = cluster_charts(clustered, cohort) | dbu_charts(voted, cohort)
        return {f"{stored_name(cohort.name)}_{name}": chart for name, chart in drawn.items()}

    lines = [
        f"The paper's clustering in {cohort.name}:",
        *figure_lines(cluster_figures(clustered) + dbu_figures(voted)),
    ]
    return Outputs(settings, clustered.caveats + voted.caveats, lines, tables, charts, summary)
