"""The exported tables, with the meaning of each column."""

import polars as pl

from groundswell.graph import features, model, predictions
from groundswell.graph.layers import computed_columns
from groundswell.graph.schema import FLAG, INTEGER, NUMBER, TEXT, TIME, TYPE_NAMES, Column, Node, Relationship

_USER_ID = Column("id", TEXT, "The user's id")
_TWEET_ID = Column("id", TEXT, "The tweet's id")
_SCREEN_NAME = model.USER.columns[1]
_INTERVAL = (Column("low", NUMBER, "Lower end of its 95% interval"), Column("high", NUMBER, "Upper end"))
_FEATURES = Column("features", TEXT, "Which features the model had")
_FEELING = (
    Column("tweets", INTEGER, "Tweets that count towards it"),
    *predictions.FEELING,
    Column("socsent", NUMBER, "The plain factorisation's positive share, for comparison: it varies much by seed"),
)


def _of_node(node: Node) -> tuple[Column, ...]:
    return tuple(column for column in node.columns if column.name not in model.INTERNAL_COLUMNS) + computed_columns(
        node
    )


def _of_relationship(rel: Relationship) -> tuple[Column, ...]:
    ends = (
        Column(name, node.columns[0].dtype, f"The {name}'s id")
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
    "panel": (Column("as_of", TIME, "The row uses only what happened before this"), _USER_ID, *features.USER_FEATURES),
    **{node.table: node.columns for layer in predictions.LAYERS for node in layer.nodes},
    **{rel.table: _of_relationship(rel) for layer in predictions.LAYERS for rel in layer.relationships},
    "churn": (_USER_ID, _SCREEN_NAME, *predictions.CHURN_FEATURES),
    "scores": (_TWEET_ID, *predictions.SCORES),
    "schemes": (
        Column("scheme", TEXT, "Which groups of features the SVM had"),
        Column("accounts", TEXT, "`all` or `verified`"),
        Column("accuracy", NUMBER, "On balanced classes from the latest fifth of posts"),
        *_INTERVAL,
        Column("f1", NUMBER, "F1 of the retweeted class"),
        Column("mcnemar_p", NUMBER, "McNemar's test against the scheme All"),
        Column("cases", INTEGER, "Test posts"),
    ),
    "feature_groups": (
        Column("experiment", TEXT, "`added`, `left out` or `model`"),
        _FEATURES,
        Column("auc", NUMBER, "On the latest fifth of posts"),
        *_INTERVAL,
        Column("average_precision", NUMBER, "On the same posts"),
    ),
    "precision_recall": (
        _FEATURES,
        Column("recall", NUMBER, "Share of responses found"),
        Column("precision", NUMBER, "At that recall"),
    ),
    "weights": (
        Column("group", TEXT, "The group of features"),
        Column("name", TEXT, "The feature; a topic or cluster by its top terms"),
        Column("weight", NUMBER, "Change in log odds for one standard deviation more"),
        Column("standard_error", NUMBER, "Of the weight"),
        Column("p_value", NUMBER, "Wald's test that the weight is zero"),
    ),
    "people_to_ask": (
        Column("petition", TEXT, "The petition's id"),
        Column("user", TEXT, "The user's id"),
        *predictions.RECOMMENDED.columns,
        Column("seed_rank", INTEGER, "Place among the few whose audiences together cover most people"),
        Column("new_reach", INTEGER, "People in this user's audience and in no earlier seed's"),
    ),
    "alignment": (
        _TWEET_ID,
        *predictions.ALIGNED,
        Column("timing", TEXT, "Whether its segment was `past`, `current` or `coming`"),
    ),
    "sentiment": (
        _TWEET_ID,
        *predictions.FEELING,
        Column("labelled", FLAG, "Whether the sentiment is the user's own label"),
    ),
    "segment_sentiment": (Column("segment", INTEGER, "The segment's id"), predictions.SEGMENT.columns[5], *_FEELING),
    "topic_sentiment": (Column("topic", INTEGER, "The topic's number"), predictions.SEGMENT.columns[5], *_FEELING),
    "event_engagement": (
        Column("event", INTEGER, "The event's number"),
        Column("user", TEXT, "The user's id"),
        Column("probability", NUMBER, "That the user posts about it, from what preceded it"),
        Column("expected_posts", NUMBER, "How many posts they were expected to make"),
        Column("volume", TEXT, "The likeliest of `none`, `few` and `many`"),
        Column("rank_in_event", INTEGER, "Whom to alert first"),
        Column("rank_for_user", INTEGER, "The event's place among those listed for this user"),
        Column("posts", INTEGER, "How many posts they made; null for an event still to come"),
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
