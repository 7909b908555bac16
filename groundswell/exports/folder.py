"""The output folder. Files appear whole, all together, and never in the place of a file that isn't ours."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from groundswell.graph.errors import UsageError
from groundswell.graph.files import OUTPUT_LISTING, write_text, written_by_us

MANIFEST = "manifest.json"
_STAGING = ".groundswell-unfinished-"


@contextmanager
def staged(folder: Path, supersedes: frozenset[str] = frozenset()) -> Iterator[Path]:
    """Give a scratch folder whose files move into `folder` if the block succeeds.

    Ours that are named in `supersedes` go.
    """
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"--out {folder} is a file. Name a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=_STAGING, dir=folder))
    try:
        yield scratch
        names, ours = {path.name for path in scratch.iterdir()}, written_by_us(folder)
        if foreign := sorted(name for name in names - ours if (folder / name).exists()):
            raise UsageError(
                f"{folder / foreign[0]} exists and Groundswell didn't write it. Move it, or choose another --out."
            )
        write_text(folder / OUTPUT_LISTING, "\n".join(sorted(ours | names)))
        # The old files go before any new one comes, so a kill leaves no mix of two analyses; the manifest comes last.
        for name in sorted(ours & (names | supersedes), key=lambda name: name != MANIFEST):
            (folder / name).unlink(missing_ok=True)
        for name in sorted(names, key=lambda name: name == MANIFEST):
            (scratch / name).replace(folder / name)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
