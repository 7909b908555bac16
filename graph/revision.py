"""Planning a change to the loads. The graph is always their merge, in order, with a user's own edits made on it."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

import polars as pl

from groundswell.graph import model
from groundswell.graph.changes import Patch
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.edits import (
    Edits,
    Successors,
    apply_edits,
    drop_deletions,
    find_edits,
    find_hidden_edits,
    follow_events,
    follow_successors,
    move_edits,
)
from groundswell.graph.erasure import Traces, erase, separate_shared_handles
from groundswell.graph.errors import UsageError
from groundswell.graph.merge import Merged, merge_in_order
from groundswell.graph.merge.edges import successor
from groundswell.graph.packing import make_file_name
from groundswell.graph.records import Load
from groundswell.graph.schema import Node
from groundswell.graph.store import History, Store, Update


class Revision:
    """A store's loads, which can be added to, dropped and cleaned. Nothing is written: `plan` gives the update.

    Args:
        store: The store, which the caller has locked.

    Attributes:
        loads: The loads as they will be.
        rows: Their rows, by name.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._history = store.read_history()
        self._stored_loads = store.read_loads()
        self._stored_rows = store.read_rows({load.rows for load in self._stored_loads})
        self._last_number = self._history.last_number
        self._reloaded: list[Dataset] = []
        self._erased: Traces | None = None
        self._merged: Merged | None = None
        self.loads = list(self._stored_loads)
        self.rows = dict(self._stored_rows)

    def add(self, load: Load, rows: Dataset, *, restores: bool = False) -> None:
        """Add a load after all the stored ones, and give it a number.

        Args:
            load: Its record.
            rows: Its rows.
            restores: Whether what a user deleted comes back if the load has it.
        """
        name = make_file_name()
        self._last_number += 1
        self.loads.append(replace(load, number=self._last_number, rank=self._history.last_number + 1, rows=name))
        self.rows[name] = rows
        self._merged = None
        if restores:
            self._reloaded.append(rows)

    def put_in_place(self, replaced: Load, load: Load, rows: Dataset) -> None:
        """Add a load under the number of one that has been dropped, so that later loads still overrule it.

        Args:
            replaced: The dropped load.
            load: The new one's record.
            rows: Its rows.
        """
        name = make_file_name()
        load = replace(load, number=replaced.number, rank=replaced.rank, rows=name)
        self.loads = sorted([*self.loads, load], key=attrgetter("number"))
        self.rows[name] = rows
        self._merged = None

    def drop(self, loads: Iterable[Load]) -> None:
        """Take some loads out.

        Raises:
            UsageError: If one of them shares its rows with a load that stays.
        """
        dropped = {load.number: load for load in loads}
        self.loads = [load for load in self.loads if load.number not in dropped]
        self._merged = None
        for load in dropped.values():
            if sharing := [str(other.number) for other in self.loads if other.rows == load.rows]:
                raise UsageError(
                    f"Version 0.1 loaded {load.file}, and kept its rows together with those of other files. "
                    f"They can only go together: `groundswell unload {load.number} {' '.join(sharing)}`, "
                    "and load again the files that you want."
                )

    def rewrite(self, name: str, rows: Dataset) -> None:
        """Put other rows in the place of those with this name."""
        if rows == self.rows[name]:
            return
        new_name = make_file_name()
        self.rows[new_name] = rows
        self.loads = [replace(load, rows=new_name) if load.rows == name else load for load in self.loads]
        self._merged = None

    def erase(self, traces: Traces, *, with_edits: bool) -> None:
        """Take people out of every load.

        Args:
            traces: What to erase.
            with_edits: Whether they also go from what a user added.
        """
        for name in {load.rows for load in self.loads}:
            self.rewrite(name, separate_shared_handles(erase(self.rows[name], traces), traces))
        if with_edits:
            self._erased = traces

    def merge(self) -> Merged:
        """Return the merge of the loads as they will be."""
        if self._merged is None:
            self._merged = _merge_loads(self.loads, self.rows)
        return self._merged

    def plan(self) -> Update:
        """Return the update that makes the store hold these loads, with the user's edits."""
        merged = self.merge().dataset
        stored = self._store.read_dataset()
        is_unedited = stored.rows and stored.fingerprint == self._history.merged_version
        earlier = stored if is_unedited else _merge_loads(self._stored_loads, self._stored_rows).dataset
        graph = self._add_own_properties(stored, merged)
        successors = self._find_successors(earlier, merged)

        edits = move_edits(find_edits(earlier, graph, self._history.hidden_edits), graph, successors)
        earlier_events = follow_successors(earlier.interactions, model.INTERACTED, successors)
        edits = follow_events(edits, earlier_events, merged.interactions)
        if self._reloaded:
            edits = drop_deletions(edits, self._list_reloaded_keys)
        edited = apply_edits(merged, edits, graph)
        if self._erased:
            edited = erase(edited, self._erased)
        before, after = _blank_retyped_cells(graph, edited, edits)
        patch = Patch.between(before, after, successors)

        # A user's values in a column that no load has any more stay in Neo4j, like their other properties.
        dataset = merged
        if edited is not merged:
            dataset = edited.with_tables({node: edited[node].select(merged[node].columns) for node in model.NODES})
        history = History(self._last_number, merged.fingerprint, find_hidden_edits(merged, dataset, edits))
        new_rows = {load.rows: self.rows[load.rows] for load in self.loads if load.rows not in self._stored_rows}
        return Update(dataset, patch, self.loads, new_rows, history, erases=self._erased is not None)

    def _add_own_properties(self, stored: Dataset, merged: Dataset) -> Dataset:
        """Add the properties that a user has set under the names of newly imported columns."""
        frames = {}
        for node in model.NODES:
            new_columns = [name for name in merged[node].columns if name not in stored[node].columns]
            if new_columns and stored[node].height:
                own = self._store.read_own_properties(node, dict(merged[node].select(node.key, *new_columns).schema))
                frames[node] = stored[node].join(own, on=node.key, how="left")
        return stored.with_tables(frames) if frames else stored

    def _find_successors(self, earlier: Dataset, merged: Dataset) -> Successors:
        """Return the nodes that give way to others: to a better id, or back to a stand-in if that id is unloaded."""
        candidates = self.merge().successors
        gone = {node: earlier[node].join(merged[node], on=node.key, how="anti")[node.key] for node in candidates}
        if not any(map(len, gone.values())):
            return {}
        has_dropped_loads = not set(self._stored_loads) <= set(self.loads)
        undone = _merge_loads(self._stored_loads, self._stored_rows).successors if has_dropped_loads else {}
        successors = {}
        for node, pairs in candidates.items():
            if node in undone:
                pairs = pl.concat([pairs, undone[node].select(old="new", new="old").sort("new")])
            pairs = pairs.filter(among("old", gone[node]), among("new", merged[node][node.key]))
            successors[node] = pairs.unique("old", keep="first")
        return successors

    def _list_reloaded_keys(self, node: Node) -> pl.Series:
        """Return the keys that the reloaded files name, as they are in the merge."""
        keys = pl.concat(rows.named_keys(node) for rows in self._reloaded)
        successors = self.merge().successors.get(node)
        return keys if successors is None else keys.to_frame("key").select(successor("key", successors)).to_series()


def _merge_loads(loads: list[Load], rows: dict[str, Dataset]) -> Merged:
    commands = [dict.fromkeys(load.rows for load in group) for _, group in groupby(loads, attrgetter("rank"))]
    return merge_in_order([[rows[name] for name in names] for names in commands])


def _blank_retyped_cells(before: Dataset, after: Dataset, edits: Edits) -> list[Dataset]:
    """Blank the user's values in the columns whose type changes, so that a patch leaves them as they are."""
    states = [before, after]
    for node in model.NODES:
        for name, dtype in after[node].schema.items():
            if before[node].schema.get(name, dtype) != dtype:
                is_loaded = ~among(node.key, edits.cells[node].filter(column=name)["key"])
                blanked = pl.when(is_loaded).then(name)
                states = [state.with_tables({node: state[node].with_columns(blanked)}) for state in states]
    return states
