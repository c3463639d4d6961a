"""No accuracy passes for independent when the studies, or the choice of genes, could have made it."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from renalmap.analysis.consensus.dbu import run_dbu
from renalmap.analysis.consensus.settings import DbuSettings
from renalmap.analysis.genes.signature import Signature
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.settings import ContrastSettings
from renalmap.analysis.markers.table import run_markers
from renalmap.analysis.selection.subset import chose_genes, origin
from renalmap.analysis.signature.clustering import run_cluster_validation
from renalmap.analysis.signature.cogs import cogs
from renalmap.analysis.signature.external import apply_signature
from renalmap.analysis.signature.selection import locked_signature, run_signature
from renalmap.analysis.signature.settings import SignatureOptions, SignatureSettings
from renalmap.analysis.work import Work
from renalmap.components.consensus.summary import key_figures
from renalmap.components.signature.validation import cluster_figures
from renalmap.library.store.cohorts import save_cohort
from renalmap.library.store.home import data_folder, made
from renalmap.library.store.signatures import load_signature, save_signature
from tests.markers.cohorts import renamed, simulate


def on_cogs(study, labels=("chRCC", "RO")):
    cohort = simulate({(label, study): 8 for label in labels}, genes=30)
    return Inputs(replace(cohort, genes=pd.Index(sorted(cogs().genes), name="gene")), cogs())


def direction_figures(result):
    return [meaning for _, meaning in cluster_figures(result) if "direction" in meaning]


@pytest.mark.parametrize(("study", "circular"), [("GSE19982_series_matrix", True), ("GSE199820", False)])
def test_cogs_is_circular_on_the_series_that_chose_it(study, circular):
    inputs = on_cogs(study)
    assert run_cluster_validation(inputs, SignatureOptions(), Work()).circular == circular
    caveats = run_markers(inputs, ContrastSettings(), Work()).caveats
    assert any(caveat.startswith("Circular") for caveat in caveats) == circular


def test_agreeing_directions_are_marked_where_they_came_from_the_same_samples():
    published = run_cluster_validation(on_cogs("mine"), SignatureOptions(), Work())
    assert "circular" not in direction_figures(published)[0]
    own = Inputs(simulate({("A", "x"): 10, ("B", "x"): 10}, markers=10))
    assert "(circular)" in direction_figures(run_cluster_validation(own, SignatureOptions(), Work()))[0]


def test_directions_between_other_classes_are_not_scored():
    inputs, settings = on_cogs("mine", ("chRCC", "normal")), SignatureOptions(groups=("chRCC", "normal"))
    assert direction_figures(run_cluster_validation(inputs, settings, Work())) == []


def test_a_gene_set_is_tried_on_its_own_classes_where_the_chosen_groups_are_absent():
    inputs = replace(
        on_cogs("x", ("chRCC", "normal")), external=(replace(on_cogs("y").cohort, name="other"),)
    )
    result = run_cluster_validation(inputs, SignatureOptions(groups=("chRCC", "normal")), Work())
    assert result.directions[1] == 23
    assert not any("not chosen to tell apart" in caveat for caveat in result.caveats)


def test_a_signature_inherits_what_chose_the_gene_set_and_leaves_out_a_pin_beyond_it():
    cohort = simulate({("A", "x"): 10, ("B", "x"): 10}, markers=10)
    offered = Signature(name="old", genes=tuple(cohort.genes[:20]), chosen_from=("t1",), chosen_in=("GSE1",))
    result = run_signature(Inputs(cohort, offered), SignatureSettings(pin=("g100",), drop=("g101",)), Work())
    locked = locked_signature(Inputs(cohort, offered), result, Work())
    assert (len(locked.genes), locked.chosen_in) == (10, ("GSE1",))
    assert "t1" in locked.chosen_from
    assert any("not being in the gene set: g100" in caveat for caveat in result.caveats)


def test_a_reference_study_left_from_another_page_does_not_stop_a_filtered_contrast():
    inputs = Inputs(simulate({(label, study): 5 for label in "AB" for study in "xy"}))
    settings = ContrastSettings(studies=("x",), reference_study="Y")
    assert run_markers(inputs, settings, Work()).sizes == (5, 5)


def test_a_consensus_on_genes_that_these_samples_chose_has_a_circular_concordance():
    settings = DbuSettings(iterations=10, eps=2, n_neighbors=5)
    parted = simulate({("chRCC", "x"): 8, ("RO", "x"): 8}, genes=30).values + np.outer(
        np.arange(30) % 2, [5] * 8 + [0] * 8
    ).astype("f4")
    cohorts = [replace(on_cogs(study).cohort, values=parted) for study in ("GSE8271", "mine")]
    said = [str(key_figures(run_dbu(Inputs(cohort, cogs()), settings, Work()))) for cohort in cohorts]
    assert ["circular" in figures for figures in said] == [True, False]


TRAINING, STRANGERS = (simulate({("A", "x"): 10, ("B", "x"): 10}, markers=20, seed=seed) for seed in (0, 1))


def test_a_saved_signature_knows_its_samples_by_value_and_not_by_name(home):
    genes = tuple(TRAINING.genes[:12])
    chosen = origin(Inputs(TRAINING), TRAINING.sample_names[:15], genes)
    save_signature(chosen.model_copy(update={"name": "mine", "genes": genes}))
    signature, copy = load_signature("mine"), renamed(TRAINING)
    rescaled, panel = replace(copy, values=copy.values + 2), copy.take(genes=copy.genes.isin(genes))
    for cohort in (TRAINING, copy, rescaled, panel):
        assert chose_genes(cohort, signature).tolist() == [True] * 15 + [False] * 5
    assert STRANGERS.samples.index.equals(TRAINING.samples.index)
    assert not chose_genes(STRANGERS, signature).any()


def test_a_public_accession_is_the_same_patient_whatever_the_values():
    first, second = renamed(TRAINING, "TCGA-AB-1234-01A"), renamed(STRANGERS, "tcga.ab.1234")
    assert chose_genes(second, origin(Inputs(first), first.sample_names)).all()


def test_a_signature_stored_with_names_alone_opens_whole_and_takes_its_values_from_its_cohort(home):
    stored = {
        "name": "old",
        "genes": ["g000", "g001"],
        "higher_in": {"g000": "A", "g001": "B"},
        "source": "A against B in trial",
        "chosen_from": TRAINING.sample_names.tolist(),
        "chosen_in": [],
        "directions_from": "",
    }
    (made(data_folder("signatures")) / "old.json").write_text(json.dumps(stored))
    assert chose_genes(STRANGERS, load_signature("old")).all(), "with no values to go by, a name is a warning"
    save_cohort(TRAINING)
    signature = load_signature("old")
    assert signature.model_dump(mode="json", include=set(stored)) == stored
    assert chose_genes(renamed(TRAINING), signature).all()
    assert not chose_genes(STRANGERS, signature).any()
    assert apply_signature(signature, STRANGERS).figures["correct"] == 20
