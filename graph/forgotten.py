"""The people who have been forgotten, remembered only as keyed hashes, and what in a dataset is theirs."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.files import write_text
from groundswell.graph.schema import Table
from groundswell.graph.workspace import Workspace

GONE = "@[forgotten]"


@dataclass(frozen=True)
class Traces:
    users: pl.Series
    handles: pl.Series
    tweets: pl.Series


class Forgotten:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._path = workspace, workspace.path / "secrets" / "forgotten"
        self._hashes = set(json.loads(self._path.read_text())) if self._path.exists() else set()

    def __bool__(self) -> bool:
        return bool(self._hashes)

    def _hashed(self, kind: str, values: Iterable[str]) -> list[str]:
        key = self._workspace.secret("forgetting-key").encode()
        return [
            hashlib.blake2b(value.encode(), key=key, person=kind.encode(), digest_size=12).hexdigest()
            for value in values
        ]

    def _listed(self, kind: str, values: pl.Series) -> pl.Series:
        values = values.drop_nulls().unique()
        return values.filter(
            pl.Series([digest in self._hashes for digest in self._hashed(kind, values.to_list())], dtype=pl.Boolean)
        )

    def add(self, traces: Traces) -> None:
        self._hashes |= {
            digest for kind, values in vars(traces).items() for digest in self._hashed(kind, values.to_list())
        }
        write_text(self._workspace.folder("secrets") / self._path.name, json.dumps(sorted(self._hashes)), private=True)

    def traces_in(self, dataset: Dataset) -> Traces:
        users = dataset.users
        written = dataset.tweets["text"].str.extract_all(r"@\w+").explode().str.slice(1).str.to_lowercase()
        handles = self._listed("handles", pl.concat([users["handle"], users["handles"].explode(), written]))
        return traces_of(
            dataset, self._listed("users", users["id"]), handles, self._listed("tweets", dataset.tweets["id"])
        )


def traces_of(dataset: Dataset, ids: pl.Series, handles: pl.Series, tweets: pl.Series | None = None) -> Traces:
    """The users with these ids or handles, all their handles, and their posts with the retweets of those."""
    has_handle = among("handle", handles) | (pl.col("handles").list.set_intersection(handles.implode()).list.len() > 0)
    users = dataset.users.filter(among("id", ids) | has_handle.fill_null(False))
    own = pl.concat(
        [dataset.posts.filter(among("source", users["id"]))["target"], ids.clear() if tweets is None else tweets]
    )
    copies = dataset.retweets.filter(among("target", own))["source"]
    all_handles = pl.concat([handles, users["handle"], users["handles"].explode()]).drop_nulls().unique()
    return Traces(pl.concat([ids, users["id"]]).unique(), all_handles, pl.concat([own, copies]).unique())


def erased(dataset: Dataset, traces: Traces) -> Dataset:
    """The dataset without them, without the hashtags and links that only they used, and with their handles blanked in
    others' words.
    """
    left = dataset.without(model.USER, traces.users).without(model.TWEET, traces.tweets)
    for node in (model.HASHTAG, model.LINK):
        left = left.without(
            node,
            left[node].filter(among(node.key, dataset.referred(node)) & ~among(node.key, left.referred(node)))[
                node.key
            ],
        )
    if traces.handles.is_empty():
        return left
    names = "|".join(map(pl.escape_regex, traces.handles))
    mention, address = rf"(?i)@(?:{names})\b", rf"(?i)https?://(?:\w+\.)?(?:twitter|x)\.com/(?:{names})\b\S*"
    left = left.without(model.LINK, left.links.filter(pl.col("url").str.contains(address))["url"])
    worded: dict[Table, str] = {model.TWEET: "text", model.USER: "description", model.SIGNED: "comment"}
    return left.having(
        {
            table: left[table].with_columns(pl.col(name).str.replace_all(f"{mention}|{address}", GONE))
            for table, name in worded.items()
        }
    )
