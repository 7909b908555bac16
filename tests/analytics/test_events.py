"""Event detection, alignment with a transcript, sentiment, and who joins an event."""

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
    expected = macd - macd.ewm(span=6, adjust=False).mean()
    np.testing.assert_allclose(macd_histogram(counts.to_numpy().copy())[0], expected, atol=1e-12)


def make_bursty_posts():
    """Return ten days of chatter with a morning rush, two bursts at once, one spammer and a much retweeted tweet."""
    random = np.random.default_rng(0)
    rows = []

    def post(user, time, text):
        noise = f"word{random.integers(300)} word{random.integers(300)}"
        rows.append({"user": f"user{user}", "created_at": day(time), "text": f"{text} {noise}"})

    for hour in range(240):
        is_rush_hour = hour % 24 == 8
        count = 37 if is_rush_hour else 12
        text = "morning coffee" if is_rush_hour else ""
        for _ in range(count):
            post(random.integers(500), (hour + random.random()) / 24, text)
    for user in range(25):
        post(user, 5.51, "warehouse fire smoke")
        post(100 + user, 5.52, "derby goal striker")
        post(7, 7.51, "buy cheap watches")
        rows.append({"user": f"user{user}", "created_at": day(8.51), "text": "RT @star: viral kitten video"})
    return pl.DataFrame(rows)


def test_simultaneous_bursts_are_two_events_and_routine_retweets_and_spam_are_none(memory):
    events = memory.events.detect(make_bursty_posts(), bin="1h").polars["events"]
    later = events.filter(pl.col("start") > day(1))
    assert sorted(sorted(terms[:3]) for terms in later["terms"]) == [
        ["derby", "goal", "striker"],
        ["fire", "smoke", "warehouse"],
    ]
    assert later.select("start", "end", "tweets").unique().rows() == [(day(5.5), day(5.5) + timedelta(hours=1), 25)]


def test_later_posts_do_not_change_the_events_before_them(memory):
    events = memory.events.detect(make_bursty_posts(), bin="1h").polars["events"]
    assert memory.events.detect(bin="1h", as_of=day(6)).polars["events"].equals(events)


def test_every_goal_is_found(data, memory):
    goals = pl.read_csv(data / "matches/events.csv", try_parse_dates=True).filter(match="swabou")
    events = memory.events.detect(data / "matches/swabou.csv.gz").polars["events"]
    assert events.height <= 25
    for time, scorer in goals.select(pl.col("announced_utc").dt.replace_time_zone("UTC"), "keyword").iter_rows():
        is_on_time = (pl.col("start") - time).abs() <= timedelta(minutes=3)
        names_scorer = pl.col("terms").list.contains(scorer.lower())
        assert events.filter(is_on_time, names_scorer).height, scorer


def sample_from_etlda(seed, topic_count=12, vocabulary_size=600, segment_count=7, tweet_count=1200):
    """Draw a transcript and tweets from ET-LDA's generative model.

    Returns:
        The texts; each segment's first paragraph; the number of paragraphs; and whether each tweet is about a segment.
    """
    random = np.random.default_rng(seed)
    topic_words = random.dirichlet(np.full(vocabulary_size, 0.03), topic_count)
    segment_lengths = random.integers(6, 15, segment_count)
    segment_topics = random.dirichlet(np.full(topic_count, 0.1), segment_count)
    is_specific = random.random(tweet_count) < 0.5
    tweet_segments = random.integers(segment_count, size=tweet_count)
    general_topics = random.dirichlet(np.full(topic_count, 1.0))

    def draw_words(topics, length):
        return [f"w{word}" for word in random.choice(vocabulary_size, length, p=topics @ topic_words)]

    paragraphs = [draw_words(topics, 50) for topics in np.repeat(segment_topics, segment_lengths, axis=0)]
    tweets = []
    for specific, segment in zip(is_specific, tweet_segments, strict=True):
        topics = segment_topics[segment] if specific else random.dirichlet(general_topics * 20)
        tweets.append(draw_words(topics, 14))
    corpus = Corpus.from_tokens(pl.Series(paragraphs + tweets))
    texts = etlda.EventTexts(
        corpus.take(np.arange(len(paragraphs))),
        corpus.take(np.arange(len(paragraphs), corpus.size)),
        np.full(len(paragraphs), UNKNOWN_TIME),
        np.full(tweet_count, UNKNOWN_TIME),
    )
    first_paragraphs = np.cumsum(segment_lengths) - segment_lengths
    return texts, first_paragraphs, len(paragraphs), is_specific


@pytest.mark.parametrize("seed", [0, 1])
def test_etlda_recovers_its_own_generative_story(seed):
    texts, first_paragraphs, paragraph_count, is_specific = sample_from_etlda(seed)
    fit = etlda.fit(texts, None, 0)
    assert pk_error(first_paragraphs, fit.firsts, paragraph_count) <= 0.1
    assert roc_auc_score(is_specific, fit.align(texts)[0]) >= 0.9
    with_topic_count_given = etlda.fit(texts, fit.topics.count, 0)
    assert np.array_equal(fit.segments, with_topic_count_given.segments)


def test_pk_equals_nltks():
    def mark_boundaries(starts):
        return "".join("1" if gap in starts else "0" for gap in range(1, 40))

    reference = np.array([0, 10, 22, 30])
    predicted = np.array([0, 8, 30, 35])
    expected = nltk_pk(mark_boundaries(reference), mark_boundaries(predicted), k=5)
    assert pk_error(reference, predicted, 40) == pytest.approx(expected)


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
def test_each_transcript_format_gives_the_same_paragraphs(name, content, timed):
    transcript = read_transcript(write(name, content), day(0) if timed else None, LoadOptions())
    assert transcript["text"].to_list() == ["Good evening, all.", "The text is: simple"]
    assert transcript["at"].to_list() == ([day(0), day(0) + timedelta(minutes=1)] if timed else [None, None])


SUBJECTS = ["otters herons salmon reeds beavers eels", "budget mayor council ballot taxes motion"]
TALK = "\n".join([SUBJECTS[0]] * 12 + [SUBJECTS[1]] * 12)


def test_a_transcript_is_segmented_without_tweets(memory):
    transcript = write("talk.txt", TALK)
    assert memory.events.align(transcript=transcript).segments["first_paragraph"].tolist() == [0, 12]


@pytest.mark.parametrize("after_a_transcript", [False, True])
def test_tweets_are_segmented_without_a_transcript(memory, after_a_transcript):
    if after_a_transcript:
        memory.events.align(transcript=write("talk.txt", TALK))
    tweets = pl.DataFrame(
        {
            "id": range(200),
            "text": [SUBJECTS[0]] * 120 + [SUBJECTS[1]] * 80,
            "created_at": [day(minute / 1440) for minute in range(200)],
        }
    )
    outcome = memory.events.align(tweets)
    assert outcome.segments["start"].tolist() == [day(0), day(120 / 1440)]
    assert outcome.alignment["segment"].tolist() == [0] * 120 + [1] * 80


@pytest.mark.parametrize("seed", range(3))
def test_socsents_objective_never_rises(seed):
    random = np.random.default_rng(seed)

    def draw_partial_labels(size):
        """Return one-hot sentiments, of which about 60% are unknown and so all zero."""
        labels = np.eye(2)[random.integers(2, size=size)]
        is_known = random.random((size, 1)) < 0.4
        return np.where(is_known, labels, 0)

    tweet_terms = csr_array(random.random((80, 40)) * (random.random((80, 40)) < 0.2))
    term_labels = draw_partial_labels(40)
    tweet_labels = draw_partial_labels(80)
    tweet_segments = random.dirichlet(np.ones(4), 80)
    segment_topics = random.random((4, 5))
    priors = socsent.Priors(term_labels, tweet_segments, tweet_labels)
    found = socsent.factorise(tweet_terms, priors, segment_topics, seed)
    assert (np.diff(found.objectives) <= 1e-9).all()
    assert found.objectives[-1] < 0.95 * found.objectives[0]


def test_sentiment_and_segments_of_the_2008_debate_match_the_published_labels(data, memory):
    folder = data / "debates/obama_mccain_2008"
    rated = (
        pl.read_csv(folder / "tweets.csv", infer_schema=False)
        .filter(pl.col("sentiment").is_in(["positive", "negative"]))
        .sample(fraction=1, shuffle=True, seed=0)
    )
    outcome = memory.events.sentiment(
        folder / "tweets.csv", transcript=folder / "transcript.txt", labels=rated.head(500)
    )
    held_out = rated[500:].join(outcome.polars["sentiment"], on="id", suffix="_predicted")
    assert (held_out["sentiment"] == held_out["sentiment_predicted"]).mean() > 0.77
    true_starts = pl.read_csv(folder / "segments.tsv", separator="\t")["start_turn"].to_numpy()
    found_starts = outcome.segments["first_paragraph"].to_numpy(int)
    assert pk_error(true_starts, found_starts, 180) < 0.3


def make_themed_events():
    """Return posts, and eleven events of which the last is still to come.

    Events alternate between otters and the budget. Even users care about otters, and odd users about the budget.
    """
    random = np.random.default_rng(0)
    rows = []
    for user in range(150):
        subject = "budget" if user % 2 else "otters"
        rows += [(f"user{user}", day(time), f"thinking of {subject} word{user}") for time in random.uniform(0, 60, 8)]
        for event in range(user % 2, 10, 2):
            if random.random() < 0.6:
                rows.append((f"user{user}", day(10 + 5 * event + 0.5), f"#{subject} day"))
    posts = pl.DataFrame(rows, ["user", "created_at", "text"], orient="row")
    hashtags = ["#Otters", "#budget"] * 5 + ["#otters"]
    starts = [day(10 + 5 * event) for event in range(10)] + [day(70)]
    return posts, pl.DataFrame({"hashtag": hashtags, "start": starts})


def test_who_joins_an_event_is_learned_from_their_interests(memory):
    posts, events = make_themed_events()
    outcome = memory.events.engagement(posts, events=events)
    auc = {name: scores["auc"]["value"] for name, scores in outcome.summary["event_engagement"]["models"].items()}
    assert auc["all_features"] > auc["earlier_activity"]
    assert auc["all_features"] > 0.75
    coming = outcome.polars["event_engagement"].filter(event=10)
    assert coming["posts"].null_count() == coming.height
    assert all(int(user.removeprefix("@user")) % 2 == 0 for user in coming["user"].head(20))


def test_later_posts_do_not_change_who_is_predicted_to_join_an_event(memory):
    posts, events = make_themed_events()

    def load_and_predict(new_posts):
        predictions = memory.events.engagement(new_posts, events=events).polars["event_engagement"]
        return predictions.filter(event=7).select("user", "probability")

    before = load_and_predict(posts)
    later_posts = posts.with_columns(created_at=day(58), text=pl.col("user") + " #otters").head(40)
    assert load_and_predict(later_posts).equals(before)


def test_a_colon_before_a_word_is_no_smiley():
    assert Corpus.from_texts(["Breaking:Dead fish :D"]).vocabulary == [":d", "breaking", "dead", "fish"]


def test_a_tweet_without_a_telling_word_has_no_sentiment(memory):
    texts = ["a wonderful speech", "an awful speech", "zweiter Redner spricht"]
    tweets = pl.DataFrame({"id": f"t{n:02}", "text": texts[n % 3], "created_at": day(n / 100)} for n in range(12))
    found = memory.events.sentiment(tweets).polars["sentiment"].sort("id")
    assert found["sentiment"].to_list() == ["positive", "negative", None] * 4


def test_posts_without_authors_still_get_an_export(memory, campaign):
    posts = groundswell.open(no_db=True).analyze(campaign).polars["tweets"].filter(kind="original")
    authorless = posts.select("id", "created_at", text=pl.col("text").str.replace_all("@", ""))
    reasons = memory.run(authorless).summary["not_predicted"].values()
    assert any("names none" in reason for reason in reasons)


def test_a_transcript_without_times_is_timed_from_its_start_by_its_words():
    path = write("speech.txt", "word " * 320 + "\nlast words\n")
    assert read_transcript(path, day(0), LoadOptions())["at"].to_list() == [day(0), day(0) + timedelta(minutes=2)]
    assert read_transcript(path, None, LoadOptions())["at"].to_list() == [None, None]
