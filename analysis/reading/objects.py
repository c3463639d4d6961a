"""Objects that Python and R saved: AnnData's h5ad, and matrices and data frames in .rds."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.identifiers import share_of_genes
from renalmap.analysis.reading import headings, measures
from renalmap.analysis.reading.choices import Choices, unknown_name
from renalmap.analysis.reading.file_names import file_stem
from renalmap.analysis.reading.files import MAX_VALUES, InputFile, check_shape
from renalmap.analysis.reading.table import HIGHEST_LOG, RawTable, sample_table


@contextmanager
def _explaining(message: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except UserError:
        raise
    except Exception:  # neither library has an error type of its own
        raise UserError(message) from None


def is_rds(source: InputFile) -> bool:
    return source.start.startswith((b"X\n\0\0\0", b"A\n2\n", b"A\n3\n", b"RDX2\n", b"RDX3\n"))


def read_rds(source: InputFile) -> pd.DataFrame:
    """A matrix or a data frame or, of a list such as tximport's or edgeR's, the one that is the best measure."""
    import rdata

    data = io.BytesIO(source.whole(8 * MAX_VALUES))
    how = "In R, save the matrix of genes by samples, as with saveRDS(as.matrix(assay(x)), 'counts.rds')."
    with _explaining(f"{source.name} is cut short, or holds a kind of R object that cannot be read. {how}"):
        read = rdata.read_rda if source.start.startswith(b"RDX") else rdata.read_rds
        found: Any = read(data, default_encoding="utf-8")
        if isinstance(found, dict):
            names = list(map(str, found))
            found = found.get(names[0] if len(names) == 1 else measures.best_measure(names))
        if isinstance(found, pd.DataFrame):
            return found
        if getattr(found, "ndim", 0) != 2 or len(getattr(found, "coords", ())) < 2:
            raise UserError(
                f"{source.name} is not one data frame, or one matrix with row and column names. {how}"
            )
        return found.to_pandas().rename_axis(index=None, columns=None)


def is_hdf5(source: InputFile) -> bool:
    return source.start.startswith(b"\x89HDF")


def read_h5ad(source: InputFile, choices: Choices) -> RawTable:
    import h5py
    from anndata.io import read_elem

    fault = (
        f"{source.name} is cut short, or is not an AnnData file. Save it again with write_h5ad, or as CSV."
    )
    with source.binary() as stream, _explaining(fault), h5py.File(stream) as file:
        places = {"X": "X", "raw": "raw/X"} | {name: f"layers/{name}" for name in file.get("layers", ())}
        matrices = {name: file[place] for name, place in places.items() if place in file}
        layer = _layer(source.name, list(matrices), choices.part)
        sides = getattr(matrices[layer], "shape", None) or matrices[layer].attrs["shape"]
        obs, var = read_elem(file["obs"]), read_elem(file["raw/var" if places[layer] == "raw/X" else "var"])
        is_turned = share_of_genes(obs.index[:500]) > max(share_of_genes(var.index[:500]), 0.3)
        samples, genes = (var, obs) if is_turned else (obs, var)
        rows, columns = map(int, sides if is_turned else sides[::-1])
        check_shape(source.name, rows=rows, samples=columns)
        matrix = read_elem(matrices[layer]).astype(np.float32, copy=False)
        matrix = matrix if is_turned else matrix.T
        values = np.ascontiguousarray(matrix if isinstance(matrix, np.ndarray) else matrix.toarray())
        logged = read_elem(file["uns/log1p"]) if "uns/log1p" in file else None
    values[np.isinf(values)] = np.nan
    ids = _texts(genes)
    table = RawTable(
        file_stem(source.path),
        source.name,
        np.array(genes.index.astype(str), object),
        sample_table(samples.index.astype(str).tolist(), _texts(samples)),
        values,
        id_heading=str(genes.index.name or ""),
        other_ids={name: np.array(ids[name], object) for name in ids if headings.names_genes(name)},
        measure="values" if len(samples) == 1 else "",
        worksheets=tuple(matrices),
        choices=choices,
    ).noting(f"The values are from {places[layer]}.")
    if logged is None or choices.scale != "auto" or not _could_be_log1p(values):
        return table
    values *= np.float32(np.log2(logged.get("base") or np.e))
    return table.noting("They were logged by scanpy's log1p, so they were brought to base 2.")


def _layer(file: str, names: list[str], asked: str) -> str:
    """Counts if there are any. `raw` has the genes and values from before X was filtered and scaled."""
    if asked:
        if asked not in names:
            raise unknown_name("part", asked, [file], names)
        return asked
    best = measures.best_measure(names)
    return best if best and measures.rank(best) < measures.rank(measures.UNNAMED) else names[0]


def _could_be_log1p(values: Floats) -> bool:
    is_in_range = np.nanmin(values) >= 0 and np.nanmax(values) <= HIGHEST_LOG
    return bool(is_in_range and (values[:1000] % 1 > 0).any())


def _texts(frame: pd.DataFrame) -> dict[str, list[Any]]:
    return {
        str(name): ["" if pd.isna(cell) else str(cell).removesuffix(".0") for cell in cells]
        for name, cells in frame.items()
    }
