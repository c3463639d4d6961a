# Written by `python -m scripts.build_stub`, from the options' models.
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Literal

from renalmap.analysis.cohort.model import Cohort as Cohort
from renalmap.analysis.errors import UserError as UserError
from renalmap.dashboard.commands.serve import serve as serve
from renalmap.library.api import add as add
from renalmap.library.api import classify as classify
from renalmap.library.api import cohort as cohort
from renalmap.library.api import delete as delete
from renalmap.library.api import download as download
from renalmap.library.api import export as export
from renalmap.library.api import list as list
from renalmap.library.api import load as load
from renalmap.library.api import merge as merge
from renalmap.library.api import rerun as rerun
from renalmap.library.api import save as save
from renalmap.library.api import search as search
from renalmap.library.ensemble import Ensemble as Ensemble
from renalmap.library.ensemble import ensemble_umap as ensemble_umap
from renalmap.library.result import Result as Result
from renalmap.library.search import Search as Search

__version__: str

def check(
    cohort: Cohort | str,
    *,
    preset: Literal["default", "paper"] = "default",
    seed: int = 0,
    classes: str | Sequence[str] = (),
    studies: str | Sequence[str] = (),
    genes: str | PathLike[str] | Iterable[str] | Result = "all",
    correction: Literal["auto", "labels", "blind", "none"] = "auto",
    reference_study: str = "",
    projection: Literal["PCA", "MDS"] = "PCA",
    workers: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Look for confounding, duplicates, outliers, misdiagnoses and batch effects.

    >>> renalmap.check("demo").design["total"].sum().item()
    173

    Keyword Args:
        preset: Start from the values that the paper used.
        seed: The same seed gives the same result.
        classes: Use only these classes.
        studies: Use only these studies.
        genes: Use only these genes: cogs, a saved signature, or a file. Or a list of genes, or the
            result of `signature`.
        correction: Auto allows for study and lets no label move a sample. Labels and blind are ComBat.
        reference_study: Correct the other studies towards this one.
        projection: PCA keeps variance; MDS keeps correlation between samples.
        workers: How many cores to use; all by default.
        scheduler: The address of a dask.distributed scheduler to use instead.
    """

def clinical(
    cohort: Cohort | str,
    *,
    preset: Literal["default", "paper"] = "default",
    seed: int = 0,
    classes: str | Sequence[str] = (),
    studies: str | Sequence[str] = (),
    genes: str | PathLike[str] | Iterable[str] | Result = "all",
    correction: Literal["auto", "labels", "blind", "none"] = "auto",
    reference_study: str = "",
    by: str = "class",
    cut: Literal["auto", "median", "tertiles", "quartiles"] | float = "auto",
    time: str | Sequence[str] = (),
    event: str = "",
    event_values: str | Sequence[str] = (),
    covariates: str | Sequence[str] = (),
    baseline: str = "",
    variables: str | Sequence[str] = (),
    variable: str = "",
    gene_sets: str | PathLike[str] | Mapping[str, Iterable[str]] = "",
    n_neighbors: int | Literal["auto"] = "auto",
    min_dist: float = 0.01,
    metric: Literal["cosine", "manhattan", "euclidean"] = "manhattan",
    gene_count: int | Literal["all"] = 1000,
    gene_choice: Literal["random", "variable"] = "random",
    engine: Literal["auto", "numba", "umap-learn"] = "auto",
    iterations: int = 1000,
    eps: float | Literal["auto"] = "auto",
    min_points: int = 5,
    vote_threshold: float = 0.7,
    group_count: int | Literal["auto"] = "auto",
    dbu_correction: Literal["auto", "labels", "blind", "none"] | Literal["same"] = "same",
    workers: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Compare groups of patients: `table_1`, `associations` and, with a time and an event, `survival` and `cox`.

    >>> renalmap.clinical("demo", variables=["study", "KIT"]).associations["test"][1]
    'Kruskal-Wallis'

    Keyword Args:
        preset: Start from the values that the paper used.
        seed: The same seed gives the same result.
        classes: Use only these classes.
        studies: Use only these studies.
        genes: Use only these genes: cogs, a saved signature, or a file. Or a list of genes, or the
            result of `signature`.
        correction: Auto allows for study and lets no label move a sample. Labels and blind are ComBat.
        reference_study: Correct the other studies towards this one.
        by: class, dbu, a column of the sheet, a saved lasso, a gene, or a gene set for its score.
        cut: Where a number is cut into groups. Auto is the median, and leaves it uncut in a Cox model.
        time: The column of time to the event or last follow-up; or two columns, one for each.
        event: The column that says who had the event; by default overall survival.
        event_values: Its values that mean the event, where that is not plain.
        covariates: Columns, genes or scores to allow for in the model, such as age.
        baseline: The group that hazard ratios compare the others with.
        variables: Columns, genes or scores for Table 1; by default every column.
        variable: The column, gene or score to plot; by default the strongest.
        gene_sets: A GMT file with the set to score, if that is not a stored one. Or a dict of each
            set's genes.
        n_neighbors: Few show detail; many, the shape.
        min_dist: How tightly similar samples may pack.
        metric: How two samples are compared.
        gene_count: How many genes each layout uses.
        gene_choice: A random draw, as in the paper, or the most variable.
        engine: RenalMap's fast kernel, or umap-learn for a figure that cites it.
        iterations: How many gene draws are mapped and clustered.
        eps: Samples this close on a map join one cluster. Auto chooses it without labels.
        min_points: Samples within the radius that start a cluster.
        vote_threshold: A sample with a smaller share of the votes is ambiguous.
        group_count: A coarser or finer cut of the same iterations.
        dbu_correction: The correction behind DBU groups and maps, if it is not the test's.
        workers: How many cores to use; all by default.
        scheduler: The address of a dask.distributed scheduler to use instead.
    """

def dbu(
    cohort: Cohort | str,
    *,
    preset: Literal["default", "paper"] = "default",
    seed: int = 0,
    classes: str | Sequence[str] = (),
    studies: str | Sequence[str] = (),
    genes: str | PathLike[str] | Iterable[str] | Result = "all",
    correction: Literal["auto", "labels", "blind", "none"] = "auto",
    reference_study: str = "",
    n_neighbors: int | Literal["auto"] = "auto",
    min_dist: float = 0.01,
    metric: Literal["cosine", "manhattan", "euclidean"] = "manhattan",
    gene_count: int | Literal["all"] = 1000,
    gene_choice: Literal["random", "variable"] = "random",
    engine: Literal["auto", "numba", "umap-learn"] = "auto",
    iterations: int = 1000,
    eps: float | Literal["auto"] = "auto",
    min_points: int = 5,
    vote_threshold: float = 0.7,
    group_count: int | Literal["auto"] = "auto",
    tracks: str | Sequence[str] = (),
    workers: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Find groups by consensus over many maps, each from its own draw of genes. They are in `calls`.

    >>> renalmap.dbu("demo", iterations=100).summary["groups"]
    5

    Keyword Args:
        preset: Start from the values that the paper used.
        seed: The same seed gives the same result.
        classes: Use only these classes.
        studies: Use only these studies.
        genes: Use only these genes: cogs, a saved signature, or a file. Or a list of genes, or the
            result of `signature`.
        correction: Auto allows for study and lets no label move a sample. Labels and blind are ComBat.
        reference_study: Correct the other studies towards this one.
        n_neighbors: Few show detail; many, the shape.
        min_dist: How tightly similar samples may pack.
        metric: How two samples are compared.
        gene_count: How many genes each layout uses.
        gene_choice: A random draw, as in the paper, or the most variable.
        engine: RenalMap's fast kernel, or umap-learn for a figure that cites it.
        iterations: How many gene draws are mapped and clustered.
        eps: Samples this close on a map join one cluster. Auto chooses it without labels.
        min_points: Samples within the radius that start a cluster.
        vote_threshold: A sample with a smaller share of the votes is ambiguous.
        group_count: A coarser or finer cut of the same iterations.
        tracks: Columns, genes or scores to show as bars above a heatmap.
        workers: How many cores to use; all by default.
        scheduler: The address of a dask.distributed scheduler to use instead.
    """

def grid(
    cohort: Cohort | str,
    *,
    preset: Literal["default", "paper"] = "default",
    seed: int = 0,
    classes: str | Sequence[str] = (),
    studies: str | Sequence[str] = (),
    genes: str | PathLike[str] | Iterable[str] | Result = "all",
    correction: Literal["auto", "labels", "blind", "none"] = "auto",
    reference_study: str = "",
    engine: Literal["auto", "numba", "umap-learn"] = "auto",
    grid_genes: int = 1000,
    grid_metric: Literal["cosine", "manhattan", "euclidean"] = "manhattan",
    grid_score: Literal["separation", "silhouette", "trustworthiness"] = "separation",
    workers: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Map and score the paper's 300 combinations of settings.

    >>> len(renalmap.grid("demo", classes=["chRCC", "RO"]).grid)
    300

    Keyword Args:
        preset: Start from the values that the paper used.
        seed: The same seed gives the same result.
        classes: Use only these classes.
        studies: Use only these studies.
        genes: Use only these genes: cogs, a saved signature, or a file. Or a list of genes, or the
            result of `signature`.
        correction: Auto allows for study and lets no label move a sample. Labels and blind are ComBat.
        reference_study: Correct the other studies towards this one.
        engine: RenalMap's fast kernel, or umap-learn for a figure that cites it.
        grid_genes: The gene count that the grid's figure shows.
        grid_metric: The metric that the grid's figure shows.
        grid_score: The score that the grid's figure shows.
        workers: How many cores to use; all by default.
        scheduler: The address of a dask.distributed scheduler to use instead.
    """

def markers(
    cohort: Cohort | str,
    *,
    preset: Literal["default", "paper"] = "default",
    seed: int = 0,
    classes: str | Sequence[str] = (),
    studies: str | Sequence[str] = (),
    genes: str | PathLike[str] | Iterable[str] | Result = "all",
    correction: Literal["auto", "labels", "blind", "none"] = "auto",
    reference_study: str = "",
    by: str = "class",
    cut: Literal["auto", "median", "tertiles", "quartiles"] | float = "auto",
    groups: str | Sequence[str] = (),
    covariates: str | Sequence[str] = (),
    trend: Literal["auto", "on", "off"] = "auto",
    repeats: Literal["once", "all"] = "once",
    other_classes: Literal["linking", "all"] = "linking",
    marker: str = "",
    heatmap_genes: int = 40,
    tracks: str | Sequence[str] = (),
    n_neighbors: int | Literal["auto"] = "auto",
    min_dist: float = 0.01,
    metric: Literal["cosine", "manhattan", "euclidean"] = "manhattan",
    gene_count: int | Literal["all"] = 1000,
    gene_choice: Literal["random", "variable"] = "random",
    engine: Literal["auto", "numba", "umap-learn"] = "auto",
    iterations: int = 1000,
    eps: float | Literal["auto"] = "auto",
    min_points: int = 5,
    vote_threshold: float = 0.7,
    group_count: int | Literal["auto"] = "auto",
    dbu_correction: Literal["auto", "labels", "blind", "none"] | Literal["same"] = "same",
    workers: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Rank every gene between two groups, and cluster the samples on the strongest.

    >>> table = renalmap.markers("demo", groups=["chRCC", "RO"]).markers

    Keyword Args:
        preset: Start from the values that the paper used.
        seed: The same seed gives the same result.
        classes: Use only these classes.
        studies: Use only these studies.
        genes: Use only these genes: cogs, a saved signature, or a file. Or a list of genes, or the
            result of `signature`.
        correction: Auto allows for study and lets no label move a sample. Labels and blind are ComBat.
        reference_study: Correct the other studies towards this one.
        by: class, dbu, a column of the sheet, a saved lasso, a gene, or a gene set for its score.
        cut: Where a number is cut into groups. Auto is the median, and leaves it uncut in a Cox model.
        groups: The two groups to compare: classes, DBU groups, lassos, values of `by`, or one and rest.
        covariates: Columns, genes or scores to allow for in the model, such as age.
        trend: Let the expected variance follow a gene's mean. Auto does so for counts.
        repeats: Count duplicates, and one patient's samples of one class, once or all of them.
        other_classes: Only those that must link studies, or all, which lend the groups their variance.
        marker: The gene to plot; by default the strongest marker.
        heatmap_genes: How many of the strongest markers to cluster on. A gene set is used whole.
        tracks: Columns, genes or scores to show as bars above a heatmap.
        n_neighbors: Few show detail; many, the shape.
        min_dist: How tightly similar samples may pack.
        metric: How two samples are compared.
        gene_count: How many genes each layout uses.
        gene_choice: A random draw, as in the paper, or the most variable.
        engine: RenalMap's fast kernel, or umap-learn for a figure that cites it.
        iterations: How many gene draws are mapped and clustered.
        eps: Samples this close on a map join one cluster. Auto chooses it without labels.
        min_points: Samples within the radius that start a cluster.
        vote_threshold: A sample with a smaller share of the votes is ambiguous.
        group_count: A coarser or finer cut of the same iterations.
        dbu_correction: The correction behind DBU groups and maps, if it is not the test's.
        workers: How many cores to use; all by default.
        scheduler: The address of a dask.distributed scheduler to use instead.
    """

def panel(
    cohort: Cohort | str,
    *,
    save: str | None = None,
    overwrite: bool = False,
    preset: Literal["default", "paper"] = "default",
    seed: int = 0,
    classes: str | Sequence[str] = (),
    studies: str | Sequence[str] = (),
    genes: str | PathLike[str] | Iterable[str] | Result = "all",
    correction: Literal["auto", "labels", "blind", "none"] = "auto",
    reference_study: str = "",
    measured_in: str = "",
    housekeepers: int = 5,
    repeats: Literal["once", "all"] = "once",
    folds: int = 10,
    size: int = 12,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Choose a few genes for an assay, and lock a rule that needs only those, for `classify`. `save` stores it.

    >>> locked = renalmap.panel("demo", classes=["chRCC", "RO"], size=6)
    >>> locked.panel["role"].value_counts()["marker"].item()
    6

    Keyword Args:
        preset: Start from the values that the paper used.
        seed: The same seed gives the same result.
        classes: Use only these classes.
        studies: Use only these studies.
        genes: Use only these genes: cogs, a saved signature, or a file. Or a list of genes, or the
            result of `signature`.
        correction: Auto allows for study and lets no label move a sample. Labels and blind are ComBat.
        reference_study: Correct the other studies towards this one.
        measured_in: Use only genes that this other cohort measures too.
        housekeepers: The most to add. Each must be stable.
        repeats: Count duplicates, and one patient's samples of one class, once or all of them.
        folds: Each fold is held out once, and every step refitted.
        size: How many genes tell the classes apart. Housekeepers come on top.
        workers: How many cores to use; all by default.
        scheduler: The address of a dask.distributed scheduler to use instead.
    """

def pathways(
    cohort: Cohort | str,
    *,
    preset: Literal["default", "paper"] = "default",
    seed: int = 0,
    classes: str | Sequence[str] = (),
    studies: str | Sequence[str] = (),
    genes: str | PathLike[str] | Iterable[str] | Result = "all",
    correction: Literal["auto", "labels", "blind", "none"] = "auto",
    reference_study: str = "",
    by: str = "class",
    cut: Literal["auto", "median", "tertiles", "quartiles"] | float = "auto",
    groups: str | Sequence[str] = (),
    covariates: str | Sequence[str] = (),
    trend: Literal["auto", "on", "off"] = "auto",
    repeats: Literal["once", "all"] = "once",
    other_classes: Literal["linking", "all"] = "linking",
    gene_sets: str | PathLike[str] | Mapping[str, Iterable[str]] = "reactome",
    min_set_size: int = 15,
    max_set_size: int = 500,
    null: Literal["samples", "genes"] = "samples",
    rank_by: Literal["t", "log_fc"] = "t",
    permutations: int = 2000,
    second_groups: str | Sequence[str] = (),
    gene_list: str = "",
    list_p_adj: float = 0.05,
    list_fold_change: float = 2,
    pathway: str = "",
    min_overlap: float = 0.3,
    n_neighbors: int | Literal["auto"] = "auto",
    min_dist: float = 0.01,
    metric: Literal["cosine", "manhattan", "euclidean"] = "manhattan",
    gene_count: int | Literal["all"] = 1000,
    gene_choice: Literal["random", "variable"] = "random",
    engine: Literal["auto", "numba", "umap-learn"] = "auto",
    iterations: int = 1000,
    eps: float | Literal["auto"] = "auto",
    min_points: int = 5,
    vote_threshold: float = 0.7,
    group_count: int | Literal["auto"] = "auto",
    dbu_correction: Literal["auto", "labels", "blind", "none"] | Literal["same"] = "same",
    workers: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Find the pathways that differ between two groups.

    >>> table = renalmap.pathways("demo", groups=["chRCC", "normal"], gene_sets="hallmark").pathways

    Keyword Args:
        preset: Start from the values that the paper used.
        seed: The same seed gives the same result.
        classes: Use only these classes.
        studies: Use only these studies.
        genes: Use only these genes: cogs, a saved signature, or a file. Or a list of genes, or the
            result of `signature`.
        correction: Auto allows for study and lets no label move a sample. Labels and blind are ComBat.
        reference_study: Correct the other studies towards this one.
        by: class, dbu, a column of the sheet, a saved lasso, a gene, or a gene set for its score.
        cut: Where a number is cut into groups. Auto is the median, and leaves it uncut in a Cox model.
        groups: The two groups to compare: classes, DBU groups, lassos, values of `by`, or one and rest.
        covariates: Columns, genes or scores to allow for in the model, such as age.
        trend: Let the expected variance follow a gene's mean. Auto does so for counts.
        repeats: Count duplicates, and one patient's samples of one class, once or all of them.
        other_classes: Only those that must link studies, or all, which lend the groups their variance.
        gene_sets: Reactome, Hallmark, KEGG or a GMT file. Or a dict of each set's genes.
        min_set_size: Skip sets with fewer measured genes.
        max_set_size: Skip sets with more measured genes.
        null: The samples, or the genes as in the paper, which finds pathways even in random groups.
        rank_by: The moderated t, or the log fold change as in the paper.
        permutations: More of them give a steadier NES.
        second_groups: Two more groups, to show side by side with the first two.
        gene_list: Genes to test for over-representation. By default, those that differ between the
            groups.
        list_p_adj: For a gene to count as differing.
        list_fold_change: For a gene to count as differing.
        pathway: The pathway whose running score is drawn; part of its name will do.
        min_overlap: Link two pathways that share this much of the smaller leading edge.
        n_neighbors: Few show detail; many, the shape.
        min_dist: How tightly similar samples may pack.
        metric: How two samples are compared.
        gene_count: How many genes each layout uses.
        gene_choice: A random draw, as in the paper, or the most variable.
        engine: RenalMap's fast kernel, or umap-learn for a figure that cites it.
        iterations: How many gene draws are mapped and clustered.
        eps: Samples this close on a map join one cluster. Auto chooses it without labels.
        min_points: Samples within the radius that start a cluster.
        vote_threshold: A sample with a smaller share of the votes is ambiguous.
        group_count: A coarser or finer cut of the same iterations.
        dbu_correction: The correction behind DBU groups and maps, if it is not the test's.
        workers: How many cores to use; all by default.
        scheduler: The address of a dask.distributed scheduler to use instead.
    """

def portrait(
    cohort: Cohort | str,
    *,
    save: str | None = None,
    overwrite: bool = False,
    preset: Literal["default", "paper"] = "default",
    seed: int = 0,
    classes: str | Sequence[str] = (),
    studies: str | Sequence[str] = (),
    genes: str | PathLike[str] | Iterable[str] | Result = "all",
    correction: Literal["auto", "labels", "blind", "none"] = "auto",
    reference_study: str = "",
    group: str = "",
    gene_sets: str | PathLike[str] | Mapping[str, Iterable[str]] = "reactome",
    top_markers: int = 6,
    n_neighbors: int | Literal["auto"] = "auto",
    min_dist: float = 0.01,
    metric: Literal["cosine", "manhattan", "euclidean"] = "manhattan",
    gene_count: int | Literal["all"] = 1000,
    gene_choice: Literal["random", "variable"] = "random",
    engine: Literal["auto", "numba", "umap-learn"] = "auto",
    iterations: int = 1000,
    eps: float | Literal["auto"] = "auto",
    min_points: int = 5,
    vote_threshold: float = 0.7,
    group_count: int | Literal["auto"] = "auto",
    dbu_correction: Literal["auto", "labels", "blind", "none"] | Literal["same"] = "same",
    workers: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Say what sets each DBU group and saved selection apart, or one `group`, which `save` names in the stored cohort.

    >>> renalmap.portrait("demo", group="DBU1", iterations=50, gene_sets="hallmark").markers.columns[:3].tolist()
    ['group', 'against', 'gene']

    Keyword Args:
        preset: Start from the values that the paper used.
        seed: The same seed gives the same result.
        classes: Use only these classes.
        studies: Use only these studies.
        genes: Use only these genes: cogs, a saved signature, or a file. Or a list of genes, or the
            result of `signature`.
        correction: Auto allows for study and lets no label move a sample. Labels and blind are ComBat.
        reference_study: Correct the other studies towards this one.
        group: A DBU group, ambiguous or a saved selection. By default, each group in turn.
        gene_sets: Reactome, Hallmark, KEGG or a GMT file. Or a dict of each set's genes.
        top_markers: How many markers of each direction to plot.
        n_neighbors: Few show detail; many, the shape.
        min_dist: How tightly similar samples may pack.
        metric: How two samples are compared.
        gene_count: How many genes each layout uses.
        gene_choice: A random draw, as in the paper, or the most variable.
        engine: RenalMap's fast kernel, or umap-learn for a figure that cites it.
        iterations: How many gene draws are mapped and clustered.
        eps: Samples this close on a map join one cluster. Auto chooses it without labels.
        min_points: Samples within the radius that start a cluster.
        vote_threshold: A sample with a smaller share of the votes is ambiguous.
        group_count: A coarser or finer cut of the same iterations.
        dbu_correction: The correction behind DBU groups and maps, if it is not the test's.
        workers: How many cores to use; all by default.
        scheduler: The address of a dask.distributed scheduler to use instead.
    """

def reference(
    cohort: Cohort | str,
    *,
    save: str | None = None,
    overwrite: bool = False,
    preset: Literal["default", "paper"] = "default",
    seed: int = 0,
    classes: str | Sequence[str] = (),
    studies: str | Sequence[str] = (),
    genes: str | PathLike[str] | Iterable[str] | Result = "all",
    correction: Literal["auto", "labels", "blind", "none"] = "auto",
    reference_study: str = "",
    repeats: Literal["once", "all"] = "once",
    call_probability: float = 0.7,
    high_probability: float = 0.9,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Freeze a labelled cohort, for `classify`. `save` stores it under a name.

    >>> frozen = renalmap.reference("demo", classes=["chRCC", "RO"])
    >>> frozen.held_out.columns[0]
    'sample'

    Keyword Args:
        preset: Start from the values that the paper used.
        seed: The same seed gives the same result.
        classes: Use only these classes.
        studies: Use only these studies.
        genes: Use only these genes: cogs, a saved signature, or a file. Or a list of genes, or the
            result of `signature`.
        correction: Auto allows for study and lets no label move a sample. Labels and blind are ComBat.
        reference_study: Correct the other studies towards this one.
        repeats: Count duplicates, and one patient's samples of one class, once or all of them.
        call_probability: Below this, a sample gets no call.
        high_probability: Below this, a call has low confidence.
        workers: How many cores to use; all by default.
        scheduler: The address of a dask.distributed scheduler to use instead.
    """

def report(
    cohort: Cohort | str | None = None,
    *,
    preset: Literal["default", "paper"] = "default",
    seed: int = 0,
    classes: str | Sequence[str] = (),
    studies: str | Sequence[str] = (),
    genes: str | PathLike[str] | Iterable[str] | Result = "all",
    correction: Literal["auto", "labels", "blind", "none"] = "auto",
    reference_study: str = "",
    by: str = "class",
    cut: Literal["auto", "median", "tertiles", "quartiles"] | float = "auto",
    groups: str | Sequence[str] = (),
    covariates: str | Sequence[str] = (),
    trend: Literal["auto", "on", "off"] = "auto",
    repeats: Literal["once", "all"] = "once",
    other_classes: Literal["linking", "all"] = "linking",
    projection: Literal["PCA", "MDS"] = "PCA",
    n_neighbors: int | Literal["auto"] = "auto",
    min_dist: float = 0.01,
    metric: Literal["cosine", "manhattan", "euclidean"] = "manhattan",
    gene_count: int | Literal["all"] = 1000,
    gene_choice: Literal["random", "variable"] = "random",
    engine: Literal["auto", "numba", "umap-learn"] = "auto",
    colour_by: str = "class",
    colour_gene: str = "",
    gene_sets: str | PathLike[str] | Mapping[str, Iterable[str]] = "reactome",
    iterations: int = 1000,
    eps: float | Literal["auto"] = "auto",
    min_points: int = 5,
    vote_threshold: float = 0.7,
    group_count: int | Literal["auto"] = "auto",
    grid_genes: int = 1000,
    grid_metric: Literal["cosine", "manhattan", "euclidean"] = "manhattan",
    grid_score: Literal["separation", "silhouette", "trustworthiness"] = "separation",
    dbu_correction: Literal["auto", "labels", "blind", "none"] | Literal["same"] = "same",
    group: str = "",
    top_markers: int = 6,
    marker: str = "",
    heatmap_genes: int = 40,
    tracks: str | Sequence[str] = (),
    max_p_adj: float = 0.05,
    min_fold_change: float = 2,
    min_auc: float = 0.9,
    min_sensitivity: float = 0.91,
    min_accuracy: float = 0.92,
    size: int = 30,
    pin: str | Sequence[str] = (),
    drop: str | Sequence[str] = (),
    folds: int = 10,
    validate: Cohort | str | Sequence[Cohort | str] = (),
    validation_genes: Literal["auto", "funnel", "gene-set"] = "auto",
    measured_in: str = "",
    housekeepers: int = 5,
    panel_size: int = 12,
    time: str | Sequence[str] = (),
    event: str = "",
    event_values: str | Sequence[str] = (),
    baseline: str = "",
    variables: str | Sequence[str] = (),
    variable: str = "",
    min_set_size: int = 15,
    max_set_size: int = 500,
    null: Literal["samples", "genes"] = "samples",
    rank_by: Literal["t", "log_fc"] = "t",
    permutations: int = 2000,
    second_groups: str | Sequence[str] = (),
    gene_list: str = "",
    list_p_adj: float = 0.05,
    list_fold_change: float = 2,
    pathway: str = "",
    min_overlap: float = 0.3,
    node_genes: int = 50,
    filter_fold: float = 1.5,
    filter_share: float = 0.2,
    filter_studies: Literal["relevant", "all"] = "relevant",
    min_integrative: float = 0.5,
    max_pfp: float = 0.001,
    min_posterior: float = 0.8,
    max_training: int = 1000,
    predictor: Literal["centroid", "bccp"] = "centroid",
    node: int = 0,
    dendrogram_study: str = "",
    paper: Literal["cogs", "subtypes"] | None = None,
    kegg: bool = False,
    ensembles: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Run both papers' analyses; `save` writes report.html. With `paper` and no cohort, the paper's is downloaded.

    Keyword Args:
        preset: Start from the values that the paper used.
        seed: The same seed gives the same result.
        classes: Use only these classes.
        studies: Use only these studies.
        genes: Use only these genes: cogs, a saved signature, or a file. Or a list of genes, or the
            result of `signature`.
        correction: Auto allows for study and lets no label move a sample. Labels and blind are ComBat.
        reference_study: Correct the other studies towards this one.
        by: class, dbu, a column of the sheet, a saved lasso, a gene, or a gene set for its score.
        cut: Where a number is cut into groups. Auto is the median, and leaves it uncut in a Cox model.
        groups: The two groups to compare: classes, DBU groups, lassos, values of `by`, or one and rest.
        covariates: Columns, genes or scores to allow for in the model, such as age.
        trend: Let the expected variance follow a gene's mean. Auto does so for counts.
        repeats: Count duplicates, and one patient's samples of one class, once or all of them.
        other_classes: Only those that must link studies, or all, which lend the groups their variance.
        projection: PCA keeps variance; MDS keeps correlation between samples.
        n_neighbors: Few show detail; many, the shape.
        min_dist: How tightly similar samples may pack.
        metric: How two samples are compared.
        gene_count: How many genes each layout uses.
        gene_choice: A random draw, as in the paper, or the most variable.
        engine: RenalMap's fast kernel, or umap-learn for a figure that cites it.
        colour_by: class, study, dbu, dbu-vote, dbu-status, a column, a saved lasso, or a gene set for
            its score.
        colour_gene: Colour by this gene's expression instead.
        gene_sets: Reactome, Hallmark, KEGG or a GMT file. Or a dict of each set's genes.
        iterations: How many gene draws are mapped and clustered.
        eps: Samples this close on a map join one cluster. Auto chooses it without labels.
        min_points: Samples within the radius that start a cluster.
        vote_threshold: A sample with a smaller share of the votes is ambiguous.
        group_count: A coarser or finer cut of the same iterations.
        grid_genes: The gene count that the grid's figure shows.
        grid_metric: The metric that the grid's figure shows.
        grid_score: The score that the grid's figure shows.
        dbu_correction: The correction behind DBU groups and maps, if it is not the test's.
        group: A DBU group, ambiguous or a saved selection. By default, each group in turn.
        top_markers: How many markers of each direction to plot.
        marker: The gene to plot; by default the strongest marker.
        heatmap_genes: How many of the strongest markers to cluster on. A gene set is used whole.
        tracks: Columns, genes or scores to show as bars above a heatmap.
        max_p_adj: The most that a gene may have.
        min_fold_change: The least, up or down.
        min_auc: The least area under the ROC curve.
        min_sensitivity: The least share right in each group.
        min_accuracy: A gene needs this much of both.
        size: The best separated, up and down in turn.
        pin: Always include these genes.
        drop: Never include these genes.
        folds: Each fold is held out once, and every step refitted.
        validate: Other cohorts to test on. Their samples are called one by one.
        validation_genes: The funnel's, or the whole gene set. Auto takes a set that fits the signature
            size.
        measured_in: Use only genes that this other cohort measures too.
        housekeepers: The most to add. Each must be stable.
        panel_size: How many genes tell the classes apart. Housekeepers come on top.
        time: The column of time to the event or last follow-up; or two columns, one for each.
        event: The column that says who had the event; by default overall survival.
        event_values: Its values that mean the event, where that is not plain.
        baseline: The group that hazard ratios compare the others with.
        variables: Columns, genes or scores for Table 1; by default every column.
        variable: The column, gene or score to plot; by default the strongest.
        min_set_size: Skip sets with fewer measured genes.
        max_set_size: Skip sets with more measured genes.
        null: The samples, or the genes as in the paper, which finds pathways even in random groups.
        rank_by: The moderated t, or the log fold change as in the paper.
        permutations: More of them give a steadier NES.
        second_groups: Two more groups, to show side by side with the first two.
        gene_list: Genes to test for over-representation. By default, those that differ between the
            groups.
        list_p_adj: For a gene to count as differing.
        list_fold_change: For a gene to count as differing.
        pathway: The pathway whose running score is drawn; part of its name will do.
        min_overlap: Link two pathways that share this much of the smaller leading edge.
        node_genes: The size of the signatures shown. 50, 24 and 10 are always validated too.
        filter_fold: A value varies if it lies this far from the gene's median in its study.
        filter_share: Drop a gene if fewer of a study's values than this vary.
        filter_studies: Those that hold both sides of a node, or all of them at every node.
        min_integrative: Drop a gene whose ties to other genes agree less than this between studies.
        max_pfp: Keep a gene if its p and its share of false predictions are both below this.
        min_posterior: The Bayesian predictor leaves a sample unclassified below this.
        max_training: Larger cohorts train on an even draw from each study and class. All are tested.
        predictor: The one that the figures show. Both are always validated.
        node: Draw and save only this node; the root is 1.
        dendrogram_study: Draw only this study's dendrogram.
        paper: Run one paper's analyses with its settings, and set its numbers beside ours.
        kegg: Test KEGG against normal kidney, downloading it if need be.
        ensembles: Run them even above 1500 samples, where they can take minutes.
        workers: How many cores to use; all by default.
        scheduler: The address of a dask.distributed scheduler to use instead.
    """

def sample(
    cohort: Cohort | str,
    names: str | Iterable[str],
    *,
    preset: Literal["default", "paper"] = "default",
    seed: int = 0,
    votes: Literal["auto", "yes", "no"] = "auto",
    classes: str | Sequence[str] = (),
    studies: str | Sequence[str] = (),
    genes: str | PathLike[str] | Iterable[str] | Result = "all",
    correction: Literal["auto", "labels", "blind", "none"] = "auto",
    reference_study: str = "",
    n_neighbors: int | Literal["auto"] = "auto",
    min_dist: float = 0.01,
    metric: Literal["cosine", "manhattan", "euclidean"] = "manhattan",
    gene_count: int | Literal["all"] = 1000,
    gene_choice: Literal["random", "variable"] = "random",
    engine: Literal["auto", "numba", "umap-learn"] = "auto",
    iterations: int = 1000,
    eps: float | Literal["auto"] = "auto",
    min_points: int = 5,
    vote_threshold: float = 0.7,
    group_count: int | Literal["auto"] = "auto",
    workers: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Show what sets a sample apart, or what several share: `samples`, `neighbours`, `genes` and `arms`.

    >>> renalmap.sample("demo", "Elm-16", votes="no").samples["resembles"].item()
    'chRCC'

    Keyword Args:
        preset: Start from the values that the paper used.
        seed: The same seed gives the same result.
        names: Their names. Part of a name stands for every sample that has it.
        votes: Run DBU for the samples' votes; auto does so up to 1500 samples. The filters and DBU's
            options change only those votes.
        classes: Use only these classes.
        studies: Use only these studies.
        genes: Use only these genes: cogs, a saved signature, or a file. Or a list of genes, or the
            result of `signature`.
        correction: Auto allows for study and lets no label move a sample. Labels and blind are ComBat.
        reference_study: Correct the other studies towards this one.
        n_neighbors: Few show detail; many, the shape.
        min_dist: How tightly similar samples may pack.
        metric: How two samples are compared.
        gene_count: How many genes each layout uses.
        gene_choice: A random draw, as in the paper, or the most variable.
        engine: RenalMap's fast kernel, or umap-learn for a figure that cites it.
        iterations: How many gene draws are mapped and clustered.
        eps: Samples this close on a map join one cluster. Auto chooses it without labels.
        min_points: Samples within the radius that start a cluster.
        vote_threshold: A sample with a smaller share of the votes is ambiguous.
        group_count: A coarser or finer cut of the same iterations.
        workers: How many cores to use; all by default.
        scheduler: The address of a dask.distributed scheduler to use instead.
    """

def scores(
    cohort: Cohort | str,
    *,
    preset: Literal["default", "paper"] = "default",
    seed: int = 0,
    classes: str | Sequence[str] = (),
    studies: str | Sequence[str] = (),
    genes: str | PathLike[str] | Iterable[str] | Result = "all",
    correction: Literal["auto", "labels", "blind", "none"] = "auto",
    reference_study: str = "",
    gene_sets: str | PathLike[str] | Mapping[str, Iterable[str]] = "hallmark",
    tracks: str | Sequence[str] = (),
    workers: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Score each sample on each gene set, or on a signature, by ssGSEA.

    >>> renalmap.scores("demo", gene_sets="hallmark").scores.shape
    (173, 51)

    Keyword Args:
        preset: Start from the values that the paper used.
        seed: The same seed gives the same result.
        classes: Use only these classes.
        studies: Use only these studies.
        genes: Use only these genes: cogs, a saved signature, or a file. Or a list of genes, or the
            result of `signature`.
        correction: Auto allows for study and lets no label move a sample. Labels and blind are ComBat.
        reference_study: Correct the other studies towards this one.
        gene_sets: Hallmark, Reactome, KEGG, a GMT file, or one signature such as cogs. Or a dict of
            each set's genes.
        tracks: Columns, genes or scores to show as bars above a heatmap.
        workers: How many cores to use; all by default.
        scheduler: The address of a dask.distributed scheduler to use instead.
    """

def signature(
    cohort: Cohort | str,
    *,
    save: str | None = None,
    overwrite: bool = False,
    preset: Literal["default", "paper"] = "default",
    seed: int = 0,
    classes: str | Sequence[str] = (),
    studies: str | Sequence[str] = (),
    genes: str | PathLike[str] | Iterable[str] | Result = "all",
    correction: Literal["auto", "labels", "blind", "none"] = "auto",
    reference_study: str = "",
    by: str = "class",
    cut: Literal["auto", "median", "tertiles", "quartiles"] | float = "auto",
    groups: str | Sequence[str] = (),
    covariates: str | Sequence[str] = (),
    trend: Literal["auto", "on", "off"] = "auto",
    repeats: Literal["once", "all"] = "once",
    other_classes: Literal["linking", "all"] = "linking",
    max_p_adj: float = 0.05,
    min_fold_change: float = 2,
    min_auc: float = 0.9,
    min_sensitivity: float = 0.91,
    min_accuracy: float = 0.92,
    size: int = 30,
    pin: str | Sequence[str] = (),
    drop: str | Sequence[str] = (),
    folds: int = 10,
    validate: Cohort | str | Sequence[Cohort | str] = (),
    validation_genes: Literal["auto", "funnel", "gene-set"] = "auto",
    tracks: str | Sequence[str] = (),
    n_neighbors: int | Literal["auto"] = "auto",
    min_dist: float = 0.01,
    metric: Literal["cosine", "manhattan", "euclidean"] = "manhattan",
    gene_count: int | Literal["all"] = 1000,
    gene_choice: Literal["random", "variable"] = "random",
    engine: Literal["auto", "numba", "umap-learn"] = "auto",
    iterations: int = 1000,
    eps: float | Literal["auto"] = "auto",
    min_points: int = 5,
    vote_threshold: float = 0.7,
    group_count: int | Literal["auto"] = "auto",
    dbu_correction: Literal["auto", "labels", "blind", "none"] | Literal["same"] = "same",
    workers: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Choose a few genes that tell two groups apart, and validate them. `save` stores them under a name.

    >>> chosen = renalmap.signature("demo", size=10, iterations=50)
    >>> result = renalmap.umap("demo", genes=chosen)

    Keyword Args:
        preset: Start from the values that the paper used.
        seed: The same seed gives the same result.
        classes: Use only these classes.
        studies: Use only these studies.
        genes: Use only these genes: cogs, a saved signature, or a file. Or a list of genes, or the
            result of `signature`.
        correction: Auto allows for study and lets no label move a sample. Labels and blind are ComBat.
        reference_study: Correct the other studies towards this one.
        by: class, dbu, a column of the sheet, a saved lasso, a gene, or a gene set for its score.
        cut: Where a number is cut into groups. Auto is the median, and leaves it uncut in a Cox model.
        groups: The two groups to compare: classes, DBU groups, lassos, values of `by`, or one and rest.
        covariates: Columns, genes or scores to allow for in the model, such as age.
        trend: Let the expected variance follow a gene's mean. Auto does so for counts.
        repeats: Count duplicates, and one patient's samples of one class, once or all of them.
        other_classes: Only those that must link studies, or all, which lend the groups their variance.
        max_p_adj: The most that a gene may have.
        min_fold_change: The least, up or down.
        min_auc: The least area under the ROC curve.
        min_sensitivity: The least share right in each group.
        min_accuracy: A gene needs this much of both.
        size: The best separated, up and down in turn.
        pin: Always include these genes.
        drop: Never include these genes.
        folds: Each fold is held out once, and every step refitted.
        validate: Other cohorts to test on. Their samples are called one by one.
        validation_genes: The funnel's, or the whole gene set. Auto takes a set that fits the signature
            size.
        tracks: Columns, genes or scores to show as bars above a heatmap.
        n_neighbors: Few show detail; many, the shape.
        min_dist: How tightly similar samples may pack.
        metric: How two samples are compared.
        gene_count: How many genes each layout uses.
        gene_choice: A random draw, as in the paper, or the most variable.
        engine: RenalMap's fast kernel, or umap-learn for a figure that cites it.
        iterations: How many gene draws are mapped and clustered.
        eps: Samples this close on a map join one cluster. Auto chooses it without labels.
        min_points: Samples within the radius that start a cluster.
        vote_threshold: A sample with a smaller share of the votes is ambiguous.
        group_count: A coarser or finer cut of the same iterations.
        dbu_correction: The correction behind DBU groups and maps, if it is not the test's.
        workers: How many cores to use; all by default.
        scheduler: The address of a dask.distributed scheduler to use instead.
    """

def subtypes(
    cohort: Cohort | str,
    *,
    save: str | None = None,
    overwrite: bool = False,
    preset: Literal["default", "paper"] = "default",
    seed: int = 0,
    classes: str | Sequence[str] = (),
    studies: str | Sequence[str] = (),
    genes: str | PathLike[str] | Iterable[str] | Result = "all",
    correction: Literal["auto", "labels", "blind", "none"] = "auto",
    reference_study: str = "",
    validate: Cohort | str | Sequence[Cohort | str] = (),
    node_genes: int = 50,
    folds: int = 10,
    repeats: Literal["once", "all"] = "once",
    filter_fold: float = 1.5,
    filter_share: float = 0.2,
    filter_studies: Literal["relevant", "all"] = "relevant",
    min_integrative: float = 0.5,
    max_pfp: float = 0.001,
    min_posterior: float = 0.8,
    max_training: int = 1000,
    predictor: Literal["centroid", "bccp"] = "centroid",
    node: int = 0,
    dendrogram_study: str = "",
    workers: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Train the 2011 paper's tree and validate it. `save` stores its nodes' genes as NAME-1, NAME-2 and so on.

    >>> table = renalmap.subtypes("demo", folds=3).validation

    Keyword Args:
        preset: Start from the values that the paper used.
        seed: The same seed gives the same result.
        classes: Use only these classes.
        studies: Use only these studies.
        genes: Use only these genes: cogs, a saved signature, or a file. Or a list of genes, or the
            result of `signature`.
        correction: Auto allows for study and lets no label move a sample. Labels and blind are ComBat.
        reference_study: Correct the other studies towards this one.
        validate: Other cohorts to test on. Their samples are called one by one.
        node_genes: The size of the signatures shown. 50, 24 and 10 are always validated too.
        folds: Each fold is held out once, and every step refitted.
        repeats: Count duplicates, and one patient's samples of one class, once or all of them.
        filter_fold: A value varies if it lies this far from the gene's median in its study.
        filter_share: Drop a gene if fewer of a study's values than this vary.
        filter_studies: Those that hold both sides of a node, or all of them at every node.
        min_integrative: Drop a gene whose ties to other genes agree less than this between studies.
        max_pfp: Keep a gene if its p and its share of false predictions are both below this.
        min_posterior: The Bayesian predictor leaves a sample unclassified below this.
        max_training: Larger cohorts train on an even draw from each study and class. All are tested.
        predictor: The one that the figures show. Both are always validated.
        node: Draw and save only this node; the root is 1.
        dendrogram_study: Draw only this study's dendrogram.
        workers: How many cores to use; all by default.
        scheduler: The address of a dask.distributed scheduler to use instead.
    """

def umap(
    cohort: Cohort | str,
    *,
    preset: Literal["default", "paper"] = "default",
    seed: int = 0,
    classes: str | Sequence[str] = (),
    studies: str | Sequence[str] = (),
    genes: str | PathLike[str] | Iterable[str] | Result = "all",
    correction: Literal["auto", "labels", "blind", "none"] = "auto",
    reference_study: str = "",
    n_neighbors: int | Literal["auto"] = "auto",
    min_dist: float = 0.01,
    metric: Literal["cosine", "manhattan", "euclidean"] = "manhattan",
    gene_count: int | Literal["all"] = 1000,
    gene_choice: Literal["random", "variable"] = "random",
    engine: Literal["auto", "numba", "umap-learn"] = "auto",
    colour_by: str = "class",
    colour_gene: str = "",
    gene_sets: str | PathLike[str] | Mapping[str, Iterable[str]] = "",
    iterations: int = 1000,
    eps: float | Literal["auto"] = "auto",
    min_points: int = 5,
    vote_threshold: float = 0.7,
    group_count: int | Literal["auto"] = "auto",
    workers: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Draw one map. The positions are in `embedding`.

    >>> figure = renalmap.umap("demo", n_neighbors=15, colour_gene="KIT").figures["map"]

    Keyword Args:
        preset: Start from the values that the paper used.
        seed: The same seed gives the same result.
        classes: Use only these classes.
        studies: Use only these studies.
        genes: Use only these genes: cogs, a saved signature, or a file. Or a list of genes, or the
            result of `signature`.
        correction: Auto allows for study and lets no label move a sample. Labels and blind are ComBat.
        reference_study: Correct the other studies towards this one.
        n_neighbors: Few show detail; many, the shape.
        min_dist: How tightly similar samples may pack.
        metric: How two samples are compared.
        gene_count: How many genes each layout uses.
        gene_choice: A random draw, as in the paper, or the most variable.
        engine: RenalMap's fast kernel, or umap-learn for a figure that cites it.
        colour_by: class, study, dbu, dbu-vote, dbu-status, a column, a saved lasso, or a gene set for
            its score.
        colour_gene: Colour by this gene's expression instead.
        gene_sets: A GMT file with the set to score, if that is not a stored one. Or a dict of each
            set's genes.
        iterations: How many gene draws are mapped and clustered.
        eps: Samples this close on a map join one cluster. Auto chooses it without labels.
        min_points: Samples within the radius that start a cluster.
        vote_threshold: A sample with a smaller share of the votes is ambiguous.
        group_count: A coarser or finer cut of the same iterations.
        workers: How many cores to use; all by default.
        scheduler: The address of a dask.distributed scheduler to use instead.
    """
