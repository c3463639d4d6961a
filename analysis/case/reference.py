"""A reference: all that is needed to judge a new sample, frozen, so that the answer never drifts."""

import io
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import asdict, astuple, dataclass
from functools import cached_property
from math import comb
from typing import Any, ClassVar, Literal, Self, TypeVar

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator

from renalmap.analysis.arrays import Floats, Integers, digest
from renalmap.analysis.case.mixture import BasisProfiles, Calibration, basis_of
from renalmap.analysis.case.tissues import background_of, normal_class, renal_counterparts
from renalmap.analysis.cohort.labels import RENAL_NAMES
from renalmap.analysis.errors import UserError
from renalmap.analysis.statistics.confounding import Pair, parted_by_study
from renalmap.analysis.statistics.intervals import wilson_interval
from renalmap.analysis.validation.scoring import within_studies
from renalmap.analysis.wording import count, listing

STUDY_CHECK_GENES = 3000  # of the landmarks

FORMAT_VERSION, PANEL_FORMAT_VERSION = 1, 2
MANIFEST = "manifest.json"
MOST_UNPACKED_BYTES = 2**30
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    MemoryError,
    RuntimeError,
    TypeError,
    ValueError,
)


@dataclass(frozen=True, eq=False)
class Frozen:
    """What a reference and a panel both are."""

    name: str
    cohort: str
    built: str  # the date
    built_with: str  # RenalMap's version
    simulated: bool
    kidney: bool  # any cohort can be frozen, but only one of kidneys can vouch for a sample's organ
    classes: tuple[str, ...]
    caveats: tuple[str, ...]
    limits: ClassVar[str] = ""  # of its kind, whatever its classes

    @property
    def counterparts(self) -> dict[str, str]:
        """The renal class that each class is, where that is known."""
        raise NotImplementedError

    @property
    def version(self) -> str:
        """A short code for the content, so that two reports can be seen to share a reference."""
        raise NotImplementedError

    @cached_property
    def normal(self) -> str | None:
        return normal_class(self.classes, self.counterparts)

    def plain_name(self, name: str) -> str:
        if name == "normal" and not self.kidney:
            return "normal tissue"
        return RENAL_NAMES.get(name, name)


@dataclass(frozen=True, eq=False)
class Reference(Frozen):
    platforms: dict[str, str]  # by study
    calibration: Calibration
    call_probability: float
    high_probability: float
    genes: pd.Index
    profiles: Floats  # genes × classes: the typical percentile
    lower: Floats  # genes × classes: nine samples in ten lie above this
    upper: Floats  # and nine in ten below this
    spread: Floats  # of each gene's percentile within classes
    levels: Floats  # the log2 value at evenly spaced percentiles
    landmarks: Integers  # the genes kept for every sample, most telling first
    landmark_ranks: Integers  # landmarks × samples: percentiles times 65,535
    samples: pd.DataFrame  # label, study, x, y, held_out (its class when left out, if a fair test)
    has_samples: ClassVar[bool] = True

    @cached_property
    def version(self) -> str:
        rules = (astuple(self.calibration), self.call_probability, self.high_probability, self.kidney)
        arrays = (self.profiles, self.spread, self.levels, self.landmark_ranks, self.positions)
        return digest(self.classes, self.genes, rules, arrays)[:8]

    @cached_property
    def positions(self) -> Floats:
        return self.samples[["x", "y"]].to_numpy(float)

    @cached_property
    def parted(self) -> list[Pair]:
        """The pairs of classes that it may tell apart by their studies. Any stored file holds what this needs."""
        labels, studies = self.samples["label"].to_numpy(), self.samples["study"].to_numpy()
        return parted_by_study(self.landmark_ranks[:STUDY_CHECK_GENES].astype("f4"), labels, studies)

    @cached_property
    def is_merely_studies(self) -> bool:
        return len(self.parted) == comb(len(self.classes), 2)

    @cached_property
    def _judged(self) -> tuple[pd.DataFrame, str]:
        tested = self.samples[self.samples["held_out"] != ""]
        if tested["label"].nunique() < 2:
            return tested[:0], "the labels of its own samples chose its genes"
        calls, labels, studies = tested[["held_out", "label", "study"]].to_numpy().T
        counted, why = within_studies(calls == labels, labels, studies, self.parted)
        return tested[counted & (not why)], why

    @property
    def scored(self) -> pd.DataFrame:
        """The samples whose held-out class counts towards its accuracy."""
        return self._judged[0]

    @property
    def unmeasurable(self) -> str:
        """Why it has no accuracy to show, if so."""
        return self._judged[1]

    @cached_property
    def summary(self) -> str:
        sizes = self.samples["label"].value_counts()
        return (
            f"{count(len(self.samples), 'sample')} ({listing((f'{sizes[name]} {name}' for name in self.classes), 12)}) "
            f"and {count(len(self.genes), 'gene')}, from {listing(sorted(set(self.platforms.values())), 4)}. "
            + self._accuracy()
        )

    def _accuracy(self) -> str:
        if self.is_merely_studies:
            return "It makes no calls, because its classes cannot be told from its studies."
        if self.unmeasurable:
            return f"Its accuracy cannot be measured: {self.unmeasurable}."
        correct, total = int((self.scored["label"] == self.scored["held_out"]).sum()), len(self.scored)
        low, high = wilson_interval(correct, total)
        others = self.samples.drop(self.scored.index)
        unscored = listing(sorted(set(others["label"] + " of " + others["study"])), 4)
        return (
            f"Tested on its own samples, left out in turn, it recognised {correct:,} of {total:,} "
            f"({correct / total:.0%}; plausibly {low:.0%} to {high:.0%})."
            + f" That leaves out {unscored}, which could not be tested fairly."
            * bool(unscored)
        )

    @cached_property
    def basis(self) -> BasisProfiles:
        background = background_of(self.classes, self.genes, self.counterparts)
        return basis_of(self.profiles, self.spread, self.levels, background)

    @cached_property
    def counterparts(self) -> dict[str, str]:
        return renal_counterparts(self.classes, self.genes, self.profiles)

    def is_benign(self, name: str) -> bool:
        return name in ("RO", self.normal)


Kind = TypeVar("Kind", bound=Frozen)


class _Header(BaseModel):
    format: Literal["renalmap-reference"]
    format_version: PositiveInt


class FrozenManifest(_Header):
    """The keys that the files of a reference and a panel share. A change needs a new version of both."""

    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)

    name: str
    cohort: str
    built: str
    built_with: str
    simulated: bool
    kidney: bool
    classes: tuple[str, ...] = Field(min_length=2)


class _Manifest(FrozenManifest):
    """A reference's file is a zip of this, as JSON, and plain NumPy arrays.

    Files outlive the code. A change to a key or a member, or to what one means, needs a new FORMAT_VERSION
    and must leave the older versions readable.
    """

    platforms: dict[str, str]
    caveats: tuple[str, ...]
    softness: float = Field(gt=0.01)
    caution: float = Field(ge=0)
    lapse: float = Field(ge=0, le=1)
    call_probability: float = Field(gt=0.5, lt=1)
    high_probability: float = Field(gt=0.5, lt=1)
    genes: list[str]
    samples: list[str]
    labels: list[str]
    studies: list[str]
    held_out: list[str]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        _require(len(set(self.genes)) == len(self.genes) and sorted(self.classes) == sorted(set(self.labels)))
        return self


# The manifest's keys that are a reference's fields as they stand.
_PLAIN = (
    *("name", "cohort", "built", "built_with", "simulated", "kidney"),
    *("classes", "platforms", "caveats", "call_probability", "high_probability"),
)


def write_reference(reference: Reference) -> bytes:
    manifest = _Manifest(
        format="renalmap-reference",
        format_version=FORMAT_VERSION,
        **{key: getattr(reference, key) for key in _PLAIN},
        **asdict(reference.calibration),
        genes=reference.genes.tolist(),
        samples=reference.samples.index.tolist(),
        labels=reference.samples["label"].tolist(),
        studies=reference.samples["study"].tolist(),
        held_out=reference.samples["held_out"].tolist(),
    )
    arrays = {
        "profiles.npy": reference.profiles.astype("<f4"),
        "lower.npy": reference.lower.astype("<f4"),
        "upper.npy": reference.upper.astype("<f4"),
        "spread.npy": reference.spread.astype("<f4"),
        "levels.npy": reference.levels.astype("<f4"),
        "landmarks.npy": reference.landmarks.astype("<u4"),
        "landmark_ranks.npy": reference.landmark_ranks.astype("<u2"),
        "positions.npy": reference.positions.astype("<f8"),
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(MANIFEST, manifest.model_dump_json(), zipfile.ZIP_DEFLATED)
        for member, array in arrays.items():
            with archive.open(member, "w") as stream:
                np.save(stream, array, allow_pickle=False)
    return content.getvalue()


def read_reference(content: bytes, file_name: str) -> Reference:
    return read_frozen(content, file_name, {FORMAT_VERSION: assemble_reference})


def read_frozen(
    content: bytes, file_name: str, by_version: Mapping[int, Callable[[zipfile.ZipFile], Kind]]
) -> Kind:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _require(sum(member.file_size for member in archive.infolist()) <= MOST_UNPACKED_BYTES)
            version = _Header.model_validate_json(archive.read(MANIFEST)).format_version
            if version > max(by_version):
                raise UserError(f"{file_name} was made by a newer RenalMap. Upgrade to open it.")
            return by_version[version](archive)
    except _DAMAGE:
        raise UserError(
            f"{file_name} is not a RenalMap reference, or it is damaged or incomplete. "
            "Get a fresh copy of the .renalref file, or build the reference again."
        ) from None


def assemble_reference(archive: zipfile.ZipFile) -> Reference:
    manifest = _Manifest.model_validate_json(archive.read(MANIFEST))

    def array(member: str, dtype: str, *shape: int) -> Any:
        """A length of -1 is free."""
        stored = np.load(io.BytesIO(archive.read(member)), allow_pickle=False)
        _require(stored.dtype == dtype and stored.size > 0 and np.isfinite(stored).all())
        _require(all(wanted in (-1, length) for wanted, length in zip(shape, stored.shape, strict=True)))
        return stored

    genes, classes, names = pd.Index(manifest.genes, name="gene"), manifest.classes, manifest.samples
    landmarks = array("landmarks.npy", "<u4", -1)
    _require(landmarks.max() < len(genes))
    x, y = array("positions.npy", "<f8", len(names), 2).T
    columns = {"label": manifest.labels, "study": manifest.studies, "held_out": manifest.held_out}
    return Reference(
        **{key: getattr(manifest, key) for key in _PLAIN},
        calibration=Calibration(manifest.softness, manifest.caution, manifest.lapse),
        genes=genes,
        profiles=array("profiles.npy", "<f4", len(genes), len(classes)),
        lower=array("lower.npy", "<f4", len(genes), len(classes)),
        upper=array("upper.npy", "<f4", len(genes), len(classes)),
        spread=array("spread.npy", "<f4", len(genes)),
        levels=array("levels.npy", "<f4", -1),
        landmarks=landmarks,
        landmark_ranks=array("landmark_ranks.npy", "<u2", len(landmarks), len(names)),
        samples=pd.DataFrame({**columns, "x": x, "y": y}, pd.Index(names, name="sample")),
    )


def _require(condition: bool | np.bool_) -> None:
    if not condition:
        raise ValueError
