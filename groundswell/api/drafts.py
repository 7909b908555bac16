"""Posts that are scored without being loaded, in the shape that the engagement model reads."""

import re
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.engagement.posts import PROFILE, build_post_table
from groundswell.analytics.text.tokens import URL
from groundswell.api.options import Drafts
from groundswell.graph.dtypes import FLAG, INTEGER, TEXT, TEXTS, TIME
from groundswell.graph.errors import InputError
from groundswell.graph.hashtags import fold_hashtag
from groundswell.graph.merge import merge
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.read import read_frame, read_source
from groundswell.loaders.sources import find_sources
from groundswell.loaders.values import text as text_rules

_DRAFT_SCHEMA = {
    **dict.fromkeys(("id", "text", "author", "handle"), TEXT),
    **dict.fromkeys(("at", "joined"), TIME),
    **dict.fromkeys(("is_reply", "is_quote"), FLAG),
    **dict.fromkeys(("media", "mentions", "links", *PROFILE), INTEGER),
    "hashtags": TEXTS,
}


class PostsToScore(NamedTuple):
    """A file of posts. A retweet gets the score of its original.

    Attributes:
        contents: The posts that have text of their own.
        ids: Each post's `id`, and that of the post that holds its `content`.
    """

    contents: pl.DataFrame
    ids: pl.DataFrame


def build_draft(drafts: Drafts) -> pl.DataFrame:
    """Return the draft as one row, with its text read as a loaded post's would be."""
    cell = pl.col("text")
    cleaned = pl.DataFrame({"text": [drafts.text]}).select(text_rules.unescape(text_rules.tidy(cell)))
    parts = cleaned.select(cell, hashtags=text_rules.hashtags_in(cell), mentions=text_rules.mentions_in(cell))
    text, hashtags, mentions = parts.row(0)
    row = {
        "id": "draft",
        "text": text,
        "at": drafts.at,
        "author": drafts.author,
        "media": drafts.media,
        "is_reply": False,
        "is_quote": False,
        "hashtags": sorted(set(filter(None, map(fold_hashtag, hashtags)))),
        "mentions": len({name.lower() for name in mentions}),
        "links": len(re.findall(URL, text)),
    }
    return pl.DataFrame([row], _DRAFT_SCHEMA)


def read_posts(path_or_frame: Any, options: LoadOptions) -> PostsToScore:
    """Read `--posts`. A record that can't be read is an error, or it would be missing from the scores unnoticed."""
    options = replace(options, kind="tweets")
    if isinstance(path_or_frame, Path):
        with ExitStack() as cleanup:
            readings = [read_source(source, options) for source in find_sources(path_or_frame, cleanup)]
    else:
        readings = [read_frame(path_or_frame, options)]
    for reading in readings:
        if reading.ledger.first_fault:
            raise InputError(reading.ledger.first_fault)
    activity = Activity(merge(*(reading.rows for reading in readings)).dataset)
    contents = build_post_table(activity, with_copied=True)
    if contents.is_empty():
        raise InputError("--posts holds no post with text.")
    ids = activity.posts.select("id", content=activity.tweets["id"].gather(activity.posts["content"]))
    return PostsToScore(contents, ids)
