from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from renalmap.analysis.cohort.combat import ConfoundedError, combat, linked_studies
from renalmap.analysis.errors import UserError

EXPECTED = Path(__file__).parents[1] / "expected"


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("variant", ["blind", "labels", "blind_reference", "labels_reference"])
def test_it_matches_sva(variant, dtype):
    values = pd.read_table(EXPECTED / "expression.tsv", index_col=0).to_numpy(dtype, copy=True)[:60]
    samples = pd.read_table(EXPECTED / "samples.tsv")
    values[0, samples["study"] == "s2"] = 5
    corrected = combat(
        values,
        samples["study"].to_numpy(),
        classes=samples["class"].to_numpy() if "labels" in variant else None,
        reference="s3" if "reference" in variant else None,
    )
    expected = pd.read_table(EXPECTED / "combat.tsv.gz").filter(regex=rf"^{variant}\.")
    assert corrected.dtype == dtype
    np.testing.assert_allclose(corrected, expected, atol=1e-5, rtol=0)


def simulate(studies, classes):
    """The biology alone, and the same with a shift per study."""
    rng = np.random.default_rng(0)
    studies, classes = np.array(list(studies), object), np.array(list(classes), object)
    clean = rng.normal(0, 0.5, (400, len(studies))) + rng.normal(0, 1, (400, 3))[:, pd.factorize(classes)[0]]
    return clean, clean + rng.normal(0, 2, (400, 4))[:, pd.factorize(studies)[0]], studies, classes


def error(corrected, clean):
    return (corrected - clean).std(axis=1).mean()


def test_unlabelled_samples_do_not_move_the_labelled_ones_and_keep_their_biology():
    clean, values, studies, classes = simulate("x" * 30 + "y" * 30, "A" * 20 + "B" * 20 + "C" * 20)
    known = classes != "C"
    corrected = combat(values, studies, classes=np.where(known, classes, ""))
    alone = combat(values[:, known], studies[known], classes=classes[known])
    np.testing.assert_allclose(corrected[:, known], alone)
    assert error(corrected, clean) < 0.5 * error(combat(values, studies), clean)


@pytest.mark.parametrize("reference", [None, "x", "z"])
def test_a_study_without_labels_joins_the_labelled_ones(reference):
    clean, values, studies, classes = simulate("x" * 20 + "y" * 20 + "z" * 20, "AB" * 30)
    corrected = combat(values, studies, classes=np.where(studies == "z", "", classes), reference=reference)
    assert error(corrected, clean) < 0.2
    np.testing.assert_array_equal(corrected[:, studies == reference], values[:, studies == reference])


def test_a_study_of_one_sample_is_shifted_and_the_others_are_still_scaled():
    _, values, studies, classes = simulate("x" * 20 + "y" * 20 + "z", "A" * 41)
    values[:, studies == "y"] *= 3
    corrected = combat(values, studies, classes=classes, reference="x")
    assert corrected[:, studies == "y"].std(axis=1).mean() == pytest.approx(0.5, abs=0.1)
    centre = values[:, studies == "x"].mean(axis=1)
    assert (corrected[:, -1] - centre).std() < 0.3 * (values[:, -1] - centre).std()


@pytest.mark.parametrize("genes", [1, 2, 400])
@pytest.mark.parametrize("studies", ["xy", "xxy", "xxyy", "xyz", "xxx"])
@pytest.mark.parametrize("labelled", [0, 1, 4])
def test_tiny_designs_stay_finite(studies, genes, labelled):
    _, values, studies, classes = simulate(studies, "A" * len(studies))
    classes[labelled:] = ""
    assert np.isfinite(combat(values[:genes].round(), studies, classes=classes)).all()


def test_the_order_of_samples_does_not_matter():
    _, values, studies, classes = simulate("xyz" * 10, "AB" * 15)
    backwards = combat(values[:, ::-1], studies[::-1], classes=classes[::-1])
    np.testing.assert_allclose(backwards[:, ::-1], combat(values, studies, classes=classes), atol=1e-9)


def test_classes_confounded_with_study_are_refused_by_name():
    _, values, studies, classes = simulate("xxyyzz", "AAABCC")
    assert linked_studies(studies, classes) == [["x", "y"], ["z"]]
    with pytest.raises(ConfoundedError, match="no class of x and y is also in z"):
        combat(values, studies, classes=classes)


@pytest.mark.parametrize(("reference", "message"), [("w", "no study called 'w'"), ("y", "one sample")])
def test_an_unusable_reference_is_refused(reference, message):
    _, values, studies, _ = simulate("xxy", "AAA")
    with pytest.raises(UserError, match=message):
        combat(values, studies, reference=reference)
