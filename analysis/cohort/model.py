"""A cohort: log2 expression of samples from one or more studies, and what is known about them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from renalmap.analysis.arrays import Floats, Integers, Mask, Texts, digest
from renalmap.analysis.cohort.labels import class_sizes, in_class_order
from renalmap.analysis.cohort.screening import Screening
from renalmap.analysis.errors import UserError
from renalmap.analysis.settings import Scale
from renalmap.analysis.wording import count

if TYPE_CHECKING:
    from anndata import AnnData

SAMPLE_COLUMNS = ("study", "label", "duplicate_of")


class Study(BaseModel):
    model_config = ConfigDict(frozen=True)

    scale: Scale = "log2"  # of the file that the values came from
    platform: str = ""
    decisions: tuple[str, ...] = ()  # what the import decided, as sentences


@dataclass(frozen=True, eq=False)
class Batch:
    """Samples of one study that were read together, and what a cohort must know of them in order to grow."""

    samples: Texts
    genes: Texts  # all that they measure, sorted
    probes: Texts  # the id of the row that each gene took, or "" if unknown
    expressed: Mask
    held: Mask  # the genes that have a row in `values`; a cohort's own matrix has the others
    values: Floats
    file: str
    scale: Scale
    platform: str = ""
    measure: str = ""  # of files of one sample each
    stated: bool = False  # a sheet named the study
    scale_chosen: bool = False
    by_probes: bool = False
    numbered: bool = False  # the ids may be the numbers of spots
    trimmed: bool = False  # barely expressed genes were not stored


class Edit(NamedTuple):
    kind: str
    sample: str  # "" for a colour
    name: str = ""  # of the column, lasso or class
    value: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    """Genes and samples are sorted by name, so that no result depends on the order of a file."""

    name: str
    genes: pd.Index
    samples: pd.DataFrame  # indexed by sample; text columns, SAMPLE_COLUMNS first; "" where unknown
    values: Floats  # genes × samples, float32, finite
    studies: dict[str, Study]
    excluded: tuple[str, ...] = ()
    lassos: dict[str, tuple[str, ...]] = field(default_factory=dict)
    colours: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()  # decisions about the cohort as a whole
    simulated: bool = False
    screenings: tuple[Screening, ...] = ()  # the searches that its studies were chosen from
    imported_labels: dict[str, str] = field(default_factory=dict)  # by sample, where known
    added_columns: tuple[str, ...] = ()  # that a later sheet filled
    batches: tuple[Batch, ...] = ()  # no analysis needs them
    # The stored edits that this copy was loaded or saved with. If it lacks one, that was undone on purpose.
    seen_edits: set[Edit] = field(default_factory=set)

    @classmethod
    def assemble(cls, name: str, expression: pd.DataFrame, samples: pd.DataFrame, **fields: Any) -> Self:
        """Build from a genes × samples table and a table indexed by sample, each in any order."""
        genes = expression.index.astype(str).rename("gene")
        names = expression.columns.astype(str).rename("sample")
        rows, columns = genes.argsort(), names.argsort()
        others = [column for column in samples if column not in SAMPLE_COLUMNS]
        sheet = samples.reindex(index=names[columns], columns=[*SAMPLE_COLUMNS, *others])
        sheet = sheet.astype(object).fillna("").astype(str)
        sheet["study"] = sheet["study"].replace("", name)
        values = expression.to_numpy(np.float32)
        if not (genes.is_monotonic_increasing and names.is_monotonic_increasing):
            values = values[np.ix_(rows, columns)]
        fields.setdefault("studies", {study: Study() for study in sorted(set(sheet["study"]))})
        fields.setdefault("imported_labels", sheet["label"].to_dict())
        return cls(name, genes[rows], sheet, np.ascontiguousarray(values), **fields)

    def __repr__(self) -> str:
        sizes = count(len(self.samples), "sample"), class_sizes(self.labels), count(len(self.genes), "gene")
        return "{}: {} ({}), {}.".format(self.name, *sizes)

    @property
    def expression(self) -> pd.DataFrame:
        """A copy of the log2 values, genes × samples, uncorrected."""
        return pd.DataFrame(self.values, self.genes, self.samples.index, copy=True)

    def values_of(self, genes: pd.Index, samples: pd.Index) -> Floats:
        return self.values[np.ix_(self.genes.get_indexer(genes), self.samples.index.get_indexer(samples))]

    def batches_by_study(self) -> list[tuple[str, Batch]]:
        """Those that it still has a sample of."""
        studies = self.samples["study"]
        return [
            (study, batch)
            for batch in self.batches
            for study in studies[studies.index.isin(batch.samples)][:1]
        ]

    def to_anndata(self) -> "AnnData":
        """Samples × genes, with the sheet as `obs`."""
        from anndata import AnnData

        sheet = self.samples.astype(object).set_axis(self.samples.index.astype(object))
        if self.excluded:
            sheet["left_out"] = sheet.index.isin(self.excluded)
        return AnnData(self.values.T.copy(), sheet, pd.DataFrame(index=self.genes.astype(object)))

    def as_edited(self) -> Self:
        """With a fresh fingerprint and its own copy of the sheet, which a notebook may change in place."""
        edited = replace(self, samples=self.samples.astype(object).fillna("").astype(str))
        if set(edited.sample_studies) != set(self.studies) or len(edited.samples) != self.values.shape[1]:
            raise UserError(
                f"The studies or samples of {self.name} were changed. Make it again from the new sheet."
            )
        return edited

    @property
    def sample_names(self) -> Texts:
        return self.samples.index.to_numpy(object)

    @property
    def labels(self) -> Texts:
        return self.samples["label"].to_numpy(object)

    @property
    def sample_studies(self) -> Texts:
        return self.samples["study"].to_numpy(object)

    @property
    def classes(self) -> list[str]:
        return in_class_order(self.labels)

    @cached_property
    def data_hash(self) -> str:
        return digest(self.values, self.genes, self.samples.index)

    @cached_property
    def fingerprint(self) -> str:
        """Covers everything that can change a result."""
        return digest(self.name, self.data_hash, self.annotations(), self.studies, self.simulated)

    def marked(self, **changes: Any) -> Self:
        """With other lassos or colours, and without hashing the values again."""
        changed = replace(self, **changes)
        vars(changed)["data_hash"] = self.data_hash
        return changed

    @property
    def without_lassos(self) -> Self:
        return self.marked(lassos={}) if self.lassos else self

    def annotations(self) -> dict[str, Any]:
        """What a user can edit after the import that changes results, as JSON."""
        return {
            "samples": {"names": self.samples.index.tolist(), "columns": self.samples.to_dict("list")},
            "excluded": list(self.excluded),
            "lassos": {name: list(members) for name, members in self.lassos.items()},
        }

    def with_annotations(self, annotations: dict[str, Any]) -> Self:
        names = pd.Index(annotations["samples"]["names"], name="sample")
        if not annotations["samples"]["columns"].keys() >= set(SAMPLE_COLUMNS):
            raise KeyError(SAMPLE_COLUMNS)
        return replace(
            self,
            samples=pd.DataFrame(annotations["samples"]["columns"], index=names, dtype=str),
            excluded=tuple(annotations["excluded"]),
            lassos={name: tuple(members) for name, members in annotations["lassos"].items()},
        )

    def take(self, *, samples: Mask | Integers | None = None, genes: Mask | Integers | None = None) -> Self:
        """Keep some samples or genes, given as a mask or as ascending positions."""
        part = self
        if genes is not None and len(kept := self.genes[genes]) < len(self.genes):
            part = replace(part, genes=kept, values=part.values[genes])
        if samples is not None and len(sheet := self.samples.iloc[samples]) < len(self.samples):
            studies = {name: self.studies[name] for name in sorted(set(sheet["study"]))}
            values = np.ascontiguousarray(part.values[:, samples])
            part = replace(part, samples=sheet, values=values, studies=studies)
        return part


LARGEST_PANEL = 1000  # every gene of a panel was chosen for a reason, so none is dropped
