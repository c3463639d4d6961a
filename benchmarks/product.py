"""Every command, function and page's first result, cold and cached, with peak memory. Needs Linux and Chromium.

python -m benchmarks.product [SAMPLES...]
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import renalmap
from benchmarks.cohorts import sized_cohort
from benchmarks.timing import print_header, print_row, seconds
from tests.browser import Chromium, Dashboard, Server

SIZES = (90, 900, 5000)
GROUPS = ("--groups", "chRCC", "RO")
FUNCTIONS = (
    *("reference", "export", "check", "umap", "grid", "dbu", "sample", "portrait", "markers", "signature"),
    *("pathways", "clinical", "scores", "subtypes", "panel", "classify"),
)
# Each page, and the card that holds its first result.
PAGES = {
    "data": "#page .js-plotly-plot .point",
    "map": "#map-figure-card .caption",
    "consensus": "#consensus-alluvial-card .caption",
    "portrait": "#page .js-plotly-plot .point",
    "markers": "#page .caption",
    "signature": "#page .caption",
    "pathways": "#page .caption",
    "clinical": "#page .caption",
    "subtypes": "#page .caption",
    "new-sample": ".drop-zone",
}


def write_files(samples: int, folder: Path) -> None:
    cohort = sized_cohort(samples)
    table = pd.DataFrame(cohort.values.round(3), cohort.genes, cohort.samples.index).reset_index()
    pyarrow.csv.write_csv(pa.Table.from_pandas(table), folder / "matrix.csv")
    table.iloc[:, :2].to_csv(folder / "case.csv", index=False)
    random = np.random.default_rng(0)
    patients = {"OS.time": random.integers(1, 4000, samples), "OS": random.integers(0, 2, samples)}
    patients |= {"age": random.integers(30, 90, samples), "stage": random.choice(["I", "II", "III"], samples)}
    cohort.samples[["study", "label"]].assign(**patients).to_csv(folder / "sheet.csv")


def commands() -> list[tuple[str, ...]]:
    analyses = [
        ("export", "n"),
        ("check", "n"),
        ("umap", "n"),
        ("grid", "n"),
        ("dbu", "n"),
        ("sample", "n", "S0007"),
        ("portrait", "n"),
        ("markers", "n", *GROUPS),
        ("signature", "n", *GROUPS),
        ("pathways", "n", *GROUPS),
        ("clinical", "n", "--by", "class"),
        ("scores", "n"),
        ("subtypes", "n"),
        ("panel", "locked", "--cohort", "n", "--overwrite"),
        ("classify", "frozen", "case.csv"),
        ("report", "n"),
        ("rerun", "dbu/run.json"),
    ]
    return [
        ("--help",),
        ("import", "n", "matrix.csv", "--samples", "sheet.csv", "--overwrite"),
        ("list",),
        ("reference", "frozen", "--cohort", "n", "--overwrite"),
        *((*words, "--out", words[0]) for words in analyses),
    ]


def time_command(words: tuple[str, ...], folder: Path) -> tuple[float, int]:
    """Seconds, and peak megabytes."""
    launcher = "import sys, atexit; from renalmap.dashboard.cli import main; "
    launcher += "atexit.register(lambda: print(open('/proc/self/status').read())); main()"
    start = time.perf_counter()
    finished = subprocess.run(
        [sys.executable, "-c", launcher, *words], cwd=folder, capture_output=True, text=True
    )
    if finished.returncode:
        raise RuntimeError(finished.stderr)
    return time.perf_counter() - start, peak_megabytes(finished.stdout)


def time_function(words: tuple[str, ...], folder: Path) -> float | str:
    """The same in the library, once it is loaded and has the cohort."""
    if words[0] not in FUNCTIONS:
        return ""
    options = {"groups": GROUPS[1:]} if GROUPS[0] in words else {}
    arguments = {"sample": ("n", "S0007"), "classify": ("frozen", folder / "case.csv")}.get(words[0], ("n",))
    renalmap.load("n")
    return seconds(lambda: getattr(renalmap, words[0])(*arguments, **options))


def peak_megabytes(process_status: str) -> int:
    return int(re.findall(r"VmHWM:\s+(\d+)", process_status)[0]) // 1024


def time_page(browser: Chromium, page: str) -> tuple[float, float, int, float]:
    """Seconds to the first result and to the last, the server's peak megabytes, and the largest response."""
    server = Server()
    dashboard = Dashboard(browser, server)
    try:
        dashboard.open("/report?cohort=n")  # the server is up, and the browser has its scripts
        start = time.perf_counter()
        browser.driver.get(f"{server.url}/{page}?cohort=n")
        browser.driver.execute_script("performance.setResourceTimingBufferSize(1e5)")
        dashboard.until(lambda: dashboard.has(f"{PAGES[page]}, .status.paused"))
        if not dashboard.has(PAGES[page]):  # a large cohort waits to be asked
            dashboard.click(".status.paused .run")
            dashboard.until(lambda: dashboard.has(PAGES[page]))
        first = time.perf_counter() - start
        dashboard.settle()
        last = time.perf_counter() - start
        if dashboard.has(".status.failed"):
            raise RuntimeError(dashboard.text(".status.failed"))
        sizes = browser.driver.execute_script(
            "return performance.getEntriesByType('resource').filter(e => e.name.includes('_dash-update'))"
            ".map(e => e.decodedBodySize)"
        )
        return (
            first,
            last,
            peak_megabytes(Path(f"/proc/{server.process.pid}/status").read_text()),
            max(sizes) / 2**20,
        )
    finally:
        browser.driver.get("about:blank")
        server.stop()


def run(samples: int, folder: Path) -> None:
    os.environ["RENALMAP_HOME"] = str(folder / "home")
    write_files(samples, folder)
    print(f"\n{samples:,} samples × 20,000 genes\n")
    print_header(
        [
            "What",
            "Cold (s)",
            "Cached (s)",
            "Function, or whole page (s)",
            "Peak (MB)",
            "Largest response (MB)",
        ]
    )
    for words in commands():
        shutil.rmtree(folder / "home" / "cache", ignore_errors=True)
        (cold, peak), (cached, _) = time_command(words, folder), time_command(words, folder)
        print_row(f"`{words[0]}`", cold, cached, time_function(words, folder), peak, "")
    browser = Chromium(folder)
    try:
        for page in PAGES:
            shutil.rmtree(folder / "home" / "cache", ignore_errors=True)
            cold, whole, peak, largest = time_page(browser, page)
            print_row(f"/{page}", cold, time_page(browser, page)[0], whole, peak, round(largest, 2))
    finally:
        browser.driver.quit()


if __name__ == "__main__":
    for size in [int(word) for word in sys.argv[1:]] or SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            run(size, Path(scratch))
