"""Training, scoring, saving and explaining the engagement model."""

import json
import zipfile
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import pytest

import groundswell
from groundswell.analytics.activity import Activity
from groundswell.analytics.engagement.examples import build_examples
from groundswell.analytics.engagement.posts import add_outcomes, build_post_table
from groundswell.analytics.text.lexicon import Lexicon
from groundswell.api.models import load_model, save_model

from samples import activity_of, day, read, village

WORDS = ["river", "otters", "soil", "rain", "vote", "today", "meeting", "clean"]


def make_posts(size=700, seed=0):
    """Return ten posts a day. Of those with #win, 90% are retweeted, and of the others 15%."""
    random = np.random.default_rng(seed)
    has_winning_tags = random.random(size) < 0.4
    authors = [f"user{n}" for n in random.integers(30, size=size)]
    texts = []
    for is_winner in has_winning_tags:
        words = " ".join(random.choice(WORDS, 6))
        tags = " #win #yes" if is_winner else random.choice([" #day #sun", " #moon #sky", ""])
        texts.append(words + tags)
    is_retweeted = random.random(size) < np.where(has_winning_tags, 0.9, 0.15)
    return pl.DataFrame(
        {
            "id": [str(n) for n in range(1, size + 1)],
            "user": authors,
            "created_at": [day(n / 10) for n in range(size)],
            "text": texts,
            "retweet_count": np.where(is_retweeted, 3, 0),
        }
    )


class Trained(NamedTuple):
    """A workspace with a trained model, and the summary of its training."""

    opened: object
    summary: dict


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    opened = groundswell.open(tmp_path_factory.mktemp("models"), no_db=True)
    return Trained(opened, opened.engagement.train(make_posts()).summary["engagement"])


def save_in_new_workspace(opened, folder):
    """Return a workspace without a database that holds a session's model."""
    saved = load_model(opened.session, "engagement")
    save_model(groundswell.open(folder).session, saved.model, saved.record)
    return groundswell.open(folder)


def test_the_model_learns_which_posts_are_retweeted(trained):
    scores = trained.summary["tests"]["p_retweet"]["scores"]["model"]
    assert scores["cases"] == 140
    assert scores["auc"]["value"] > 0.8


def test_an_outcome_without_examples_is_reported_as_left_out(trained):
    assert trained.summary["left_out"]["p_reply"] == {"positives": 0, "negatives": 0}


def test_shuffled_labels_score_a_half(memory):
    shuffled = make_posts(1500).with_columns(pl.col("retweet_count").shuffle(1))
    summary = memory.engagement.train(shuffled).summary["engagement"]
    scores = summary["tests"]["p_retweet"]["scores"]["model"]
    assert scores["auc"]["value"] == pytest.approx(0.5, abs=0.08)


def test_a_post_sees_no_outcome_before_it_could_be_known():
    def with_flipped(row):
        is_flipped = pl.int_range(pl.len()) == row
        return make_posts().with_columns(retweet_count=pl.when(is_flipped).then(50).otherwise("retweet_count"))

    original = build_examples(activity_of(make_posts()), Lexicon(), None, 0)
    # Of the training posts and of the test posts. There are ten posts a day, and a count is known after a day.
    for row in (300, 600):
        changed = build_examples(activity_of(with_flipped(row)), Lexicon(), None, 0)
        differs = ~np.isclose(original.columns, changed.columns, equal_nan=True).all(axis=1)
        assert np.flatnonzero(differs)[0] == row + 10
    np.testing.assert_array_equal(original.held_out, changed.held_out)

    known_by_then = make_posts().head(291).filter(user=make_posts()["user"][300])
    share_retweeted = original.columns[300, original.column_names.index("retweeted_so_far")]
    assert share_retweeted == pytest.approx((known_by_then["retweet_count"] > 0).mean())


def test_responses_count_within_their_window_and_young_posts_are_unknown():
    rows = [{"id": f"p{n}", "user": "ann", "text": "hi", "created_at": day(n), "reply_to_id": None} for n in range(30)]
    # Even posts are answered after half a day, within the window of two days, and odd ones after it.
    rows += [
        {"id": f"r{n}", "user": "bob", "text": "yes", "created_at": day(n + 0.5 + 3 * (n % 2)), "reply_to_id": f"p{n}"}
        for n in range(26)
    ]
    activity = activity_of(rows)
    outcomes = add_outcomes(build_post_table(activity), activity, timedelta(days=2))
    found = outcomes.posts.filter(pl.col("id").str.starts_with("p"))
    assert found["replies"].to_list() == [1, 0] * 13 + [0, 0, None, None]
    assert found["thread"].to_list()[:2] == [1, 1]


def test_the_post_table_holds_no_outcomes():
    posts = build_post_table(Activity(read(*village())))
    assert "retweets" not in posts.columns
    assert "replies" not in posts.columns


def test_a_drafts_own_retweet_count_does_not_change_its_score(trained):
    reopened = save_in_new_workspace(trained.opened, "reopened")
    batch = make_posts(20, seed=5)
    scores = reopened.engagement.score(posts=batch).polars["scores"]
    with_counts = reopened.engagement.score(posts=batch.with_columns(retweet_count=99)).polars["scores"]
    assert scores.equals(with_counts)


def test_a_draft_scores_the_same_alone_as_in_a_batch_with_the_saved_model(trained):
    reopened = save_in_new_workspace(trained.opened, "reopened")
    batch = make_posts(20, seed=5)
    scores = reopened.engagement.score(posts=batch).polars["scores"]
    post = batch.row(7, named=True)
    outcome = trained.opened.engagement.score(text=post["text"], author=post["user"], at=post["created_at"])
    alone = outcome.summary["draft"]
    assert alone["p_retweet"] == pytest.approx(scores.filter(id=post["id"])["p_retweet"].item(), abs=1e-9)


def test_advice_names_the_edit_that_helps(trained):
    draft = trained.opened.engagement.score(text="otters in the river today #day").summary["draft"]
    best = draft["suggestions"][0]
    assert best["edit"] in ("add #win", "add #yes")
    assert best["change"] > 0.05
    assert draft["hurts"]


@pytest.fixture
def model_file(trained):
    """The trained model's file, in a new workspace named `saved`."""
    return save_in_new_workspace(trained.opened, "saved").session.workspace.path / "models/engagement.npz"


def read_arrays(path):
    """Return the arrays of an npz file. Raises if any is pickled."""
    with np.load(path, allow_pickle=False) as file:
        return dict(file)


def test_the_saved_model_holds_no_pickle(model_file):
    assert read_arrays(model_file)
    assert all(name.endswith(".npy") for name in zipfile.ZipFile(model_file).namelist())


def test_a_model_of_a_newer_format_is_refused_untouched(trained, model_file):
    arrays = read_arrays(model_file)
    arrays["document"] = np.frombuffer(json.dumps({"format": 99}).encode(), np.uint8)
    np.savez(model_file, **arrays)
    before = model_file.read_bytes()
    with pytest.raises(groundswell.InputError, match="format 99"):
        groundswell.open("saved").engagement.score(text="hi")
    with pytest.raises(groundswell.InputError, match="format 99"):
        save_in_new_workspace(trained.opened, "saved")
    assert model_file.read_bytes() == before


def test_explain_finds_where_the_signal_is(trained):
    outcome = trained.opened.engagement.explain(out="out")
    schemes = outcome.schemes.set_index("scheme")
    accuracy = schemes["accuracy"]
    assert accuracy["Content-Hashtags"] > 0.75 > accuracy["Content-Topics"]
    assert schemes.loc["Content-Topics", "mcnemar_p"] < 0.05
    assert {"added", "left out", "model"} == set(outcome.feature_groups["experiment"])
    assert "eight schemes" in Path("out/explanation.html").read_text()


def test_scoring_with_other_settings_leaves_the_saved_model(trained):
    opened = trained.opened
    before = opened.engagement.score(text="otters #win").scores["p_retweet"][0]
    assert opened.engagement.score(text="otters #win", since=day(30)).scores["p_retweet"][0] != before
    assert opened.engagement.score(text="otters #win").scores["p_retweet"][0] == before
