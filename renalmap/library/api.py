"""The functions of `import renalmap`: one for each command, with its options as keywords."""

import builtins
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, overload

import pandas as pd

from renalmap.analysis.case.settings import ReferenceSettings
from renalmap.analysis.cohort.edits import edits_of
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.panel.settings import PanelSettings
from renalmap.analysis.reading.choices import Choices, choices_by_file
from renalmap.analysis.settings import Correction, Selection, Settings, as_user_error
from renalmap.analysis.work import Work
from renalmap.library.gathering import gather_inputs
from renalmap.library.keywords import at_hand, read_keywords, takes_options
from renalmap.library.options import OPTIONS
from renalmap.library.record import read_run_record
from renalmap.library.result import Result
from renalmap.library.running import FROZEN, freeze, name_group, repeat, run_analysis, save_signatures
from renalmap.library.runtime import library_work
from renalmap.library.store import cohorts, inventory, references

if TYPE_CHECKING:
    from renalmap.library.search import Search

File = str | PathLike[str]
Override = str | Sequence[str]
Values = Any  # a DataFrame, an AnnData, a path, or several of these
Sheet: TypeAlias = pd.DataFrame | pd.Series | File
Sheets: TypeAlias = Sheet | Sequence[Sheet] | None


def cohort(
    values: Values,
    samples: Sheets = None,
    *,
    name: str = "cohort",
    label: str | None = None,
    platform: File | Sequence[File] = (),
    layer: str | None = None,
    summarise: Override = (),
    genes_in: Override = (),
    ids: Override = (),
    species: Override = (),
    scale: Override = (),
    decimal: Override = (),
    set_aside: Override = (),
    keep: Override = (),
    part: Override = (),
) -> Cohort:
    """Make a cohort in memory, by the steps of `renalmap import`. `renalmap.save` stores it.

    `values` is a genes × samples DataFrame, an AnnData (its `X`, or `layer`), a path or a list of paths. `samples`
    is a sheet with a row for each sample, a Series of classes, or a list of these; an AnnData's is its `obs`.
    `label` names its column of classes, and `platform` maps probes to genes. The other keywords override the
    import's decisions, as in `scale="counts"`.

    CEL files are summarised by GC-RMA, or with `summarise="rma"`. The packages of U133A and U133 Plus 2 are
    downloaded once; give any other chip's as `platform`.

    >>> stored = renalmap.load("demo")
    >>> renalmap.cohort(stored.expression, stored.samples).classes
    ['ccRCC', 'pRCC', 'chRCC', 'RO', 'normal']
    """
    overrides = {"genes_in": genes_in, "ids": ids, "species": species, "scale": scale, "decimal": decimal}
    overrides |= {"summarise": summarise, "set_aside": set_aside, "keep": keep, "part": part}
    return _import(name, values, samples, label, platform, layer, overrides)


def add(
    cohort: Cohort | str,
    values: Values = (),
    samples: Sheets = None,
    *,
    label: str | None = None,
    platform: File | Sequence[File] = (),
    layer: str | None = None,
    **overrides: Override,
) -> Cohort:
    """The cohort with another batch, or with a sheet's columns, and its edits. The rest is as for `renalmap.cohort`.

    Nothing is stored until `renalmap.save(grown, overwrite=True)`.

    >>> values = renalmap.load("demo").expression
    >>> grown = renalmap.add(renalmap.cohort(values.iloc[:, :20]), values.iloc[:, 20:30])
    >>> renalmap.add(grown, samples=renalmap.load("demo").samples["label"]).samples.shape
    (30, 3)
    """
    if unknown := overrides.keys() - Choices.model_fields.keys():
        raise TypeError(f"add() got an unexpected keyword argument '{min(unknown)}'")
    onto = _whole(cohort)
    return _import(onto.name, values, samples, label, platform, layer, overrides, onto)


def merge(*cohorts: Cohort | str, name: str = "merged") -> Cohort:
    """Join cohorts, or stored ones by name, with their edits. Where they disagree, the first stands.

    >>> values = renalmap.load("demo").expression
    >>> one = renalmap.cohort(values.iloc[:, :9], name="one")
    >>> sorted(renalmap.merge(one, renalmap.cohort(values.iloc[:, 9:20], name="other")).studies)
    ['one', 'other']
    """
    from renalmap.analysis.importing.growing import merge_cohorts

    return merge_cohorts(name, [_whole(cohort) for cohort in cohorts])


def load(name: str) -> Cohort:
    """A stored cohort, with the edits made on the Data page. "demo" is always there.

    >>> renalmap.load("demo").expression.shape
    (15875, 173)
    """
    stored = cohorts.load_whole(name)
    return replace(stored, samples=stored.samples.copy(), values=stored.values.copy())


def save(cohort: Cohort, name: str | None = None, *, overwrite: bool = False) -> None:
    """Store a cohort, for the dashboard, the commands and `load`.

    With `overwrite`, the samples that are still there keep the edits that were stored, unless this cohort was
    loaded with them and has undone them. A warning names what is lost.

    >>> renalmap.save(renalmap.load("demo"), "copy")
    """
    edited = replace(cohort.as_edited(), name=name or cohort.name)
    if lost := cohorts.save_cohort(edited, overwrite=overwrite).lost:
        warnings.warn(" ".join(lost), stacklevel=2)
    cohort.seen_edits.update(edits_of(edited))


def search(words: str) -> "Search":
    """Search GEO and ArrayExpress. All the words must occur, unless `or` or `not` stands between them.

    Choose among the studies, check their samples' classes, and `download` them as one cohort:

        found = renalmap.search("chromophobe and oncocytoma")
        found.include("GSE19982", "GSE12090")
        found.leave_out(reason="Another platform")
        samples = found.list_samples()
        samples.loc[samples["label"] == "normal", "leave_out"] = True
        cohort = renalmap.download(found)
    """
    from renalmap.analysis.search.services import find_studies
    from renalmap.library.search import Search

    found = find_studies(words, Work())
    for gap in found.gaps:
        warnings.warn(gap, stacklevel=2)
    return Search(found)


@overload
def download(name: "str | Search", *merge_with: str, file: str | Sequence[str] = ()) -> Cohort: ...
@overload
def download(*, check: Literal[True]) -> pd.DataFrame: ...
def download(
    name: "str | Search" = "", *merge_with: str, file: str | Sequence[str] = (), check: bool = False
) -> Cohort | pd.DataFrame:
    """A named cohort such as "cogs-discovery", studies of GEO and ArrayExpress merged, or a `search`'s choice.

    `file` takes a study's values from its supplementary files. Only files are kept, in the cache. With `check`,
    nothing is downloaded, and a table tells which sources answer.
    """
    from renalmap.analysis.download.check import check_sources
    from renalmap.analysis.download.cohort import download_cohort, lacks
    from renalmap.library.store.home import cache_folder
    from renalmap.library.store.platforms import StoredPlatforms

    if check:
        return check_sources(Work())
    if not isinstance(name, str):
        if merge_with or file:
            raise TypeError("Give a search alone. Its `include` adds other studies.")
        return name.cohort("selection", Work())
    files = [file] if isinstance(file, str) else file
    downloaded = download_cohort(
        name,
        Work(),
        cache=cache_folder("downloads"),
        merge_with=merge_with,
        files=files,
        known=StoredPlatforms(),
    )
    for lack in lacks(downloaded):
        warnings.warn(lack, stacklevel=2)
    return downloaded


def list() -> pd.DataFrame:
    """What is stored: the `kind`, `name` and `contents` of each cohort, signature, reference and so on.

    >>> "demo" in renalmap.list()["name"].tolist()
    True
    """
    return pd.DataFrame(inventory.everything_stored()).drop(columns="path")


def delete(*names: str, kind: inventory.Kind | None = None, cache: bool = False) -> None:
    """Delete stored things for good. `kind` says which, if several have the name; `cache` empties the cache too.

    >>> renalmap.save(renalmap.load("demo"), "spare")
    >>> renalmap.delete("spare")
    """
    inventory.delete_stored(names, kind, cache=cache)


def export(
    cohort: Cohort | str,
    *,
    corrected: bool = False,
    correction: Correction = "auto",
    reference_study: str = "",
) -> Result:
    """The tables `expression` (log2) and `samples`. With `corrected`, the values are those that the maps use.

    >>> renalmap.export("demo", corrected=True).expression.shape
    (15875, 174)
    """
    from renalmap.library.analyses.export import outputs

    with as_user_error():
        selection = Selection(correction=correction, reference_study=reference_study)
    inputs = Inputs(at_hand(cohort))
    with library_work() as work:
        return Result("export", outputs(inputs, selection, work, corrected=corrected), inputs)


@takes_options(OPTIONS["check"])
def check(cohort: Cohort | str, **options: Any) -> Result:
    """Look for confounding, duplicates, outliers, misdiagnoses and batch effects.

    >>> renalmap.check("demo").design["total"].sum().item()
    173
    """
    return _run("check", cohort, options)


@takes_options(OPTIONS["umap"])
def umap(cohort: Cohort | str, **options: Any) -> Result:
    """Draw one map. The positions are in `embedding`.

    >>> figure = renalmap.umap("demo", n_neighbors=15, colour_gene="KIT").figures["map"]
    """
    return _run("umap", cohort, options)


@takes_options(OPTIONS["grid"])
def grid(cohort: Cohort | str, **options: Any) -> Result:
    """Map and score the paper's 300 combinations of settings.

    >>> len(renalmap.grid("demo", classes=["chRCC", "RO"]).grid)
    300
    """
    return _run("grid", cohort, options)


@takes_options(OPTIONS["dbu"])
def dbu(cohort: Cohort | str, **options: Any) -> Result:
    """Find groups by consensus over many maps, each from its own draw of genes. They are in `calls`.

    >>> renalmap.dbu("demo", iterations=100).summary["groups"]
    5
    """
    return _run("dbu", cohort, options)


@takes_options(OPTIONS["sample"])
def sample(cohort: Cohort | str, names: str | Iterable[str], **options: Any) -> Result:
    """Show what sets a sample apart, or what several share: `samples`, `neighbours`, `genes` and `arms`.

    >>> renalmap.sample("demo", "Elm-16", votes="no").samples["resembles"].item()
    'chRCC'
    """
    return _run(
        "sample", cohort, options | {"names": [names] if isinstance(names, str) else [*map(str, names)]}
    )


@takes_options(OPTIONS["portrait"])
def portrait(
    cohort: Cohort | str, *, save: str | None = None, overwrite: bool = False, **options: Any
) -> Result:
    """Say what sets each DBU group and saved selection apart, or one `group`, which `save` names in the stored cohort.

    >>> renalmap.portrait("demo", group="DBU1", iterations=50, gene_sets="hallmark").markers.columns[:3].tolist()
    ['group', 'against', 'gene']
    """
    result = _run("portrait", cohort, options)
    if save is not None:
        name_group(result, save, overwrite=overwrite)
    return result


@takes_options(OPTIONS["markers"])
def markers(cohort: Cohort | str, **options: Any) -> Result:
    """Rank every gene between two groups, and cluster the samples on the strongest.

    >>> table = renalmap.markers("demo", groups=["chRCC", "RO"]).markers
    """
    return _run("markers", cohort, options)


@takes_options(OPTIONS["signature"])
def signature(
    cohort: Cohort | str, *, save: str | None = None, overwrite: bool = False, **options: Any
) -> Result:
    """Choose a few genes that tell two groups apart, and validate them. `save` stores them under a name.

    >>> chosen = renalmap.signature("demo", size=10, iterations=50)
    >>> result = renalmap.umap("demo", genes=chosen)
    """
    return _run("signature", cohort, options, save, overwrite)


@takes_options(OPTIONS["pathways"])
def pathways(cohort: Cohort | str, **options: Any) -> Result:
    """Find the pathways that differ between two groups.

    >>> table = renalmap.pathways("demo", groups=["chRCC", "normal"], gene_sets="hallmark").pathways
    """
    return _run("pathways", cohort, options)


@takes_options(OPTIONS["clinical"])
def clinical(cohort: Cohort | str, **options: Any) -> Result:
    """Compare groups of patients: `table_1`, `associations` and, with a time and an event, `survival` and `cox`.

    >>> renalmap.clinical("demo", variables=["study", "KIT"]).associations["test"][1]
    'Kruskal-Wallis'
    """
    return _run("clinical", cohort, options)


@takes_options(OPTIONS["scores"])
def scores(cohort: Cohort | str, **options: Any) -> Result:
    """Score each sample on each gene set, or on a signature, by ssGSEA.

    >>> renalmap.scores("demo", gene_sets="hallmark").scores.shape
    (173, 51)
    """
    return _run("scores", cohort, options)


@takes_options(OPTIONS["subtypes"])
def subtypes(
    cohort: Cohort | str, *, save: str | None = None, overwrite: bool = False, **options: Any
) -> Result:
    """Train the 2011 paper's tree and validate it. `save` stores its nodes' genes as NAME-1, NAME-2 and so on.

    >>> table = renalmap.subtypes("demo", folds=3).validation
    """
    return _run("subtypes", cohort, options, save, overwrite)


@takes_options(OPTIONS["report"])
def report(cohort: Cohort | str | None = None, **options: Any) -> Result:
    """Run both papers' analyses; `save` writes report.html. With `paper` and no cohort, the paper's is downloaded."""
    return _run("report", cohort, options)


@takes_options(ReferenceSettings)
def reference(
    cohort: Cohort | str, *, save: str | None = None, overwrite: bool = False, **options: Any
) -> Result:
    """Freeze a labelled cohort, for `classify`. `save` stores it under a name.

    >>> frozen = renalmap.reference("demo", classes=["chRCC", "RO"])
    >>> frozen.held_out.columns[0]
    'sample'
    """
    return _freeze("reference", cohort, options, save, overwrite)


@takes_options(PanelSettings)
def panel(
    cohort: Cohort | str, *, save: str | None = None, overwrite: bool = False, **options: Any
) -> Result:
    """Choose a few genes for an assay, and lock a rule that needs only those, for `classify`. `save` stores it.

    >>> locked = renalmap.panel("demo", classes=["chRCC", "RO"], size=6)
    >>> locked.panel["role"].value_counts()["marker"].item()
    6
    """
    return _freeze("panel", cohort, options, save, overwrite)


def classify(
    reference: Result | File,
    values: Values,
    *,
    platform: File | Sequence[File] = (),
    layer: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Say where new samples fall. `reference` is "built-in", a stored name, a file, or a `reference` or `panel`.

    `values` is as for `cohort`, or a Series for one sample. Each sample is called by itself.
    A file that cannot be read is named in a warning and in `caveats`, and the others are still classified.

    >>> frozen = renalmap.reference("demo", classes=["chRCC", "RO"])
    >>> renalmap.classify(frozen, renalmap.load("demo").expression["Hazel-01"]).calls["call"].tolist()
    ['chRCC']
    """
    from renalmap.library.analyses import case
    from renalmap.library.chips import cel_summariser

    frozen = case.open_reference(reference if isinstance(reference, Result) else fspath(reference))
    new = case.read_new_samples(_sources(values, layer), _paths(platform), cel_summariser(Work()))
    for message in case.left_out(new):
        warnings.warn(message, stacklevel=2)
    with library_work(workers, scheduler) as work:
        return case.classify(frozen, new, Settings(), work)


def rerun(
    run_json: File, *cohorts: Cohort, workers: int | None = None, scheduler: str | None = None
) -> Result:
    """Repeat a run from its run.json or its folder. `changed_tables` names any table that comes out differently.

    Give the `cohorts` that it used if they are not stored.

    >>> files = renalmap.umap("demo").save("map")
    >>> renalmap.rerun("map").changed_tables
    ()
    """
    with library_work(workers, scheduler) as work:
        return repeat(*read_run_record(Path(run_json)), work, cohorts)


def _freeze(
    command: str,
    cohort: Cohort | str,
    options: Mapping[str, Any],
    save: str | None,
    overwrite: bool,
) -> Result:
    from renalmap.library.analyses.case import open_reference

    if save is not None:
        references.check_reference_name(save, overwrite=overwrite)
    cohort = at_hand(cohort)
    settings, held, computing = read_keywords(command, FROZEN[command], options, cohort)
    inputs = gather_inputs(cohort, settings, held, allow_files=True)
    with library_work(**computing) as work:
        result = freeze(command, save or cohort.name, inputs, settings, work)
    if save is not None:
        references.save_reference(open_reference(result), overwrite=overwrite)
    return result


def _run(
    command: str,
    cohort: Cohort | str | None,
    keywords: Mapping[str, Any],
    save: str | None = None,
    overwrite: bool = False,
) -> Result:
    home = None if cohort is None else at_hand(cohort)
    options, held, computing = read_keywords(command, OPTIONS[command], keywords, home)
    with library_work(**computing) as work:
        result = run_analysis(command, home, options, work, held)
        if save is not None:
            save_signatures(result, save, overwrite=overwrite)
    return result


def _import(
    name: str,
    values: Values,
    samples: Sheets,
    label: str | None,
    platform: File | Sequence[File],
    layer: str | None,
    overrides: Mapping[str, Override],
    onto: Cohort | None = None,
) -> Cohort:
    from renalmap.analysis.importing.cohort import import_cohort
    from renalmap.library.chips import cel_summariser
    from renalmap.library.store.platforms import StoredPlatforms

    if hasattr(values, "obs"):
        samples = values.obs if samples is None else samples
    sources = _sources(values, layer)
    if layer and all(isinstance(source, Path) for source in sources):  # an h5ad file's layers are its parts
        overrides = {**overrides, "part": layer}
    with as_user_error():
        choices = choices_by_file(overrides, [source for source in sources if isinstance(source, Path)])
    return import_cohort(
        name,
        sources,
        sheet=_sheets(samples, label),
        label=label,
        platform=_paths(platform),
        choices=choices,
        known=StoredPlatforms(),
        onto=onto,
        summariser=cel_summariser(Work()),
    )


def _whole(cohort: Cohort | str) -> Cohort:
    return load(cohort) if isinstance(cohort, str) else at_hand(cohort)


def _sheets(samples: Sheets, label: str | None) -> builtins.list[Path | pd.DataFrame]:
    if isinstance(samples, pd.Series):
        return [samples.to_frame(label or "label")]
    if isinstance(samples, pd.DataFrame):
        return [samples]
    if isinstance(samples, str | PathLike):
        return [Path(samples)]
    return [sheet for each in samples or () for sheet in _sheets(each, label)]


def _sources(values: Values, layer: str | None) -> builtins.list[Path | pd.DataFrame]:
    if hasattr(values, "obs"):
        return [values.to_df(layer).T]
    if isinstance(values, pd.Series):
        return [values.to_frame(values.name or "sample")]
    if isinstance(values, pd.DataFrame):
        return [values]
    if isinstance(values, str | PathLike):
        return [Path(values)]
    if not isinstance(values, Sequence):
        raise TypeError(
            f"Expected a DataFrame, an AnnData or paths, not {type(values).__name__}, which names no genes."
        )
    return [source for each in values for source in _sources(each, layer)]


def _paths(files: File | Sequence[File]) -> builtins.list[Path]:
    return [Path(files)] if isinstance(files, str | PathLike) else [Path(file) for file in files]
