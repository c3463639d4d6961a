"""The 2011 paper's analysis from its processed values on: look, fit, and validate."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from renalmap.analysis.cohort.duplicates import specimen_groups, without_duplicates
from renalmap.analysis.cohort.labels import in_class_order
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.signature import Signature
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.selection.subset import (
    chose_genes,
    chosen_genes,
    chosen_samples,
    included,
    match_names,
    origin,
    selection_caveats,
)
from renalmap.analysis.statistics.confounding import parted_by_study
from renalmap.analysis.statistics.ranks import rank_samples
from renalmap.analysis.subtypes.classifier import Node, TreeClassifier
from renalmap.analysis.subtypes.external import by_cohort, pooled_once, validate_on
from renalmap.analysis.subtypes.result import (
    CIRCULAR,
    NodeSummary,
    SubtypesResult,
    cluster_studies,
    scale_samples,
)
from renalmap.analysis.subtypes.screening import BEYOND_STUDY, INTEGRATIVE, RANK_PRODUCT, VARIATION
from renalmap.analysis.subtypes.settings import SubtypesSettings
from renalmap.analysis.subtypes.validation import (
    EXTERNAL,
    K_FOLD,
    ONLY_CLASS,
    STUDY_OUT,
    TreeLearner,
    node_accuracy,
    study_folds,
    tree_folds,
    withhold,
)
from renalmap.analysis.validation.folds import FEWEST_SPECIMENS, Fold, cross_validate, learnable
from renalmap.analysis.validation.scoring import are_ratios
from renalmap.analysis.wording import count, listing
from renalmap.analysis.work import Work

STEP_PHRASES = {
    VARIATION: "the variation filter",
    INTEGRATIVE: "integrative correlation",
    BEYOND_STUDY: "the check against study",
    RANK_PRODUCT: "the rank product",
}


def training_caveats(training: Cohort, gene_count: int, settings: SubtypesSettings) -> Iterator[str]:
    if len(training.samples) > settings.max_training:
        yield (
            f"Each tree trains on at most {settings.max_training:,} samples, drawn evenly from every study "
            f"and class. All {len(training.samples):,} are tested."
        )
    if larger := [size for size in settings.sizes if size > gene_count]:
        yield f"With so few on offer, the rows for {listing(larger)} genes use all {gene_count}."


def node_caveats(nodes: Sequence[NodeSummary], studies: Sequence[str]) -> Iterator[str]:
    for node in nodes:
        if (step := node.steps.get(BEYOND_STUDY)) and step.passed is None:
            yield (
                f"{node.split.name} is confounded with study: no shared class links its studies, so its genes "
                "may be those that differ between them. Add samples of one class, such as normals, to each."
            )
        if short := {name: step for name, step in node.steps.items() if step.topped_up}:
            passing = listing(f"{STEP_PHRASES[name]} passes {_genes(short[name].passed)}" for name in short)
            yield f"At {node.split.name}, {passing}, so the next best go on too."
    skipped = [node.split.name for node in nodes if node.steps[INTEGRATIVE].passed is None]
    if skipped and len(studies) > 1:
        where = "" if len(skipped) == len(nodes) else f" at {listing(skipped)}"
        yield (
            f"Integrative correlation is skipped{where}: it needs two studies that hold both sides of a node "
            "and share two classes."
        )


def unscored_caveats(calls: pd.DataFrame) -> Iterator[str]:
    alone = calls[(calls["scheme"] == K_FOLD) & (calls["note"] == ONLY_CLASS)]
    if len(alone):
        held = listing(sorted(set(alone["label"] + " of " + alone["study"])), 4)
        yield f"Cross-validation does not score {held}: a study with one class gives that class away."


def study_fold_caveats(training: Cohort, folds: Sequence[Fold]) -> Iterator[str]:
    studies = sorted(set(training.sample_studies))
    if len(studies) == 1:
        yield (
            "With a single study there is no integrative correlation and no study to leave out. "
            "k-fold accuracy within one study may overstate accuracy on another."
        )
        return
    if untried := [study for study in studies if study not in {fold.name for fold in folds}]:
        yield (
            f"Not left out in turn: {listing(untried)}. The other studies must hold two classes or more, "
            "one of them in the study left out."
        )
    unscored = []
    for fold in folds:
        if unknown := in_class_order(np.setdiff1d(training.labels[fold.test], training.labels[fold.train])):
            unscored.append(f"{listing(unknown)} of {fold.name}")
    if unscored:
        missing = "; nor ".join(unscored)
        yield f"Leaving one study out scores only the classes left in training, so not {missing}."


def _genes(number: int | None) -> str:
    return f"only {count(number, 'gene')}" if number else "no gene"


def training_set(chosen: Cohort, settings: SubtypesSettings) -> tuple[Cohort, list[str]]:
    """With a sentence for each kind of sample that is left out."""
    chosen, omissions = _one_scale(chosen)
    groups = specimen_groups(chosen)
    keep = learnable(chosen.labels, groups)
    classes = set(chosen.labels[keep])
    if len(classes) < 2:
        found = listing(f"{len(set(groups[chosen.labels == name])):,} {name}" for name in chosen.classes)
        raise UserError(
            f"The tree needs two classes of at least {FEWEST_SPECIMENS} specimens each, and these samples "
            f"have {found or 'no labels'}. Duplicates and samples of one patient count once. Widen the class "
            f"or study filter, or label samples on the Data page. {' '.join(omissions)}".strip()
        )
    if len(chosen.genes) < 2:
        raise UserError(
            f"{chosen.name} has one gene, and a signature is made of pairs. Choose another cohort."
        )
    if unlabelled := int((chosen.labels == "").sum()):
        omissions.append(f"Left out for want of a label: {count(unlabelled, 'sample')}.")
    if small := [name for name in chosen.classes if name not in classes]:
        omissions.append(
            f"Left out, with fewer than {FEWEST_SPECIMENS} specimens to learn from: {listing(small)}."
        )
    if settings.repeats == "once":
        keep, duplicates = without_duplicates(keep, chosen.labels, chosen.sample_studies, groups)
        omissions += duplicates
    return chosen.take(samples=keep), omissions


def _one_scale(chosen: Cohort) -> tuple[Cohort, list[str]]:
    """The absolute levels of a cohort that also has ratios, unless only the ratios can teach two classes."""
    is_ratio = are_ratios(chosen)
    if is_ratio.all() or not is_ratio.any():
        return chosen, []
    groups = specimen_groups(chosen)
    labels = chosen.labels[~is_ratio]
    enough_levels = len(set(labels[learnable(labels, groups[~is_ratio])])) > 1
    part = chosen.take(samples=~is_ratio if enough_levels else is_ratio)
    others = listing(name for name in chosen.studies if name not in part.studies)
    return part, [f"Left out {others}: one tree cannot learn from both log ratios and absolute levels."]


def run_subtypes(inputs: Inputs, settings: SubtypesSettings, work: Work) -> SubtypesResult:
    chosen = inputs.cohort.take(samples=chosen_samples(inputs.cohort, settings.selection))
    cohort, omissions = training_set(chosen, settings)
    settings = _resolved(settings, cohort)
    externals = {each.name: included(each) for each in inputs.external}

    work.report("Fitting the tree")
    labels, studies = cohort.labels, cohort.sample_studies
    groups = specimen_groups(chosen)[chosen.samples.index.isin(cohort.samples.index)]
    allowed = chosen_genes(cohort, inputs.signature)
    learner = TreeLearner(
        rank_samples(cohort.values), cohort.sample_names, labels, studies, allowed, settings
    )
    by_study, offered = study_folds(labels, studies, groups), cohort.take(genes=allowed)
    made: list[Any] = work.together(
        lambda _: learner.fit(np.arange(len(labels))),
        lambda work: cross_validate(learner, tree_folds(labels, groups, settings), work),
        lambda _: (scale_samples(offered), tuple(cluster_studies(offered, settings))),
    )
    model, outcomes, (mds, clusterings) = made
    nodes = tuple(_summarise(node, model, learner, cohort) for node in model.nodes)
    outcomes += cross_validate(replace(learner, scheme=STUDY_OUT), by_study, work, "Leaving out each study")
    tests = work.map(
        "Testing external cohorts",
        validate_on,
        (cohort, inputs.signature, settings),
        list(externals.values()),
    )
    outcomes += [test.outcome for test in tests if test.outcome]
    tested = [externals[test.cohort] for test in tests if test.outcome]

    used = np.unique(np.concatenate([node.genes for node in model.nodes]))
    parted = parted_by_study(model.values(learner.ranked, used, studies), labels, studies)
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

    caveats = [
        *selection_caveats(cohort, inputs.signature),
        *(caveat for test in tests for caveat in test.caveats),
        *(f"No score for {row.cohort}. {row.note}" for row in unscored.itertuples()),
        *omissions,
        *unscored_caveats(calls),
        *training_caveats(cohort, len(offered.genes), settings),
        *study_fold_caveats(cohort, by_study),
        *node_caveats(nodes, sorted(set(studies))),
    ]
    return SubtypesResult(
        cohort=cohort.name,
        samples=cohort.samples[["study", "label"]],
        gene_count=len(offered.genes),
        mds=mds,
        clusterings=clusterings,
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
        "none"
        if settings.selection.correction == "auto" or len(cohort.studies) == 1
        else settings.selection.correction
    )
    named = (
        [settings.selection.reference_study]
        if settings.selection.reference_study and correction != "none"
        else []
    )
    reference = next(iter(match_names(named, list(cohort.studies), "study")), "")
    return settings.changed(correction=correction, reference_study=reference)


def _is_circular(tested: Cohort, gene_set: Signature | None) -> bool:
    return bool(chose_genes(tested, gene_set).any())


def _summarise(node: Node, model: TreeClassifier, learner: TreeLearner, cohort: Cohort) -> NodeSummary:
    split, screened = node.split, node.screened
    genes, rule = node.genes[: learner.settings.node_genes], node.rules[learner.settings.node_genes]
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
    inside = np.isin(learner.labels, split.classes)
    values = model.values(learner.ranked, genes, learner.studies)[:, inside]
    samples = cohort.samples.loc[inside, ["study", "label"]]
    return NodeSummary(
        split, screened.studies, screened.steps, screened.integrative_counts, table, samples, values
    )
