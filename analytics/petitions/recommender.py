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
from groundswell.analytics.petitions import ranking
from groundswell.analytics.petitions.pool import build_pool, choose_candidates, encode_profile_issues, list_actions
from groundswell.analytics.petitions.replay import FEATURES, Choices, learn_weights, replay_choices
from groundswell.analytics.petitions.scoring import PetitionModel
from groundswell.analytics.petitions.seeds import choose_seeds
from groundswell.analytics.petitions.signals import COMMON_FEATURES, Actions, Signals, preference
from groundswell.analytics.settings import RecommendSettings
from groundswell.analytics.timeline import DAY, MAX_TIME, UNKNOWN_TIME, Timeline, to_milliseconds
from groundswell.graph.errors import NotEnoughDataError

_CONTACTS_PER_USER = 9
_SEEDS = 10
_FEWEST_PEOPLE_LISTED = 100
# After a silence of so many days, a person's score is halved.
_HALVING_DAYS = 30
_FEWEST_ADOPTERS_IF_POPULAR = 3


def make_paper_weights(preference_weight: float) -> Floats:
    """Return the weights of Hsieh, Li and Tripathi's blend, which has only preference and success."""
    weights = {"preference": preference_weight, "success": 1 - preference_weight}
    return np.array([weights.get(name, 0.0) for name in FEATURES])


class Recommender:
    """Ranks petitions for users. `fit` returns the weights that the other methods take.

    Args:
        model: What is known of the petitions.
        settings: How to rank.
        wanted: The id or address of the petition for `find_people_to_ask`.
    """

    def __init__(self, model: PetitionModel, settings: RecommendSettings, wanted: str | None = None) -> None:
        self.model = model
        self.settings = settings
        self.activity = model.activity
        now = self.activity.end or datetime.now(UTC)
        self.now = to_milliseconds(now)
        self.candidates = choose_candidates(model, now, wanted)
        self.rows = self.candidates["row"].to_numpy()
        self.pool = build_pool(model, self.candidates)
        self._actions = list_actions(model, self.candidates)
        self._profile_issues = encode_profile_issues(model)
        self._contacts_at = cache(self._find_contacts)

    def fit(self) -> Floats:
        """Return the weights of the blend that the settings ask for."""
        if self.settings.blend == "paper":
            return make_paper_weights(self.settings.preference_weight)
        return self.learn_weights()

    def learn_weights(self) -> Floats:
        """Fit a conditional logit to the petitions that users chose."""
        return learn_weights(self.choices, np.arange(len(self.choices.times)))

    @cached_property
    def choices(self) -> Choices:
        """The petitions that users took up, each with the features of all candidates just before."""
        return self.replay(delay=0)

    def replay(self, delay: int) -> Choices:
        """Replay the actions that have a time, with the features as they were `delay` milliseconds before each."""
        has_time = self._actions.times != UNKNOWN_TIME
        timed = Actions(*(column[has_time] for column in self._actions))
        signals = Signals(timed, self.pool, self._profile_issues, self.settings.own_weight)
        return replay_choices(signals, self._contacts_at, delay, self.model.seed)

    def recommend_to_all(self, weights: Floats) -> pl.DataFrame:
        """Return each user's petitions, with `rank`, `score`, a code as the `reason`, and the `contacts` behind it."""
        if not self.activity.user_count:
            raise NotEnoughDataError(
                "The data has no users to recommend petitions to. --user NAME gives what suits a newcomer."
            )
        return self.activity.with_user_ids(self._recommend(np.arange(self.activity.user_count), weights), "user")

    def recommend_to_one(self, name: str, weights: Floats) -> pl.DataFrame:
        """Return the same for the user whom an id or handle names. A stranger gets what suits a newcomer."""
        number = self.activity.find_users(pl.Series([name]))[0]
        if number is None:
            return self._recommend(np.array([self.activity.user_count]), weights).with_columns(user=pl.lit(name))
        return self.activity.with_user_ids(self._recommend(np.array([number]), weights), "user")

    def find_people_to_ask(self, weights: Floats) -> pl.DataFrame:
        """Rank the users who haven't taken up the wanted petition, and choose the seeds who together reach most."""
        activity = self.activity
        users = np.arange(activity.user_count)
        ranked = self._rank_open(users, 1, weights, self.candidates["wanted"].to_numpy())
        people = self._tabulate(users, ranked, weights).with_columns(pl.col("reason").fill_null("active_lately"))
        scores = people["score"].to_numpy()
        if self.settings.blend == "learned" and people.height:
            # This list compares users, so one total serves for all: having few other petitions is no merit.
            scores = expit(scores - np.median(people["log_total"].to_numpy()))
        last_active = Timeline.from_frame(activity.actions).find_latest(people["user"].to_numpy(), MAX_TIME)
        days_silent = (self.now - last_active) / DAY
        days_silent = np.nan_to_num(days_silent, nan=np.nanmax(np.r_[days_silent, _HALVING_DAYS]))
        people = (
            people.with_columns(score=scores / (1 + days_silent / _HALVING_DAYS))
            .sort("score", "user", descending=[True, False])
            .with_columns(rank=pl.int_range(1, pl.len() + 1))
        )
        people = people.join(self._choose_seeds(people["user"]), on="user", how="left", maintain_order="left")
        is_listed = pl.col("rank") <= max(self.settings.top, _FEWEST_PEOPLE_LISTED)
        people = people.filter(is_listed | pl.col("seed_rank").is_not_null())
        return activity.with_user_ids(people.drop("place", "log_total"), "user")

    def find_preferred_issues(self) -> pl.Series:
        """Return the issue that each user and their closest contacts post most about."""
        counts = self._signals.state.issue_counts
        issues = _find_preferred_issues(counts, self._contacts_at(MAX_TIME), self.settings.own_weight)
        return pl.Series("preferred_issue", issues[: self.activity.user_count]).replace(-1, None)

    def rank(
        self, users: Ints, top: int, weights: Floats, success: Floats, offered: Ints, listed: Ints | None = None
    ) -> ranking.Ranked:
        """Rank the candidates for some users.

        Args:
            users: The users' numbers.
            top: The length of each list.
            weights: The weights of the features.
            success: Each candidate's probability of success.
            offered: The mask of the candidates that compete.
            listed: The mask of those that may appear in a list. Default: all that compete.
        """
        common = self._signals.common(self.now)
        common[:, COMMON_FEATURES.index("success")] = success
        scores = np.where(offered, common @ weights[: len(COMMON_FEATURES)], -np.inf)
        listed = np.array(offered if listed is None else listed)
        contacts = self._contacts_at(MAX_TIME)
        length = min(top, len(self.rows))
        return ranking.rank_petitions(self._signals, contacts, weights, scores, listed, users, self.now, length)

    @cached_property
    def _signals(self) -> Signals:
        """The signals after every action."""
        signals = Signals(self._actions, self.pool, self._profile_issues, self.settings.own_weight)
        signals.advance(MAX_TIME)
        return signals

    @property
    def _success(self) -> Floats:
        return self.candidates["success"].to_numpy() if self.settings.blend == "paper" else self.pool.success

    def _rank_open(self, users: Ints, top: int, weights: Floats, listed: Ints | None = None) -> ranking.Ranked:
        offered = (self.candidates["open"] | self.candidates["wanted"]).to_numpy()
        return self.rank(users, top, weights, self._success, offered, listed)

    def _recommend(self, users: Ints, weights: Floats) -> pl.DataFrame:
        table = self._tabulate(users, self._rank_open(users, self.settings.top, weights), weights)
        if self.settings.blend == "learned":
            table = table.with_columns(score=(pl.col("score") - pl.col("log_total")).exp())
        reason = pl.col("reason").fill_null(self._find_common_reasons().gather(table["place"]))
        return table.with_columns(reason).drop("place", "log_total")

    def _tabulate(self, users: Ints, ranked: ranking.Ranked, weights: Floats) -> pl.DataFrame:
        """Return a row for each listed petition. Its `reason` is null unless one is particular to the user."""
        rows, ranks = np.nonzero(ranked.petitions >= 0)
        places = ranked.petitions[rows, ranks]
        reasons = ranking.find_main_reasons(ranked.personal[rows, ranks], weights)
        return pl.DataFrame(
            {
                "user": users[rows].astype(np.uint32),
                "petition": self.candidates["id"].gather(places),
                "place": places,
                "rank": ranks + 1,
                "score": ranked.scores[rows, ranks],
                "log_total": ranked.log_totals[rows],
                "reason": reasons["reason"],
                "contacts": reasons["contacts"],
            }
        )

    def _find_common_reasons(self) -> pl.Series:
        """Return the code of what speaks for each candidate, whoever the user is."""
        reasons = np.where(self._success > self._success.mean(), "likely_to_succeed", "open_and_new")
        if self.settings.blend == "learned":
            reasons = np.where(self._signals.state.adopters >= _FEWEST_ADOPTERS_IF_POPULAR, "popular", reasons)
            reasons = np.where(self._signals.decayed(self.now)[:, -1] >= 1, "trending", reasons)
        return pl.Series(reasons)

    def _choose_seeds(self, users: pl.Series) -> pl.DataFrame:
        ties = self._build_network(MAX_TIME).ties
        audiences = Graph(self.activity.user_count, ties["source"].to_numpy(), ties["target"].to_numpy()).incoming
        seeds = choose_seeds(audiences, users.to_numpy(), _SEEDS)
        table = pl.DataFrame(seeds, {"user": pl.UInt32, "new_reach": pl.Int64}, orient="row")
        return table.with_row_index("seed_rank", 1)

    def _build_network(self, time: int) -> Network:
        """Build the network of the ties before a time. Ties without a time count only at the end."""
        is_earlier = (pl.col("at").dt.epoch("ms") < time).fill_null(time == MAX_TIME)
        activity = self.activity
        size_with_stranger = activity.user_count + 1
        return Network(
            size_with_stranger, activity.interactions.filter(is_earlier), activity.follows.filter(is_earlier)
        )

    def _find_contacts(self, time: int) -> Adjacency:
        network = self._build_network(time)
        ties = select_closest_ties(network, compute_social_closeness(network), _CONTACTS_PER_USER)
        # Someone who is only followed may have a closeness of zero, and still counts a little.
        weights = ties["score"].to_numpy() + 1e-3
        return Graph(network.size, ties["source"].to_numpy(), ties["target"].to_numpy(), weights).outgoing


@kernel
def _find_preferred_issues(issue_counts: Floats, contacts: Adjacency, own_weight: float) -> Ints:
    preferred = np.full(len(issue_counts), -1)
    for user in range(len(preferred)):
        shares = preference(issue_counts, contacts, own_weight, user)
        if shares.any():
            preferred[user] = shares.argmax()
    return preferred
