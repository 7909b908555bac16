"""Passing each JSON record to the format that knows it."""

from collections import Counter
from typing import Any

import msgspec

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
from groundswell.loaders.json_records import salvage_records
from groundswell.loaders.sink import UNEXPECTED_SHAPE, Sink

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


class RecordReader:
    """Passes records to their formats, and keeps those of no known format, which may be the rows of a table.

    Attributes:
        sink: Where the formats put their rows.
        records_by_format: How many records each format read, by its name.
        flat_records: The line and the content of each other record.
    """

    def __init__(self, sink: Sink) -> None:
        self.sink = sink
        self.ledger = sink.ledger
        self.records_by_format: Counter[str] = Counter()
        self.flat_records: list[tuple[int, dict[str, Any]]] = []
        # The format whose fast decoder is tried first: most files hold only one kind of record.
        self._expected_format: Format | None = None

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
            self.flat_records.append((self.sink.line, value))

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
        self.records_by_format[record_format.name] += 1
        try:
            record_format.read(record, self.sink)
        except (msgspec.DecodeError, msgspec.ValidationError) as error:
            self.ledger.reject(self.sink.line, UNEXPECTED_SHAPE, error)

    def _reject(self, reason: str, detail: object = None) -> None:
        """Count a record, and reject it."""
        self.ledger.records += 1
        self.ledger.reject(self.sink.line, reason, detail)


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
