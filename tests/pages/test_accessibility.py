"""axe-core, with all its default rules, on every page and on what opens over them."""

from pathlib import Path

from selenium.webdriver import Keys

from renalmap.dashboard.app import PAGES
from renalmap.library.store.cohorts import save_cohort
from tests.browser import lacking
from tests.search.services import Services

AXE = Path(__file__).parents[2] / ".tools/node_modules/axe-core/axe.min.js"
VIOLATIONS = """return axe.run(arguments[0], {resultTypes: ["violations"]}).then(({violations}) =>
    violations.flatMap(({id, nodes}) => nodes.map(({html}) => `${id}: ${html.slice(0, 200)}`)))"""
UNFOLD = "document.querySelectorAll('details').forEach(folded => folded.open = true)"


def test_axe_finds_nothing_on_any_page(mirror, dashboard, few_tumours, real_data):
    run = dashboard.driver.execute_script
    found = {}

    def check(name, within="html"):
        dashboard.settle()
        run(UNFOLD)
        found[name] = run(VIOLATIONS, within)

    source = AXE.read_text("utf-8") if AXE.exists() else lacking("axe-core, which .ci/run installs")
    save_cohort(few_tumours)
    Services(mirror)
    dashboard.open("/search?cohort=kipan&iterations=10&folds=2&gene_sets=hallmark")
    run(source)
    for path in PAGES:
        dashboard.go(path)
        if path == "/search":
            dashboard.click(".search-bar [title^=chromophobe]")
            dashboard.find("#search-studies label")
        if path == "/new-sample":
            dashboard.upload("case-files", real_data.glob("formats/rnaseq/unc.edu.*"))
            dashboard.find("#case-calls .ag-row")
        if path == "/data":
            dashboard.upload("import-drop", real_data.glob("cogs-nanostring/*"))
            dashboard.find(".import-corner")
        check(path)

    dashboard.go("/markers")
    slider = dashboard.find("[role=slider]")
    assert (slider.accessible_name, slider.get_attribute("aria-valuetext")) == ("Heatmap genes", "40")
    assert dashboard.find("#markers-groups-b").accessible_name.startswith("Second group ")
    dashboard.click("#markers-groups-b")
    check("a menu", ".settings-bar")
    dashboard.press(Keys.ESCAPE)
    dashboard.find("#sample-search").send_keys(few_tumours.sample_names[0], Keys.ENTER)
    dashboard.find("#review .ag-row")
    check("a sample's panel", "#highlight-bar")
    dashboard.click("#highlight-clear")
    dashboard.click("#markers-volcano-card [data-export-figure]")
    dashboard.until(lambda: dashboard.text("#export-size"))
    check("the export dialog", ".modal")
    assert {name: faults for name, faults in found.items() if faults} == {}

    run("document.querySelector('#export-size').style.color = '#ccc'")  # the control: it can fail
    assert run(VIOLATIONS, ".modal")[0].startswith("color-contrast")
