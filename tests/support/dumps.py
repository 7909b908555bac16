"""Reading back what Neo4j holds, past any cache and any recovery."""

from pathlib import Path

from groundswell.graph.neo.files import read_files
from groundswell.graph.neo.load_records import read_extras
from groundswell.graph.neo.read import read_graph
from groundswell.graph.packing import unpack_tables


def fetch(opened, cypher, **parameters):
    """Return a query's rows as lists."""
    return [record.values() for record in opened.session.database.connect().read(cypher, **parameters)]


def read_stored(opened):
    """Return the dataset as the product reads it from Neo4j."""
    connection = opened.session.database.connect()
    return read_graph(connection, read_extras(connection))


def dump_graph(opened):
    """Return every node and relationship but the records of loads, read without the product's reader."""
    nodes = fetch(
        opened,
        "MATCH (n) WHERE NOT n:GroundswellLoad|GroundswellFile|GroundswellMeta RETURN labels(n), "
        # Two computations differ in their time, and in nothing else.
        "CASE WHEN n:GroundswellAnalysis THEN n {.name, version: split(n.record, 'computed_at')[0]} "
        "ELSE properties(n) END",
    )
    edges = fetch(
        opened,
        "MATCH (a)-[r]->(b) RETURN coalesce(a.id, a.name), type(r), properties(r), coalesce(b.id, b.name, b.url)",
    )
    return {"nodes": _to_sorted_lines(nodes), "edges": _to_sorted_lines(edges)}


def read_all_text(opened):
    """Return all that the database holds as one text, with its files unpacked."""
    names = [name for (name,) in fetch(opened, "MATCH (f:GroundswellFile) RETURN DISTINCT f.file")]
    files = read_files(opened.session.database.connect(), names)
    tables = [frame.rows() for content in files.values() for frame in unpack_tables(content).values()]
    nodes = fetch(opened, "MATCH (n:!GroundswellFile) RETURN properties(n)")
    return str([nodes, fetch(opened, "MATCH ()-[r]->() RETURN properties(r)"), tables])


def read_all_bytes(folder):
    """Return the contents of every file under a folder, joined."""
    return b"".join(path.read_bytes() for path in Path(folder).rglob("*") if path.is_file())


def _to_sorted_lines(rows):
    """Return rows as texts that depend neither on the order of rows nor on that of properties."""
    return sorted(str([_sort_properties(value) for value in row]) for row in rows)


def _sort_properties(value):
    return sorted((name, str(item)) for name, item in value.items()) if isinstance(value, dict) else value
