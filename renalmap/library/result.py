"""What the library gives back, and the folder that a command writes from it."""

import hashlib
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import orjson
import pandas as pd

from renalmap.analysis.inputs import Inputs
from renalmap.analysis.settings import as_user_error
from renalmap.analysis.wording import listing
from renalmap.components.outputs import Chart, Outputs
from renalmap.components.print_options import DOUBLE_COLUMN, FigureFormat, Output, PrintOptions
from renalmap.library import record
from renalmap.library.store.home import write_files
from renalmap.library.tables import tsv_bytes, xlsx_bytes

if TYPE_CHECKING:
    import plotly.graph_objects as go
    from anndata import AnnData

SHARED_COLUMNS = ["study", "label"]  # the cohort's own


class Result:
    """The tables, figures and caveats of one analysis.

    Each table that the command writes is a DataFrame under its file's name: `result.calls` is `calls.tsv`.

    >>> result = renalmap.dbu("demo", iterations=50)
    >>> result.calls.columns[:3].tolist()
    ['sample', 'group', 'vote']
    """

    def __init__(
        self,
        command: str,
        outputs: Outputs[Any],
        inputs: Inputs | None = None,
        *,
        requested: Mapping[str, Any] | None = None,
        origin: Mapping[str, Any] | None = None,
    ) -> None:
        """With `requested` options there is a run.json. `origin` adds to what it says of `inputs`."""
        self.command = command
        self.lines, self.caveats = tuple(outputs.lines), tuple(outputs.caveats)
        self.changed_tables: tuple[str, ...] = ()  # after a rerun, the files that differ from the original's
        self.settings = {**(requested or {}), **outputs.resolved}
        self._outputs, self._inputs, self._requested = outputs, inputs, requested
        self._origin = dict(origin or {})
        if inputs:
            cohort = inputs.cohort
            self._origin |= {
                "cohort": cohort.name,
                "data_hash": cohort.data_hash,
                "simulated": inputs.simulated,
            }

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Copies, so that editing one changes neither the saved files nor a later result."""
        return {name: table.reset_index(drop=True).copy() for name, table in self._outputs.tables.items()}

    @cached_property
    def figures(self) -> dict[str, "go.Figure"]:
        """Plotly figures in RenalMap's theme, under the names of their files."""
        import plotly.graph_objects as go

        return {
            name: go.Figure(chart.as_plotly()).update_layout(height=chart.height)
            for name, chart in self._charts.items()
        }

    @property
    def captions(self) -> dict[str, str]:
        """For each figure, written from the settings that were used."""
        return {name: chart.exported_caption for name, chart in self._charts.items()}

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What summary.json holds."""
        return orjson.loads(record.json_bytes(self._outputs.summary))

    def save(
        self,
        folder: str | PathLike[str],
        *,
        figures: FigureFormat | None = None,
        tables: Literal["tsv", "xlsx"] = "tsv",
        width: float = DOUBLE_COLUMN,
        height: float | None = None,
        dpi: int = 300,
        label_points: Iterable[str] = (),
    ) -> list[Path]:
        """Write the files that the command writes, run.json included. The keywords are its output options."""
        names = (label_points,) if isinstance(label_points, str) else tuple(label_points)
        sizes = {"width": width, "height": height, "dpi": dpi, "label_points": names}
        with as_user_error():
            options = Output.model_validate({"out": folder, "figures": figures, "tables": tables, **sizes})
        written = write_tables(self, options)
        drawn, missing = write_figures(self, options)
        for warning in missing:
            warnings.warn(warning, stacklevel=2)
        return [options.out / name for name in (*written, *drawn)]

    def to_anndata(self) -> "AnnData":
        """The cohort with this result: tables by sample in `obs`, by gene in `var`, and the rest in `uns`."""
        if self._inputs is None:
            raise TypeError(f"The result of {self.command} holds no expression values. Use its tables.")
        data, rest = self._inputs.cohort.to_anndata(), {}
        for name, table in self.tables.items():
            key = next((key for key in ("sample", "gene") if key in table and table[key].is_unique), "")
            axis = {"sample": data.obs, "gene": data.var}.get(key)
            if axis is None or table.empty or not table[key].isin(axis.index).all():
                rest[name] = _storable(table)
                continue
            own = table.set_index(key).drop(columns=SHARED_COLUMNS, errors="ignore").reindex(axis.index)
            for column, values in _storable(own).items():
                axis[f"{name}_{column}"] = values
            if name == "embedding":
                data.obsm["X_umap"] = own[["x", "y"]].to_numpy()
        about = {"settings": self.settings, "summary": self.summary, "caveats": self.caveats}
        data.uns["renalmap"] = {"command": self.command, "about": record.json_bytes(about).decode(), **rest}
        return data

    def __getattr__(self, name: str) -> pd.DataFrame:
        tables = {} if name.startswith("_") or name == "tables" else self._by_attribute()
        if name not in tables:
            raise AttributeError(f"This result has no table called '{name}'. It has {', '.join(tables)}.")
        return tables[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._by_attribute()]

    def __repr__(self) -> str:
        notes = [f"Note: {caveat}" for caveat in self.caveats]
        return "\n".join([*self.lines, *notes, *self._contents()])

    def _repr_html_(self) -> str:
        from jinja2 import Template

        return Template(_NOTEBOOK, autoescape=True).render(
            lines=self.lines, caveats=self.caveats, contents=self._contents()
        )

    def _by_attribute(self) -> dict[str, pd.DataFrame]:
        return {name.replace("-", "_"): table for name, table in self.tables.items()}

    def _contents(self) -> list[str]:
        tables = [name.replace("-", "_") for name in self._outputs.tables]
        kinds = {"Tables": tables, "Figures": list(self._outputs.figures)}
        return [f"{kind}: {listing(names, 12)}" for kind, names in kinds.items() if names]

    @cached_property
    def _charts(self) -> dict[str, Chart]:
        drawn = {name: draw() for name, draw in self._outputs.figures.items()}
        simulated = self._origin.get("simulated", False)
        return {
            name: replace(each, simulated=simulated)
            for name, each in drawn.items()
            if isinstance(each, Chart)
        }


_NOTEBOOK = """<div style="max-width: 60em">
<pre style="white-space: pre-wrap; margin: 0">{{ lines | join("\\n") }}</pre>
{% for caveat in caveats %}<p style="margin: 4px 0; padding-left: 8px; border-left: 3px solid #e3b04b">{{ caveat }}</p>
{% endfor %}<p style="margin: 4px 0; opacity: 0.7">{{ contents | join(". ") }}</p></div>"""


def _storable(table: pd.DataFrame) -> pd.DataFrame:
    """An h5ad file takes no column of mixed types, and no text held by Arrow, as pandas' is beside pyarrow."""
    texts = table.select_dtypes(exclude=["number", "bool"]).astype(object).fillna("").astype(str)
    kinds = {name: pd.CategoricalDtype(pd.Index(sorted(set(texts[name])), dtype=object)) for name in texts}
    return table.assign(**{name: texts[name].astype(kind) for name, kind in kinds.items()})


def table_hashes(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


def tsv_files(outputs: Outputs[Any]) -> dict[str, bytes]:
    tables = {f"{name}.tsv": table for name, table in outputs.tables.items()}
    return {name: tsv_bytes(table) for name, table in tables.items() if name not in outputs.files}


def write_tables(result: Result, output: Output) -> list[str]:
    """Everything but the figures, which could fail for want of Chrome. Returns the files' names."""
    outputs, inputs = result._outputs, result._inputs
    files = tsv_files(outputs)
    hashes = table_hashes(files)
    if output.tables == "xlsx":
        files |= {f"{name}.xlsx": xlsx_bytes(table) for name, table in outputs.tables.items()}
    if outputs.summary:
        files["summary.json"] = record.json_bytes(outputs.summary)
    if result._requested is not None:
        files[record.FILE_NAME] = record.run_record(
            result.command,
            **result._origin,
            settings=result.settings,
            requested=result._requested,
            caveats=result.caveats,
            tables=hashes,
            figures=output.model_dump(include=set(PrintOptions.model_fields)),
            inputs=inputs and record.snapshot(inputs),
        )
    chunks = {output.out / name: [content] for name, content in files.items()}
    write_files(
        chunks | {output.out / name: _later(make) for name, make in outputs.files.items()}, durable=False
    )
    return [*files, *outputs.files]


def _later(make: Callable[[], Iterable[bytes]]) -> Iterator[bytes]:
    """So that a thousand reports are not in memory at once."""
    yield from make()


def write_figures(result: Result, output: Output) -> tuple[list[str], list[str]]:
    """The files' names, and a warning for each label that is missing."""
    if not (output.figures and result._charts):
        return [], []
    from renalmap.library.images import figure_files

    files, missing = figure_files(result._charts, output.figures, output)
    write_files({output.out / name: [content] for name, content in files.items()}, durable=False)
    return list(files), missing
