"""Worker processes, started as a user's script or notebook starts them."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from renalmap.library import runtime
from renalmap.library.runtime import Runtime

UNGUARDED = """
import operator, sys
from renalmap.library.runtime import library_work

with library_work(2) as work:
    print(work.map("Adding", operator.add, 10, [1, 2, 3], isolated=True), flush=True)
sys.stdin.read()
"""


def start(*words):
    return subprocess.Popen(
        [sys.executable, *words], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


def process_id(_, __):
    return os.getpid()


@pytest.mark.parametrize("from_file", [True, False])
def test_a_script_needs_no_main_guard_and_runs_once(tmp_path, from_file):
    (tmp_path / "script.py").write_text(UNGUARDED)
    script = start(tmp_path / "script.py") if from_file else start("-c", UNGUARDED)
    assert script.communicate(timeout=120)[0] == "[11, 12, 13]\n"
    assert script.returncode == 0


def test_workers_end_with_a_killed_parent():
    parent = start("-c", UNGUARDED)
    assert parent.stdout.readline() == "[11, 12, 13]\n"
    parent.kill()
    # The workers share its output, which ends only when the last of them has.
    assert parent.communicate(timeout=60)[0] == ""


def test_windows_gets_no_more_processes_than_it_can_wait_for(monkeypatch):
    started = []
    monkeypatch.setattr(runtime, "_start_processes", started.append)
    monkeypatch.setattr(runtime, "sys", SimpleNamespace(platform="win32"))
    Runtime(workers=128)._process_pool()
    assert started == [61]


def test_jobs_in_different_threads_share_the_workers():
    work = Runtime(workers=1).work()

    def ask():
        return work.map("Asking", process_id, None, [1], isolated=True)

    with ThreadPoolExecutor(1) as other_thread:
        assert other_thread.submit(ask).result() == ask() != [os.getpid()]
