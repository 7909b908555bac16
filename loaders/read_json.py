"""Reading a JSON file of any known format, or of flat records that are read as a table.

The records are read in chunks, each apart from the others, so that a large file's can go to threads or to a cluster.
"""

import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, count
from typing import Any, NamedTuple

from groundswell.graph.dataset import Dataset
from groundswell.graph.errors import UnknownFormatError
from groundswell.graph.merge.buckets import encode_buckets
from groundswell.graph.merge.compacting import compact, compact_buckets
from groundswell.graph.parallel import map_on_workers
from groundswell.loaders.json_records import split_records
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.record_reader import RecordReader
from groundswell.loaders.sink import MOST_PARTS, Sink
from groundswell.loaders.sources import Source
from groundswell.loaders.tables.frames import RawTableBuilder
from groundswell.loaders.tables.load import load_table

CHARACTERS_PER_CHUNK = 24 << 20
# While one thread decodes records in Python, the other assembles tables in polars.
_THREADS = 2
# Two threads that both run Python only slow each other down.
_python_turn = threading.Lock()


class _Chunk(NamedTuple):
    """Consecutive records, each with its line. `is_whole` says that they are all of the file's."""

    number: int
    records: list[tuple[int, str | bytes]]
    is_whole: bool


class _ChunkReading(NamedTuple):
    """What a chunk held, apart from the rows that were assembled. `sink` has its ledger, and its formats' notes."""

    sink: Sink
    records_by_format: Counter[str]
    flat_records: list[tuple[int, dict[str, Any]]]


def read_json(source: Source, head: str, ledger: Ledger) -> Dataset:
    """Read a JSON file. Each record's format is recognised separately, so a file can mix formats.

    Args:
        source: The file.
        head: Its first characters.
        ledger: Holds the load's options, and receives the formats found and the records left out.

    Returns:
        What the file holds, not yet merged.
    """
    file = _FileReading(source, ledger)
    with source.open_text(ledger.options.encoding) as stream:
        chunks = _split_into_chunks(split_records(stream, head, file.ending))
        first = next(chunks)
        if not first.is_whole:
            return compact_buckets(file.divide(chain([first], chunks)))
    reading, parts = _read_chunk(source.account, ledger, first)
    file.absorb(reading)
    return compact(parts + file.finish())


class _FileReading:
    """Puts together what a file's chunks held.

    Attributes:
        ending: The ledger for a last record that is cut short.
    """

    def __init__(self, source: Source, ledger: Ledger) -> None:
        self.ending = ledger.start_part()
        self._source = source
        self._ledger = ledger
        self._sink = Sink(source.account, ledger)
        self._records_by_format: Counter[str] = Counter()
        self._flat_records = RawTableBuilder()

    def divide(self, chunks: Iterable[_Chunk]) -> Iterator[list[bytes]]:
        """Read all the chunks, and yield the buckets of each one's rows, and then of those that came last."""
        account = self._source.account.copy_into_memory() if self._source.account else None
        read = partial(_read_into_buckets, account, self._ledger.start_part())
        next_part = 0
        for reading, buckets in map_on_workers(read, chunks, threads=_THREADS):
            self.absorb(reading)
            next_part += MOST_PARTS
            yield buckets
        yield encode_buckets(self.finish(), next_part)

    def absorb(self, reading: _ChunkReading) -> None:
        """Add what the next chunk held."""
        self._ledger.absorb(reading.sink.ledger)
        self._sink.take_notes_of(reading.sink)
        self._records_by_format.update(reading.records_by_format)
        for line, record in reading.flat_records:
            self._flat_records.add(line, record)

    def finish(self) -> list[Dataset]:
        """Name the file's formats in the ledger, and return the datasets of the rows that had to wait for its end."""
        self._ledger.absorb(self.ending)
        for finaliser in self._sink.finalisers.values():
            finaliser(self._sink)
        parts = self._sink.assemble()
        if self._flat_records.lines:
            parts += self._load_flat_records()
        self._ledger.format = " and ".join(name for name, _ in self._records_by_format.most_common())
        return parts

    def _load_flat_records(self) -> list[Dataset]:
        """Load the flat records as a table. Unknown columns are an error only if the file holds nothing else."""
        try:
            parts = load_table(self._flat_records.build(), self._source.base_name, self._ledger)
        except UnknownFormatError:
            if not self._records_by_format:
                raise
            for line in self._flat_records.lines:
                self._ledger.reject(line, "the record is of no kind that Groundswell reads")
            return []
        self._records_by_format[f"JSON records of {self._ledger.format}"] = len(self._flat_records.lines)
        return parts


def _split_into_chunks(records: Iterator[tuple[int, str | bytes]]) -> Iterator[_Chunk]:
    for number in count():
        taken = []
        size = 0
        with _python_turn:
            for record in records:
                taken.append(record)
                size += len(record[1])
                if size >= CHARACTERS_PER_CHUNK:
                    break
        is_last = size < CHARACTERS_PER_CHUNK
        yield _Chunk(number, taken, is_whole=is_last and number == 0)
        if is_last:
            return


def _read_chunk(account: Source | None, ledger: Ledger, chunk: _Chunk) -> tuple[_ChunkReading, list[Dataset]]:
    sink = Sink(account, ledger.start_part())
    reader = RecordReader(sink)
    with _python_turn:
        for line, text in chunk.records:
            sink.line = line
            reader.read(text)
    return _ChunkReading(sink, reader.records_by_format, reader.flat_records), sink.assemble()


def _read_into_buckets(account: Source | None, ledger: Ledger, chunk: _Chunk) -> tuple[_ChunkReading, list[bytes]]:
    reading, parts = _read_chunk(account, ledger, chunk)
    return reading, encode_buckets(parts, chunk.number * MOST_PARTS)
