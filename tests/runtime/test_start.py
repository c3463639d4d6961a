import re
import subprocess
import sys
import threading

import pytest
from flask import Flask

from renalmap.components.templating import ASSETS, PLOTLY_JS
from renalmap.dashboard.app import create_app
from renalmap.dashboard.server import bare_app
from renalmap.dashboard.web.jobs import Job, Jobs, attach_jobs, start_warm_up, visible_progress
from renalmap.library.runtime import Runtime

HEAVY = (
    "numba",
    "scipy.special",
    "scipy.sparse",
    "scipy.spatial",
    "scipy.stats",
    "sklearn",
    "umap",
    "requests",
)


def test_the_pages_leave_heavy_libraries_until_they_are_used():
    code = "import sys, renalmap.dashboard.app; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not set(HEAVY) & set(loaded.split())


def test_the_document_brings_plotly_and_leaves_out_what_no_page_needs():
    client = bare_app(None).server.test_client()
    scripts = re.findall(r'<script src="([^"]+)"', client.get("/map?cohort=demo").text)
    assert [script for script in scripts if "plotly" in script] == [f"/assets/vendor/{PLOTLY_JS.name}"]
    assert not re.search("polyfill|mathjax|dash_table/|dash_ag_grid", " ".join(scripts))


def test_the_browser_keeps_a_file_only_if_its_address_changes_with_it():
    client = bare_app(None).server.test_client()
    kept = ("/assets/base.css?m=1", f"/assets/vendor/{PLOTLY_JS.name}")
    for address in (*kept, "/assets/logo.svg", "/assets/absent.js?m=1", "/map?cohort=demo&m=1"):
        with client.get(address) as response:
            assert bool(response.cache_control.max_age) == (address in kept)


def test_every_kind_of_trace_is_in_the_bundled_plotly():
    sources = [path.read_text("utf-8") for path in (ASSETS.parent / "components").rglob("*.py")]
    used = {name.lower() for source in sources for name in re.findall(r"\bgo\.([A-Z]\w+)", source)} - {
        "figure"
    }
    assert used <= set(re.findall(r'moduleType:"trace",name:"(\w+)"', PLOTLY_JS.read_text("utf-8")))


@pytest.mark.parametrize(
    ("address", "is_drawn"),
    [("/map?cohort=demo", True), ("/map?cohort=demo&colour_by=dbu", False), ("/data?cohort=demo", False)],
)
def test_only_the_plain_map_is_drawn_before_the_browser_asks(address, is_drawn):
    jobs = Jobs(Runtime(workers=1))
    client = create_app(jobs).server.test_client()
    assert client.get("/_dash-layout", headers={"Referer": f"http://localhost{address}"}).status_code == 200
    job = jobs.find(("server", "first map"))
    assert bool(job) == is_drawn
    assert not job or (job.finished.wait(120) and job.result.title == "Map, by class")


def test_a_job_that_waits_for_the_compiler_shows_the_compilers_progress(monkeypatch):
    compiling, compiled = threading.Event(), threading.Event()

    def compile_kernels(work):
        work.report("Compiling", 1, 5)
        compiling.set()
        compiled.wait(60)

    monkeypatch.setattr("renalmap.analysis.consensus.dbu.warm_up", compile_kernels)
    jobs, server = Jobs(Runtime(workers=1)), Flask("test")
    attach_jobs(server, jobs)
    start_warm_up(jobs)
    assert compiling.wait(60)
    with server.app_context():
        assert visible_progress(Job("map")).stage == "Compiling"
    compiled.set()
