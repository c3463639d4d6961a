"""Controls do what they say, under a real pointer and real keys."""

from dataclasses import replace

from selenium.webdriver import ActionChains, Keys

from renalmap.library.store.cohorts import load_cohort, save_cohort
from tests.reading.files import CLEAN
from tests.synthetic import three_classes


def shows(dashboard, selector, words):
    dashboard.until(lambda: words in dashboard.text(selector))


def test_the_map_page_shows_and_obeys_every_setting_that_governs_it(dashboard):
    save_cohort(cohort := three_classes(per_class=7, genes=60))
    elsewhere = "eps=0.8&iterations=20&filter_fold=3&heatmap_genes=10"
    dashboard.open(f"/map?cohort=three&min_dist=0.3&metric=cosine&gene_choice=variable&{elsewhere}")
    shows(dashboard, "#carried", "eps")
    assert dashboard.text("#carried button") == "cluster radius (eps) = 0.8\niterations = 20"
    assert "eps" not in dashboard.text("#map-figure-card .caption")
    dashboard.click("#carried [data-reset=eps]")
    dashboard.until(lambda: dashboard.text("#carried button") == "iterations = 20")

    dashboard.find("[data-setting=colour_gene] input").send_keys(f"{cohort.genes[0]}\n")
    shows(dashboard, "#map-figure-card h2", cohort.genes[0])
    dashboard.choose("colour_by", "class")
    shows(dashboard, "#map-figure-card h2", "by class")
    assert dashboard.find("[data-setting=colour_gene] input").get_attribute("value") == ""

    dashboard.click("[data-setting=min_dist] [role=slider]")
    for value in ("0.31", "0.32", "0.33"):
        ActionChains(dashboard.driver).send_keys(Keys.ARROW_RIGHT).perform()
        dashboard.until(lambda: dashboard.query["min_dist"] == value)  # noqa: B023
    dashboard.driver.back()
    dashboard.until(lambda: dashboard.text("#min_dist-readout") == "0.3")

    for cell in ("#grid-figure .nsewdrag", "#grid-cells [row-index='0'] .ag-cell"):
        dashboard.settle()
        assert dashboard.query["gene_choice"] == "variable"
        ActionChains(dashboard.driver).move_to_element_with_offset(dashboard.find(cell), 0, 9).pause(
            0.3
        ).click().perform()
        shows(dashboard, "#map-figure-card .caption", "25 random genes")
        dashboard.driver.back()

    dashboard.settle()
    dashboard.click("[data-setting=preset] input")
    dashboard.until(lambda: dashboard.query == {"cohort": "three", "heatmap_genes": "10", "preset": "paper"})
    shows(dashboard, "#map-figure-card .caption", "min_dist 0.01, Manhattan distance")
    assert dashboard.text("#min_dist-readout") == "0.01"

    assert dashboard.text("#cohort-size").split() == ["21", "samples,", "60", "genes"]
    dashboard.choose("classes", "chRCC")
    shows(dashboard, "#cohort-size", "7\xa0of\xa021")


def test_the_data_page_shows_what_is_stored_and_keeps_what_was_chosen(dashboard, tmp_path):
    cohort = three_classes(per_class=4, genes=60)
    samples = cohort.samples.assign(duplicate_of=["", "S000", *[""] * 10])
    save_cohort(replace(cohort, samples=samples, lassos={"odd": ("S003",)}))
    dashboard.open("/data?cohort=three")
    first = "#data-samples [row-index='0']"

    keys = ActionChains(dashboard.driver).double_click(dashboard.find(f"{first} .editable")).pause(0.3)
    keys.key_down(Keys.CONTROL).send_keys("a").key_up(Keys.CONTROL).send_keys("odd\n").perform()
    shows(dashboard, ".notice", "names a saved selection")
    shows(dashboard, f"{first} .editable", "ccRCC")

    for said in ("Changed 1 sample.", "Nothing changed"):
        dashboard.settle()
        dashboard.find(f"{first} input[type=checkbox]").click()
        dashboard.click("#data-not-duplicate")
        shows(dashboard, ".notice", said)
        assert not load_cohort("three").samples["duplicate_of"].any()

    table, more, sheet = (tmp_path / f"{name}.csv" for name in ("mine", "more", "sheet"))
    table.write_text(CLEAN)
    more.write_text(CLEAN.replace("S", "T"))
    sheet.write_text("sample,histology,site\n" + "".join(f"{at}{n},RO,left\n" for at in "ST" for n in "123"))
    dashboard.upload("import-drop", [table, sheet])
    shows(dashboard, "#import-result", "3 RO")
    dashboard.click("#import-label")
    path = "//*[contains(@class, 'dash-options-list-option')][normalize-space()='site']"
    dashboard.until(lambda: dashboard.driver.find_elements("xpath", path))[0].click()
    shows(dashboard, "#import-result", "3 left")
    dashboard.upload("import-drop", [more])
    shows(dashboard, "#import-result", "6 left")
