"""Saved models: JSON and plain arrays in one `.npz` file, which runs no code when opened."""

import json
import zipfile
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from groundswell.api.session import Session
from groundswell.exports.json_text import to_json
from groundswell.graph.errors import InputError, describe_newer_format
from groundswell.graph.files import write_atomically
from groundswell.graph.records import ResultRecord
lazy from groundswell.analytics.engagement.content import Subjects
lazy from groundswell.analytics.engagement.model import EngagementModel
lazy from groundswell.analytics.engagement.predictors import CountPredictor, ProbabilityPredictor
lazy from groundswell.analytics.engagement.response_history import ResponseHistory
lazy from groundswell.analytics.learning.blend import Blend
lazy from groundswell.analytics.learning.linear import Calibration, Logistic, Scaling
lazy from groundswell.analytics.learning.trees import Trees
lazy from groundswell.analytics.text.topics import Topics
lazy from groundswell.api.models_format_1 import convert_model

FORMAT_VERSION = 2
_DAMAGE = (ValueError, KeyError, EOFError, zipfile.BadZipFile)


@dataclass(frozen=True)
class SavedModel:
    """A model with the record of its result.

    Attributes:
        model: The model.
        record: What it was trained on. A file of format 1 doesn't say.
        file_time: When its file was last changed, or None if it is only in memory.
    """

    model: Any
    record: ResultRecord | None
    file_time: int | None = None


def save_model(session: Session, model: Any, record: ResultRecord) -> None:
    """Save a model in the workspace. With `--no-db` it is only kept in memory, like the data that it learned from."""
    if session.no_db:
        session.models[record.name] = SavedModel(model, record)
        return
    path = session.workspace.folder("models") / f"{record.name}.npz"
    # A damaged file may be replaced, but not one that a newer version wrote.
    with suppress(FileNotFoundError, *_DAMAGE), np.load(path, allow_pickle=False) as old:
        _read_document(path, old)
    arrays: dict[str, Any] = {}
    document = to_json({"format": FORMAT_VERSION, "record": record, "model": _encode(model, arrays)})
    with write_atomically(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, document=np.frombuffer(document.encode(), np.uint8), **arrays)
    session.models[record.name] = SavedModel(model, record, path.stat().st_mtime_ns)


def load_model(session: Session, name: str) -> SavedModel | None:
    """Return the saved model of the analysis with this name, if there is one."""
    in_use = session.models.get(name)
    if session.no_db:
        return in_use
    path = session.workspace.path / "models" / f"{name}.npz"
    if not path.exists():
        return None
    if in_use is None or in_use.file_time != path.stat().st_mtime_ns:
        session.models[name] = _read_file(path)
    return session.models[name]


def _read_file(path: Path) -> SavedModel:
    file_time = path.stat().st_mtime_ns
    try:
        with np.load(path, allow_pickle=False) as file:
            document = _read_document(path, file)
            arrays = dict(file)
    except _DAMAGE as error:
        raise InputError(f"{path} is damaged. Run `groundswell engagement train` to make it again.") from error
    if document["format"] == 1:
        return SavedModel(_decode(convert_model(document["model"], arrays), arrays), None, file_time)
    return SavedModel(_decode(document["model"], arrays), msgspec.convert(document["record"], ResultRecord), file_time)


def _read_document(path: Path, file: Any) -> dict[str, Any]:
    document = json.loads(file["document"].tobytes())
    if document["format"] > FORMAT_VERSION:
        raise InputError(describe_newer_format(path, document["format"], FORMAT_VERSION))
    return document


def _encode(value: Any, arrays: dict[str, Any]) -> Any:
    """Turn a model into JSON values, moving its arrays into `arrays`."""
    if isinstance(value, np.ndarray):
        name = f"array{len(arrays)}"
        arrays[name] = value
        return {"$array": name}
    if is_dataclass(value):
        values = {field.name: _encode(getattr(value, field.name), arrays) for field in fields(value)}
        return {"$part": type(value).__name__, "fields": values}
    if isinstance(value, dict):
        return {name: _encode(item, arrays) for name, item in value.items()}
    return value


def _decode(value: Any, arrays: dict[str, Any]) -> Any:
    match value:
        case {"$array": str(name)}:
            return arrays[name]
        case {"$part": str(name), "fields": dict(values)}:
            return _list_parts()[name](**_decode(values, arrays))
        case dict():
            return {name: _decode(item, arrays) for name, item in value.items()}
    return value


def _list_parts() -> dict[str, type]:
    """Return the only classes that a file may name."""
    engagement = (EngagementModel, ProbabilityPredictor, CountPredictor, Subjects, ResponseHistory, Topics)
    learning = (Blend, Trees, Logistic, Scaling, Calibration)
    return {part.__name__: part for part in (*engagement, *learning)}
