"""Petitions' outcomes, scores and recommendations."""

import numpy as np
import polars as pl
import pytest

import groundswell
from groundswell.analytics.network.kernels.csr import Graph
from groundswell.analytics.petitions.seeds import choose_seeds
from groundswell.analytics.petitions.signals import preference
from groundswell.analytics.petitions.success import predict_from_goal

from samples import day, row

# Each petition's id, goal, signatures, status and deadline, and then whether it succeeded.
OUTCOME_CASES = [
    ("reached", 10, 10, None, None, True),
    ("closed", 10, 3, "Closed", None, False),
    ("overdue", 10, 3, None, "2020-01-01", False),
    ("open", 10, 3, "open", None, None),
    ("won early", 10, 3, "Victory", None, True),
    ("extended", 10, 3, "extended", None, None),
    ("blank", 10, None, "closed", None, None),
    ("no goal", None, 7, None, None, None),
]


def normalise_valence(valence):
    """Return VADER's compound score, from -1 to 1, for a sum of word valences."""
    return valence / (valence**2 + 15) ** 0.5


def find_outcomes(opened, **options):
    """Return each loaded petition's outcome, by its id."""
    petitions = opened.petitions.score(**options).polars["petitions"]
    return dict(petitions.select("id", "outcome").iter_rows())


def test_an_outcome_follows_from_the_count_status_and_deadline(memory):
    cases = pl.DataFrame(OUTCOME_CASES, ["id", "goal", "signatures", "status", "deadline", "outcome"], orient="row")
    expected = dict(cases.select("id", "outcome").iter_rows())
    memory.load(cases.drop("outcome"))
    assert find_outcomes(memory) == expected
    decided_by_options = {"open": False, "extended": False, "no goal": True}
    assert find_outcomes(memory, final=True, success_at=5) == expected | decided_by_options


def test_an_open_petition_that_is_no_victory_yet_has_no_outcome(memory):
    memory.load(pl.DataFrame({"id": ["live"], "goal": 9, "signatures": 3, "status": "open", "is_victory": False}))
    assert find_outcomes(memory)["live"] is None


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
    comment_sentiment = (3 * normalise_valence(3.1) + normalise_valence(-2.5)) / 4
    expected = {
        "coverage": 2,
        "social_score": 3 + normalise_valence(3.1),
        "content_score": 1.25,
        "update_frequency": 0.25,
        "information": 1.25**2,
        "comment_sentiment": comment_sentiment,
        "case_score": 1,
    }
    assert {name: row(table, id="a")[name] for name in expected} == pytest.approx(expected)
    assert row(table, id="b")["update_frequency"] == pytest.approx(0.2)
    assert row(table, id="b")["case_score"] == pytest.approx(0.2 / (1.25**2 + comment_sentiment - 1))
    early = memory.petitions.score(as_of=day(4)).polars["petitions"].sort("id")
    assert early["coverage"].to_list() == [2, 0.5, 0]
    assert early["update_frequency"].to_list() == [1, 0, 0]


def test_the_baseline_gives_equal_goals_equal_chances_whatever_their_outcomes():
    log_goals = np.log([[100], [100], [100], [900], [900], [900]])
    chances = predict_from_goal(log_goals, np.array([1, 1, 0, 0, 0, np.nan]))
    assert len(set(chances[:3])) == len(set(chances[3:])) == 1
    assert chances[0] > chances[3]


def test_preference_by_hand():
    issue_counts = np.array([[3.0, 1], [0, 2], [5, 5]])
    contacts = Graph(3, [0, 0], [1, 2], [3.0, 1.0]).outgoing
    expected = [0.6 * 0.75 + 0.4 * 0.125, 0.6 * 0.25 + 0.4 * 0.875]
    assert preference(issue_counts, contacts, own_weight=0.6, user=0) == pytest.approx(expected)


def test_a_user_who_reaches_nobody_new_is_not_chosen_as_a_seed():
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
    models = memory.petitions.score(petitions, final=True).summary["petitions"]["models"]
    assert models["full"]["auc"]["value"] == pytest.approx(0.5, abs=0.1)


@pytest.fixture
def with_shares(memory):
    """Four petitions, of which c is closed. ann shared b, and follows people who shared a and c and signed d."""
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
    signatures = pl.DataFrame({"screen_name": ["bob"], "petition_id": ["d"], "signed_at": [day(1)]})
    memory.load(petitions, shares, follows, signatures)
    return memory


def test_recommendations_are_open_new_and_explained(with_shares):
    offers = with_shares.petitions.recommend().polars["recommendations"].filter(user="@ann")
    assert offers.select("petition", "rank", "reason").rows() == [
        ("a", 1, "three close contacts shared it"),
        ("d", 2, "one close contact signed it"),
    ]


def test_an_unknown_user_is_offered_the_most_shared_petition(with_shares):
    offers = with_shares.petitions.recommend(user="stranger").recommendations
    assert offers["petition"].tolist()[0] == "a"


def test_the_people_to_ask_start_with_a_signers_follower_and_leave_out_the_signer(with_shares):
    people = with_shares.petitions.recommend(petition="d").people_to_ask
    assert people["user"].tolist()[0] == "@ann"
    assert "@bob" not in set(people["user"])
    assert people["new_reach"].max() == 1


def test_an_unknown_petition_is_refused(with_shares):
    with pytest.raises(groundswell.UsageError, match="no loaded petition"):
        with_shares.petitions.recommend(petition="z")


def test_hit_rates_on_real_shares(data, memory):
    summary = memory.petitions.recommend(data / "petitions/shared_on_twitter", final=True).summary
    rates = {each["blend"]: each for each in summary["recommendations"]["hit_rates"] if each["withheld"] == "none"}
    assert summary["petitions"]["outcomes"]["successful"] == 48
    assert summary["recommendations"]["tests"] == 3581
    assert rates["total_popularity"]["hit_at_10"]["value"] == pytest.approx(0.748, abs=0.003)
    assert rates["learned"]["hit_at_1"]["value"] > 0.52
