"""Writing files atomically, recognising a full disk, and telling Groundswell's own output from a user's files."""

import hashlib
import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from groundswell.graph.errors import GroundswellError

# The JSON file in an output folder that lists what Groundswell wrote there.
OUTPUT_LISTING = ".groundswell-output"
# A disk with less room than this counts as full.
_MIN_FREE_BYTES = 128 * 1024


@contextmanager
def write_atomically(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Give a scratch path to write to, which takes the place of `path` only if the block succeeds.

    Args:
        path: The file to make or replace. Its folder is made if need be.
        private: Whether only its owner may read it.
    """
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
    """Return whether the disk that holds a folder has next to no room left."""
    usage = shutil.disk_usage(folder)
    # Some network drives report no size at all.
    reports_size = usage.total > _MIN_FREE_BYTES
    return reports_size and usage.free < _MIN_FREE_BYTES


@contextmanager
def explain_full_disk(folder: Path) -> Iterator[None]:
    """Report any failure in the block as a full disk, if the disk is full.

    Each library has an error of its own for a full disk, and some of those don't name the cause.

    Args:
        folder: Where the block writes.
    """
    try:
        yield
    except Exception as error:
        if folder.exists() and is_disk_full(folder):
            raise GroundswellError(f"The disk that holds {folder} is full. Make room, and run this again.") from error
        raise


def hash_file(path: Path) -> str:
    """Return the SHA-256 of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def list_outputs(folder: Path) -> dict[str, dict[str, Any]]:
    """Find the files that Groundswell wrote in a folder, whether or not someone has changed them since.

    Args:
        folder: Any folder.

    Returns:
        Each file's name, with its entry in the folder's `OUTPUT_LISTING`.
    """
    try:
        listing = json.loads((folder / OUTPUT_LISTING).read_bytes())
    except OSError, ValueError:
        return {}
    return {path.name: listing[path.name] for path in folder.iterdir() if path.name in listing}


def is_as_written(path: Path, entry: dict[str, Any]) -> bool:
    """Say whether a file from `list_outputs` is unchanged. A changed one is the user's.

    Args:
        path: The file.
        entry: Its entry in the listing.
    """
    if not path.is_file() or path.stat().st_size != entry["size"]:
        return False
    if "sha256" in entry:
        return hash_file(path) == entry["sha256"]
    # Version 0.1 noted no hash, but it wrote the listing after the files.
    return path.stat().st_mtime_ns <= path.with_name(OUTPUT_LISTING).stat().st_mtime_ns


def write_text(path: Path, text: str, *, private: bool = False) -> None:
    """Write a file in UTF-8, so that it appears whole or not at all.

    Args:
        path: The file to make or replace. Its folder is made if need be.
        text: Its content.
        private: Whether only its owner may read it.
    """
    with write_atomically(path, private=private) as scratch:
        scratch.write_text(text, encoding="utf-8")
