"""Whether a list of genes holds more of a pathway than the measured genes as a whole do."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats, Integers, Mask
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.table import run_contrast, run_markers
from renalmap.analysis.pathways.enrichment import SIGNIFICANT
from renalmap.analysis.pathways.gene_sets import MeasuredSets, as_symbols, remembered_sets
from renalmap.analysis.pathways.rotation import sample_test
from renalmap.analysis.pathways.settings import GeneListSettings
from renalmap.analysis.selection.subset import selection_caveats
from renalmap.analysis.statistics.intervals import benjamini_hochberg
from renalmap.analysis.wording import count, listing
from renalmap.analysis.work import Work

SMALLEST_P = 1e-300


@dataclass(frozen=True)
class OverRepresentationResult:
    # list, pathway, size, overlap, fold_enrichment, p, p_adj, genes, p_genes; strongest first
    table: pd.DataFrame
    list_sizes: dict[str, int]  # measured genes of each list
    groups: tuple[str, ...]  # that the lists are higher in; none for a list that was given
    background: int
    tests_samples: bool  # a list that was given has no samples to test
    descriptive: bool  # the groups came from these values
    settings: GeneListSettings
    caveats: tuple[str, ...]


def run_over_representation(
    inputs: Inputs, settings: GeneListSettings, work: Work, *, markers: Collection[str] | None = None
) -> OverRepresentationResult:
    """Test the typed list, or else the chosen gene set, or else the genes that are higher in each group.

    Given `markers`, only those count as higher.
    """
    genes = inputs.cohort.genes
    sets = remembered_sets(inputs, settings.sets, work)
    groups: tuple[str, ...] = ()
    floors: dict[str, Floats] = {}
    descriptive = False
    if typed := re.findall(r"[^\s,;\"']+", settings.gene_list):
        lists, caveats = _given_list("Your list", _measured_names(typed, genes), inputs)
    elif inputs.signature is not None:
        lists, caveats = _given_list(inputs.signature.name, list(inputs.signature.genes), inputs)
    else:
        tested = run_contrast if markers is None else run_markers  # whose table is then at hand
        contrast = tested(replace(inputs, signature=None), settings.sets.contrast, work)
        groups = contrast.groups
        lists = _differing_genes(contrast.table[["p_adj", "log_fc"]].reindex(genes), groups, settings)
        if markers is not None:
            marked = pd.Index(markers).unique().get_indexer(genes) >= 0  # isin takes each name singly
            lists = {name: listed & marked for name, listed in lists.items()}
        if settings.sets.null == "samples":
            tests = sample_test(inputs, settings.sets.contrast, sets.members, work)
            floors = {
                name: np.where(tests["t"] * sign > 0, tests["p"], 1.0)
                for name, sign in zip(lists, (1, -1), strict=True)
            }
        settings = settings.changed(**contrast.settings.flat())
        caveats, descriptive = contrast.caveats, contrast.circular
        caveats += tuple(
            f"No gene is higher in {group} at these thresholds."
            for group, listed in zip(groups, lists.values(), strict=True)
            if not listed.any() and any(map(np.any, lists.values()))
        )

    tables = {
        name: over_representation(listed, genes, sets, floors.get(name, 0.0))
        for name, listed in lists.items()
    }
    table = pd.concat(tables, names=["list"]).reset_index()
    fails = table["p_adj"] >= SIGNIFICANT
    order = np.lexsort((table["pathway"], np.where(fails, table["p"], table["p_genes"]), fails))
    return OverRepresentationResult(
        table.iloc[order].reset_index(drop=True),
        {name: int(listed.sum()) for name, listed in lists.items()},
        groups,
        len(genes),
        bool(floors),
        descriptive,
        settings,
        caveats + sets.caveats,
    )


def over_representation(
    listed: Mask, genes: pd.Index, sets: MeasuredSets, p_samples: Floats | float
) -> pd.DataFrame:
    """The sets that hold a listed gene. Those that hold none still count as tests.

    Genes that move together cross a threshold together, which Fisher's test takes for independent evidence.
    So a set must pass the test of the samples too, and `p` is the larger of the two.
    """
    names = genes.to_numpy(object)
    shared = [names[members[listed[members]]] for members in sets.members]
    sizes, overlaps = np.array(list(map(len, sets.members))), np.array(list(map(len, shared)))
    p_genes = hypergeometric_tail(overlaps, sizes, int(listed.sum()), len(genes))
    p = np.maximum(p_genes, p_samples)
    columns = {
        "size": sizes,
        "overlap": overlaps,
        "fold_enrichment": overlaps / sizes * len(genes) / max(listed.sum(), 1),
        "p": p,
        "p_adj": benjamini_hochberg(p),
        "genes": list(map(", ".join, shared)),
        "p_genes": p_genes,
    }
    return pd.DataFrame(columns, pd.Index(sets.names, name="pathway"))[overlaps > 0]


def hypergeometric_tail(overlaps: Integers, sizes: Integers, listed: int, measured: int) -> Floats:
    """The chance of each overlap or a larger one: Fisher's one-sided test, for all sets at once.

    `scipy.stats.hypergeom` takes twice as long, after 0.4 s of imports.
    """
    log_factorials = np.log(np.arange(measured + 1).clip(1)).cumsum()

    def log_choose(total: Integers | int, chosen: Integers) -> Floats:
        possible = (chosen >= 0) & (chosen <= total)
        chosen = chosen * possible
        ways = log_factorials[total] - log_factorials[chosen] - log_factorials[total - chosen]
        return np.where(possible, ways, -np.inf)

    larger = overlaps[:, None] + np.arange(min(sizes.max(), listed) + 1)
    ways = log_choose(listed, larger) + log_choose(measured - listed, sizes[:, None] - larger)
    return np.exp(ways - log_choose(measured, sizes)[:, None]).sum(axis=1).clip(SMALLEST_P, 1)


def _measured_names(typed: list[str], genes: pd.Index) -> list[str]:
    return [name if name in genes else symbol for name, symbol in zip(typed, as_symbols(typed), strict=True)]


def _given_list(name: str, names: list[str], inputs: Inputs) -> tuple[dict[str, Mask], tuple[str, ...]]:
    cohort = inputs.cohort
    listed = cohort.genes.isin(names)
    if not listed.any():
        raise UserError(
            f"{cohort.name} measures none of {listing(names, 3)}. Give gene symbols, or Entrez or Ensembl ids, "
            "with spaces, commas or new lines between them."
        )
    caveats = selection_caveats(cohort, None)
    if missing := sorted(set(names).difference(cohort.genes[listed])):
        caveats += (f"Left out {count(len(missing), 'gene')} not in {cohort.name}: {listing(missing, 30)}.",)
    return {name: listed}, caveats


def _differing_genes(
    table: pd.DataFrame, groups: tuple[str, str], settings: GeneListSettings
) -> dict[str, Mask]:
    differs = (table["p_adj"] < settings.list_p_adj) & (
        table["log_fc"].abs() >= np.log2(settings.list_fold_change)
    )
    return {
        f"Higher in {group}": (differs & (table["log_fc"] * sign > 0)).to_numpy()
        for group, sign in zip(groups, (1, -1), strict=True)
    }
