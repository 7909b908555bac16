from datetime import timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from nltk.metrics.segmentation import pk as nltk_pk
from scipy.sparse import csr_array
from sklearn.metrics import roc_auc_score

import groundswell
from groundswell.analytics.events import etlda, socsent
from groundswell.analytics.events.segmenting import pk_error
from groundswell.analytics.events.trends import macd_histogram
from groundswell.analytics.text.tokens import Corpus
from groundswell.analytics.timeline import UNKNOWN_TIME
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.transcripts import read_transcript

from samples import day, write


def test_macd_equals_pandas():
    counts = pd.Series(np.random.default_rng(0).poisson(5, 50).astype(float))
    macd = counts.ewm(span=3, adjust=False).mean() - counts.ewm(span=12, adjust=False).mean()
    np.testing.assert_allclose(
        macd_histogram(counts.to_numpy().copy())[0], macd - macd.ewm(span=6, adjust=False).mean(), atol=1e-12
    )


def town():
    """Ten days of chatter with a morning rush; two bursts at once, a retweeted tweet, and one account shouting."""
    random, rows = np.random.default_rng(0), []

    def post(user, time, text):
        rows.append(
            {
                "user": f"user{user}",
                "created_at": day(time),
                "text": f"{text} word{random.integers(300)} word{random.integers(300)}",
            }
        )

    for hour in range(240):
        for _ in range(12 + 25 * (hour % 24 == 8)):
            post(random.integers(500), (hour + random.random()) / 24, "morning coffee" if hour % 24 == 8 else "")
    for user in range(25):
        post(user, 5.51, "warehouse fire smoke")
        post(100 + user, 5.52, "derby goal striker")
        post(7, 7.51, "buy cheap watches")
        rows.append({"user": f"user{user}", "created_at": day(8.51), "text": "RT @star: viral kitten video"})
    return pl.DataFrame(rows)


def test_bursts_are_found_apart_and_rhythms_retweets_and_shouting_are_not(memory):
    events = memory.events.detect(town(), bin="1h").polars["events"]
    later = events.filter(pl.col("start") > day(1))
    assert sorted(sorted(terms[:3]) for terms in later["terms"]) == [
        ["derby", "goal", "striker"],
        ["fire", "smoke", "warehouse"],
    ]
    assert later.select("start", "end", "tweets").unique().rows() == [(day(5.5), day(5.5) + timedelta(hours=1), 25)]
    assert memory.events.detect(bin="1h", as_of=day(6)).polars["events"].equals(events)


def test_every_goal_is_found(data, memory):
    goals = pl.read_csv(data / "matches/events.csv", try_parse_dates=True).filter(match="swabou")
    events = memory.events.detect(data / "matches/swabou.csv.gz").polars["events"]
    assert events.height <= 25
    for time, scorer in goals.select(pl.col("announced_utc").dt.replace_time_zone("UTC"), "keyword").iter_rows():
        assert events.filter(
            (pl.col("start") - time).abs() <= timedelta(minutes=3), pl.col("terms").list.contains(scorer.lower())
        ).height


@pytest.mark.parametrize("seed", [0, 1])
def test_etlda_recovers_its_own_generative_story(seed):
    random, topics, size = np.random.default_rng(seed), 12, 600
    words = random.dirichlet(np.full(size, 0.03), topics)
    firsts = np.r_[0, np.cumsum(random.integers(6, 15, 7))]
    mixtures = random.dirichlet(np.full(topics, 0.1), len(firsts) - 1)
    specific, segment = random.random(1200) < 0.5, random.integers(len(mixtures), size=1200)
    general = random.dirichlet(np.full(topics, 1.0))

    def said(mixture, length):
        return [f"w{word}" for word in random.choice(size, length, p=mixture @ words)]

    paragraphs = [
        said(mixture, 50) for mixture, count in zip(mixtures, np.diff(firsts), strict=True) for _ in range(count)
    ]
    tweets = [
        said(mixtures[s] if about else random.dirichlet(general * 20), 14)
        for about, s in zip(specific, segment, strict=True)
    ]
    corpus = Corpus.from_tokens(pl.Series(paragraphs + tweets))
    event = etlda.EventTexts(
        corpus.take(np.arange(firsts[-1])),
        corpus.take(np.arange(firsts[-1], corpus.size)),
        np.full(firsts[-1], UNKNOWN_TIME),
        np.full(1200, UNKNOWN_TIME),
    )
    fit = etlda.fit(event, None, 0)
    assert pk_error(firsts[:-1], fit.firsts, firsts[-1]) <= 0.1
    assert roc_auc_score(specific, fit.align(event)[0]) >= 0.9
    assert np.array_equal(fit.segments, etlda.fit(event, fit.topics.count, 0).segments)


def test_pk_equals_nltks():
    one, other = np.array([0, 10, 22, 30]), np.array([0, 8, 30, 35])
    marks = ["".join("01"[gap in cut] for gap in range(1, 40)) for cut in (one, other)]
    assert pk_error(one, other, 40) == pytest.approx(nltk_pk(*marks, k=5))


@pytest.mark.parametrize(
    ("name", "content", "timed"),
    [
        ("a.txt", "MR. LEE: Good evening, all.\r\n\r\nANN: The text is: simple\r\n", False),
        (
            "a.srt",
            "1\n00:00:00,000 --> 00:00:02,000\n<i>Good evening,</i>\nall.\n\n2\n00:01:00,000 --> 00:01:02,000\n"
            "ANN: The text is: simple\n",
            True,
        ),
        (
            "a.vtt",
            "WEBVTT\n\nNOTE hi\n\n00:00.000 --> 00:02.000 align:start\n<v Lee>Good evening, "
            "all.\n\nsecond\n01:00.000 --> 01:02.000\nThe text is: simple",
            True,
        ),
        ("a.csv", "Speaker;Start;Text\nLee;0:00:00;Good evening, all.\nAnn;0:01:00;The text is: simple\n", True),
        ("b.csv", 'time,text\n2024-03-04T00:00Z,"Good evening, all."\n2024-03-04T00:01Z,The text is: simple\n', True),
    ],
)
def test_transcripts(name, content, timed):
    transcript = read_transcript(write(name, content), day(0) if timed else None, LoadOptions())
    assert transcript["text"].to_list() == ["Good evening, all.", "The text is: simple"]
    assert transcript["at"].to_list() == ([day(0), day(0) + timedelta(minutes=1)] if timed else [None, None])


def test_alignment_works_with_no_tweets_and_with_no_transcript(memory):
    subjects = ["otters herons salmon reeds beavers eels", "budget mayor council ballot taxes motion"]
    transcript = write("talk.txt", "\n".join(subject for subject in subjects for _ in range(12)))
    assert memory.events.align(transcript=transcript).segments["first_paragraph"].tolist() == [0, 12]
    tweets = pl.DataFrame(
        {
            "id": range(200),
            "text": [subjects[n >= 120] for n in range(200)],
            "created_at": [day(n / 1440) for n in range(200)],
        }
    )
    outcome = memory.events.align(tweets)
    assert outcome.segments["start"].tolist() == [day(0), day(120 / 1440)]
    assert outcome.alignment["segment"].tolist() == [0] * 120 + [1] * 80


@pytest.mark.parametrize("seed", range(3))
def test_socsents_objective_never_rises(seed):
    random = np.random.default_rng(seed)
    x = csr_array(random.random((80, 40)) * (random.random((80, 40)) < 0.2))
    known = [np.eye(2)[random.integers(2, size=size)] * (random.random((size, 1)) < 0.4) for size in (40, 80)]
    found = socsent.factorise(
        x, socsent.Priors(known[0], random.dirichlet(np.ones(4), 80), known[1]), random.random((4, 5)), seed
    )
    assert (np.diff(found.objectives) <= 1e-9).all()
    assert found.objectives[-1] < 0.95 * found.objectives[0]


def test_the_debate(data, memory):
    folder = data / "debates/obama_mccain_2008"
    rated = (
        pl.read_csv(folder / "tweets.csv", infer_schema=False)
        .filter(pl.col("sentiment").is_in(["positive", "negative"]))
        .sample(fraction=1, shuffle=True, seed=0)
    )
    outcome = memory.events.sentiment(
        folder / "tweets.csv", transcript=folder / "transcript.txt", labels=rated.head(500)
    )
    called = rated[500:].join(outcome.polars["sentiment"], on="id")
    assert (called["sentiment"] == called["sentiment_right"]).mean() > 0.77
    assert (
        pk_error(
            pl.read_csv(folder / "segments.tsv", separator="\t")["start_turn"].to_numpy(),
            outcome.segments["first_paragraph"].to_numpy(int),
            180,
        )
        < 0.3
    )


def test_who_joins_is_learned_from_interest_and_uses_only_what_precedes(memory):
    random, rows = np.random.default_rng(0), []
    for user in range(150):
        subject = ("otters", "budget")[user % 2]
        rows += [(f"user{user}", day(time), f"thinking of {subject} word{user}") for time in random.uniform(0, 60, 8)]
        rows += [
            (f"user{user}", day(10 + 5 * n + 0.5), f"#{subject} day")
            for n in range(user % 2, 10, 2)
            if random.random() < 0.6
        ]
    listed = pl.DataFrame(
        {"hashtag": ["#Otters", "#budget"] * 5 + ["#otters"], "start": [day(10 + 5 * n) for n in range(10)] + [day(70)]}
    )
    posts = pl.DataFrame(rows, ["user", "created_at", "text"], orient="row")
    outcome = memory.events.engagement(posts, events=listed)
    models = {name: each["auc"]["value"] for name, each in outcome.summary["event_engagement"]["models"].items()}
    assert models["all_features"] > max(models["earlier_activity"], 0.75)
    coming = outcome.polars["event_engagement"].filter(event=10)
    assert coming["posts"].null_count() == coming.height
    assert all(int(user.removeprefix("@user")) % 2 == 0 for user in coming["user"].head(20))
    first = outcome.polars["event_engagement"].filter(event=7).select("user", "probability")
    more = memory.events.engagement(
        posts.with_columns(created_at=day(58), text=pl.col("user") + " #otters").head(40), events=listed
    )
    assert more.polars["event_engagement"].filter(event=7).select("user", "probability").equals(first)


def test_a_colon_before_a_word_is_no_smiley():
    assert Corpus.from_texts(["Breaking:Dead fish :D"]).vocabulary == [":d", "breaking", "dead", "fish"]


def test_a_tweet_without_a_telling_word_has_no_sentiment(memory):
    texts = ["a wonderful speech", "an awful speech", "zweiter Redner spricht"]
    tweets = pl.DataFrame({"id": f"t{n:02}", "text": texts[n % 3], "created_at": day(n / 100)} for n in range(12))
    found = memory.events.sentiment(tweets).polars["sentiment"].sort("id")
    assert found["sentiment"].to_list() == ["positive", "negative", None] * 4


def test_posts_without_authors_still_get_an_export(memory, campaign):
    posts = groundswell.open(no_db=True).analyze(campaign).polars["tweets"].filter(kind="original")
    nameless = posts.select("id", "created_at", text=pl.col("text").str.replace_all("@", ""))
    assert any("names none" in reason for reason in memory.run(nameless).summary["not_predicted"].values())


def test_a_transcript_without_times_is_timed_from_its_start_by_its_words():
    path = write("speech.txt", "word " * 320 + "\nlast words\n")
    assert read_transcript(path, day(0), LoadOptions())["at"].to_list() == [day(0), day(0) + timedelta(minutes=2)]
    assert read_transcript(path, None, LoadOptions())["at"].to_list() == [None, None]
