import json
import zipfile
from pathlib import Path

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


def save_in_new_workspace(opened, folder):
    """Return a workspace without a database that holds a session's model."""
    saved = load_model(opened.session, "engagement")
    save_model(groundswell.open(folder).session, saved.model, saved.record)
    return groundswell.open(folder)


def test_it_learns_what_is_there_and_says_what_it_cannot(trained):
    test = trained[1]["tests"]["p_retweet"]["scores"]["model"]
    assert (test["cases"], test["auc"]["value"] > 0.8) == (140, True)
    assert trained[1]["left_out"]["p_reply"] == {"positives": 0, "negatives": 0}


def test_shuffled_labels_score_a_half(memory):
    shuffled = posts(1500).with_columns(pl.col("retweet_count").shuffle(1))
    assert memory.engagement.train(shuffled).summary["engagement"]["tests"]["p_retweet"]["scores"]["model"]["auc"][
        "value"
    ] == pytest.approx(0.5, abs=0.08)


def test_a_post_sees_no_outcome_before_it_could_be_known():
    def with_flipped(row):
        is_flipped = pl.int_range(pl.len()) == row
        return posts().with_columns(retweet_count=pl.when(is_flipped).then(50).otherwise("retweet_count"))

    original = build_examples(activity_of(posts()), Lexicon(), None, 0)
    # Of the training posts and of the test posts. There are ten posts a day, and a count is known after a day.
    for row in (300, 600):
        changed = build_examples(activity_of(with_flipped(row)), Lexicon(), None, 0)
        differs = ~np.isclose(original.columns, changed.columns, equal_nan=True).all(axis=1)
        assert np.flatnonzero(differs)[0] == row + 10
    np.testing.assert_array_equal(original.held_out, changed.held_out)

    known_by_then = posts().head(291).filter(user=posts()["user"][300])
    share_retweeted = original.columns[300, original.column_names.index("retweeted_so_far")]
    assert share_retweeted == pytest.approx((known_by_then["retweet_count"] > 0).mean())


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
    reopened = save_in_new_workspace(trained[0], "reopened")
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
    path = save_in_new_workspace(trained[0], "saved").session.workspace.path / "models/engagement.npz"
    with np.load(path, allow_pickle=False) as file:
        arrays = dict(file)
    assert all(name.endswith(".npy") for name in zipfile.ZipFile(path).namelist())
    np.savez(path, **arrays | {"document": np.frombuffer(json.dumps({"format": 99}).encode(), np.uint8)})
    before = path.read_bytes()
    with pytest.raises(groundswell.InputError, match="format 99"):
        groundswell.open("saved").engagement.score(text="hi")
    with pytest.raises(groundswell.InputError, match="format 99"):
        save_in_new_workspace(trained[0], "saved")
    assert path.read_bytes() == before


def test_explain_finds_where_the_signal_is(trained):
    outcome = trained[0].engagement.explain(out="out")
    accuracy = outcome.schemes.set_index("scheme")["accuracy"]
    assert accuracy["Content-Hashtags"] > 0.75 > accuracy["Content-Topics"]
    assert outcome.schemes.set_index("scheme").loc["Content-Topics", "mcnemar_p"] < 0.05
    assert {"added", "left out", "model"} == set(outcome.feature_groups["experiment"])
    assert "eight schemes" in Path("out/explanation.html").read_text()


def test_scoring_with_other_settings_leaves_the_saved_model(trained):
    opened = trained[0]
    before = opened.engagement.score(text="otters #win").scores["p_retweet"][0]
    assert opened.engagement.score(text="otters #win", since=day(30)).scores["p_retweet"][0] != before
    assert opened.engagement.score(text="otters #win").scores["p_retweet"][0] == before
