"""All that analyses store, and the names that this reserves."""

from groundswell.graph import features, model, predictions
from groundswell.graph.schema import Column, Node

LAYERS = (features.NETWORK, *predictions.LAYERS)


def computed_columns(node: Node) -> tuple[Column, ...]:
    """What analyses add to a loaded node's table, in the graph or in its export."""
    exported = {model.TWEET: features.TWEET_FEATURES, model.PETITION: features.PETITION_FEATURES}.get(node, ())
    return exported + tuple(
        column for layer in LAYERS for owner, columns in layer.properties if owner is node for column in columns
    )


def stored_names(node: Node) -> set[str]:
    """The names that are ours on a node. An imported column gives way to them."""
    return {*node.schema, *(column.name for column in computed_columns(node)), "user", "as_of"}
