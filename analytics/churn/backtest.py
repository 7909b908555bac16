"""A rolling backtest: at each of the latest cutoffs, models that knew only what was known then."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit

from groundswell.analytics.churn.model import NETWORK, RECENCY, Examples, feature_sets, fit
from groundswell.analytics.churn.samples import CutoffSample, to_datetime
from groundswell.analytics.compiled import THREADS, Floats, Ints
from groundswell.analytics.learning import scores
from groundswell.analytics.parallel import map_on_workers

_TESTS = 3
_ROUNDING = 3  # ms by which whole steps may fall short of a horizon
BLEND = "their blend"


@dataclass(frozen=True)
class Backtest:
    cutoffs: list[int]
    users: Ints
    churned: Ints
    logits: dict[str, Floats]

    def network_gain(self) -> dict[str, float] | None:
        if NETWORK not in self.logits:
            return None
        names = list(self.logits)
        return scores.auc_gain(
            self.churned, self.logits[NETWORK], self.logits[names[names.index(NETWORK) - 1]], self.users
        )

    def summary(self, chosen: str) -> dict[str, Any]:
        return {
            "cutoffs": [to_datetime(cutoff) for cutoff in self.cutoffs],
            "models": {
                name: scores.scored(self.churned, expit(logits), self.users) for name, logits in self.logits.items()
            },
            "network_gain": self.network_gain(),
            "calibration": scores.calibration(self.churned, expit(self.logits[chosen])),
        }


def cutoffs_to_test(cutoffs: list[int], horizon: int) -> list[int]:
    """The latest cutoffs whose horizons don't overlap."""
    chosen: list[int] = []
    for cutoff in reversed(cutoffs):
        if len(chosen) < _TESTS and (not chosen or cutoff <= chosen[-1] - horizon + _ROUNDING):
            chosen.append(cutoff)
    return chosen[::-1]


def backtest(samples: list[CutoffSample], cutoffs: list[int], horizon: int, end: int, seed: int) -> Backtest | None:
    tests = [sample for sample in samples if sample.cutoff in cutoffs and len(sample.churned.get(end, ()))]
    done = [
        (test, logits)
        for test, logits in zip(
            tests, map_on_workers(partial(_predict, samples, horizon, seed), tests, threads=THREADS), strict=True
        )
        if logits
    ]
    churned = np.concatenate([np.empty(0, bool), *(test.churned[end] for test, _ in done)])
    if len(set(churned)) < 2:
        return None
    logits = {name: np.concatenate([each[name] for _, each in done]) for name in done[0][1]}
    logits[BLEND] = np.mean([values for name, values in logits.items() if name != RECENCY], axis=0)
    return Backtest(
        [test.cutoff for test, _ in done], np.concatenate([test.cases.users for test, _ in done]), churned, logits
    )


def _predict(samples: list[CutoffSample], horizon: int, seed: int, test: CutoffSample) -> dict[str, Floats]:
    examples = Examples.known_at(test.cutoff, samples, horizon)
    return (
        {name: fit(examples, used, seed).logits(test.columns) for name, used in feature_sets(test.features).items()}
        if examples
        else {}
    )
