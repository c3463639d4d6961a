from selenium.webdriver import Keys

from renalmap.library.store.cohorts import save_cohort
from renalmap.library.store.references import load_reference


def test_from_the_signature_page_to_a_call(dashboard, cohort, tmp_path):
    save_cohort(cohort)
    dashboard.open("/signature?cohort=three&panel_size=6&folds=3&iterations=2")
    dashboard.until(lambda: "held-out calls are right" in dashboard.text("#panel-key-figures"))
    assert dashboard.text("#panel-chips").count("Housekeepers") == 1
    assert dashboard.download("#panel-rule").name.endswith("-panel-calculator.xlsx")
    dashboard.find("#panel-name").send_keys("Six", Keys.ENTER)
    dashboard.until(lambda: "Locked 'Six'" in dashboard.text("body"))
    genes = load_reference("six").genes
    assert set(dashboard.text("#panel-chips .chip").split()) == set(genes) and len(genes) == 11

    cohort.expression.loc[genes].iloc[:, :2].to_csv(tmp_path / "new.csv")
    dashboard.open("/new-sample")
    dashboard.upload("case-files", [tmp_path / "new.csv"])
    dashboard.until(lambda: "looks like A" in dashboard.text(".verdict"))
    assert "Reference Six" in dashboard.text(".verdict")
    dashboard.until(lambda: dashboard.has("#case-panel .js-plotly-plot"))
