"""How good the recommendations are: hit rates in a replay, and the paper's measures of a list."""

from typing import Any

import numpy as np

from groundswell.analytics.compiled import Floats
from groundswell.analytics.learning.scores import mean_of
from groundswell.analytics.petitions import replay
from groundswell.analytics.petitions.recommender import Recommender
from groundswell.analytics.timeline import DAY

LEARNED, DECAYED = "the learned blend", "decayed popularity"
_LENGTHS = (10, 20, 30, 40)
_FEWEST_TESTS = 20
_SAMPLED_USERS = 1000


def judge(recommender: Recommender) -> dict[str, Any]:
    choices = recommender.choices
    tests = int(choices.is_test.sum())
    blends = _blends(recommender)
    scores: dict[str, Floats] = {}
    details: dict[str, Any] = {
        "tests": tests,
        "weights": dict(zip(replay.FEATURES, recommender.weights.round(3).tolist(), strict=True)),
    }
    if tests >= _FEWEST_TESTS:
        liking, success = (replay.FEATURES.index(name) for name in ("preference", "success"))
        scores = {
            name: choices.features[:, :, liking] * weights[liking] + chances * weights[success]
            for name, (weights, chances) in blends.items()
            if name != LEARNED
        }
        scores |= {LEARNED: replay.score_with_earlier_weights(choices)}
        late = replay.replay_choices(
            recommender.fresh_signals(), recommender.contacts_at, DAY, recommender.scoring.seed
        )
        rows = [_hit_rates(name, "none", choices, each) for name, each in (scores | _baselines(choices)).items()]
        rows += [
            _hit_rates(name, "the last day", late, each)
            for name, each in ({LEARNED: replay.score_with_earlier_weights(late)} | _baselines(late)).items()
        ]
        # The last of the paper's blends has the most modules that the data allows.
        used = [name for name in scores if name != LEARNED][-1] if recommender.settings.blend == "paper" else LEARNED
        ours, plain = (next(row for row in rows if row["blend"] == name) for name in (used, DECAYED))
        first, ten = (f"{ours[key]['value']:.0%}" for key in ("hit_at_1", "hit_at_10"))
        verdict = "Clearly better than" if ours["hit_at_10"]["low"] > plain["hit_at_10"]["value"] else "No better than"
        says = [
            f"Recommendations: replaying {tests:,} users, their next petition came first for {first}, "
            f"and in the top ten for {ten}.",
            f"{verdict} offering what is popular lately, which gets {plain['hit_at_1']['value']:.0%} "
            f"and {plain['hit_at_10']['value']:.0%}.",
        ]
        details |= {"hit_rates": rows, "says": says}
    else:
        details["says"] = [
            f"Recommendations are unchecked: only {tests} users took up a second petition, "
            f"and a check needs {_FEWEST_TESTS}."
        ]
    lists = (
        [row for name, blend in blends.items() for row in _list_quality(recommender, name, *blend, scores.get(name))]
        if recommender.activity.user_count
        else []
    )
    return details | {
        "lists": lists,
        "method": (
            "Petitions were recommended by issue preference and the probability of success."
            if recommender.settings.blend == "paper"
            else "Petitions were recommended by a conditional logit on recency, co-sharing, close contacts, "
            "issue preference and text similarity."
        ),
    }


def _blends(recommender: Recommender) -> dict[str, tuple[Floats, Floats]]:
    """Each blend's weights, and the probabilities of success that it uses."""
    by_module, paper = recommender.scoring.by_module, recommender.paper_weights(recommender.settings.preference_weight)
    blends = {"paper: issue alone": (recommender.paper_weights(1), recommender.pool.success)}
    for name, module in (("paper: issue with petition", "issue and petition"), ("paper: all modules", "all")):
        blends |= {name: (paper, by_module[module][recommender.rows])} if module in by_module else {}
    learned = (
        recommender.weights
        if recommender.settings.blend == "learned"
        else replay.learn_weights(recommender.choices, np.arange(len(recommender.choices.times)))
    )
    return blends | {LEARNED: (learned, recommender.pool.success)}


def _baselines(choices: replay.Choices) -> dict[str, Floats]:
    return {
        name: choices.features[:, :, replay.FEATURES.index(feature)]
        for name, feature in ((DECAYED, "trend"), ("most taken up so far", "ever"))
    }


def _hit_rates(blend: str, withheld: str, choices: replay.Choices, scores: Floats) -> dict[str, Any]:
    return {"blend": blend, "withheld": withheld} | {
        f"hit_at_{top}": mean_of(replay.compute_hits(choices, scores, top)) for top in (1, 10)
    }


def _list_quality(
    recommender: Recommender, blend: str, weights: Floats, success: Floats, scores: Floats | None
) -> list[dict[str, Any]]:
    """Over all petitions, open or not, as in the paper: only a closed one has an outcome to count."""
    size, everything = recommender.activity.user_count, np.ones(len(recommender.rows), bool)
    lists = recommender.ranked(
        np.arange(size)[:: size // _SAMPLED_USERS + 1], max(_LENGTHS), weights, success, everything
    ).petitions
    rows = []
    for length in _LENGTHS:
        top = lists[:, :length]
        outcomes = recommender.scoring.outcome[recommender.rows][top[top >= 0]]
        one, other = (top[:, places] for places in np.triu_indices(top.shape[1], 1))
        alike = recommender.pool.similarity[one, other][(one >= 0) & (other >= 0)]
        rows.append(
            {
                "blend": blend,
                "top": length,
                "successful": float(np.nanmean(outcomes)) if np.isfinite(outcomes).any() else None,
                "coverage": len(np.unique(top[top >= 0])) / recommender.scoring.petitions.height,
                "diversity": float(1 - alike.mean()) if len(alike) else None,
                "hit_rate": None
                if scores is None
                else float(replay.compute_hits(recommender.choices, scores, length).mean()),
            }
        )
    return rows
