"""The commands that make, list and export cohorts. They import nothing heavy until they run."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from renalmap.analysis.errors import UserError
from renalmap.analysis.settings import Correction, Selection
from renalmap.analysis.work import Work
from renalmap.components.print_options import Output
from renalmap.dashboard.commands.terminal import CohortName, deliver, say, terminal_work
from renalmap.library.store.inventory import Kind, delete_stored, everything_stored

if TYPE_CHECKING:
    from renalmap.analysis.cohort.model import Cohort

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
    samples: Annotated[tuple[Path, ...], Parameter(consume_multiple=False, show_default=False)] = (),
    label: str | None = None,
    platform: Annotated[tuple[Path, ...], Parameter(show_default=False)] = (),
    add: bool = False,
    overwrite: bool = False,
    summarise: Override = (),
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
        files: Tables, GEO, GCT, RNA-seq, h5ad, rds, RCC or CEL files, or folders or archives of them.
        samples: A sheet with a row for each sample, or a CLS file. May be repeated, as for each batch.
        label: The column of classes, or none. By default it is histology, label, class or diagnosis.
        platform: A map from probes or transcripts to genes, or jetset's scores. May be repeated. It is
            remembered, and Affymetrix U133 arrays need none. For CEL files, the chip's cdf and probe packages;
            those of U133A and U133 Plus 2 are otherwise downloaded, once.
        add: Add the files, or only the sheets' columns, to the stored cohort, which keeps its edits.
        overwrite: Replace a cohort of the same name. Samples that are still there keep their edits.
        summarise: For CEL files, gcrma (the default) or rma.
        genes_in: rows or columns.
        ids: symbol, entrez, ensembl, or other to keep them as they are.
        species: human, or mouse to match any animal's genes to human ones by name.
        scale: log2, linear, counts, nanostring or ratio.
        decimal: point or comma.
        set_aside: A column of numbers that is not a sample. May be repeated.
        keep: A column that is a sample, whatever it is called. May be repeated.
        part: The worksheet, the layer of an h5ad, the platform of a GEO family file, or the chip of CEL files.
    """
    from renalmap.analysis.reading.choices import choices_by_file

    overrides = {"genes_in": genes_in, "ids": ids, "species": species, "scale": scale, "decimal": decimal}
    overrides |= {"summarise": summarise, "set_aside": set_aside, "keep": keep, "part": part}
    choices = choices_by_file(overrides, files)

    if add and overwrite:
        raise UserError(
            "Give --add to keep the cohort's samples, or --overwrite to replace them, but not both."
        )

    from renalmap.analysis.importing.cohort import describe, import_cohort, news
    from renalmap.library.chips import cel_summariser
    from renalmap.library.store.cohorts import check_name_is_free, grow_cohort
    from renalmap.library.store.platforms import StoredPlatforms

    def read(onto: "Cohort | None" = None) -> "Cohort":
        with terminal_work() as work:
            work.report("Reading the files")
            return import_cohort(
                onto.name if onto else name,
                files,
                sheet=samples,
                label=label,
                platform=platform,
                choices=choices,
                known=StoredPlatforms(),
                onto=onto,
                summariser=cel_summariser(work),
            )

    if add:
        before, after = grow_cohort(name, read)
        say(describe(news(after, before)))
    else:
        check_name_is_free(name, overwrite=overwrite)
        store(read(), overwrite=overwrite)


def merge(name: str, /, *cohorts: str, overwrite: bool = False) -> None:
    """Join stored cohorts into a new one, with their edits. They stay as they are.

    Args:
        name: What to call the new cohort.
        cohorts: Two or more. Where they disagree, the first stands.
        overwrite: Replace a cohort of the same name. Samples that are still there keep their edits.
    """
    from renalmap.analysis.importing.growing import merge_cohorts
    from renalmap.library.store.cohorts import check_name_is_free, load_whole

    if len(cohorts) < 2:
        raise UserError("Name the new cohort and then two or more stored ones: renalmap merge NEW A B.")
    check_name_is_free(name, overwrite=overwrite)
    store(merge_cohorts(name, [load_whole(each) for each in cohorts]), overwrite=overwrite)


def store(cohort: "Cohort", *, overwrite: bool) -> None:
    from renalmap.analysis.importing.cohort import describe
    from renalmap.library.store.cohorts import save_cohort

    saved = save_cohort(cohort, overwrite=overwrite)
    say([*describe(saved.cohort), *saved.sentences])


def list_() -> None:
    """Show the stored cohorts, signatures, references and collections of gene sets, and the remembered platforms."""
    stored = everything_stored()
    width = max(len(each.name) for each in stored if each.contents)
    for kind in dict.fromkeys(each.kind for each in stored):
        rows = (f"{each.name:<{width}}  {each.contents}".rstrip() for each in stored if each.kind == kind)
        print(f"{kind.capitalize()}s", *rows, sep="\n  ")


def delete(
    *names: str, kind: Kind | None = None, cache: Annotated[bool, Parameter(negative=())] = False
) -> None:
    """Delete stored things for good, with every edit to them. Your own files stay.

    Args:
        names: As `renalmap list` shows them. Deleting the demo resets it.
        kind: Which to delete, if several have the name.
        cache: Empty the cache of results and downloaded files.
    """
    say(delete_stored(names, kind, cache=cache))


def export(
    cohort: CohortName,
    /,
    *,
    out: Path,
    corrected: bool = False,
    correction: Correction = "auto",
    reference_study: str = "",
) -> None:
    """Write a cohort as plain tables: expression.tsv (log2) and samples.tsv.

    Args:
        out: The folder to write into.
        corrected: Write the batch-corrected values that the maps use, for the samples that are not left out.
        correction: With --corrected, which correction.
        reference_study: With --corrected, correct the other studies towards this one.
    """
    from renalmap.library.analyses.export import outputs
    from renalmap.library.gathering import gather_inputs
    from renalmap.library.result import Result

    selection = Selection(correction=correction, reference_study=reference_study)
    inputs = gather_inputs(cohort, selection)
    deliver(
        Result("export", outputs(inputs, selection, Work(), corrected=corrected), inputs), Output(out=out)
    )
