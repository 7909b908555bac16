"""The part of the data that a change to the loads can alter. Merging just that gives what merging everything would."""

from dataclasses import dataclass
from typing import Protocol

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.indexed.graph import IndexedGraph
from groundswell.graph.indexed.rows import IndexedRows
from groundswell.graph.indexed.segment import Lookup
from groundswell.graph.merge.loose_ends import Surroundings
from groundswell.graph.merge.stacking import PART
from groundswell.graph.schema import End, GraphTable, Node, Relationship


class Searchable(Protocol):
    """Tables in which rows are found by key."""

    def find(self, lookup: Lookup, keys: pl.Series) -> pl.DataFrame:
        """Return the rows that have one of the keys."""


@dataclass(frozen=True)
class Scope:
    """Some nodes, and the relationships that go with some of them.

    Attributes:
        nodes: The keys of the nodes, for each type. They include the ends of all the relationships.
        owners: The keys of the tweets, users and updates whose relationships are included. One between two users is
            included only if both are.
    """

    nodes: dict[Node, pl.Series]
    owners: dict[Node, pl.Series]

    def select(self, source: Searchable) -> Dataset:
        """Return the rows that are in the scope."""
        tables: dict[GraphTable, pl.DataFrame] = {
            node: source.find(Lookup(node, node.key), keys) for node, keys in self.nodes.items()
        }
        tables |= {rel: find_owned(source, rel, self.owners) for rel in model.RELATIONSHIPS}
        return Dataset.of().with_tables(tables)

    def owns(self, rel: Relationship) -> pl.Expr:
        """Say whether each relationship of a type is in the scope."""
        end = model.OWNING_END[rel]
        is_owned = among(end, self.owners[rel.ends[end]])
        return is_owned & among("target", self.owners[model.USER]) if _is_between_users(rel) else is_owned


@dataclass(frozen=True)
class ScopeSurroundings(Surroundings):
    """What lies outside a scope.

    Attributes:
        scope: The scope.
        graph: The graph, which outside the scope is the merge of the loads.
        rows: The rows of the loads, and perhaps of others.
        parts: The numbers of the loads among those.
    """

    scope: Scope
    graph: IndexedGraph
    rows: IndexedRows
    parts: list[int]

    def list_nodes(self, node: Node) -> pl.Series:
        """Return the keys of the scope's nodes."""
        return self.scope.nodes[node]

    def keep_referred(self, node: Node, keys: pl.Series) -> pl.Series:
        """Return those of some keys that a relationship of the graph outside the scope refers to."""
        return self._keep_ends(self.graph, node, keys, pl.lit(True))

    def keep_ever_referred(self, node: Node, keys: pl.Series) -> pl.Series:
        """Return those of some keys that a relationship of a load outside the scope refers to."""
        return self._keep_ends(self.rows, node, keys, pl.col(PART).is_in(self.parts))

    def _keep_ends(self, source: Searchable, node: Node, keys: pl.Series, counts: pl.Expr) -> pl.Series:
        kept = [keys.clear()]
        for rel, end in list_ends(node) if len(keys) else []:
            found = source.find(Lookup(rel, end), keys)
            if found.height:
                kept.append(found.filter(counts, ~self.scope.owns(rel))[end])
        return pl.concat(kept).unique()


def list_ends(node: Node) -> list[tuple[Relationship, End]]:
    """Return each type of relationship with each of its ends at which a type of node stands."""
    return [(rel, end) for rel in model.RELATIONSHIPS for end, at in rel.ends.items() if at is node]


def find_owned(source: Searchable, rel: Relationship, owners: dict[Node, pl.Series]) -> pl.DataFrame:
    """Return the relationships of a type that go with some nodes, which are given as in `Scope.owners`."""
    end = model.OWNING_END[rel]
    found = source.find(Lookup(rel, end), owners[rel.ends[end]])
    return found.filter(among("target", owners[model.USER])) if found.height and _is_between_users(rel) else found


def _is_between_users(rel: Relationship) -> bool:
    return rel.source is model.USER and rel.target is model.USER
