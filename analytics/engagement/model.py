"""The trained engagement models, which score any post from its text and whatever is known of its author."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.engagement.content import PostBatch, Subjects, compute_content_features
from groundswell.analytics.engagement.examples import as_columns
from groundswell.analytics.engagement.posts import PROFILE
from groundswell.analytics.engagement.response_history import ResponseHistory
from groundswell.analytics.learning.boosting import Shape, fit_trees
from groundswell.analytics.learning.linear import Calibration, Logistic, fit_logistic
from groundswell.analytics.learning.trees import Trees
from groundswell.analytics.text.lexicon import Lexicon
from groundswell.analytics.text.topics import pick_likeliest_topic
from groundswell.graph.dtypes import TIME

_MOST_ROWS = 100_000
_TREES = Shape(rounds=220, rate=0.05, depth=6, leaves=24, fewest_in_a_leaf=20, penalty=10, share_of_columns=0.25)
_COUNTING_TREES = _TREES._replace(rounds=80, rate=0.08, depth=5)
_LINEAR_SHARE = 0.3
# Some training rows lose their author or their time, as a draft may, so the trees learn what to do then.
_BLANKED = 0.06
_BY_TIME = ("hour", "weekday", "account_age", "hours_since_their_last_post", "days_since_their_first")
_WINSOR = 0.998


@dataclass(frozen=True)
class Predictor:
    trees: Trees
    # None for a count.
    linear: Logistic | None
    calibration: Calibration

    def raw(self, columns: Floats) -> Floats:
        logits = self.trees.logits(columns)
        return (
            logits
            if self.linear is None
            else (1 - _LINEAR_SHARE) * logits + _LINEAR_SHARE * self.linear.logits(columns)
        )

    def __call__(self, columns: Floats) -> Floats:
        return np.exp(self.raw(columns)) if self.linear is None else self.calibration(self.raw(columns))

    def contributions(self, columns: Floats) -> Floats:
        assert self.linear
        return (1 - _LINEAR_SHARE) * self.trees.contributions(columns) + _LINEAR_SHARE * self.linear.contributions(
            columns
        )


def fit_predictor(
    columns: Floats, rows: Ints, outcome: Floats, target: str, groups: dict[str, list[str]], seed: int
) -> Predictor:
    columns, outcome = columns[rows[-_MOST_ROWS:]], outcome[-_MOST_ROWS:]
    counts = not target.startswith("p_")
    linear = None if counts else fit_logistic(columns, outcome, 30)
    features = [(group, name) for group, names in groups.items() for name in names]
    by_author = np.array(
        [group in ("user", "network", "history") and not name.startswith("campaign") for group, name in features]
    )
    draw = np.random.default_rng(seed).random((3, len(outcome))) < _BLANKED
    zero_if_new = np.array([name.endswith(("posts_known", "posts_so_far")) for _, name in features])
    columns[np.ix_(draw[0], by_author)] = np.where(zero_if_new, 0, np.nan)[by_author]
    columns[np.ix_(draw[1], [name in _BY_TIME for _, name in features])] = np.nan
    columns[np.ix_(draw[2], [name == "media" for _, name in features])] = np.nan
    # One viral post would otherwise be all that a count's model learns.
    outcome = np.clip(outcome, 0, max(np.quantile(outcome, _WINSOR), 1))
    shape = _COUNTING_TREES if counts else _TREES
    if len(outcome) < 1000:
        shape = shape._replace(rounds=80)
    trees = fit_trees(columns, outcome, shape, counts=counts, seed=seed)
    return Predictor(trees, linear, Calibration())


@dataclass(frozen=True)
class Model:
    groups: dict[str, list[str]]
    own_words: dict[str, list[str]]
    subjects: Subjects
    memory: ResponseHistory
    # These two have a row for each of the memory's authors, and a last for an unknown one.
    # A profile is `PROFILE` and when they joined.
    profiles: Floats
    standing: Floats
    handles: dict[str, str]
    predictors: dict[str, Predictor]
    common_hashtags: list[str]
    details: dict[str, Any]

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.own_words)

    def author_id(self, name: str | None) -> str | None:
        return (
            name
            if name is None or name in self.memory.places
            else self.handles.get(name.strip().removeprefix("@").lower())
        )

    def features(self, posts: pl.DataFrame) -> tuple[Floats, dict[str, Floats]]:
        """Columns, and mixtures of subjects. What the posts don't say of their authors comes from training."""
        authors = [
            self.author_id(author) or self.author_id(handle)
            for author, handle in posts.select("author", "handle").iter_rows()
        ]
        places = np.array([self.memory.places.get(author or "", -1) for author in authors], np.int64)
        given = posts.select(*PROFILE, pl.col("joined").dt.epoch("ms")).cast(pl.Float64).to_numpy()
        known = pl.DataFrame(
            np.where(np.isnan(given), self.profiles[places], given),
            [*PROFILE, "joined"],
            orient="row",
            nan_to_null=True,
        )
        batch = PostBatch(
            posts.with_columns(
                *known[:, :-1],
                known["joined"].cast(pl.Int64, strict=False).cast(TIME),
                pl.Series("author", authors, pl.String),
            )
        )
        mixtures = self.subjects.mixtures(batch)
        return np.hstack(
            [
                as_columns(
                    compute_content_features(batch, self.lexicon, mixtures) | self.memory.compute_features(batch)
                ),
                self.standing[places],
            ]
        ), mixtures

    def score(self, posts: pl.DataFrame) -> pl.DataFrame:
        return score_table(posts["id"], self.predictors, *self.features(posts))


def score_table(
    ids: pl.Series, predictors: dict[str, Predictor], columns: Floats, mixtures: dict[str, Floats]
) -> pl.DataFrame:
    """A probability that the data couldn't teach is null."""
    columns = np.ascontiguousarray(columns)
    scores = {name: np.full(len(ids), np.nan) for name in ("p_retweet", "p_reply")} | {
        name: predictor(columns) for name, predictor in predictors.items()
    }
    if "p_response" in scores:
        scores["p_response"] = np.clip(
            scores["p_response"],
            np.fmax(scores["p_retweet"], scores["p_reply"]),
            np.fmin(scores["p_retweet"] + scores["p_reply"], 1),
        )
    subjects = {
        kind: np.where((best := pick_likeliest_topic(shares)) < 0, np.nan, best) for kind, shares in mixtures.items()
    }
    return pl.DataFrame({"id": ids} | scores | subjects, nan_to_null=True).cast(dict.fromkeys(subjects, pl.Int64))
