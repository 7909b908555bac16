"""Creating and deleting relationships. One that a user has given a property of their own is never lost."""

import polars as pl

from groundswell.graph.changes import AFTER, RelationshipChange, pair_events, subtract_rows
from groundswell.graph.dtypes import FLAG, INTEGER
from groundswell.graph.edits import Successors, follow_successors
from groundswell.graph.neo.batches import (
    UNWIND_ROWS,
    format_map,
    format_match,
    format_parameter,
    format_value,
    send_batches,
    split_nodes,
    split_relationships,
    without_empty_columns,
)
from groundswell.graph.neo.connection import Connection
from groundswell.graph.neo.read import INTERNAL, MARK, Marks, build_frame, format_mark, format_property_lists
from groundswell.graph.schema import ENDS, Relationship

# The column that says whether a relationship has a property of a user's own.
_IS_ANNOTATED = "_is_annotated"


def write_relationships(
    connection: Connection,
    change: RelationshipChange,
    marks: Marks,
    successors: Successors,
    *,
    resumes: bool = False,
    erases: bool = False,
) -> bool:
    """Create a change's new relationships, and then delete its old ones.

    Args:
        connection: The database.
        change: The change. The nodes of both its states are there.
        marks: The tables whose rows carry an analysis's name.
        successors: The nodes that give way to others.
        resumes: Whether part of the change may have been written already.
        erases: Whether a user's own properties go too, where no new relationship can take them.

    Returns:
        False if a relationship had to stay for the sake of such properties.
    """
    rel = change.relationship
    new = change.new
    if change.removed.is_empty() and not resumes:
        _create(connection, rel, new, marks)
        return True
    present = _read_between(connection, rel, pl.concat([new, change.removed]) if resumes else change.removed, marks)
    if resumes:
        new = _intersect(subtract_rows(change.after, present.select(new.columns), rel), new)
    # Of equal rows, those that come first are the ones to stay.
    present = present.sort(_IS_ANNOTATED, descending=True)
    outdated = _intersect(subtract_rows(present, change.after, rel), change.removed)

    _create(connection, rel, new, marks)
    annotated = follow_successors(outdated, rel, successors)
    if rel.repeats and outdated[_IS_ANNOTATED].any():
        annotated = pair_events(annotated, change.new)
    annotated = annotated.filter(_IS_ANNOTATED)
    copied = _copy_annotations(connection, rel, annotated, outdated[INTERNAL], marks)
    can_go = pl.lit(erases) | ~pl.col(_IS_ANNOTATED) | pl.col(INTERNAL).is_in(copied)
    deleted = outdated.filter(can_go)
    _delete(connection, rel, deleted)
    return deleted.height == outdated.height


def update_relationships(connection: Connection, change: RelationshipChange, marks: Marks) -> RelationshipChange:
    """Set the properties of an analysis's relationships that stay between the same ends, and return the other changes.

    Args:
        connection: The database.
        change: The change, of a type of relationship that doesn't repeat.
        marks: The tables whose rows carry the analysis's name.
    """
    rel = change.relationship
    ends = list(ENDS)
    single = change.before.unique(ENDS, keep="none")
    frame = change.after.join(single, on=ends, how="semi").sort(ENDS)
    properties = format_map({name: format_value(frame, name) for name in frame.columns if name not in ENDS})
    match = f"MATCH (a)-[r:{rel.type}]->(b) WHERE {format_mark('r', rel, marks)}"
    connection.register_names(keys=[column.name for column in rel.columns])
    query = f"{_format_ends(rel, marks)} {match} SET r += {properties}"
    send_batches(connection, query, f"{rel.type} properties", split_nodes(frame))
    return RelationshipChange(rel, *(rows.join(frame, on=ends, how="anti") for rows in (change.before, change.after)))


def _intersect(rows: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
    return rows.join(other, on=other.columns, how="semi", nulls_equal=True)


def _format_ends(rel: Relationship, marks: Marks) -> str:
    """Return the clauses that find `a` and `b` for each row of a frame that starts with `source` and `target`."""
    source = format_match("a", rel.source, "$c0[i]", marks)
    target = format_match("b", rel.target, "$c1[i]", marks)
    # Without the WITH, Neo4j may expand from one end past all its relationships instead of finding both by index.
    return f"{UNWIND_ROWS} {source} {target} WITH a, b, i SKIP 0"


def _list_our_properties(rel: Relationship) -> list[str]:
    return [MARK, *(column.name for column in rel.columns)]


def _read_between(connection: Connection, rel: Relationship, rows: pl.DataFrame, marks: Marks) -> pl.DataFrame:
    """Read the stored relationships that have the ends of some rows, with their internal ids and `_IS_ANNOTATED`."""
    properties = {column.name: column.dtype for column in rel.columns}
    schema = rel.schema | {INTERNAL: INTEGER, _IS_ANNOTATED: FLAG}
    lists = [
        *format_property_lists(properties),
        "[x IN all | id(x)]",
        "[x IN all | any(key IN keys(x) WHERE NOT key IN $ours)]",
    ]
    query = (
        f"{_format_ends(rel, marks)} MATCH (a)-[r:{rel.type}]->(b) WHERE {format_mark('r', rel, marks)} "
        "WITH collect($c0[i]) AS sources, collect($c1[i]) AS targets, collect(r) AS all "
        f"RETURN sources, targets, {', '.join(lists)}"
    )
    pairs = [[rows.select(ENDS).unique()]]
    records = send_batches(
        connection, query, f"Finding {rel.type} relationships", pairs, ours=_list_our_properties(rel)
    )
    return pl.concat([pl.DataFrame(schema=schema), *(build_frame(record, schema, rel.type) for record in records)])


def _create(connection: Connection, rel: Relationship, frame: pl.DataFrame, marks: Marks) -> None:
    """Create a relationship for each row whose ends are both stored."""
    if frame.is_empty():
        return
    frame = without_empty_columns(frame).select(*ENDS, pl.exclude(ENDS)).sort(ENDS)
    properties = {name: format_value(frame, name) for name in frame.columns if name not in ENDS}
    if rel in marks:
        properties[MARK] = f"'{marks[rel]}'"
    connection.register_names(types=[rel.type], keys=properties)
    # Where a user's nodes share a key, one of them gets the relationship.
    one_pair = "WITH i, head(collect(a)) AS a, head(collect(b)) AS b"
    query = f"{_format_ends(rel, marks)} {one_pair} CREATE (a)-[:{rel.type} {format_map(properties)}]->(b)"
    send_batches(connection, query, f"{rel.type} relationships", split_relationships(frame))


def _copy_annotations(
    connection: Connection, rel: Relationship, annotated: pl.DataFrame, outdated_ids: pl.Series, marks: Marks
) -> list[int]:
    """Copy a user's own properties to the relationships that take others' places, and return those others' ids.

    `annotated` has the internal id of each outdated relationship, with the ends that its replacement would have,
    and for an interaction with its replacement's time.
    """
    if annotated.is_empty():
        return []
    frame = annotated.select(*ENDS, INTERNAL)
    same_time = ""
    if rel.repeats:
        frame = frame.with_columns(at=annotated["at" + AFTER])
        time = format_parameter(frame, "at")
        same_time = f"AND coalesce(r.at.epochMillis = {time}, r.at IS NULL AND {time} IS NULL)"
    query = (
        f"{_format_ends(rel, marks)} MATCH ()-[old:{rel.type}]->() WHERE id(old) = {format_parameter(frame, INTERNAL)} "
        f"MATCH (a)-[r:{rel.type}]->(b) WHERE {format_mark('r', rel, marks)} AND NOT id(r) IN $outdated {same_time} "
        "WITH old, head(collect(r)) AS new "
        "FOREACH (key IN [key IN keys(old) WHERE NOT key IN $ours] | SET new[key] = coalesce(new[key], old[key])) "
        "WITH old WHERE all(key IN keys(old) WHERE key IN $ours OR new[key] = old[key]) RETURN id(old)"
    )
    more = {"ours": _list_our_properties(rel), "outdated": outdated_ids.to_list()}
    return [record.value() for record in send_batches(connection, query, "Your additions", [[frame]], **more)]


def _delete(connection: Connection, rel: Relationship, rows: pl.DataFrame) -> None:
    """Delete relationships by their internal ids, if they still have the ends that were read."""
    frame = rows.select(*ENDS, INTERNAL).sort(INTERNAL)
    query = (
        f"{UNWIND_ROWS} MATCH (a)-[r]->(b) WHERE id(r) = $c2[i] AND type(r) = '{rel.type}' "
        f"AND a.{rel.source.key} = $c0[i] AND b.{rel.target.key} = $c1[i] DELETE r"
    )
    send_batches(connection, query, f"Old {rel.type} relationships", [[frame]])
