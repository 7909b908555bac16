"""Each eligible user's risk of leaving, with its backtest."""

from datetime import timedelta
from typing import cast

import numpy as np
import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.churn.backtest import Backtest, choose_test_cutoffs, run_backtest
from groundswell.analytics.churn.history import History
from groundswell.analytics.churn.labels import Labels
from groundswell.analytics.churn.model import FEWEST_OF_A_CLASS, fit_churn_model, gather_training_set, list_feature_sets
from groundswell.analytics.churn.network_features import NetworkAtCutoff
from groundswell.analytics.churn.reasons import find_reasons, sum_by_theme
from groundswell.analytics.churn.samples import CutoffSample, plan_cutoffs, sample_cutoffs
from groundswell.analytics.churn.summary import ChurnSummary, ModelName, NeighbourEffect
from groundswell.analytics.churn.text_features import TextFeatures
from groundswell.analytics.compiled import THREADS, Floats, Ints
from groundswell.analytics.learning.linear import Calibration, fit_calibration
from groundswell.analytics.learning.training_set import TrainingSet
from groundswell.analytics.network.kernels.link_analysis import compute_pagerank
from groundswell.analytics.network.social_closeness import compute_social_closeness, select_closest_ties
from groundswell.analytics.network.ties import Network
from groundswell.analytics.settings import ChurnSettings, format_duration
from groundswell.analytics.silence import choose_horizon
from groundswell.analytics.text.lexicon import Lexicon
from groundswell.analytics.timeline import to_milliseconds
from groundswell.graph.errors import NotEnoughDataError
from groundswell.graph.parallel import map_on_threads

_FEWEST_CASES_IN_BAND = 20
_NEIGHBOUR_BANDS = 4
_CONTACTS_TRIED = 20


def predict_churn(
    activity: Activity,
    settings: ChurnSettings,
    horizon: timedelta | None,
    lexicon: Lexicon,
    seed: int,
    departures: pl.DataFrame | None = None,
) -> tuple[pl.DataFrame, ChurnSummary]:
    """Predict who will leave in the next horizon, and test the method on earlier cutoffs.

    Args:
        activity: The data.
        settings: What counts as leaving.
        horizon: The horizon, or None to choose one from the data.
        lexicon: The word lists for the text features.
        seed: The seed of every random choice.
        departures: For the label `departure`, each `user` and the time `at` which they left.

    Returns:
        A table of the eligible users, riskiest first, with the columns of `find_reasons`; and the summary.
    """
    horizon = choose_horizon(activity, horizon)
    history = History(activity, to_milliseconds(horizon))
    past, present, test_cutoffs = sample_history(Labels(history, settings, departures), lexicon, seed)
    training = gather_training_set(past, history.end, history.horizon)
    if training is None:
        raise NotEnoughDataError(
            f"Churn needs earlier cutoffs at which at least {FEWEST_OF_A_CLASS} users left and "
            f"{FEWEST_OF_A_CLASS} stayed, and with a horizon of {format_duration(horizon)} this data has too few. "
            "Try a shorter --horizon."
        )
    users = present.cases.users
    if not len(users):
        raise NotEnoughDataError(f"Nobody who could leave was active in the last {format_duration(horizon)}.")

    backtest = run_backtest(past, test_cutoffs, history.horizon, history.end, seed)
    chosen = _choose_model(backtest)
    logits, effects = _fit_and_predict(training, present, chosen, seed)
    calibration = fit_calibration(backtest.logits[chosen], backtest.churned) if backtest else Calibration()
    risks = calibration.predict(logits)

    now = NetworkAtCutoff(history, history.end, seed)
    table = activity.users.select("id", "screen_name")[users].with_columns(
        *find_reasons(history, present, effects),
        churn_risk=risks,
        contact=activity.users["id"].gather(_find_contacts(now.network, users, risks)),
        influence=compute_pagerank(now.network.graph).values[users],
    )
    drivers = {theme: float(np.abs(values).mean()) for theme, values in effects.items()}
    summary: ChurnSummary = {
        "horizon": format_duration(horizon),
        "label": settings.label,
        "eligible": len(users),
        "expected_to_leave": float(risks.sum()),
        "model": chosen,
        "trained_on": {"cutoffs": len(past), "cases": len(training.labels), "churned": int(training.labels.sum())},
        "backtest": backtest.evaluate(chosen) if backtest else None,
        "drivers": dict(sorted(drivers.items(), key=lambda driver: -driver[1])),
        "by_neighbours": _measure_neighbour_effect(present, training),
        "loyal_share": _measure_loyalty(now),
        "uses_collected_counts": activity.users["followers"].count() > 0,
    }
    return table.sort("churn_risk", "id", descending=[True, False]), summary


def sample_history(labels: Labels, lexicon: Lexicon, seed: int) -> tuple[list[CutoffSample], CutoffSample, list[int]]:
    """Return the cases at each earlier cutoff, the cases of today, and the cutoffs to test at."""
    history = labels.history
    cutoffs, step = plan_cutoffs(labels)
    test_cutoffs = choose_test_cutoffs(cutoffs, history.horizon)
    spans = [(cutoff, cutoff + step) for cutoff in cutoffs]
    if labels.settings.clock == "calendar":
        spans.append((history.end, history.end))
    else:
        # On their own clocks, the users at risk are those whose watch ended less than a horizon ago.
        spans.append((history.end - history.horizon, history.end + 1))
    has_text = history.activity.posts.drop_nulls(["user", "at", "text"]).height > 0
    text_features = TextFeatures(history, lexicon) if has_text else None
    *past, present = sample_cutoffs(labels, text_features, spans, [*test_cutoffs, history.end], seed)
    return past, present, test_cutoffs


def _choose_model(backtest: Backtest | None) -> ModelName:
    """The blend is the safer choice, unless the backtest shows that the network clearly helps."""
    gain = backtest.network_gain if backtest else None
    return "with_network" if gain and gain["low"] > 0 else "blend"


def _fit_and_predict(
    training: TrainingSet, present: CutoffSample, chosen: ModelName, seed: int
) -> tuple[Floats, dict[str, Floats]]:
    """Return the logit of each of today's cases, and each theme's effect on it."""
    feature_sets = list_feature_sets(present.features)
    del feature_sets["recency"]
    masks = list(feature_sets.values()) if chosen == "blend" else [feature_sets[chosen]]
    models = list(map_on_threads(lambda used: fit_churn_model(training, used, seed), masks, THREADS))
    logits = np.mean([model.predict_raw(present.columns) for model in models], axis=0)
    contributions = np.mean([model.compute_contributions(present.columns) for model in models], axis=0)
    return logits, sum_by_theme(present, contributions)


def _find_contacts(network: Network, users: Ints, risks: Floats) -> pl.Series:
    """For each user, find the closest tie who is active and at lower risk."""
    own = pl.DataFrame({"source": users.astype(np.int32), "risk": risks})
    theirs = own.rename({"source": "target", "risk": "their_risk"})
    ties = select_closest_ties(network, compute_social_closeness(network), _CONTACTS_TRIED)
    ties = ties.join(own, on="source", maintain_order="left").join(theirs, on="target", maintain_order="left")
    closest = ties.filter(pl.col("their_risk") < pl.col("risk")).unique("source", keep="first")
    return own.join(closest.select("source", "target"), on="source", how="left", maintain_order="left")["target"]


def _measure_neighbour_effect(present: CutoffSample, training: TrainingSet) -> list[NeighbourEffect]:
    """Measure how often users left by the share of their neighbours who had, for all and at equal activity."""
    columns = {feature.name: column for feature, column in zip(present.features, training.columns.T, strict=True)}
    if "neighbour_churn_share" not in columns:
        return []
    active_days = np.expm1(columns["active_days_in_last_horizon"]).round()
    level = np.select([active_days <= 1, active_days <= 3], ["one_day", "two_or_three_days"], "four_days_or_more")
    cases = pl.DataFrame(
        {"share": columns["neighbour_churn_share"], "activity": level, "churned": training.labels}, nan_to_null=True
    ).drop_nulls()
    rates = (
        pl.concat([cases.with_columns(activity=pl.lit("everyone")), cases])
        .group_by("activity", band=(pl.col("share") * _NEIGHBOUR_BANDS).ceil())
        .agg(pl.col("share", "churned").mean(), cases=pl.len())
        .filter(pl.col("cases") >= _FEWEST_CASES_IN_BAND)
    )
    return cast(list[NeighbourEffect], rates.sort("activity", "band").drop("band").to_dicts())


def _measure_loyalty(now: NetworkAtCutoff) -> float | None:
    """Return the share of users with a main community in the horizon before last who kept it in the last."""
    had_community, stayed = now.loyalty(now.cutoff - 2 * now.history.horizon)
    return float(stayed.sum() / had_community.sum()) if had_community.any() else None
