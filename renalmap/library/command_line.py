"""Settings written as the command that reproduces them."""

import shlex
from collections.abc import Mapping
from typing import Any

from renalmap.analysis.settings import Settings


def command_line(command: str, cohort: str, options: Settings) -> str:
    parts = [shlex.join(["renalmap", command, cohort, "--out", command]), option_words(options)]
    return " ".join(filter(None, parts))


def option_words(settings: Settings) -> str:
    """Only what differs from the defaults, or from the preset."""
    return flags(settings.flat(), settings.of(preset=settings.preset).flat() | {"preset": "default"})


def flags(values: Mapping[str, Any], defaults: Mapping[str, Any]) -> str:
    words = []
    for name, value in values.items():
        option = name.replace("_", "-")
        if value == defaults.get(name):
            continue
        if isinstance(value, bool):
            words.append(f"--{option}" if value else f"--no-{option}")
        else:
            words += _with_values(
                f"--{option}", list(map(str, value if isinstance(value, tuple) else [value]))
            )
    return shlex.join(words)


def _with_values(option: str, values: list[str]) -> list[str]:
    """A class called '-ve' would be taken for an option unless it is joined to its own."""
    if any(value.startswith("-") for value in values):
        return [f"{option}={value}" for value in values]
    return [option, *values]
