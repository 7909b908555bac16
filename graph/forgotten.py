"""The people who have been forgotten, remembered only as keyed hashes."""

import hashlib
import json
import re
import secrets
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from groundswell.graph.clashes import could_be_row_number
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.erasure import SHORTEST_TELLING_ID, Traces, find_traces, list_possible_handles
from groundswell.graph.errors import UsageError
from groundswell.graph.files import write_text
from groundswell.graph.merge import Merged
from groundswell.graph.records import Load
from groundswell.graph.user_index import list_handles
from groundswell.graph.workspace import Workspace
from groundswell.graph.written_handles import BLANK
lazy from groundswell.graph.neo.meta import read_meta, write_meta

if TYPE_CHECKING:
    from groundswell.graph.neo.connection import Connection

# The list's file in the workspace's secrets. The name of a copy from another workspace starts with this.
FILE_NAME = "forgotten"
# The meta node's property that has, by the hash of each key, its `hashes` and a `file` that holds the key.
_IN_GRAPH = "forgotten_hashes"
# The property in which format 1 kept the whole list, keys included.
FORMAT_1_PROPERTY = "forgotten"
# Like \b, except that an underscore separates words.
_WORD_START = r"(?<![^\W_])"
_WORD_END = r"(?![^\W_])"
_CODE_LENGTH = 6


class Forgotten:
    """The list of people who were erased, by which later loads keep them out. It is false while it is empty.

    The list is in the workspace, where it outlasts a restore or a reset. The graph has its hashes, for other
    workspaces, but not its key, with which anyone who reads the graph could test a name.

    Args:
        workspace: The workspace.
        connection: The graph's database, or None to use only the workspace's list.

    Raises:
        UsageError: The graph has hashes whose key is not to be found.
    """

    def __init__(self, workspace: Workspace, connection: Connection | None = None) -> None:
        self._workspace = workspace
        self._connection = connection
        self._path = workspace.path / "secrets" / FILE_NAME
        # Hashes by their key, since two workspaces' lists may meet in one graph.
        self._hashes: dict[str, set[str]] = {}
        self._in_graph: dict[str, set[str]] = {}
        for path in self._path.parent.glob(f"{FILE_NAME}*"):
            self.include(path.read_text())
        if connection:
            self._include_graph(connection)

    def __bool__(self) -> bool:
        return bool(self._hashes)

    @property
    def is_in_graph(self) -> bool:
        """Whether the graph has the whole list, so that everyone on it has been erased there."""
        return self._hashes == self._in_graph

    def include(self, text: str) -> None:
        """Take in another list, as its file holds it."""
        for key, hashes in json.loads(text).items():
            self._hashes.setdefault(key, set()).update(hashes)

    def add(self, traces: Traces) -> None:
        """Put people on the list, and save it."""
        key = min(self._hashes, default=secrets.token_hex(24))
        listed = self._hashes.setdefault(key, set())
        handles = pl.concat([traces.handles, traces.shared_handles])
        kinds = {"users": traces.users, "handles": handles, "tweets": traces.tweets}
        for kind, values in (kinds | {"unprefixed": _remove_namespaces(traces.users)}).items():
            listed.update(_hash(key, kind, value) for value in values.drop_nulls().to_list())
        self.save()

    def save(self) -> None:
        """Write the list to the workspace, and its hashes to the graph."""
        if not self:
            return
        lists = {key: sorted(hashes) for key, hashes in self._hashes.items()}
        write_text(self._workspace.folder("secrets") / FILE_NAME, json.dumps(lists), private=True)
        if self._connection and not self.is_in_graph:
            shared = {_name_key(key): {"hashes": hashes, "file": str(self._path)} for key, hashes in lists.items()}
            write_meta(self._connection, **{_IN_GRAPH: json.dumps(shared), FORMAT_1_PROPERTY: None})
            self._in_graph = {key: set(hashes) for key, hashes in lists.items()}

    def find_traces(self, merged: Merged, unchecked: Iterable[Dataset]) -> Traces:
        """Return what belongs to the people on the list.

        Args:
            merged: The merged data.
            unchecked: The rows whose texts may still name them.
        """
        users = merged.dataset.users
        written = map(list_possible_handles, unchecked)
        handles = self._keep_listed("handles", pl.concat([users["handle"], users["handles"].explode(), *written]))
        ids = self._keep_listed("users", pl.concat([users["id"], "@" + handles]))
        ids = pl.concat([ids, self._find_in_other_namespaces(users, handles)])
        return find_traces(merged, ids, handles, self._find_tweets(merged.dataset, handles))

    def blank_load(self, load: Load) -> Load:
        """Blank listed handles and ids in a loaded file's name, since a timeline is often saved under its author's."""
        return replace(
            load,
            file=self.blank_name(load.file),
            path=load.path and self.blank_name(load.path),
            relative_path=load.relative_path and self.blank_name(load.relative_path),
        )

    def blank_name(self, file_name: str) -> str:
        """Return a file's name or path with the listed handles and ids in it blanked."""
        if not self:
            return file_name
        # A handle may hold underscores, and so may the rest of the name, so every run of words is tried.
        starts = [match.start() for match in re.finditer(_WORD_START, file_name)]
        ends = [match.start() for match in re.finditer(_WORD_END, file_name)]
        pieces = {file_name[start:end].lower() for start in starts for end in ends if start < end}
        for piece in sorted(pieces, key=len, reverse=True):
            is_their_id = len(piece) >= SHORTEST_TELLING_ID and self._is_listed("users", piece)
            if is_their_id or self._is_listed("handles", piece):
                # The code keeps two such files apart.
                code = _hash(min(self._hashes), "file", piece)[:_CODE_LENGTH]
                file_name = re.sub(f"(?i){_WORD_START}{re.escape(piece)}{_WORD_END}", f"{BLANK}{code}", file_name)
        return file_name

    def _find_in_other_namespaces(self, users: pl.DataFrame, handles: pl.Series) -> pl.Series:
        """Return the users whose id is listed but for a namespace, if it is a platform's or has a listed handle too."""
        has_listed_handle = among("id", list_handles(users).filter(among("handle", handles))["id"])
        ids = users.filter(has_listed_handle | ~could_be_row_number(pl.col("id")))["id"]
        candidates = pl.concat([ids, _remove_namespaces(ids)])
        listed = pl.concat(self._keep_listed(kind, candidates) for kind in ("users", "unprefixed")).implode()
        return ids.filter(ids.is_in(listed) | _remove_namespaces(ids).is_in(listed))

    def _find_tweets(self, dataset: Dataset, handles: pl.Series) -> pl.Series:
        """Return the listed tweets, except those with a mere row number that another author's post now has."""
        listed = self._keep_listed("tweets", dataset.tweets["id"])
        by_others = dataset.posts.filter(could_be_row_number(pl.col("target")), ~among("source", "@" + handles))
        return listed.filter(~listed.is_in(by_others["target"].implode()))

    def _include_graph(self, connection: Connection) -> None:
        meta = read_meta(connection)
        self.include(meta.get(FORMAT_1_PROPERTY, "{}"))
        for key_name, entry in json.loads(meta.get(_IN_GRAPH, "{}")).items():
            key = _find_key(key_name, self._hashes) or _find_key(key_name, _read_keys(Path(entry["file"])))
            if key is None:
                raise UsageError(
                    "People were forgotten in this graph from another workspace, and its key is needed to keep them "
                    f"out. Copy its file {entry['file']} to {self._workspace.folder('secrets') / FILE_NAME}-{key_name}."
                )
            self._hashes.setdefault(key, set()).update(entry["hashes"])
            self._in_graph[key] = set(entry["hashes"])

    def _is_listed(self, kind: str, value: str) -> bool:
        return any(_hash(key, kind, value) in hashes for key, hashes in self._hashes.items())

    def _keep_listed(self, kind: str, values: pl.Series) -> pl.Series:
        """Return the distinct values that are on the list."""
        listed = [value for value in values.drop_nulls().unique() if self._is_listed(kind, value)]
        return pl.Series(listed, dtype=pl.String)


def _remove_namespaces(ids: pl.Series) -> pl.Series:
    """Return the ids without what comes before their first colon, or null where they have none."""
    return ids.str.extract(r"^[^:]+:(.+)")


def _read_keys(path: Path) -> list[str]:
    """Return the keys in another workspace's list, if this user can read it."""
    if path.name == FILE_NAME:
        with suppress(OSError, ValueError):
            return list(json.loads(path.read_text()))
    return []


def _find_key(key_name: str, keys: Iterable[str]) -> str | None:
    return next((key for key in keys if _name_key(key) == key_name), None)


def _name_key(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:12]


def _hash(key: str, kind: str, value: str) -> str:
    """Return the keyed hash of a value. Stored hashes depend on the names of the kinds."""
    return hashlib.blake2b(value.encode(), key=key.encode(), person=kind.encode(), digest_size=12).hexdigest()
