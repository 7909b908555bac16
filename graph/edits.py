"""A user's own edits: finding them as the difference between the merged loads and the graph, and making them again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import polars as pl

from groundswell.graph import model
from groundswell.graph.changes import AFTER, NodeChange, RelationshipChange, pair_events, subtract_rows
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.dtypes import TEXT
from groundswell.graph.merge.edges import REPEAT, number_repeats, successor
from groundswell.graph.schema import ENDS, GraphTable, Node, Relationship

Successors = dict[Node, pl.DataFrame]
_NO_CELLS = pl.DataFrame(schema={"key": TEXT, "column": TEXT})
# What a deleted interaction is recognised by, whether or not its ends were given by handle.
_EVENT_COLUMNS = [*ENDS, "at", "kind", "weight"]


@dataclass(frozen=True)
class Edits:
    """What a user has changed in the tables of the graph model.

    Attributes:
        added: For each table, the keys of the nodes that they made, or the rows of the relationships.
        deleted: The same for what they deleted. A relationship that they changed was deleted and added.
        cells: For each table of nodes, the `key` and `column` of each value that they set or removed.
    """

    added: dict[GraphTable, pl.DataFrame]
    deleted: dict[GraphTable, pl.DataFrame]
    cells: dict[Node, pl.DataFrame]

    @classmethod
    def from_tables(cls, tables: dict[str, pl.DataFrame]) -> Self:
        """Return the edits that `to_tables` was called on. With no tables, there are none."""
        empty = {table: _select_identity(pl.DataFrame(schema=table.schema), table) for table in model.TABLES}
        return cls(
            {table: tables.get(f"added/{table.table}", empty[table]) for table in model.TABLES},
            {table: tables.get(f"deleted/{table.table}", empty[table]) for table in model.TABLES},
            {node: tables.get(f"cells/{node.table}", _NO_CELLS) for node in model.NODES},
        )

    def to_tables(self) -> dict[str, pl.DataFrame]:
        """Return the frames that have rows, by name."""
        kinds = vars(self).items()
        return {
            f"{kind}/{table.table}": rows for kind, frames in kinds for table, rows in frames.items() if rows.height
        }


def find_edits(merged: Dataset, graph: Dataset, hidden: Edits) -> Edits:
    """Return all of a user's edits.

    Args:
        merged: The merge of the loads.
        graph: What the graph holds.
        hidden: The edits that a comparison of those two can't show, from `find_hidden_edits`.
    """
    if merged is graph and not hidden.to_tables():
        return hidden
    edits = Edits({}, {}, {})
    for node in model.NODES:
        change = NodeChange.between(node, merged[node], graph[node])
        keys = graph[node][node.key]
        edits.added[node] = _unite(change.new.select(node.key), hidden.added[node].filter(among(node.key, keys)))
        edits.deleted[node] = _unite(change.removed.select(node.key), hidden.deleted[node])
        edits.cells[node] = _unite(change.list_changed_cells(), hidden.cells[node].filter(among("key", keys)))
    for rel in model.RELATIONSHIPS:
        difference = RelationshipChange.between(rel, merged[rel], graph[rel])
        if rel.repeats:
            # An event that is both the user's and a load's counts as deleted and added.
            shared = _intersect(hidden.added[rel], graph[rel], rel)
            edits.added[rel] = pl.concat([difference.new, shared])
            edits.deleted[rel] = pl.concat([difference.removed, shared])
        else:
            edits.added[rel] = _unite(difference.new, graph[rel].join(hidden.added[rel], on=list(ENDS), how="semi"))
            edits.deleted[rel] = difference.removed
    return edits


def find_hidden_edits(merged: Dataset, graph: Dataset, edits: Edits) -> Edits:
    """Return the edits that a later comparison would miss, because the loads now happen to agree with them.

    These are the things and values that both a user and a load made, and deleted nodes that a new tie brought back.

    Args:
        merged: The merge of the loads.
        graph: That with the edits made.
        edits: The edits.
    """
    hidden = Edits.from_tables({})
    if not edits.to_tables():
        return hidden
    for node in model.NODES:
        is_loaded = among(node.key, merged[node][node.key])
        hidden.added[node] = edits.added[node].filter(is_loaded)
        hidden.deleted[node] = edits.deleted[node].filter(is_loaded, among(node.key, graph[node][node.key]))
        cells = edits.cells[node].filter(among("key", merged[node][node.key]))
        if cells.height:
            edited = (rows[node].filter(among(node.key, cells["key"])) for rows in (merged, graph))
            evident = NodeChange.between(node, *edited).list_changed_cells()
            hidden.cells[node] = cells.select("key", "column").join(evident, on=["key", "column"], how="anti")
    for rel in model.RELATIONSHIPS:
        if rel.repeats:
            hidden.added[rel] = _intersect(_intersect(edits.added[rel], edits.deleted[rel], rel), merged[rel], rel)
        else:
            hidden.added[rel] = edits.added[rel].join(merged[rel], on=list(ENDS), how="semi")
    return hidden


def move_edits(edits: Edits, graph: Dataset, successors: Successors) -> Edits:
    """Return the edits with those of nodes that give way moved to their successors.

    Args:
        edits: The edits.
        graph: What the graph holds.
        successors: For some types of node, each `old` key with its `new` one.

    Returns:
        Edits whose cells also have the key of the `origin` that holds the value now.
    """
    moved = Edits(dict(edits.added), dict(edits.deleted), {})
    for node in model.NODES:
        cells = edits.cells[node].with_columns(origin="key")
        if node in successors:
            moved.added[node] = edits.added[node].with_columns(successor(node.key, successors[node])).unique()
            cells = cells.with_columns(new_key=successor("key", successors[node]))
            cells = cells.sort(pl.col("new_key") != pl.col("key"), "key")
            # A value stays where it is if the successor has one of the user's already.
            is_free = pl.struct("new_key", "column").is_first_distinct()
            cells = cells.select("column", "origin", key=pl.when(is_free).then("new_key").otherwise("key"))
        moved.cells[node] = cells
    for rel in model.RELATIONSHIPS:
        moved.added[rel] = follow_successors(edits.added[rel], rel, successors)
        deleted = follow_successors(edits.deleted[rel], rel, successors)
        moved.deleted[rel] = deleted if rel.repeats else deleted.join(graph[rel], on=list(ENDS), how="anti")
    return moved


def follow_events(edits: Edits, earlier: pl.DataFrame, merged: pl.DataFrame) -> Edits:
    """Return the edits as they apply to a new merge's interactions, so that no event counts twice.

    A deletion or change passes to the row that takes its row's place. An added row and an equal new one are one event.

    Args:
        edits: The edits.
        earlier: The interactions of the earlier merge, with the successors of their ends.
        merged: Those of the new merge.
    """
    rel = model.INTERACTED
    added = edits.added[rel]
    deleted = edits.deleted[rel]
    if added.is_empty() and deleted.is_empty():
        return edits
    new = subtract_rows(merged, earlier.select(_EVENT_COLUMNS), rel)
    gone = subtract_rows(earlier, merged.select(_EVENT_COLUMNS), rel)
    added_again = _intersect(added, new, rel)
    pairs = _intersect(pair_events(gone, subtract_rows(new, added.select(_EVENT_COLUMNS), rel)), deleted, rel)
    replacements = pairs.select(*ENDS, **{column.name: column.name + AFTER for column in rel.columns})
    return Edits(edits.added, edits.deleted | {rel: pl.concat([deleted, replacements, added_again])}, edits.cells)


def follow_successors(frame: pl.DataFrame, rel: Relationship, successors: Successors) -> pl.DataFrame:
    """Return relationships with each end that has a successor replaced by it."""
    return frame.with_columns(successor(end, successors[node]) for end, node in rel.ends.items() if node in successors)


def drop_deletions(edits: Edits, named: Callable[[Node], pl.Series]) -> Edits:
    """Return the edits without the deletions of some nodes, of their relationships, and of those between such nodes.

    Args:
        edits: The edits.
        named: Gives the keys of those nodes.
    """
    keys = {node: named(node) for node in model.NODES}
    deleted: dict[GraphTable, pl.DataFrame] = {}
    restored = {}
    for node in model.NODES:
        deleted[node] = edits.deleted[node].filter(~among(node.key, keys[node]))
        restored[node] = edits.deleted[node].filter(among(node.key, keys[node]))[node.key]
    for rel in model.RELATIONSHIPS:
        is_between = pl.all_horizontal(among(end, keys[node]) for end, node in rel.ends.items())
        has_restored_end = pl.any_horizontal(among(end, restored[node]) for end, node in rel.ends.items())
        # Where the user has added a relationship too, the two are one that they changed.
        changed = edits.deleted[rel].join(edits.added[rel], on=list(ENDS), how="semi")
        others = edits.deleted[rel].join(edits.added[rel], on=list(ENDS), how="anti")
        deleted[rel] = pl.concat([changed, others.filter(~is_between & ~has_restored_end)])
    return Edits(edits.added, deleted, edits.cells)


def apply_edits(merged: Dataset, edits: Edits, graph: Dataset) -> Dataset:
    """Make a user's edits on a new merge of the loads.

    A deleted node stays deleted unless a load gives it a new relationship. A node that no load has any more stays if
    the user gave it a value or a relationship.

    Args:
        merged: The merge.
        edits: The edits, from `move_edits`.
        graph: What the graph holds now, and so the user's values.
    """
    if not edits.to_tables():
        return merged
    relationships: dict[Any, pl.DataFrame] = {
        rel: _edit_relationships(merged, edits, rel) for rel in model.RELATIONSHIPS
    }
    dataset = merged.with_tables(relationships)
    nodes = {}
    for node in model.NODES:
        own_keys = edits.added[node][node.key]
        needed = pl.concat([dataset.referred(node), own_keys]).unique().to_frame(node.key)
        frame = merged[node].join(edits.deleted[node], on=node.key, how="anti")
        revived = merged[node].join(edits.deleted[node], on=node.key, how="semi").join(needed, on=node.key, how="semi")
        bare = needed.join(merged[node], on=node.key, how="anti")
        nodes[node] = keep_cells(
            pl.concat([frame, revived, bare], how="diagonal"), node, edits.cells[node], graph[node]
        )
    return dataset.with_tables(nodes)


def keep_cells(frame: pl.DataFrame, node: Node, cells: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    """Put a user's values into a table of nodes, adding rows and columns where they are needed.

    Args:
        frame: The table.
        node: The type of node.
        cells: The `key` and `column` of each value, and the key of its `origin`.
        stored: The table that has the values.
    """
    for (column,), group in cells.group_by("column"):
        if column not in stored.columns:
            continue
        dtype = frame.schema.get(column, stored.schema[column])
        values = group.join(stored.select(origin=node.key, _value=column), on="origin")
        values = values.select(pl.col("key").alias(node.key), pl.col("_value").alias(column))
        missing = values.drop_nulls().join(frame, on=node.key, how="anti").select(node.key)
        frame = pl.concat([frame, missing.with_columns(pl.lit(None, dtype).alias(column))], how="diagonal")
        frame = frame.update(values.cast({column: dtype}, strict=False), on=node.key, include_nulls=True)
    return frame


def _edit_relationships(merged: Dataset, edits: Edits, rel: Relationship) -> pl.DataFrame:
    added = edits.added[rel]
    if rel.repeats:
        return pl.concat([subtract_rows(merged[rel], edits.deleted[rel].select(_EVENT_COLUMNS), rel), added])
    overruled = pl.concat([edits.deleted[rel], added])
    return pl.concat([merged[rel].join(overruled, on=list(ENDS), how="anti"), added.unique(ENDS)])


def _intersect(rows: pl.DataFrame, other: pl.DataFrame, rel: Relationship) -> pl.DataFrame:
    """Return the interactions that `other` has too. Each of its rows matches one."""
    if rows.is_empty() or other.is_empty():
        return rows.clear()
    rows, other = (number_repeats(frame, rel, _EVENT_COLUMNS) for frame in (rows, other))
    return rows.join(other, on=[*_EVENT_COLUMNS, REPEAT], how="semi", nulls_equal=True).drop(REPEAT)


def _select_identity(frame: pl.DataFrame, table: GraphTable) -> pl.DataFrame:
    return frame.select(table.key) if isinstance(table, Node) else frame


def _unite(*frames: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(frames).unique()
