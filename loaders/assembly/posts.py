"""Building the tables of posts, with their authors and the tweets that they retweet, answer or quote."""

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.dtypes import TEXTS
from groundswell.graph.merge.sightings import RANK
from groundswell.graph.merge.stacking import PART
from groundswell.graph.merge.texts import find_superseded
from groundswell.graph.schema import ENDS
from groundswell.loaders.assembly import fields, people, petitions
from groundswell.loaders.assembly.clashing_ids import reject_clashing_rows
from groundswell.loaders.assembly.entities import build_entities, reject_posts_with_too_many_hashtags
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.values import ids
from groundswell.loaders.values import text as texts
from groundswell.loaders.values.cells import parse_flag, strip_or_null
from groundswell.loaders.values.numbers import parse_degrees

_RESPONSE_KINDS = ("retweet", "reply", "quote")
# A row describes up to four tweets: its own, and those it responds to. These start the names of each one's columns.
_TWEET_PREFIXES = ("", "retweet_", "reply_", "quote_")
_ID_FIELDS = [prefix + name for prefix in _TWEET_PREFIXES for name in ("id", "user_id")]
_COUNT_FIELDS = ["retweets", "replies", "quotes", "favorites", "media"]
# What some collectors write as the id of the tweet that is responded to, when there is none.
_NO_TWEET_IDS = ["0", "-1"]
# Captures the author's handle, if the URL has it, and the tweet's id.
_STATUS_URL = r"(?:twitter|x)\.com/(?:i/web|i|(\w+))/status(?:es)?/(\d+)"
# The largest relative error of a rounded id: a spreadsheet shows six digits of a long number.
_ROUNDING_ERROR = 1e-5


def build_posts(frame: pl.DataFrame, ledger: Ledger, namespace: str | None = None) -> Dataset:
    """Build tweets, their edges, and the users and petitions that they name.

    A retweet's text, hashtags, mentions and links are stored on its original.

    Args:
        frame: Rows with the fields of `rows.PostRow`.
        ledger: Records the values and rows that can't be read.
        namespace: A prefix for the ids of posts and users.
    """
    frame = _parse_fields(frame, ledger)
    frame = frame.with_columns(ids.add_namespace(pl.col(name), namespace) for name in _ID_FIELDS)
    frame = _add_author_and_id(frame, ledger)
    frame = reject_posts_with_too_many_hashtags(frame, ledger)
    frame = _reject_clashes(frame, ledger)
    frame = _classify_responses(frame)
    for kind in _RESPONSE_KINDS:
        frame = _resolve_response_target(frame, kind)

    frame = _blank_superseded_texts(frame.with_columns(content_id=pl.coalesce("retweet_id", "id")))

    is_retweet = pl.col("retweet_id").is_not_null()
    content = frame.with_columns(
        text_is_copy=is_retweet,
        retweeted_handle=pl.when(is_retweet).then(pl.col("retweet_screen_name").str.to_lowercase()),
    )
    entities = build_entities(content, namespace)
    shares = content.drop_nulls("petition")
    authors = [
        people.list_named_users(frame, f"{prefix}author", f"{prefix}screen_name", pl.col("seen_at"))
        for prefix in _TWEET_PREFIXES
    ]
    responses = {
        relationship.table: frame.select(source="id", target=f"{kind}_id").drop_nulls()
        for kind, relationship in model.RESPONSES.items()
    }
    return Dataset.of(
        users=pl.concat([entities.users, *authors], how="diagonal"),
        tweets=_select_tweets(frame),
        posts=pl.concat(_select_authorship(frame, prefix) for prefix in _TWEET_PREFIXES),
        **responses,
        mentions=entities.mentions,
        tags=entities.tags,
        contains=entities.contains,
        petitions=petitions.list_named_petitions(shares),
        shares=shares.select(source="content_id", target="petition"),
    )


def _reject_clashes(frame: pl.DataFrame, ledger: Ledger) -> pl.DataFrame:
    compared = {name: pl.col(name) for name in ("id", "text", "created_at", "author")}
    return reject_clashing_rows(frame, model.TWEET, ledger, **compared, handle=pl.col("screen_name").str.to_lowercase())


def _blank_superseded_texts(frame: pl.DataFrame) -> pl.DataFrame:
    """Where rows give a tweet different texts, blank those that lose, with their hashtags, mentions and links."""
    sightings = frame.select(
        "text",
        pl.lit(0).alias(RANK),
        id="content_id",
        observed_at=pl.when(pl.col("retweet_id").is_null()).then("observed_at").otherwise("seen_at"),
        field_times=pl.lit(None, TEXTS),
    )
    superseded = find_superseded(sightings.with_row_index(PART))[PART]
    if superseded.is_empty():
        return frame
    is_current = ~pl.int_range(pl.len(), dtype=pl.UInt32).is_in(superseded.implode())
    return frame.with_columns(pl.when(is_current).then(pl.col("text", "hashtags", "mentions", "mention_ids", "urls")))


def _select_tweets(frame: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of the tweets table. A retweet keeps its id and time, and the rest goes to its original."""
    is_retweet = pl.col("retweet_id").is_not_null()
    own_posts = frame.filter(~is_retweet).select(
        "id", "created_at", "observed_at", "text", "lang", "latitude", "longitude", *_COUNT_FIELDS
    )
    retweets = frame.filter(is_retweet).select("id", "created_at")
    copied_fields = ["text", "lang", "retweets"]
    describes_original = is_retweet & pl.any_horizontal(pl.col(copied_fields).is_not_null())
    originals = frame.filter(describes_original).select(*copied_fields, id="retweet_id", observed_at="seen_at")
    return pl.concat([own_posts, retweets, originals], how="diagonal")


def _select_authorship(frame: pl.DataFrame, prefix: str) -> pl.DataFrame:
    """Return the edges from authors to the tweets whose columns start with the prefix."""
    assumed = pl.col("reply_author_assumed") if prefix == "reply_" else pl.lit(None, pl.Boolean)
    return frame.select(source=f"{prefix}author", target=f"{prefix}id", assumed=assumed).drop_nulls(ENDS)


def _parse_fields(frame: pl.DataFrame, ledger: Ledger) -> pl.DataFrame:
    """Parse the rows' values, and add `petition`, `is_quote` and `seen_at`."""
    frame = fields.parse_time_or_reject(frame, "created_at", ledger)
    frame = fields.parse_time_columns(frame, ["observed_at"], ledger)
    frame = fields.parse_id_columns(frame, _ID_FIELDS)
    frame = fields.parse_count_columns(frame, _COUNT_FIELDS, ledger)
    frame = petitions.add_petition_key(frame, ledger)
    text = fields.parse_free_text(frame["text"])
    has_target = {kind: ~pl.col(f"{kind}_id").is_in(_NO_TWEET_IDS) for kind in _RESPONSE_KINDS}
    frame = frame.with_columns(
        *(pl.when(has_target[kind]).then(f"{kind}_id") for kind in _RESPONSE_KINDS),
        # These come before rounded ids are discarded, because such an id still shows what kind of post this is.
        is_retweet=pl.when(has_target["retweet"]).then(True).otherwise(parse_flag(pl.col("is_retweet"))),
        is_reply=pl.when(has_target["reply"]).then(True).otherwise(parse_flag(pl.col("is_reply"))),
        is_quote=has_target["quote"],
        text=pl.when(parse_flag(pl.col("literal"))).then(text).otherwise(fields.unescape_cells(text)),
        lang=ids.parse_keys(frame["lang"]),
        latitude=parse_degrees(pl.col("latitude"), 90),
        longitude=parse_degrees(pl.col("longitude"), 180),
        seen_at=pl.coalesce("observed_at", "created_at"),
    )
    frame = _recover_ids_from_urls(frame)
    return fields.discard_rounded_ids(frame, _ID_FIELDS, ledger)


def _recover_ids_from_urls(frame: pl.DataFrame) -> pl.DataFrame:
    """Take a missing or rounded id, and a missing handle, from `url` if that is the URL of the tweet itself."""
    if frame["url"].null_count() == frame.height:
        return frame
    url_handle = pl.col("url").str.extract(_STATUS_URL, 1)
    url_id = pl.col("url").str.extract(_STATUS_URL, 2)
    handles = ids.parse_screen_names(frame["screen_name"])
    is_same_author = (url_handle.str.to_lowercase() == handles.str.to_lowercase()).fill_null(True)
    unmarked_id = pl.col("id").str.slice(len(ids.ROUNDED))
    rounded_id = pl.when(ids.is_rounded(pl.col("id"))).then(unmarked_id).cast(pl.Float64, strict=False)
    rounds_to_id = (url_id.cast(pl.Float64, strict=False) / rounded_id - 1).abs() < _ROUNDING_ERROR
    is_own_url = (is_same_author & (rounds_to_id | pl.col("id").is_null())) | (pl.col("id") == url_id)
    return frame.with_columns(
        id=pl.coalesce(pl.when(is_own_url).then(url_id), "id"),
        screen_name=pl.coalesce(strip_or_null(pl.col("screen_name")), pl.when(is_own_url).then(url_handle)),
    )


def _add_author_and_id(frame: pl.DataFrame, ledger: Ledger) -> pl.DataFrame:
    """Add `author`, and derive an id from the content of a post that has none.

    A post with no id and no text is rejected, unless it has an author and also a time or a petition.
    """
    frame = people.add_user_key(frame, "author", "user_id", "screen_name")
    lacks_context = pl.col("author").is_null() | pl.all_horizontal(pl.col("created_at", "petition").is_null())
    is_empty = pl.col("id").is_null() & pl.col("text").is_null() & lacks_context
    frame = ledger.reject_rows(frame, is_empty, "the post has no id and no text")
    content = (
        pl.col("author"),
        pl.col("created_at").dt.epoch("ms"),
        pl.col("text"),
        pl.col("retweet_id"),
        pl.col("petition"),
    )
    derived_ids = ids.derive_ids(frame, pl.col("id").is_null(), model.DERIVED, *content)
    return frame.with_columns(id=pl.coalesce("id", derived_ids))


def _classify_responses(frame: pl.DataFrame) -> pl.DataFrame:
    """Settle `is_retweet`, `is_reply` and `is_quote`, and take the handles that the row lacks from its text.

    A retweet loses its `RT @handle:`. It is never a reply or a quote, even if its original is.
    """
    text = pl.col("text")
    retweeted_handle = text.str.extract(texts.RETWEET_PREFIX)
    frame = frame.with_columns(is_retweet=pl.coalesce("is_retweet", retweeted_handle.is_not_null()))

    is_own_post = ~pl.col("is_retweet")
    copied_text = pl.when("is_retweet").then(text).str.replace(texts.RETWEET_PREFIX, "")
    has_addressee = pl.col("reply_user_id").is_not_null() | strip_or_null(pl.col("reply_screen_name")).is_not_null()
    opening_handle = text.str.extract(texts.ADDRESSEE)
    return frame.with_columns(
        text=pl.when(is_own_post).then(text).otherwise(texts.tidy(copied_text)),
        retweet_screen_name=pl.coalesce(strip_or_null(pl.col("retweet_screen_name")), retweeted_handle),
        is_reply=is_own_post & pl.coalesce("is_reply", has_addressee),
        reply_author_assumed=pl.when(~has_addressee).then(True),
        is_quote=is_own_post & pl.col("is_quote").fill_null(False),
        reply_screen_name=pl.when(has_addressee).then("reply_screen_name").when("is_reply").then(opening_handle),
    )


def _resolve_response_target(frame: pl.DataFrame, kind: str) -> pl.DataFrame:
    """Settle `{kind}_id` and `{kind}_author`: the tweet that each post retweets, answers or quotes, and who wrote it.

    A tweet whose id is unknown gets a placeholder id. No post responds to itself.
    """
    is_response = pl.col(f"is_{kind}")
    frame = frame.with_columns(pl.when(is_response).then(f"{kind}_{name}") for name in ("id", "user_id", "screen_name"))
    frame = people.add_user_key(frame, f"{kind}_author", f"{kind}_user_id", f"{kind}_screen_name")
    if kind == "retweet":
        # Retweets of the same words by the same author share one original.
        identity = (pl.col("retweet_author"), pl.coalesce("text", "id"))
    else:
        identity = (pl.lit(kind), pl.col("id"))
    placeholders = ids.derive_ids(frame, is_response & pl.col(f"{kind}_id").is_null(), model.PLACEHOLDER, *identity)
    target = pl.coalesce(f"{kind}_id", placeholders)
    return frame.with_columns(pl.when(target != pl.col("id")).then(target).alias(f"{kind}_id"))
