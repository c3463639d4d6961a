"""How long a viewer waits in a real browser, beside one bare umap-learn fit. Needs Chromium.

python -m benchmarks.sliders [COHORT]

A number for COHORT simulates that many samples.
"""

import os
import statistics
import sys
import tempfile
import time
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.cohorts import sized_cohort
from benchmarks.timing import print_header, print_row, seconds
from renalmap.library.store.cohorts import load_cohort, save_cohort
from tests.browser import Chromium, Dashboard, Server

POSITIONS = (0.15, 0.35, 0.1, 0.3, 0.2, 0.4, 0.25)
STARTS = 5
FIGURES = {"map": "map-figure", "first consensus": "map-alluvial", "whole consensus": "last map-alluvial"}

# Times, from the release of the mouse, the frame after each figure is first redrawn, and the last such frame.
STOPWATCH = """
window.waits = {};
addEventListener("pointerup", () => { window.waits = {}; window.released = performance.now(); }, true);
for (const id of ["map-figure", "map-alluvial"])
  document.querySelector(`#${id} .js-plotly-plot`).on("plotly_afterplot", () =>
    requestAnimationFrame(() => {
      waits[`last ${id}`] = (performance.now() - released) / 1000;
      waits[id] ??= waits[`last ${id}`];
    }));
"""


def click_track(dashboard: Dashboard, setting: str, fraction: float) -> dict[str, float]:
    """A click jumps the handle, so the map has had no preview to start from."""
    dashboard.drag(setting, fraction, jump=True)
    time.sleep(1.5)  # asking the browser would take a core from the work that is being timed
    dashboard.until(lambda: dashboard.driver.execute_script("return waits['map-alluvial']"))
    dashboard.settle()
    return dashboard.driver.execute_script("return waits")


def print_slider_waits(dashboard: Dashboard, cohort: str, title: str) -> None:
    for setting in ("n_neighbors", "min_dist"):
        dashboard.open(f"/map?cohort={cohort}")
        dashboard.driver.execute_script(STOPWATCH)
        waits = [click_track(dashboard, setting, position) for position in POSITIONS]
        for name, figure in FIGURES.items():
            print_row(f"{setting} to {name}, {title}", statistics.median(wait[figure] for wait in waits))


def print_start_waits(browser: Chromium, cohort: str, title: str, starts: int, port: int = 0) -> None:
    """On a new port, the browser has none of the scripts."""
    waits: dict[str, list[float]] = {"#page h1": [], "#map-figure .point": []}
    for _ in range(starts):
        began = time.perf_counter()
        dashboard = Dashboard(browser, Server(port=port))
        try:
            browser.driver.get(f"{dashboard.server.url}/map?cohort={cohort}")
            for selector, own in waits.items():
                dashboard.until(partial(dashboard.has, selector))
                own.append(time.perf_counter() - began)
            dashboard.settle()
        finally:
            browser.driver.get("about:blank")
            dashboard.server.stop()
    for name, own in zip(("page", "map"), waits.values(), strict=True):
        print_row(f"Start of the server to its first {name}, {title}", statistics.median(own))


def one_umap_learn_fit(cohort: str) -> float:
    from umap import UMAP

    samples = load_cohort(cohort).values[:1000].T
    model = UMAP(20, metric="manhattan", min_dist=0.01, random_state=0, n_jobs=1, compatibility_layout=True)
    with warnings.catch_warnings(action="ignore"):
        return seconds(lambda: model.fit(samples), 7)


def main(cohort: str, scratch: Path) -> None:
    stored = sized_cohort(int(cohort)) if cohort.isdigit() else load_cohort(cohort)
    os.environ["RENALMAP_HOME"] = str(scratch)
    save_cohort(replace(stored, name="timed"))
    print_header([f"{cohort}, median wait", "Seconds"])
    browser = Chromium(scratch)
    try:
        print_start_waits(browser, "timed", "nothing cached", 1)
        for title in ("new settings", "cached before a restart"):
            dashboard = Dashboard(browser, Server())
            try:
                print_slider_waits(dashboard, "timed", title)
            finally:
                dashboard.server.stop()
        print_start_waits(browser, "timed", "again on a new port", STARTS)
        print_start_waits(browser, "timed", "again on the same port", STARTS, dashboard.server.port)
    finally:
        browser.driver.quit()
    print_row("One warm umap-learn fit", one_umap_learn_fit("timed"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1] if len(sys.argv) > 1 else "demo", Path(folder))
