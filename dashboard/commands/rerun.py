"""`renalmap rerun`"""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, get_type_hints

from analysis.errors import UserError
from analysis.inputs import Inputs
from analysis.wording import listing
from dashboard.cli import COMMANDS
from dashboard.commands.options import Computing, Output
from dashboard.commands.running import Produce, write_run
from dashboard.commands.terminal import say, terminal_work
from dashboard.output.migration import requested_settings
from dashboard.output.record import FILE_NAME, read_run_record, restore
from dashboard.versions import environment


def rerun(run_json: Path, /, *, output: Output, computing: Computing = Computing()) -> None:
    """Repeat a run with the labels, exclusions, lassos and signatures that it had, and compare the tables.

    With --figures, the size and labels are those of the original run unless you give others.

    Args:
        run_json: A run.json, or the folder that holds it.
    """
    path = run_json / FILE_NAME if run_json.is_dir() else run_json
    record = read_run_record(path)
    produce = _producer(record["command"])
    if path.resolve() == (output.out / FILE_NAME).resolve():
        raise UserError("That would overwrite the original run. Give --out another folder.")
    with terminal_work(computing) as work:
        try:
            inputs = restore(record["inputs"])
            settings = get_type_hints(produce)["settings"].model_validate(
                requested_settings(record, inputs, work)
            )
            output = Output(**record["figures"] | output.model_dump(exclude_unset=True))
        except (KeyError, TypeError):
            raise UserError(f"{path} is incomplete. Use the file as RenalMap wrote it.") from None
        outputs = produce(inputs, settings, work)
    hashes = write_run(record["command"], inputs, settings, outputs, output)
    changed = [name for name, original in record["tables"].items() if hashes.get(name) != original]
    verdict = (
        f"Not the same as in the original run: {listing(changed)}."
        if changed
        else "Every table is identical to the original run's."
    )
    say([verdict], _differences(record, inputs))


def _producer(command: str) -> Produce:
    module = (
        import_module(f"dashboard.commands.{COMMANDS[command][0].partition(':')[0]}")
        if command in COMMANDS
        else None
    )
    if module is None or not hasattr(module, "produce"):
        raise UserError(
            f"A run of '{command}' cannot be repeated from run.json. Run that command again on its files."
        )
    return module.produce


def _differences(record: dict[str, Any], inputs: Inputs) -> Iterator[str]:
    for saved, cohort in zip(record["inputs"]["cohorts"], (inputs.cohort, *inputs.external), strict=True):
        if saved["data_hash"] != cohort.data_hash:
            yield f"The data differ: {cohort.name} holds other values than it did in the original run."
    now: dict[str, Any] = environment()
    if now["algorithm"] != record["algorithm"]:
        yield "The algorithm differs: RenalMap's analysis code has changed since the original run."
    for name, then in record["versions"].items():
        if now["versions"].get(name) != then:
            yield f"The version of {name} differs: {then} then, {now['versions'].get(name)} now."
    if now["processor"] != record["processor"]:
        yield f"The processor differs: {record['processor']} then, {now['processor']} now. Last digits may too."
