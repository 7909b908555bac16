"""The network analysis's tables, mostly against values worked out by hand on the village."""

from datetime import timedelta
from math import log

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from groundswell.analytics.activity import Activity
from groundswell.analytics.network.analysis import analyze_network
from groundswell.analytics.settings import NetworkSettings

from samples import activity_of, day, row, village
from strategies import datasets


@pytest.fixture
def tables(memory):
    """The village's result tables. Users 1 to 6 are Ann, bob, cai, dee, eli and fay."""
    return memory.analyze(village(), horizon="7d").polars


def assert_fields(values, **expected):
    """Check the named fields of a row, allowing for rounding."""
    assert {name: values[name] for name in expected} == pytest.approx(expected)


def test_ties_count_a_response_once_and_not_also_its_opening_mention(tables):
    weights = {
        (source, target): weight
        for source, target, weight in tables["ties"].select("source", "target", "weight").iter_rows()
    }
    assert weights == {
        ("2", "1"): 2,
        ("3", "1"): 1,
        ("3", "2"): 1,
        ("3", "4"): 1,
        ("5", "4"): 1,
        ("6", "4"): 1,
        ("6", "5"): 1,
    }


def test_user_measures_by_hand(tables):
    assert_fields(
        row(tables["users"], id="1"),
        posts=2,
        originals=2,
        active_days=2,
        retweets_received=2,
        replies_received=1,
        retweets_per_post=1,
        answered_share=0.5,
    )
    assert_fields(
        row(tables["users"], id="3"),
        retweets=1,
        replies=1,
        participation=1 - (2 / 3) ** 2 - (1 / 3) ** 2,
        betweenness=0.6,
        reciprocity=0,
    )
    assert row(tables["users"], id="5")["answered_share"] is None


def test_neighbourhood_churn_by_hand(tables):
    assert tables["users"]["churned"].to_list() == [False, False, False, False, True, True]
    assert_fields(
        row(tables["users"], id="4"),
        neighbours_known=3,
        neighbour_churn_share=2 / 3,
        two_hop_churn_share=0,
        community_churn_share=1,
    )
    assert_fields(row(tables["users"], id="3"), neighbour_churn_share=0, two_hop_churn_share=1)


@pytest.fixture
def star_users(memory):
    """The users of a star around a, in which b has gone silent, c is active and d never acted."""
    edges = pl.DataFrame(
        {
            "source": ["a", "a", "a", "b", "c"],
            "target": ["b", "c", "d", "a", "a"],
            "at": [day(n) for n in (9, 9, 9, 0, 9)],
            "weight": [5, 1, 1, 1, 1],
        }
    )
    return memory.analyze(edges, horizon="3d").polars["users"]


def test_someone_who_was_only_mentioned_has_no_churn_status(star_users):
    assert row(star_users, id="d")["churned"] is None


def test_the_weighted_churn_share_follows_the_weights_of_ties(star_users):
    assert_fields(row(star_users, id="a"), neighbours_known=2, neighbour_churn_share=0.5, weighted_churn_share=6 / 8)


def test_social_closeness_by_hand(tables):
    tie = row(tables["ties"], source="2", target="1")
    assert_fields(
        tie,
        closeness=2 / 3 + 1 / 3,
        closeness_back=2 / 3 + 1 / 3,
        common_neighbours=1,
        adamic_adar=1 / log(3),
        hashtag_cosine=3 / 10**0.5,
    )
    assert_fields(row(tables["ties"], source="3", target="4"), closeness=1 / 3, similarity=0)
    assert_fields(row(tables["suggestions"], source="1"), target="4", rank=1, closeness=1 / 4, adamic_adar=1 / log(3))


def test_hashtag_measures_by_hand(tables):
    assert_fields(
        row(tables["hashtags"], name="otters"),
        uses=3,
        users=2,
        trend=1 / 3,
        retweets_per_use=2 / 3,
        replies_per_use=1 / 3,
        degree=1,
    )


def test_community_measures_by_hand(tables):
    dees_community = row(tables["users"], id="4")["community"]
    assert_fields(
        row(tables["communities"], id=dees_community),
        size=3,
        density=1,
        conductance=1 / 7,
        name="#soil",
        churn_rate=2 / 3,
    )


def test_a_petitions_shares_and_signers_are_counted(tables):
    assert_fields(row(tables["petitions"], id="p1"), shares=3, sharers=3, signers=1)


def test_the_user_chooses_the_kinds_of_edge(memory):
    users = memory.analyze(village(), edges="follows").polars["users"]
    assert users["in_degree"].to_list() == [2, 0, 0, 1, 0, 0]


def compute_tables(dataset):
    """Return the network analysis's tables for a dataset."""
    return analyze_network(Activity(dataset), NetworkSettings(), timedelta(days=2)).tables


@given(datasets(), st.integers(0, 99))
def test_the_order_of_rows_changes_nothing(dataset, seed):
    shuffled = dataset.with_tables(
        {table: frame.sample(fraction=1, shuffle=True, seed=seed) for table, frame in dataset.tables().items()}
    )
    for one, other in zip(compute_tables(dataset).values(), compute_tables(shuffled).values(), strict=True):
        assert_frame_equal(one, other, check_exact=True)


@pytest.mark.parametrize(
    ("days", "reason"), [([0, 1, 2], "too short"), ([0, 1, 100, 101, 200, 201], "separate bursts")]
)
def test_churn_is_null_with_a_reason_where_silence_means_nothing(memory, days, reason):
    edges = pl.DataFrame([{"source": str(n), "target": "x", "at": day(number)} for number in days for n in range(80)])
    outcome = memory.analyze(edges)
    assert outcome.users["churned"].isna().all()
    assert reason in outcome.summary["network"]["churn"]["reason"]


def test_a_long_chain_and_a_large_hub_need_no_recursion(memory):
    size = 30_000
    chain = pl.DataFrame(
        {
            "id": range(1, size),
            "reply_to_id": range(size - 1),
            "user_id": [n % 50 for n in range(1, size)],
            "text": "#same",
        }
    )
    hub = pl.DataFrame({"source": range(100, size), "target": 0})
    users = memory.analyze(chain, hub).users.set_index("id")
    assert users.loc["0", "in_degree"] == size - 100 + 1


def test_a_collection_of_threads_starts_with_its_first_post():
    chain = [{"id": str(n), "text": "so", "created_at": day(n), "reply_to_id": str(n - 1)} for n in range(1, 9)]
    assert activity_of(pl.DataFrame(chain)).start == day(1)
