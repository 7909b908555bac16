"""Finding what in a dataset belongs to certain people, and erasing it."""

from dataclasses import dataclass, field

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.dtypes import INTEGER, TEXT
from groundswell.graph.merge import Merged
from groundswell.graph.schema import GraphTable, Node
from groundswell.graph.user_index import list_handles
from groundswell.graph.written_handles import HandleBlanker, list_written_handles

# The free text in which other people may name them. Imported columns of text count too.
_TEXT_COLUMNS: dict[GraphTable, tuple[str, ...]] = {
    model.TWEET: ("text",),
    model.USER: ("name", "description", "location"),
    model.SIGNED: ("comment",),
    model.INTERACTED: ("kind",),
    model.PETITION: ("title", "text"),
    model.UPDATE: ("text",),
}
_EMPTY = pl.Series(dtype=pl.String)
# In an imported column or a file's name, a shorter number is more likely a count or a year than someone's id.
SHORTEST_TELLING_ID = 6


@dataclass(frozen=True)
class Traces:
    """What is to be erased.

    Attributes:
        users: The ids of users. An id of `@handle` stands for whoever has that handle.
        handles: Their handles that nobody else has used, in lower case and without `@`.
        tweets: The ids of tweets.
        shared_handles: Their handles that another account has used too.
    """

    users: pl.Series
    handles: pl.Series
    tweets: pl.Series
    shared_handles: pl.Series = field(default_factory=lambda: _EMPTY)

    @property
    def is_empty(self) -> bool:
        """Whether there is nothing to erase."""
        return not any(map(len, vars(self).values()))

    @property
    def user_keys(self) -> pl.Series:
        """Every key that their nodes may have."""
        return pl.concat([self.users, model.HANDLE + self.handles])


def find_traces(merged: Merged, ids: pl.Series, handles: pl.Series = _EMPTY, tweets: pl.Series = _EMPTY) -> Traces:
    """Find some users' ids and handles, and their posts with the retweets of those.

    Args:
        merged: Where to look.
        ids: The users' ids. `@handle` stands for every account that has used the handle.
        handles: Handles that are already known to be theirs.
        tweets: The ids of tweets that are already known to be theirs.
    """
    dataset = merged.dataset
    handle_uses = list_handles(dataset.users)
    given_handles = ids.filter(ids.str.starts_with(model.HANDLE)).str.slice(len(model.HANDLE))
    accounts_of_given_handles = handle_uses.filter(among("handle", given_handles))["id"]
    ids = pl.concat([ids, accounts_of_given_handles]).unique()

    their_handles = handle_uses.filter(among("id", ids))["handle"]
    others_handles = handle_uses.filter(~among("id", ids))["handle"]
    handles = pl.concat([handles, given_handles, their_handles]).unique()
    is_shared = handles.is_in(others_handles.implode())
    own_handles = handles.filter(~is_shared)

    is_theirs = among("source", pl.concat([ids, model.HANDLE + own_handles]))
    posts = pl.concat([dataset.posts.filter(is_theirs)["target"], tweets])
    posts = pl.concat([posts, dataset.retweets.filter(among("target", posts))["source"]])
    # A load keeps a post under the id that its file gave it.
    former_ids = merged.successors[model.TWEET].filter(among("new", posts))["old"]
    return Traces(ids, own_handles, pl.concat([posts, former_ids]).unique(), handles.filter(is_shared))


def list_possible_handles(dataset: Dataset) -> pl.Series:
    """Return whatever could be a handle anywhere in a dataset, in lower case, with repeats and nulls."""
    texts = [dataset[table][column] for table in _TEXT_COLUMNS for column in _list_text_columns(dataset, table)]
    written = list_written_handles(pl.concat([*texts, dataset.referred(model.LINK)]))
    imported = [dataset[node][column].cast(TEXT) for node in model.NODES for column in _list_imported(dataset, node)]
    users = dataset.users
    handles = [users["screen_name"].str.to_lowercase(), users["handles"].explode()]
    return pl.concat([written, dataset.referred(model.HASHTAG), *handles, *imported]).str.to_lowercase()


def erase(dataset: Dataset, traces: Traces) -> Dataset:
    """Return a dataset without some people, their tweets, and the hashtags and links that only they used.

    Their handles are blanked in what other people wrote, and go as hashtags and in links.

    Args:
        dataset: A load's rows, or merged data. It is left unchanged.
        traces: What to erase, as from `find_traces`.
    """
    remaining = dataset.without(model.USER, traces.user_keys).without(model.TWEET, traces.tweets)
    # A placeholder holds the copy of a post that retweets gave.
    is_unused = pl.col("target").str.starts_with(model.PLACEHOLDER) & ~among("target", remaining.retweets["target"])
    remaining = remaining.without(model.TWEET, dataset.retweets.filter(is_unused)["target"])
    for node in (model.HASHTAG, model.LINK):
        is_orphaned = among(node.key, dataset.referred(node)) & ~among(node.key, remaining.referred(node))
        remaining = remaining.without(node, remaining[node].filter(is_orphaned)[node.key])
    remaining = _blank_imported_references(remaining, traces)
    return _blank_handles(remaining, traces.handles) if len(traces.handles) else remaining


def separate_shared_handles(rows: Dataset, traces: Traces) -> Dataset:
    """Keep what a load gives by a shared handle from passing to the handle's remaining owner.

    Args:
        rows: The load's rows.
        traces: What has been erased.
    """
    keys = model.HANDLE + traces.shared_handles
    is_given = keys.is_in(rows.named_keys(model.USER).implode())
    is_marked = keys.is_in(rows.users.drop_nulls("handles")["id"].implode())
    handles = traces.shared_handles.filter(is_given & ~is_marked).to_frame("screen_name")
    # With an owner of its own, the handle has two, and so it joins neither.
    markers = handles.with_columns(id=model.HANDLE + pl.col("screen_name"), handles=pl.concat_list("screen_name"))
    return rows.with_tables({model.USER: pl.concat([rows.users, markers], how="diagonal")})


def _list_imported(dataset: Dataset, table: GraphTable) -> list[str]:
    return [name for name in dataset[table].columns if name not in table.schema]


def _list_text_columns(dataset: Dataset, table: GraphTable) -> list[str]:
    imported = [name for name in _list_imported(dataset, table) if dataset[table].schema[name] == TEXT]
    return [*_TEXT_COLUMNS[table], *imported]


def _blank_imported_references(dataset: Dataset, traces: Traces) -> Dataset:
    """Blank each imported value that is just their id or handle, as in a column of who referred whom."""
    long_ids = traces.users.filter(traces.users.str.len_chars() >= SHORTEST_TELLING_ID)
    references = pl.concat([long_ids, traces.handles]).implode()

    def is_reference(column: str) -> pl.Expr:
        value = pl.col(column).cast(TEXT)
        # With a capital, a short one is more likely someone's first name.
        is_long = value.str.len_chars() >= SHORTEST_TELLING_ID
        return value.is_in(references) | (is_long & value.str.to_lowercase().is_in(references))

    frames: dict[Node, pl.DataFrame] = {}
    for node in model.NODES:
        columns = [name for name in _list_imported(dataset, node) if dataset[node].schema[name] in (TEXT, INTEGER)]
        frames[node] = dataset[node].with_columns(pl.when(~is_reference(name)).then(name) for name in columns)
    return dataset.with_tables(frames)


def _blank_handles(dataset: Dataset, handles: pl.Series) -> Dataset:
    blanker = HandleBlanker(handles.to_list())
    links = dataset.named_keys(model.LINK).unique()
    dataset = dataset.without(model.LINK, links.filter(blanker.blank_column(links) != links))
    hashtags = dataset.named_keys(model.HASHTAG).unique()
    dataset = dataset.without(model.HASHTAG, pl.Series(list(filter(blanker.is_in_hashtag, hashtags)), dtype=TEXT))
    blanked = {
        table: dataset[table].with_columns(
            blanker.blank_column(dataset[table][column]) for column in _list_text_columns(dataset, table)
        )
        for table in _TEXT_COLUMNS
    }
    return dataset.with_tables(blanked)
