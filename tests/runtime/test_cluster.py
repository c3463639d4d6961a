import os
import signal
import socket

import numpy as np
import pandas as pd
import pytest

from renalmap.analysis.consensus.dbu import run_dbu
from renalmap.analysis.consensus.settings import DbuSettings
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.work import Work
from renalmap.library import runtime as cluster_module
from renalmap.library.runtime import Runtime
from renalmap.library.store.cohorts import save_cohort
from tests.synthetic import three_classes

distributed = pytest.importorskip("distributed")
COHORT = three_classes(genes=1200)


@pytest.fixture(scope="module")
def cluster():
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None, "silence_logs": 60}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as started:
        yield started


@pytest.mark.parametrize(
    ("command", "table"), [("dbu", "calls"), ("grid", "grid"), ("subtypes", "validation")]
)
def test_a_cluster_gives_the_same_table_as_local_workers(cli, cluster, home, tmp_path, command, table):
    save_cohort(COHORT)
    cli(command, "three", "--out", tmp_path / "local")
    (home / "cache").rename(tmp_path / "old cache")
    cli(command, "three", "--out", tmp_path / "cluster", "--scheduler", cluster.scheduler_address)
    local, spread = ((tmp_path / place / f"{table}.tsv").read_bytes() for place in ("local", "cluster"))
    assert spread == local


def test_the_matrix_is_sent_once_and_a_killed_worker_loses_nothing(cluster, monkeypatch):
    sent, scatter = [], distributed.Client.scatter
    monkeypatch.setattr(
        distributed.Client,
        "scatter",
        lambda self, data, **how: sent.append(data.nbytes) or scatter(self, data, **how),
    )
    victims = [next(iter(cluster.workers.values())).pid]

    def kill_one_midway(progress):
        if progress.stage.startswith("Clustering") and progress.done >= 3 and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    work = Runtime(scheduler=cluster.scheduler_address).work(on_progress=kill_one_midway)
    spread, local = (run_dbu(Inputs(COHORT), DbuSettings(), how) for how in (work, Work()))
    assert not victims
    assert sent.count(COHORT.values.nbytes) == 1
    np.testing.assert_array_equal(spread.assignments, local.assignments)
    pd.testing.assert_frame_equal(spread.calls, local.calls)


def test_an_address_with_no_scheduler_is_a_sentence(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 1)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert "No dask scheduler" in cli.fails("dbu", "demo", "--out", tmp_path, "--scheduler", address)
