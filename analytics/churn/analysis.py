"""Each eligible user's risk of leaving, with its backtest."""

from typing import Any

import numpy as np
import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.churn import reasons
from groundswell.analytics.churn.backtest import BLEND, Backtest, backtest, cutoffs_to_test
from groundswell.analytics.churn.history import History
from groundswell.analytics.churn.labels import Labels
from groundswell.analytics.churn.model import FEWEST_OF_A_CLASS, NETWORK, RECENCY, Examples, feature_sets, fit
from groundswell.analytics.churn.network_features import NetworkAtCutoff
from groundswell.analytics.churn.samples import CutoffSample, plan_cutoffs, sample_cutoffs
from groundswell.analytics.churn.text_features import TextFeatures
from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.learning.linear import Calibration
from groundswell.analytics.learning.scores import spoken
from groundswell.analytics.network.kernels.link_analysis import compute_pagerank
from groundswell.analytics.network.social_closeness import compute_social_closeness, select_closest_ties
from groundswell.analytics.result import Result
from groundswell.analytics.settings import ChurnSettings, Window, format_duration
from groundswell.analytics.silence import horizon_for
from groundswell.analytics.text.lexicon import Lexicon
from groundswell.analytics.timeline import to_milliseconds
from groundswell.graph.errors import NotEnoughDataError

_FEWEST_IN_A_GROUP = 20
_CONTACTS_TRIED = 20


def predict_churn(
    activity: Activity,
    window: Window,
    settings: ChurnSettings,
    lexicon: Lexicon,
    departures: pl.DataFrame | None = None,
) -> Result:
    horizon = horizon_for(activity, window.horizon)
    history = History(activity, to_milliseconds(horizon))
    labels, end = Labels(history, settings, departures), history.end
    has_text = activity.posts.drop_nulls(["user", "at", "text"]).height > 0
    cutoffs, step = plan_cutoffs(labels)
    tests = cutoffs_to_test(cutoffs, history.horizon)
    # On their own clocks, the users at risk are those whose watch ended less than a horizon ago.
    now = (end, end) if settings.clock == "calendar" else (end - history.horizon, end + 1)
    spans = [*((cutoff, cutoff + step) for cutoff in cutoffs), now]
    *past, present = sample_cutoffs(
        labels, TextFeatures(history, lexicon) if has_text else None, spans, [*tests, end], window.seed
    )
    if (examples := Examples.known_at(end, past, history.horizon)) is None:
        raise NotEnoughDataError(
            f"Churn needs earlier cutoffs at which at least {FEWEST_OF_A_CLASS} users left and "
            f"{FEWEST_OF_A_CLASS} stayed, and with a horizon of "
            f"{format_duration(horizon)} this data has too few. Try a shorter --horizon."
        )
    if not len(present.cases.users):
        raise NotEnoughDataError(f"Nobody who could leave was active in the last {format_duration(horizon)}.")

    tested = backtest(past, tests, history.horizon, end, window.seed)
    gain = tested.network_gain() if tested else None
    # The blend is the safer choice, unless the backtest shows that the network clearly helps.
    chosen = NETWORK if gain and gain["low"] > 0 else BLEND
    sets = {
        name: used
        for name, used in feature_sets(present.features).items()
        if name != RECENCY and chosen in (BLEND, name)
    }
    models = [fit(examples, used, window.seed) for used in sets.values()]
    calibration = Calibration.of(tested.logits[chosen], tested.churned) if tested else Calibration()
    risk = calibration(np.mean([model.logits(present.columns) for model in models], axis=0))
    credit = reasons.by_theme(present, np.mean([model.contributions(present.columns) for model in models], axis=0))

    users, network_at_cutoff = present.cases.users, NetworkAtCutoff(history, end, window.seed)
    table = activity.users.select("id", "screen_name")[users].with_columns(
        churn_risk=risk,
        reasons=reasons.reasons(history, present, credit),
        contact=activity.users["id"].gather(_contacts(network_at_cutoff, users, risk)),
        influence=compute_pagerank(network_at_cutoff.network.graph).values[users],
    )
    details = {
        "horizon": format_duration(horizon),
        "label": settings.label,
        "eligible": len(users),
        "expected_to_leave": float(risk.sum()),
        "model": chosen,
        "trained_on": {"cutoffs": len(cutoffs), "cases": len(examples.churned), "churned": int(examples.churned.sum())},
        "backtest": tested.summary(chosen) if tested else None,
        "drivers": dict(
            sorted(
                ((theme, float(np.abs(values).mean())) for theme, values in credit.items()), key=lambda each: -each[1]
            )
        ),
        "by_neighbours": _by_neighbours(present, examples),
        "loyal_share": _loyal_share(network_at_cutoff),
        "uses_collected_counts": activity.users["followers"].null_count() < activity.user_count,
    }
    table = table.sort("churn_risk", "id", descending=[True, False])
    return Result({"users": table, "churn": table}, details | _in_words(details, tested))


def _contacts(network_at_cutoff: NetworkAtCutoff, users: Ints, risk: Floats) -> pl.Series:
    """For each user, the closest tie who is active and at lower risk."""
    risks = pl.DataFrame({"source": users.astype(np.int32), "risk": risk})
    ties = select_closest_ties(
        network_at_cutoff.network, compute_social_closeness(network_at_cutoff.network), _CONTACTS_TRIED
    )
    ties = ties.join(risks, on="source", maintain_order="left").join(
        risks.rename({"source": "target"}), on="target", maintain_order="left"
    )
    best = ties.filter(pl.col("risk_right") < pl.col("risk")).unique("source", keep="first").select("source", "target")
    return risks.join(best, on="source", how="left", maintain_order="left")["target"]


def _by_neighbours(present: CutoffSample, examples: Examples) -> list[dict[str, Any]]:
    """How often users left, by the share of their neighbours who had, for all and at equal activity."""
    columns = dict(zip((feature.name for feature in present.features), examples.columns.T, strict=True))
    if "neighbour_churn_share" not in columns:
        return []
    days = np.expm1(columns["active_days_in_last_horizon"]).round()
    level = np.select([days <= 1, days <= 3], ["active on 1 day", "on 2 or 3 days"], "on 4 days or more")
    cases = pl.DataFrame(
        {"share": columns["neighbour_churn_share"], "activity": level, "churned": examples.churned}, nan_to_null=True
    ).drop_nulls()
    groups = pl.concat([cases.with_columns(activity=pl.lit("everyone")), cases]).group_by(
        "activity", band=(pl.col("share") * 4).ceil()
    )
    rates = groups.agg(pl.col("share", "churned").mean(), cases=pl.len()).filter(pl.col("cases") >= _FEWEST_IN_A_GROUP)
    return rates.sort("activity", "band").drop("band").to_dicts()


def _loyal_share(network_at_cutoff: NetworkAtCutoff) -> float | None:
    had_group, loyal = network_at_cutoff.loyalty(network_at_cutoff.cutoff - 2 * network_at_cutoff.history.horizon)
    return float(loyal.sum() / had_group.sum()) if had_group.any() else None


def _in_words(details: dict[str, Any], tested: Backtest | None) -> dict[str, Any]:
    says = [
        f"Churn: about {details['expected_to_leave']:,.0f} of {details['eligible']:,} active users are expected "
        f"to leave within {details['horizon']}."
    ]
    if summary := details["backtest"]:
        best, plain = summary["models"][details["model"]], summary["models"][RECENCY]
        says.append(
            f"Backtest on {best['cases']:,} cases ({best['positives']:,} left): AUC {spoken(best['auc'])}; "
            f"recency alone {spoken(plain['auc'])}."
        )
        if gain := summary["network_gain"]:
            verdict = "helps" if gain["low"] > 0 else "adds nothing clear"
            says.append(f"The network {verdict}: it changes the AUC by {spoken(gain)}.")
    else:
        says.append("There is too little history for a backtest, so these risks are unchecked.")
    if details["uses_collected_counts"]:
        says.append("Follower counts are as collected, so the backtest saw them early; --as-of leaves them out.")
    method = (
        "Churn risk blends logistic regression and boosted trees, "
        f"trained on {details['trained_on']['cutoffs']} earlier cutoffs with a horizon of "
        f"{details['horizon']}" + (f" and backtested on the latest {len(tested.cutoffs)}." if tested else ".")
    )
    return {"says": says, "method": method}
