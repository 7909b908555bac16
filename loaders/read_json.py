"""Reading a JSON file of any known format, or of flat records that are read as a table."""

from collections import Counter
from typing import Any

import msgspec

from groundswell.graph.dataset import Dataset
from groundswell.graph.errors import UnknownFormatError
from groundswell.graph.merge.compacting import Compactor
from groundswell.loaders.formats import (
    bluesky,
    mastodon,
    petition_sites,
    snscrape,
    twitter_archive,
    twitter_v1,
    twitter_v2,
    zeeschuimer,
)
from groundswell.loaders.formats.base import Format
from groundswell.loaders.json_records import salvage_records, split_records
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.sink import UNEXPECTED_SHAPE, Sink
from groundswell.loaders.sources import Source
from groundswell.loaders.tables.frames import RawTableBuilder
from groundswell.loaders.tables.load import load_table

# The first format that matches a record reads it, so the more specific ones come first.
FORMATS: tuple[Format, ...] = (
    *zeeschuimer.FORMATS,
    *twitter_archive.FORMATS,
    *snscrape.FORMATS,
    *twitter_v2.FORMATS,
    *twitter_v1.FORMATS,
    *bluesky.FORMATS,
    *mastodon.FORMATS,
    *petition_sites.FORMATS,
)
# Keys under which APIs and scripts wrap their records.
_ENVELOPE_KEYS = (
    "statuses",
    "orderedItems",
    "feed",
    "posts",
    "thread",
    "results",
    "items",
    "data",
    "tweets",
    "users",
    "petitions",
    "signatures",
    "records",
    "rows",
    "edges",
    "links",
    "ancestors",
    "descendants",
)
# The envelope keys that can hold one record as well as a list.
_SINGLE_RECORD_KEYS = ("data", "thread")
# An object with one of these keys is a record itself, whatever lists it holds.
_CONTENT_KEYS = {"text", "full_text", "title", "content", "screen_name"}


def read_json(source: Source, head: str, ledger: Ledger) -> Dataset:
    """Read a JSON file. Each record's format is recognised separately, so a file can mix formats.

    Args:
        source: The file.
        head: Its first characters.
        ledger: Holds the load's options, and receives the formats found and the records left out.

    Returns:
        What the file holds, not yet merged.
    """
    compactor = Compactor()
    reader = _RecordReader(Sink(source, ledger, compactor.add))
    with source.open_text(ledger.options.encoding) as stream:
        for line, text in split_records(stream, head, ledger):
            reader.sink.line = line
            reader.read(text)
    for part in reader.finish():
        compactor.add(part)
    return compactor.finish()


class _RecordReader:
    """Passes each record of a file to its format, and keeps those of no known format as the rows of a table."""

    def __init__(self, sink: Sink) -> None:
        self.sink = sink
        self.ledger = sink.ledger
        # The format whose fast decoder is tried first: most files hold only one kind of record.
        self._expected_format: Format | None = None
        self._records_by_format: Counter[str] = Counter()
        self._flat_records = RawTableBuilder()

    def read(self, text: str | bytes) -> None:
        """Read the JSON text of one record."""
        expected = self._expected_format
        if expected and expected.fast_decoder:
            try:
                record = expected.fast_decoder.decode(text)
            except msgspec.DecodeError, msgspec.ValidationError:
                pass
            else:
                self._read_as(expected, record)
                return
        try:
            values = _parse_leniently(text)
        except ValueError:
            self._reject("not valid JSON")
            return
        for value in values:
            self._read_value(value)

    def finish(self) -> list[Dataset]:
        """Name the file's formats in the ledger, and return the datasets of its flat records."""
        self.sink.finish()
        parts = self._load_flat_records() if self._flat_records.lines else []
        self.ledger.format = " and ".join(name for name, _ in self._records_by_format.most_common())
        return parts

    def _read_value(self, value: Any) -> None:
        if isinstance(value, list):
            for element in value:
                self._read_value(element)
        elif not isinstance(value, dict):
            self._reject("not a JSON object")
        elif record_format := _detect_format(value):
            self._decode_and_read(record_format, value)
        elif contents := _unwrap_envelope(value):
            self._read_value(contents)
        else:
            self.ledger.records += 1
            self._flat_records.add(self.sink.line, value)

    def _decode_and_read(self, record_format: Format, value: dict[str, Any]) -> None:
        try:
            record = record_format.decoder.decode(msgspec.json.encode(value))
        except msgspec.ValidationError as error:
            self._reject(UNEXPECTED_SHAPE, error)
            return
        # Deletion notices are scattered among a stream's tweets, and the next record is likely to be a tweet again.
        is_stray_deletion = self._expected_format and "delete" in value
        if record_format.fast_shape and not is_stray_deletion:
            self._expected_format = record_format
        self._read_as(record_format, record)

    def _read_as(self, record_format: Format, record: Any) -> None:
        self.ledger.records += 1
        self._records_by_format[record_format.name] += 1
        try:
            record_format.read(record, self.sink)
        except (msgspec.DecodeError, msgspec.ValidationError) as error:
            self.ledger.reject(self.sink.line, UNEXPECTED_SHAPE, error)

    def _reject(self, reason: str, detail: object = None) -> None:
        """Count a record, and reject it."""
        self.ledger.records += 1
        self.ledger.reject(self.sink.line, reason, detail)

    def _load_flat_records(self) -> list[Dataset]:
        """Load the flat records as a table. Unknown columns are an error only if the file holds nothing else."""
        try:
            parts = load_table(self._flat_records.build(), self.sink.source.base_name, self.ledger)
        except UnknownFormatError:
            if not self._records_by_format:
                raise
            for line in self._flat_records.lines:
                self.ledger.reject(line, "the record is of no kind that Groundswell reads")
            return []
        self._records_by_format[f"JSON records of {self.ledger.format}"] = len(self._flat_records.lines)
        return parts


def _parse_leniently(text: str | bytes) -> list[Any]:
    """Parse the JSON values in a text, or raise ValueError."""
    try:
        return [msgspec.json.decode(text)]
    except msgspec.DecodeError, msgspec.ValidationError:
        line = text if isinstance(text, str) else text.decode()
        return [msgspec.json.decode(record) for record in salvage_records(line)]


def _detect_format(record: dict[str, Any]) -> Format | None:
    return next((candidate for candidate in FORMATS if candidate.matches(record)), None)


def _unwrap_envelope(record: dict[str, Any]) -> list[Any]:
    """Return the records, and lists of records, inside an envelope. Return none if the object isn't an envelope."""
    if record.keys() & _CONTENT_KEYS and "orderedItems" not in record:
        return []
    contents = []
    for key in _ENVELOPE_KEYS:
        value = record.get(key)
        if not value:
            continue
        is_list_of_records = isinstance(value, list) and isinstance(value[0], dict)
        is_single_record = isinstance(value, dict) and key in _SINGLE_RECORD_KEYS
        if is_list_of_records or is_single_record:
            contents.append(value)
    return contents
