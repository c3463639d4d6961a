"""Exported figures as plotly really sets them, held to what an editor would send back."""

import json
from functools import cache

import pandas as pd
import pytest
from plotly.io.json import to_json_plotly
from selenium.webdriver import ActionChains

import renalmap
from renalmap.analysis.inputs import Inputs
from renalmap.components.colouring import Colouring, tracks
from renalmap.components.heatmap import annotation_bars
from renalmap.components.print_options import PrintOptions
from renalmap.components.printing import for_print
from renalmap.components.theme import study_colours
from renalmap.library.images import render_images
from tests.case.conftest import laboratory
from tests.clinical.cohorts import patients
from tests.synthetic import three_classes

DRAW = """const [{data, layout}, done] = arguments, plot = document.querySelector(".js-plotly-plot");
Plotly.newPlot(plot, data, layout, {staticPlot: true}).then(() => {
    const texts = [...plot.querySelectorAll("text")].filter((text) => text.textContent.trim());
    const slants = (text) => text.getAttribute("transform")?.includes("rotate(-45");
    const box = (text) => ({...text.getBoundingClientRect().toJSON(), slants: Boolean(slants(text))});
    const boxes = texts.map((text) => [text.textContent, box(text)]);
    const {xaxis, yaxis} = plot._fullLayout;
    done([boxes, plot.querySelector(".main-svg").getBoundingClientRect(), xaxis._length, yaxis._length]);
})"""
BOX = "return document.querySelector(arguments[0]).getBoundingClientRect()"


@cache
def charts():
    three, clinic = three_classes(), patients(site=[f"University hospital {at % 12}" for at in range(150)])
    sets = {f"EPITHELIAL MESENCHYMAL CHANGE {at}": list(clinic.genes[20 * at :][:20]) for at in range(5)}
    results = [
        renalmap.dbu(clinic, iterations=20, group_count=3, tracks=["site", "stage"]),
        renalmap.grid(three_classes(per_class=4, genes=30)),
        renalmap.signature(three, groups=["ccRCC", "chRCC"], iterations=20),
        renalmap.subtypes(three, folds=2),
        renalmap.clinical(clinic, by="site", variable="sex"),
        renalmap.umap(clinic, colour_by="sex"),
        renalmap.scores(clinic, tracks=["stage", "sex"], gene_sets=sets),
        renalmap.pathways(clinic, by="sex", gene_sets=sets),
        renalmap.classify("built-in", laboratory(["chRCC"], 3)),
    ]
    return {
        f"{result.command} {name.removeprefix('report-lab3-0-')}": chart
        for result in results
        for name, chart in result._charts.items()
    }


def overlap(one, other):
    across = min(one["right"], other["right"]) - max(one["left"], other["left"])
    return (
        not one["slants"]
        and across > 1
        and min(one["bottom"], other["bottom"]) - max(one["top"], other["top"]) > 3
    )


def test_at_one_column_no_text_is_clipped_or_overlaps_and_the_matrix_is_square(browser, tmp_path):
    def draw(name, width):
        figure = to_json_plotly(for_print(charts()[name], PrintOptions(width=width)).figure)
        return browser.driver.execute_async_script(DRAW, json.loads(figure))

    [page] = render_images([for_print(charts()["dbu sweep"], PrintOptions(width=85))], "html")
    (tmp_path / "figure.html").write_bytes(page)
    browser.driver.get((tmp_path / "figure.html").as_uri())
    ActionChains(browser.driver).move_to_element(browser.find_element(".nsewdrag")).perform()
    toolbar, paper = (browser.driver.execute_script(BOX, part) for part in (".modebar", ".main-svg"))
    assert toolbar["left"] >= paper["right"]

    for name in charts():
        texts, paper, *_ = draw(name, 85)
        for at, (text, box) in enumerate(texts):
            assert paper["left"] - 1 < box["left"] < box["right"] < paper["right"] + 1, (name, text)
            assert paper["top"] - 2 < box["top"] < box["bottom"] < paper["bottom"] + 2, (name, text)
            assert [other for other, its in texts[:at] if overlap(box, its)] == [], (name, text)
    assert {"1p", "22q", "This sample"} <= {text for text, _ in draw("classify arms", 85)[0]}
    assert sum("(" in text and "hosp" in text for text, _ in draw("clinical variable", 85)[0]) == 12
    assert draw("scores scores", 85)[2] > 140
    for width in (85, 180):
        _, paper, across, down = draw("dbu coassociation", width)
        assert across == pytest.approx(down, abs=1)
        assert across > 0.65 * paper["width"]
        for name, shape in (("dbu iterations", 3 / 2), ("grid grid", 5 / 2)):
            *_, across, down = draw(name, width)
            assert across / down == pytest.approx(shape, rel=0.02)


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("dbu votes", ["Class", "Site", "Stage", "Group"]),
        ("scores scores", ["Class", "Stage", "Sex"]),
        ("pathways nes", ["Higher in", "Adjusted p"]),
        ("dbu cdf", ["Number of groups"]),
        ("umap map", ["sex"]),
        ("clinical survival", ["site"]),
        ("clinical variable", ["sex"]),
    ],
)
def test_keys_say_what_they_are_keys_to(name, titles):
    figure = charts()[name].figure
    found = [figure.layout.legend.title.text, *(trace.legendgrouptitle.text for trace in figure.data)]
    assert [title for title in dict.fromkeys(found) if title and title.strip()] == [
        f"<b>{title}</b>" for title in titles
    ]


def test_axes_say_what_they_measure():
    for name, axis in [
        ("signature funnel", "xaxis"),
        ("subtypes node-1-steps", "xaxis"),
        ("subtypes dendrogram-1", "yaxis3"),
        ("classify stains", "yaxis"),
    ]:
        shown = charts()[name].figure.layout[axis]
        assert (bool(shown.title.text), shown.visible is False) == (True, False), name
    ratios = charts()["clinical forest"].figure.layout.xaxis
    assert sum(10 ** ratios.range[0] < tick < 10 ** ratios.range[1] for tick in ratios.tickvals) >= 3


def test_no_line_crosses_the_name_of_another_in_the_elbow_plot():
    figure = charts()["dbu elbow"].figure
    assert [trace.name.split()[0] for trace in figure.data if trace.name] == ["eps", "knee"]
    assert not figure.layout.annotations


def test_a_bar_of_one_colour_never_spills_over_its_neighbour():
    values = pd.Series(list("aaaabab"), list("stuvwxy"))
    first, second, *_ = annotation_bars([Colouring("sex", values, {"a": "red", "b": "blue"})], values.index)
    assert [list(bar.marker.line.width > 0) for bar in (first, second)] == [[0, 1, 1, 0, 0], [0, 0]]


def test_a_study_keeps_its_colour_as_a_track():
    cohort = patients(study=["one", "two"] * 75)
    assert tracks(Inputs(cohort), ["study"])[0].colours == study_colours(cohort)


def test_a_dozen_groups_have_a_dozen_colours():
    keys = [trace for trace in charts()["clinical survival"].figure.data if trace.showlegend]
    assert len({key.marker.color for key in keys}) == 12
