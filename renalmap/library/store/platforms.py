"""The platform tables that were given once, kept for the next file with those ids. They hold no values."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from renalmap.analysis.errors import Advice, UserError
from renalmap.analysis.reading.known_platforms import KnownPlatforms
from renalmap.analysis.reading.matching import Platform
from renalmap.library.store.home import data_folder, made, replacing, sweep, unless_damaged

VERSION = b"1"


class StoredPlatforms(KnownPlatforms):
    """A table that cannot be written or read again is just not remembered: the user is then asked for it."""

    def __init__(self) -> None:
        self._written: set[Path] = set()  # a study of many files uses its table once for each

    def remembered(self) -> Sequence[Platform]:
        """The newest first."""
        found = []
        for path in platform_files():
            with suppress(OSError, UserError):
                found.append((path.stat().st_mtime_ns, path, read_stored_platform(path)))
        return [platform for *_, platform in sorted(found, reverse=True)]

    def store(self, platform: Platform) -> bool:
        path = _path(platform)
        if path not in self._written:
            with suppress(OSError):
                sweep(made(path.parent))
                with replacing(path, durable=False) as partial:
                    pq.write_table(_packed(platform), partial, compression="zstd", write_page_checksum=True)
                self._written.add(path)
        return path in self._written


def platform_files() -> list[Path]:
    return sorted(data_folder("platforms").glob("[!.]*.parquet"))


def read_stored_platform(path: Path) -> Platform:
    with unless_damaged(path, Advice("Give its table again when an import asks for it.")):
        return _load(path, path.stat().st_mtime_ns)


def _path(platform: Platform) -> Path:
    """Two laboratories' annotation.csv are kept apart, but a corrected table replaces its like."""
    digest = hashlib.sha256("\n".join([platform.name, *sorted(platform.genes.index)]).encode()).hexdigest()
    stem = "-".join(re.findall(r"[a-z0-9]+", platform.name.lower()))[:40] or "table"
    return data_folder("platforms") / f"{stem}-{digest[:8]}.parquet"


def _packed(platform: Platform) -> pa.Table:
    columns = {"id": platform.genes.index.tolist(), "gene": platform.genes.tolist()}
    scores = {} if platform.scores is None else {"score": platform.scores.to_numpy()}
    about = {
        "version": VERSION,
        "name": platform.name,
        "ids": "transcripts" if platform.transcripts else "probes",
    }
    return pa.table(columns | scores, metadata=about)


@lru_cache(maxsize=32)
def _load(path: Path, _written: int) -> Platform:
    with path.open("rb") as file:
        table = pq.ParquetFile(file, pre_buffer=False, page_checksum_verification=True).read(
            use_threads=False
        )
    about, columns = table.schema.metadata or {}, table.to_pydict()
    if about[b"version"] != VERSION:
        raise KeyError(about[b"version"])
    ids = pd.Index(columns["id"], dtype=object)
    return Platform(
        about[b"name"].decode(),
        pd.Series(columns["gene"], ids, dtype=object),
        pd.Series(columns["score"], ids) if "score" in columns else None,
        transcripts=about[b"ids"] == b"transcripts",
        origin="remembered",
    )
