from collections import Counter

import numpy as np
import pandas as pd
import pytest

from renalmap.analysis.consensus import clustering
from renalmap.analysis.consensus.dbu import run_dbu
from renalmap.analysis.consensus.settings import DbuSettings
from renalmap.analysis.work import Work
from tests.embedding.simulated import grouped, inputs_of

VALUES, LABELS = grouped([12, 30, 20], 600, effect=0.5)
GENES = np.arange(len(VALUES))


@pytest.mark.parametrize(
    ("given", "counts"),
    [
        ({"iterations": 320}, [16, 60, 300]),
        ({"iterations": 20}, [16]),
        ({"iterations": 20, "eps": 1.05, "n_neighbors": 9}, [16]),
        ({"iterations": 3}, []),
    ],
)
def test_drafts_change_nothing_and_no_iteration_is_made_twice(monkeypatch, given, counts):
    settings, made, drafts, embed = DbuSettings(**given), Counter(), [], clustering.embed_draws
    plain = clustering.cluster(VALUES, GENES, settings, Work())
    alone = clustering.iterate(plain.plan, settings.iterations, "", Work())
    monkeypatch.setattr(clustering, "WORTH_A_DRAFT", 1)
    monkeypatch.setattr(clustering, "embed_draws", lambda *asked: made.update(asked[1]) or embed(*asked))
    drafted = clustering.cluster(VALUES, GENES, settings, Work(), on_draft=drafts.append)
    assert [draft.iterations.count for draft in drafts] == counts
    assert set(made.values()) == {1}
    pd.testing.assert_frame_equal(drafted.sweep, plain.sweep)
    for found in (plain, drafted):
        np.testing.assert_array_equal(found.iterations.clusters, alone.clusters)
        np.testing.assert_array_equal(found.iterations.layouts, alone.layouts)


def test_a_quick_run_makes_no_draft_and_progress_never_goes_back():
    drafts, steps = [], []
    work = Work(on_progress=steps.append)
    clustering.cluster(VALUES, GENES, DbuSettings(iterations=200), work, on_draft=drafts.append)
    done = [step.done for step in steps if step.stage == clustering.RUN_STAGE and step.total == 200]
    assert not drafts
    assert done == sorted(done) and done[0] == clustering.PILOT_ITERATIONS and len(done) > 1


def test_a_draft_says_how_many_iterations_it_has(monkeypatch):
    monkeypatch.setattr(clustering, "WORTH_A_DRAFT", 1)
    drafts = []
    final = run_dbu(inputs_of(VALUES, LABELS), DbuSettings(iterations=70), Work(on_draft=drafts.append))
    assert [each.settings.iterations for each in (*drafts, final)] == [16, 60, 70]
    assert drafts[0].members == final.members
