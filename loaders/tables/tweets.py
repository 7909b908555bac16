"""A table of tweets: its rows also hold their authors' profiles, and often the tweets that they retweet or quote."""

import polars as pl

from groundswell.graph.dataset import Dataset
from groundswell.loaders import rows
from groundswell.loaders.assembly import fields
from groundswell.loaders.assembly.people import build_profiles
from groundswell.loaders.assembly.posts import build_posts
from groundswell.loaders.formats.mastodon import PRIVATE_POST
from groundswell.loaders.ledger import LINE, Ledger
from groundswell.loaders.values import ids
from groundswell.loaders.values.cells import filled, flag, items

_LISTS = {
    "hashtags": ("hashtags", ("tag", "text", "name")),
    "mentions": ("user_mentions", ("screen_name", "username")),
    "mention_ids": ("user_mentions", ("id_str", "id")),
    "urls": ("urls", ("unwound_url", "expanded_url", "url")),
}
_URL_SEPARATORS = r"[\s|]+|[,;]\s+"


def load_tweets(frame: pl.DataFrame, collector: str | None, ledger: Ledger) -> list[Dataset]:
    frame = _without_private(frame, ledger)
    if collector == "twarc-csv":
        texts = [name for name in ("text", "user.description") if name in frame.columns]
        frame = frame.with_columns(pl.col(texts).str.replace_all("\\n", "\n", literal=True))
    frame = rows.add_missing_columns(_with_place(_with_lists(frame)), rows.PostRow)
    frame = fields.with_times(_with_references(frame), ["created_at", "observed_at"], ledger)
    frame = frame.with_columns(seen=pl.coalesce("observed_at", "created_at"))

    parts = [_profiles(frame, "user.", "", ledger)]
    for role in ("retweet", "quote"):
        parts.append(_profiles(frame, f"{role}.user.", f"{role}_", ledger))
        if own := [name for name in frame.columns if name.startswith(f"{role}.") and ".user." not in name]:
            embedded = frame.filter(
                ids.exact(pl.lit(ids.parse_ids(frame[f"{role}_id"], rtweet=True))).is_not_null()
            ).select(
                LINE,
                *(filled(pl.col(name)).alias(name.partition(".")[2]) for name in own),
                **{name: f"{role}_{name}" for name in ("id", "user_id", "screen_name")},
                observed_at="seen",
                is_retweet=pl.lit("false"),
            )
            embedded = embedded.filter(pl.any_horizontal(pl.col(name.partition(".")[2]).is_not_null() for name in own))
            embedded = fields.with_times(rows.add_missing_columns(embedded, rows.PostRow), ["created_at"], ledger)
            parts.append(build_posts(embedded, ledger))
    return [*parts, build_posts(frame.select(list(rows.build_schema(rows.PostRow))), ledger)]


def _profiles(frame: pl.DataFrame, prefix: str, role: str, ledger: Ledger) -> Dataset:
    details = {name.removeprefix(prefix): name for name in frame.columns if name.startswith(prefix)}
    if not details:
        return Dataset.of()
    profiles = frame.select(
        LINE, user_id=f"{role}user_id", screen_name=f"{role}screen_name", observed_at="seen", **details
    )
    return build_profiles(rows.add_missing_columns(profiles, rows.UserRow), ledger)


def _without_private(frame: pl.DataFrame, ledger: Ledger) -> pl.DataFrame:
    unwanted = {
        "visibility": (
            pl.col("visibility").str.strip_chars().str.to_lowercase().is_in(["private", "direct"]),
            PRIVATE_POST,
        ),
        "promoted": (flag(pl.col("promoted")), "advert"),
    }
    for name, (is_unwanted, reason) in unwanted.items():
        if name in frame.columns:
            for line in frame.filter(is_unwanted)[LINE]:
                ledger.skip(line, reason)
            frame = frame.filter(~is_unwanted.fill_null(False))
    return frame


def _with_lists(frame: pl.DataFrame) -> pl.DataFrame:
    lists = []
    for name, (inside, keys) in _LISTS.items():
        cells = next((frame[column] for column in (name, "entities") if column in frame.columns), None)
        if name == "mention_ids" and name not in frame.columns and "mentions" in frame.columns:
            cells = frame["mentions"].set(~frame["mentions"].str.contains("{", literal=True).fill_null(True), None)
        if cells is not None and name == "urls":
            # A comma may be part of an address, so it separates only before the next one.
            lists.append(
                items(
                    cells.str.replace_all(r"[,;](https?://)", " $1"), keys, inside=inside, separators=_URL_SEPARATORS
                ).alias(name)
            )
        elif cells is not None:
            lists.append(items(cells, keys, inside=inside).alias(name))
    if "media" in frame.columns:
        attached = items(frame["media"], ("media_key", "url", "type")).list.len().fill_null(0).cast(pl.String)
        lists.append(frame["media"].zip_with(frame["media"].str.contains(r"^\d{1,2}$").fill_null(False), attached))
    return frame.with_columns(lists)


def _with_place(frame: pl.DataFrame) -> pl.DataFrame:
    for name, order in (("long_lat", ("longitude", "latitude")), ("lat_long", ("latitude", "longitude"))):
        if name in frame.columns:
            pair = pl.col(name).str.extract_all(r"-?\d+(?:\.\d+)?")
            found = [pl.when(pair.list.len() == 2).then(pair.list.get(i, null_on_oob=True)) for i in (0, 1)]
            frame = frame.with_columns(
                pl.coalesce(*([filled(pl.col(axis))] if axis in frame.columns else []), value).alias(axis)
                for axis, value in zip(order, found, strict=True)
            )
    return frame


def _with_references(frame: pl.DataFrame) -> pl.DataFrame:
    """Fill the reply, quote and retweet fields from the other ways that collectors have of saying them."""
    present = set(frame.columns)
    if "type" in present:
        kind = pl.col("type").str.strip_chars().str.to_lowercase()
        frame = frame.with_columns(
            is_retweet=kind.str.starts_with("retweet").cast(pl.String),
            is_reply=kind.str.starts_with("repl").cast(pl.String),
        )
        frame = frame.with_columns(
            pl.when(kind.str.starts_with(role))
            .then(f"original_{name}")
            .otherwise(f"{role}_{name}")
            .alias(f"{role}_{name}")
            for role in ("retweet", "quote")
            for name in ("id", "user_id", "screen_name")
            if f"original_{name}" in present
        )
    if "quote_url" in present:
        name, status = (pl.col("quote_url").str.extract(r"\.com/(\w+)/status/(\d+)", group) for group in (1, 2))
        frame = frame.with_columns(
            quote_id=pl.coalesce("quote_id", status), quote_screen_name=pl.coalesce("quote_screen_name", name)
        )
    if "reply_to" in present:
        frame = _with_reply_to(frame)
    stated = any(frame[name].null_count() < frame.height for name in ("reply_id", "is_reply"))
    if "conversation_id" in present and not stated:
        thread, own = (ids.exact(pl.lit(ids.parse_ids(frame[name], rtweet=True))) for name in ("conversation_id", "id"))
        frame = frame.with_columns(is_reply=(thread != own).cast(pl.String))
    elif stated:
        # Where a file marks its replies, an addressee on another row only opens the text.
        is_reply = filled(pl.col("reply_id")).is_not_null() | flag(pl.col("is_reply"))
        frame = frame.with_columns(pl.when(is_reply).then(name) for name in ("reply_user_id", "reply_screen_name"))
    return frame


def _with_reply_to(frame: pl.DataFrame) -> pl.DataFrame:
    """`reply_to` is a tweet's id, a handle, or twint's list of everyone addressed."""
    cell = filled(pl.col("reply_to"))
    listed = frame["reply_to"].str.starts_with("[").fill_null(False)
    people = frame["reply_to"].set(~listed, None)
    names, numbers = (items(people, keys).list.first() for keys in (("screen_name", "username"), ("id", "user_id")))
    # Older twint lists the author first, on every tweet.
    other = pl.lit(numbers).ne_missing(pl.col("user_id"))
    handle = cell.str.starts_with("@")
    return frame.with_columns(
        reply_id=pl.coalesce("reply_id", pl.when(~pl.lit(listed) & ~handle).then(cell)),
        reply_user_id=pl.coalesce("reply_user_id", pl.when(other).then(pl.lit(numbers))),
        reply_screen_name=pl.coalesce(
            "reply_screen_name", pl.when(other).then(pl.lit(names)), pl.when(handle).then(cell)
        ),
    )
