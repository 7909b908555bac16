"""Files that appear whole or not at all."""

import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from groundswell.graph.errors import GroundswellError

OUTPUT_LISTING = ".groundswell-output"
_NO_ROOM = 1 << 17


@contextmanager
def write_atomically(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Give a scratch path that takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")
    try:
        if private:
            scratch.touch(mode=0o600)
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def is_disk_full(folder: Path) -> bool:
    """Some network drives report no size at all."""
    usage = shutil.disk_usage(folder)
    return usage.free < _NO_ROOM < usage.total


@contextmanager
def explain_full_disk(folder: Path) -> Iterator[None]:
    """Each library has an error of its own for it, and some don't name it."""
    try:
        yield
    except Exception as error:
        if folder.exists() and is_disk_full(folder):
            raise GroundswellError(f"The disk that holds {folder} is full. Make room, and run this again.") from error
        raise


def list_own_outputs(folder: Path) -> dict[str, dict[str, Any]]:
    """Our results in a folder, with what we noted of each. One that has been edited is the user's."""
    try:
        noted = json.loads((folder / OUTPUT_LISTING).read_bytes())
    except (OSError, ValueError):
        return {}
    return {
        path.name: noted[path.name]
        for path in folder.iterdir()
        if path.name in noted and path.stat().st_size == noted[path.name]["size"]
    }


def write_text(path: Path, text: str, *, private: bool = False) -> None:
    with write_atomically(path, private=private) as scratch:
        scratch.write_text(text, encoding="utf-8")
