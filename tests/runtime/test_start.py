import subprocess
import sys
import threading

from flask import Flask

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
    document = bare_app(None).server.test_client().get("/map?cohort=demo").text
    assert "/plotly." in document
    assert not any(name in document for name in ("polyfill", "mathjax", "dash_table/"))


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
