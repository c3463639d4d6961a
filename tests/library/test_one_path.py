"""The library, the commands, the pages and the report give the same numbers, with settings that are no defaults."""

from dataclasses import replace
from urllib.parse import urlencode

import numpy as np
import pandas as pd

import renalmap
from renalmap.library.options import OPTIONS
from tests.report.reading import report_text
from tests.synthetic import three_classes

CLEAR = three_classes(genes=1500)
COHORT = replace(CLEAR, values=CLEAR.values + np.random.default_rng(1).normal(0, 4, (1500, 42)).astype("f4"))
GENES = COHORT.genes
ASKED = {
    "seed": 3,
    "iterations": 40,
    "gene_count": 600,
    "n_neighbors": 9,
    "eps": 0.8,
    "groups": ["chRCC", "ccRCC"],
    "marker": GENES[7],
    "min_auc": 0.7,
    "min_sensitivity": 0.5,
    "min_accuracy": 0.5,
    "max_p_adj": 1,
    "size": 3,
    "folds": 3,
    "min_set_size": 5,
    "permutations": 500,
    "second_groups": ["normal", "chRCC"],
    "gene_list": " ".join(GENES[:60]),
    "predictor": "bccp",
    "node_genes": 4,
}


def own(command):
    return {name: value for name, value in ASKED.items() if name in OPTIONS[command].options()}


def flags(command):
    for name, value in own(command).items():
        yield from ("--" + name.replace("_", "-"), *np.atleast_1d(value))


def test_all_four_give_the_same_numbers(cli, dashboard, tmp_path):
    renalmap.save(COHORT)
    results = {}
    for command in ("dbu", "markers", "signature", "pathways", "subtypes", "report"):
        results[command] = getattr(renalmap, command)(COHORT, **own(command))
        results[command].save(tmp_path / "library" / command)
        cli(command, "three", "--out", tmp_path / command, *flags(command))
        for table in results[command].tables:
            written = [
                (tmp_path / folder / command / f"{table}.tsv").read_bytes() for folder in (".", "library")
            ]
            assert written[0] == written[1], f"{table} of {command}"

    agreement, quoted = results["dbu"].summary["agreement"], results["signature"].summary["headline"]
    scores = results["subtypes"].validation.set_index(["scheme", "predictor", "genes"]).loc["k-fold"]
    bayesian, centroid = (scores.loc[(predictor, 4)] for predictor in ("bccp", "centroid"))
    assert bayesian["correct"] != centroid["correct"], "the predictor must make a difference"
    gene = results["markers"].markers.set_index("gene").loc[GENES[7]]
    listed = results["pathways"].over_representation["pathway"][0]
    numbers = {
        "consensus": [f"purity ({agreement['pure']} of 42)"],
        "markers": [f"dashed cut ({gene['cutpoint']:.2f})", f"sensitivity {gene['sensitivity']:.0%} and"],
        "signature": [f"{quoted['correct']} of {quoted['n']} called right"],
        "pathways": ["normal against chRCC", listed],
        "subtypes": [f"{bayesian['correct']:.0f} of 42 in 3-fold"],
    }
    report = report_text(tmp_path / "report")
    for page, phrases in numbers.items():
        dashboard.open(f"/{page}?cohort=three&{urlencode(ASKED, doseq=True)}")
        shown = " ".join(dashboard.text("#page").split())
        for phrase in phrases:
            assert phrase in shown
            assert phrase in report

    [both] = (table for name, table in results["report"].tables.items() if name.endswith("two-contrasts"))
    pd.testing.assert_series_equal(both["nes_2"], results["pathways"].side_by_side["nes_2"])
