"""A signature: a named list of genes that remembers where it came from, and the rule that it calls by."""

from base64 import b64decode, b64encode
from typing import TYPE_CHECKING, Self

from pydantic import BaseModel, ConfigDict

from renalmap.analysis.errors import UserError

if TYPE_CHECKING:
    import pandas as pd


class Profiles(BaseModel):
    """A genes × columns table of log2 values, in a form that JSON holds exactly and hashes quickly."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    genes: tuple[str, ...]
    columns: tuple[str, ...]
    values: str  # little-endian float32, gene by gene, in Base64

    @classmethod
    def pack(cls, table: "pd.DataFrame") -> Self:
        values = b64encode(table.to_numpy("<f4").tobytes()).decode()
        return cls(genes=tuple(table.index.tolist()), columns=tuple(table.columns.tolist()), values=values)

    def unpack(self) -> "pd.DataFrame":
        import numpy as np
        import pandas as pd

        values = np.frombuffer(b64decode(self.values), "<f4").reshape(len(self.genes), -1)
        return pd.DataFrame(values, list(self.genes), list(self.columns))


class LockedRule(BaseModel):
    """A signature's `Rule` as it is stored."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    weights: dict[str, float]
    centroids: Profiles
    ratios: bool = False  # it was fitted to log ratios


class Signature(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    name: str
    genes: tuple[str, ...]
    higher_in: dict[str, str] = {}  # gene to class, where known
    source: str = ""
    # Accuracy is circular on the samples, and on the public series, whose labels chose the genes.
    chosen_from: tuple[str, ...] = ()
    chosen_in: tuple[str, ...] = ()
    fingerprints: tuple[Profiles, ...] = ()  # a few genes of those samples, to know them under any name
    recognised: dict[str, tuple[str, ...]] = {}  # by cohort, the samples that fingerprints were found in
    directions_from: str = ""  # the cohorts that supplied `higher_in`, if not those that chose the genes
    rule: LockedRule | None = None

    def named(self, name: str) -> Self:
        if not name.strip():
            raise UserError("Type a name for the signature first.")
        return self.model_copy(update={"name": name.strip()})
