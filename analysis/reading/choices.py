"""What a user can decide in place of the importer. Imports nothing heavy."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from renalmap.analysis.errors import UserError
from renalmap.analysis.settings import IdKind, Scale
from renalmap.analysis.wording import listing


class Choices(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    genes_in: Literal["auto", "rows", "columns"] = Field(
        "auto", title="Genes are in", description="Whether each gene is a row or a column."
    )
    ids: Literal["auto"] | IdKind = Field(
        "auto", title="Gene ids", description="What the ids are. Other keeps them as they are."
    )
    species: Literal["auto", "human", "mouse"] = Field(
        "auto", title="Species", description="Mouse matches any animal's genes to human ones by name."
    )
    scale: Literal["auto"] | Scale = Field("auto", title="Scale", description="What the values are.")
    decimal: Literal["auto", "point", "comma"] = Field(
        "auto", title="Decimal mark", description="Whether one and a half is written 1.5 or 1,5."
    )
    summarise: Literal["auto", "gcrma", "rma"] = Field(
        "auto", title="Summarise by", description="How the probes of CEL files become one value for each set."
    )
    set_aside: tuple[str, ...] = Field(
        (), title="Also set aside", description="Columns of numbers that are not expression values."
    )
    keep: tuple[str, ...] = Field(
        (), title="Keep", description="Columns that hold expression values, whatever they are called."
    )
    part: str = Field(
        "",
        title="Worksheet or GPL",
        description="Which worksheet, layer of an h5ad file, platform of a GEO family, or chip of CEL files.",
    )

    def names(self) -> list[tuple[str, str]]:
        """Each choice that names something in a file, and that name."""
        given = {"set_aside": self.set_aside, "keep": self.keep, "part": (self.part,)}
        return [(choice, name) for choice, names in given.items() for name in names if name]

    def for_parsing(self) -> "Choices":
        """Without those that only bear on a table once it is read."""
        return self.model_copy(update=dict.fromkeys(["ids", "species", "scale"], "auto"))


AUTOMATIC = Choices()
EVERY_FILE = ""  # in place of a file's name


def choices_for(choices: Mapping[str, Choices], *names: str) -> Choices:
    """Those given for the first of a file's names that has any, else those for every file."""
    return next((choices[name] for name in (*names, EVERY_FILE) if name in choices), AUTOMATIC)


def unknown_name(choice: str, name: str, files: Sequence[str], offered: Sequence[str]) -> UserError:
    what = {
        "set_aside": f"column or sample called '{name}' to set aside",
        "keep": f"column called '{name}' to keep",
        "part": f"worksheet or platform called '{name}'",
    }
    spellings = {each.casefold(): each for each in offered}
    if near := get_close_matches(name.casefold(), spellings, 1):
        advice = f"Did you mean '{spellings[near[0]]}'?"
    else:
        advice = f"Choose from {listing(offered)}." if offered else "Leave that choice out."
    return UserError(f"There is no {what[choice]} in {listing(files, 3)}. {advice}")


def choices_by_file(overrides: Mapping[str, Sequence[str]], files: Sequence[Path]) -> dict[str, Choices]:
    """Each override is VALUE for every file, or FILE=VALUE for one."""
    fields: dict[str, dict[str, Any]] = {name: {} for name in (EVERY_FILE, *(file.name for file in files))}
    for option, words in overrides.items():
        words = [words] if isinstance(words, str) else words
        for word in sorted(words, key=lambda word: "=" in word):  # one file's value beats every file's
            file, _, value = word.rpartition("=")
            if Path(file).name not in fields:
                raise UserError(
                    f"'{file}' in '{word}' is not one of the files: {listing(f.name for f in files)}."
                )
            for given in [fields[Path(file).name]] if file else fields.values():
                given[option] = (*given.get(option, ()), value) if option in ("set_aside", "keep") else value
    return {name: Choices(**given) for name, given in fields.items()}
