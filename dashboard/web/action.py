"""Long work that a viewer starts, such as an import or a download, with progress and a Cancel button."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html, no_update

from renalmap.analysis.download.fetching import Unavailable
from renalmap.analysis.errors import UserError
from renalmap.analysis.work import Progress, Work
from renalmap.components import status
from renalmap.components.downloads import unavailable
from renalmap.components.status import Status
from renalmap.dashboard.failures import message_for
from renalmap.dashboard.web.jobs import POLL_SECONDS, Job, Place, current_jobs

_lasting: dict[Place, Job] = {}  # each tab's latest, long after the runner has dropped it


@dataclass(frozen=True)
class Action:
    id: str
    lasting: bool = False  # a tab that leaves the page, or reloads, finds it again; its result must be small

    def layout(self) -> html.Div:
        tab = [dcc.Store(id=self._viewer, data=uuid.uuid4().hex, storage_type="session")] * self.lasting
        return html.Div([Status(self.id).layout(), *tab], className="action")

    def register(
        self,
        app: Dash,
        dependencies: Sequence[Input | State],
        begin: Callable[..., Callable[[Work], Any] | None],
        finish: Callable[..., Sequence[Any] | None],
        outputs: Sequence[Output] = (),
        watched: Sequence[Input] = (),
    ) -> None:
        """`begin` takes the values of `dependencies` and returns the work, which is never cached, if there is any.

        `finish` takes its result and the values of `watched`, and returns those of `outputs`; it may also notify
        or navigate.
        """
        self.start_on(app, dependencies, begin)
        targets = self._targets

        @app.callback(
            [*(Output(*target) for target in targets), *outputs],
            Input(f"{self.id}-poll", "n_intervals"),
            Input(f"{self.id}-cancel", "n_clicks"),
            *watched,
            (Input if self.lasting else State)(self._viewer, "data"),
            prevent_initial_call=not self.lasting,
        )
        def follow(polls: int, _cancel: int, *others: Any) -> list[Any]:
            *seen, viewer = others
            try:
                state, values = self._advance((viewer, self.id), lambda result: finish(result, *seen))
            except Unavailable as error:
                state, values = status.failed(unavailable(error)), None
            except Exception as error:
                state, values = status.failed(message_for(error)), None
            return [
                *state,
                polls + 1 if status.is_busy(state) else polls,
                *(values or [None if self.lasting else no_update] * len(outputs)),
            ]

    def start_on(
        self,
        app: Dash,
        dependencies: Sequence[Input | State],
        begin: Callable[..., Callable[[Work], Any] | None],
    ) -> None:
        """Another page may start the same action with controls of its own."""
        targets = self._targets
        polls_and_viewer = State(f"{self.id}-poll", "n_intervals"), State(self._viewer, "data")

        @app.callback(
            [Output(*target, allow_duplicate=True) for target in targets],
            *dependencies,
            *polls_and_viewer,
            prevent_initial_call=True,
        )
        def start(*values: Any) -> list[Any]:
            *given, polls, viewer = values
            if not any(trigger["value"] for trigger in ctx.triggered):
                return [no_update] * len(targets)
            try:
                run = begin(*given)
            except UserError as error:
                return [*status.failed(str(error)), polls]
            if run is None:
                return [no_update] * len(targets)
            job = current_jobs().start((viewer, self.id), uuid.uuid4().hex, run, unattended=True)
            if self.lasting:
                _lasting[viewer, self.id] = job
            return [*status.running(Progress("Starting")), polls + 1]

    @property
    def _targets(self) -> list[tuple[str, str]]:
        return [*Status(self.id).properties, (f"{self.id}-poll", "max_intervals")]

    @property
    def _viewer(self) -> str:
        return f"{self.id}-tab" if self.lasting else "viewer"

    def _advance(self, place: Place, finish: Callable[[Any], Any]) -> tuple[list[Any], Sequence[Any] | None]:
        jobs = current_jobs()
        if ctx.triggered_id == f"{self.id}-cancel":
            jobs.stop(place)
        job = _lasting.get(place) if self.lasting else jobs.find(place)
        if job is None and self.lasting and ctx.triggered_id != f"{self.id}-poll":
            return status.done(), None
        if job is None:
            raise UserError("RenalMap was restarted before this finished. Start it again.")
        finished = job.cancelled.is_set() or job.finished.wait(POLL_SECONDS)
        if jobs.is_stopped(place):
            _lasting.pop(place, None)
            return status.paused("Cancelled."), None
        if not finished or job.cancelled.is_set():  # by a newer start, which the next poll finds
            return status.running(job.progress), None
        if job.error:
            _lasting.pop(place, None)  # a failure is told once
            raise job.error
        return status.done(), finish(job.result)
