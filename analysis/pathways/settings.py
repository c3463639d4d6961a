"""Settings of the pathway analyses."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from renalmap.analysis.markers.settings import ContrastSettings
from renalmap.analysis.settings import Settings


class GeneSetSettings(Settings):
    PAPER: ClassVar[dict[str, Any]] = {"null": "genes"}

    contrast: ContrastSettings
    gene_sets: str = Field(
        "reactome", min_length=1, title="Pathways", description="Reactome, Hallmark, KEGG or a GMT file."
    )
    min_set_size: int = Field(
        15, ge=2, le=200, title="Smallest set", description="Skip sets with fewer measured genes."
    )
    max_set_size: int = Field(
        500, ge=10, le=2000, title="Largest set", description="Skip sets with more measured genes."
    )
    null: Literal["samples", "genes"] = Field(
        "samples",
        title="p-values test",
        description="The samples, or the genes as in the paper, which finds pathways even in random groups.",
    )


class EnrichmentSettings(Settings):
    PAPER: ClassVar[dict[str, Any]] = {"rank_by": "log_fc"}

    sets: GeneSetSettings
    rank_by: Literal["t", "log_fc"] = Field(
        "t", title="Rank genes by", description="The moderated t, or the log fold change as in the paper."
    )
    permutations: int = Field(
        2000, ge=500, le=20_000, title="Random sets", description="More of them give a steadier NES."
    )


class GeneListSettings(Settings):
    sets: GeneSetSettings
    gene_list: str = Field(
        "",
        title="Gene list",
        description="Genes to test for over-representation. By default, those that differ between the groups.",
    )
    list_p_adj: float = Field(
        0.05, ge=0, le=1, title="Adjusted p under", description="For a gene to count as differing."
    )
    list_fold_change: float = Field(
        2, ge=1, le=16, title="Fold change at least", description="For a gene to count as differing."
    )


class SideBySideSettings(Settings):
    enrichment: EnrichmentSettings
    second_groups: tuple[str, ...] = Field(
        (), title="Second contrast", description="Two more groups, to show side by side with the first two."
    )
