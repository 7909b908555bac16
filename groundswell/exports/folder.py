"""Writing to the output folder. Files appear whole and together, and never replace a file of the user's."""

import json
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from groundswell.graph.errors import UsageError
from groundswell.graph.files import (
    OUTPUT_LISTING,
    explain_full_disk,
    hash_file,
    is_as_written,
    list_outputs,
    write_text,
)

MANIFEST = "manifest.json"
_STAGING_PREFIX = ".groundswell-unfinished-"
# The `size`, `sha256` and provenance of files that Groundswell wrote, by name.
_Listing = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Provenance:
    """What some results are of.

    Attributes:
        origin: A hash that is equal for results of one graph, or with `--no-db` of the same files.
        data: The fingerprint of the data.
        basis: A text that is equal for results of the same data and window.
        pseudonymised: Whether they are pseudonymised.
    """

    origin: str
    data: str
    basis: str
    pseudonymised: bool


def require_usable_folder(folder: Path, *, pseudonymised: bool) -> None:
    """Refuse a folder that holds the other kind of results. A folder is passed on whole, so it never has both.

    Args:
        folder: The output folder, which needn't exist.
        pseudonymised: Whether the new results are pseudonymised.

    Raises:
        UsageError: If it holds the other kind, even as edited since, or is a file.
    """
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"--out {folder} is a file. Name a folder.")
    if other := sorted(name for name, entry in list_outputs(folder).items() if entry["pseudonymised"] != pseudonymised):
        held, wanted = ("named", "pseudonymised") if pseudonymised else ("pseudonymised", "named")
        raise UsageError(f"{folder} holds {held} results, such as {other[0]}. Choose another --out for {wanted} ones.")


@contextmanager
def stage_output(folder: Path, provenance: Provenance, supersedes: Collection[str] = ()) -> Iterator[Path]:
    """Give a scratch folder, whose files move into the output folder if the block succeeds.

    Args:
        folder: The output folder.
        provenance: What the new files are of.
        supersedes: The names of earlier results to remove, whether or not a new file takes their place.

    Raises:
        UsageError: If a new file would replace one of the user's, or the folder would mix two data sets or kinds.
    """
    require_usable_folder(folder, pseudonymised=provenance.pseudonymised)
    folder.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=_STAGING_PREFIX, dir=folder))
    try:
        with explain_full_disk(folder):
            yield scratch
        new = {
            path.name: {"size": path.stat().st_size, "sha256": hash_file(path)} | asdict(provenance)
            for path in scratch.iterdir()
        }
        old = list_outputs(folder)
        outdated = {name for name in old.keys() & {*new, *supersedes} if is_as_written(folder / name, old[name])}
        _refuse_to_overwrite(folder, new.keys() - outdated)
        _refuse_to_mix(folder, {name: old[name] for name in old.keys() - outdated}, provenance)
        if _invalidates_manifest(old, outdated, provenance.basis) and is_as_written(folder / MANIFEST, old[MANIFEST]):
            outdated.add(MANIFEST)
        _swap_files(folder, scratch, old, new, to_remove=outdated)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _refuse_to_overwrite(folder: Path, names: Collection[str]) -> None:
    """Raise `UsageError` if a file of one of these names exists."""
    for name in sorted(names):
        if (folder / name).exists():
            raise UsageError(
                f"{folder / name} exists, and isn't as Groundswell wrote it. Move it, or choose another --out."
            )


def _refuse_to_mix(folder: Path, remaining: _Listing, provenance: Provenance) -> None:
    """Raise `UsageError` if results of another data set would stay beside the new ones."""
    for name, entry in sorted(remaining.items()):
        # A draft's scores are of no data, and version 0.1 noted none.
        is_other_data = bool(entry.get("data") and provenance.data) and entry["data"] != provenance.data
        if is_other_data and entry["origin"] != provenance.origin:
            raise UsageError(
                f"{folder} holds results of other data, such as {name}, and would then mix the two. "
                "Choose another --out, or empty it."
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
    kept = {name: _add_hash(folder / name, entry) for name, entry in old.items() if name not in to_remove}
    write_text(folder / OUTPUT_LISTING, json.dumps(kept | new))
    for name in sorted(new, key=lambda name: name == MANIFEST):
        (scratch / name).replace(folder / name)


def _add_hash(path: Path, entry: dict[str, Any]) -> dict[str, Any]:
    """Give an entry of version 0.1 a hash, before the listing's time stops telling whether its file is unchanged."""
    if "sha256" in entry:
        return entry
    return entry | {"sha256": hash_file(path) if is_as_written(path, entry) else ""}
