"""Files that appear whole or not at all."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

OUTPUT_LISTING = ".groundswell-output"


@contextmanager
def atomic(path: Path, *, private: bool = False) -> Iterator[Path]:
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


def written_by_us(folder: Path) -> set[str]:
    """The names of the results that Groundswell has written into a folder."""
    listing = folder / OUTPUT_LISTING
    return set(listing.read_text(encoding="utf-8").split()) if listing.is_file() else set()


def write_text(path: Path, text: str, *, private: bool = False) -> None:
    with atomic(path, private=private) as scratch:
        scratch.write_text(text, encoding="utf-8")
