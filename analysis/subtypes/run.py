"""The 2011 paper's analysis from its processed values on: look, fit, and validate."""

import numpy as np
import pandas as pd

from renalmap.analysis.cohort.folds import specimen_groups
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.selection.subset import (
    chosen_genes,
    chosen_samples,
    included,
    match_names,
    selection_caveats,
)
from renalmap.analysis.signature.model import Signature
from renalmap.analysis.signature.origin import chose_genes, origin
from renalmap.analysis.statistics.guessing import parted_by_study
from renalmap.analysis.subtypes.caveats import (
    node_caveats,
    study_trial_caveats,
    training_caveats,
    unscored_caveats,
)
from renalmap.analysis.subtypes.classifier import Model, Node
from renalmap.analysis.subtypes.confounding import node_accuracy, withhold
from renalmap.analysis.subtypes.external import by_cohort, pooled_once, validate_on
from renalmap.analysis.subtypes.overview import cluster_studies, scale_samples
from renalmap.analysis.subtypes.result import CIRCULAR, NodeSummary, SubtypesResult
from renalmap.analysis.subtypes.scaling import rank_samples
from renalmap.analysis.subtypes.settings import SubtypesSettings
from renalmap.analysis.subtypes.training_set import training_set
from renalmap.analysis.subtypes.validation import (
    EXTERNAL,
    K_FOLD,
    STUDY_OUT,
    Training,
    k_fold_trials,
    run_trial,
    study_trials,
)
from renalmap.analysis.work import Work


def run_subtypes(inputs: Inputs, settings: SubtypesSettings, work: Work) -> SubtypesResult:
    chosen = inputs.cohort.take(samples=chosen_samples(inputs.cohort, settings.selection))
    cohort, omissions = training_set(chosen, settings)
    settings = _resolved(settings, cohort)
    externals = {each.name: included(each) for each in inputs.external}

    work.report("Fitting the tree")
    labels, studies = cohort.labels, cohort.sample_studies
    groups = specimen_groups(chosen)[chosen.samples.index.isin(cohort.samples.index)]
    allowed = chosen_genes(cohort, inputs.signature)
    training = Training(rank_samples(cohort.values), cohort.sample_names, labels, studies, allowed, settings)
    model = training.fit(np.arange(len(labels)))
    nodes = tuple(_summarise(node, model, training, cohort) for node in model.nodes)

    by_study = study_trials(labels, studies, groups)
    outcomes = work.map(
        "Cross-validating", run_trial, training, k_fold_trials(labels, groups, settings) + by_study
    )
    tests = work.map(
        "Testing external cohorts",
        validate_on,
        (cohort, inputs.signature, settings),
        list(externals.values()),
    )
    outcomes += [test.outcome for test in tests if test.outcome]
    tested = [externals[test.cohort] for test in tests if test.outcome]

    used = np.unique(np.concatenate([node.genes for node in model.nodes]))
    parted = parted_by_study(model.values(training.ranked, used, studies), labels, studies)
    calls = withhold(pd.concat([outcome.calls for outcome in outcomes], ignore_index=True), parted)
    external = by_cohort(calls, tests, calls[["predictor", "genes"]].drop_duplicates())
    if settings.repeats == "once":
        calls = pooled_once(calls, tested)
    turns = pd.concat([outcome.turns for outcome in outcomes], ignore_index=True)
    circular = [each.name for each in tested if _is_circular(each, inputs.signature)]

    shown = external[
        external["cohort"].isin([each.name for each in tested]) & (external["genes"] == settings.node_genes)
    ]
    unscored = shown[(shown["n"] == 0) & (shown["predictor"] == "centroid")]

    work.report("Clustering the studies")
    offered = cohort.take(genes=allowed)
    caveats = [
        *selection_caveats(cohort, inputs.signature),
        *(caveat for test in tests for caveat in test.caveats),
        *(f"No score for {row.cohort}. {row.note}" for row in unscored.itertuples()),
        *omissions,
        *unscored_caveats(calls),
        *training_caveats(cohort, len(offered.genes), settings),
        *study_trial_caveats(cohort, by_study),
        *node_caveats(nodes, sorted(set(studies))),
    ]
    return SubtypesResult(
        cohort=cohort.name,
        samples=cohort.samples[["study", "label"]],
        gene_count=len(offered.genes),
        mds=scale_samples(offered),
        clusterings=tuple(cluster_studies(offered, settings)),
        nodes=nodes,
        calls=calls,
        node_accuracy=node_accuracy(turns, calls, parted),
        external=external.assign(doubt=np.where(external["cohort"].isin(circular), CIRCULAR, "")),
        doubts=dict.fromkeys(
            [K_FOLD, STUDY_OUT] * _is_circular(cohort, inputs.signature) + [EXTERNAL] * bool(circular),
            CIRCULAR,
        ),
        origin=origin(inputs, cohort.samples.index.tolist()),
        settings=settings,
        caveats=tuple(dict.fromkeys(caveats)),
    )


def _resolved(settings: SubtypesSettings, cohort: Cohort) -> SubtypesSettings:
    """Auto corrects nothing: a new study cannot be, so the tree should prefer genes that need none."""
    correction = (
        "none" if settings.selection.correction == "auto" or len(cohort.studies) == 1 else settings.selection.correction
    )
    named = [settings.selection.reference_study] if settings.selection.reference_study and correction != "none" else []
    reference = next(iter(match_names(named, list(cohort.studies), "study")), "")
    return settings.changed(correction=correction, reference_study=reference)


def _is_circular(tested: Cohort, gene_set: Signature | None) -> bool:
    return bool(chose_genes(tested, gene_set).any())


def _summarise(node: Node, model: Model, training: Training, cohort: Cohort) -> NodeSummary:
    split, screened = node.split, node.screened
    genes, rule = node.genes[: training.settings.node_genes], node.rules[training.settings.node_genes]
    places = np.searchsorted(screened.genes, genes)
    table = pd.DataFrame(
        {
            "gene": cohort.genes[genes],
            "pair": np.arange(len(genes)) // 2 + 1,
            "higher_in": np.where(rule.t > 0, " + ".join(split.first), " + ".join(split.second)),
            "log_fc": rule.difference,
            "t": rule.t,
            "p": screened.p[places],
            "pfp": screened.pfp[places],
            "integrative_correlation": screened.integrative[places],
        }
    )
    inside = np.isin(training.labels, split.classes)
    values = model.values(training.ranked, genes, training.studies)[:, inside]
    samples = cohort.samples.loc[inside, ["study", "label"]]
    return NodeSummary(
        split, screened.studies, screened.steps, screened.integrative_counts, table, samples, values
    )
