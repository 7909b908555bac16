"""Stray dates, odd weights and posts of absurd size change no result in silence, and exhaust nothing."""

from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import groundswell
from groundswell.analytics.strays import count_late_strays

from samples import START, day, write


def make_posts():
    """Return 3,000 posts over 60 days, by people who each take part for a while."""
    random = np.random.default_rng(0)
    authors = random.integers(400, size=6000)
    days = random.uniform(-15, 60, 400)[authors] + random.exponential(10, 6000)
    rows = [(author, days) for author, days in zip(authors, days, strict=True) if 0 <= days < 60][:3000]
    return pl.DataFrame(
        [(str(number), str(author), day(at), "some words") for number, (author, at) in enumerate(rows)],
        ["id", "user_id", "created_at", "text"],
        orient="row",
    )


@pytest.mark.parametrize("offset", [68, 400, -400, -19_000])
def test_one_stray_date_moves_nothing_and_is_named(offset):
    posts = make_posts()
    stray = pl.DataFrame({"id": "stray", "user_id": "new", "created_at": START + timedelta(offset), "text": "words"})
    clean, strayed = (
        groundswell.open(no_db=True).run(*frames, out=str(len(frames)), no_predict=True, every="14d")
        for frames in ([posts], [posts, stray])
    )
    assert clean.summary["cautions"] == []
    assert clean.users["churned"].sum() > 50
    assert strayed.users["churned"].tolist()[: len(clean.users)] == clean.users["churned"].tolist()
    assert set(strayed.panel["as_of"]) == set(clean.panel["as_of"])
    (caution,) = strayed.summary["cautions"]
    assert "post stray on" in caution
    assert caution in Path("2/report.html").read_text()
    assert "stray" in set(strayed.tweets["id"])


def test_churn_is_predicted_as_without_the_stray():
    posts = make_posts()
    stray = pl.DataFrame({"id": "stray", "user_id": "1", "created_at": day(400), "text": "words"})
    clean, strayed = (groundswell.open(no_db=True).churn(*frames).churn for frames in ([posts], [posts, stray]))
    assert strayed["id"].tolist() == clean["id"].tolist()


@given(st.integers(0, 1000), st.integers(1, 3000))
def test_a_steady_collection_has_no_strays_even_with_quiet_weekends(seed, count):
    times = np.sort(np.random.default_rng(seed).integers(60 * 24 * 60, size=count))
    on_weekdays = times[times // (24 * 60) % 7 < 5]
    assert count_late_strays(times) == count_late_strays(on_weekdays) == 0


def test_weights_that_make_no_tie_are_counted(memory):
    outcome = memory.analyze(write("edges.csv", "source,target,weight\n1,2,-1\n2,3,0\n3,1,2\n"))
    assert "2 rows have a weight of zero or less" in outcome.summary["load"]["files"][0]["notes"][0]
    assert outcome.summary["cautions"] == ["2 of 3 interactions have a weight of zero or less, and make no tie."]


@pytest.mark.parametrize("weight", ["1e30", "1e-320"])
def test_the_largest_and_the_smallest_weights_give_the_measures_of_equal_ones(weight):
    def analyse(weight):
        rows = "".join(f"{pair},{weight}\n" for pair in ("1,2", "2,3", "3,1", "3,4", "4,5", "5,6", "6,4"))
        return groundswell.open(no_db=True).analyze(write("edges.csv", "source,target,weight\n" + rows)).users

    columns = ["pagerank", "hub", "authority", "betweenness", "community"]
    assert analyse(weight)[columns].to_numpy() == pytest.approx(analyse(1)[columns].to_numpy(), abs=1e-6)


def test_a_weight_past_the_limit_is_rejected(memory):
    with pytest.raises(groundswell.InputError, match=r"line 2: the weight is over the limit of 1e\+30"):
        memory.load(write("edges.csv", "source,target,weight\n1,2,1e308\n"))


def test_a_post_with_too_many_hashtags_is_rejected(memory):
    texts = [" ".join(f"#t{number}" for number in range(count)) for count in (20_000, 200)]
    outcome = memory.analyze(pl.DataFrame({"id": ["1", "2"], "user_id": "7", "text": texts}))
    assert outcome.summary["load"]["skipped"] == {"the post has more hashtags than the limit of 200": 1}
    assert len(outcome.hashtags) == 200
