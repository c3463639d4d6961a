"""Tables and figures under a real pointer and real keys, and then the other pages, in Firefox."""

import math

import pandas as pd
import pytest
from selenium.webdriver import ActionChains, Keys

from renalmap.dashboard.app import PAGES
from renalmap.library.store.cohorts import save_cohort
from tests.browser import Dashboard, Firefox, Server

TABLE, SEARCH = "#markers-table", "#markers-table-card input[type=search]"
LISTEN = """window.faults = [];
    addEventListener("error", ({message}) => faults.push(message));
    addEventListener("unhandledrejection", ({reason}) => faults.push(String(reason)));"""
COLUMN = """const grid = dash_ag_grid.getApi(arguments[0].slice(1));
    return grid.getRenderedNodes()
        .map(rowNode => grid.getCellValue({rowNode, colKey: arguments[1], useFormatter: true}))"""
COPY = "oncopy = (event) => (event.clipboardData.setData('text', arguments[0]), false)"
PLACES = """return Object.fromEntries(document.querySelector("#map-figure .js-plotly-plot")._fullData
    .flatMap(({ids = [], x, y}) => ids.map((id, at) => [id, [x[at], y[at]]])))"""
AS_FILTERED = """const {readNumber, formatNumber} = dashAgGridFunctions;
    return arguments[0].map(value => readNumber(formatNumber(value, 3)))"""
OUTLINE = "return getComputedStyle(document.activeElement).outlineStyle"


@pytest.fixture
def firefox(tmp_path, few_tumours):
    save_cohort(few_tumours)
    (tmp_path / "downloads").mkdir()
    browser, server = Firefox(tmp_path / "downloads"), Server()
    yield Dashboard(browser, server)
    browser.driver.quit()
    server.stop()


def test_the_pages_work_by_pointer_and_by_keys(firefox, real_data):
    run = firefox.driver.execute_script
    firefox.open("/markers?cohort=kipan&iterations=10&folds=2&gene_sets=hallmark")
    run(LISTEN)
    search_a_table(firefox)
    filter_a_table(firefox, TABLE, "Sensitivity", "85.7", "85.7%")  # 12 of 14
    assert run(AS_FILTERED, [0.04996, 0.0503, 1.234e-7]) == [0.04996, 0.05, 1.2e-7]  # p < 0.05 stays so
    choose_in_a_figure(firefox)

    firefox.go("/map")
    focus(firefox, "#map-figure .js-plotly-plot")
    firefox.press(Keys.RIGHT, Keys.PAGE_UP, Keys.UP, Keys.DOWN)
    firefox.until(lambda: firefox.text("#highlight-count") == "11 samples selected")
    first, second, *_ = run("return [...renalmap.highlighted]")
    places = run(PLACES)
    assert sorted(places, key=lambda name: math.dist(places[name], places[first]))[1] == second
    firefox.press(Keys.ESCAPE)
    focus(firefox, "#grid-section .js-plotly-plot:has(.hm)")
    firefox.press(Keys.DOWN, Keys.RIGHT, Keys.RIGHT, Keys.ENTER)
    firefox.until(lambda: firefox.query.get("min_dist") == "0.2")
    firefox.drag("min_dist", 0.7)
    firefox.until(lambda: float(firefox.query["min_dist"]) > 0.5)

    for path in [path for path in PAGES if path not in ("/markers", "/map")]:
        firefox.go(path)
        if path == "/data":
            filter_a_table(
                firefox, "#data-design", "ccRCC", "14", "14"
            )  # the pop-up is taller than this table
            filter_a_table(firefox, "#data-samples", "Age", "53", "53.0")
        if path == "/subtypes":
            focus(firefox, "#subtypes-tree .js-plotly-plot")
            firefox.press(Keys.DOWN, Keys.ENTER)
            firefox.until(lambda: "node" in firefox.query)
        if path == "/new-sample":
            firefox.tab_to("#case-files-zone input")
            firefox.upload("case-files", real_data.glob("formats/rnaseq/unc.edu.*.genes.results"))
            firefox.until(lambda: "carcinoma" in firefox.text(".verdict"))
        assert not firefox.has(".status.failed"), path
        assert run("return document.documentElement.scrollWidth <= innerWidth"), path
    assert run("return faults") == []


def focus(page, selector):
    page.driver.execute_script("arguments[0].focus()", page.find(f"{selector}[tabindex]"))


def column(page, number, table=TABLE):
    return page.driver.execute_script(COLUMN, table, str(number))


def search_a_table(page):
    def search(*keys, holding=None):
        page.click(SEARCH)
        page.press("a", holding=Keys.CONTROL)
        page.press(*keys, holding=holding)

    page.find(f"{TABLE} .ag-row")
    search("cxcl1")  # CXCL10 and CXCL11 are stronger markers
    page.until(lambda: column(page, 1)[:3] == ["CXCL1", "CXCL11", "CXCL10"])
    search("KIT, CA9")
    page.until(lambda: column(page, 1) == ["KIT", "CA9"])
    page.driver.execute_script(COPY, "CP\r\nKIT\r\nCXCL\r\nCA9\r\n")
    search("c", "v", holding=Keys.CONTROL)
    page.until(lambda: page.text(f"{TABLE}-count") == "3 of 2,274 rows. Not found: CXCL")

    page.press(Keys.TAB, Keys.DOWN, Keys.DOWN, Keys.ENTER)
    page.until(lambda: page.query.get("marker") == "KIT")
    page.settle()
    page.press(Keys.TAB)
    assert page.has("#markers-heatmap-card [data-export-figure]:focus")
    page.tab_to("[role=slider]")
    assert page.driver.execute_script(OUTLINE) == "solid"
    saved = page.download(f"{TABLE}-card [data-format=tsv]")
    assert saved.name == "kipan-ccrcc-vs-prcc-every-gene.tsv"
    assert pd.read_csv(saved, sep="\t")["gene"].tolist() == ["CP", "KIT", "CA9"]
    search(Keys.BACKSPACE)


def filter_a_table(page, table, heading, typed, shown):
    page.find(f"{table} .ag-row")
    header = page.find(table).find_element("xpath", f".//*[@col-id][normalize-space()='{heading}']")
    button = header.find_element("css selector", ".ag-header-cell-filter-button")
    ActionChains(page.driver).move_to_element(button).click().move_by_offset(0, 60).pause(0.3).perform()
    page.driver.find_element("css selector", ".ag-filter-from input").click()
    page.press(typed)
    page.find(f"{table} .ag-header-cell-filtered")
    assert set(column(page, header.get_attribute("col-id"), table)) == {shown}
    page.press(Keys.ESCAPE)


def choose_in_a_figure(page):
    def layout(part):
        return page.driver.execute_script(f"return arguments[0]._fullLayout.{part}", page.find(volcano))

    volcano = "#markers-volcano .js-plotly-plot"
    focus(page, volcano)
    page.press(Keys.DOWN, Keys.ENTER)
    page.until(lambda: page.query["marker"] == "APOLD1" and "APOLD1" in page.text("main > [role=status]"))
    _, right = layout("xaxis.range")
    page.press("+")
    page.until(lambda: layout("xaxis.range")[1] < right)
    page.press("0")
    page.until(lambda: layout("xaxis.range")[1] == pytest.approx(right))
    page.press(Keys.TAB, Keys.RIGHT, Keys.SPACE)
    page.find(f"{volcano} [aria-label='Higher in ccRCC'][aria-checked=false]")
