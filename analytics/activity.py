"""A dataset as the analyses see it: who did what, to whom and when, with users and tweets numbered.

The numbers follow ids and times, never the order of rows, so the same data gives the same answer.
"""

from datetime import datetime, timedelta
from functools import cached_property

import polars as pl

from groundswell.analytics.strays import count_late_strays
from groundswell.graph import model
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.keys import KeyIndex
from groundswell.graph.mapped import spill, spill_rows
from groundswell.graph.schema import ENDS
from groundswell.graph.user_index import UserIndex

# For each kind of response, the column of `Activity.tweets` that holds the tweet responded to.
PARENT = {"retweet": "retweet_of", "reply": "reply_to", "quote": "quote_of"}
# The resolution of stored times.
TICK = timedelta(milliseconds=1)


class Activity:
    """The tables of a dataset, with numbers in place of the ids of users, tweets and hashtags.

    A number is a row's position in `users`, `tweets` or `hashtags`, so it can index an array.
    Tables other than `users` are built on first use.

    Attributes:
        dataset: The data, already cut to the window that is analysed.
        users: The dataset's users, with each one's number as `user`.
        user_count: The number of users.
    """

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.users = spill_rows(dataset.users, dataset.users["id"].arg_sort()).with_row_index("user")
        self.user_count = self.users.height

    def with_user_numbers(self, frame: pl.DataFrame, *columns: str) -> pl.DataFrame:
        """Return the frame with users' numbers in place of their ids.

        Args:
            frame: Any table. Rows with an unknown id are dropped.
            *columns: The columns that hold users' ids.
        """
        for column in columns:
            frame = _replace_ids(frame, column, self._user_numbers)
        return frame

    def with_user_ids(self, frame: pl.DataFrame, *columns: str) -> pl.DataFrame:
        """Return the frame with users' ids in place of their numbers.

        Args:
            frame: Any table.
            *columns: The columns that hold users' numbers.
        """
        return frame.with_columns(self.users["id"].gather(frame[column]).alias(column) for column in columns)

    @cached_property
    def user_index(self) -> UserIndex:
        """The index that finds a user's id from an id or handle."""
        return UserIndex.from_table(self.users)

    def find_users(self, names: pl.Series) -> pl.Series:
        """Return the number of the user whom each id or handle names, or null where it names nobody."""
        ids = pl.Series([self.user_index.find(name) for name in names.cast(pl.String)], dtype=pl.String)
        return ids.replace_strict(self.users["id"], self.users["user"], default=None, return_dtype=pl.UInt32)

    def align_to_users(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Return the frame's row for each user, in order of number, with nulls for the users that it lacks.

        Args:
            frame: A table with at most one row for each `user`. That column is left out of the result.
        """
        return self.users.select("user").join(frame, on="user", how="left", maintain_order="left").drop("user")

    def with_tweet_numbers(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Return the frame with a column `tweet`, of tweets' numbers, in place of `source`.

        Args:
            frame: Relationships whose `source` is a tweet's id. Rows with an unknown id are dropped.
        """
        return _replace_ids(frame, "source", self._tweet_numbers).rename({"source": "tweet"})

    @cached_property
    def _numbered_tweets(self) -> pl.DataFrame:
        tweets = spill_rows(self.dataset.tweets, self._tweet_order)
        return tweets.with_row_index("tweet").rename({"created_at": "at"})

    @cached_property
    def _tweet_order(self) -> pl.Series:
        return self.dataset.tweets.select(pl.arg_sort_by("created_at", "id")).to_series()

    @cached_property
    def _user_numbers(self) -> KeyIndex:
        return KeyIndex(self.users["id"])

    @cached_property
    def _tweet_numbers(self) -> KeyIndex:
        return KeyIndex(self._numbered_tweets["id"])

    @cached_property
    def tweets(self) -> pl.DataFrame:
        """Every tweet in order of time, including those that are only referred to.

        The dataset's `created_at` is called `at`, and these columns are added:

        - `tweet`, `user`: the numbers of the tweet and of its author.
        - `retweet_of`, `reply_to`, `quote_of`: the number of the tweet that it responds to.
        - `kind`: the first of `retweet`, `reply` and `quote` that applies, or else `original`.
        - `content`: the number of the tweet that holds its text, which for a retweet is the original.
        - `own`: whether it was posted in the window.
        """
        tweets = self._numbered_tweets
        for name, links in self._find_authors_and_parents().items():
            # A user's own Cypher may have given a tweet two authors or parents.
            single = links if links["tweet"].is_unique().all() else links.group_by("tweet").agg(pl.col("target").min())
            column = pl.repeat(None, tweets.height, dtype=pl.UInt32, eager=True)
            tweets = tweets.with_columns(column.scatter(single["tweet"], single["target"]).alias(name))
        response_kinds = [pl.when(pl.col(parent).is_not_null()).then(pl.lit(kind)) for kind, parent in PARENT.items()]
        tweets = tweets.with_columns(
            kind=pl.coalesce(*response_kinds, pl.lit("original")),
            content=pl.coalesce("retweet_of", "tweet"),
            own=self.dataset.is_own.gather(self._tweet_order),
        )
        return spill(tweets)

    def _find_authors_and_parents(self) -> dict[str, pl.DataFrame]:
        """Return, for `user` and each parent column, a table of each `tweet` and the number that is its `target`."""
        authors = self.with_user_numbers(self.dataset.posts.select(ENDS), "source").select(
            user="source", source="target"
        )
        links = {"user": self.with_tweet_numbers(authors).rename({"user": "target"})}
        for kind, relationship in model.RESPONSES.items():
            responses = self.with_tweet_numbers(self.dataset[relationship])
            links[PARENT[kind]] = _replace_ids(responses, "target", self._tweet_numbers)
        return links

    @cached_property
    def posts(self) -> pl.DataFrame:
        """The rows of `tweets` that were posted in the window."""
        return self.tweets if self.tweets["own"].all() else spill_rows(self.tweets, self.tweets["own"].arg_true())

    @cached_property
    def responses(self) -> pl.DataFrame:
        """Each retweet, reply and quote, with its `kind`, its time `at` and the `parent` that it responds to.

        `source` is the author of the `tweet`, and `target` is the author of the `parent`.
        """
        responses = pl.concat(
            self.posts.select("tweet", "at", source="user", parent=parent, kind=pl.lit(kind)).drop_nulls("parent")
            for kind, parent in PARENT.items()
        )
        return responses.with_columns(target=self.tweets["user"].gather(responses["parent"]))

    @cached_property
    def responses_by_others(self) -> pl.DataFrame:
        """The `responses`, without those that are known to be by the parent's own author."""
        return self.responses.filter((pl.col("source") != pl.col("target")).fill_null(True))

    @cached_property
    def hashtags(self) -> pl.DataFrame:
        """Every hashtag in order of `name`, with its number as `hashtag`."""
        return self.dataset.hashtags.sort("name").with_row_index("hashtag")

    @cached_property
    def tags(self) -> pl.DataFrame:
        """Each `tweet` with each `hashtag` in it. A retweet has none, because they are on its original."""
        tags = self.with_tweet_numbers(self.dataset.tags)
        tags = _replace_ids(tags, "target", KeyIndex(self.hashtags["name"]))
        return spill(tags.select("tweet", hashtag="target"))

    @cached_property
    def tag_uses(self) -> pl.DataFrame:
        """The number of `uses` of each `hashtag` by each `user`, retweets included."""
        uses = self.posts.select("user", tweet="content").drop_nulls().join(self.tags, on="tweet")
        return spill(uses.group_by("user", "hashtag").len("uses"))

    @cached_property
    def mentions(self) -> pl.DataFrame:
        """Each `tweet` with each user that it mentions, as `target`."""
        return self.with_user_numbers(self.with_tweet_numbers(self.dataset.mentions.select(ENDS)), "target")

    @cached_property
    def shares(self) -> pl.DataFrame:
        """The posts, retweets included, that share each `petition`."""
        shares = self.with_tweet_numbers(self.dataset.shares).select(content="tweet", petition="target")
        return self.posts.select("tweet", "content", "user", "at").join(shares, on="content")

    @cached_property
    def signatures(self) -> pl.DataFrame:
        """Each signature of a `petition` by a `user`, with its time `at`, its `comment` and the comment's `likes`."""
        signatures = self.with_user_numbers(self.dataset.signatures, "source")
        return signatures.select("at", "comment", "likes", user="source", petition="target")

    @cached_property
    def follows(self) -> pl.DataFrame:
        """Each follow of a `target` by a different `source`, with its time `at` where that is known."""
        follows = self.with_user_numbers(self.dataset.follows.select(*ENDS, "at"), *ENDS)
        return follows.filter(pl.col("source") != pl.col("target"))

    @cached_property
    def listed_interactions(self) -> pl.DataFrame:
        """The interactions that were loaded from edge lists, not from tweets. An undirected one appears both ways."""
        edges = self.with_user_numbers(self.dataset.interactions.select(*ENDS, "at", "kind", "weight"), *ENDS)
        reverse = edges.filter(pl.col("kind") == model.UNDIRECTED).with_columns(source="target", target="source")
        # A user's own Cypher may have set any weight.
        weight = pl.col("weight").fill_nan(None).fill_null(1.0)
        weight = pl.when(weight > 0).then(weight.clip(1 / model.LARGEST_WEIGHT, model.LARGEST_WEIGHT)).otherwise(weight)
        return pl.concat([edges, reverse]).with_columns(weight=weight, kind=pl.lit("interaction"))

    @cached_property
    def interactions(self) -> pl.DataFrame:
        """Every response, mention and listed interaction from one user to another.

        The columns are `source`, `target`, `at`, `kind` and `weight`, which is always positive.
        """
        mentions = self.mentions.join(self.posts.select("tweet", "at", source="user"), on="tweet")
        mentions = mentions.with_columns(kind=pl.lit("mention"))
        from_tweets = [frame.select(*ENDS, "at", "kind", weight=pl.lit(1.0)) for frame in (self.responses, mentions)]
        interactions = pl.concat([*from_tweets, self.listed_interactions])
        return spill(interactions.filter(pl.col("source") != pl.col("target"), pl.col("weight") > 0))

    @cached_property
    def _timed_actions(self) -> pl.DataFrame:
        """The time `at` of each post, listed interaction and signature, in order, with its `user` and any `tweet`."""
        frames = [
            self.posts.select("user", "at", "tweet"),
            self.listed_interactions.select(user="source", at="at"),
            self.signatures.select("user", "at"),
        ]
        return spill(pl.concat(frames, how="diagonal").drop_nulls("at").sort("at", "user"))

    @cached_property
    def actions(self) -> pl.DataFrame:
        """Each time `at` which a `user` posted, interacted or signed, in order of time, up to the `end`."""
        actions = self._timed_actions
        return actions.head(actions.height - self.late_strays.height).select("user", "at").drop_nulls()

    @cached_property
    def late_strays(self) -> pl.DataFrame:
        """The time `at`, and any `post` id, of the few actions that are dated long after the collection ended."""
        actions = self._timed_actions
        count = 0 if self.dataset.as_of else count_late_strays(actions["at"].dt.epoch("ms").to_numpy())
        return self._name_posts(actions.tail(count))

    @cached_property
    def end(self) -> datetime | None:
        """The dataset's `as_of`, or else just after the last action that is no stray. None if nothing has a time."""
        if self.dataset.as_of:
            return self.dataset.as_of
        times = self._timed_actions["at"]
        return times[-1 - self.late_strays.height] + TICK if len(times) else None

    @cached_property
    def _collected_actions(self) -> pl.DataFrame:
        """The actions without the posts that got a response: one that came along with that may be years older."""
        actions = self._timed_actions
        unanswered = actions.filter(~among("tweet", self.responses["parent"].unique()).fill_null(False))
        # If that would pass over most posts, this is a collection of threads, and they do belong to it.
        first = unanswered["at"].min()
        if first is None or (self.posts["at"] < first).sum() > self.posts["at"].count() / 2:
            return actions
        return spill(unanswered)

    @cached_property
    def early_strays(self) -> pl.DataFrame:
        """The same as `late_strays`, for those that are dated long before the collection began."""
        actions = self._collected_actions
        return self._name_posts(actions.head(count_late_strays(-actions["at"].dt.epoch("ms").to_numpy()[::-1])))

    def _name_posts(self, actions: pl.DataFrame) -> pl.DataFrame:
        return actions.select("at", post=self.tweets["id"].gather(actions["tweet"]))

    @cached_property
    def start(self) -> datetime | None:
        """When the collection began. None if nothing has a time."""
        times = self._collected_actions["at"]
        return times[self.early_strays.height] if len(times) else None


def _replace_ids(frame: pl.DataFrame, column: str, numbers: KeyIndex) -> pl.DataFrame:
    """Replace a column's ids by their numbers. Rows with other ids are dropped."""
    return frame.with_columns(numbers.find(frame[column])).drop_nulls(column)
