from xml.etree import ElementTree

from selenium.webdriver import ActionChains, Keys

from renalmap.library.store.cohorts import save_cohort
from tests.clinical.cohorts import patients
from tests.synthetic import three_classes

POINTS = ".//*[@class='point']"
COVERED_BY_THE_TOOLBAR = """const [plot] = arguments, boxes = (selector) =>
    [...plot.querySelectorAll(selector)].map((each) => each.getBoundingClientRect());
const left = Math.min(...boxes(".modebar-btn svg").map((box) => box.left));
return boxes(".legend, .colorbar, .gtitle, .nsewdrag").filter((box) => box.right > left).length"""


def exported(dashboard):
    """The map's SVG, and its caption."""
    dashboard.click("#map-figure-card [data-export-figure]")
    dashboard.until(lambda: dashboard.has("#export-preview[src][style*=mm]"))
    drawing = ElementTree.parse(dashboard.download("[data-save=svg]")).getroot()
    caption = dashboard.text("#export-caption")
    ActionChains(dashboard.driver).send_keys(Keys.ESCAPE).perform()
    dashboard.until(lambda: not dashboard.has(".modal"))
    return drawing, caption


def test_an_export_is_what_the_screen_shows(dashboard):
    save_cohort(three_classes())
    dashboard.open("/map?cohort=three&iterations=20")
    plot = dashboard.find("#map-figure .js-plotly-plot")

    dashboard.driver.find_elements("css selector", "#map-figure .legendtoggle")[2].click()
    dashboard.until(lambda: len(dashboard.driver.find_elements("css selector", "#map-figure .point")) == 28)
    drawing, caption = exported(dashboard)
    assert len(drawing.findall(POINTS)) == 28
    assert {"chRCC", "normal"} & set(drawing.itertext()) == {"chRCC"}
    assert caption.endswith("Not shown: normal.")

    ActionChains(dashboard.driver).move_to_element(plot).perform()
    assert dashboard.driver.execute_script(COVERED_BY_THE_TOOLBAR, plot) == 0
    dashboard.click("#map-figure .modebar-btn[data-val=zoom]")
    mouse = ActionChains(dashboard.driver).move_to_element(dashboard.find("#map-figure .point"))
    mouse.move_by_offset(-30, -30).click_and_hold().move_by_offset(50, 50).move_by_offset(10, 10)
    mouse.release().perform()
    drawing, caption = exported(dashboard)
    low, high = dashboard.driver.execute_script("return arguments[0].layout.xaxis.range", plot)
    ticks = [float(tick.text.replace("−", "-")) for tick in drawing.findall(".//*[@class='xtick']/*")]
    assert low <= min(ticks) <= max(ticks) <= high
    assert caption.endswith("Only a part of the plot is shown.")

    dashboard.drag("min_dist", 0.5)
    dashboard.until(lambda: "min_dist" in dashboard.query)
    dashboard.settle()
    drawing, caption = exported(dashboard)
    assert (len(drawing.findall(POINTS)), "shown" in caption) == (42, False)

    for leave in (
        lambda: dashboard.click("#clean-view"),
        ActionChains(dashboard.driver).send_keys(Keys.ESCAPE).perform,
    ):
        dashboard.click("#clean-view")
        ActionChains(dashboard.driver).move_to_element(plot).scroll_by_amount(0, 300).perform()
        dashboard.until(lambda: dashboard.text("#clean-view") == "Leave clean view (Esc)")
        way_out = dashboard.duo.find_element("#clean-view")
        assert way_out.is_displayed()
        assert dashboard.driver.execute_script("return arguments[0].getBoundingClientRect().top", way_out) > 0
        leave()
        dashboard.until(lambda: dashboard.text("#clean-view") == "Clean view")
        assert dashboard.find(".settings-bar").is_displayed()


def test_a_page_has_one_progress_bar_and_no_half_empty_card(dashboard):
    def shown(selector):
        return [
            each for each in dashboard.driver.find_elements("css selector", selector) if each.is_displayed()
        ]

    def number(selector):
        return len(dashboard.driver.find_elements("css selector", selector))

    slow = "cohort=demo&groups=DBU1&iterations=10000&gene_count=10000&eps=1"
    dashboard.driver.get(f"{dashboard.server.url}/markers?{slow}")
    dashboard.until(lambda: number(".status.running") == 6)
    ActionChains(dashboard.driver).scroll_by_amount(0, 900).perform()
    [bar] = shown(".status")
    assert 0 < dashboard.driver.execute_script("return arguments[0].getBoundingClientRect().top", bar) < 50
    for button, state in ((".cancel", "cancelled"), (".run", "running"), (".cancel", "cancelled")):
        [only] = shown(f".status {button}")
        only.click()
        dashboard.until(lambda state=state: number(f".status.{state}") == 6)

    save_cohort(cohort := patients())
    dashboard.open(f"/clinical?cohort={cohort.name}")
    for name in ("curves", "forest"):
        card, figure = (dashboard.find(f"#survival-{name}{part}").size["height"] for part in ("-card", ""))
        assert card - figure < 130
