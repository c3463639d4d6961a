"""A step of an analysis: its inputs, what it computes from which settings, and what it shows.

An analysis's `outputs` joins its steps. A page shows each as soon as it is ready, and the report cites them.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from renalmap.analysis.clinical.groups import means_dbu
from renalmap.analysis.consensus.settings import DbuSettings
from renalmap.analysis.inputs import Inputs, remembered, result_key
from renalmap.analysis.markers.groups import names_dbu_group
from renalmap.analysis.portrait.subject import needs_dbu
from renalmap.analysis.settings import Settings
from renalmap.analysis.work import Work
from renalmap.components.captions import Change, captioned, changes_from
from renalmap.components.colouring import dbu_colours
from renalmap.components.outputs import Outputs
from renalmap.library.gathering import variable_names
from renalmap.library.options import DbuOptions, ReportOptions

Options = TypeVar("Options", bound=Settings)
Result = TypeVar("Result")


@dataclass(frozen=True)
class Step(Generic[Options, Result]):
    model: type[Options]
    run: Callable[[Inputs, Any, Work], Result]
    reads: Callable[[Options], Settings]  # the part that `run` takes, so other options cost no cached result
    show: Callable[[Result, Inputs, Options], Outputs[Result]]
    on_disk: bool = True  # not where the result is quickly made from cached ones
    stated: tuple[str, ...] = ()  # settings that its captions put in their own words, wherever they matter

    def __call__(self, inputs: Inputs, options: Options, work: Work) -> Outputs[Result]:
        return self.shown(self.result(inputs, options, work), inputs, options, work)

    def shown(self, result: Result, inputs: Inputs, options: Options, work: Work) -> Outputs[Result]:
        """`show`, with the DBU groups and their colours if the options name one."""
        inputs = with_dbu_groups(inputs, options, work)
        if inputs.dbu_groups:
            colours = dbu_colours(inputs.dbu_groups, inputs.cohort) | inputs.cohort.colours
            inputs = replace(inputs, cohort=inputs.cohort.marked(colours=colours))
        return captioned(self.show(result, inputs, options), self.changes(inputs, options))

    def changes(self, inputs: Inputs, options: Any) -> list[Change]:
        """The settings behind the result that differ from the defaults, or from the preset if there is one."""
        plain: Any = self.model.of(preset=options.preset)
        found = changes_from(self.reads(plain), self.reads(options))
        if _dbu_behind_groups(inputs, options):
            found += changes_from(plain.dbu, options.dbu)
        return [change for change in dict.fromkeys(found) if change.name not in self.stated]

    def result(self, inputs: Inputs, options: Options, work: Work) -> Result:
        settings = self.reads(options)
        inputs = _needed(with_dbu_groups(inputs, options, work), settings)
        return remembered(self.run, inputs, settings, work, on_disk=self.on_disk)

    def key(self, inputs: Inputs, options: Options) -> tuple[object, ...]:
        """Equal for requests that have one result. Unless a DBU group is named, the result is cached under it."""
        settings = self.reads(options)
        dbu = _dbu_behind_groups(inputs, options)
        return result_key(self.run, _needed(inputs, settings), settings) + ((dbu,) if dbu else ())


def with_dbu_groups(inputs: Inputs, options: Settings, work: Work) -> Inputs:
    """A DBU group becomes a set of samples here, so that no contrast knows of DBU."""
    if not (settings := _dbu_behind_groups(inputs, options)):
        return inputs
    from renalmap.analysis.consensus.dbu import run_dbu  # most commands need no DBU

    found = remembered(run_dbu, _needed(inputs, settings), settings, work)
    return replace(inputs, dbu_groups=found.members)


def _dbu_behind_groups(inputs: Inputs, options: Any) -> Any:
    if isinstance(options, ReportOptions):  # each chapter asks for itself, so the list of them need not wait
        return None
    given = options.flat()
    names = [*given.get("groups", ()), *given.get("second_groups", ())]
    variables = variable_names(given) if "by" in given else []
    named = names_dbu_group(names, inputs.cohort) or any(means_dbu(inputs.cohort, name) for name in variables)
    portrayed = "group" in given and needs_dbu(inputs.cohort, given["group"])
    return options.dbu.settings if named or portrayed else None


def iterations_key(inputs: Inputs, options: Settings) -> tuple[object, ...] | None:
    """Of the DBU run that these options wait for, if any. Every cut of it is quick."""
    from renalmap.analysis.consensus.dbu import run_dbu

    settings = options.consensus if isinstance(options, DbuOptions) else _dbu_behind_groups(inputs, options)
    return result_key(run_dbu, _needed(inputs, settings), settings.uncut) if settings else None


def _needed(inputs: Inputs, settings: Settings) -> Inputs:
    if isinstance(settings, DbuSettings):  # naming a group must not run its iterations again
        return Inputs(inputs.cohort.without_lassos, inputs.signature)
    if inputs.external and "validate" not in settings.options():
        inputs = replace(inputs, external=())
    if inputs.gene_sets and "gene_sets" not in settings.options():
        inputs = replace(inputs, gene_sets={})
    if inputs.scored:
        given = settings.flat()
        names = [*variable_names(given), given.get("gene_sets")]
        inputs = replace(inputs, scored={name: each for name, each in inputs.scored.items() if name in names})
    return inputs
