"""A few genes that tell two groups apart, and their validation."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from renalmap.analysis.clinical.groups import relabelled
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import Advice, UserError
from renalmap.analysis.genes.signature import Signature
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.selection.quality import QualityResult
from renalmap.analysis.settings import LARGE_COHORT
from renalmap.analysis.signature.clustering import (
    ClusterValidation,
    DbuValidation,
    run_batch_check,
    run_cluster_validation,
    run_dbu_validation,
)
from renalmap.analysis.signature.external import (
    AccuracyResult,
    run_accuracy,
    validates_gene_set,
    validation_cohort,
)
from renalmap.analysis.signature.selection import SignatureResult, keepable_signature, run_signature
from renalmap.analysis.signature.settings import BatchSettings, SignatureOptions, SizeSettings
from renalmap.analysis.signature.sizes import SizesResult, run_sizes
from renalmap.analysis.wording import listing
from renalmap.analysis.work import Work
from renalmap.components.colouring import Colouring, tracks
from renalmap.components.outputs import Outputs, drawn, figure_lines, flagged, joined
from renalmap.components.signature.funnel import (
    accuracy_chart,
    cogs_table,
    funnel_chart,
    key_figures,
    signature_table,
)
from renalmap.components.signature.panels import batch_charts, expression_table, gene_panels, sizes_chart
from renalmap.components.signature.validation import (
    accuracy_figure,
    accuracy_sentence,
    accuracy_table,
    cluster_charts,
    cluster_figures,
    dbu_charts,
    dbu_figures,
    scores_table,
)
from renalmap.library.steps import Step, with_dbu_groups
from renalmap.library.store.home import stored_name

HELD_OUT_COLUMNS = ["group", "study", "held_out_call", "score", "note"]


def _accuracy(result: AccuracyResult, inputs: Inputs, options: SignatureOptions) -> Outputs[AccuracyResult]:
    headline, home, tables = result.headline, result.home, {}
    # To a gene set that brings its own rule, the cohort itself is an outside one.
    if outside := list(result.external) or [home] * bool(home.scheme == "locked" and home.genes[0]):
        calls = pd.concat({each.cohort: each.calls for each in outside}, names=["cohort"])
        tables = {"external": accuracy_table(outside), "external_calls": calls.reset_index()}
    rest = [each for each in (*result.external, home) if each is not headline]
    about = {"genes": result.name, "cohort": headline.cohort, "scheme": headline.scheme}
    return Outputs(
        result,
        headline=[accuracy_figure(headline, result.name)],
        lines=[accuracy_sentence(each, result.name) for each in (headline, *rest)],
        tables=tables,
        listings={"scores": partial(scores_table, [*result.external, home])},
        summary={"headline": about | headline.figures | {"note": headline.unmeasured}},
        contrast=headline.groups,
    )


def _funnel(result: SignatureResult, inputs: Inputs, options: SignatureOptions) -> Outputs[SignatureResult]:
    held_out, figures = result.held_out, result.held_out.figures
    counts = [
        (f"{genes:,}", step) for step, genes in result.funnel[["step", "genes"]].itertuples(index=False)
    ]
    calls = held_out.calls.rename(columns={"label": "group", "call": "held_out_call"})
    return Outputs(
        result,
        result.caveats,
        result.settings.flat(),
        key_figures(result),
        lines=[
            f"{' against '.join(result.groups)}:",
            *figure_lines(counts[:-1] + key_figures(result)),
            listing(result.table.index, 30),
        ],
        tables={
            "signature": flagged(result.table.reset_index(), result.circular),
            "funnel": result.funnel,
            "accuracy": result.curve.reset_index(),
            "held_out": calls[HELD_OUT_COLUMNS].reset_index(),
        },
        figures={"funnel": partial(funnel_chart, result), "accuracy": partial(accuracy_chart, result)},
        listings={
            "signature": lambda: (
                signature_table(result).descriptive(result.circular) if len(result.table) else None
            ),
            "cogs": lambda: cogs_table(result) if result.tests_cogs else None,
        },
        summary={
            "groups": result.groups,
            "genes": result.signature.genes,
            "held_out_accuracy": figures["accuracy"],
            "held_out_interval": [figures["accuracy_low"], figures["accuracy_high"]],
            "held_out_balanced_accuracy": (figures["sensitivity"] + figures["specificity"]) / 2,
            "held_out_note": held_out.unmeasured,
            "held_out_is_circular": result.circular,
            "chance_accuracy": result.chance,
        },
        contrast=result.groups,
    )


def _validated(inputs: Inputs, options: SignatureOptions) -> Cohort:
    return relabelled(inputs, validation_cohort(inputs), options.validation.funnel.contrast.grouping)


def _tracks(inputs: Inputs, options: SignatureOptions) -> list[Colouring]:
    """Another cohort has other columns."""
    return tracks(inputs, options.tracks) if validation_cohort(inputs).name == inputs.cohort.name else []


def _clusters(
    result: ClusterValidation, inputs: Inputs, options: SignatureOptions
) -> Outputs[ClusterValidation]:
    agreement, cohort = cluster_figures(result), _validated(inputs, options)
    return Outputs(
        result,
        result.caveats,
        further=agreement,
        lines=[f"The paper's clustering in {result.cohort}:", *figure_lines(agreement)],
        figures={**cluster_charts(result, cohort, _tracks(inputs, options)), **gene_panels(result, cohort)},
    )


def _votes(result: DbuValidation, inputs: Inputs, options: SignatureOptions) -> Outputs[DbuValidation]:
    agreement = dbu_figures(result)
    return Outputs(
        result,
        result.dbu.remarks,
        further=agreement,
        lines=figure_lines(agreement),
        figures=dbu_charts(result, _validated(inputs, options)),
    )


def _sizes(
    result: SizesResult | str, inputs: Inputs, options: SignatureOptions
) -> Outputs[SizesResult | str]:
    if isinstance(result, str):
        return Outputs(result, figures=drawn({"dbu_by_size": result}))
    return Outputs(
        result,
        tables={"dbu_by_size": result.curve.reset_index()},
        figures={"dbu_by_size": partial(sizes_chart, result, inputs.cohort)},
    )


def _batches(
    result: QualityResult | None, inputs: Inputs, options: SignatureOptions
) -> Outputs[QualityResult | None]:
    if result is None:
        return Outputs(None)
    table = result.samples.copy()
    for stage, projections in {"before": result.before, "after": result.after}.items():
        table[[f"pc1_{stage}", f"pc2_{stage}"]] = projections["PCA"].points if projections else np.nan
    return Outputs(
        result,
        tables={"validation_pca": table.reset_index()},
        figures=batch_charts(result, validation_cohort(inputs)),
    )


def _size_settings(options: SignatureOptions) -> SizeSettings:
    return SizeSettings.of(funnel=options.validation.funnel, dbu=options.dbu.settings.uncut)


def _batch_settings(options: SignatureOptions) -> BatchSettings:
    correction = options.dbu.settings.umap.selection.correction
    return BatchSettings.of(correction=correction, validate=options.validation.external)


ACCURACY = Step(SignatureOptions, run_accuracy, lambda options: options.validation, _accuracy)
FUNNEL = Step(SignatureOptions, run_signature, lambda options: options.validation.funnel, _funnel)
CLUSTERS = Step(
    SignatureOptions, run_cluster_validation, lambda options: options, _clusters, stated=("validation_genes",)
)
VOTES = Step(
    SignatureOptions, run_dbu_validation, lambda options: options, _votes, stated=("validation_genes",)
)
SIZES = Step(SignatureOptions, run_sizes, _size_settings, _sizes)
BATCHES = Step(SignatureOptions, run_batch_check, _batch_settings, _batches)


def outputs(inputs: Inputs, options: SignatureOptions, work: Work) -> Outputs[None]:
    own, quoted = _chosen_genes(inputs, options, work), ACCURACY(inputs, options, work)
    measured = {each.cohort for each in quoted.result.external if not each.unmeasured}
    named = {cohort.name: cohort for cohort in inputs.external}
    clustered = [
        # A cohort that was named must give an accuracy or a clustering, or the run stops with the reason.
        _clustering(inputs, cohort, options, work, required=name in named and name not in measured)
        for name, cohort in ({inputs.cohort.name: inputs.cohort} | named).items()
    ]
    done = [part for part in clustered if part.summary]
    whole = joined(quoted, own, _scored_sizes(inputs, options, work), *clustered)
    if not whole.tables:
        raise UserError(" ".join(whole.caveats))
    stacked = {
        name: pd.concat([part.tables[name] for part in done if name in part.tables])
        for name in joined(*done).tables
    }
    summary = {**quoted.summary, **own.summary, "validation": [part.summary for part in done]}
    signatures = {"": partial(chosen_signature, inputs, options, work)}
    return replace(whole, tables={**whole.tables, **stacked}, summary=summary, signatures=signatures)


def chosen_signature(inputs: Inputs, options: SignatureOptions, work: Work) -> Signature:
    return keepable_signature(
        with_dbu_groups(inputs, options, work), FUNNEL.result(inputs, options, work), work
    )


def _chosen_genes(inputs: Inputs, options: SignatureOptions, work: Work) -> Outputs[object]:
    """A gene set can be validated even where the funnel cannot run, as in a cohort without labels."""
    optional = validates_gene_set(inputs, options.validation)
    try:
        shown = FUNNEL(inputs, options, work)
    except UserError as obstacle:
        if not optional:
            raise
        return Outputs(None, [f"No genes were chosen. {obstacle}"])
    why_empty = shown.result.why_empty
    if shown.result.table.empty and not optional:
        raise UserError(why_empty or "Every gene that passes is dropped. Drop fewer, or lower a threshold.")
    return replace(shown, caveats=[*filter(None, [why_empty]), *shown.caveats])


def _scored_sizes(inputs: Inputs, options: SignatureOptions, work: Work) -> Outputs[object]:
    with suppress(UserError):  # the funnel's own part has said why
        if _is_mapped(inputs, inputs.cohort):
            return SIZES(inputs, options, work)
    return Outputs(None)


def _is_mapped(inputs: Inputs, cohort: Cohort) -> bool:
    return len(cohort.samples) <= LARGE_COHORT or any(other.name == cohort.name for other in inputs.external)


def _clustering(
    inputs: Inputs, cohort: Cohort, options: SignatureOptions, work: Work, *, required: bool
) -> Outputs[None]:
    if not _is_mapped(inputs, cohort):
        return Outputs(
            None, lines=[Advice(f"To map and cluster {cohort.name} too, validate on it.", "--validate")]
        )
    there = replace(inputs, external=(cohort,))
    try:
        clusters, votes = CLUSTERS(there, options, work), VOTES(there, options, work)
        batches = BATCHES(there, options, work)
    except UserError as obstacle:
        if required:
            raise
        return Outputs(None, [f"{cohort.name} was not clustered. {obstacle}"])
    both, clustered, voted = joined(clusters, votes, batches), clusters.result, votes.result
    samples = clustered.map.samples.join(
        [clustered.clusters.samples["cluster"], voted.dbu.calls[["group", "vote"]]]
    )
    tables = {
        "validation_samples": samples.reset_index(),
        "validation_genes": clustered.genes.reset_index(),
        "validation_expression": expression_table(clustered).reset_index(),
        **batches.tables,
    }
    for table in tables.values():
        table.insert(0, "cohort", cohort.name)
    pan = voted.pan_renal
    summary = {
        "cohort": cohort.name,
        "genes": clustered.signature.name,
        "circular": clustered.circular,
        "missing_genes": clustered.genes.index[~clustered.genes["measured"]].tolist(),
        "clustering": clustered.clusters.agreement,
        "dbu": voted.dbu.agreement,
        "pan_renal": pan
        and {"class": pan.label, "together": pan.together, "total": pan.total, "others": pan.others},
    }
    figures = {f"{stored_name(cohort.name)}_{name}": draw for name, draw in both.figures.items()}
    return replace(both, tables=tables, figures=figures, summary=summary)
