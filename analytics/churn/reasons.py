"""A user's risk, in words."""

import numpy as np
import polars as pl

from groundswell.analytics.churn.history import History
from groundswell.analytics.churn.samples import CutoffSample
from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.timeline import DAY

_GIVEN = 3
_WORTH_SAYING = 0.05
_PLAIN = {
    "trend": "their activity is not growing",
    "attention": "little attention from others",
    "answers": "how they have been answered",
    "kind": "their mix of retweets and replies",
    "style": "the form of their posts",
    "tone": "the tone of their posts",
    "wording": "their wording beside others'",
    "first_post": "how they began",
    "tone_of_answers": "the tone of the answers they get",
    "neighbours": "few active neighbours",
    "position": "their place in the network",
    "community": "the size and pace of their community",
}


def by_theme(sample: CutoffSample, contributions: Floats) -> dict[str, Floats]:
    """Related features share their credit at random, so it is summed by theme."""
    themes = np.array([feature.theme for feature in sample.features])
    return {theme: contributions[:, themes == theme].sum(axis=1) for theme in dict.fromkeys(themes.tolist())}


def _active_days(history: History, users: Ints, at: Ints) -> Ints:
    """On how many of the horizon's days, counted back from its end, each user acted."""
    start = at - history.horizon
    days = range(-(-history.horizon // DAY))
    return np.sum(
        [history.acts.count(users, np.maximum(at - (day + 1) * DAY, start), at - day * DAY) > 0 for day in days], axis=0
    )


def reasons(history: History, sample: CutoffSample, credit: dict[str, Floats]) -> pl.Series:
    users, at = sample.cases.users, sample.cases.at
    start = at - history.horizon
    named = {feature.name: column for feature, column in zip(sample.features, sample.columns.T, strict=True)}

    def counted(values: Floats, thing: str) -> pl.Expr:
        number = pl.lit(pl.Series(np.nan_to_num(values).round().astype(np.int64)))
        return pl.format("{} {}", number, pl.when(number == 1).then(pl.lit(thing)).otherwise(pl.lit(f"{thing}s")))

    lately = f"in the last {history.horizon / DAY:.3g} days"
    silent = pl.lit(pl.Series(named.get("neighbour_churn_share", np.zeros(len(users))), nan_to_null=True))
    phrases = {theme: pl.lit(text) for theme, text in _PLAIN.items()} | {
        "recency": pl.when(pl.Series(at - history.acts.find_latest(users, at) >= 2 * DAY))
        .then(pl.format("last active {} ago", counted((at - history.acts.find_latest(users, at)) / DAY, "day")))
        .when(pl.Series(history.acts.find_latest(users, at) - history.visits.find_latest(users, at, 2) >= 2 * DAY))
        .then(pl.lit("a long gap before their latest visit"))
        .otherwise(pl.lit("few earlier visits")),
        "volume": pl.format("{} " + lately, counted(history.acts.count(users, start, at), "action")),
        "regularity": pl.format("active on {} " + lately, counted(_active_days(history, users, at), "day")),
        "tenure": pl.format("first seen {} ago", counted((at - history.acts.find_earliest(users, at)) / DAY, "day")),
        "neighbours": pl.when(silent >= 0.3)
        .then(pl.format("{}% of their neighbours have gone silent", (silent * 100).round().cast(pl.Int64)))
        .otherwise(pl.lit(_PLAIN["neighbours"])),
    }
    amounts = np.array(list(credit.values())).T
    order = np.argsort(-amounts, axis=1, kind="stable")[:, :_GIVEN]
    worded = (
        pl.DataFrame({"row": np.arange(len(users))})
        .with_columns(phrases[theme].alias(theme) for theme in credit)
        .drop("row")
    )
    flat, rows = pl.concat(worded.get_columns()), np.arange(len(users))
    chosen = [
        pl.when(pl.Series(amounts[rows, place] > _WORTH_SAYING)).then(flat.gather(place * len(users) + rows))
        for place in order.T
    ]
    return pl.select(
        pl.concat_str(chosen, separator="; ", ignore_nulls=True).replace("", "nothing raises their risk")
    ).to_series()
