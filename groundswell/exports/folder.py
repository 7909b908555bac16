"""Writing to the output folder. Files appear whole and together, and never replace a file of the user's."""

import json
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from groundswell.graph.errors import UsageError
from groundswell.graph.files import OUTPUT_LISTING, explain_full_disk, list_own_outputs, write_text
from groundswell.graph.progress import log

MANIFEST = "manifest.json"
_STAGING_PREFIX = ".groundswell-unfinished-"
# The `size`, `basis` and `pseudonymised` of files that Groundswell wrote, by name.
_Listing = dict[str, dict[str, Any]]


@contextmanager
def stage_output(folder: Path, basis: str, *, pseudonymised: bool, supersedes: Collection[str] = ()) -> Iterator[Path]:
    """Give a scratch folder, whose files move into the output folder if the block succeeds.

    Args:
        folder: The output folder.
        basis: A text that is equal for results of the same data and window.
        pseudonymised: Whether the new files are pseudonymised.
        supersedes: The names of earlier results to remove, whether or not a new file takes their place.

    Raises:
        UsageError: If `folder` is a file, or a new file would replace one of the user's.
    """
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"--out {folder} is a file. Name a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=_STAGING_PREFIX, dir=folder))
    try:
        with explain_full_disk(folder):
            yield scratch
        new = {
            path.name: {"size": path.stat().st_size, "basis": basis, "pseudonymised": pseudonymised}
            for path in scratch.iterdir()
        }
        old = list_own_outputs(folder)
        _refuse_to_overwrite(folder, new.keys() - old)
        outdated = old.keys() & {*new, *supersedes}
        # A folder is passed on whole, so named and pseudonymised results never share one.
        other_kind = sorted(name for name in old.keys() - outdated if old[name]["pseudonymised"] != pseudonymised)
        if other_kind:
            kind = "named" if pseudonymised else "pseudonymised"
            log.warning("Removing the %s results from %s: %s", kind, folder, ", ".join(other_kind))
        if _invalidates_manifest(old, outdated, basis):
            outdated.add(MANIFEST)
        _swap_files(folder, scratch, old, new, to_remove={*outdated, *other_kind})
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _refuse_to_overwrite(folder: Path, names: Collection[str]) -> None:
    """Raise `UsageError` if a file of one of these names exists."""
    for name in sorted(names):
        if (folder / name).exists():
            raise UsageError(
                f"{folder / name} exists, and isn't as Groundswell wrote it. Move it, or choose another --out."
            )


def _invalidates_manifest(old: _Listing, outdated: Collection[str], new_basis: str) -> bool:
    """Say whether files that the folder's manifest describes are giving way to results of other data."""
    if MANIFEST not in old:
        return False
    manifest_basis = old[MANIFEST]["basis"]
    return new_basis != manifest_basis and any(old[name]["basis"] == manifest_basis for name in outdated)


def _swap_files(folder: Path, scratch: Path, old: _Listing, new: _Listing, to_remove: Collection[str]) -> None:
    """Remove old files, update the listing, and move the new files in.

    The old files go before any new one comes, so a kill leaves no mix of two analyses. The manifest is the first to
    go and the last to come, so it is there only when its files are.
    """
    for name in sorted(to_remove, key=lambda name: name != MANIFEST):
        (folder / name).unlink()
    kept = {name: entry for name, entry in old.items() if name not in to_remove}
    write_text(folder / OUTPUT_LISTING, json.dumps(kept | new))
    for name in sorted(new, key=lambda name: name == MANIFEST):
        (scratch / name).replace(folder / name)
