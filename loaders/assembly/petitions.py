"""Petitions, and their signatures and updates."""

import re

import polars as pl

from groundswell.graph import model, urls
from groundswell.graph.dataset import Dataset
from groundswell.loaders.assembly import fields, people
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.values import ids
from groundswell.loaders.values.cells import filled, flag
from groundswell.loaders.values.text import html_to_text, tidy

_OUTCOMES = dict.fromkeys(["victory", "success", "successful", "won"], True)
_OUTCOMES |= dict.fromkeys(["failed", "failure", "unsuccessful", "lost"], False)
_NO_PETITION = "the row names no petition"


def with_petition(
    frame: pl.DataFrame, ledger: Ledger, given: str = "petition_id", url: str = "petition_url"
) -> pl.DataFrame:
    """The frame with a clean `url`, and in `petition` the petition's id, else its plain address."""
    if frame[given].null_count() == frame[url].null_count() == frame.height:
        return frame.with_columns(petition=pl.col(given))
    frame = fields.without_rounded(fields.with_ids(frame, [given], rtweet=False), [given], ledger)
    is_address = pl.col(given).str.contains(r"(?i)^(https?://|www\.)")
    frame = frame.with_columns(ids.key(filled(pl.coalesce(url, pl.when(is_address).then(given)))).alias(url))
    own = ids.namespaced(pl.when(~is_address).then(given), ledger.options.namespace)
    return frame.with_columns(petition=pl.coalesce(own, ids.key(urls.canonical(pl.col(url)))))


def named_petitions(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.select(id="petition", url="petition_url").drop_nulls().unique()


def build_petitions(frame: pl.DataFrame, ledger: Ledger) -> Dataset:
    frame = fields.with_times(
        with_petition(frame, ledger, "id", "url"), ["created_at", "deadline", "observed_at"], ledger
    )
    frame = _with_plain_text(fields.with_counts(frame, ["goal", "signatures"], ledger), ["title", "text"])
    nameless = pl.all_horizontal(pl.col("petition", "title", "text").is_null())
    frame = ledger.reject_rows(frame, nameless, "the petition has no id, address, title or text")
    # People post the same text again, and then only a number of the table's own may tell the two apart.
    serials = [
        filled(pl.col(name))
        for name in sorted(frame.columns)
        if re.search(rf"(?i)^{fields.EXTRA}(.*_)?(id|serial|number|no)$", name)
    ]
    content = [*map(pl.col, ("title", "text", "created_at", "deadline")), *serials]
    derived = ids.derive_ids(frame, pl.col("petition").is_null(), model.DERIVED, *content)
    tags = pl.col("tags").list.eval(ids.key(tidy(pl.element())).drop_nulls()).list.unique().list.sort()
    worded = pl.col("successful").str.strip_chars().str.to_lowercase().replace_strict(_OUTCOMES, default=None)
    petitions = frame.select(
        *("url", "title", "text", "created_at", "deadline", "observed_at", "signatures"),
        *fields.extras(frame, model.PETITION),
        id=pl.coalesce("petition", derived),
        tags=pl.when(tags.list.len() > 0).then(tags),
        goal=pl.when(pl.col("goal") > 0).then("goal"),
        status=tidy(filled(pl.col("status"))),
        successful=pl.coalesce(flag(pl.col("successful")), worded),
    )
    return Dataset.of(petitions=petitions)


def build_signatures(frame: pl.DataFrame, ledger: Ledger) -> Dataset:
    frame = fields.with_counts(fields.with_event_time(with_petition(frame, ledger), "at", ledger), ["likes"], ledger)
    frame = fields.without_rounded(fields.with_ids(frame, ["user_id"]), ["user_id"], ledger)
    frame = people.with_user(frame, "signer", "user_id", "screen_name", ledger.options.namespace)
    frame = ledger.reject_rows(frame, pl.col("petition").is_null(), _NO_PETITION)
    frame = ledger.reject_rows(frame, pl.col("signer").is_null(), "the signature has no signer")
    return Dataset.of(
        users=people.sightings(frame, "signer", "screen_name", pl.col("at")),
        petitions=named_petitions(frame),
        signatures=_with_plain_text(frame, ["comment"]).select(
            "at", "comment", "likes", source="signer", target="petition"
        ),
    )


def build_updates(frame: pl.DataFrame, ledger: Ledger) -> Dataset:
    frame = fields.with_event_time(with_petition(frame, ledger), "created_at", ledger)
    frame = _with_plain_text(ledger.reject_rows(frame, pl.col("petition").is_null(), _NO_PETITION), ["title", "text"])
    frame = fields.without_rounded(fields.with_ids(frame, ["id"], rtweet=False), ["id"], ledger)
    frame = frame.with_columns(text=tidy(pl.concat_str("title", "text", separator="\n", ignore_nulls=True)))
    derived = ids.derive_ids(
        frame, pl.col("id").is_null(), model.DERIVED, *map(pl.col, ("petition", "text", "created_at"))
    )
    # A spreadsheet may number each petition's updates from one.
    frame = frame.with_columns(id=pl.coalesce(pl.col("petition") + "/" + pl.col("id"), derived))
    return Dataset.of(
        petitions=named_petitions(frame),
        updates=frame.select("id", "text", "created_at"),
        petition_updates=frame.select(source="id", target="petition"),
    )


def _with_plain_text(frame: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """Petition sites hand out HTML."""
    for name in names:
        marked_up = frame[name].str.contains(r"</[a-zA-Z]\w*>|<br\s*/?>|&#?\w+;").fill_null(False)
        if marked_up.any():
            plain = [html_to_text(markup) for markup in frame[name].filter(marked_up)]
            frame = frame.with_columns(frame[name].clone().scatter(marked_up.arg_true(), plain))
    return frame.with_columns(fields.prose(frame[name]) for name in names)
