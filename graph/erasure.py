"""What in a dataset is some people's, and the dataset without it."""

from dataclasses import dataclass

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.schema import GraphTable
from groundswell.graph.user_index import list_handles

GONE = "@[forgotten]"
_WORDED: dict[GraphTable, tuple[str, ...]] = {
    model.TWEET: ("text",),
    model.USER: ("description",),
    model.SIGNED: ("comment",),
    model.PETITION: ("title", "text"),
    model.UPDATE: ("text",),
}
_NONE = pl.Series(dtype=pl.String)
_PROFILE = r"https?://(?:\w+\.)?(?:(?:twitter|x)\.com|bsky\.app/profile)/"


@dataclass(frozen=True)
class Traces:
    """The ids of users, their handles, and the ids of tweets that are to be erased."""

    # An id of `@handle` stands for whoever has that handle.
    users: pl.Series
    handles: pl.Series
    tweets: pl.Series


def find_traces(dataset: Dataset, ids: pl.Series, handles: pl.Series = _NONE, tweets: pl.Series = _NONE) -> Traces:
    """These users, their posts with the retweets of those, and the handles that nobody else has used."""
    used = list_handles(dataset.users)
    by_handle = ids.filter(ids.str.starts_with(model.HANDLE)).str.slice(1)
    ids = pl.concat([ids, used.filter(among("handle", by_handle))["id"]])
    handles = pl.concat([handles, by_handle, used.filter(among("id", ids))["handle"]]).unique()
    handles = handles.filter(~handles.is_in(used.filter(~among("id", ids))["handle"].implode()))
    ids = pl.concat([ids, dataset.users.filter(among("id", model.HANDLE + handles))["id"]]).unique()
    own = pl.concat([dataset.posts.filter(among("source", ids))["target"], tweets])
    return Traces(ids, handles, pl.concat([own, dataset.retweets.filter(among("target", own))["source"]]).unique())


def list_written_handles(dataset: Dataset) -> pl.Series:
    """Whatever could be a handle in anyone's words or links."""
    texts = [dataset[table][name] for table, names in _WORDED.items() for name in names]
    words = pl.concat([*texts, dataset.links["url"]]).str.extract_all(
        rf"(?i)(?:{_PROFILE}|https?://[^/\s]+/@|@)[\w.@-]*\w"
    )
    words = words.explode().drop_nulls().unique().str.to_lowercase()
    whole = words.str.replace(f"^(?:{_PROFILE}|@)", "").str.replace(r"^https?://([^/]+)/@(\w+)$", "$2@$1")
    return pl.concat([whole, whole.str.extract(r"^(\w+)")])


def erase(dataset: Dataset, traces: Traces) -> Dataset:
    """The dataset without them or the hashtags and links that only they used. In others' words, they are blanked."""
    left = dataset.without(model.USER, traces.users).without(model.TWEET, traces.tweets)
    for node in (model.HASHTAG, model.LINK):
        orphaned = among(node.key, dataset.referred(node)) & ~among(node.key, left.referred(node))
        left = left.without(node, left[node].filter(orphaned)[node.key])
    if traces.handles.is_empty():
        return left
    names = "|".join(map(pl.escape_regex, traces.handles))
    # On Mastodon, name@host is at https://host/@name.
    homes = [handle.partition("@") for handle in traces.handles if "@" in handle]
    pages = [f"{_PROFILE}(?:{names})", *(f"https?://{pl.escape_regex(f'{host}/@{name}')}" for name, _, host in homes)]
    address = rf"(?i)(?:{'|'.join(pages)})\b\S*"
    left = left.without(model.LINK, left.links.filter(pl.col("url").str.contains(address))["url"])
    pattern = rf"{address}|@(?:{names})\b"
    return left.with_tables(
        {
            table: left[table].with_columns(pl.col(worded).str.replace_all(pattern, GONE))
            for table, worded in _WORDED.items()
        }
    )
