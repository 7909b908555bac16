"""Where the JSON formats put their rows, which are then assembled into datasets."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import msgspec
import polars as pl

from groundswell.graph.dataset import Dataset
from groundswell.loaders import rows
from groundswell.loaders.assembly import people, petitions, posts
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.sources import Source

UNEXPECTED_SHAPE = "the record has an unexpected shape"
# Rows are encoded while they are still in the processor's cache, and assembled many at a time.
_ROWS_PER_ENCODING = 500
_BUILDERS: dict[type[rows.Row], Callable[[pl.DataFrame, Ledger], Dataset]] = {
    rows.PostRow: posts.build_posts,
    rows.UserRow: people.build_profiles,
    rows.EdgeRow: people.build_follows,
    rows.DeletionRow: people.build_deletions,
    rows.PetitionRow: petitions.build_petitions,
    rows.SignatureRow: petitions.build_signatures,
    rows.UpdateRow: petitions.build_updates,
}
# The most datasets that one sink gives.
MOST_PARTS = len(_BUILDERS)


class Sink:
    """Collects the rows of some of a file's records and turns them into datasets.

    Attributes:
        account: In a Twitter account archive, the file that says whose archive it is.
        ledger: The account of what the records held and what was left out.
        line: The line of the record being read.
        state: What a format notes for its finaliser, under keys of its own. That sees the notes of the whole file: a
            list is joined with the earlier ones under its key, and any other value replaces them.
        finalisers: Functions that add the rows which a format held back until the end of the file, by format.
    """

    def __init__(self, account: Source | None, ledger: Ledger) -> None:
        self.account = account
        self.ledger = ledger
        self.line = 0
        self.state: dict[Any, Any] = {}
        self.finalisers: dict[str, Callable[[Sink], None]] = {}
        self._unencoded: defaultdict[type[rows.Row], list[rows.Row]] = defaultdict(list)
        self._encoded: defaultdict[type[rows.Row], list[bytes]] = defaultdict(list)
        self._row_count = 0

    def add(self, row: rows.Row) -> None:
        """Add a row. If it has no line number, it gets that of the record being read."""
        row.line = row.line or self.line
        self._unencoded[type(row)].append(row)
        self._row_count += 1
        if self._row_count % _ROWS_PER_ENCODING == 0:
            self._encode_rows()

    def skip(self, reason: str) -> None:
        """Leave out the record being read, which is valid but not wanted. The load summary shows the reason."""
        self.ledger.skip(self.line, reason)

    def decode_or_reject(self, decoder: msgspec.json.Decoder[Any], element: msgspec.Raw) -> Any:
        """Decode one element of a page, so that a faulty element doesn't cost the rest of the page.

        Args:
            decoder: The decoder of the shape that the element should have.
            element: The element's JSON.

        Returns:
            The decoded element, or None if it has the wrong shape and was rejected.
        """
        try:
            return decoder.decode(element)
        except msgspec.ValidationError as error:
            self.ledger.reject(self.line, UNEXPECTED_SHAPE, error)
            return None

    def take_notes_of(self, later: Sink) -> None:
        """Add the `state` and the finalisers of the sink of the next records."""
        self.finalisers |= later.finalisers
        for key, value in later.state.items():
            if isinstance(value, list):
                self.state.setdefault(key, []).extend(value)
            else:
                self.state[key] = value

    def assemble(self) -> list[Dataset]:
        """Return the datasets that together hold the rows, and drop the rows."""
        self._encode_rows()
        parts = []
        for row_type in list(self._encoded):
            frame = rows.decode_frame(b"".join(self._encoded.pop(row_type)), row_type)
            parts.append(_BUILDERS[row_type](frame, self.ledger))
        return parts

    def _encode_rows(self) -> None:
        for row_type, unencoded in self._unencoded.items():
            self._encoded[row_type].append(rows.encode_rows(unencoded))
        self._unencoded.clear()
