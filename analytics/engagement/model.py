"""The trained engagement model, which scores any post from its text and whatever is known of its author."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats
from groundswell.analytics.engagement.content import POSTS_PER_PARTITION, PostBatch, Subjects, describe_posts
from groundswell.analytics.engagement.examples import stack_columns
from groundswell.analytics.engagement.posts import PROFILE
from groundswell.analytics.engagement.predictors import Predictor
from groundswell.analytics.engagement.response_history import ResponseHistory
from groundswell.analytics.text.lexicon import Lexicon
from groundswell.analytics.text.topics import pick_likeliest_topic
from groundswell.graph.dtypes import TIME
from groundswell.graph.parallel import map_on_workers
from groundswell.graph.user_index import UserIndex

_UNKNOWN_AUTHOR = -1


@dataclass(frozen=True)
class EngagementModel:
    """All that is needed to score a new post.

    Attributes:
        groups: The names of the features, by group, in the order of the columns.
        own_words: The user's own word lists.
        subjects: The topics and hashtag clusters.
        history: What earlier posts teach.
        profiles: For each of the history's authors and then for an unknown one: `PROFILE`, and when they joined.
        positions: For the same authors: their place in the network.
        handles: The id that each handle stands for.
        predictors: The model of each target, the main one first.
        common_hashtags: The most used hashtags, which advice may suggest.
    """

    groups: dict[str, list[str]]
    own_words: dict[str, list[str]]
    subjects: Subjects
    history: ResponseHistory
    profiles: Floats
    positions: Floats
    handles: dict[str, str]
    predictors: dict[str, Predictor]
    common_hashtags: list[str]

    @cached_property
    def lexicon(self) -> Lexicon:
        """The word lists that the model was trained with."""
        return Lexicon(self.own_words)

    @cached_property
    def authors(self) -> UserIndex:
        """The authors whom the model knows."""
        return UserIndex(self.history.places, self.handles)

    def compute_features(self, posts: pl.DataFrame) -> tuple[Floats, dict[str, Floats]]:
        """Return the posts' columns, and their mixtures of subjects.

        Args:
            posts: A table like that of `build_post_table`. What it doesn't say of an author comes from training.
        """
        names = posts.select("author", "handle").iter_rows()
        authors = [self.authors.find(author) or self.authors.find(handle) for author, handle in names]
        rows = np.array([self.history.places.get(author or "", _UNKNOWN_AUTHOR) for author in authors], np.int64)
        given = posts.select(*PROFILE, pl.col("joined").dt.epoch("ms")).cast(pl.Float64).to_numpy()
        filled = np.where(np.isnan(given), self.profiles[rows], given)
        profiles = pl.DataFrame(filled, [*PROFILE, "joined"], orient="row", nan_to_null=True)
        profiles = profiles.with_columns(pl.col("joined").cast(pl.Int64, strict=False).cast(TIME))

        batch = PostBatch(posts.with_columns(*profiles, pl.Series("author", authors, pl.String)))
        content, mixtures = describe_posts(batch, self.subjects, self.lexicon)
        features = content | self.history.compute_features(batch)
        return np.hstack([stack_columns(features), self.positions[rows]]), mixtures

    def predict(self, posts: pl.DataFrame) -> pl.DataFrame:
        """Return the table `scores` for posts like those of `build_post_table`."""
        return self.predict_from_features(posts["id"], *self.compute_features(posts))

    def predict_from_features(self, ids: pl.Series, columns: Floats, mixtures: dict[str, Floats]) -> pl.DataFrame:
        """Return the table `scores` for posts whose features are at hand. What couldn't be learned is null."""
        partitions = np.array_split(columns, len(columns) // POSTS_PER_PARTITION + 1)
        parts = list(map_on_workers(partial(_predict_targets, self.predictors), partitions))
        scores = {target: np.full(len(ids), np.nan) for target in ("p_retweet", "p_reply")}
        scores |= {target: np.concatenate([part[target] for part in parts]) for target in self.predictors}
        if "p_response" in scores:
            # The three models are separate, and their probabilities must not contradict each other.
            at_least = np.fmax(scores["p_retweet"], scores["p_reply"])
            at_most = np.fmin(scores["p_retweet"] + scores["p_reply"], 1)
            scores["p_response"] = np.clip(scores["p_response"], at_least, at_most)
        subjects = [
            pl.Series(kind, pick_likeliest_topic(shares), pl.Int64).replace(-1, None)
            for kind, shares in mixtures.items()
        ]
        return pl.DataFrame({"id": ids} | scores, nan_to_null=True).with_columns(subjects)


def _predict_targets(predictors: dict[str, Predictor], columns: Floats) -> dict[str, Floats]:
    columns = np.ascontiguousarray(columns)
    return {target: predictor.predict(columns) for target, predictor in predictors.items()}
