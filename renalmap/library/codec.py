"""Results to bytes and back, without pickle: a zip of one JSON tree, NumPy arrays and Parquet tables."""

import dataclasses
import json
import zipfile
from importlib import import_module
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel


def encode(value: object) -> bytes:
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("tree.json", json.dumps(_flatten(value, archive)))
    return packed.getvalue()


def decode(packed: bytes) -> Any:
    with zipfile.ZipFile(BytesIO(packed)) as archive:
        return _rebuild(json.loads(archive.read("tree.json")), archive)


def _flatten(value: Any, archive: zipfile.ZipFile) -> Any:
    """Plain values stand for themselves; anything else becomes [kind, content]."""
    match value:
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case tuple() | list():
            return [type(value).__name__, [_flatten(item, archive) for item in value]]
        case dict():
            return ["dict", _flatten(list(value.items()), archive)]
        case np.ndarray() if value.dtype == object:
            return ["texts", value.tolist()]
        case np.ndarray():
            stream = BytesIO()
            np.save(stream, value, allow_pickle=False)
            return ["array", _attach(stream.getvalue(), archive)]
        case pd.DataFrame():
            return ["table", _attach(value.to_parquet(), archive)]
        case pd.Series():
            return ["series", _flatten((value.name, value.to_frame("value")), archive)]
        case pd.Index():
            return ["index", _flatten((value.name, value.tolist()), archive)]
    names = type(value).model_fields if isinstance(value, BaseModel) else _field_names(value)
    fields = {name: getattr(value, name) for name in names}
    return ["record", _flatten((type(value).__module__, type(value).__name__, fields), archive)]


def _field_names(record: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(record)]


def _attach(content: bytes, archive: zipfile.ZipFile) -> str:
    name = str(len(archive.filelist))
    archive.writestr(name, content)
    return name


def _rebuild(node: Any, archive: zipfile.ZipFile) -> Any:
    match node:
        case ["list", items]:
            return [_rebuild(item, archive) for item in items]
        case ["tuple", items]:
            return tuple(_rebuild(item, archive) for item in items)
        case ["dict", items]:
            return dict(_rebuild(items, archive))
        case ["texts", texts]:
            return np.array(texts, object)
        case ["array", name]:
            return np.load(BytesIO(archive.read(name)), allow_pickle=False)
        case ["table", name]:
            return pd.read_parquet(BytesIO(archive.read(name)))
        case ["series", parts]:
            name, table = _rebuild(parts, archive)
            return table["value"].rename(name)
        case ["index", parts]:
            name, items = _rebuild(parts, archive)
            return pd.Index(items, name=name)
        case ["record", parts]:
            return _record(*_rebuild(parts, archive))
    return node


def _record(module: str, name: str, fields: dict[str, Any]) -> Any:
    """Only our own result classes can be named, so a cache file cannot make us call anything else."""
    kind = getattr(import_module(module), name) if module.startswith("renalmap.analysis.") else None
    if isinstance(kind, type) and kind.__module__ == module:
        if issubclass(kind, BaseModel):
            return kind.model_construct(**fields)
        if dataclasses.is_dataclass(kind):
            return kind(**fields)
    raise ValueError(f"{module}.{name} is not a result class")
