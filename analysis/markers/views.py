"""A closer look at the marker table: one gene, or the samples clustered on the strongest."""

from dataclasses import dataclass

import pandas as pd

from renalmap.analysis.genes.table import current_symbols
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.clustering import Clusters, find_clusters, taking_turns
from renalmap.analysis.markers.contrast import remembered_plan
from renalmap.analysis.markers.roc import AT_A_CUT, PERCENTILES, roc_curve
from renalmap.analysis.markers.settings import GeneSettings, HeatmapSettings
from renalmap.analysis.markers.table import group_values, run_markers
from renalmap.analysis.work import Work


@dataclass(frozen=True)
class GeneResult:
    gene: str
    scores: dict[str, float]  # the numbers in its row of the marker table
    higher_in: str
    adjusted: bool  # for study
    samples: pd.DataFrame  # indexed by sample: label (the group), study, value
    curve: pd.DataFrame  # cutpoint, sensitivity, specificity
    percentiles: pd.DataFrame  # percentile, cutpoint, sensitivity, specificity, accuracy, log_fc
    groups: tuple[str, str]
    caveats: tuple[str, ...]  # only those beyond the marker table's


@dataclass(frozen=True)
class HeatmapResult:
    clusters: Clusters
    gene_set: str  # "" for the strongest markers
    circular: bool  # the labels chose the genes, or the expression values made the groups
    groups: tuple[str, str]
    caveats: tuple[str, ...]


def measured_gene(name: str, genes: pd.Index) -> str:
    """The gene that was meant, in any case or by a former name; "" if it is not among them."""
    gene = name if name in genes else current_symbols([name])[0]
    return gene if gene in genes else ""


def run_gene(inputs: Inputs, settings: GeneSettings, work: Work) -> GeneResult:
    markers = run_markers(inputs, settings.contrast, work)
    asked = settings.marker and measured_gene(settings.marker, markers.table.index)
    gene = asked or markers.table.index[0]
    row = markers.table.loc[gene]
    values, samples = group_values(inputs, settings.contrast, [gene], work)
    samples = samples.assign(value=values.iloc[0])
    a, b = (samples["value"][samples["label"] == group].to_numpy() for group in markers.groups)
    percentiles = {name: [row[f"{name}_p{at}"] for at in PERCENTILES] for name in (*AT_A_CUT, "log_fc")}
    absent = f"'{settings.marker}' is not among the genes tested, so {gene} is shown."
    return GeneResult(
        gene,
        row.drop(["direction", "higher_in"]).astype(float).to_dict(),
        row["higher_in"],
        settings.contrast.selection.correction != "none" and samples["study"].nunique() > 1,
        samples,
        roc_curve(a, b, -1 if row["direction"] == "down" else 1),
        pd.DataFrame({"percentile": PERCENTILES, **percentiles}),
        markers.groups,
        (absent,) if settings.marker and not asked else (),
    )


def run_heatmap(inputs: Inputs, settings: HeatmapSettings, work: Work) -> HeatmapResult:
    markers = run_markers(inputs, settings.contrast, work)
    genes = markers.table.index
    if inputs.signature is None:
        genes = genes[taking_turns(markers.table["t"].to_numpy() > 0)[: settings.heatmap_genes]]
    clusters = find_clusters(*group_values(inputs, settings.contrast, sorted(genes), work))
    signature = inputs.signature
    circular = signature is None or remembered_plan(inputs, settings.contrast, work).circular
    return HeatmapResult(
        clusters, signature.name if signature else "", circular, markers.groups, markers.caveats
    )
