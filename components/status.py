"""The strip that shows a job's progress, or why it is not running."""

from dataclasses import dataclass
from typing import Any

from dash import dcc, html

from renalmap.analysis.work import Progress


@dataclass(frozen=True)
class Status:
    id: str

    @property
    def properties(self) -> list[tuple[str, str]]:
        return [(f"{self.id}-status", "className"), (f"{self.id}-message", "children")]

    def layout(self) -> html.Div:
        return html.Div(
            [
                html.Div(id=f"{self.id}-message", className="status-message", role="status"),
                html.Button("Cancel", id=f"{self.id}-cancel", className="btn btn-sm btn-light cancel"),
                html.Button("Run", id=f"{self.id}-run", className="btn btn-sm btn-primary run"),
                dcc.Interval(id=f"{self.id}-poll", interval=15, max_intervals=0, n_intervals=0),
            ],
            id=f"{self.id}-status",
            className="status",
        )


def done() -> list[Any]:
    return ["status", None]


def running(progress: Progress, *, refining: bool = False) -> list[Any]:
    amount: dict[str, Any] = (
        {"value": str(progress.done), "max": progress.total} if progress.total > 1 else {}
    )
    return [
        "status refining" if refining else "status running",
        [html.Span(progress.stage), html.Progress(title=progress.stage, **amount)],
    ]


def paused(message: str) -> list[Any]:
    return ["status paused", message]


def cancelled() -> list[Any]:
    return ["status paused cancelled", "Cancelled."]


def failed(message: str | html.Div, *, can_retry: bool = False) -> list[Any]:
    return ["status failed retry" if can_retry else "status failed", message]


def is_busy(state: list[Any]) -> bool:
    return state[0] in ("status running", "status refining")
