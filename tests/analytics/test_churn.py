"""Churn labels, features, and the honesty of the backtest."""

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


def day_ms(number):
    """Return a day as milliseconds since the epoch."""
    return to_milliseconds(day(number))


def compute_labels(departures=None, **settings):
    """Return whether each eligible user of `POSTS`, or their retweeter e, churned under some settings."""
    rows = []
    for name, days, usual_text in POSTS:
        for number in days:
            # After the cutoff, a still posts, but without the hashtag.
            text = "other words @b" if name == "a" and number == 11 else usual_text
            rows.append({"id": f"{name}{number}", "user": name, "created_at": day(number), "text": text})
    rows += [{"id": f"r{n}", "user": "e", "created_at": day(n), "text": "RT @b: @a why?"} for n in (7, 13)]
    history = History(activity_of(rows), 5 * DAY)
    labels = Labels(history, ChurnSettings(departures=departures, **settings), departures)
    network = NetworkAtCutoff(history, day_ms(10), 0)
    cases = labels.cases(network, day_ms(12))
    churned = labels.churned(cases, network, day_ms(18))
    return {"abcde"[user]: bool(has_left) for user, has_left in zip(cases.users, churned, strict=True)}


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
def test_each_label_picks_who_is_eligible_and_who_churned(settings, eligible, churned):
    assert compute_labels(**settings) == {name: name in churned for name in eligible}


def test_features_by_hand():
    history = History(Activity(read(*village())), 7 * DAY)
    users = np.arange(6)
    now = np.full(6, day_ms(4))
    network = NetworkAtCutoff(history, day_ms(4), 0)
    themes = (
        compute_activity_features(history, users, now)
        | TextFeatures(history, Lexicon()).features(users, now, day_ms(4), network.communities)
        | network.features(users)
    )
    found = {name: values for features in themes.values() for name, values in features.items()}
    ann, bob, _, dee, eli, fay = range(6)
    expected = {
        ("days_since_last_activity", bob): log1p(3),
        ("activities_in_last_horizon", bob): log1p(2),
        ("active_days_in_last_horizon", fay): log1p(1),
        ("tenure", bob): log1p(3.5),
        ("mean_idle_gap", bob): log1p(0.5),
        ("trend_within_the_horizon", fay): 2 / 3,
        ("lurking_time", eli): 0,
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
    assert {(name, user): found[name][user] for name, user in expected} == pytest.approx(expected)


def test_diffusion_by_hand_and_its_total_is_conserved():
    chain = Graph(4, [0, 1], [1, 2], [1.0, 3.0]).undirected
    churned = np.array([True, False, False, False])
    engagement = np.array([0, 0.8, 0.5, 1])
    positive, negative = diffuse_influence(chain, ~churned, churned, engagement, steps=1)
    assert positive.tolist() == pytest.approx([0, 1.3, 0.6875, 1])
    assert negative.tolist() == pytest.approx([0.625, 0.2, 0.1875, 0])
    positive, negative = diffuse_influence(chain, ~churned, churned, engagement, steps=9)
    assert (positive + negative).sum() == pytest.approx(4)


def simulate_groups(contagion, seed=0, size=900, weeks=14):
    """Return the messages of people in groups of six: two a week to the group, and some to each other.

    Each week a person leaves with a chance of 3%, plus `contagion` times the share of their group who have left.
    """
    random = np.random.default_rng(seed)
    has_left = np.zeros(size, bool)
    group = np.arange(size) // 6
    rows = []
    for week in range(weeks):
        active = np.flatnonzero(~has_left)
        for user in np.repeat(active, 2):
            rows.append((str(user), f"group{group[user]}", day(7 * (week + random.random()))))
        if week % 3 == 0:
            for user in active:
                friends = [group[user] * 6 + (user + step) % 6 for step in (1, 2, 3)]
                rows += [(str(user), str(friend), day(7 * week + 0.5)) for friend in friends]
        share_of_group_left = np.bincount(group, has_left)[group] / 6
        has_left |= random.random(size) < 0.03 + contagion * share_of_group_left
    return pl.DataFrame(rows, ["source", "target", "at"], orient="row")


@pytest.mark.parametrize("contagion", [0.6, 0])
def test_the_network_helps_only_where_leaving_is_contagious(memory, contagion):
    edges = simulate_groups(contagion).filter(pl.col("target").str.starts_with("group") | (pl.col("at") < day(1)))
    backtest = memory.churn(edges, horizon="14d", as_of=day(70)).summary["churn"]["backtest"]
    assert (backtest["network_gain"]["low"] > 0) == bool(contagion)


def predict_at_test_cutoff(edges):
    """Return the first cutoff of the backtest, and what each model predicts there."""
    history = History(activity_of(edges, as_of=day(70)), 7 * DAY)
    past, _, test_cutoffs = sample_history(Labels(history, ChurnSettings()), Lexicon(), seed=0)
    test = next(sample for sample in past if sample.cutoff == test_cutoffs[0])
    return test.cutoff, predict_at_cutoff(past, history.horizon, 0, test)


def test_what_happens_after_a_backtest_cutoff_changes_no_prediction_at_it():
    edges = simulate_groups(0.3, size=300)
    cutoff, predictions = predict_at_test_cutoff(edges)
    assert cutoff == day_ms(49)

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
    outcome = memory.churn(simulate_groups(0, seed=2), horizon="14d", label="departure", departures=departures)
    blend = outcome.summary["churn"]["backtest"]["models"]["blend"]
    assert blend["auc"]["value"] == pytest.approx(0.5, abs=0.07)


def test_too_little_data_is_explained(memory):
    with pytest.raises(groundswell.NotEnoughDataError, match="at least 10 users left"):
        memory.churn(village(), horizon="5d")


def test_risks_on_college_messages_predict_who_then_leaves(data, memory):
    risks = memory.churn(data / "interactions/CollegeMsg.txt.gz", as_of="2004-06-10", horizon="14d").churn
    later = memory.analyze(since="2004-06-10", as_of="2004-06-24").users
    still_active = later[later["active_days"] > 0]["id"]
    left = ~risks["id"].isin(still_active).to_numpy()
    assert len(left) == 789
    assert left.sum() == 445
    assert roc_auc_score(left, risks["churn_risk"].to_numpy()) > 0.79
