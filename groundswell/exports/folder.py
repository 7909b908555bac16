"""The output folder. Files appear whole, all together, and never in the place of a file that isn't ours."""

import json
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from groundswell.graph.errors import UsageError
from groundswell.graph.files import OUTPUT_LISTING, explain_full_disk, list_own_outputs, write_text
from groundswell.graph.progress import log

MANIFEST = "manifest.json"
_STAGING = ".groundswell-unfinished-"


@contextmanager
def stage_output(folder: Path, basis: str, *, pseudonymised: bool, supersedes: Collection[str] = ()) -> Iterator[Path]:
    """Give a scratch folder, whose files move into the output folder if the block succeeds.

    Args:
        folder: The output folder.
        basis: A text that is equal for results of the same data and window.
        pseudonymised: Whether the new files are.
        supersedes: Names of our earlier files that go, whether or not a new one takes their place.
    """
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"--out {folder} is a file. Name a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=_STAGING, dir=folder))
    try:
        with explain_full_disk(folder):
            yield scratch
        new = {
            path.name: {"size": path.stat().st_size, "basis": basis, "pseudonymised": pseudonymised}
            for path in scratch.iterdir()
        }
        old = list_own_outputs(folder)
        if foreign := sorted(name for name in new.keys() - old if (folder / name).exists()):
            raise UsageError(
                f"{folder / foreign[0]} exists, and isn't as Groundswell wrote it. Move it, or choose another --out."
            )
        outdated = old.keys() & {*new, *supersedes}
        # A folder is passed on whole, so named and pseudonymised results never share one.
        if other_kind := sorted(name for name in old.keys() - outdated if old[name]["pseudonymised"] != pseudonymised):
            kind = "named" if pseudonymised else "pseudonymised"
            log.warning("Removing the %s results from %s: %s", kind, folder, ", ".join(other_kind))
        # If tables of other data replace some of an export's, its manifest would be wrong, so it goes too.
        if MANIFEST in old and any(basis != old[name]["basis"] == old[MANIFEST]["basis"] for name in outdated):
            outdated.add(MANIFEST)
        # The old files go before any new one comes, so a kill leaves no mix of two analyses; the manifest comes last.
        for name in sorted({*outdated, *other_kind}, key=lambda name: name != MANIFEST):
            (folder / name).unlink()
            del old[name]
        write_text(folder / OUTPUT_LISTING, json.dumps(old | new))
        for name in sorted(new, key=lambda name: name == MANIFEST):
            (scratch / name).replace(folder / name)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
