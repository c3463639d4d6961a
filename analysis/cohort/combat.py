"""Parametric ComBat (Johnson, Li and Rabinovic 2007). It agrees with sva when every sample has a label.

The empirical Bayes step needs only each study's mean and sum of squares per gene. So the matrix is read
twice, a block of genes at a time, and nothing else of its size is held.
"""

from dataclasses import dataclass

import numpy as np

from renalmap.analysis.arrays import Floats, Integers, Mask, Texts, row_blocks
from renalmap.analysis.cohort.duplicates import first_of_each
from renalmap.analysis.errors import UserError
from renalmap.analysis.wording import listing

TOLERANCE = 1e-4
MOST_ROUNDS = 1000
FEWEST_LABELLED = 3


class ConfoundedError(UserError):
    """The differences between classes cannot be told from those between studies."""


@dataclass(frozen=True)
class _Fit:
    """Least squares on study and class, with a row per gene."""

    study_means: Floats
    class_effects: Floats
    squares: Floats  # of the residuals, summed per study
    sizes: Integers
    varies: Mask  # within every study of two samples or more


def combat(
    values: Floats, batches: Texts, *, classes: Texts | None = None, reference: str | None = None
) -> Floats:
    """Remove each study's shift and scale from genes × samples values, into a new matrix of the same type.

    Differences between `classes` are kept. A sample whose class is "" is corrected by what its study's
    labelled samples show; a study with too few of those is corrected blind, towards the other studies.
    The `reference` study does not change, and nor does a gene that is constant within a study.
    """
    names, study = np.unique(np.asarray(batches, str), return_inverse=True)
    anchor = None if reference is None else _reference_position(reference, names, study)
    labels = np.full(len(study), "") if classes is None else np.asarray(classes, str)
    guided = _has_enough_labels(study, labels)
    corrected = values.copy()
    if not guided.any():
        _correct(corrected, study, np.full(len(study), "any"), anchor)
    elif guided.all():
        check_not_confounded(names[study], labels)
        _correct(corrected, study, labels, anchor)
    else:
        inside = anchor is not None and guided[study == anchor].all()
        corrected[:, guided] = combat(
            values[:, guided],
            names[study[guided]],
            classes=labels[guided],
            reference=reference if inside else None,
        )
        pooled = np.where(guided, len(names), study)
        target = len(names) if anchor is None or inside else anchor
        kept, pooled = np.unique(pooled, return_inverse=True)
        _correct(corrected, pooled, np.full(len(study), "any"), int(kept.searchsorted(target)))
    return corrected


def linked_studies(batches: Texts, classes: Texts) -> list[list[str]]:
    """Sets of studies that are joined, directly or through others, by a class that they share."""
    known = np.asarray(classes, str) != ""
    names, study = np.unique(np.asarray(batches, str)[known], return_inverse=True)
    labels = np.asarray(classes, str)[known]
    first = first_of_each(len(names), (np.unique(study[labels == label]) for label in set(labels)))
    return [names[first == each].tolist() for each in np.unique(first)]


def check_not_confounded(batches: Texts, classes: Texts) -> None:
    first, *others = linked_studies(batches, classes)
    if others:
        raise ConfoundedError(
            f"Class is confounded with study: no class of {listing(first)} is also in "
            f"{listing(study for studies in others for study in studies)}, so labels cannot guide the "
            "correction. Choose blind correction or none, or add samples of a shared class, such as normals."
        )


def _reference_position(reference: str, names: Texts, study: Integers) -> int:
    if reference not in names:
        raise UserError(f"There is no study called '{reference}'. Choose from {listing(names, 20)}.")
    position = int(names.searchsorted(reference))
    if len(names) > 1 and (study == position).sum() < 2:
        raise UserError(f"{reference} has one sample, too few for a reference study. Choose a larger one.")
    return position


def _has_enough_labels(study: Integers, labels: Texts) -> Mask:
    sizes, labelled = np.bincount(study), np.bincount(study, labels != "")
    return (labelled >= np.minimum(sizes, FEWEST_LABELLED))[study]


def _correct(values: Floats, study: Integers, labels: Texts, anchor: int | None) -> None:
    """In place. Studies are numbered from zero, and each has a labelled sample."""
    if study.max() == 0:
        return
    known = labels != ""
    in_study = np.eye(study.max() + 1)[study]
    in_class = (labels[:, None] == np.unique(labels[known])[1:]).astype(np.float64)
    fit = _least_squares(values, in_study, in_class, known)
    shifts, scales, centres = _study_effects(fit, anchor)
    # An unlabelled sample is expected to lie at the mean of its study's labelled ones.
    in_class[~known] = (in_study[known].T @ in_class[known] / fit.sizes[:, None])[study[~known]]
    offsets = centres[:, None] * (1 - scales) - shifts * scales
    for rows in row_blocks(*values.shape):
        scale = scales[rows] @ in_study.T
        block = values[rows] * scale + offsets[rows] @ in_study.T
        if in_class.size:
            block += (fit.class_effects[rows] @ in_class.T) * (1 - scale)
        values[rows] = block


def _least_squares(values: Floats, in_study: Floats, in_class: Floats, known: Mask) -> _Fit:
    members = in_study * known[:, None]
    design = np.hstack([members, in_class])
    solver = np.linalg.pinv(design).T
    sizes = members.sum(axis=0).astype(int)
    first_of_own_study = members.argmax(axis=0)[in_study.argmax(axis=1)]
    effects = np.empty((len(values), design.shape[1]))
    squares = np.empty((len(values), len(sizes)))
    varies = np.empty(len(values), bool)
    for rows in row_blocks(*values.shape):
        block = values[rows].astype(np.float64)
        differing = (block != block.take(first_of_own_study, axis=1)) @ members
        varies[rows] = (differing[:, sizes > 1] > 0).all(axis=1)
        effects[rows] = block @ solver
        block -= effects[rows] @ design.T
        squares[rows] = np.square(block, out=block) @ members
    return _Fit(effects[:, : len(sizes)], effects[:, len(sizes) :], squares, sizes, varies)


def _study_effects(fit: _Fit, anchor: int | None) -> tuple[Floats, Floats, Floats]:
    """Per gene: what to subtract from each study, what to multiply it by, and the centre to scale about."""
    if anchor is None:
        centres = fit.study_means @ fit.sizes / fit.sizes.sum()
        variances = fit.squares.sum(axis=1) / fit.sizes.sum()
    else:
        centres, variances = fit.study_means[:, anchor], fit.squares[:, anchor] / fit.sizes[anchor]
    shifts, scales = np.zeros_like(fit.squares), np.ones_like(fit.squares)
    genes = fit.varies & (variances > 1e-20)
    if genes.sum() < 2:
        return shifts, scales, centres
    spreads = np.sqrt(variances[genes])
    for position, size in enumerate(fit.sizes):
        if position != anchor:
            means = (fit.study_means[genes, position] - centres[genes]) / spreads
            location, variance = _shrink(means, fit.squares[genes, position] / variances[genes], size)
            shifts[genes, position], scales[genes, position] = location * spreads, variance**-0.5
    return shifts, scales, centres


def _shrink(means: Floats, squares: Floats, size: int) -> tuple[Floats, Floats]:
    """One study's standardised mean and variance per gene, each drawn towards those of the other genes."""
    prior_mean, weight = means.mean(), size * means.var(ddof=1)

    def location_given(variance: Floats) -> Floats:
        return (weight * means + variance * prior_mean) / (weight + variance)

    location, variance = means, squares / max(size - 1, 1)
    typical, scatter = variance.mean(), variance.var(ddof=1)
    if scatter < 1e-20:  # one sample, or as good as: there is no scale to estimate
        return location_given(np.ones_like(means)), np.ones_like(means)
    shape, rate = 2 + typical**2 / scatter, typical + typical**3 / scatter
    for _ in range(MOST_ROUNDS):
        last_location, last_variance = location, variance
        location = location_given(variance)
        variance = ((squares + size * (means - location) ** 2) / 2 + rate) / (size / 2 + shape - 1)
        # Dividing by the signed location stops in the same round as sva, which agreement to 1e-5 needs.
        with np.errstate(divide="ignore", invalid="ignore"):
            moves = abs(location - last_location) / last_location, abs(variance / last_variance - 1)
        if not any((move > TOLERANCE).any() for move in moves):
            break
    return location, variance
