"""Posts, with the tweets that they retweet, answer or quote."""

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.schema import ENDS
from groundswell.loaders.assembly import fields, people, petitions
from groundswell.loaders.assembly.entities import build_entities
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.values import ids
from groundswell.loaders.values import text as texts
from groundswell.loaders.values.cells import filled, flag
from groundswell.loaders.values.numbers import parse_degrees

_ROLES = ("retweet", "reply", "quote")
_IDS = ["id", "user_id", *(f"{role}_{name}" for role in _ROLES for name in ("id", "user_id"))]
_COUNTS = ["retweets", "replies", "quotes", "favorites", "media"]
_STATUS_URL = r"(?:twitter|x)\.com/(?:i/web|i|(\w+))/status(?:es)?/(\d+)"
# A spreadsheet shows six digits of a long number.
_ROUNDING = 1e-5


def build_posts(frame: pl.DataFrame, ledger: Ledger) -> Dataset:
    frame = _with_targets(_identified(_typed(frame, ledger), ledger))
    retweet = pl.col("retweet_id").is_not_null()
    # What a retweet says belongs to its original.
    content = frame.with_columns(
        holder=pl.coalesce("retweet_id", "id"),
        copy=retweet,
        credited=pl.when(retweet).then(pl.col("retweet_screen_name").str.to_lowercase()),
    )
    entities = build_entities(content)
    shares = content.drop_nulls("petition")
    details = ["text", "lang", "retweets"]
    return Dataset.of(
        users=pl.concat(
            [
                entities.users,
                *(
                    people.sightings(frame, f"{role}author", f"{role}screen_name", pl.col("seen"))
                    for role in _prefixes()
                ),
            ],
            how="diagonal",
        ),
        tweets=pl.concat(
            [
                frame.filter(~retweet).select(
                    "id", "created_at", "observed_at", "text", "lang", "latitude", "longitude", *_COUNTS
                ),
                frame.filter(retweet).select("id", "created_at"),
                frame.filter(retweet & pl.any_horizontal(pl.col(details).is_not_null())).select(
                    *details, id="retweet_id", observed_at="seen"
                ),
            ],
            how="diagonal",
        ),
        posts=pl.concat(
            frame.select(
                source=f"{role}author",
                target=f"{role}id",
                assumed="assumed" if role == "reply_" else pl.lit(None, pl.Boolean),
            ).drop_nulls(ENDS)
            for role in _prefixes()
        ),
        **{
            rel.table: frame.select(source="id", target=f"{role}_id").drop_nulls()
            for role, rel in model.RESPONSES.items()
        },
        mentions=entities.mentions,
        tags=entities.tags,
        contains=entities.contains,
        petitions=petitions.named_petitions(shares),
        shares=shares.select(source="holder", target="petition"),
    )


def _prefixes() -> list[str]:
    return ["", *(f"{role}_" for role in _ROLES)]


def _typed(frame: pl.DataFrame, ledger: Ledger) -> pl.DataFrame:
    frame = fields.with_times(fields.with_event_time(frame, "created_at", ledger), ["observed_at"], ledger)
    frame = fields.with_counts(fields.with_ids(frame, _IDS), _COUNTS, ledger)
    text = fields.prose(frame["text"])
    # Some collectors write 0 or -1 for "answers nothing".
    named = {role: ~pl.col(f"{role}_id").is_in(["0", "-1"]) for role in _ROLES}
    frame = petitions.with_petition(frame, ledger).with_columns(
        *(pl.when(named[role]).then(f"{role}_id") for role in _ROLES),
        # An id that is too rounded to use still shows what kind of post this is.
        **{
            f"is_{role}": pl.when(named[role]).then(True).otherwise(flag(pl.col(f"is_{role}")))
            for role in ("retweet", "reply")
        },
        is_quote=named["quote"],
        text=pl.when(flag(pl.col("literal"))).then(text).otherwise(fields.unescaped(text)),
        lang=ids.keys(frame["lang"]),
        latitude=parse_degrees(pl.col("latitude"), 90),
        longitude=parse_degrees(pl.col("longitude"), 180),
        seen=pl.coalesce("observed_at", "created_at"),
    )
    return fields.without_rounded(_with_url_ids(frame), _IDS, ledger)


def _with_url_ids(frame: pl.DataFrame) -> pl.DataFrame:
    """A tweet's own address holds its exact id and its author's handle."""
    if frame["url"].null_count() == frame.height:
        return frame
    name, status = (pl.col("url").str.extract(_STATUS_URL, group) for group in (1, 2))
    rounded = pl.when(ids.is_rounded(pl.col("id"))).then(pl.col("id").str.slice(1)).cast(pl.Float64, strict=False)
    same_author = (name.str.to_lowercase() == ids.screen_names(frame["screen_name"]).str.to_lowercase()).fill_null(True)
    close = (status.cast(pl.Float64, strict=False) / rounded - 1).abs() < _ROUNDING
    own = (same_author & (close | pl.col("id").is_null())) | (pl.col("id") == status)
    return frame.with_columns(
        id=pl.coalesce(pl.when(own).then(status), "id"),
        screen_name=pl.coalesce(filled(pl.col("screen_name")), pl.when(own).then(name)),
    )


def _identified(frame: pl.DataFrame, ledger: Ledger) -> pl.DataFrame:
    frame = people.with_user(frame, "author", "user_id", "screen_name")
    blank = (
        pl.col("id").is_null()
        & pl.col("text").is_null()
        & (pl.col("author").is_null() | pl.all_horizontal(pl.col("created_at", "petition").is_null()))
    )
    frame = ledger.reject_rows(frame, blank, "the post has no id and no text")
    content = (
        pl.col("author"),
        pl.col("created_at").dt.epoch("ms"),
        pl.col("text"),
        pl.col("retweet_id"),
        pl.col("petition"),
    )
    return frame.with_columns(
        id=pl.coalesce("id", ids.derive_ids(frame, pl.col("id").is_null(), model.DERIVED, *content))
    )


def _with_targets(frame: pl.DataFrame) -> pl.DataFrame:
    """Settle what each post responds to. A tweet that is referred to without an id gets a placeholder."""
    text = pl.col("text")
    credited = text.str.extract(texts.RETWEET_PREFIX)
    frame = frame.with_columns(is_retweet=pl.coalesce("is_retweet", credited.is_not_null()))
    addressed = pl.col("reply_user_id").is_not_null() | filled(pl.col("reply_screen_name")).is_not_null()
    own = ~pl.col("is_retweet")
    copied = pl.when("is_retweet").then(text).str.replace(texts.RETWEET_PREFIX, "")
    frame = frame.with_columns(
        text=pl.when(own).then(text).otherwise(texts.tidy(copied)),
        retweet_screen_name=pl.coalesce(filled(pl.col("retweet_screen_name")), credited),
        is_reply=own & pl.coalesce("is_reply", addressed),
        assumed=pl.when(~addressed).then(True),
        is_quote=own & pl.col("is_quote").fill_null(False),
        reply_screen_name=pl.when(addressed)
        .then("reply_screen_name")
        .when("is_reply")
        .then(text.str.extract(texts.ADDRESSEE)),
    )
    for role in _ROLES:
        applies = pl.col(f"is_{role}")
        frame = frame.with_columns(pl.when(applies).then(f"{role}_{name}") for name in ("id", "user_id", "screen_name"))
        frame = people.with_user(frame, f"{role}_author", f"{role}_user_id", f"{role}_screen_name")
        # Retweets of the same words by the same author share one original.
        same = (
            (pl.col("retweet_author"), pl.coalesce(text, "id")) if role == "retweet" else (pl.lit(role), pl.col("id"))
        )
        stand_in = ids.derive_ids(frame, applies & pl.col(f"{role}_id").is_null(), model.PLACEHOLDER, *same)
        target = pl.coalesce(f"{role}_id", stand_in)
        frame = frame.with_columns(pl.when(target != pl.col("id")).then(target).alias(f"{role}_id"))
    return frame
