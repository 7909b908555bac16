"""Where the JSON formats put their rows, which are assembled into datasets in batches."""

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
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
_ROWS_PER_BATCH = 80_000
_BUILDERS: dict[type[rows.Row], Callable[[pl.DataFrame, Ledger], Dataset]] = {
    rows.PostRow: posts.build_posts,
    rows.UserRow: people.build_profiles,
    rows.EdgeRow: people.build_follows,
    rows.DeletionRow: people.build_deletions,
    rows.PetitionRow: petitions.build_petitions,
    rows.SignatureRow: petitions.build_signatures,
    rows.UpdateRow: petitions.build_updates,
}


class Sink:
    """Collects the rows of one file and turns them into datasets.

    It works a batch at a time, so that memory doesn't grow with the file.

    Args:
        source: The file being read.
        ledger: The account of what the file held and what was left out.
        take_part: Is given each dataset. Together they hold the file.

    Attributes:
        line: The line of the record being read.
        state: What a format must remember from one record of the file to the next, under keys of its own.
        finalisers: Functions that add the rows which a format held back until the end of the file, by format.
    """

    def __init__(self, source: Source, ledger: Ledger, take_part: Callable[[Dataset], None]) -> None:
        self._take_part = take_part
        self.source = source
        self.ledger = ledger
        self.line = 0
        self.state: dict[Any, Any] = {}
        self.finalisers: dict[str, Callable[[Sink], None]] = {}
        self._unencoded: defaultdict[type[rows.Row], list[rows.Row]] = defaultdict(list)
        self._encoded: defaultdict[type[rows.Row], list[bytes]] = defaultdict(list)
        self._rows_in_batch = 0
        self._assembly: Future[None] | None = None

    def add(self, row: rows.Row) -> None:
        """Add a row. If it has no line number, it gets that of the record being read."""
        row.line = row.line or self.line
        self._unencoded[type(row)].append(row)
        self._rows_in_batch += 1
        if self._rows_in_batch % _ROWS_PER_ENCODING == 0:
            self._encode_rows()
            if self._rows_in_batch >= _ROWS_PER_BATCH:
                self._submit_batch()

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

    def finish(self) -> None:
        """Assemble the remaining rows."""
        for finaliser in self.finalisers.values():
            finaliser(self)
        self._submit_batch()
        self._wait_for_assembly()

    def _encode_rows(self) -> None:
        for row_type, unencoded in self._unencoded.items():
            self._encoded[row_type].append(rows.encode_rows(unencoded))
        self._unencoded.clear()

    def _submit_batch(self) -> None:
        """Hand the rows to a second thread. Its work is in polars, so the next records are parsed meanwhile."""
        self._encode_rows()
        batch = {row_type: rows.decode_frame(b"".join(pieces), row_type) for row_type, pieces in self._encoded.items()}
        self._encoded.clear()
        self._rows_in_batch = 0
        self._wait_for_assembly()
        executor = ThreadPoolExecutor(1)
        self._assembly = executor.submit(copy_context().run, self._assemble, batch)
        executor.shutdown(wait=False)

    def _wait_for_assembly(self) -> None:
        if self._assembly:
            self._assembly.result()

    def _assemble(self, batch: dict[type[rows.Row], pl.DataFrame]) -> None:
        for row_type, frame in batch.items():
            build = _BUILDERS[row_type]
            self._take_part(build(frame, self.ledger))
