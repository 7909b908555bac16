"""Scores the event methods on public data. Each function in `PARTS` makes the table of its name in docs/quality.md."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

import groundswell
from groundswell.analytics.activity import Activity
from groundswell.analytics.events import checks
from groundswell.analytics.events.alignment import Alignment, fit_alignment
from groundswell.analytics.events.segmenting import pk_error, segment_by_cohesion, segment_equally
from groundswell.analytics.events.sentiment import evaluate_methods
from groundswell.analytics.events.sentiment_methods import SentimentMethods
from groundswell.analytics.events.stream import Stream
from groundswell.analytics.text.topics import learn_topics
from groundswell.analytics.text.word_lists import STOP_WORDS
from groundswell.analytics.timeline import MINUTE, to_milliseconds
from groundswell.graph.dataset import Dataset
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.transcripts import read_transcript
from groundswell.report.phrases import format_estimate, spell_key

from harness import DATA, Row, timed

MATCHES = ("swabou", "chears")
# An alarm finds a goal if it is this near in time, and has the goal's keyword among its terms.
GOAL_TOLERANCE = 3 * MINUTE
TERMS_PER_BASELINE_ALARM = 12

DEBATE = DATA / "debates/obama_mccain_2008"
DEBATE_START = to_milliseconds(datetime(2008, 9, 27, 1, 1, tzinfo=UTC))
DEBATE_END = to_milliseconds(datetime(2008, 9, 27, 2, 38, tzinfo=UTC))
# A tweet may be about what was on air up to this long before.
REACTION_TIME = to_milliseconds(timedelta(minutes=2))

CHOI_DOCUMENTS = 50
# Settings were chosen on this many of the documents, from the first.
CHOI_TUNING_DOCUMENTS = 15
CHOI_SEGMENT_SEPARATOR = "=" * 10

LABEL_DRAWS = 5
LABELS_PER_DRAW = 500


class Goal(NamedTuple):
    """When a goal was announced, in epoch milliseconds, and the word that identifies it."""

    time: int
    keyword: str


class Alarm(NamedTuple):
    """When a method says that something happened, in epoch milliseconds, and the terms that it gives."""

    time: int
    terms: list[str]


def _open_with(files: Path) -> groundswell.Groundswell:
    opened = groundswell.open(no_db=True)
    opened.load(files)
    return opened


def _read_activity(opened: groundswell.Groundswell) -> Activity:
    return Activity(opened.session.store.read_dataset())


def _read_goals(match: str) -> list[Goal]:
    goals = pl.read_csv(DATA / "matches/events.csv", try_parse_dates=True).filter(match=match, kind="goal")
    return [
        Goal(to_milliseconds(time.replace(tzinfo=UTC)), keyword.lower())
        for time, keyword in goals.select("announced_utc", "keyword").rows()
    ]


def _match_goals(alarm: Alarm, goals: list[Goal]) -> set[Goal]:
    return {goal for goal in goals if abs(alarm.time - goal.time) <= GOAL_TOLERANCE and goal.keyword in alarm.terms}


def _rank_events_by_novelty(opened: groundswell.Groundswell) -> list[Alarm]:
    events = opened.events.detect().polars["events"].sort("novelty", descending=True)
    return [Alarm(to_milliseconds(start), terms) for start, terms in events.select("start", "terms").rows()]


def _rank_baseline_alarms(activity: Activity) -> dict[str, list[Alarm]]:
    """Return, for each baseline, an alarm for every minute with its top terms. The minute with the best is first."""
    stream = Stream(activity)
    first_minute = stream.times[0] // MINUTE
    counts = stream.voices(stream.times // MINUTE - first_minute).with_columns(pl.col("bin").cast(pl.Int64))
    previous = counts.select("term", bin=pl.col("bin") + 1, previous_voices="voices")
    counts = counts.join(previous, on=["term", "bin"], how="left", maintain_order="left")
    scores = {
        "Fastest-rising": pl.col("voices") / (pl.col("previous_voices").fill_null(0) + 1),
        "Random": pl.int_range(pl.len()).shuffle(0),
    }
    rankings = {}
    for name, score in scores.items():
        ranked = counts.with_columns(score=score).sort("score", descending=True, maintain_order=True)
        minutes = ranked.group_by("bin", maintain_order=True).agg(pl.col("term").head(TERMS_PER_BASELINE_ALARM))
        rankings[name] = [
            Alarm((first_minute + minute) * MINUTE, [stream.terms.vocabulary[term] for term in terms])
            for minute, terms in minutes.rows()
        ]
    return rankings


def _describe_other_alarms(ranking: list[Alarm], goals: list[Goal]) -> str:
    """Go down a ranking until every goal is found, and say how many alarms on the way found none."""
    found: set[Goal] = set()
    other_alarms = 0
    for alarm in ranking:
        if len(found) == len(goals):
            break
        matched = _match_goals(alarm, goals)
        found |= matched
        if not matched:
            other_alarms += 1
    return f"{other_alarms}, for {len(found)} goals"


def _score_match(match: str) -> Row:
    opened = _open_with(DATA / f"matches/{match}*")
    goals = _read_goals(match)
    events = _rank_events_by_novelty(opened)
    found = {goal for event in events for goal in _match_goals(event, goals)}
    other_events = [event for event in events if not _match_goals(event, goals)]
    row = {
        "Match": match,
        "Goals found": f"{len(found)} of {len(goals)}",
        "Events": len(events),
        "Of which no goal": len(other_events),
    }
    rankings = {"Ours, by novelty": events} | _rank_baseline_alarms(_read_activity(opened))
    for name, ranking in rankings.items():
        row[f"{name}: other alarms"] = _describe_other_alarms(ranking, goals)
    row["The other events"] = "; ".join(" ".join(event.terms[:2]) for event in sorted(other_events))
    return row


def detection() -> list[Row]:
    """Look for the goals of two football matches, beside alarms for each minute's fastest-rising or random terms."""
    return [_score_match(match) for match in MATCHES]


def _fit_debate() -> Alignment:
    activity = _read_activity(_open_with(DEBATE / "tweets.csv"))
    transcript = read_transcript(DEBATE / "transcript.txt", None, LoadOptions())
    return fit_alignment(activity, transcript, topics=None, seed=0)


def _compute_starts(lengths: list[int]) -> np.ndarray:
    """Return where each of some consecutive parts starts, given their lengths."""
    return np.cumsum([0, *lengths[:-1]])


def _segment_by_text_tiling(paragraphs: list[str]) -> np.ndarray:
    """Return the first paragraph of each segment that NLTK's TextTiling finds."""
    from nltk.tokenize import TextTilingTokenizer

    separator = "\n\n"
    tiles = TextTilingTokenizer(w=50, k=10, stopwords=list(STOP_WORDS)).tokenize(separator.join(paragraphs))
    paragraph_starts = _compute_starts([len(paragraph) + len(separator) for paragraph in paragraphs])
    tile_starts = _compute_starts([len(tile) for tile in tiles])
    return np.unique(np.searchsorted(paragraph_starts, tile_starts))


def _score_debate_segments(debate: Alignment) -> dict[str, float]:
    true_starts = pl.read_csv(DEBATE / "segments.tsv", separator="\t")["start_turn"].to_numpy()
    paragraph_count = debate.paragraphs.height
    starts_by_method = {
        "ET-LDA": debate.fit.firsts,
        "equal windows, told how many": segment_equally(paragraph_count, len(true_starts)),
        "TextTiling": _segment_by_text_tiling(debate.paragraphs["text"].to_list()),
        "lexical cohesion, its starting point": segment_by_cohesion(debate.texts.paragraphs),
    }
    return {
        f"Debate, Pk: {method}": pk_error(true_starts, starts, paragraph_count)
        for method, starts in starts_by_method.items()
    }


def _find_segments_on_air(debate: Alignment, times: np.ndarray) -> np.ndarray:
    """Return the segment that was on air at each time, supposing that words were spoken at an even pace."""
    word_counts = debate.paragraphs["text"].str.count_matches(r"\S+").to_list()
    share_spoken = _compute_starts(word_counts) / sum(word_counts)
    paragraph_times = DEBATE_START + share_spoken * (DEBATE_END - DEBATE_START)
    segment_times = paragraph_times[debate.fit.firsts]
    return np.maximum(np.searchsorted(segment_times, times, "right") - 1, 0)


def _score_debate_tweets(debate: Alignment) -> dict[str, float]:
    """Return the share of the tweets during the debate that each method aligns with a segment that was just on air."""
    texts = debate.texts
    during_debate = (texts.tweet_times >= DEBATE_START) & (texts.tweet_times < DEBATE_END)
    earliest = _find_segments_on_air(debate, texts.tweet_times - REACTION_TIME)
    latest = _find_segments_on_air(debate, texts.tweet_times)
    topics = learn_topics(texts.everything, debate.fit.topics.count, 0)
    segments_by_method = {
        "ET-LDA": debate.likeliest_segments,
        "LDA and Jensen-Shannon": checks.align_by_lda(texts, topics, debate.fit.firsts),
    }
    scores = {}
    for method, segments in segments_by_method.items():
        is_on_air = (segments >= earliest) & (segments <= latest)
        scores[f"Debate, tweets in the segment on air: {method}"] = is_on_air[during_debate].mean()
    return scores


def _score_choi_document(number: int) -> float:
    """Return the Pk error on one of Choi's documents, which has a sentence on each line and no tweets."""
    parts = (DATA / f"debates/choi/{number}.ref").read_text().split(CHOI_SEGMENT_SEPARATOR)
    segments = [part.strip().splitlines() for part in parts if part.strip()]
    sentences = [sentence for segment in segments for sentence in segment]
    transcript = read_transcript(pl.DataFrame({"text": sentences}), None, LoadOptions())
    fitted = fit_alignment(Activity(Dataset.of()), transcript, topics=None, seed=0)
    true_starts = _compute_starts([len(segment) for segment in segments])
    return pk_error(true_starts, fitted.fit.firsts, transcript.height)


def alignment() -> list[Row]:
    """Score ET-LDA's segments and alignment on a debate, and its segments on Choi's documents."""
    seconds, debate = timed(_fit_debate)
    scores = _score_debate_segments(debate) | _score_debate_tweets(debate)
    errors = [_score_choi_document(number) for number in range(CHOI_DOCUMENTS)]
    held_out_errors = errors[CHOI_TUNING_DOCUMENTS:]
    scores[f"Choi, Pk: all {len(errors)} documents"] = np.mean(errors)
    scores[f"Choi, Pk: the {len(held_out_errors)} not used to choose settings"] = np.mean(held_out_errors)
    scores["Debate, seconds to fit"] = seconds
    return [{"Measure": name, "Value": f"{value:.3f}"} for name, value in scores.items()]


def _read_debate_labels(debate: Alignment) -> np.ndarray:
    """Return 1 for each positive tweet, 0 for each negative one, and NaN for the others."""
    ratings = pl.read_csv(DEBATE / "tweets.csv", infer_schema=False)
    rated = debate.tweets.select("id").join(ratings, on="id", how="left", maintain_order="left")
    return rated["sentiment"].replace_strict({"positive": 1.0, "negative": 0.0}, default=np.nan).to_numpy()


def sentiment() -> list[Row]:
    """Average each method over five draws of 500 labels, scored on the other positive and negative tweets."""
    debate = _fit_debate()
    labels = _read_debate_labels(debate)
    labelled_rows = np.flatnonzero(~np.isnan(labels))
    methods = SentimentMethods(debate, 0)
    scores = []
    for seed in range(LABEL_DRAWS):
        train_rows = np.random.default_rng(seed).choice(labelled_rows, LABELS_PER_DRAW, replace=False)
        is_train = np.isin(np.arange(len(labels)), train_rows)
        train_labels = np.where(is_train, labels, np.nan)
        test_labels = np.where(is_train, np.nan, labels)
        for score in evaluate_methods(methods, train_labels, test_labels, compare=True):
            scores.append(score | {"tweets": score["tweets"]["value"]})
    rows = []
    for means in pl.DataFrame(scores).group_by("method", maintain_order=True).mean().to_dicts():
        method = spell_key(means.pop("method"))
        rows.append({"Method": method} | {level.capitalize(): f"{mean:.3f}" for level, mean in means.items()})
    return rows


def joining() -> list[Row]:
    """Score the predictions of who joins an event on #rstats, and list the events that the weekly hashtag leads."""
    outcome = _open_with(DATA / "corpora/rstats_daily").events.engagement(compare=True)
    summary = outcome.summary["event_engagement"]
    events = outcome.polars["events"]
    values = {f"AUC: {spell_key(name)}": format_estimate(scores["auc"]) for name, scores in summary["models"].items()}
    for name, scores in summary["volume"].items():
        values[f"None, few or many: {name}"] = f"accuracy {scores['accuracy']:.3f}, macro F1 {scores['macro_f1']:.3f}"
    weekly_starts = events.filter(pl.col("terms").list.head(3).list.contains("tidytuesday"))["start"]
    values["Events detected"] = events.height
    values["Of which led by #TidyTuesday"] = ", ".join(f"{start:%Y-%m-%d}" for start in weekly_starts) or "none"
    return [{"Measure": name, "Value": value} for name, value in values.items()]


PARTS = (detection, alignment, sentiment, joining)
