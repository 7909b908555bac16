"""Finding what in a dataset belongs to certain people, and erasing it."""

from dataclasses import dataclass

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.schema import GraphTable
from groundswell.graph.user_index import list_handles

# What replaces a mention of an erased person, or a link to their profile.
GONE = "@[forgotten]"
# The free text in which other people may name them.
_TEXT_COLUMNS: dict[GraphTable, tuple[str, ...]] = {
    model.TWEET: ("text",),
    model.USER: ("description",),
    model.SIGNED: ("comment",),
    model.PETITION: ("title", "text"),
    model.UPDATE: ("text",),
}
_EMPTY = pl.Series(dtype=pl.String)
_PROFILE_URL_PREFIX = r"https?://(?:\w+\.)?(?:(?:twitter|x)\.com|bsky\.app/profile)/"


@dataclass(frozen=True)
class Traces:
    """What is to be erased.

    Attributes:
        users: The ids of users. An id of `@handle` stands for whoever has that handle.
        handles: Their handles, in lower case and without `@`.
        tweets: The ids of tweets.
    """

    users: pl.Series
    handles: pl.Series
    tweets: pl.Series


def find_traces(dataset: Dataset, ids: pl.Series, handles: pl.Series = _EMPTY, tweets: pl.Series = _EMPTY) -> Traces:
    """Find some users' ids, their posts with the retweets of those, and their handles that nobody else has used.

    Args:
        dataset: Where to look.
        ids: The users' ids. `@handle` stands for every account that has used the handle.
        handles: Handles that are already known to be theirs.
        tweets: The ids of tweets that are already known to be theirs.
    """
    handle_uses = list_handles(dataset.users)
    given_handles = ids.filter(ids.str.starts_with(model.HANDLE)).str.slice(len(model.HANDLE))
    accounts_of_given_handles = handle_uses.filter(among("handle", given_handles))["id"]
    ids = pl.concat([ids, accounts_of_given_handles])

    their_handles = handle_uses.filter(among("id", ids))["handle"]
    others_handles = handle_uses.filter(~among("id", ids))["handle"]
    handles = pl.concat([handles, given_handles, their_handles]).unique()
    handles = handles.filter(~handles.is_in(others_handles.implode()))
    known_only_by_handle = dataset.users.filter(among("id", model.HANDLE + handles))["id"]
    ids = pl.concat([ids, known_only_by_handle]).unique()

    posts = pl.concat([dataset.posts.filter(among("source", ids))["target"], tweets])
    retweets = dataset.retweets.filter(among("target", posts))["source"]
    return Traces(ids, handles, pl.concat([posts, retweets]).unique())


def list_written_handles(dataset: Dataset) -> pl.Series:
    """Return whatever could be a handle in the dataset's texts and links, in lower case, with repeats and nulls."""
    texts = [dataset[table][column] for table, columns in _TEXT_COLUMNS.items() for column in columns]
    # A handle follows a profile's address, a Mastodon host's address, or a plain @.
    reference_pattern = rf"(?i)(?:{_PROFILE_URL_PREFIX}|https?://[^/\s]+/@|@)[\w.@-]*\w"
    references = pl.concat([*texts, dataset.links["url"]]).str.extract_all(reference_pattern)
    references = references.explode().drop_nulls().unique().str.to_lowercase()
    handles = references.str.replace(f"^(?:{_PROFILE_URL_PREFIX}|@)", "")
    # On Mastodon, https://host/@name is name@host.
    handles = handles.str.replace(r"^https?://([^/]+)/@(\w+)$", "$2@$1")
    # In "@ann.Thanks", the handle may be only the first word.
    first_words = handles.str.extract(r"^(\w+)")
    return pl.concat([handles, first_words])


def erase(dataset: Dataset, traces: Traces) -> Dataset:
    """Return a dataset without some people, their tweets, and the hashtags and links that only they used.

    Links to their profiles go too. In other people's texts, their handles and such links are replaced by `GONE`.

    Args:
        dataset: The data, which is left unchanged.
        traces: What to erase, as from `find_traces`.
    """
    remaining = dataset.without(model.USER, traces.users).without(model.TWEET, traces.tweets)
    for node in (model.HASHTAG, model.LINK):
        is_orphaned = among(node.key, dataset.referred(node)) & ~among(node.key, remaining.referred(node))
        remaining = remaining.without(node, remaining[node].filter(is_orphaned)[node.key])
    if traces.handles.is_empty():
        return remaining
    return _remove_references(remaining, traces.handles)


def _remove_references(dataset: Dataset, handles: pl.Series) -> Dataset:
    """Remove the links to some handles' profiles, and blank those links and the handles in all texts."""
    any_handle = "|".join(map(pl.escape_regex, handles))
    profiles = [f"{_PROFILE_URL_PREFIX}(?:{any_handle})"]
    for handle in handles:
        if "@" in handle:
            # On Mastodon, name@host is at https://host/@name.
            name, _, host = handle.partition("@")
            profiles.append("https?://" + pl.escape_regex(f"{host}/@{name}"))
    link_pattern = rf"(?i)(?:{'|'.join(profiles)})\b\S*"
    profile_links = dataset.links.filter(pl.col("url").str.contains(link_pattern))["url"]
    dataset = dataset.without(model.LINK, profile_links)

    link_or_mention = rf"{link_pattern}|@(?:{any_handle})\b"
    blanked = {
        table: dataset[table].with_columns(pl.col(columns).str.replace_all(link_or_mention, GONE))
        for table, columns in _TEXT_COLUMNS.items()
    }
    return dataset.with_tables(blanked)
