"""The file that holds a reference: a zip of one JSON manifest and plain NumPy arrays.

Every key and member is spelled out here, because files outlive the code. A change to either, or to what
one means, needs a new FORMAT_VERSION and must leave the older versions readable.
"""

import io
import json
import zipfile
import zlib
from typing import Any

import numpy as np
import pandas as pd

from renalmap.analysis.case.mixture import Calibration
from renalmap.analysis.case.reference import Reference
from renalmap.analysis.errors import UserError

FORMAT = "renalmap-reference"
FORMAT_VERSION = 1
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


def write_reference(reference: Reference) -> bytes:
    manifest = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "name": reference.name,
        "cohort": reference.cohort,
        "built": reference.built,
        "built_with": reference.built_with,
        "simulated": reference.simulated,
        "kidney": reference.kidney,
        "classes": reference.classes,
        "platforms": reference.platforms,
        "caveats": reference.caveats,
        "softness": reference.calibration.softness,
        "caution": reference.calibration.caution,
        "lapse": reference.calibration.lapse,
        "call_probability": reference.call_probability,
        "high_probability": reference.high_probability,
        "genes": reference.genes.tolist(),
        "samples": reference.samples.index.tolist(),
        "labels": reference.samples["label"].tolist(),
        "studies": reference.samples["study"].tolist(),
        "held_out": reference.samples["held_out"].tolist(),
    }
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
        archive.writestr("manifest.json", json.dumps(manifest), zipfile.ZIP_DEFLATED)
        for member, array in arrays.items():
            with archive.open(member, "w") as stream:
                np.save(stream, array, allow_pickle=False)
    return content.getvalue()


def read_reference(content: bytes, file_name: str) -> Reference:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _require(sum(member.file_size for member in archive.infolist()) <= MOST_UNPACKED_BYTES)
            manifest = json.loads(archive.read("manifest.json"))
            _require(manifest["format"] == FORMAT)
            if manifest["format_version"] > FORMAT_VERSION:
                raise UserError(f"{file_name} was made by a newer RenalMap. Upgrade to open it.")
            return _assemble(manifest, archive)
    except _DAMAGE:
        raise UserError(
            f"{file_name} is not a RenalMap reference, or it is damaged or incomplete. "
            "Get a fresh copy of the .renalref file, or build the reference again."
        ) from None


def _assemble(manifest: dict[str, Any], archive: zipfile.ZipFile) -> Reference:
    def texts(key: str) -> tuple[str, ...]:
        return tuple(map(str, manifest[key]))

    def array(member: str, dtype: str, *shape: int) -> Any:
        """A length of -1 is free."""
        stored = np.load(io.BytesIO(archive.read(member)), allow_pickle=False)
        _require(stored.dtype == dtype and stored.size > 0 and np.isfinite(stored).all())
        _require(all(wanted in (-1, length) for wanted, length in zip(shape, stored.shape, strict=True)))
        return stored

    genes, classes, names = pd.Index(texts("genes"), name="gene"), texts("classes"), texts("samples")
    landmarks = array("landmarks.npy", "<u4", -1)
    x, y = array("positions.npy", "<f8", len(names), 2).T
    columns = {"label": texts("labels"), "study": texts("studies"), "held_out": texts("held_out")}
    _require(genes.is_unique and landmarks.max() < len(genes))
    _require(len(classes) > 1 and sorted(classes) == sorted(set(columns["label"])))
    softness, caution, lapse = (float(manifest[key]) for key in ("softness", "caution", "lapse"))
    call, high = float(manifest["call_probability"]), float(manifest["high_probability"])
    _require(softness > 0.01 and caution >= 0 and 0 <= lapse <= 1 and 0.5 < call < 1 and 0.5 < high < 1)
    return Reference(
        name=str(manifest["name"]),
        cohort=str(manifest["cohort"]),
        built=str(manifest["built"]),
        built_with=str(manifest["built_with"]),
        simulated=bool(manifest["simulated"]),
        kidney=bool(manifest["kidney"]),
        classes=classes,
        platforms={study: str(platform) for study, platform in dict(manifest["platforms"]).items()},
        caveats=texts("caveats"),
        calibration=Calibration(softness, caution, lapse),
        call_probability=call,
        high_probability=high,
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
