"""Where JSON formats put their rows, and how a format is declared."""

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
import polars as pl

from groundswell.graph.dataset import Dataset
from groundswell.graph.merge import merge
from groundswell.loaders import rows
from groundswell.loaders.assembly import people, petitions, posts
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.sources import Source

# Rows are encoded while they are still in the processor's cache, and assembled many at a time.
_ROWS_PER_ENCODING, _ROWS_PER_BATCH = 500, 80_000
_ROWS_BEFORE_MERGING = 8_000_000
_BUILDERS: dict[type[rows.Row], Callable[[pl.DataFrame, Ledger], Dataset]] = {
    rows.PostRow: posts.build_posts,
    rows.UserRow: people.build_profiles,
    rows.EdgeRow: people.build_follows,
    rows.DeletionRow: people.build_deletions,
    rows.PetitionRow: petitions.build_petitions,
    rows.SignatureRow: petitions.build_signatures,
    rows.UpdateRow: petitions.build_updates,
}


class Record(msgspec.Struct, gc=False):
    """The base of the shapes that formats decode. Fields that a shape doesn't name are skipped unparsed."""


class Sink:
    """Turns rows into datasets a batch at a time, so that memory follows the tables kept and not the raw file."""

    def __init__(self, source: Source, ledger: Ledger) -> None:
        self.source = source
        self.ledger = ledger
        self.line = 0
        # What a format must remember from one record of the file to the next.
        self.memory: dict[Any, Any] = {}
        self.at_end: dict[str, Callable[[Sink], None]] = {}
        self._rows: defaultdict[type[rows.Row], list[rows.Row]] = defaultdict(list)
        self._encoded: defaultdict[type[rows.Row], list[bytes]] = defaultdict(list)
        self._waiting = 0
        self._parts: list[Dataset] = []
        self._assembling: Future[None] | None = None
        self._merge_at = _ROWS_BEFORE_MERGING

    def add(self, row: rows.Row) -> None:
        row.line = row.line or self.line
        self._rows[type(row)].append(row)
        self._waiting += 1
        if self._waiting % _ROWS_PER_ENCODING == 0:
            self._encode()
            if self._waiting >= _ROWS_PER_BATCH:
                self._flush()

    def skip(self, reason: str) -> None:
        self.ledger.skip(self.line, reason)

    def decode(self, decoder: msgspec.json.Decoder[Any], raw: msgspec.Raw) -> Any:
        """One element of a page. None, and a reject, if it has the wrong shape; the rest of the page is kept."""
        try:
            return decoder.decode(raw)
        except msgspec.ValidationError as error:
            self.ledger.reject(self.line, "the record has an unexpected shape", error)
            return None

    def finish(self) -> list[Dataset]:
        for finish in self.at_end.values():
            finish(self)
        self._flush()
        self._wait()
        return self._parts

    def _encode(self) -> None:
        for kind, batch in self._rows.items():
            self._encoded[kind].append(rows.encoded(batch))
        self._rows.clear()

    def _flush(self) -> None:
        """Hand the rows to a second thread. Its work is in polars, so the next records are parsed meanwhile."""
        self._encode()
        batches = {kind: b"".join(pieces) for kind, pieces in self._encoded.items()}
        self._encoded.clear()
        self._waiting = 0
        self._wait()
        helper = ThreadPoolExecutor(1)
        self._assembling = helper.submit(self._assemble, batches)
        helper.shutdown(wait=False)

    def _wait(self) -> None:
        if self._assembling:
            self._assembling.result()

    def _assemble(self, batches: dict[type[rows.Row], bytes]) -> None:
        self._parts += [_BUILDERS[kind](rows.to_frame(lines, kind), self.ledger) for kind, lines in batches.items()]
        if sum(part.rows for part in self._parts) > self._merge_at:
            self._parts = [merge(*self._parts).dataset]
            self._merge_at += 2 * self._parts[0].rows


@dataclass(frozen=True)
class Format:
    name: str
    recognises: Callable[[dict[str, Any]], object]
    shape: type
    read: Callable[[Any, Sink], object]
    # A stricter shape that no other format's record fits. A record that fits it needs no `recognises`, so is parsed
    # once.
    quick_shape: type | None = None

    @cached_property
    def decoder(self) -> msgspec.json.Decoder[Any]:
        return msgspec.json.Decoder(self.shape)

    @cached_property
    def quick_decoder(self) -> msgspec.json.Decoder[Any] | None:
        return msgspec.json.Decoder(self.quick_shape) if self.quick_shape else None


def listed(value: list[Any] | Any) -> list[Any]:
    """A field that should be a list. R writes an empty list as `{}`."""
    return value if type(value) is list else []
