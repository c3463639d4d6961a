"""A chip's two R packages: its layout (cdf) and its probes' sequences. Parsing is slow, so each is kept as arrays."""

import hashlib
import re
import uuid
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from renalmap.analysis.affymetrix.gcrma import affinities
from renalmap.analysis.errors import UserError
from renalmap.analysis.reading.files import InputFile, unpack
from renalmap.analysis.reading.formats import describes_chip, is_cel
from renalmap.analysis.work import Work

Kind = Literal["cdf", "probe"]
Cache = Callable[[], Path]  # asked for only when needed, since that may make the folder
_MAY_BE_ONE = (".tar.gz", ".tgz", ".tar", ".zip", ".rda")
_LARGEST, _LARGEST_RENAMED = 2 * 10**8, 10**7
_FORMAT = 1  # of what is kept


class KnownChip(NamedTuple):
    platform: str
    md5: dict[Kind, str]  # of Bioconductor's packages, version 2.18.0


KNOWN_CHIPS = {
    "HG-U133A": KnownChip(
        "GPL96", {"cdf": "d3e0e22b2d3943d26c94e7c01b91035c", "probe": "76cd9c54b0a8a0240dbb0fc758959d62"}
    ),
    "HG-U133_Plus_2": KnownChip(
        "GPL570", {"cdf": "284fef2f0b777d7b53451538ddd53de3", "probe": "7a244787a0269bc72732ac3d830f34dd"}
    ),
}


def package_name(chip: str, kind: Kind | Literal[""] = "") -> str:
    """Bioconductor's."""
    return re.sub(r"[\W_]", "", chip.lower()) + kind


@dataclass(eq=False)
class Package:
    name: str
    kept: Path
    work: Work
    content: InputFile | None = None  # if it was not kept before

    def is_for(self, chip: str) -> bool:
        """Brainarray adds the species and the kind of id, as in hgu133ahsentrezgcdf."""
        stem = package_name(chip).removesuffix("v1")
        return bool(re.fullmatch(rf"{stem}(v1)?((hs|mm|rn)[a-z]+)?(cdf|probe)", self.name))

    @cached_property
    def arrays(self) -> dict[str, Any]:
        """A layout has `sets`, their `sizes`, `cells` (2 × probes, with -1 for no mismatch) and the grid's
        `shape`, if it states one. A probe package has `x`, `y` and `affinity` (2 × probes).
        """
        if self.content is None:
            with np.load(self.kept) as arrays:
                return dict(arrays)
        self.work.report(f"Reading {self.name}, which is slow the first time only")
        parsed = _parse(self.content, self.name)
        part = self.kept.with_name(f".{uuid.uuid4().hex}.npz")
        try:
            np.savez(part, name=self.name, **parsed)
            part.replace(self.kept)
        except OSError:  # it only saves time
            with suppress(OSError):
                part.unlink()
        return parsed


def kept_package(md5: str, cache: Cache, work: Work) -> Package | None:
    path = _place(md5, cache)
    with suppress(OSError, EOFError, ValueError, zipfile.BadZipFile), np.load(path) as kept:
        if not kept.zip.testzip():
            return Package(str(kept["name"]), path, work)
    return None


def _place(md5: str, cache: Cache) -> Path:
    return cache() / f"chip-{_FORMAT}-{md5}.npz"


def package_in(file: InputFile, cache: Cache, work: Work) -> Package | None:
    if not file.name.lower().endswith(_MAY_BE_ONE):
        return None
    largest = _LARGEST if re.search("cdf|probe", file.name) else _LARGEST_RENAMED
    with file.binary() as stream:
        if len(data := stream.read(largest)) == largest:
            return None
    md5 = hashlib.md5(data, usedforsecurity=False).hexdigest()
    if kept := kept_package(md5, cache, work):
        return kept
    inside = unpack(file)
    match list(filter(describes_chip, inside)):
        case [content] if not any(map(is_cel, inside)):
            return Package(content.name.removesuffix(".rda"), _place(md5, cache), work, content)
    return None


def _parse(content: InputFile, name: str) -> dict[str, Any]:
    import rdata

    data = content.whole()
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = rdata.parser.parse_data(data, extension=".rda")
            if name.endswith("cdf"):
                return _layout(dict(_pairs(parsed.object)), name)
            probes = rdata.conversion.convert(parsed)[name]
            places = {axis: probes[axis].to_numpy(np.int32) for axis in "xy"}
            return {**places, "affinity": affinities(probes["sequence"].to_numpy(object)).astype(np.float32)}
    except Exception:  # rdata has no error type of its own
        raise UserError(
            f"{name} is damaged, or is not a chip's package as Bioconductor and Brainarray build them. "
            "Download it again."
        ) from None


def _layout(objects: dict[str, Any], name: str) -> dict[str, Any]:
    """From rdata's raw objects, since it takes three times as long to convert them as to parse them."""
    matrices = dict(sorted(_variables(objects[name]).items()))
    cells = [np.ma.filled(matrix, 0).reshape(2, -1) for matrix in matrices.values()]
    grid = objects.get(name.removesuffix("cdf") + "dim")
    return {
        "sets": np.array(list(matrices)),
        "sizes": np.array([each.shape[1] for each in cells]),
        "cells": np.nan_to_num(np.hstack(cells)).astype(np.int32) - 1,
        "shape": np.array([side[0] for side in _variables(grid).values()] if grid else [], int),
    }


def _variables(environment: Any) -> dict[str, Any]:
    chains = [environment.value.frame, *(environment.value.hash_table.value or ())]
    return {name: item.value for chain in chains for name, item in _pairs(chain)}


def _pairs(chain: Any) -> Iterator[tuple[str, Any]]:
    """The names and items of one of R's linked lists."""
    while chain.value:
        symbol = chain.tag.referenced_object or chain.tag
        item, chain = chain.value
        yield symbol.value.value.decode(), item
