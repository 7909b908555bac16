"""The campaign's posts as rows of features, with their outcomes."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

import numpy as np
import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.engagement import network_position
from groundswell.analytics.engagement.content import FeaturesByGroup, PostBatch, Subjects, describe_posts
from groundswell.analytics.engagement.posts import add_outcomes, build_post_table
from groundswell.analytics.engagement.response_history import ResponseHistory
from groundswell.analytics.engagement.summary import ClassCounts
from groundswell.analytics.learning.training_set import TrainingSet
from groundswell.analytics.text.lexicon import Lexicon
from groundswell.analytics.timeline import UNKNOWN_TIME, to_milliseconds
from groundswell.graph.errors import NotEnoughDataError

TRAINING_SHARE = 0.8
FEWEST_OF_A_CLASS = 15
_TARGETS = {
    "p_retweet": pl.col("retweets") > 0,
    "p_reply": pl.col("replies") > 0,
    "p_response": pl.col("retweets") + pl.col("replies") > 0,
    "expected_retweets": pl.col("retweets"),
    "expected_replies": pl.col("replies"),
    "expected_thread": pl.col("thread"),
}


def is_probability(target: str) -> bool:
    """Say whether a target is a probability, rather than an expected count."""
    return target.startswith("p_")


@dataclass(frozen=True)
class Examples:
    """The posts in order of time. Those before `split` are for training, and the rest for testing.

    Attributes:
        activity: The data.
        lexicon: The word lists of the features.
        batch: The posts.
        outcomes: A column for each target that can be learned, null where a post's outcome is unknown.
        outcome_sources: Where the counts of retweets and of replies came from.
        left_out: The targets that can't be learned, with their class counts.
        split: The first test post.
        subjects: The topics and hashtag clusters, learned from the training posts.
        mixtures: Each post's shares of those.
        history: What all the posts teach about later ones.
        groups: The names of the features, by group, in the order of the columns.
        columns: Each post's features, from the outcomes that were known when it was posted.
        held_out: The test posts' features, as a model that learned nothing after the split would see them.
    """

    activity: Activity
    lexicon: Lexicon
    batch: PostBatch
    outcomes: pl.DataFrame
    outcome_sources: dict[str, str]
    left_out: dict[str, ClassCounts]
    split: int
    subjects: Subjects
    mixtures: dict[str, Floats]
    history: ResponseHistory
    groups: dict[str, list[str]]
    columns: Floats
    held_out: Floats

    @property
    def targets(self) -> list[str]:
        """The targets that can be learned, the main one first."""
        return self.outcomes.columns

    @cached_property
    def column_groups(self) -> Ints:
        """The name of each column's group."""
        return np.array([group for group, names in self.groups.items() for _ in names])

    @cached_property
    def column_names(self) -> list[str]:
        """The name of each column."""
        return [name for names in self.groups.values() for name in names]

    def find_labelled(self, target: str, rows: slice = slice(None)) -> tuple[Ints, Floats]:
        """Return those of the rows whose outcome is known, and their outcomes."""
        outcomes = self.outcomes[target].to_numpy()
        labelled = np.arange(len(outcomes))[rows][~np.isnan(outcomes[rows])]
        return labelled, outcomes[labelled]

    def select_training_set(self, target: str, max_rows: int, *, before_split: bool) -> TrainingSet:
        """Return the latest `max_rows` labelled posts, of all posts or only of those before the split."""
        rows, labels = self.find_labelled(target, slice(self.split if before_split else None))
        return TrainingSet(self.columns[rows[-max_rows:]], labels[-max_rows:])


def build_examples(activity: Activity, lexicon: Lexicon, within: timedelta | None, seed: int) -> Examples:
    """Compute every post's features and outcomes.

    Args:
        activity: The data, with the platform's counts.
        lexicon: The word lists.
        within: How long a post has to get a response, or None for the default.
        seed: The seed of the topic models.

    Raises:
        NotEnoughDataError: If neither retweets nor replies can be learned.
    """
    posts, sources, delay = add_outcomes(build_post_table(activity), activity, within)
    outcomes = posts.select(**_TARGETS).cast(pl.Float64)
    left_out = _find_unlearnable(outcomes)
    learnable = outcomes.drop(left_out)
    labelled = np.flatnonzero(learnable.to_series(0).is_not_null())
    split = int(labelled[int(len(labelled) * TRAINING_SHARE)])

    batch = PostBatch(posts)
    subjects = Subjects.learn(batch, split, seed)
    content, mixtures = describe_posts(batch, subjects, lexicon)

    user_ids = activity.users["id"].to_list()
    responses = outcomes.select("p_retweet", "p_reply", pl.col("expected_retweets").clip(0).log1p()).to_numpy()
    delay_ms = to_milliseconds(delay)
    history = ResponseHistory.blank(user_ids)
    from_history = history.compute_features(batch, _hide_unknown(responses, batch, delay_ms, -1), delay=delay_ms)
    history_at_split = ResponseHistory.blank(user_ids)
    history_at_split.compute_features(batch, _hide_unknown(responses, batch, delay_ms, split), slice(0, split))
    from_history_at_split = history_at_split.compute_features(batch, rows=slice(split, None))

    authors = activity.tweets["user"].gather(posts["tweet"]).fill_null(activity.user_count).to_numpy()
    positions = network_position.measure_positions_before_posts(activity, authors, batch.times)
    positions_at_split = network_position.measure_positions(activity, int(batch.times[split]))[authors[split:]]

    groups = {group: list(features) for group, features in (content | from_history).items()}
    groups["network"] = list(network_position.POSITION_FEATURES)
    content_columns = stack_columns(content)
    return Examples(
        activity=activity,
        lexicon=lexicon,
        batch=batch,
        outcomes=learnable,
        outcome_sources=sources,
        left_out=left_out,
        split=split,
        subjects=subjects,
        mixtures=mixtures,
        history=history,
        groups=groups,
        columns=np.hstack([content_columns, stack_columns(from_history), positions]),
        held_out=np.hstack([content_columns[split:], stack_columns(from_history_at_split), positions_at_split]),
    )


def stack_columns(groups: FeaturesByGroup) -> Floats:
    """Return features as an array of posts by features."""
    return np.array([values for features in groups.values() for values in features.values()], np.float32).T


def _find_unlearnable(outcomes: pl.DataFrame) -> dict[str, ClassCounts]:
    unlearnable: dict[str, ClassCounts] = {}
    for column in outcomes:
        positives = int((column > 0).sum())
        negatives = int((column == 0).sum())
        if positives < FEWEST_OF_A_CLASS or (is_probability(column.name) and negatives < FEWEST_OF_A_CLASS):
            unlearnable[column.name] = {"positives": positives, "negatives": negatives}
    if outcomes.is_empty():
        raise NotEnoughDataError("Engagement can't be learned, because no post has text.")
    if "p_retweet" in unlearnable and "p_reply" in unlearnable:
        retweets = unlearnable["p_retweet"]
        replies = unlearnable["p_reply"]
        raise NotEnoughDataError(
            f"Engagement is learned from at least {FEWEST_OF_A_CLASS} posts that got a response and as many that "
            f"didn't. Here {retweets['positives']:,} are known to have got a retweet and {retweets['negatives']:,} "
            f"none; {replies['positives']:,} a reply and {replies['negatives']:,} none. "
            "Load posts with their counts, or with the responses to them."
        )
    return unlearnable


def _hide_unknown(outcomes: Floats, batch: PostBatch, delay: int, row: int) -> Floats:
    """Blank the outcomes that weren't known when one of the posts was made.

    A history that stops there then lags behind its last post, as every history that the model learns from did.
    """
    is_known = (batch.times + delay <= batch.times[row]) | (batch.times == UNKNOWN_TIME)
    return np.where(is_known[:, None], outcomes, np.nan)
