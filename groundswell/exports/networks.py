"""The interaction, follow and hashtag networks, each with its features and a layout."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from groundswell.analytics.network.kernels.csr import Graph
from groundswell.analytics.network.layout import compute_layout
from groundswell.graph.schema import ENDS

NAMES = ("interaction", "follow", "hashtags")


@dataclass(frozen=True)
class Drawing:
    """Nodes with `id`, `label`, `x` and `y`, and edges with `source`, `target` and `weight`."""

    nodes: pl.DataFrame
    edges: pl.DataFrame
    directed: bool


def select_network(tables: dict[str, pl.DataFrame], name: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the nodes of one of `NAMES`, each with `id` and `label`, and its edges."""
    if name == "hashtags":
        return tables["hashtags"].rename({"name": "id"}).with_columns(label="#" + pl.col("id")), tables["hashtag_ties"]
    users = tables["users"]
    ties = tables["ties"]
    nodes = users.with_columns(
        label=pl.coalesce(column for column in ("screen_name", "label", "name", "id") if column in users.columns).cast(
            pl.String
        )
    )
    if name == "follow":
        return nodes, ties.filter("follows").with_columns(weight=1.0).drop("follows", "first_at", "last_at")
    return nodes, ties.filter(pl.col("weight") > 0)


def lay_out(nodes: pl.DataFrame, edges: pl.DataFrame, *, directed: bool = True, seed: int = 0) -> Drawing:
    """Give the nodes positions by community, and keep only the edges among them."""
    numbers = nodes.select("id").with_row_index("number")
    numbered = edges
    for end in ENDS:
        numbered = numbered.join(numbers.rename({"id": end, "number": f"_{end}"}), on=end, maintain_order="left")
    rows = Graph(nodes.height, numbered["_source"].to_numpy(), numbered["_target"].to_numpy()).undirected
    x, y = np.round(compute_layout(rows, nodes["community"].fill_null(-1).to_numpy(), seed).T * 1000, 1)
    return Drawing(nodes.with_columns(x=x, y=y), numbered.select(edges.columns), directed)
