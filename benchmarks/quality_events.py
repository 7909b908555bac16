"""The event methods on public data."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

import groundswell
from groundswell.analytics.activity import Activity
from groundswell.analytics.events import checks
from groundswell.analytics.events.alignment import fit_alignment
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

from harness import DATA, timed

DEBATE = DATA / "debates/obama_mccain_2008"
ON_AIR = [to_milliseconds(datetime(2008, 9, 27, *clock, tzinfo=UTC)) for clock in ((1, 1), (2, 38))]


def loaded(files):
    opened = groundswell.open(no_db=True)
    opened.load(files)
    return opened, Activity(opened.session.store.read_dataset())


def detection():
    """The baselines raise an alarm for each minute's fastest-rising or random terms, until they have every goal."""
    rows = []
    for match in ("swabou", "chears"):
        opened, activity = loaded(DATA / f"matches/{match}*")
        goals = pl.read_csv(DATA / "matches/events.csv", try_parse_dates=True).filter(match=match, kind="goal")
        goals = [
            (to_milliseconds(time.replace(tzinfo=UTC)), name.lower())
            for time, name in goals.select("announced_utc", "keyword").rows()
        ]
        events = [
            (to_milliseconds(start), terms)
            for start, terms in opened.events.detect()
            .polars["events"]
            .sort("novelty", descending=True)
            .select("start", "terms")
            .rows()
        ]

        def found(alarm, goals=goals):
            return {goal for goal in goals if abs(alarm[0] - goal[0]) <= 3 * MINUTE and goal[1] in alarm[1]}

        stream = Stream(activity)
        origin = stream.times[0] // MINUTE
        voices = stream.voices(stream.times // MINUTE - origin).with_columns(pl.col("bin").cast(pl.Int64))
        voices = voices.join(
            voices.with_columns(pl.col("bin") + 1), on=["term", "bin"], how="left", maintain_order="left"
        ).with_columns(before=pl.col("voices_right").fill_null(0))
        row = {
            "Match": match,
            "Goals found": f"{len(set().union(*map(found, events)))} of {len(goals)}",
            "Events": len(events),
            "Of which no goal": sum(not found(each) for each in events),
        }
        alarms = {"Ours, by novelty": events}
        for name, rise in (
            ("Fastest-rising", pl.col("voices") / (pl.col("before") + 1)),
            ("Random", pl.int_range(pl.len()).shuffle(0)),
        ):
            ranked = voices.with_columns(rise=rise).sort("rise", descending=True, maintain_order=True)
            minutes = ranked.group_by("bin", maintain_order=True).agg(pl.col("term").head(12)).rows()
            alarms[name] = [
                ((origin + minute) * MINUTE, [stream.terms.vocabulary[term] for term in terms])
                for minute, terms in minutes
            ]
        for name, ranking in alarms.items():
            seen, false = set(), 0
            for alarm in ranking:
                if len(seen) < len(goals):
                    seen, false = seen | found(alarm), false + (not found(alarm))
            row[f"{name}: other alarms"] = f"{false}, for {len(seen)} goals"
        rows.append(
            row | {"The other events": "; ".join(" ".join(each[1][:2]) for each in sorted(events) if not found(each))}
        )
    return rows


def _debate():
    return fit_alignment(
        loaded(DEBATE / "tweets.csv")[1], read_transcript(DEBATE / "transcript.txt", None, LoadOptions()), None, 0
    )


def _text_tiling(paragraphs):
    from nltk.tokenize import TextTilingTokenizer

    text = "\n\n".join(paragraphs)
    tiles = TextTilingTokenizer(w=50, k=10, stopwords=list(STOP_WORDS)).tokenize(text)
    starts = np.cumsum([0, *(len(paragraph) + 2 for paragraph in paragraphs[:-1])])
    return np.unique(np.searchsorted(starts, np.cumsum([0, *map(len, tiles[:-1])])))


def alignment():
    seconds, debate = timed(_debate)
    truth, size, event = (
        pl.read_csv(DEBATE / "segments.tsv", separator="\t")["start_turn"].to_numpy(),
        debate.paragraphs.height,
        debate.texts,
    )
    cuts = {
        "ET-LDA": debate.fit.firsts,
        "equal windows, told how many": segment_equally(size, len(truth)),
        "TextTiling": _text_tiling(debate.paragraphs["text"].to_list()),
        "lexical cohesion, its starting point": segment_by_cohesion(event.paragraphs),
    }
    rows = [(f"Debate, Pk: {name}", pk_error(truth, cut, size)) for name, cut in cuts.items()]

    words = np.r_[0, debate.paragraphs["text"].str.count_matches(r"\S+").cum_sum()]
    starts = (ON_AIR[0] + words[:-1] / words[-1] * (ON_AIR[1] - ON_AIR[0]))[debate.fit.firsts]
    during = (event.tweet_times >= ON_AIR[0]) & (event.tweet_times < ON_AIR[1])
    on_air = [
        np.maximum(np.searchsorted(starts, event.tweet_times - lag, "right") - 1, 0)
        for lag in (0, to_milliseconds(timedelta(minutes=2)))
    ]
    lda = checks.align_by_lda(event, learn_topics(event.everything, debate.fit.topics.count, 0), debate.fit.firsts)
    for name, called in (("ET-LDA", debate.likeliest_segments), ("LDA and Jensen-Shannon", lda)):
        rows.append(
            (
                f"Debate, tweets in the segment on air: {name}",
                ((called <= on_air[0]) & (called >= on_air[1]))[during].mean(),
            )
        )

    errors = []
    for number in range(50):
        parts = [
            lines
            for part in (DATA / f"debates/choi/{number}.ref").read_text().split("=" * 10)
            if (lines := part.strip().splitlines())
        ]
        transcript = read_transcript(
            pl.DataFrame({"text": [line for lines in parts for line in lines]}), None, LoadOptions()
        )
        errors.append(
            pk_error(
                np.cumsum([0, *map(len, parts[:-1])]),
                fit_alignment(Activity(Dataset.of()), transcript, None, 0).fit.firsts,
                transcript.height,
            )
        )
    rows += [
        ("Choi, Pk: all 50 documents", np.mean(errors)),
        ("Choi, Pk: the 35 not used to choose settings", np.mean(errors[15:])),
        ("Debate, seconds to fit", seconds),
    ]
    return [{"Measure": name, "Value": f"{value:.3f}"} for name, value in rows]


def sentiment():
    """Means over five draws of 500 labels, scored on the other positive and negative tweets."""
    debate = _debate()
    rated = debate.tweets.select("id").join(
        pl.read_csv(DEBATE / "tweets.csv", infer_schema=False), on="id", how="left", maintain_order="left"
    )
    truth, crowd, rows = (
        rated["sentiment"].replace_strict({"positive": 1.0, "negative": 0.0}, default=np.nan).to_numpy(),
        SentimentMethods(debate, 0),
        [],
    )
    for seed in range(5):
        taught = np.isin(
            np.arange(len(truth)),
            np.random.default_rng(seed).choice(np.flatnonzero(~np.isnan(truth)), 500, replace=False),
        )
        rows += [
            row | {"tweets": row["tweets"]["value"]}
            for row in evaluate_methods(
                crowd, np.where(taught, truth, np.nan), np.where(taught, np.nan, truth), compare=True
            )
        ]
    means = pl.DataFrame(rows).group_by("method", maintain_order=True).mean()
    return [
        {name.capitalize(): spell_key(value) if name == "method" else f"{value:.3f}" for name, value in row.items()}
        for row in means.to_dicts()
    ]


def joining():
    outcome = loaded(DATA / "corpora/rstats_daily")[0].events.engagement(compare=True)
    found, events = outcome.summary["event_engagement"], outcome.polars["events"]
    rows = [(f"AUC: {spell_key(name)}", format_estimate(each["auc"])) for name, each in found["models"].items()]
    rows += [
        (f"None, few or many: {name}", f"accuracy {each['accuracy']:.3f}, macro F1 {each['macro_f1']:.3f}")
        for name, each in found["volume"].items()
    ]
    weekly = events.filter(pl.col("terms").list.head(3).list.contains("tidytuesday"))["start"]
    rows += [
        ("Events detected", events.height),
        ("Of which led by #TidyTuesday", ", ".join(f"{start:%Y-%m-%d}" for start in weekly) or "none"),
    ]
    return [{"Measure": name, "Value": value} for name, value in rows]


PARTS = (detection, alignment, sentiment, joining)
