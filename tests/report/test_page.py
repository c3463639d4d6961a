from dataclasses import replace

from renalmap.library.store.cohorts import save_cohort
from tests.report.printing import assert_prints_on_full_pages
from tests.report.reading import text_of
from tests.synthetic import three_classes

MARKUP, BREAKOUT = "<b>x</b>", "</script><i>y"


def test_a_viewer_writes_a_report_that_opens_offline_with_names_as_typed(mirror, dashboard):
    cohort = three_classes(per_class=8, genes=60, sample_names=[MARKUP], labels=(BREAKOUT, "chRCC", "normal"))
    cohort.samples.loc[MARKUP, "label"] = "normal"  # mislabelled, so that the tables name it
    save_cohort(replace(cohort, simulated=True))
    dashboard.open(address := "/report?cohort=three&iterations=20&folds=3")
    assert "Left out. No other cohort was chosen" in dashboard.text("#report-contents")
    assert "renalmap report three --out report" in dashboard.text(".command")

    dashboard.click("#report-begin")
    dashboard.until(lambda: dashboard.has("#report-write-status.running"))
    dashboard.choose("validate", "demo")
    dashboard.until(lambda: "The signature in demo" in dashboard.text("#report-contents"))
    dashboard.click("a[href='/data']")
    dashboard.until(lambda: dashboard.text("h1") == "Data")
    dashboard.click("a[href='/report']")
    dashboard.until(lambda: "has other settings" in dashboard.text("#report-write-files"))
    assert not dashboard.has("#report-write-files a")
    dashboard.open(address)
    saved = dashboard.download("#report-write-files a[download]")
    assert saved.name == "three-report.html"
    assert "20 maps vote for 3 groups" in text_of(saved.read_bytes())

    dashboard.driver.get(saved.as_uri())
    dashboard.until(lambda: dashboard.has("body.drawn"))
    assert MARKUP in dashboard.text("td").split("\n")
    assert BREAKOUT in dashboard.text(".legendtext").split("\n")
    marks = dashboard.driver.execute_script(
        "return [...document.querySelectorAll('.plot')].map(plot => plot.textContent.includes('Simulated data'))"
    )
    assert len(marks) > 20
    assert all(marks)
    assert "Simulated data" in dashboard.text("header")
    assert "(published" not in dashboard.text("table")
    assert not dashboard.has("[data-title*=loud]")
    assert_prints_on_full_pages(dashboard.driver)


def test_one_click_compares_a_paper(mirror, dashboard):
    dashboard.open("/report?cohort=demo")
    assert "Downloads subtypes-training and subtypes-validation first" in dashboard.text(".report-paper")
    dashboard.click("#report-subtypes")
    saved = dashboard.download("#report-compare-files a[href$='comparison.tsv']")
    assert "Validation samples called right\t68\t72" in saved.read_text()
