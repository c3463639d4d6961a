"""Density-based UMAP (Bin Satter et al. 2022): many gene draws, each mapped and clustered, then a vote."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from renalmap.analysis.arrays import Floats, Integers, Texts
from renalmap.analysis.cohort.combat import combat
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.consensus.clustering import (
    MOST_AMBIGUOUS,
    Clustering,
    clean_splits,
    cluster,
    iterate,
    plan_for,
)
from renalmap.analysis.consensus.dbscan import core_squares, dbscan, elbow_curve, knee_of
from renalmap.analysis.consensus.settings import DbuSettings
from renalmap.analysis.consensus.voting import Consensus, reach_consensus
from renalmap.analysis.embedding.engines import GeneSampler, embed_draws
from renalmap.analysis.embedding.features import Features, features_of, fit_neighbours, orient
from renalmap.analysis.embedding.neighbours import MANHATTAN, distance_matrix, read_only
from renalmap.analysis.embedding.scores import class_scores, trustworthiness
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.selection.subset import chose_genes, included, reference_study
from renalmap.analysis.settings import Selection
from renalmap.analysis.statistics.agreement import Agreement, agreement_with, discordant, moved
from renalmap.analysis.wording import count, listing
from renalmap.analysis.work import Work

# A borderline design must fail here rather than pass by luck. So the control is tried several times, draws
# half as many genes again as DBU's default, which magnifies the artefact, and counts half a success as one.
TRIALS = 3
CHECKED_GENES = 1500
LARGEST_ARI = 0.5

SETTINGS = DbuSettings.of(gene_count=CHECKED_GENES, iterations=30)
NOISE_GENES = 4000
STUDY_SHIFT = 2  # standard deviations
MOST_SAMPLES = 400

AMBIGUOUS = "ambiguous"
EXAMPLES = 6
MOST_NAMED = 30
INVENTS = "On pure noise with these studies and classes, correction guided by labels invents groups."

STAGE = "Compiling for this processor"
STEPS = 4


def labels_invent_groups(whole: Cohort, selection: Selection, work: Work) -> bool:
    cohort = included(whole)
    design = sorted(zip(cohort.sample_studies, cohort.labels, strict=True))
    reference = reference_study(cohort, selection)
    return work.remember(
        ["negative control", design, reference], lambda: _noise_splits(design, reference, work)
    )


def _noise_splits(design: list[tuple[str, str]], reference: str | None, work: Work) -> bool:
    """`design` has each sample's study and label."""
    studies, labels = np.array(design).T
    # A large cohort is thinned in its largest classes, so that the check stays quick and misses no small one.
    place_in_class = pd.Series(labels).groupby(labels).cumcount().to_numpy()
    kept = np.argsort(place_in_class, kind="stable")[:MOST_SAMPLES]
    for trial in range(TRIALS):
        corrected = combat(_noise(studies, trial), studies, classes=labels, reference=reference)
        if len(kept) >= SETTINGS.min_points and _shows_groups(
            corrected.take(kept, axis=1), labels[kept], work
        ):
            return True
    return False


def _noise(studies: Texts, seed: int) -> Floats:
    """The studies differ, as real ones do. If not, ComBat would shrink its correction and the artefact."""
    random = np.random.default_rng(seed)
    names, members = np.unique(studies, return_inverse=True)
    shifts = STUDY_SHIFT * random.standard_normal((NOISE_GENES, len(names)), np.float32)
    return random.standard_normal((NOISE_GENES, len(studies)), np.float32) + shifts[:, members]


def _shows_groups(values: Floats, labels: Texts, work: Work) -> bool:
    """Under any setting that DBU might choose."""
    plan = plan_for(values, np.arange(NOISE_GENES), SETTINGS)
    clusters = iterate(plan, SETTINGS.iterations, "Checking the correction on noise", work).clusters
    for run in clusters.reshape(-1, *clusters.shape[2:]):
        consensus = reach_consensus(run, SETTINGS.min_points, SETTINGS.vote_threshold)
        if consensus.group_count > 1 and consensus.ambiguous <= MOST_AMBIGUOUS:
            return True
        # The ambiguous samples count as a group: one class called and the other not is nearly a split.
        agreement = agreement_with(labels, consensus.calls + 1, ("", *consensus.group_names))
        if agreement and agreement.ari > LARGEST_ARI:
            return True
    return False


@dataclass(frozen=True)
class DbuResult:
    calls: pd.DataFrame  # indexed by sample: group, vote, study, label
    groups: tuple[str, ...]  # DBU1 is the largest
    votes: pd.DataFrame  # samples × groups, as shares of the iterations
    assignments: Integers  # iterations × samples: the position in `groups` voted for, or -1
    coassociation: Integers  # samples × samples: the percentage of iterations with both in one cluster
    examples: Floats  # the first few iterations × samples × 2
    elbow: Floats  # ascending distances to the `min_points`-th point
    knee: float
    sweep: pd.DataFrame  # the pilot: n_neighbors, eps, groups, ambiguous (a share), pac, weakest_vote, chosen
    agreement: Agreement | None  # None without two classes, or where study alone would sort them
    discordant: tuple[str, ...]  # samples in a group that is mostly another class
    # Where labels guided the correction: the same analysis without them, and the samples that it puts elsewhere.
    label_free_agreement: Agreement | None
    label_dependent: tuple[str, ...]
    circular: bool  # these samples' labels chose the gene set
    pac: float
    correction: str
    settings: DbuSettings
    remarks: tuple[str, ...]  # the caveats that a map of these samples does not have too
    caveats: tuple[str, ...]


def run_dbu(inputs: Inputs, settings: DbuSettings, work: Work) -> DbuResult:
    features = features_of(inputs, settings.umap.selection, work)
    found = cluster(features.cohort.values, features.genes, settings, work)
    consensus, groups = found.consensus, found.consensus.group_names
    used = _as_used(settings, features, found)
    labels, names = features.prepared.labels_to_score, features.samples.index
    label_free = consensus
    if guided := used.umap.selection.correction == "labels":
        free = features_of(inputs, settings.changed(correction="auto").umap.selection, work)
        label_free = cluster(free.cohort.values, free.genes, settings, work).consensus
    label_dependent = tuple(names[moved(consensus.calls, label_free.calls, features.cohort.sample_studies)])
    remarks = _remarks(settings, found, features)
    if guided:
        invents = labels_invent_groups(inputs.cohort, settings.umap.selection, work)
        remarks += (INVENTS,) * invents + _dependence(label_dependent)
    elbow = elbow_curve(found.iterations.core_distances[0])
    return DbuResult(
        calls=_calls(features, consensus),
        groups=groups,
        votes=pd.DataFrame(consensus.votes, features.samples.index, list(groups)),
        assignments=consensus.assignments,
        coassociation=_percentages(consensus),
        examples=orient(found.iterations.layouts[0, :EXAMPLES], features.anchor),
        elbow=elbow,
        knee=knee_of(elbow),
        sweep=found.sweep,
        agreement=agreement_with(labels, consensus.calls, groups),
        discordant=tuple(names[discordant(labels, consensus.calls)]) if len(groups) > 1 else (),
        label_free_agreement=agreement_with(labels, label_free.calls, label_free.group_names)
        if guided
        else None,
        label_dependent=label_dependent,
        circular=bool(chose_genes(inputs.cohort, inputs.signature)[features.samples.index].any()),
        pac=consensus.pac,
        correction=used.umap.selection.correction,
        settings=used,
        remarks=remarks,
        caveats=features.prepared.caveats + remarks,
    )


def _calls(features: Features, consensus: Consensus) -> pd.DataFrame:
    names = np.array([*consensus.group_names, AMBIGUOUS])
    calls = features.samples.assign(group=names[consensus.calls], vote=consensus.votes.max(axis=1, initial=0))
    return calls[["group", "vote", "study", "label"]]


def _percentages(consensus: Consensus) -> Integers:
    square = squareform(np.rint(100 * consensus.together).astype(np.uint8))
    np.fill_diagonal(square, 100)
    return square


def _as_used(settings: DbuSettings, features: Features, found: Clustering) -> DbuSettings:
    plan = found.plan
    used = {
        "n_neighbors": plan.neighbour_counts[0],
        "eps": plan.radii[0],
        "gene_count": "all" if settings.umap.gene_count == "all" else plan.sampler.gene_count,
        "engine": plan.sampler.engine,
        "correction": features.prepared.correction,
    }
    return settings.changed(**used)


def _dependence(samples: tuple[str, ...]) -> tuple[str, ...]:
    if not samples:
        return ("No sample's group depends on the labels in the correction.",)
    return (
        f"The group of {count(len(samples), 'sample')} depends on the labels in the correction: "
        f"{listing(samples, MOST_NAMED)}.",
    )


def _remarks(asked: DbuSettings, found: Clustering, features: Features) -> tuple[str, ...]:
    sampler, gene_total = found.plan.sampler, len(features.genes)
    caveats: list[str] = []
    if asked.umap.n_neighbors != "auto":
        caveats += fit_neighbours(asked.umap.n_neighbors, sampler.sample_count)[1]
    if sampler.gene_count == gene_total:
        caveats.append("Every iteration sees the same genes, so the votes overstate the groups' stability.")
    elif sampler.gene_count != asked.umap.gene_count:
        caveats.append(f"Each iteration draws {sampler.gene_count:,} of the {gene_total:,} genes.")
    splits = clean_splits(found.sweep)
    if not splits["chosen"].any():
        caveats.append(
            "These settings give no stable split, but others in the sweep do. Try auto for the radius."
            if len(splits)
            else "No setting in the sweep splits these samples into stable groups."
        )
    return tuple(caveats)


def warm_up(work: Work) -> None:
    values, genes = np.random.default_rng(0).standard_normal((8, 12), np.float32), np.arange(8)
    work.report(STAGE, 0, STEPS)
    distances = distance_matrix(read_only(values), genes, MANHATTAN)
    work.report(STAGE, 1, STEPS)
    layouts = embed_draws(GeneSampler(values, genes, 8, "manhattan", "numba", 0), [0], [4], [0.01])[0, 0]
    work.report(STAGE, 2, STEPS)
    reach_consensus(dbscan(layouts, core_squares(layouts, 3), np.array([1.0]))[0], 3, 0.7)
    work.report(STAGE, 3, STEPS)
    trustworthiness(distances, layouts)
    class_scores(layouts, np.repeat(["a", "b"], 6))
