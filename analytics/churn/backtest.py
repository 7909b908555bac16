"""A rolling backtest: at each of the latest cutoffs, models that knew only what was known then."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.special import expit

from groundswell.analytics.churn.model import fit_churn_model, gather_training_set, list_feature_sets
from groundswell.analytics.churn.samples import CutoffSample, to_datetime
from groundswell.analytics.churn.summary import BacktestSummary, ModelName
from groundswell.analytics.compiled import THREADS, Floats, Ints
from groundswell.analytics.learning import metrics
from groundswell.analytics.learning.scores import Estimate
from groundswell.graph.parallel import map_on_workers

_TEST_CUTOFFS = 3
# Whole steps may fall this many milliseconds short of a horizon.
_ROUNDING = 3


@dataclass(frozen=True)
class Backtest:
    """The test cases of all the cutoffs: each one's user and outcome, and each model's logit for it."""

    cutoffs: list[int]
    users: Ints
    churned: Ints
    logits: dict[ModelName, Floats]

    @cached_property
    def network_gain(self) -> Estimate | None:
        """What the network's features add to the AUC of the largest set without them."""
        if "with_network" not in self.logits:
            return None
        without_network = self.logits.get("activity_and_text", self.logits["activity"])
        return metrics.estimate_auc_gain(self.churned, self.logits["with_network"], without_network, self.users)

    def evaluate(self, chosen: ModelName) -> BacktestSummary:
        """Score every model, and check the calibration of the chosen one."""
        return {
            "cutoffs": [to_datetime(cutoff).isoformat() for cutoff in self.cutoffs],
            "models": {
                name: metrics.evaluate(self.churned, expit(logits), self.users) for name, logits in self.logits.items()
            },
            "network_gain": self.network_gain,
            "calibration": metrics.compute_calibration_curve(self.churned, expit(self.logits[chosen])),
        }


def choose_test_cutoffs(cutoffs: list[int], horizon: int) -> list[int]:
    """Return the latest cutoffs whose horizons don't overlap, oldest first."""
    chosen: list[int] = []
    for cutoff in reversed(cutoffs):
        overlaps = bool(chosen) and cutoff > chosen[-1] - horizon + _ROUNDING
        if len(chosen) < _TEST_CUTOFFS and not overlaps:
            chosen.append(cutoff)
    return chosen[::-1]


def run_backtest(samples: list[CutoffSample], cutoffs: list[int], horizon: int, end: int, seed: int) -> Backtest | None:
    """Predict the cases at each test cutoff with models fitted to what was known by then.

    Args:
        samples: The cases at every cutoff.
        cutoffs: The cutoffs to test at. Like all times here, they are in milliseconds.
        horizon: The horizon.
        end: The end of the data.
        seed: The seed of every random choice.

    Returns:
        The predictions, or None if they can't be scored because one outcome never occurred.
    """
    tests = [sample for sample in samples if sample.cutoff in cutoffs and len(sample.churned.get(end, ()))]
    predictions = map_on_workers(partial(predict_at_cutoff, samples, horizon, seed), tests, threads=THREADS)
    predicted = [(test, logits) for test, logits in zip(tests, predictions, strict=True) if logits]
    if not predicted:
        return None
    tested, logits_by_test = zip(*predicted, strict=True)
    churned = np.concatenate([test.churned[end] for test in tested])
    if churned.all() or not churned.any():
        return None
    logits = {name: np.concatenate([each[name] for each in logits_by_test]) for name in logits_by_test[0]}
    logits["blend"] = np.mean([values for name, values in logits.items() if name != "recency"], axis=0)
    users = np.concatenate([test.cases.users for test in tested])
    return Backtest([test.cutoff for test in tested], users, churned, logits)


def predict_at_cutoff(
    samples: list[CutoffSample], horizon: int, seed: int, test: CutoffSample
) -> dict[ModelName, Floats]:
    """Return each model's logits for the test cases, or nothing if too little was known at their cutoff."""
    training = gather_training_set(samples, test.cutoff, horizon)
    if training is None:
        return {}
    return {
        name: fit_churn_model(training, used, seed).predict_raw(test.columns)
        for name, used in list_feature_sets(test.features).items()
    }
