"""The people who have been forgotten, remembered only as keyed hashes."""

import hashlib
import json
import re
import secrets
from typing import TYPE_CHECKING

import polars as pl

from groundswell.graph.dataset import Dataset
from groundswell.graph.erasure import GONE, Traces, find_traces, list_written_handles
from groundswell.graph.files import write_text
from groundswell.graph.workspace import Workspace

if TYPE_CHECKING:
    from groundswell.graph.neo.connection import Connection

# Like \b, except that an underscore separates words.
_WORD_START = r"(?<![^\W_])"
_WORD_END = r"(?![^\W_])"


class Forgotten:
    """The list of people who were erased, by which later loads keep them out. It is false while it is empty.

    One copy is in the workspace, where it outlasts a restore or a reset. Another is in the graph, which may be used
    from another workspace. Both are read and merged.

    Args:
        workspace: The workspace.
        connection: The graph's database, or None to use only the workspace's copy.
    """

    def __init__(self, workspace: Workspace, connection: "Connection | None" = None) -> None:
        self._workspace = workspace
        self._connection = connection
        self._path = workspace.path / "secrets" / "forgotten"
        copies = [self._path.read_text()] if self._path.exists() else []
        if connection:
            from groundswell.graph.neo.meta import read_meta

            copies.append(read_meta(connection).get("forgotten", "{}"))
        # Hashes by their key, since two workspaces' lists may meet in one graph.
        self._hashes: dict[str, set[str]] = {}
        for copy in copies:
            for key, hashes in json.loads(copy).items():
                self._hashes.setdefault(key, set()).update(hashes)

    def __bool__(self) -> bool:
        return bool(self._hashes)

    def add(self, traces: Traces) -> None:
        """Put people on the list, in the workspace and in the graph."""
        key = min(self._hashes, default=secrets.token_hex(24))
        listed = self._hashes.setdefault(key, set())
        for kind, values in vars(traces).items():
            listed.update(_hash(key, kind, value) for value in values.to_list())
        text = json.dumps({key: sorted(hashes) for key, hashes in self._hashes.items()})
        write_text(self._workspace.folder("secrets") / self._path.name, text, private=True)
        if self._connection:
            from groundswell.graph.neo.meta import write_meta

            write_meta(self._connection, forgotten=text)

    def find_traces(self, dataset: Dataset) -> Traces:
        """Return what in a dataset belongs to the people on the list."""
        users = dataset.users
        candidate_handles = pl.concat([users["handle"], users["handles"].explode(), list_written_handles(dataset)])
        handles = self._keep_listed("handles", candidate_handles)
        ids = self._keep_listed("users", pl.concat([users["id"], "@" + handles]))
        tweets = self._keep_listed("tweets", dataset.tweets["id"])
        return find_traces(dataset, ids, handles, tweets)

    def blank_names(self, file_name: str) -> str:
        """Blank listed handles and ids in a file's name, since a timeline is often saved under its author's."""
        if not self:
            return file_name
        # A handle may hold underscores, and so may the rest of the name, so every run of words is tried.
        starts = [match.start() for match in re.finditer(_WORD_START, file_name)]
        ends = [match.start() for match in re.finditer(_WORD_END, file_name)]
        pieces = {file_name[start:end].lower() for start in starts for end in ends if start < end}
        for piece in sorted(pieces, key=len, reverse=True):
            if self._is_listed("handles", piece) or self._is_listed("users", piece):
                pattern = f"(?i){_WORD_START}{re.escape(piece)}{_WORD_END}"
                file_name = re.sub(pattern, GONE.removeprefix("@"), file_name)
        return file_name

    def _is_listed(self, kind: str, value: str) -> bool:
        return any(_hash(key, kind, value) in hashes for key, hashes in self._hashes.items())

    def _keep_listed(self, kind: str, values: pl.Series) -> pl.Series:
        """Return the distinct values that are on the list."""
        listed = [value for value in values.drop_nulls().unique() if self._is_listed(kind, value)]
        return pl.Series(listed, dtype=pl.String)


def _hash(key: str, kind: str, value: str) -> str:
    """Return the keyed hash of a value. `kind` is a field of `Traces`, so stored hashes depend on those names."""
    return hashlib.blake2b(value.encode(), key=key.encode(), person=kind.encode(), digest_size=12).hexdigest()
