"""Taking loads back."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from groundswell.api.load_summary import name_loads, summarise_patch
from groundswell.api.recovery import take_turn
from groundswell.api.replacing import EarlierLoads
from groundswell.api.session import Session
from groundswell.graph.errors import InputError, UsageError
from groundswell.graph.forgotten import Forgotten
from groundswell.graph.progress import stage
from groundswell.graph.records import Load
from groundswell.graph.revision import Revision
from groundswell.loaders.sources import find_sources


def find_loads(session: Session, names: Sequence[str | Path | int]) -> list[Load]:
    """Return the loads that some numbers, files, folders or globs stand for.

    Raises:
        UsageError: If one of them stands for none.
    """
    if not names or not all(str(name).strip() for name in names):
        raise UsageError("Name the loads to take back, by file or by their number in `groundswell loads`.")
    with take_turn(session):
        earlier = EarlierLoads(session.store.read_loads(), Forgotten(session.workspace), session.workspace.path)
    found = set()
    for name in names:
        matches = _match_number(earlier, str(name)) or _match_path(earlier, str(name)) or _match_content(earlier, name)
        if not matches:
            raise UsageError(f"{name} is not among the loads of {session.place}. `groundswell loads` lists them.")
        found.update(matches)
    return [load for load in earlier.loads if load in found]


def unload(session: Session, names: Sequence[str | Path | int]) -> dict[str, Any]:
    """Take back the loads that `find_loads` finds, and return which they were and what changed."""
    with take_turn(session):
        loads = find_loads(session, names)
        with stage("merge", "Merging the remaining loads"):
            revision = Revision(session.store)
            revision.drop(loads)
            update = revision.plan()
        session.store.write_update(update)
    return {"unloaded": name_loads(loads), **summarise_patch(update.patch)}


def _match_number(earlier: EarlierLoads, name: str) -> list[Load]:
    return [load for load in earlier.loads if str(load.number) == name]


def _match_path(earlier: EarlierLoads, name: str) -> list[Load]:
    if at_path := earlier.list_at(name):
        return at_path
    # A pattern is matched with the recorded paths, since the files may have been deleted.
    pattern = Path(name).expanduser().resolve()
    by_pattern = [load for load in earlier.loads if Path(load.path or load.file).resolve().match(str(pattern))]
    return by_pattern or [load for load in earlier.loads if load.path is None and load.file == name]


def _match_content(earlier: EarlierLoads, name: str | Path | int) -> list[Load]:
    """Find the load of a file that has been moved or renamed since."""
    if not Path(str(name)).is_file():
        return []
    with suppress(InputError), ExitStack() as cleanup:
        contents = {source.hash_content() for source in find_sources(str(name), cleanup)}
        return [load for load in earlier.loads if load.content in contents]
    return []
