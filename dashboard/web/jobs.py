"""The job runner as callbacks reach it."""

from flask import Flask, current_app

from renalmap.analysis.work import Progress, Work
from renalmap.dashboard.jobs import Job, Jobs

# A callback waits this long for its job, so quick work needs no polling and slow work ends without delay.
POLL_SECONDS = 0.3
_WARM_UP = ("server", "warm-up")


def attach_jobs(server: Flask, jobs: Jobs) -> None:
    server.extensions["jobs"] = jobs


def current_jobs() -> Jobs:
    return current_app.extensions["jobs"]


def start_warm_up(jobs: Jobs) -> None:
    jobs.start(_WARM_UP, "warm-up", _warm_up, unattended=True)


def visible_progress(job: Job) -> Progress:
    """At the very first start, everything is really waiting for the compiler."""
    warm_up = current_jobs().find(_WARM_UP)
    return warm_up.progress if warm_up and not warm_up.finished.is_set() else job.progress


def _warm_up(work: Work) -> None:
    from renalmap.analysis.consensus.warm_up import warm_up

    warm_up(work)
