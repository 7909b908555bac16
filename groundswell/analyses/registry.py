"""All declared analyses, and what follows from them together."""

import pkgutil
from importlib import import_module

from groundswell import analyses
from groundswell.analyses.declaration import Analysis
from groundswell.graph.schema import Column, Node, Table

# This module, and one that imports polars.
_NOT_DECLARATIONS = ("registry", "inputs")


def _discover() -> dict[str, Analysis]:
    modules = [
        import_module(f"{analyses.__name__}.{each.name}")
        for each in pkgutil.iter_modules(analyses.__path__)
        if each.name not in _NOT_DECLARATIONS
    ]
    declared = [module.ANALYSIS for module in modules if hasattr(module, "ANALYSIS")]
    return {analysis.name: analysis for analysis in sorted(declared, key=lambda analysis: analysis.order)}


def _collect_tables() -> dict[str, Table]:
    """Join the tables of all analyses by name, and add to each table of nodes the properties stored on them."""
    tables: dict[str, Table] = {}
    for analysis in ANALYSES.values():
        added = [Table.from_graph(node, *columns) for node, columns in analysis.properties.items()]
        for table in (*analysis.tables, *added):
            earlier = tables.get(table.name, table)
            columns = {column.name: column for column in (*earlier.columns, *table.columns)}
            tables[table.name] = Table(table.name, tuple(columns.values()), earlier.order_by)
    return tables


def list_computed_columns(node: Node) -> list[Column]:
    """Return the columns that analyses add to a loaded node's table, in the graph or in exports."""
    loaded = {column.name for column in node.columns}
    columns = TABLES[node.table].columns if node.table in TABLES else ()
    return [column for column in columns if column.name not in loaded]


ANALYSES = _discover()
LAYERS = tuple(analysis.layer for analysis in ANALYSES.values())
TABLES = _collect_tables()
