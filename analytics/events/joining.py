"""Alice: who will post about an event, and how much. It learns from earlier events and is tested on later ones."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy.special import expit

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.events.candidates import Candidates, TargetEvent
from groundswell.analytics.events.detection import KEY_TERMS, posts_about
from groundswell.analytics.events.stream import Stream
from groundswell.analytics.learning import scores
from groundswell.analytics.learning.boosting import Shape, fit_trees
from groundswell.analytics.learning.linear import Scaling, fit_logistic
from groundswell.analytics.result import Result
from groundswell.analytics.text.lexicon import Lexicon
from groundswell.analytics.timeline import HOUR, to_epoch_ms
from groundswell.graph.errors import NotEnoughDataError
from groundswell.graph.progress import log

VOLUMES, _MANY = ("none", "few", "many"), 3
_TRAINING_SHARE, _FEWEST_EVENTS, _FEWEST_JOINERS = 0.7, 3, 10
_MOST_EVENTS, _ROWS_TIMES_EVENTS = 100, 20_000_000
_OTHERS_KEPT = 500
_TREES = Shape(rounds=120, rate=0.06, depth=4, fewest_in_a_leaf=30, penalty=10, share_of_columns=0.4)
BASELINE, MODEL = "earlier activity alone", "all five groups"


@dataclass(frozen=True)
class _Cases:
    events: Ints
    users: Ints
    columns: Floats
    # NaN while the event isn't over.
    posts: Floats
    weights: Floats


def occasions_of(stream: Stream, events: pl.DataFrame, width: int | None) -> list[TargetEvent]:
    """From detected events, found in bins of `width`; or, with no width, from a user's list of hashtags and dates."""
    places, found = {term: place for place, term in enumerate(stream.terms.vocabulary)}, []
    if width:
        work = len(stream.times) + stream.activity.follows["at"].count()
        most = int(np.clip(_ROWS_TIMES_EVENTS // work, 12, _MOST_EVENTS))
        # The latest is still small, and is the one that can be acted on.
        events = events.sort(pl.col("id") == pl.col("id").max(), "users", "id", descending=True).head(most).sort("id")
    else:
        if unknown := [tag for tag in events["hashtag"] if tag not in places]:
            log.warning("No post has #%s, so nobody has joined that event.", ", #".join(dict.fromkeys(unknown)))
        events = events.with_row_index("id").with_columns(terms=pl.concat_list("hashtag"))
    for number, names, start, end in zip(
        events["id"],
        events["terms"],
        to_epoch_ms(events["start"]).tolist(),
        to_epoch_ms(events["end"]).tolist(),
        strict=True,
    ):
        terms = [places[name] for name in names[:KEY_TERMS] if name in places]
        found.append(
            TargetEvent(
                number,
                start,
                start + min((width or end - start) // 4, 2 * HOUR),
                end,
                terms,
                posts_about(stream, terms, start, end),
                not width,
            )
        )
    return found


def predict_joining(stream: Stream, occasions: list[TargetEvent], lexicon: Lexicon, seed: int) -> Result:
    if stream.posts["user"].null_count() == stream.posts.height:
        raise NotEnoughDataError("Who joins an event is learned from the posts' authors, and the data names none.")
    data_ends = int(stream.times[-1]) + 1
    over = [occasion for occasion in occasions if occasion.end <= data_ends]
    if len(over) < _FEWEST_EVENTS:
        raise NotEnoughDataError(
            f"Who joins an event is learned from at least {_FEWEST_EVENTS} that are over, and there are {len(over)}."
        )
    later = [occasion for occasion in occasions if occasion.start >= over[int(len(over) * _TRAINING_SHARE)].start]
    candidates, random = Candidates(stream, lexicon), np.random.default_rng(seed)
    parts: dict[bool, list[tuple[Floats, ...]]] = {}
    for place, occasion in enumerate(occasions):
        is_later = occasion.start >= later[0].start
        users, groups = candidates.describe(
            occasion, [other for other in occasions[:place] if other.start < occasion.start]
        )
        # An earlier event that runs on teaches only what had happened when the first later one began.
        posts = candidates.posts_by(
            occasion, occasion.asked, occasion.end if is_later else min(occasion.end, later[0].start)
        )[users].astype(np.float64)
        chance = np.where((posts > 0) | is_later, 1, min(_OTHERS_KEPT / max(len(users), 1), 1))
        kept = random.random(len(users)) < chance
        columns = np.array([values[kept] for features in groups.values() for values in features.values()], np.float32).T
        parts.setdefault(is_later, []).append(
            (
                np.full(kept.sum(), occasion.number),
                users[kept],
                columns,
                posts[kept] * (1 if occasion.end <= data_ends else np.nan),
                1 / chance[kept],
            )
        )
    train, test = (
        _Cases(*map(np.concatenate, zip(*parts.get(side, parts[True]), strict=True))) for side in (False, True)
    )
    train = _Cases(*(values[~np.isnan(train.posts)] for values in vars(train).values()))
    if (
        False not in parts
        or min((train.posts > 0).sum(), (train.posts == 0).sum()) < _FEWEST_JOINERS
        or not len(test.users)
    ):
        raise NotEnoughDataError(
            f"Fewer than {_FEWEST_JOINERS} known users joined the earlier events, or stayed away, "
            "so there is nothing to learn from."
        )
    features = [(group, name) for group, named in groups.items() for name in named]
    table, details = _predict(train, test, features, seed)
    table = stream.activity.with_user_ids(table, "user")
    return Result(
        {
            "event_engagement": table,
            "users": table.filter(event=later[-1].number).select(id="user", p_join="probability"),
        },
        details | {"events": {"earlier": len(occasions) - len(later), "later": len(later)}},
    )


def _joins(train: _Cases, test: Floats, used: Ints, seed: int) -> Floats:
    columns, joined, weights = train.columns[:, used], train.posts > 0, train.weights
    logits = [
        fit_logistic(columns, joined, 5, weights).logits(test[:, used]),
        fit_trees(columns, joined, _TREES, case_weights=weights, seed=seed).logits(test[:, used]),
    ]
    return expit(np.mean(logits, axis=0))


def _predict(
    train: _Cases, test: _Cases, features: list[tuple[str, str]], seed: int
) -> tuple[pl.DataFrame, dict[str, Any]]:
    from sklearn.svm import LinearSVC

    groups, joined = np.array([group for group, _ in features]), train.posts > 0
    chances = {
        MODEL: _joins(train, test.columns, groups != "", seed),
        BASELINE: _joins(train, test.columns, groups == "involvement", seed),
    }
    many = expit(fit_logistic(train.columns[joined], train.posts[joined] >= _MANY, 10).logits(test.columns))
    size = np.exp(
        fit_trees(train.columns[joined], np.minimum(train.posts[joined], 50), _TREES, counts=True, seed=seed).logits(
            test.columns
        )
    )
    volume = np.argmax([1 - chances[MODEL], chances[MODEL] * (1 - many), chances[MODEL] * many], axis=0)
    table = pl.DataFrame(
        {
            "event": test.events,
            "user": test.users,
            "probability": chances[MODEL],
            "expected_posts": chances[MODEL] * size,
            "posts": test.posts,
        },
        nan_to_null=True,
    )
    ranks = {
        name: pl.col("probability").rank("ordinal", descending=True).over(group)
        for name, group in (("rank_in_event", "event"), ("rank_for_user", "user"))
    }
    table = table.with_columns(volume=pl.Series(VOLUMES).gather(volume), **ranks).sort(
        "event", "rank_in_event", descending=[True, False]
    )

    linear, scale = fit_logistic(train.columns, joined, 5, train.weights), Scaling.of(train.columns)
    weights = [
        {"group": group, "feature": name, "weight": weight, "p_value": p}
        for (group, name), weight, p in zip(features, linear.weights.tolist(), linear.p_values().tolist(), strict=True)
        if weight
    ]
    details: dict[str, Any] = {
        "weights": sorted(weights, key=lambda row: -abs(row["weight"])),
        "says": ["Who joins: no later event is over yet, or nobody known joined one, so this is unchecked."],
    }
    known = np.flatnonzero(~np.isnan(test.posts))
    known = known[:: len(known) // 150_000 + 1]
    if len(set(truth := test.posts[known] > 0)) == 2:
        chances["SVM, as in the paper"] = expit(
            LinearSVC(C=0.1, class_weight="balanced")
            .fit(scale(train.columns), joined)
            .decision_function(scale(test.columns))
        )
        actual = np.searchsorted([1, _MANY], test.posts[known], "right")
        details["models"] = {
            name: scores.scored(truth, values[known], test.users[known]) for name, values in chances.items()
        }
        details["volume"] = {
            name: {
                "accuracy": float((called == actual).mean()),
                "macro_f1": float(np.mean([scores.f1(actual == kind, called == kind) for kind in range(3)])),
            }
            for name, called in (
                ("model", volume[known]),
                ("majority", np.full(len(known), np.bincount(actual).argmax())),
            )
        }
        ours, plain = (scores.spoken(details["models"][name]["auc"]) for name in (MODEL, BASELINE))
        details["says"] = [
            f"Who joins: AUC {ours} on later events ({len(known):,} cases, {truth.sum():,} joined); {BASELINE} {plain}."
        ]
    return table, details | {
        "method": (
            "Who joins an event was predicted from involvement, interaction, interest, intimacy and influence, "
            "and tested on later events (Alice)."
        )
    }
