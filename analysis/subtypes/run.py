"""The 2011 paper's analysis from its processed values on: look, fit, and validate."""

import numpy as np
import pandas as pd

from analysis.cohort.folds import specimen_groups
from analysis.cohort.model import Cohort
from analysis.errors import UserError
from analysis.inputs import Inputs
from analysis.selection.subset import chosen_genes, chosen_samples, included, match_names, selection_caveats
from analysis.signature.model import Signature
from analysis.signature.origin import chose_genes, origin
from analysis.subtypes.caveats import (
    left_out_caveats,
    node_caveats,
    study_alone_caveats,
    study_trial_caveats,
    training_caveats,
)
from analysis.subtypes.classifier import Model, Node
from analysis.subtypes.external import check_comparable, validate_on
from analysis.subtypes.overview import cluster_studies, scale_samples
from analysis.subtypes.result import NodeSummary, SubtypesResult
from analysis.subtypes.scaling import rank_samples
from analysis.subtypes.scores import METHOD
from analysis.subtypes.settings import SubtypesSettings
from analysis.subtypes.validation import (
    EXTERNAL,
    FEWEST_SPECIMENS,
    K_FOLD,
    STUDY_OUT,
    Training,
    k_fold_trials,
    learnable,
    run_trial,
    study_trials,
)
from analysis.wording import listing
from analysis.work import Work


def run_subtypes(inputs: Inputs, settings: SubtypesSettings, work: Work) -> SubtypesResult:
    chosen = inputs.cohort.take(samples=chosen_samples(inputs.cohort, settings))
    cohort = _learnable_part(chosen)
    settings = _resolved(settings, cohort)
    externals = [included(external) for external in {each.name: each for each in inputs.external}.values()]
    for external in externals:
        check_comparable(cohort, external)

    work.report("Fitting the tree")
    labels, studies, groups = cohort.labels, cohort.sample_studies, specimen_groups(cohort)
    allowed = chosen_genes(cohort, inputs.signature)
    training = Training(rank_samples(cohort.values), cohort.sample_names, labels, studies, allowed, settings)
    model = training.fit(np.arange(len(labels)))
    nodes = tuple(_summarise(node, model, training, cohort) for node in model.nodes)

    by_study = study_trials(labels, studies, groups)
    outcomes = work.map(
        "Cross-validating", run_trial, training, k_fold_trials(labels, groups, settings) + by_study
    )
    outside = work.map(
        "Testing external cohorts", validate_on, (cohort, inputs.signature, settings), externals
    )
    outcomes += [outcome for outcome, _ in outside]
    node_counts = pd.concat([outcome.nodes for outcome in outcomes])
    node_accuracy = node_counts.groupby([*METHOD, "node"], sort=False).sum().reset_index()
    by_study_alone = study_alone_caveats(nodes, node_accuracy, settings)

    work.report("Clustering the studies")
    offered = cohort.take(genes=allowed)
    caveats = [
        *selection_caveats(cohort, inputs.signature),
        *by_study_alone,
        *(caveat for _, found in outside for caveat in found),
        *left_out_caveats(chosen, cohort),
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
        calls=pd.concat([outcome.calls for outcome in outcomes], ignore_index=True),
        node_accuracy=node_accuracy,
        doubts=_doubts(cohort, externals, inputs.signature, bool(by_study_alone)),
        origin=origin(inputs, cohort.samples.index.tolist()),
        settings=settings,
        caveats=tuple(dict.fromkeys(caveats)),
    )


def _learnable_part(chosen: Cohort) -> Cohort:
    groups = specimen_groups(chosen)
    cohort = chosen.take(samples=learnable(chosen.labels, groups))
    if len(cohort.classes) < 2:
        found = listing(f"{len(set(groups[chosen.labels == name])):,} {name}" for name in chosen.classes)
        raise UserError(
            f"The tree needs two classes of at least {FEWEST_SPECIMENS} specimens each, and these samples "
            f"have {found or 'no labels'}. Twins and samples of one patient count once. Widen the class "
            "or study filter, or label samples on the Data page."
        )
    if len(cohort.genes) < 2:
        raise UserError(
            f"{cohort.name} has one gene, and a signature is made of pairs. Choose another cohort."
        )
    return cohort


def _resolved(settings: SubtypesSettings, cohort: Cohort) -> SubtypesSettings:
    """Auto corrects nothing: a new study cannot be, so the tree should prefer genes that need none."""
    correction = "none" if settings.correction == "auto" or len(cohort.studies) == 1 else settings.correction
    named = [settings.reference_study] if settings.reference_study and correction != "none" else []
    reference = next(iter(match_names(named, list(cohort.studies), "study")), "")
    return settings.model_copy(update={"correction": correction, "reference_study": reference})


def _doubts(
    cohort: Cohort, externals: list[Cohort], gene_set: Signature | None, follows_study: bool
) -> dict[str, str]:
    doubts = {K_FOLD: "study alone could give this"} if follows_study else {}
    for scheme, tested in {K_FOLD: [cohort], STUDY_OUT: [cohort], EXTERNAL: externals}.items():
        if any(chose_genes(each, gene_set).any() for each in tested):
            doubts[scheme] = "circular"
    return doubts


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
