"""How good the petitions' probabilities and the recommendations are."""

from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats
from groundswell.analytics.learning import metrics
from groundswell.analytics.learning.scores import Scores
from groundswell.analytics.petitions import replay
from groundswell.analytics.petitions.comparison import Comparison
from groundswell.analytics.petitions.recommender import Recommender, make_paper_weights
from groundswell.analytics.petitions.scoring import PetitionModel
from groundswell.analytics.petitions.summary import HitRates, ListQuality, PetitionSummary, RecommendationSummary
from groundswell.analytics.timeline import DAY

FEWEST_TESTS = 20
_LIST_LENGTHS = (10, 20, 30, 40)
_USERS_SAMPLED = 1000
_BASELINE_FEATURES = {"decayed_popularity": "trend", "total_popularity": "ever"}


class _Ranking(NamedTuple):
    """The weights of `replay.FEATURES`, and the probabilities of success that go with them."""

    weights: Floats
    success: Floats


def evaluate_petitions(model: PetitionModel, comparison: Comparison | None) -> PetitionSummary:
    """Score the out-of-fold probabilities against the known outcomes.

    Args:
        model: The fitted model.
        comparison: The paper's classifiers, if they were run.
    """
    is_known = ~np.isnan(model.outcomes)
    labels = model.outcomes[is_known] == 1

    def evaluate(probabilities: Floats) -> Scores:
        return metrics.evaluate(labels, probabilities[is_known])

    petitions = model.petitions
    undecided = petitions.filter(pl.col("outcome").is_null() & pl.col("signatures").is_not_null())
    without_goal = 0 if model.settings.success_at else undecided["goal"].null_count()
    comparison = comparison or Comparison({}, {})
    full = model.probabilities.get("full")
    return {
        "outcomes": {
            "successful": int(labels.sum()),
            "failed": int((~labels).sum()),
            "unknown": int((~is_known).sum()),
        },
        "without_goal": without_goal,
        "short_of_goal": undecided.height - without_goal,
        "without_wording": petitions.filter(pl.col("title").is_null() & pl.col("text").is_null()).height,
        "outcomes_may_be_later": model.activity.dataset.as_of is not None,
        "models": {name: evaluate(values) for name, values in model.probabilities.items()},
        "calibration": None if full is None else metrics.compute_calibration_curve(labels, full[is_known]),
        "classifiers": {name: evaluate(values) for name, values in comparison.by_classifier.items()},
        "modules": {name: evaluate(values) for name, values in comparison.by_module.items()},
    }


def evaluate_recommender(
    recommender: Recommender, weights: Floats, comparison: Comparison | None
) -> RecommendationSummary:
    """Replay the shares and signatures to see how often the next one was recommended, and measure the lists.

    Args:
        recommender: The recommender.
        weights: The weights that it ranks by.
        comparison: The paper's classifiers, if its blends are to be compared too.
    """
    choices = recommender.choices
    tests = int(choices.is_test.sum())
    rankings = _list_rankings(recommender, weights, comparison)
    replay_scores: dict[str, Floats] = {}
    hit_rates = []
    if tests >= FEWEST_TESTS:
        replay_scores = {name: _score_replay(choices, name, ranking) for name, ranking in rankings.items()}
        hit_rates = _measure_hit_rates(choices, replay_scores, "none")
        delayed = recommender.replay(delay=DAY)
        hit_rates += _measure_hit_rates(delayed, {"learned": replay.score_with_earlier_weights(delayed)}, "last_day")
    lists = []
    if recommender.activity.user_count:
        for name, ranking in rankings.items():
            lists += _measure_lists(recommender, name, ranking, replay_scores.get(name))
    return {
        "blend": recommender.settings.blend,
        "tests": tests,
        "weights": dict(zip(replay.FEATURES, weights.round(3).tolist(), strict=True)),
        "hit_rates": hit_rates,
        "lists": lists,
    }


def _list_rankings(recommender: Recommender, weights: Floats, comparison: Comparison | None) -> dict[str, _Ranking]:
    """Return the ranking in use and, for a comparison, the paper's three and the learned one."""
    success = recommender.pool.success
    rankings: dict[str, _Ranking] = {recommender.settings.blend: _Ranking(weights, success)}
    if comparison is None:
        return rankings
    if "learned" not in rankings:
        rankings["learned"] = _Ranking(recommender.learn_weights(), success)
    rankings["paper_issue_alone"] = _Ranking(make_paper_weights(1), success)
    paper_weights = make_paper_weights(recommender.settings.preference_weight)
    for name, module in (("paper_issue_and_petition", "issue_and_petition"), ("paper_all_modules", "all")):
        if module in comparison.by_module:
            rankings[name] = _Ranking(paper_weights, comparison.by_module[module][recommender.rows])
    return rankings


def _score_replay(choices: replay.Choices, name: str, ranking: _Ranking) -> Floats:
    if name == "learned":
        return replay.score_with_earlier_weights(choices)
    preference = replay.FEATURES.index("preference")
    success = replay.FEATURES.index("success")
    return choices.features[:, :, preference] * ranking.weights[preference] + ranking.success * ranking.weights[success]


def _measure_hit_rates(
    choices: replay.Choices, scores: dict[str, Floats], withheld: Literal["none", "last_day"]
) -> list[HitRates]:
    """Measure these rankings and the two baselines."""
    baselines = {
        name: choices.features[:, :, replay.FEATURES.index(feature)] for name, feature in _BASELINE_FEATURES.items()
    }
    rows: list[HitRates] = []
    for name, values in (scores | baselines).items():
        first = metrics.estimate_mean(replay.compute_hits(choices, values, 1))
        top_ten = metrics.estimate_mean(replay.compute_hits(choices, values, 10))
        if first and top_ten:
            rows.append({"blend": name, "withheld": withheld, "hit_at_1": first, "hit_at_10": top_ten})
    return rows


def _measure_lists(
    recommender: Recommender, name: str, ranking: _Ranking, replay_scores: Floats | None
) -> list[ListQuality]:
    """Measure lists drawn from all petitions, as in the paper: only a closed one has an outcome to count."""
    user_count = recommender.activity.user_count
    users = np.arange(user_count)[:: user_count // _USERS_SAMPLED + 1]
    all_petitions = np.ones(len(recommender.rows), bool)
    lists = recommender.rank(users, max(_LIST_LENGTHS), ranking.weights, ranking.success, all_petitions).petitions
    rows: list[ListQuality] = []
    for length in _LIST_LENGTHS:
        top = lists[:, :length]
        listed = top[top >= 0]
        outcomes = recommender.model.outcomes[recommender.rows][listed]
        one, other = (top[:, places] for places in np.triu_indices(top.shape[1], 1))
        similarities = recommender.pool.similarity[one, other][(one >= 0) & (other >= 0)]
        hits = None if replay_scores is None else replay.compute_hits(recommender.choices, replay_scores, length)
        rows.append(
            {
                "blend": name,
                "top": length,
                "successful": float(np.nanmean(outcomes)) if np.isfinite(outcomes).any() else None,
                "coverage": len(np.unique(listed)) / recommender.model.petitions.height,
                "diversity": float(1 - similarities.mean()) if len(similarities) else None,
                "hit_rate": None if hits is None else float(hits.mean()),
            }
        )
    return rows
