"""The signature and the tree count the same samples of an outside cohort."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from renalmap.analysis.cohort.model import Study
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.reproduction.cogs import CogsResults, cogs_rows
from renalmap.analysis.reproduction.rows import comparison_table
from renalmap.analysis.reproduction.subtypes import subtypes_rows
from renalmap.analysis.signature.external import run_accuracy
from renalmap.analysis.signature.settings import ValidationSettings
from renalmap.analysis.validation import scoring
from renalmap.analysis.work import Work
from renalmap.components.signature.validation import accuracy_table
from renalmap.components.subtypes.summary import shown_external
from tests.subtypes.simulate import run, says, simulate

PAIR = {"ccRCC": 8, "pRCC": 8}
TRAINING = simulate({"a": PAIR})


@pytest.fixture(scope="module")
def untidy():
    """Of 16 usable samples, one is from training, one has no label, and two more add no patient."""
    cohort = simulate({"b": PAIR | {"RO": 1}, "c": {"pRCC": 2}}, name="other", seed=1)
    cohort.values[:, 0] = TRAINING.values[:, 0]
    cohort.samples.loc["other-0001", "label"] = ""
    cohort.samples.loc["other-0003", "duplicate_of"] = "other-0002"
    cohort.samples["patient"] = ["P" if number in (7, 8, 9) else "" for number in range(19)]
    return replace(cohort, studies={**cohort.studies, "c": Study(scale="ratio")})


def test_each_sample_that_does_not_count_has_its_reason(untidy):
    notes = scoring.outside_notes(untidy, PAIR, np.arange(19) == 0, ratios=False, once=True)
    assert {place: note for place, note in enumerate(notes) if note} == {
        0: scoring.SEEN,
        1: scoring.NO_LABEL,
        **dict.fromkeys([3, 9], scoring.DUPLICATE),
        16: scoring.OTHER_CLASS,
        **dict.fromkeys([17, 18], scoring.OTHER_SCALE),
    }


@pytest.mark.parametrize(("repeats", "counted"), [("once", 12), ("all", 14)])
def test_both_tables_start_with_the_same_six_columns_and_figures(untidy, repeats, counted):
    settings = ValidationSettings.of(groups=tuple(PAIR), folds=3, repeats=repeats)
    signature = accuracy_table(
        [run_accuracy(Inputs(TRAINING, external=(untidy,)), settings, Work()).headline]
    )
    result = run(TRAINING, untidy, repeats=repeats)
    tree = shown_external(result, "centroid").reset_index(drop=True)
    pd.testing.assert_frame_equal(signature.iloc[:, :6], tree.iloc[:, :6], check_dtype=False)
    assert tree.loc[0, ["n", "correct"]].tolist() == [counted, counted]
    assert says(result, "cannot call: c of other")


def test_where_study_would_score_as_well_only_studies_with_two_classes_count():
    labels, studies = np.repeat(list("ABAB"), [40, 40, 6, 6]), np.repeat(list("xyz"), [40, 40, 12])
    assert scoring.beyond_studies(np.arange(92) > 3, labels, studies)[0].tolist() == list(studies == "z")
    assert "no study holds two" in scoring.beyond_studies(np.ones(80, bool), labels[:80], studies[:80])[1]
    counted, why = scoring.beyond_studies(np.ones(46, bool), labels[40:86], np.repeat("x", 46))
    assert counted.all()
    assert not why


def test_every_row_of_a_papers_comparison_has_its_own_key():
    none, inputs = UserError("Not run."), Inputs(TRAINING)
    results = dict.fromkeys(CogsResults.__annotations__, none) | {"kegg": {"chRCC": none, "RO": none}}
    for rows, key, published in [
        (cogs_rows(inputs, CogsResults(**results)), "funnel.min_auc", "194"),
        (subtypes_rows(inputs, none), "node.3.rank_product", "432"),
    ]:
        table = comparison_table(rows, []).set_index("key")
        assert table.index.is_unique
        assert table.at[key, "published"] == published
