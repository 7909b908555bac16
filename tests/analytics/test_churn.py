from math import log, log1p

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import groundswell
from groundswell.analytics.activity import Activity
from groundswell.analytics.churn.activity_features import compute_activity_features
from groundswell.analytics.churn.analysis import sample_history
from groundswell.analytics.churn.backtest import predict_at_cutoff
from groundswell.analytics.churn.history import History
from groundswell.analytics.churn.labels import Labels
from groundswell.analytics.churn.network_features import NetworkAtCutoff, diffuse_influence
from groundswell.analytics.churn.text_features import TextFeatures
from groundswell.analytics.network.kernels.csr import Graph
from groundswell.analytics.settings import ChurnSettings
from groundswell.analytics.text.lexicon import Lexicon
from groundswell.analytics.timeline import DAY, to_milliseconds

from samples import activity_of, day, read, village

# Who posts on which days, and to whom. The cutoff is day 10, and the horizon 5 days.
POSTS = [
    ("a", [1, 6, 7, 8, 9, 11], "#go @b"),
    ("b", [6, 11, 12], "@a why?"),
    ("c", [9], "#go @d"),
    ("d", [2, 8, 17], "so @c"),
]


def at(number):
    return to_milliseconds(day(number))


def labelled(departures=None, **settings):
    rows = [
        {"id": f"{name}{n}", "user": name, "created_at": day(n), "text": text}
        for name, days, text in POSTS
        for n in days
    ]
    rows = [each | {"text": "other words @b"} if each["id"] == "a11" else each for each in rows]
    rows += [{"id": f"r{n}", "user": "e", "created_at": day(n), "text": "RT @b: @a why?"} for n in (7, 13)]
    history = History(activity_of(rows), 5 * DAY)
    labels, surroundings = (
        Labels(history, ChurnSettings(departures=departures, **settings), departures),
        NetworkAtCutoff(history, at(10), 0),
    )
    cases = labels.cases(surroundings, at(12))
    return {
        "abcde"[user]: bool(left)
        for user, left in zip(cases.users, labels.churned(cases, surroundings, at(18)), strict=True)
    }


@pytest.mark.parametrize(
    ("settings", "eligible", "churned"),
    [
        ({}, "abcde", "cd"),
        ({"threshold": 1}, "abcde", "acde"),
        ({"unbounded": True}, "abcde", "c"),
        ({"clock": "first"}, "b", ""),
        ({"clock": "posts", "observe": 6}, "a", "a"),
        ({"label": "drop"}, "abcde", "acd"),
        ({"label": "rate"}, "abcde", "acde"),
        ({"label": "hashtag", "campaign": "go"}, "ac", "ac"),
        ({"label": "account", "campaign": "@B"}, "e", ""),
        ({"label": "loyalty"}, "abcde", "cd"),
        (
            {
                "label": "departure",
                "departures": pl.DataFrame({"user": ["a", "@b", "c"], "at": [day(12), day(16), day(3)]}),
            },
            "abde",
            "a",
        ),
    ],
)
def test_labels(settings, eligible, churned):
    assert labelled(**settings) == {name: name in churned for name in eligible}


def test_features_by_hand():
    history = History(Activity(read(*village())), 7 * DAY)
    users, now = np.arange(6), np.full(6, at(4))
    surroundings = NetworkAtCutoff(history, at(4), 0)
    themes = (
        compute_activity_features(history, users, now)
        | TextFeatures(history, Lexicon()).features(users, now, at(4), surroundings.communities)
        | surroundings.features(users)
    )
    found = {name: values for features in themes.values() for name, values in features.items()}
    ann, bob, dee, fay = 0, 1, 3, 5
    expected = {
        ("days_since_last_activity", bob): log1p(3),
        ("activities_in_last_horizon", bob): log1p(2),
        ("active_days_in_last_horizon", fay): log1p(1),
        ("tenure", bob): log1p(3.5),
        ("mean_idle_gap", bob): log1p(0.5),
        ("trend_within_the_horizon", fay): 2 / 3,
        ("lurking_time", 4): 0,
        ("times_retweeted", ann): log1p(1),
        ("followers", dee): log1p(40),
        ("replies_received", ann): log1p(1),
        ("share_answered", bob): 0.5,
        ("mean_wait_for_an_answer", dee): log1p(2),
        ("share_of_answers_from_newcomers", ann): 1,
        ("share_of_retweets", bob): 0.5,
        ("words", ann): log1p(6),
        ("long_words", bob): 0.5,
        ("questions", bob): 1,
        ("first_post_asks", bob): 1,
        ("first_post_was_answered", ann): 1,
        ("first_post_tells_of_oneself", ann): 0,
        ("words_in_threads_started", dee): log1p(3),
        ("answers_sentiment", dee): 1.9 / (1.9**2 + 15) ** 0.5,
        ("likeness_to_own_last_ten_posts", fay): 0,
        ("uses_a_new_phrase", fay): 0,
        ("esotericity", dee): log(6),
        ("in_degree", dee): log1p(2),
        ("neighbour_churn_share", ann): 0,
        ("share_of_newcomers_among_neighbours", dee): 1,
        ("community_size", ann): log(3),
    }
    assert {key: found[key[0]][key[1]] for key in expected} == pytest.approx(expected)


def test_diffusion_by_hand_and_its_total_is_conserved():
    rows = Graph(4, [0, 1], [1, 2], [1.0, 3.0]).undirected
    churned, engagement = np.array([True, False, False, False]), np.array([0, 0.8, 0.5, 1])
    positive, negative = diffuse_influence(rows, ~churned, churned, engagement, steps=1)
    assert (positive.tolist(), negative.tolist()) == (
        pytest.approx([0, 1.3, 0.6875, 1]),
        pytest.approx([0.625, 0.2, 0.1875, 0]),
    )
    assert sum(diffuse_influence(rows, ~churned, churned, engagement, steps=9)).sum() == pytest.approx(4)


def society(contagion, seed=0, size=900, weeks=14):
    """People in groups of six write to each other.

    Each week a person may leave, the likelier the more of their group have.
    """
    random, gone, rows = np.random.default_rng(seed), np.zeros(size, bool), []
    group = np.arange(size) // 6
    for week in range(weeks):
        for user in np.repeat(np.flatnonzero(~gone), 2):
            rows.append((str(user), f"group{group[user]}", day(7 * (week + random.random()))))
        rows += [
            (str(user), str(group[user] * 6 + (user + step) % 6), day(7 * week + 0.5))
            for user in np.flatnonzero(~gone)
            for step in (1, 2, 3)
            if week % 3 == 0
        ]
        gone |= random.random(size) < 0.03 + contagion * (np.bincount(group, gone)[group] / 6)
    return pl.DataFrame(rows, ["source", "target", "at"], orient="row")


@pytest.mark.parametrize("contagion", [0.6, 0])
def test_the_network_helps_only_where_leaving_is_contagious(memory, contagion):
    edges = society(contagion).filter(pl.col("target").str.starts_with("group") | (pl.col("at") < day(1)))
    backtest = memory.churn(edges, horizon="14d", as_of=day(70)).summary["churn"]["backtest"]
    assert (backtest["network_gain"]["low"] > 0) == bool(contagion)


def predict_at_test_cutoff(edges):
    """Return the first cutoff of the backtest, and what each model predicts there."""
    history = History(activity_of(edges, as_of=day(70)), 7 * DAY)
    past, _, test_cutoffs = sample_history(Labels(history, ChurnSettings()), Lexicon(), seed=0)
    test = next(sample for sample in past if sample.cutoff == test_cutoffs[0])
    return test.cutoff, predict_at_cutoff(past, history.horizon, 0, test)


def test_what_happens_after_a_backtest_cutoff_changes_no_prediction_at_it():
    edges = society(0.3, size=300)
    cutoff, predictions = predict_at_test_cutoff(edges)
    assert cutoff == at(49)

    def with_shuffled_senders(since):
        is_later = pl.col("at") >= since
        return pl.concat([edges.filter(~is_later), edges.filter(is_later).with_columns(pl.col("source").shuffle(0))])

    def without_half_the_senders(since):
        is_gone = (pl.col("at") >= since) & (pl.col("source").cast(pl.Int64) % 2 == 0)
        return with_shuffled_senders(since).filter(~is_gone)

    _, with_other_future = predict_at_test_cutoff(without_half_the_senders(day(49)))
    _, with_other_past = predict_at_test_cutoff(without_half_the_senders(day(48)))
    assert predictions.keys() == {"recency", "activity", "with_network"}
    for name, logits in predictions.items():
        np.testing.assert_array_equal(logits, with_other_future[name])
        assert not np.array_equal(logits, with_other_past[name])


def test_labels_that_have_nothing_to_do_with_the_data_score_a_half(memory):
    dates = [day(number) for number in np.random.default_rng(1).uniform(0, 200, 900)]
    departures = pl.DataFrame({"user": [str(user) for user in range(900)], "left": dates})
    outcome = memory.churn(society(0, seed=2), horizon="14d", label="departure", departures=departures)
    assert outcome.summary["churn"]["backtest"]["models"]["blend"]["auc"]["value"] == pytest.approx(0.5, abs=0.07)


def test_too_little_data_is_explained(memory):
    with pytest.raises(groundswell.NotEnoughDataError, match="at least 10 users left"):
        memory.churn(village(), horizon="5d")


def test_real_messages(data, memory):
    risks = memory.churn(data / "interactions/CollegeMsg.txt.gz", as_of="2004-06-10", horizon="14d").churn
    later = memory.analyze(since="2004-06-10", as_of="2004-06-24").users
    left = ~risks["id"].isin(later[later["active_days"] > 0]["id"]).to_numpy()
    assert (len(left), left.sum()) == (789, 445)
    assert roc_auc_score(left, risks["churn_risk"].to_numpy()) > 0.79
