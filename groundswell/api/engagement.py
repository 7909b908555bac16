"""The engagement verbs."""

import re
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.engagement import experiments, training
from groundswell.analytics.engagement.advice import advise
from groundswell.analytics.engagement.examples import Examples
from groundswell.analytics.engagement.model import Model
from groundswell.analytics.engagement.posts import PROFILE, build_post_table
from groundswell.analytics.result import Result
from groundswell.analytics.settings import EngagementSettings, TextSettings, Window
from groundswell.analytics.text.tokens import URL
from groundswell.analytics.timeline import MIN_TIME
from groundswell.api.job import Job, job
from groundswell.api.models import load_model, save_model
from groundswell.api.options import Drafts, Output
from groundswell.api.outcome import Outcome
from groundswell.api.publishing import publish
from groundswell.api.request import Request
from groundswell.api.session import Session
from groundswell.graph.dtypes import FLAG, INTEGER, TEXT, TEXTS, TIME
from groundswell.graph.errors import InputError
from groundswell.graph.hashtags import fold_hashtag
from groundswell.graph.merge import merge
from groundswell.graph.predictions import ENGAGEMENT, EXPLANATION
from groundswell.graph.progress import stage
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.read import read_frame, read_source
from groundswell.loaders.sources import find_sources
from groundswell.loaders.values import text as texts

_FILE = "engagement.npz"
_DRAFT = {
    "id": TEXT,
    "text": TEXT,
    "at": TIME,
    "author": TEXT,
    "handle": TEXT,
    "joined": TIME,
    "hashtags": TEXTS,
    "is_reply": FLAG,
    "is_quote": FLAG,
}
_DRAFT |= dict.fromkeys(("media", "mentions", "links", *PROFILE), INTEGER)


def train(session: Session, request: Request) -> Outcome:
    with job(session, request, tables_only=True) as work:
        result = predict(work)
        tables = publish(
            work, "engagement", {"scores": result.tables["tweets"], "topics": result.tables["topics"]}, [ENGAGEMENT]
        )
    return work.outcome(tables)


def explain(session: Session, request: Request) -> Outcome:
    with job(session, request, tables_only=True) as work:
        result = work.predict(
            EXPLANATION, "Comparing groups of features", lambda: experiments.explain(_examples(work), work.window.seed)
        )
        tables = publish(work, "explanation", result.tables, [EXPLANATION])
    return work.outcome(tables)


def score(session: Session, request: Request) -> Outcome:
    drafts = request[Drafts]
    if drafts.text is None and drafts.posts is None:
        return train(session, request)
    # Files or settings ask for a model of that data; otherwise the saved one serves, and no database is needed.
    model = None if request.files or request.sets(Window, EngagementSettings, TextSettings) else saved_model(session)
    if model and drafts.text is not None and not request.sets(Output):
        return _score_draft(model, drafts)
    posts = None if drafts.posts is None else _read_posts(drafts.posts, request[LoadOptions])
    with job(session, request, tables_only=True, needs_data=model is None) as work:
        if model is None and not request.files and saved_model(session):
            with stage(ENGAGEMENT.name, "Training a model for these settings; the saved one stays"):
                model = training.train(_examples(work), work.window.seed)[0]
        elif model is None:
            predict(work)
            model = session.models["engagement"][1]
        with stage("score", "Scoring"):
            outcome = (
                _score_draft(model, drafts) if posts is None else Outcome({}, {"scores": _score_posts(model, *posts)})
            )
        work.summary |= outcome.summary
        tables = publish(work, "scores", outcome.polars)
    return work.outcome(tables)


def predict(work: Job) -> Result:
    def compute() -> Result:
        model, result = training.train(_examples(work), work.window.seed)
        path = work.session.workspace.folder("models") / _file_name(work.session)
        save_model(model, path)
        work.session.models["engagement"] = (path.stat().st_mtime_ns, model)
        return result

    return work.predict(ENGAGEMENT, "Training the engagement models", compute)


def saved_model(session: Session) -> Model | None:
    path = session.workspace.path / "models" / _file_name(session)
    if not (path.exists() or (path := path.with_name(_FILE)).exists()):
        return None
    if session.models.get("engagement", (None,))[0] != (changed := path.stat().st_mtime_ns):
        session.models["engagement"] = (changed, load_model(path))
    return session.models["engagement"][1]


def _file_name(session: Session) -> str:
    """A trial on other files with --no-db must not replace the graph's own model."""
    return "engagement-no-db.npz" if session.no_db else _FILE


def _examples(work: Job) -> Examples:
    return Examples(work.activity_with_counts, work.lexicon, work.request[EngagementSettings].within, work.window.seed)


def _read_posts(given: Any, options: LoadOptions) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The posts to score, and for every post in the file the one that holds its content."""
    options = replace(options, kind="tweets")
    with ExitStack() as cleanup:
        readings = (
            [read_source(source, options) for source in find_sources(given, cleanup)]
            if isinstance(given, Path)
            else [read_frame(given, options)[1]]
        )
    # A post that can't be read would otherwise be missing from the scores unnoticed.
    if fault := next((reading.ledger.first_fault for reading in readings if reading.ledger.first_fault), None):
        raise InputError(fault)
    activity = Activity(merge(*(part for reading in readings for part in reading.parts)).dataset)
    posts = build_post_table(activity, with_copied=True)
    if posts.is_empty():
        raise InputError("--posts holds no post with text.")
    return posts, activity.posts.select("id", content=activity.tweets["id"].gather(activity.posts["content"]))


def _score_posts(model: Model, posts: pl.DataFrame, holders: pl.DataFrame) -> pl.DataFrame:
    return holders.join(model.score(posts).rename({"id": "content"}), on="content", maintain_order="left").drop(
        "content"
    )


def _score_draft(model: Model, drafts: Drafts) -> Outcome:
    text = pl.col("text")
    parts = pl.DataFrame({"text": [drafts.text]}).select(texts.unescape(texts.tidy(text)))
    words, tags, mentions = parts.select(text, tags=texts.hashtags_in(text), mentions=texts.mentions_in(text)).row(0)
    row = {
        "id": "draft",
        "text": words,
        "at": drafts.at,
        "author": drafts.author,
        "media": drafts.media,
        "is_reply": False,
        "is_quote": False,
    }
    row |= {
        "hashtags": sorted(set(filter(None, map(fold_hashtag, tags)))),
        "mentions": len({name.lower() for name in mentions}),
        "links": len(re.findall(URL, words)),
    }
    draft = pl.DataFrame([row], _DRAFT)
    scores = model.score(draft)
    summary = {name: value for name, value in scores.row(0, named=True).items() if name.startswith(("p_", "expected_"))}
    says = (
        [f"{drafts.author} is not among the authors that the model knows, so only the text counts."]
        if drafts.author and not model.author_id(drafts.author)
        else []
    )
    if model.memory.ends > MIN_TIME:
        last = datetime.fromtimestamp(model.memory.ends / 1000, UTC)
        says.append(f"The model knows the posts up to {last:%Y-%m-%d}. After a load, `engagement train` updates it.")
    if not drafts.no_advice:
        summary |= advise(model, draft)
        says += [
            f"{side.capitalize()}: {'; '.join(each['what'] for each in summary[side])}."
            for side in ("helps", "hurts")
            if summary[side]
        ]
        says += [
            f"Posts like it do better if you {each['edit']}: {each['change'] * 100:+.1f} points."
            for each in summary["suggestions"]
        ] + [summary["caution"]]
    return Outcome({"draft": summary | {"says": says}}, {"scores": scores})
