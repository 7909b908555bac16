"""Bringing the loads of format 1 up to date. It didn't keep their rows, so what the graph holds counts as theirs."""

from dataclasses import replace
from typing import Any

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import among
from groundswell.graph.dtypes import TEXT
from groundswell.graph.edits import Edits
from groundswell.graph.indexed.graph import IndexedGraph
from groundswell.graph.neo import load_records
from groundswell.graph.neo.connection import Connection
from groundswell.graph.neo.files import write_files
from groundswell.graph.neo.meta import read_meta
from groundswell.graph.packing import make_file_name, pack_dataset
from groundswell.graph.schema import GraphTable, Node
from groundswell.graph.store import History


def needs_migration(meta: dict[str, Any]) -> bool:
    """Say whether a graph with this meta node has loads of format 1 that keep no rows yet."""
    return load_records.EXTRA_COLUMNS in meta and load_records.LAST_LOAD not in meta


def migrate_loads(connection: Connection, stored: IndexedGraph) -> None:
    """Keep what the graph holds as the rows of its loads. Until the last transaction, nothing that was there changes.

    Args:
        connection: The database.
        stored: What it holds.
    """
    meta = read_meta(connection)
    graph = stored.to_dataset()
    # Format 1 noted the nodes that were there before its first load. They stay the user's.
    found = {node: pl.Series(node.key, meta.get(_name_found(node), []), TEXT) for node in model.NODES}
    tables: dict[GraphTable, pl.DataFrame] = {}
    own = Edits.from_tables({})
    for node in model.NODES:
        tables[node] = graph[node].filter(~among(node.key, found[node]))
        own.added[node] = found[node].to_frame()
    for rel in model.RELATIONSHIPS:
        tables[rel] = graph[rel].filter(~pl.all_horizontal(among(end, found[node]) for end, node in rel.ends.items()))

    name = make_file_name()
    loads = [replace(load, rank=1, rows=name) for load in load_records.read_loads(connection)]
    values, files = load_records.encode_history(History(len(loads), hidden_edits=own), stored.schemas)
    write_files(connection, files | {name: pack_dataset(graph.with_tables(tables))})
    load_records.commit_loads(connection, [], loads, values | dict.fromkeys(map(_name_found, model.NODES)))


def _name_found(node: Node) -> str:
    return f"found_{node.table}"
