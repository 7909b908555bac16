"""`engagement score`: choosing the model, and scoring a draft or a file of posts with it."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import polars as pl

from groundswell.analyses import engagement
from groundswell.analyses.declaration import Tables
from groundswell.analytics.engagement.advice import advise
from groundswell.analytics.engagement.model import EngagementModel
from groundswell.analytics.settings import Window
from groundswell.analytics.timeline import MIN_TIME
from groundswell.api.analysing import add_summaries, run_analysis, store_result
from groundswell.api.drafts import PostsToScore, build_draft, read_posts
from groundswell.api.freshness import Notice, is_untouched, make_notice, read_data_version
from groundswell.api.job import Job, run_job
from groundswell.api.models import SavedModel, load_model
from groundswell.api.options import Drafts, Output
from groundswell.api.outcome import Outcome
from groundswell.api.publishing import write_own_results
from groundswell.api.recovery import recover
from groundswell.api.request import Request
from groundswell.api.runner import Runner
from groundswell.api.session import Session
from groundswell.graph.errors import NotEnoughDataError
from groundswell.graph.progress import log, stage
from groundswell.loaders.options import LoadOptions
from groundswell.report.drafts import add_phrases, describe_draft

ANALYSIS = engagement.ANALYSIS


def score(session: Session, request: Request) -> Outcome:
    """Score a draft or a file of posts. With neither, train and score the posts in the graph."""
    drafts = request.get(Drafts)
    if drafts.text is None and drafts.posts is None:
        return run_analysis(session, request, ANALYSIS)
    request.get(Output).require_tables()
    posts = None if drafts.posts is None else read_posts(drafts.posts, request.get(LoadOptions))
    if not is_untouched(session):
        # The model may hold someone who has been forgotten from another workspace.
        recover(session)
    saved = load_model(session, ANALYSIS.name)
    has_own_settings = request.gives_any(Window, *ANALYSIS.all_options)
    if saved and not request.files and not has_own_settings and _is_current(session, saved):
        # The saved model serves, so the database needn't start.
        job = Job(session, request, session.store)
        tables = _score(job, None, saved.model, posts, None)
        return Outcome(job.summary, tables)

    def work(job: Job) -> Tables:
        if saved and has_own_settings and not request.files:
            log.info("Training a model for these settings. The saved one stays.")
            runner = job.make_runner()
            return _score(job, runner, runner.compute(ANALYSIS, keep_settings=False).result.model, posts, None)
        return _train_and_score(job, saved, posts, keep_settings=not has_own_settings)

    return run_job(session, request, work)


def score_draft(model: EngagementModel, drafts: Drafts, notice: Notice | None) -> tuple[pl.DataFrame, dict[str, Any]]:
    """Score one draft.

    Args:
        model: The model.
        drafts: The draft.
        notice: What there is to say of the model's date or window.

    Returns:
        The table `scores`, and the draft's summary: its scores, the advice, and both in sentences.
    """
    draft = build_draft(drafts)
    scores = model.predict(draft)
    summary = {name: value for name, value in scores.row(0, named=True).items() if name.startswith(("p_", "expected_"))}
    advice = None if drafts.no_advice else advise(model, draft)
    last_post = datetime.fromtimestamp(model.history.ends / 1000, UTC) if model.history.ends > MIN_TIME else None
    unknown_author = drafts.author if drafts.author and not model.authors.find(drafts.author) else None
    says = describe_draft(advice, last_post, unknown_author)
    if notice:
        says.insert(0, notice.message)
    return scores, summary | (add_phrases(advice) if advice else {}) | {
        "out_of_date": bool(notice and notice.out_of_date),
        "says": says,
    }


def _is_current(session: Session, saved: SavedModel) -> bool:
    if not session.no_db and session.database.is_uninitialised():
        # A model that was copied into an empty workspace has no data to fall behind.
        return True
    # A model of format 1 has no record, but the graph has that of its scores.
    record = saved.record or session.store.read_records().get(ANALYSIS.name)
    return record is None or record.data_version == read_data_version(session)


def _train_and_score(job: Job, saved: SavedModel | None, posts: PostsToScore | None, *, keep_settings: bool) -> Tables:
    """Train and save a model of the present data. If that can teach nothing, the saved model still serves."""
    stored = job.store.read_records().get(ANALYSIS.name) if keep_settings else None
    runner = job.make_runner(Window(stored.since, stored.as_of) if stored else None)
    if saved and saved.record and stored and saved.record.data_version == runner.data.dataset.fingerprint:
        return _score(job, runner, saved.model, posts, None)
    try:
        model = runner.compute(ANALYSIS, keep_settings=keep_settings).result.model
    except NotEnoughDataError as error:
        if saved is None or not keep_settings:
            raise
        log.warning("The saved model stays, because no new one can be trained. %s", error)
        notice = make_notice(ANALYSIS, saved.record, "data_changed")
        return _score(job, runner, saved.model, posts, notice)
    store_result(job, runner, ANALYSIS)
    add_summaries(job, runner)
    return _score(job, runner, model, posts, None)


def _score(
    job: Job, runner: Runner | None, model: EngagementModel, posts: PostsToScore | None, notice: Notice | None
) -> Tables:
    with stage("score", "Scoring"):
        if posts is None:
            scores, job.summary["draft"] = score_draft(model, job.request.get(Drafts), notice)
        else:
            by_content = model.predict(posts.contents).rename({"id": "content"})
            scores = posts.ids.join(by_content, on="content", maintain_order="left").drop("content")
    if notice:
        job.summary["notices"] = [asdict(notice)]
    if posts is None and job.presenter.pseudonyms:
        # The advice quotes hashtags and words, and the sentences name the author.
        job.summary["draft"] = keep_only_scores(job.summary["draft"])
    tables = job.presenter.present_tables({"scores": scores})
    if job.request.get(Output).out:
        write_own_results(job, runner, "scores", tables)
    return tables


def keep_only_scores(summary: dict[str, Any]) -> dict[str, Any]:
    """Return a draft's summary without anything that could name a person."""
    return {name: value for name, value in summary.items() if name.startswith(("p_", "expected_", "out_of_date"))}
