"""`renalmap import`"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from analysis.errors import UserError
from analysis.reading.choices import EVERY_FILE, Choices
from analysis.wording import listing
from dashboard.commands.terminal import say, terminal_work

Override = Annotated[
    tuple[str, ...],
    Parameter(
        group="Overrides (VALUE for every file, or FILE=VALUE for one)",
        consume_multiple=False,
        show_default=False,
    ),
]


def import_(
    name: str,
    /,
    *files: Path,
    samples: Path | None = None,
    label: str | None = None,
    platform: Annotated[tuple[Path, ...], Parameter(show_default=False)] = (),
    overwrite: bool = False,
    genes_in: Override = (),
    ids: Override = (),
    species: Override = (),
    scale: Override = (),
    decimal: Override = (),
    set_aside: Override = (),
    keep: Override = (),
    part: Override = (),
) -> None:
    """Make a cohort from expression files. Each matrix is a study; files of one sample each merge into one.

    Args:
        name: What to call the cohort.
        files: Tables, GEO, GCT, RNA-seq or RCC files, or folders or zip archives of them.
        samples: A sheet with a row for each sample, or a CLS file.
        label: The column of classes, or none. By default it is histology, label, class or diagnosis.
        platform: A map from probes or transcripts to genes, or jetset's scores. May be repeated.
        overwrite: Replace a cohort of the same name.
        genes_in: rows or columns.
        ids: symbol, entrez, ensembl, or other to keep them as they are.
        species: human, or mouse to match any animal's genes to human ones by name.
        scale: log2, linear, counts, nanostring or ratio.
        decimal: point or comma.
        set_aside: A column of numbers that is not a sample. May be repeated.
        keep: A column that is a sample, whatever it is called. May be repeated.
        part: The worksheet of a workbook, or the platform of a GEO family file.
    """
    overrides = {"genes_in": genes_in, "ids": ids, "species": species, "scale": scale, "decimal": decimal}
    choices = _choices(overrides | {"set_aside": set_aside, "keep": keep, "part": part}, files)

    from analysis.cohort.importing import describe, import_cohort
    from dashboard.store.cohorts import check_name_is_free, save_cohort

    check_name_is_free(name, overwrite=overwrite)
    with terminal_work() as work:
        work.report("Reading the files")
        cohort = import_cohort(name, files, sheet=samples, label=label, platform=platform, choices=choices)
        save_cohort(cohort, overwrite=overwrite)
    say(describe(cohort))


def _choices(overrides: Mapping[str, Sequence[str]], files: Sequence[Path]) -> dict[str, Choices]:
    fields: dict[str, dict[str, Any]] = {name: {} for name in (EVERY_FILE, *(file.name for file in files))}
    for option, words in overrides.items():
        for word in sorted(words, key=lambda word: "=" in word):  # one file's value beats every file's
            file, _, value = word.rpartition("=")
            if Path(file).name not in fields:
                raise UserError(
                    f"'{file}' in '{word}' is not one of the files: {listing(f.name for f in files)}."
                )
            for given in [fields[Path(file).name]] if file else fields.values():
                given[option] = (*given.get(option, ()), value) if option in ("set_aside", "keep") else value
    return {name: Choices(**given) for name, given in fields.items()}
