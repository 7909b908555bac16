import json
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import groundswell
from groundswell.analytics.activity import Activity
from groundswell.analytics.engagement.examples import Examples
from groundswell.analytics.engagement.posts import add_outcomes, build_post_table
from groundswell.analytics.text.lexicon import Lexicon

from samples import activity_of, day, read, village


def posts(size=700, seed=0):
    """Posts with #win are retweeted, mostly."""
    random = np.random.default_rng(seed)
    winning, words = random.random(size) < 0.4, ["river", "otters", "soil", "rain", "vote", "today", "meeting", "clean"]
    return pl.DataFrame(
        {
            "id": [str(n) for n in range(1, size + 1)],
            "user": [f"user{n}" for n in random.integers(30, size=size)],
            "created_at": [day(n / 10) for n in range(size)],
            "text": [
                " ".join(random.choice(words, 6))
                + (" #win #yes" if win else random.choice([" #day #sun", " #moon #sky", ""]))
                for win in winning
            ],
            "retweet_count": (random.random(size) < np.where(winning, 0.9, 0.15)) * 3,
        }
    )


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    opened = groundswell.open(tmp_path_factory.mktemp("models"), no_db=True)
    return opened, opened.engagement.train(posts()).summary["engagement"]


def test_it_learns_what_is_there_and_says_what_it_cannot(trained):
    test = trained[1]["tests"]["p_retweet"]["scores"]["model"]
    assert (test["cases"], test["auc"]["value"] > 0.8) == (140, True)
    assert "too few responses" in trained[1]["left_out"]["p_reply"]


def test_shuffled_labels_score_a_half(memory):
    shuffled = posts(1500).with_columns(pl.col("retweet_count").shuffle(1))
    assert memory.engagement.train(shuffled).summary["engagement"]["tests"]["p_retweet"]["scores"]["model"]["auc"][
        "value"
    ] == pytest.approx(0.5, abs=0.08)


def test_a_posts_features_know_neither_its_own_outcome_nor_later_ones():
    changed = posts().with_columns(
        retweet_count=pl.when(pl.int_range(pl.len()) >= 300)
        .then(9 - 3 * pl.col("retweet_count"))
        .otherwise("retweet_count")
    )
    one, other = (Examples(activity_of(frame), Lexicon(), None, 0) for frame in (posts(), changed))
    np.testing.assert_array_equal(one.columns[:301], other.columns[:301])
    assert not np.array_equal(one.columns[301], other.columns[301], equal_nan=True)
    earlier = posts().head(300).filter(user=posts()["user"][300])
    assert one.columns[300, one.names.index("retweeted_so_far")] == pytest.approx((earlier["retweet_count"] > 0).mean())


def test_responses_count_within_their_window_and_young_posts_are_unknown():
    rows = [{"id": f"p{n}", "user": "ann", "text": "hi", "created_at": day(n), "reply_to_id": None} for n in range(30)]
    rows += [
        {"id": f"r{n}", "user": "bob", "text": "yes", "created_at": day(n + 0.5 + 3 * (n % 2)), "reply_to_id": f"p{n}"}
        for n in range(26)
    ]
    activity = activity_of(rows)
    found = add_outcomes(build_post_table(activity), activity, day(2) - day(0))[0].filter(
        pl.col("id").str.starts_with("p")
    )
    assert found["replies"].to_list() == [1, 0] * 13 + [0, 0, None, None]
    assert found["thread"].to_list()[:2] == [1, 1]
    assert not {"retweets", "replies"} & set(build_post_table(Activity(read(*village()))).columns)


def test_a_draft_scores_the_same_alone_as_in_a_batch_and_its_own_counts_change_nothing(trained):
    reopened = groundswell.open(trained[0].session.workspace.path, no_db=True)
    batch = posts(20, seed=5)
    scores = reopened.engagement.score(posts=batch).polars["scores"]
    assert scores.equals(reopened.engagement.score(posts=batch.with_columns(retweet_count=99)).polars["scores"])
    post = batch.row(7, named=True)
    alone = trained[0].engagement.score(text=post["text"], author=post["user"], at=post["created_at"]).summary["draft"]
    assert alone["p_retweet"] == pytest.approx(scores.filter(id=post["id"])["p_retweet"].item(), abs=1e-9)


def test_advice_names_the_edit_that_helps(trained):
    draft = trained[0].engagement.score(text="otters in the river today #day").summary["draft"]
    assert (
        draft["suggestions"][0]["edit"] in ("add #win", "add #yes"),
        draft["suggestions"][0]["change"] > 0.05,
        bool(draft["hurts"]),
    ) == (True, True, True)


def test_the_saved_model_holds_no_pickle_and_a_newer_one_is_refused_untouched(trained):
    (path,) = (trained[0].session.workspace.path / "models").glob("*.npz")
    with np.load(path, allow_pickle=False) as file:
        arrays = dict(file)
    assert all(name.endswith(".npy") for name in zipfile.ZipFile(path).namelist())
    newer = groundswell.open("newer").session.workspace.folder("models") / path.name
    np.savez(newer, **arrays | {"document": np.frombuffer(json.dumps({"format": 99}).encode(), np.uint8)})
    before = newer.read_bytes()
    for files in ((), (posts(),)):
        with pytest.raises(groundswell.InputError, match="format 99"):
            groundswell.open("newer", no_db=True).engagement.score(*files, text="hi")
    assert newer.read_bytes() == before


def test_explain_finds_where_the_signal_is(trained):
    outcome = trained[0].engagement.explain(out="out")
    accuracy = outcome.schemes.set_index("scheme")["accuracy"]
    assert accuracy["Content-Hashtags"] > 0.75 > accuracy["Content-Topics"]
    assert outcome.schemes.set_index("scheme").loc["Content-Topics", "mcnemar_p"] < 0.05
    assert {"added", "left out", "model"} == set(outcome.feature_groups["experiment"])
    assert "eight schemes" in Path("out/explanation.html").read_text()


def test_a_test_post_sees_no_outcome_before_it_could_be_known():
    flipped = posts().with_columns(retweet_count=pl.when(pl.col("id") == "601").then(50).otherwise("retweet_count"))
    one, other = (Examples(activity_of(frame), Lexicon(), None, 0) for frame in (posts(), flipped))
    np.testing.assert_array_equal(one.held_out, other.held_out)
    differs = ~np.isclose(one.kept_up, other.kept_up, equal_nan=True).all(axis=1)
    # Ten posts a day, and the platform's count is taken as known after a day.
    assert one.split + np.flatnonzero(differs)[0] == 610


def test_scoring_with_other_settings_leaves_the_saved_model(trained):
    opened = trained[0]
    before = opened.engagement.score(text="otters #win").scores["p_retweet"][0]
    assert opened.engagement.score(text="otters #win", since=day(30)).scores["p_retweet"][0] != before
    assert opened.engagement.score(text="otters #win").scores["p_retweet"][0] == before
