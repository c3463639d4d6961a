"""A part of a page that follows the URL: it asks for one step of an analysis, and fills its cards."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html, no_update

from renalmap.analysis.arrays import digest
from renalmap.analysis.clinical.settings import CLASS
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import Cancelled, UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.settings import Settings
from renalmap.components import status
from renalmap.components.cards import Card
from renalmap.components.controls import Query
from renalmap.components.outputs import Chart, Outputs, Table
from renalmap.components.page import folded, headline_figures, notes
from renalmap.components.status import Status
from renalmap.dashboard.failures import message_for
from renalmap.dashboard.web.exports import Origin, offer_for_export
from renalmap.dashboard.web.jobs import Job, Place, current_jobs, visible_progress
from renalmap.dashboard.web.query import asked_for
from renalmap.library.command_line import command_line, option_words
from renalmap.library.steps import Step, iterations_key

Draw = Callable[[Outputs[Any], Inputs, Any], Mapping[str, Any]]
HEADLINE = "headline"
STEPS: dict[str, Step[Any, Any]] = {}  # of every section, by its id
_NO_COHORT = Origin()


def card_outputs(cards: Sequence[Card]) -> list[Output]:
    return [Output(*target) for card in cards for target in card.properties]


def fill_cards(
    cards: Sequence[Card], contents: Mapping[Any, Any], *, simulated: bool, origin: Origin | None = _NO_COHORT
) -> list[Any]:
    """The values of `card_outputs(cards)`. A card that `contents` leaves out is hidden.

    With no `origin`, the cards are drafts, which have no export.
    """
    values = []
    for card in cards:
        content: Any = contents.get(card)
        if isinstance(content, Chart) and simulated:
            content = replace(content, simulated=True)
        token = offer_for_export(content, origin) if origin and isinstance(content, Chart | Table) else ""
        values += card.fill(content, token)
    return values


def has_iterations(inputs: Inputs, options: Settings) -> bool:
    """Whether DBU has run, if these options need it."""
    key = iterations_key(inputs, options)
    return key is None or current_jobs().runtime.cache.holds(key)


@dataclass(frozen=True)
class Section:
    id: str
    step: Step[Any, Any]
    cards: Mapping[str, Card]  # by the key of a figure or a listing, or HEADLINE, or one that `draw` fills
    draw: Draw = lambda *_: {}  # what only a page has, such as a control whose choices come from the result
    command: str = ""  # the command that gives the same result
    view: tuple[str, ...] = ()  # options that change the cards, besides those that the step reads
    follows_drag: bool = False  # quick enough to update while a slider is still moving
    store: str = "query"  # that holds its options
    button_above: int | None = None  # with more samples than this, wait for the Run button
    worked_on: Callable[[Inputs], Cohort] = lambda inputs: inputs.cohort  # whose samples those are
    after: str = ""  # the section that runs DBU; until that is done, this one is empty
    show_caveats: bool = True
    drafted: tuple[str, ...] = ()  # the cards that a draft fills, if the others are too slow to draw twice
    settle: Callable[[Any, Any], Settings] = lambda result, options: options  # where the result decides some

    def layout(self, *content: Any, span: int = 12) -> html.Div:
        """Holds the cards in order, or `content` if that places them itself."""
        return html.Div(
            [
                Status(self.id).layout(),
                *(content or [card.layout() for card in self.cards.values()]),
                html.Div(id=f"{self.id}-footer", className="section-footer span-12"),
                dcc.Store(id=f"{self.id}-shown"),
                dcc.Store(id={"section": self.id}),
            ],
            id=f"{self.id}-section",
            className=f"section columns span-{span}",
        )

    def register(self, app: Dash) -> None:
        STEPS[self.id] = self.step
        drawn = [
            *card_outputs(list(self.cards.values())),
            Output(f"{self.id}-footer", "children"),
            Output(f"{self.id}-shown", "data"),
        ]

        @app.callback(
            [Output(*target) for target in Status(self.id).properties],
            Output(f"{self.id}-poll", "max_intervals"),
            drawn,
            Input("dragged" if self.follows_drag else self.store, "data"),
            Input(f"{self.id}-poll", "n_intervals"),
            Input(f"{self.id}-run", "n_clicks"),
            Input(f"{self.id}-cancel", "n_clicks"),
            *[Input(f"{self.after}-shown", "data")] * bool(self.after),
            State(f"{self.id}-shown", "data"),
            State("viewer", "data"),
            prevent_initial_call=self.store != "query",  # any other starts empty
        )
        def update(query: Query, polls: int, *others: Any) -> list[Any]:
            *_, shown, viewer = others
            try:
                state, drawing = self._advance((viewer, self.id), query, shown)
            except Exception as error:
                state, drawing = status.failed(message_for(error), can_retry=_may_pass(error)), None
            return [
                *state,
                polls + 1 if status.is_busy(state) else polls,
                *(drawing or [no_update] * len(drawn)),
            ]

    def _advance(self, place: Place, query: Query, shown: str) -> tuple[list[Any], list[Any] | None]:
        """The status now, and the drawing if there is a new one."""
        jobs = current_jobs()
        inputs, options = asked_for(self.step.model, query)
        key, given = digest(*self.step.key(inputs, options)), options.flat()
        view = digest(
            key,
            inputs.cohort.colours,
            inputs.cohort.lassos,
            given if self.command else [given[name] for name in self.view],
        )
        if view == shown:
            jobs.forget(place)
            return status.done(), None

        if self.after and not has_iterations(inputs, options):
            return status.done(), [*fill_cards(list(self.cards.values()), {}, simulated=False), None, None]
        job = self._job(place, key, inputs, options)
        if not isinstance(job, Job):
            return job, None
        draft_of, _, number = (shown or "").partition(" draft ")
        draft_shown = int(number) if draft_of == f"{view} {id(job)}" else 0
        job.wait(draft_shown)
        if job.finished.is_set() and not isinstance(job.error, Cancelled):
            if jobs.find(place) is job:
                jobs.forget(place)
            if job.error:
                raise job.error
            return status.done(), [*self._drawing(job.result, inputs, options, final=True), view]
        latest, draft = job.draft
        if not latest:
            return status.running(visible_progress(job)), None
        refining = status.running(replace(job.progress, stage="Refining this draft"), refining=True)
        if latest == draft_shown:
            return refining, None
        return refining, [
            *self._drawing(draft, inputs, options, final=False),
            f"{view} {id(job)} draft {latest}",
        ]

    def _job(self, place: Place, key: str, inputs: Inputs, options: Settings) -> Job | list[Any]:
        """The job to wait for, or a status that says why there is none."""
        jobs = current_jobs()
        pressed = ctx.triggered_prop_ids.values()
        if f"{self.id}-cancel" in pressed:
            jobs.stop(place)
        if f"{self.id}-run" not in pressed:
            job = jobs.find(place)
            if job and job.key == key:
                return status.cancelled() if jobs.is_stopped(place) else job
            samples = len(self.worked_on(inputs).samples)
            if (
                self.button_above
                and samples > self.button_above
                and not jobs.runtime.cache.holds(self.step.key(inputs, options))
            ):
                jobs.forget(place)
                return status.paused(
                    f"With {samples:,} samples this takes a while, so it starts when you say."
                )
        return jobs.start(
            place, key, partial(self.step.result, inputs, options), drafted_by=self.step.run.__qualname__
        )

    def _drawing(self, result: Any, inputs: Inputs, options: Settings, *, final: bool) -> list[Any]:
        options = self.settle(result, options)
        shown = self.step.shown(result, inputs, options, current_jobs().runtime.work())
        own = self.draw(shown, inputs, options)
        origin = self._origin(shown, inputs, options) if final else None
        cards = []
        for key, card in self.cards.items():
            if final or key in (self.drafted or self.cards):
                content = own[key] if key in own else _content(shown, key)
                cards += fill_cards([card], {card: content}, simulated=inputs.simulated, origin=origin)
            else:
                cards += [no_update] * len(card.properties)
        footer: list[Any] = [notes(shown.caveats) if self.show_caveats else None]
        if self.command:
            command = command_line(self.command, inputs.cohort.name, options)
            footer.append(html.Button(html.Code(command), className="command", title="Copy this command"))
        return [*cards, footer]

    def _origin(self, shown: Outputs[Any], inputs: Inputs, options: Settings) -> Origin:
        by = self.step.reads(options).flat().get("by", CLASS)
        contrast = " vs ".join(shown.contrast) + f" by {by}" * (by != CLASS)
        return Origin(inputs.cohort.name, contrast.strip(), option_words(options))


def _content(shown: Outputs[Any], key: str) -> Any:
    if key != HEADLINE:
        return shown.figure(key) or shown.listing(key)
    return [
        headline_figures(*shown.headline) if shown.headline else None,
        folded("More numbers", headline_figures(*shown.further)) if shown.further else None,
    ]


def _may_pass(error: Exception) -> bool:
    """Whether trying again unchanged could help."""
    return not isinstance(error, UserError | ValueError)
