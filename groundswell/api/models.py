"""Saved models: JSON and plain arrays in one `.npz` file, which runs no code when opened."""

import json
import zipfile
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from groundswell.analytics.engagement.content import Subjects
from groundswell.analytics.engagement.model import Model, Predictor
from groundswell.analytics.engagement.response_history import ResponseHistory
from groundswell.analytics.learning.linear import Calibration, Logistic, Scaling
from groundswell.analytics.learning.trees import Trees
from groundswell.analytics.text.topics import Topics
from groundswell.exports.json_text import to_json
from groundswell.graph.errors import InputError, describe_newer_format
from groundswell.graph.files import write_atomically

FORMAT_VERSION = 1
_PARTS = {
    part.__name__: part
    for part in (Model, Predictor, Subjects, ResponseHistory, Topics, Trees, Logistic, Scaling, Calibration)
} | {"Memory": ResponseHistory}


def save_model(model: Model, path: Path) -> None:
    arrays: dict[str, Any] = {}

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays[name := f"array{len(arrays)}"] = value
            return {"$array": name}
        if is_dataclass(value):
            return {
                "$part": type(value).__name__,
                "fields": {field.name: plain(getattr(value, field.name)) for field in fields(value)},
            }
        return {name: plain(item) for name, item in value.items()} if isinstance(value, dict) else value

    if path.exists():
        _document(path, only_version=True)
    document = to_json({"format": FORMAT_VERSION, "model": plain(model)})
    with write_atomically(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, document=np.frombuffer(document.encode(), np.uint8), **arrays)


def load_model(path: Path) -> Model:
    document, arrays = _document(path)

    def revived(value: Any) -> Any:
        match value:
            case {"$array": str(name)}:
                return arrays[name]
            case {"$part": str(name), "fields": dict(values)}:
                return _PARTS[name](**revived(values))
        return {name: revived(item) for name, item in value.items()} if isinstance(value, dict) else value

    return revived(document["model"])


def _document(path: Path, *, only_version: bool = False) -> tuple[dict[str, Any], dict[str, Any]]:
    try:
        with np.load(path, allow_pickle=False) as file:
            document, arrays = json.loads(file["document"].tobytes()), {} if only_version else dict(file)
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        if only_version:
            return {}, {}
        raise InputError(f"{path} is damaged. Run `groundswell engagement train` to make it again.") from error
    if document["format"] > FORMAT_VERSION:
        raise InputError(describe_newer_format(path, document["format"], FORMAT_VERSION))
    return document, arrays
