"""The interaction, follow and hashtag networks, each with its features and a layout."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from groundswell.analytics.network.kernels.csr import Graph
from groundswell.analytics.network.layout import compute_layout
from groundswell.graph.schema import ENDS

NAMES = ("interaction", "follow", "hashtags")
# A user is labelled with the first of these that they have.
_LABEL_COLUMNS = ("screen_name", "label", "name", "id")
_LAYOUT_SCALE = 1000
_NO_COMMUNITY = -1


@dataclass(frozen=True)
class Drawing:
    """A network whose nodes have positions.

    Attributes:
        nodes: At least `id`, `label`, `x` and `y`.
        edges: At least `source`, `target` and `weight`.
        directed: Whether the edges have a direction.
    """

    nodes: pl.DataFrame
    edges: pl.DataFrame
    directed: bool


def select_network(tables: dict[str, pl.DataFrame], name: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Select a network from the result tables.

    Args:
        tables: The network analysis's tables, by name.
        name: One of `NAMES`.

    Returns:
        The nodes, with `id` and `label`, and the edges, with `source`, `target` and `weight`.
    """
    if name == "hashtags":
        hashtags = tables["hashtags"].rename({"name": "id"}).with_columns(label="#" + pl.col("id"))
        return hashtags, tables["hashtag_ties"]
    users = tables["users"]
    ties = tables["ties"]
    label = pl.coalesce(column for column in _LABEL_COLUMNS if column in users.columns)
    nodes = users.with_columns(label=label.cast(pl.String))
    if name == "follow":
        return nodes, ties.filter("follows").with_columns(weight=1.0).drop("follows", "first_at", "last_at")
    return nodes, ties.filter(pl.col("weight") > 0)


def lay_out(nodes: pl.DataFrame, edges: pl.DataFrame, *, directed: bool = True, seed: int = 0) -> Drawing:
    """Give the nodes positions by community, and keep only the edges among them.

    Args:
        nodes: At least `id` and `community`.
        edges: At least `source` and `target`.
        directed: Whether the edges have a direction. The layout ignores it.
        seed: The seed of the layout.
    """
    numbers = nodes.select("id").with_row_index("number")
    numbered = edges
    for end in ENDS:
        numbered = numbered.join(numbers.rename({"id": end, "number": f"_{end}"}), on=end, maintain_order="left")
    graph = Graph(nodes.height, numbered["_source"].to_numpy(), numbered["_target"].to_numpy())
    communities = nodes["community"].fill_null(_NO_COMMUNITY).to_numpy()
    positions = compute_layout(graph.undirected, communities, seed)
    x, y = np.round(positions.T * _LAYOUT_SCALE, 1)
    return Drawing(nodes.with_columns(x=x, y=y), numbered.select(edges.columns), directed)
