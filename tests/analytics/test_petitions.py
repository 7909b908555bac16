import numpy as np
import polars as pl
import pytest

import groundswell
from groundswell.analytics.network.kernels.csr import Graph
from groundswell.analytics.petitions.seeds import choose_seeds
from groundswell.analytics.petitions.signals import preference

from samples import day, row


def squashed(valence):
    return valence / (valence**2 + 15) ** 0.5


def test_outcomes(memory):
    rows = [
        ("reached", 10, 10, None, None, True),
        ("closed", 10, 3, "Closed", None, False),
        ("overdue", 10, 3, None, "2020-01-01", False),
        ("open", 10, 3, "open", None, None),
        ("won early", 10, 3, "Victory", None, True),
        ("extended", 10, 3, "extended", None, None),
        ("blank", 10, None, "closed", None, None),
        ("no goal", None, 7, None, None, None),
    ]
    memory.load(
        pl.DataFrame([each[:-1] for each in rows], ["id", "goal", "signatures", "status", "deadline"], orient="row")
    )

    def outcomes(**options):
        return dict(memory.petitions.score(**options).polars["petitions"].select("id", "outcome").iter_rows())

    expected = {each[0]: each[-1] for each in rows}
    assert outcomes() == expected
    assert outcomes(final=True, success_at=5) == expected | {"open": False, "extended": False, "no goal": True}
    memory.load(pl.DataFrame({"id": ["live"], "goal": 9, "signatures": 3, "status": "open", "is_victory": False}))
    assert outcomes()["live"] is None


def test_module_scores_by_hand(memory):
    petitions = pl.DataFrame(
        {
            "id": list("abc"),
            "url": [f"https://p.example/{n}" for n in "abc"],
            "title": ["good think cruel table", "#SaveIt table", "table"],
            "goal": 9,
            "created_at": day(0),
        }
    )
    tweets = pl.DataFrame(
        {
            "id": list("1234"),
            "user": ["ann", "bob", "cai", "dee"],
            "text": [
                "great https://p.example/a",
                "RT @ann: great https://p.example/a",
                "#saveit",
                "https://p.example/c",
            ],
            "created_at": [day(n) for n in (1, 2, 3, 30)],
        }
    )
    updates = pl.DataFrame(
        {
            "update_id": list("1234"),
            "petition_id": list("aaab"),
            "text": "news",
            "created_at": [day(n) for n in (1, 2, 9, 5)],
        }
    )
    comments = pl.DataFrame(
        {
            "petition_id": "a",
            "screen_name": ["eli", "fay"],
            "comment": ["great", "bad"],
            "likes": [2, 0],
            "signed_at": day(1),
        }
    )
    memory.load(petitions, tweets, updates, comments)
    table = memory.petitions.score().polars["petitions"]
    feeling = (3 * squashed(3.1) + squashed(-2.5)) / 4
    expected = {
        "coverage": 2,
        "social_score": 3 + squashed(3.1),
        "content_score": 1.25,
        "update_frequency": 0.25,
        "information": 1.25**2,
        "comment_sentiment": feeling,
        "case_score": 1,
    }
    assert {name: row(table, id="a")[name] for name in expected} == pytest.approx(expected)
    assert (row(table, id="b")["update_frequency"], row(table, id="b")["case_score"]) == pytest.approx(
        (0.2, 0.2 / (1.25**2 + feeling - 1))
    )
    early = memory.petitions.score(as_of=day(4)).polars["petitions"].sort("id")
    assert (early["coverage"].to_list(), early["update_frequency"].to_list()) == ([2, 0.5, 0], [1, 0, 0])


def test_preference_and_seeds_by_hand():
    counts, contacts = np.array([[3.0, 1], [0, 2], [5, 5]]), Graph(3, [0, 0], [1, 2], [3.0, 1.0]).outgoing
    assert preference(counts, contacts, 0.6, 0) == pytest.approx([0.6 * 0.75 + 0.4 * 0.125, 0.6 * 0.25 + 0.4 * 0.875])
    audiences = Graph(9, [0, 0, 0, 0, 1, 1, 1, 2, 2], [3, 4, 5, 6, 3, 4, 5, 7, 8]).outgoing
    assert choose_seeds(audiences, np.arange(3), 3) == [(0, 4), (2, 2)]


def test_neither_the_count_nor_a_goal_that_follows_it_gives_the_outcome_away(memory):
    random = np.random.default_rng(0)
    signatures = np.exp(random.uniform(3, 10, 300)).astype(int)
    goal = np.where(signatures > 1000, signatures - 1, signatures + 5)
    petitions = pl.DataFrame(
        {
            "id": range(300),
            "title": [" ".join(random.choice(["river", "otters", "soil", "rain", "vote"], 5)) for _ in range(300)],
            "goal": goal,
            "signatures": signatures,
        }
    )
    assert memory.petitions.score(petitions, final=True).summary["petitions"]["models"]["full"]["auc"][
        "value"
    ] == pytest.approx(0.5, abs=0.1)


def test_recommendations_are_open_new_and_explained(memory):
    petitions = pl.DataFrame(
        {
            "id": list("abcd"),
            "title": ["otters", "soil", "rain", "votes"],
            "goal": 9,
            "status": ["open", "open", "closed", "open"],
        }
    )
    shares = pl.DataFrame(
        {
            "tweet_id": list("12345"),
            "screen_name": ["bob", "cai", "dee", "bob", "ann"],
            "petition_id": list("aaacb"),
            "created_at": day(1),
        }
    )
    follows = pl.DataFrame({"follower": "@ann", "followed": ["@bob", "@cai", "@dee"]})
    memory.load(
        petitions, shares, follows, pl.DataFrame({"screen_name": ["bob"], "petition_id": ["d"], "signed_at": [day(1)]})
    )
    offers = memory.petitions.recommend().polars["recommendations"].filter(user="@ann")
    assert offers.select("petition", "rank", "reason").rows() == [
        ("a", 1, "three close contacts shared it"),
        ("d", 2, "one close contact signed it"),
    ]
    assert memory.petitions.recommend(user="stranger").recommendations["petition"].tolist()[0] == "a"
    asked = memory.petitions.recommend(petition="d").people_to_ask
    assert (asked["user"].tolist()[0], "@bob" in set(asked["user"]), asked["new_reach"].max()) == ("@ann", False, 1)
    with pytest.raises(groundswell.UsageError, match="no loaded petition"):
        memory.petitions.recommend(petition="z")


def test_real_shares(data, memory):
    summary = memory.petitions.recommend(data / "petitions/shared_on_twitter", final=True).summary
    rates = {each["blend"]: each for each in summary["recommendations"]["hit_rates"] if each["withheld"] == "none"}
    assert (summary["petitions"]["outcomes"]["successful"], summary["recommendations"]["tests"]) == (48, 3581)
    assert rates["total_popularity"]["hit_at_10"]["value"] == pytest.approx(0.748, abs=0.003)
    assert rates["learned"]["hit_at_1"]["value"] > 0.52
