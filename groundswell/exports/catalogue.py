"""The exported tables, with the meaning of each column."""

import polars as pl

from groundswell.graph import features, model, predictions
from groundswell.graph.dtypes import TYPE_NAMES
from groundswell.graph.layers import computed_columns
from groundswell.graph.schema import Column, Node, Relationship

_USER_ID = Column("id", "text", "The user's id")
_TWEET_ID = Column("id", "text", "The tweet's id")
_SCREEN_NAME = model.USER.columns[1]
_INTERVAL = (Column("low", "number", "Lower end of its 95% interval"), Column("high", "number", "Upper end"))
_FEATURES = Column("features", "text", "Which features the model had")
_FEELING = (
    Column("tweets", "integer", "Tweets that count towards it"),
    *predictions.FEELING,
    Column("socsent", "number", "The plain factorisation's positive share, for comparison: it varies much by seed"),
)


def _of_node(node: Node) -> tuple[Column, ...]:
    return tuple(column for column in node.columns if column.name not in model.INTERNAL_COLUMNS) + computed_columns(
        node
    )


def _of_relationship(rel: Relationship) -> tuple[Column, ...]:
    ends = (
        Column(name, node.columns[0].type, f"The {name}'s id")
        for name, node in zip(rel.names, rel.ends.values(), strict=True)
    )
    return (*ends, *rel.columns)


TABLES: dict[str, tuple[Column, ...]] = {
    **{
        node.table: _of_node(node)
        for node in (model.USER, model.TWEET, model.HASHTAG, features.COMMUNITY, model.PETITION)
    },
    "ties": features.TIES,
    "suggestions": features.SUGGESTIONS,
    "hashtag_ties": features.HASHTAG_TIES,
    "panel": (
        Column("as_of", "time", "The row uses only what happened before this"),
        _USER_ID,
        *features.USER_FEATURES,
    ),
    **{node.table: node.columns for layer in predictions.LAYERS for node in layer.nodes},
    **{rel.table: _of_relationship(rel) for layer in predictions.LAYERS for rel in layer.relationships},
    "churn": (_USER_ID, _SCREEN_NAME, *predictions.CHURN_FEATURES),
    "scores": (_TWEET_ID, *predictions.SCORES),
    "schemes": (
        Column("scheme", "text", "Which groups of features the SVM had"),
        Column("accounts", "text", "`all` or `verified`"),
        Column("accuracy", "number", "On balanced classes from the latest fifth of posts"),
        *_INTERVAL,
        Column("f1", "number", "F1 of the retweeted class"),
        Column("mcnemar_p", "number", "McNemar's test against the scheme All"),
        Column("cases", "integer", "Test posts"),
    ),
    "feature_groups": (
        Column("experiment", "text", "`added`, `left out` or `model`"),
        _FEATURES,
        Column("auc", "number", "On the latest fifth of posts"),
        *_INTERVAL,
        Column("average_precision", "number", "On the same posts"),
    ),
    "precision_recall": (
        _FEATURES,
        Column("recall", "number", "Share of responses found"),
        Column("precision", "number", "At that recall"),
    ),
    "weights": (
        Column("group", "text", "The group of features"),
        Column("name", "text", "The feature; a topic or cluster by its top terms"),
        Column("weight", "number", "Change in log odds for one standard deviation more"),
        Column("standard_error", "number", "Of the weight"),
        Column("p_value", "number", "Wald's test that the weight is zero"),
    ),
    "people_to_ask": (
        Column("petition", "text", "The petition's id"),
        Column("user", "text", "The user's id"),
        *predictions.RECOMMENDED.columns,
        Column("seed_rank", "integer", "Place among the few whose audiences together cover most people"),
        Column("new_reach", "integer", "People in this user's audience and in no earlier seed's"),
    ),
    "alignment": (
        _TWEET_ID,
        *predictions.ALIGNED,
        Column("timing", "text", "Whether its segment was `past`, `current` or `coming`"),
    ),
    "sentiment": (
        _TWEET_ID,
        *predictions.FEELING,
        Column("labelled", "flag", "Whether the sentiment is the user's own label"),
    ),
    "segment_sentiment": (Column("segment", "integer", "The segment's id"), predictions.SEGMENT.columns[5], *_FEELING),
    "topic_sentiment": (Column("topic", "integer", "The topic's number"), predictions.SEGMENT.columns[5], *_FEELING),
    "event_engagement": (
        Column("event", "integer", "The event's number"),
        Column("user", "text", "The user's id"),
        Column("probability", "number", "That the user posts about it, from what preceded it"),
        Column("expected_posts", "number", "How many posts they were expected to make"),
        Column("volume", "text", "The likeliest of `none`, `few` and `many`"),
        Column("rank_in_event", "integer", "Whom to alert first"),
        Column("rank_for_user", "integer", "The event's place among those listed for this user"),
        Column("posts", "integer", "How many posts they made; null for an event still to come"),
    ),
}


def tidy(name: str, frame: pl.DataFrame) -> pl.DataFrame:
    """The table with its declared columns in their order and types, then any that the user's files added."""
    declared = [
        pl.col(column.name).cast(column.dtype) for column in TABLES.get(name, ()) if column.name in frame.columns
    ]
    return frame.select(
        *declared, pl.exclude(*(column.name for column in TABLES.get(name, ())), *model.INTERNAL_COLUMNS)
    )


def dictionary(tables: dict[str, pl.DataFrame]) -> pl.DataFrame:
    meanings = {(table, column.name): column.meaning for table, columns in TABLES.items() for column in columns}
    rows = [
        (table, name, TYPE_NAMES.get(dtype, "text"), meanings.get((table, name), "Imported from a loaded file"))
        for table, frame in tables.items()
        for name, dtype in frame.schema.items()
    ]
    return pl.DataFrame(rows, ["table", "column", "type", "meaning"], orient="row")
