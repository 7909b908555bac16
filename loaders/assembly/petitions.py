"""Building the tables of petitions, signatures and updates."""

import re

import polars as pl

from groundswell.graph import model, urls
from groundswell.graph.dataset import Dataset
from groundswell.loaders.assembly import fields, people
from groundswell.loaders.assembly.clashing_ids import reject_clashing_rows
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.values import ids
from groundswell.loaders.values.cells import parse_flag, strip_or_null
from groundswell.loaders.values.text import html_to_text, tidy

_SUCCESS_WORDS = ["victory", "success", "successful", "won"]
_FAILURE_WORDS = ["failed", "failure", "unsuccessful", "lost"]
_OUTCOMES = dict.fromkeys(_SUCCESS_WORDS, True) | dict.fromkeys(_FAILURE_WORDS, False)
_SERIAL_NUMBER_COLUMN = rf"(?i)^{fields.EXTRA}(.*_)?(id|serial|number|no)$"
_HTML = r"</[a-zA-Z]\w*>|<br\s*/?>|&#?\w+;"
_NO_PETITION = "the row names no petition"


def add_petition_key(
    frame: pl.DataFrame, ledger: Ledger, id_column: str = "petition_id", url_column: str = "petition_url"
) -> pl.DataFrame:
    """Add the column `petition`, which is the petition's id or else its canonical URL, and clean the URL.

    Args:
        frame: The rows.
        ledger: Holds the namespace, and gets a note of rounded ids.
        id_column: The column of petitions' ids. A URL in it counts as the petition's URL.
        url_column: The column of their URLs, which is cleaned in place.
    """
    if frame[id_column].null_count() == frame[url_column].null_count() == frame.height:
        return frame.with_columns(petition=pl.col(id_column))
    frame = fields.parse_id_columns(frame, [id_column], rtweet=False)
    frame = fields.discard_rounded_ids(frame, [id_column], ledger)
    id_is_url = pl.col(id_column).str.contains(r"(?i)^(https?://|www\.)")
    url = pl.coalesce(url_column, pl.when(id_is_url).then(id_column))
    frame = frame.with_columns(ids.node_key(strip_or_null(url)).alias(url_column))
    key_from_id = ids.add_namespace(pl.when(~id_is_url).then(id_column), ledger.options.namespace)
    key_from_url = ids.node_key(urls.canonical(pl.col(url_column)))
    return frame.with_columns(petition=pl.coalesce(key_from_id, key_from_url))


def list_named_petitions(frame: pl.DataFrame) -> pl.DataFrame:
    """List the `id` and `url` of the petitions that rows name by URL, once `add_petition_key` has run."""
    return frame.select(id="petition", url="petition_url").drop_nulls().unique()


def build_petitions(frame: pl.DataFrame, ledger: Ledger) -> Dataset:
    """Build petitions. One with no id or URL gets an id that is derived from its content.

    Args:
        frame: Rows with the fields of `rows.PetitionRow`, and any extra columns.
        ledger: Records the values and rows that can't be read.
    """
    frame = add_petition_key(frame, ledger, "id", "url")
    frame = fields.parse_time_columns(frame, ["created_at", "deadline", "observed_at"], ledger)
    frame = fields.parse_count_columns(frame, ["goal", "signatures"], ledger)
    frame = _parse_html_columns(frame, ["title", "text"])
    is_empty = pl.all_horizontal(pl.col("petition", "title", "text").is_null())
    frame = ledger.reject_rows(frame, is_empty, "the petition has no id, address, title or text")
    frame = reject_clashing_rows(
        frame,
        model.PETITION,
        ledger,
        id=pl.col("petition"),
        title=pl.col("title"),
        text=pl.col("text"),
        url=pl.col("url"),
    )

    tags = pl.col("tags").list.eval(ids.node_key(tidy(pl.element())).drop_nulls()).list.unique().list.sort()
    outcome = pl.col("successful").str.strip_chars().str.to_lowercase().replace_strict(_OUTCOMES, default=None)
    petitions = frame.select(
        "url",
        "title",
        "text",
        "created_at",
        "deadline",
        "observed_at",
        "signatures",
        *fields.parse_extra_columns(frame, model.PETITION),
        id=pl.coalesce("petition", _derive_petition_ids(frame)),
        tags=pl.when(tags.list.len() > 0).then(tags),
        goal=pl.when(pl.col("goal") > 0).then("goal"),
        status=tidy(strip_or_null(pl.col("status"))),
        successful=pl.coalesce(parse_flag(pl.col("successful")), outcome),
    )
    return Dataset.of(petitions=petitions)


def _derive_petition_ids(frame: pl.DataFrame) -> pl.Series:
    content = [pl.col(name) for name in ("title", "text", "created_at", "deadline")]
    # People post the same text again, and then only the table's own serial number may tell the two petitions apart.
    serial_numbers = [
        strip_or_null(pl.col(name)) for name in sorted(frame.columns) if re.search(_SERIAL_NUMBER_COLUMN, name)
    ]
    return ids.derive_ids(frame, pl.col("petition").is_null(), model.DERIVED, *content, *serial_numbers)


def build_signatures(frame: pl.DataFrame, ledger: Ledger) -> Dataset:
    """Build signatures, and the users and petitions that they name.

    Args:
        frame: Rows with the fields of `rows.SignatureRow`.
        ledger: Records the values and rows that can't be read.
    """
    frame = add_petition_key(frame, ledger)
    frame = fields.parse_time_or_reject(frame, "at", ledger)
    frame = fields.parse_count_columns(frame, ["likes"], ledger)
    frame = fields.parse_id_columns(frame, ["user_id"])
    frame = fields.discard_rounded_ids(frame, ["user_id"], ledger)
    frame = people.add_user_key(frame, "signer", "user_id", "screen_name", ledger.options.namespace)
    frame = ledger.reject_rows(frame, pl.col("petition").is_null(), _NO_PETITION)
    frame = ledger.reject_rows(frame, pl.col("signer").is_null(), "the signature has no signer")
    frame = _parse_html_columns(frame, ["comment"])
    frame = frame.with_columns(commented_at=pl.when(pl.col("comment").is_not_null()).then("at"))
    return Dataset.of(
        users=people.list_named_users(frame, "signer", "screen_name", pl.col("at")),
        petitions=list_named_petitions(frame),
        signatures=frame.select("at", "comment", "commented_at", "likes", source="signer", target="petition"),
    )


def build_updates(frame: pl.DataFrame, ledger: Ledger) -> Dataset:
    """Build the updates that petitioners post, and the petitions that they name. A title becomes the text's first line.

    Args:
        frame: Rows with the fields of `rows.UpdateRow`.
        ledger: Records the values and rows that can't be read.
    """
    frame = add_petition_key(frame, ledger)
    frame = fields.parse_time_or_reject(frame, "created_at", ledger)
    frame = ledger.reject_rows(frame, pl.col("petition").is_null(), _NO_PETITION)
    frame = _parse_html_columns(frame, ["title", "text"])
    frame = fields.parse_id_columns(frame, ["id"], rtweet=False)
    frame = fields.discard_rounded_ids(frame, ["id"], ledger)
    frame = frame.with_columns(text=tidy(pl.concat_str("title", "text", separator="\n", ignore_nulls=True)))

    content = [pl.col(name) for name in ("petition", "text", "created_at")]
    derived_ids = ids.derive_ids(frame, pl.col("id").is_null(), model.DERIVED, *content)
    # A spreadsheet may number each petition's updates from one, so an id is unique only within its petition.
    frame = frame.with_columns(id=pl.coalesce(pl.col("petition") + "/" + pl.col("id"), derived_ids))
    return Dataset.of(
        petitions=list_named_petitions(frame),
        updates=frame.select("id", "text", "created_at"),
        petition_updates=frame.select(source="id", target="petition"),
    )


def _parse_html_columns(frame: pl.DataFrame, columns: list[str]) -> pl.DataFrame:
    """Parse columns of free text in which some cells are HTML, as petition sites give it."""
    for name in columns:
        is_html = frame[name].str.contains(_HTML).fill_null(False)
        if is_html.any():
            plain = [html_to_text(markup) for markup in frame[name].filter(is_html)]
            frame = frame.with_columns(frame[name].clone().scatter(is_html.arg_true(), plain))
    return frame.with_columns(fields.parse_free_text(frame[name]) for name in columns)
