"""The one job runner: progress, cancelling, newer requests replacing older ones, equal ones sharing a run."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from flask import Flask, current_app

from renalmap.analysis.arrays import digest
from renalmap.analysis.work import Progress, Work
from renalmap.library.runtime import Runtime

# Browsers slow the timers of a hidden tab to one a minute.
ABANDONED_AFTER_SECONDS = 150

Place = tuple[str, str]  # a viewer, and the part of their page that is waiting

# A callback waits this long for its job, so quick work needs no polling and slow work ends without delay.
POLL_SECONDS = 0.3
_WARM_UP = ("server", "warm-up")


@dataclass(eq=False)
class Job:
    key: str
    progress: Progress = field(default_factory=lambda: Progress("Working"))
    drafted_by: str = ""  # the name of the function whose drafts it shows
    draft: tuple[int, Any] = (0, None)  # the latest, after its number
    awaited: tuple[str, ...] = ()  # the results that it is computing or waiting for, the outermost first
    awaits_own: bool = False  # the outermost comes from `drafted_by`
    result: Any = None
    error: Exception | None = None
    finished: threading.Event = field(default_factory=threading.Event)
    cancelled: threading.Event = field(default_factory=threading.Event)
    changed: threading.Condition = field(default_factory=threading.Condition)

    def wait(self, draft_shown: int) -> None:
        """Until it ends or has a newer draft, or the poll is over."""
        with self.changed:
            self.changed.wait_for(lambda: self.finished.is_set() or self.draft[0] > draft_shown, POLL_SECONDS)

    def announce(self) -> None:
        with self.changed:
            self.changed.notify_all()


@dataclass
class _Interest:
    job: Job
    unattended: bool  # goes on after its viewer has left, as a download should
    stopped: bool = False
    last_seen: float = field(default_factory=time.monotonic)


class Jobs:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self._interests: dict[Place, _Interest] = {}
        self._lock = threading.RLock()

    def start(
        self,
        place: Place,
        key: str,
        run: Callable[[Work], Any],
        *,
        unattended: bool = False,
        drafted_by: str = "",
    ) -> Job:
        with self._lock:
            under_way = (job for job in self._wanted() if job.key == key and not job.finished.is_set())
            job = next(under_way, None) or self._launch(Job(key, drafted_by=drafted_by), run)
            self._change(place, _Interest(job, unattended))
            return job

    def find(self, place: Place) -> Job | None:
        """The job that this place last asked for. Asking shows that the viewer is still there."""
        with self._lock:
            if interest := self._interests.get(place):
                interest.last_seen = time.monotonic()
            return interest.job if interest else None

    def stop(self, place: Place) -> None:
        """Withdraw a viewer from a job, and remember that, so that a late poll does not start it again.

        Their jobs that need the same result stop too, or one of those would start it afresh.
        """
        with self._lock:
            job = self.find(place)
            needed = set(job.awaited if job else ())
            for other, interest in list(self._interests.items()):
                if other[0] == place[0] and (interest.job is job or needed & set(interest.job.awaited)):
                    self._change(other, _Interest(interest.job, unattended=False, stopped=True))

    def is_stopped(self, place: Place) -> bool:
        interest = self._interests.get(place)
        return interest is not None and interest.stopped

    def hand_over(self, old: Place, new: Place) -> None:
        with self._lock:
            if old in self._interests:
                self._interests[new] = self._interests.pop(old)

    def forget(self, place: Place) -> None:
        with self._lock:
            self._change(place, None)

    def _change(self, place: Place, interest: _Interest | None) -> None:
        previous = self._interests.pop(place, None)
        if interest:
            self._interests[place] = interest
        if previous and previous.job not in self._wanted():
            previous.job.cancelled.set()

    def _wanted(self) -> list[Job]:
        return [interest.job for interest in self._interests.values() if not interest.stopped]

    def _drop_abandoned(self) -> None:
        with self._lock:
            for place, interest in list(self._interests.items()):
                may_go = interest.job.finished.is_set() or not interest.unattended
                if may_go and time.monotonic() - interest.last_seen > ABANDONED_AFTER_SECONDS:
                    self._change(place, None)

    def _sharing(self, job: Job) -> list[Job]:
        """The jobs that the cache keeps waiting for what this one is computing."""
        with self._lock:
            return [other for other in self._wanted() if set(other.awaited[-1:]) & set(job.awaited)]

    def _launch(self, job: Job, run: Callable[[Work], Any]) -> Job:
        def memory(key: Sequence[object], compute: Callable[[], Any], *, on_disk: bool) -> Any:
            outer = job.awaited
            if not outer:
                job.awaits_own = job.drafted_by in key[1:2]
            job.awaited = (*outer, digest(*key))
            try:
                return self.runtime.cache(key, compute, on_disk=on_disk)
            finally:
                job.awaited = outer

        def on_progress(progress: Progress) -> None:
            for each in (job, *self._sharing(job)):
                each.progress = progress
            self._drop_abandoned()

        def on_draft(draft: Any) -> None:
            for each in self._sharing(job):
                if each.awaits_own and each.awaited == job.awaited[-1:]:
                    each.draft = each.draft[0] + 1, draft
                    each.announce()

        def carry_out() -> None:
            work = self.runtime.work(on_progress=on_progress, on_draft=on_draft, cancelled=job.cancelled)
            try:
                job.result = run(replace(work, memory=memory))
            except Exception as error:
                job.error = error
            finally:
                job.finished.set()
                job.announce()

        self._drop_abandoned()
        threading.Thread(target=carry_out, daemon=True).start()
        return job


def attach_jobs(server: Flask, jobs: Jobs) -> None:
    server.extensions["jobs"] = jobs


def current_jobs() -> Jobs:
    return current_app.extensions["jobs"]


def start_warm_up(jobs: Jobs) -> None:
    """After a pause: loading Numba's kernels holds the GIL, and the first page is usually cached."""
    pause = threading.Timer(1.5, jobs.start, (_WARM_UP, "warm-up", _warm_up), {"unattended": True})
    pause.daemon = True
    pause.start()


def visible_progress(job: Job) -> Progress:
    """At the very first start, everything is really waiting for the compiler."""
    warm_up = current_jobs().find(_WARM_UP)
    return warm_up.progress if warm_up and not warm_up.finished.is_set() else job.progress


def _warm_up(work: Work) -> None:
    from renalmap.analysis.consensus.dbu import warm_up

    warm_up(work)
