import json
import re
from dataclasses import replace

import pytest

from renalmap.analysis.errors import Cancelled
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.work import Work
from renalmap.components.captions import number_text
from renalmap.library.analyses import report
from renalmap.library.analyses.dbu import DBU
from renalmap.library.analyses.report.outline import preview
from renalmap.library.gathering import gather_inputs
from renalmap.library.options import DbuOptions, ReportOptions
from renalmap.library.runtime import Runtime
from renalmap.library.store.cohorts import save_cohort
from tests.report.reading import QUICK, read_table, report_text, text_of
from tests.synthetic import three_classes

SETTINGS = ReportOptions(iterations=20, permutations=500, folds=3)


def small(**options):
    return three_classes(per_class=8, genes=120, **options)


def written(cohort, settings=SETTINGS):
    save_cohort(cohort)
    outputs = report.outputs(gather_inputs(cohort.name, settings), settings, Runtime().work())
    return text_of(b"".join(outputs.files["report.html"]()))


def left_out(cohort, settings=SETTINGS):
    parts = preview(Inputs(cohort, gene_sets={"all": tuple(cohort.genes[:20])}), settings, Work())
    return {title: reason for steps in parts.values() for title, _, reason in steps if reason}


def test_the_command_writes_a_report_in_the_papers_order_that_rerun_repeats(cli, tmp_path):
    save_cohort(small())
    other = small(name="other", sample_names=[f"T{number}" for number in range(24)])
    save_cohort(replace(other, genes=other.genes + "?"))
    options = *QUICK, "--validate", "other", "--size", 12, "--min-dist", 0.2, "--seed", 7
    cli("report", "three", "--out", tmp_path / "first", *options, "--figures", "html")
    text = report_text(tmp_path / "first")

    figures = ["2", "3A", "3B, C", "3D–F", "S1", "4, Figure S2", "S4", "5", "6", "2B"]
    places = [text.index(f"In the paper: Figure {figure}") for figure in figures]
    assert text.index("Summary") < text.index("Contents") < places[0]
    assert places == sorted(places)
    methods = text[text.rindex("Methods") :]
    record = json.loads((tmp_path / "first/run.json").read_text())
    assert re.search(r"which ran 20 iterations [^.]*min_dist 0\.2, Manhattan distance, seed 7", methods)
    assert "Up to 12 were taken" in methods
    assert f"NumPy {record['versions']['numpy']}" in methods
    assert all(caveat in text for caveat in record["caveats"])
    assert "Not tested on other. other shares 0 genes" in text
    assert "This is circular" in text
    assert "Simulated" not in text
    assert "Click" not in text
    captions = re.findall(
        r"<figcaption>.*?</figcaption>", (tmp_path / "first/report.html").read_text(), re.DOTALL
    )
    assert max(caption.count("Settings: ") for caption in captions) == 1
    assert len(read_table(tmp_path / "first", "table-*-markers.tsv")) == 120
    assert (tmp_path / "first/figure-01a-projections.html").exists()

    assert "Every table is identical" in cli("rerun", tmp_path / "first", "--out", tmp_path / "again")
    assert report_text(tmp_path / "again") == text


def test_unlabelled_samples_are_mapped_and_the_rest_is_left_out_with_its_reason():
    text = written(small(labels=("", "", "")))
    assert "20 maps vote for 3 groups" in text
    assert "Figure S1 Left out. A comparison needs two classes" in text
    assert "Left out. The tree needs samples of two labelled classes" in text
    assert "Left out. No other cohort was chosen" in text


def test_three_samples_still_give_a_report():
    assert "Left out. A map needs at least 4 samples" in written(three_classes(per_class=1, genes=60))


def test_a_report_shares_its_results_with_the_pages_and_says_where_it_is():
    save_cohort(small())
    runtime, stages = Runtime(), []
    report.outputs(gather_inputs("three", SETTINGS), SETTINGS, runtime.work(on_progress=stages.append))
    consensus = DbuOptions.of(iterations=20)
    assert runtime.cache.holds(DBU.key(gather_inputs("three", consensus), consensus))
    assert any(re.fullmatch(r"5/\d+ Consensus: .+", each.stage) and each.total for each in stages)


def test_cancelling_stops_the_report_instead_of_leaving_steps_out():
    work = Work(on_progress=lambda progress: "Map" in progress.stage and work.cancelled.set())
    with pytest.raises(Cancelled):
        report.outputs(Inputs(small()), SETTINGS, work)


def test_a_large_cohort_gets_its_ensembles_only_on_request(monkeypatch):
    large = three_classes(genes=60)
    monkeypatch.setattr(report.steps, "LARGE_COHORT", len(large.samples) - 1)
    assert "only on request" in left_out(large)["Consensus"]
    assert "Consensus" not in left_out(large, ReportOptions(ensembles=True))


def test_the_preset_gives_each_paper_its_own_values():
    paper, blind = ReportOptions(preset="paper"), ReportOptions(preset="paper", correction="blind")
    assert paper.flat().items() >= {"eps": 2, "rank_by": "log_fc", "filter_studies": "all"}.items()
    assert (paper.contrast.selection.correction, paper.subtypes.tree.selection.correction) == (
        "labels",
        "none",
    )
    assert blind.subtypes.tree.selection.correction == "blind"
    assert [ReportOptions(**each.flat()) for each in (paper, blind)] == [paper, blind]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "Name a cohort"),
        (("three", "--groups", "ccRCC", "oncocytma"), "no group called 'oncocytma'"),
        (("three", "--classes", "nothing"), "no class called 'nothing'"),
        (("three", "--validate", "nowhere"), "no cohort called 'nowhere'"),
        (("three", "--paper", "cogs", "--groups", "ccRCC", "normal"), "compares chRCC with RO"),
        (("three", "--paper", "cogs", "--preset", "default"), "Leave out the preset"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(cli, mirror, tmp_path, words, message):
    save_cohort(small())
    assert message in cli.fails("report", *words, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_numbers_are_set_as_in_a_journal():
    values = [15875, -1.79, 3.74e-17, 0.0]
    assert list(map(number_text, values)) == ["15,875", "−1.79", "3.7×10⁻¹⁷", "0"]


def test_the_real_panel_validates_cogs_and_leaves_out_pathways(nanostring):
    text = written(nanostring)
    assert "29 of 30 called right by COGS in cogs-nanostring" in text
    assert "the clusters agree with the labels (chRCC and RO) for 30 of 30 samples." in text
    assert "Figure S4 Left out. No set has between 15 and 500 measured genes" in text


def test_the_list_of_chapters_waits_for_no_consensus():
    stages = []
    shown = report.PREVIEW(Inputs(three_classes()), ReportOptions.of(), Work(on_progress=stages.append))
    assert "Consensus" in [title for part in shown.result.values() for title, _, _ in part]
    assert not stages
