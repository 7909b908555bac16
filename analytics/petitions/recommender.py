"""Petitions for each user, and people for a petition."""

from datetime import UTC, datetime
from functools import cache, cached_property

import numpy as np
import polars as pl
from scipy.special import expit

from groundswell.analytics.compiled import Floats, Ints, kernel
from groundswell.analytics.network.kernels.csr import Adjacency, Graph
from groundswell.analytics.network.social_closeness import compute_social_closeness, select_closest_ties
from groundswell.analytics.network.ties import Network
from groundswell.analytics.petitions import ranking, replay
from groundswell.analytics.petitions.outcomes import is_open
from groundswell.analytics.petitions.scoring import FULL, TEXT_ALONE, Scoring
from groundswell.analytics.petitions.seeds import choose_seeds
from groundswell.analytics.petitions.signals import (
    COMMON_FEATURES,
    POST,
    SHARE,
    SIGNATURE,
    Actions,
    Pool,
    Signals,
    preference,
)
from groundswell.analytics.settings import RecommendSettings
from groundswell.analytics.text.tokens import Corpus
from groundswell.analytics.text.topics import pick_likeliest_topic
from groundswell.analytics.text.weighting import compute_idf, hash_terms, normalise_rows
from groundswell.analytics.timeline import DAY, MAX_TIME, UNKNOWN_TIME, Timeline, to_epoch_ms, to_milliseconds
from groundswell.graph import urls
from groundswell.graph.errors import NotEnoughDataError, UsageError

# Pairs of petitions are held in memory, so beyond this many only the most shared and most promising are recommended.
MOST_PETITIONS = 6000
ONLY_ACTIVE = "active_lately"
_CONTACTS = 9
_SEEDS = 10


class Recommender:
    def __init__(self, scoring: Scoring, settings: RecommendSettings) -> None:
        self.scoring, self.settings, self.activity = scoring, settings, scoring.activity
        activity, everyone = self.activity, scoring.petitions
        now = activity.end or datetime.now(UTC)
        self.now, unknown = to_milliseconds(now), np.zeros(everyone.height)
        table = everyone.with_row_index("row").with_columns(
            open=is_open(now, in_the_past=activity.dataset.as_of is not None),
            wanted=self._is_wanted(everyone),
            mentions=scoring.social["mentions"] + scoring.case["comment_count"],
            success=scoring.chances.get(FULL, unknown),
        )
        if not table["open"].any():
            raise NotEnoughDataError("Every petition is closed, so there is none to recommend.")
        # Closed petitions teach what goes with what, but half of the room is the open ones'.
        table = table.sort("mentions", "success", descending=True, maintain_order=True)
        reserved = pl.col("open") & (pl.col("open").cum_sum() <= MOST_PETITIONS // 2)
        table = table.sort("wanted", reserved, pl.col("mentions") > 0, "open", descending=True, maintain_order=True)
        self.petitions = table.head(MOST_PETITIONS).sort("row")
        self.rows = self.petitions["row"].to_numpy()
        terms = hash_terms(scoring.corpus.stems.take(self.rows), bigrams=False)
        vectors = normalise_rows(terms, compute_idf(terms))
        closes = to_epoch_ms(self.petitions["deadline"])
        self.pool = Pool(
            scoring.issue[self.rows].astype(np.int64),
            to_epoch_ms(self.petitions["created_at"]),
            np.where(closes == UNKNOWN_TIME, MAX_TIME, closes),
            # The full model knows of later shares, which a replay must not.
            scoring.chances.get(TEXT_ALONE, unknown)[self.rows],
            np.vstack(
                [(vectors[start : start + 500] @ vectors.T).toarray() for start in range(0, len(self.rows), 500)]
            ).astype(np.float32),
        )
        self.contacts_at = cache(self._contacts_at)
        self.signals = Signals(self._history[0], self.pool, self._history[1], settings.own_weight)
        self.signals.advance(MAX_TIME)

    def _is_wanted(self, petitions: pl.DataFrame) -> pl.Series:
        name = pl.lit(self.settings.petition, pl.String)
        wanted = petitions.select(
            ((pl.col("id") == name) | (urls.canonical(pl.col("url")) == urls.canonical(name))).fill_null(False)
        ).to_series()
        if self.settings.petition and not wanted.any():
            raise UsageError(f"--petition {self.settings.petition} is the id or address of no loaded petition.")
        return wanted

    def _issues_of(self, texts: pl.Series) -> Ints:
        return pick_likeliest_topic(self.scoring.issues.infer_mixtures(Corpus.from_texts(texts).stems))

    @cached_property
    def _history(self) -> tuple[Actions, Floats]:
        activity = self.activity
        places = self.scoring.petitions.select(petition="id", issue=self.scoring.issue).join(
            self.petitions.select(petition="id").with_row_index("place"), on="petition", how="left"
        )
        posts = activity.posts.join(activity.shares, on="tweet", how="anti")
        issues = self._issues_of(activity.tweets["text"])[posts["content"].to_numpy()]
        frames = [
            frame.join(places, on="petition").select("at", "user", "place", "issue", kind=kind)
            for frame, kind in ((activity.shares, SHARE), (activity.signatures, SIGNATURE))
        ]
        table = (
            pl.concat([*frames, posts.select("at", "user", issue=issues, kind=POST)], how="diagonal_relaxed")
            .drop_nulls("user")
            .sort("at", "user", "place", "kind", "issue")
        )
        events = Actions(
            to_epoch_ms(table["at"]).copy(),
            *(
                table[name].cast(pl.Int64).fill_null(-1).to_numpy().copy()
                for name in ("user", "place", "issue", "kind")
            ),
        )
        # One more row stands for a stranger.
        profile = np.r_[self._issues_of(activity.users["description"]), -1]
        return events, (profile[:, None] == np.arange(max(self.scoring.issues.count, 1))).astype(np.float64)

    def fresh_signals(self) -> Signals:
        """For a replay, in which what has no time has no place."""
        events, profiles = self._history
        timed = Actions(*(column[events.times != UNKNOWN_TIME] for column in events))
        return Signals(timed, self.pool, profiles, self.settings.own_weight)

    def _network_at(self, time: int) -> Network:
        before = (pl.col("at").dt.epoch("ms") < time).fill_null(time == MAX_TIME)
        return Network(
            self.activity.user_count + 1,
            self.activity.interactions.filter(before),
            self.activity.follows.filter(before),
        )

    def _contacts_at(self, time: int) -> Adjacency:
        network = self._network_at(time)
        ties = select_closest_ties(network, compute_social_closeness(network), _CONTACTS)
        # Someone who is only followed may have a closeness of zero, and still counts a little.
        return Graph(
            network.size, ties["source"].to_numpy(), ties["target"].to_numpy(), ties["score"].to_numpy() + 1e-3
        ).outgoing

    @cached_property
    def choices(self) -> replay.Choices:
        return replay.replay_choices(self.fresh_signals(), self.contacts_at, 0, self.scoring.seed)

    def paper_weights(self, preference_weight: float) -> Floats:
        return np.array(
            [
                {"preference": preference_weight, "success": 1 - preference_weight}.get(name, 0.0)
                for name in replay.FEATURES
            ]
        )

    @cached_property
    def weights(self) -> Floats:
        if self.settings.blend == "paper":
            return self.paper_weights(self.settings.preference_weight)
        return replay.learn_weights(self.choices, np.arange(len(self.choices.times)))

    def ranked(
        self, users: Ints, top: int, weights: Floats, success: Floats, offered: Ints, listed: Ints | None = None
    ) -> ranking.Ranked:
        common = self.signals.common(self.now)
        common[:, COMMON_FEATURES.index("success")] = success
        scores = np.where(offered, common @ weights[: len(COMMON_FEATURES)], -np.inf)
        listed = np.array(offered if listed is None else listed)
        return ranking.rank_petitions(
            self.signals, self.contacts_at(MAX_TIME), weights, scores, listed, users, self.now, min(top, len(self.rows))
        )

    def _table(self, users: Ints, top: int, listed: Ints | None = None) -> pl.DataFrame:
        is_paper = self.settings.blend == "paper"
        success, offered = (
            self.petitions["success"].to_numpy() if is_paper else self.pool.success,
            (self.petitions["open"] | self.petitions["wanted"]).to_numpy(),
        )
        ranked = self.ranked(users, top, self.weights, success, offered, listed)
        row, place = np.nonzero(ranked.petitions >= 0)
        petition, scores = ranked.petitions[row, place], ranked.scores[row, place]
        if not is_paper and listed is None:
            scores = np.exp(scores - ranked.log_totals[row])
        elif not is_paper and len(row):
            # A list of people compares users, so one total serves for all: having few other petitions is no merit.
            scores = expit(scores - np.median(ranked.log_totals[row]))
        lately, ever = self.signals.decayed(self.now)[:, -1], self.signals.state.adopters
        common = np.select(
            [(lately >= 1) & (not is_paper), (ever >= 3) & (not is_paper), success > success.mean()], [0, 1, 2], 3
        )
        phrases = pl.Series(["trending", "popular", "likely_to_succeed", "open_and_new"])
        main = ranking.find_main_reasons(ranked.personal[row, place], self.weights)
        otherwise = (
            phrases.gather(common[petition]) if listed is None else pl.Series([ONLY_ACTIVE] * len(row), dtype=pl.String)
        )
        return pl.DataFrame(
            {
                "user": users[row].astype(np.uint32),
                "petition": self.petitions["id"].gather(petition),
                "rank": place + 1,
                "score": scores,
                "reason": main["reason"].fill_null(otherwise),
                "contacts": main["contacts"],
            }
        )

    def for_everyone(self) -> pl.DataFrame:
        if not self.activity.user_count:
            raise NotEnoughDataError(
                "The data has no users to recommend petitions to. --user NAME gives what suits a newcomer."
            )
        return self.activity.with_user_ids(self._table(np.arange(self.activity.user_count), self.settings.top), "user")

    def for_one(self, name: str) -> pl.DataFrame:
        number = self.activity.find_users(pl.Series([name]))[0]
        table = self._table(np.array([self.activity.user_count if number is None else number]), self.settings.top)
        return table.with_columns(user=pl.lit(name if number is None else self.activity.users["id"][number]))

    def people_to_ask(self) -> pl.DataFrame:
        """Those likeliest to take the petition up, if still around; and the seeds among all who haven't yet."""
        activity = self.activity
        table = self._table(np.arange(activity.user_count), 1, self.petitions["wanted"].to_numpy())
        silent = (
            self.now - Timeline.from_frame(activity.actions).find_latest(table["user"].to_numpy(), MAX_TIME)
        ) / DAY
        table = table.with_columns(pl.col("score") / (1 + np.nan_to_num(silent, nan=np.nanmax(np.r_[silent, 30])) / 30))
        table = table.sort("score", "user", descending=[True, False]).with_columns(rank=pl.int_range(1, pl.len() + 1))
        ties = self._network_at(MAX_TIME).ties
        audiences = Graph(activity.user_count, ties["source"].to_numpy(), ties["target"].to_numpy()).incoming
        seeds = pl.DataFrame(
            choose_seeds(audiences, table["user"].to_numpy(), _SEEDS),
            {"user": pl.UInt32, "new_reach": pl.Int64},
            orient="row",
        ).with_row_index("seed_rank", 1)
        table = table.join(seeds, on="user", how="left", maintain_order="left").filter(
            (pl.col("rank") <= max(self.settings.top, 100)) | pl.col("seed_rank").is_not_null()
        )
        return activity.with_user_ids(table, "user")

    def preferred_issues(self) -> pl.Series:
        best = _preferred(self.signals.state.issue_counts, self.contacts_at(MAX_TIME), self.settings.own_weight)
        return pl.Series("preferred_issue", best[:-1]).replace(-1, None)


@kernel
def _preferred(issue_counts: Floats, contacts: Adjacency, own_weight: float) -> Ints:
    best = np.full(len(issue_counts), -1)
    for user in range(len(best)):
        liking = preference(issue_counts, contacts, own_weight, user)
        best[user] = liking.argmax() if liking.any() else -1
    return best
