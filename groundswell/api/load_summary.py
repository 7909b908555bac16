"""The summary of a load or an unload: what the files held, and what changed in the graph."""

from collections import Counter
from typing import Any

import polars as pl

from groundswell.exports.json_text import to_json_values
from groundswell.graph import model
from groundswell.graph.changes import BEFORE, NodeChange, Patch, RelationshipChange
from groundswell.graph.dataset import Dataset
from groundswell.graph.records import Load
from groundswell.graph.schema import ENDS
from groundswell.loaders.ledger import Ledger

_EXAMPLES = 5


def summarise_files(ledgers: list[Ledger]) -> dict[str, Any]:
    """Return the `files` that were read, with their `records` in all, and how many were `skipped` for each reason."""
    return {
        "files": [_summarise_file(ledger) for ledger in ledgers],
        "records": sum(ledger.records for ledger in ledgers),
        "skipped": dict(Counter(reason for ledger in ledgers for _, reason in ledger.left_out)),
    }


def summarise_patch(patch: Patch) -> dict[str, Any]:
    """Return the counts of `nodes` and `edges`, and the number of `changed_values` with `examples` of those."""
    nodes = {node.label: _count_nodes(change) for node, change in patch.nodes.items()}
    edges = {rel.type: _count_relationships(change) for rel, change in patch.relationships.items()}
    changed_values = 0
    examples = []
    for change in patch.nodes.values():
        for name, rows in _list_replaced_values(change).items():
            changed_values += rows.height
            key, before, after = rows.bottom_k(1, by=change.node.key).row(0)
            examples.append({"label": change.node.label, "id": key, "property": name, "before": before, "after": after})
    return {
        "nodes": {label: counts for label, counts in nodes.items() if any(counts.values())},
        "edges": {kind: counts for kind, counts in edges.items() if any(counts.values())},
        "changed_values": changed_values,
        "examples": to_json_values(examples[:_EXAMPLES]),
    }


def name_loads(loads: list[Load]) -> list[dict[str, Any]]:
    """Return the `number` and `file` of each load."""
    return [{"number": load.number, "file": load.file} for load in sorted(loads, key=lambda load: load.number)]


def count_known_users(files: list[Dataset], graph: Dataset) -> int:
    """Count the users whom some files name, by id or handle, and whom the graph has already."""
    if graph.users.is_empty() or not files:
        return 0
    named = pl.concat(rows.named_keys(model.USER) for rows in files).implode()
    is_named = pl.col("id").is_in(named) | (model.HANDLE + pl.col("handle")).is_in(named)
    return graph.users.filter(is_named).height


def _summarise_file(ledger: Ledger) -> dict[str, Any]:
    return {
        "file": ledger.file,
        "format": ledger.format,
        "records": ledger.records,
        "skipped": dict(Counter(reason for _, reason in ledger.left_out)),
        "columns": ledger.columns,
        "notes": [note.replace("{n}", f"{times:,}") for note, times in ledger.notes.items()],
    }


def _count_nodes(change: NodeChange) -> dict[str, int]:
    return {"new": change.new.height, "updated": change.matched.height, "removed": change.removed.height}


def _count_relationships(change: RelationshipChange) -> dict[str, int]:
    # A relationship that changed was removed and made anew.
    removed = change.removed.height
    updated = min(change.new.join(change.removed, on=list(ENDS), how="semi").height, removed) if removed else 0
    return {"new": change.new.height - updated, "updated": updated, "removed": removed - updated}


def _list_replaced_values(change: NodeChange) -> dict[str, pl.DataFrame]:
    """Return for each property the key, and the earlier and later value, of the nodes in which another replaced it."""
    bookkeeping = {column.name for column in change.node.columns if column.internal or column is model.OBSERVED_AT}
    replaced = {}
    for name, dtype in change.after.drop(change.node.key, *bookkeeping).schema.items():
        rows = change.matched.select(change.node.key, name + BEFORE, name).drop_nulls(name + BEFORE)
        rows = rows.filter(pl.col(name + BEFORE).cast(dtype, strict=False).ne_missing(pl.col(name)))
        if rows.height:
            replaced[name] = rows
    return replaced
