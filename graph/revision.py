"""Planning a change to the loads. The graph is always their merge, in order, with a user's own edits made on it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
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
from groundswell.graph.indexed.graph import IndexedGraph
from groundswell.graph.merge import Merged, merge_stacked
from groundswell.graph.merge.edges import successor
from groundswell.graph.merge.loose_ends import Surroundings
from groundswell.graph.merge.stacking import stack_datasets
from groundswell.graph.narrowing import NarrowedChange, narrow_change
from groundswell.graph.packing import make_file_name
from groundswell.graph.records import Load
from groundswell.graph.schema import Node
from groundswell.graph.store import History, Store, Update


class Revision:
    """A store's loads, which can be added to, dropped and cleaned. Nothing is written: `plan` gives the update.

    If the change is small, only the rows that it can alter are read and merged.

    Args:
        store: The store, which the caller has locked.

    Attributes:
        loads: The loads as they will be.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._history = store.read_history()
        self._stored_loads = store.read_loads()
        self._last_number = self._history.last_number
        self._rows: dict[str, Dataset] = {}
        self._reloaded: list[Dataset] = []
        self._erased: Traces | None = None
        self._is_widened = False
        self.loads = list(self._stored_loads)

    def read_rows(self, names: Collection[str]) -> dict[str, Dataset]:
        """Return all the rows that stored or added loads keep under these names."""
        self._rows |= self._store.read_rows([name for name in names if name not in self._rows])
        return {name: self._rows[name] for name in names}

    def add(self, load: Load, rows: Dataset, *, restores: bool = False) -> str:
        """Add a load after all the stored ones, give it a number, and return the name of its rows.

        Args:
            load: Its record.
            rows: Its rows.
            restores: Whether what a user deleted comes back if the load has it.
        """
        name = self._name_rows(rows)
        self._last_number += 1
        self.loads.append(replace(load, number=self._last_number, rank=self._history.last_number + 1, rows=name))
        if restores:
            self._reloaded.append(rows)
        return name

    def put_in_place(self, replaced: Load, load: Load, rows: Dataset) -> str:
        """Do as `add` does, under the number of a load that has been dropped, so that later loads still overrule it.

        Args:
            replaced: The dropped load.
            load: The new one's record.
            rows: Its rows.
        """
        name = self._name_rows(rows)
        load = replace(load, number=replaced.number, rank=replaced.rank, rows=name)
        self.loads = sorted([*self.loads, load], key=attrgetter("number"))
        return name

    def drop(self, loads: Iterable[Load]) -> None:
        """Take some loads out.

        Raises:
            UsageError: If one of them shares its rows with a load that stays.
        """
        dropped = {load.number: load for load in loads}
        self.loads = [load for load in self.loads if load.number not in dropped]
        self._drop_computed()
        for load in dropped.values():
            if sharing := [str(other.number) for other in self.loads if other.rows == load.rows]:
                raise UsageError(
                    f"Version 0.1 loaded {load.file}, and kept its rows together with those of other files. "
                    f"They can only go together: `groundswell unload {load.number} {' '.join(sharing)}`, "
                    "and load again the files that you want."
                )

    def rewrite(self, name: str, rows: Dataset) -> None:
        """Put other rows in the place of those with this name."""
        if rows == self.read_rows([name])[name]:
            return
        new_name = self._name_rows(rows.copy_texts().spill())
        self.loads = [replace(load, rows=new_name) if load.rows == name else load for load in self.loads]

    def erase(self, traces: Traces, *, with_edits: bool) -> None:
        """Take people out of every load.

        Args:
            traces: What to erase, as found in the merge of a revision that has been widened.
            with_edits: Whether they also go from what a user added.
        """
        assert self._is_widened
        for name, rows in self.read_rows(_rank_rows(self.loads)).items():
            self.rewrite(name, separate_shared_handles(erase(rows, traces), traces))
        if with_edits:
            self._erased = traces

    def widen(self) -> None:
        """Merge all the rows from now on, however small the change is."""
        if vars(self).get("_narrowed"):
            self._drop_computed()
        self._is_widened = True

    def stack(self, names: Sequence[str]) -> Dataset:
        """Do as `stack_datasets` does, for the rows with these names. If the change is small, only some are there."""
        if self._narrowed:
            return self._narrowed.stack(names)
        return stack_datasets(list(self.read_rows(names).values()))

    @cached_property
    def merged(self) -> Merged:
        """The merge of the loads as they will be. If the change is small, it is only the part that may differ."""
        return self._merge(self.loads)

    @cached_property
    def stored(self) -> Dataset:
        """What the graph holds now. If the change is small, it is only the part that may differ."""
        return self._narrowed.stored if self._narrowed else self._store.read_dataset()

    def plan(self) -> Update:
        """Return the update that makes the store hold these loads, with the user's edits."""
        if self._narrowed and (update := self._plan_narrowly(self._narrowed)):
            return update
        self.widen()
        merged = self.merged.dataset
        earlier = self.stored if self._is_unedited() else self._merged_before.dataset
        graph = self._add_own_properties(self.stored, merged)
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
        erases = self._erased is not None
        return Update(IndexedGraph.of(dataset), patch, self.loads, self._select_added_rows(), history, erases)

    def _plan_narrowly(self, narrowed: NarrowedChange) -> Update | None:
        """Plan from the rows in the scope, or return None if a user's edits may bear on the outcome."""
        is_unedited = self._is_unedited()
        if narrowed.touches(self._history.hidden_edits):
            return None
        if not is_unedited and self._merged_before.dataset != narrowed.stored:
            return None
        merged = self.merged.dataset
        patch = Patch.between(narrowed.stored, merged, self._find_successors(narrowed.stored, merged))
        # Whether a node stays then depends on relationships outside the scope, and those may have been edited.
        if not is_unedited and not self._only_adds(patch):
            return None
        graph = narrowed.graph.apply(patch)
        history = History(self._last_number, graph.fingerprint if is_unedited else "", self._history.hidden_edits)
        return Update(graph, patch, self.loads, self._select_added_rows(), history)

    def _name_rows(self, rows: Dataset) -> str:
        name = make_file_name()
        self._rows[name] = rows
        self._drop_computed()
        return name

    def _drop_computed(self) -> None:
        for name in ("_narrowed", "merged", "_merged_before", "stored"):
            vars(self).pop(name, None)

    @cached_property
    def _narrowed(self) -> NarrowedChange | None:
        if self._is_widened or not self._stored_loads or not self.loads:
            return None
        return narrow_change(self._store, self._select_added_rows(), self.read_rows(self._list_dropped_rows()))

    @cached_property
    def _merged_before(self) -> Merged:
        return self._merge(self._stored_loads)

    def _merge(self, loads: list[Load]) -> Merged:
        ranks = _rank_rows(loads)
        if self._narrowed:
            return self._narrowed.merge(list(ranks), list(ranks.values()))
        return merge_stacked(self.stack(list(ranks)), list(ranks.values()), Surroundings())

    def _select_added_rows(self) -> dict[str, Dataset]:
        stored = _rank_rows(self._stored_loads)
        return {load.rows: self._rows[load.rows] for load in self.loads if load.rows not in stored}

    def _list_dropped_rows(self) -> list[str]:
        return list(_rank_rows(self._stored_loads).keys() - _rank_rows(self.loads).keys())

    def _is_unedited(self) -> bool:
        graph = self._store.read_graph()
        return graph.rows > 0 and graph.fingerprint == self._history.merged_version

    def _only_adds(self, patch: Patch) -> bool:
        return not self._list_dropped_rows() and not any(change.removed.height for _, change in patch.list_changes())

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
        candidates = self.merged.successors
        gone = {node: earlier[node].join(merged[node], on=node.key, how="anti")[node.key] for node in candidates}
        if not any(map(len, gone.values())):
            return {}
        undone = self._merged_before.successors if self._list_dropped_rows() else {}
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
        successors = self.merged.successors.get(node)
        return keys if successors is None else keys.to_frame("key").select(successor("key", successors)).to_series()


def _rank_rows(loads: list[Load]) -> dict[str, int]:
    """Return the rank of the loads' rows, by name and in order."""
    return {load.rows: load.rank for load in loads}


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
