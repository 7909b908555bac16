"""Planning a load: which files are read, which earlier loads they replace, and what that changes in the graph."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from groundswell.api.clashing import find_clashing_ids
from groundswell.api.inputs import Input, read_inputs
from groundswell.api.load_summary import count_known_users, name_loads, summarise_files, summarise_patch
from groundswell.api.replacing import EarlierLoads
from groundswell.graph.changes import Patch
from groundswell.graph.dataset import among
from groundswell.graph.errors import UnknownFormatError
from groundswell.graph.forgotten import Forgotten
from groundswell.graph.progress import log, stage
from groundswell.graph.records import Load
from groundswell.graph.revision import Revision
from groundswell.graph.store import Store, Update
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.read import Reading


@dataclass
class LoadPlan:
    """What a load will do.

    Attributes:
        repeated: The files that are loaded already.
        passed_over: The names of the files in folders that hold nothing for us.
        replaced: The earlier loads that go.
        ledgers: The account of each file that was read.
        update: The change to the store, if there is one.
        known_users: How many of the users whom the files name are in the graph already.
        forgotten_posts: How many posts were left out because their authors have been forgotten.
    """

    repeated: list[Input]
    passed_over: list[str]
    replaced: set[Load]
    ledgers: list[Ledger] = field(default_factory=list)
    update: Update | None = None
    known_users: int = 0
    forgotten_posts: int = 0

    def summarise(self) -> dict[str, Any]:
        """Return the load's summary."""
        return {
            **summarise_files(self.ledgers),
            "already_loaded": [file.name for file in self.repeated],
            "passed_over": self.passed_over,
            "replaced": name_loads(list(self.replaced)),
            "known_users": self.known_users,
            "forgotten_posts": self.forgotten_posts,
            **summarise_patch(self.update.patch if self.update else Patch({}, {}, {})),
        }


def plan_load(store: Store, earlier: EarlierLoads, files: tuple[Any, ...], inputs: list[Input]) -> LoadPlan:
    """Read the files that are new, and plan their load. Nothing is written.

    Args:
        store: The store.
        earlier: Its loads.
        files: The command's arguments.
        inputs: The files and frames that those stand for.
    """
    repeated = [file for file in inputs if earlier.has_already(file)]
    at_paths = earlier.list_at_any(files, inputs) if inputs[0].options.replace else []
    readings, unknown = read_inputs([file for file in inputs if file not in repeated])
    if unknown and not (readings or repeated):
        raise next(iter(unknown.values()))
    _pass_over(unknown, earlier, replaces=bool(at_paths))
    unchanged = {file.hashes.digest for file in repeated}
    plan = LoadPlan(repeated, list(unknown), {load for load in at_paths if load.digest not in unchanged})
    if readings or plan.replaced:
        with stage("merge", "Merging"):
            _plan_update(plan, store, earlier, readings)
    return plan


def _pass_over(unknown: dict[str, UnknownFormatError], earlier: EarlierLoads, *, replaces: bool) -> None:
    for name, error in unknown.items():
        # Its earlier load would go, with nothing in its place.
        if replaces and earlier.list_at(name):
            raise error
        log.warning("Passed over: %s", str(error).partition(" Expected")[0])


def _plan_update(plan: LoadPlan, store: Store, earlier: EarlierLoads, readings: dict[Input, Reading]) -> None:
    """Merge the readings with the loads that stay, and complete the plan."""
    revision = Revision(store)
    rereads = {file: earlier.list_replaced(file, reading, revision) for file, reading in readings.items()}
    plan.replaced.update(load for loads in rereads.values() for load in loads)
    revision.drop(plan.replaced)
    added = _add_loads(revision, readings, rereads, earlier)
    if clashing_ids := find_clashing_ids(added, revision):
        # Only a second reading knows the lines to reject.
        readings = readings | {file: file.read(ids) for file, ids in clashing_ids.items()}
        revision = Revision(store)
        revision.drop(plan.replaced)
        _add_loads(revision, readings, rereads, earlier)
    plan.ledgers = [reading.ledger for reading in readings.values()]
    plan.forgotten_posts = _keep_out_forgotten(revision, readings, earlier.forgotten)
    plan.update = revision.plan()
    plan.known_users = count_known_users([reading.rows for reading in readings.values()], revision.stored)


def _add_loads(
    revision: Revision, readings: dict[Input, Reading], rereads: dict[Input, list[Load]], earlier: EarlierLoads
) -> dict[Input, str]:
    """Add the readings as loads, and return the names of their rows.

    `rereads` has the dropped loads of each file's content, or of its start.
    """
    now = datetime.now(UTC)
    names = {}
    for file, reading in readings.items():
        load = earlier.forgotten.blank_load(_make_load(file, reading.ledger, now, earlier))
        earlier.take_over_from_format_1(file, reading, revision)
        taken = {each.number for each in revision.loads}
        places = [each for each in rereads[file] if each.digest != load.digest and each.number not in taken]
        if places and not (file.options.reload or file.options.replace):
            # Its old rows must not undo the corrections that were loaded since.
            names[file] = revision.put_in_place(places[-1], load, reading.rows)
        else:
            names[file] = revision.add(load, reading.rows, restores=file.options.reload)
    return names


def _make_load(file: Input, ledger: Ledger, now: datetime, earlier: EarlierLoads) -> Load:
    return Load(
        digest=file.hashes.digest,
        file=ledger.file,
        format=ledger.format,
        records=ledger.records,
        skipped=len(ledger.left_out),
        loaded_at=now,
        content=file.hashes.content,
        size=file.source.size if file.source else None,
        path=file.path,
        relative_path=file.path and earlier.make_relative(file.path),
    )


def _keep_out_forgotten(revision: Revision, readings: dict[Input, Reading], forgotten: Forgotten) -> int:
    """Erase anyone who has been forgotten from the loads, and return how many posts that took."""
    if not forgotten:
        return 0
    new_rows = [reading.rows for reading in readings.values()]
    if forgotten.is_in_graph and forgotten.find_traces(revision.merged, new_rows).is_empty:
        return 0
    # The new rows may show that older ones are theirs too.
    revision.widen()
    merged = revision.merged
    traces = forgotten.find_traces(merged, new_rows)
    if not traces.is_empty:
        revision.erase(traces, with_edits=False)
    return merged.dataset.own_tweets.filter(among("id", traces.tweets)).height
