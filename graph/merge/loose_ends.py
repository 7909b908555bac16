"""The last step of a merge: removing the nodes that nothing refers to any more, and adding those that are missing."""

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.keys import subtract_keys
from groundswell.graph.schema import Node


class Surroundings:
    """What lies outside the rows that are merged. In a merge of all the rows, that is nothing."""

    def list_nodes(self, node: Node) -> pl.Series:
        """Return the keys of the nodes that the merge decides on, and that relationships outside may refer to."""
        return pl.Series(dtype=pl.String)

    def keep_referred(self, node: Node, keys: pl.Series) -> pl.Series:
        """Return those of some keys that a merged relationship outside refers to."""
        return keys.clear()

    def keep_ever_referred(self, node: Node, keys: pl.Series) -> pl.Series:
        """Return those of some keys that a load's relationship outside refers to, even if the merge removes it."""
        return keys.clear()


def drop_orphans(dataset: Dataset, before_merge: Dataset, surroundings: Surroundings) -> Dataset:
    """Remove the hashtags, links and bare handles whose last relationship the merge removed.

    Args:
        dataset: The merged data.
        before_merge: The rows that were merged.
        surroundings: What lies outside those.
    """
    tables = {}
    for node in (model.HASHTAG, model.LINK, model.USER):
        frame = dataset[node]
        removable = _select_bare_handles(frame) if node is model.USER else frame
        if removable.is_empty():
            continue
        unconnected = removable.filter(~among(node.key, dataset.referred(node)))
        if unconnected.is_empty():
            continue
        keys = unconnected[node.key]
        once_referred = pl.concat([before_merge.referred(node), surroundings.keep_ever_referred(node, keys)])
        is_orphan = among(node.key, once_referred) & ~among(node.key, surroundings.keep_referred(node, keys))
        tables[node] = frame.filter(~among(node.key, unconnected.filter(is_orphan)[node.key]))
    return dataset.with_tables(tables)


def add_missing_nodes(dataset: Dataset, surroundings: Surroundings) -> Dataset:
    """Add a node for each end of a relationship that has none, and keep each hashtag and link once.

    Args:
        dataset: The merged data.
        surroundings: What lies outside it.
    """
    tables = {}
    for node in model.NODES:
        has_only_key = dataset[node].width == 1
        known = dataset[node].unique() if has_only_key else dataset[node]
        missing = subtract_keys(dataset.referred(node), known[node.key]).unique()
        unplaced = subtract_keys(subtract_keys(surroundings.list_nodes(node), known[node.key]), missing)
        added = pl.concat([missing, surroundings.keep_referred(node, unplaced)]).to_frame(node.key)
        if node is model.USER:
            added = added.with_columns(screen_name=pl.col("id").str.extract(f"^{model.HANDLE}(.+)"))
        tables[node] = pl.concat([known, added], how="diagonal") if added.height else known
    return dataset.with_tables(tables)


def _select_bare_handles(users: pl.DataFrame) -> pl.DataFrame:
    """Return the users of whom only a handle is known."""
    has_no_profile = pl.all_horizontal(pl.exclude("id", "screen_name", "handle").is_null())
    return users.filter(pl.col("id").str.starts_with(model.HANDLE), has_no_profile)
