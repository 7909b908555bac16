"""Reading a JSON file of any format that we know, or of flat records."""

from collections import Counter
from typing import Any

import msgspec

from groundswell.graph.dataset import Dataset
from groundswell.graph.errors import UnknownFormatError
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
from groundswell.loaders.json_records import json_records, salvage
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.sink import Format, Sink
from groundswell.loaders.sources import Source
from groundswell.loaders.tables.frames import RawTableBuilder
from groundswell.loaders.tables.load import load_table

FORMATS: tuple[Format, ...] = tuple(
    each
    for module in (zeeschuimer, twitter_archive, snscrape, twitter_v2, twitter_v1, bluesky, mastodon, petition_sites)
    for each in module.FORMATS
)
# Keys under which APIs and scripts wrap their records.
_ENVELOPES = (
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
_SINGLE = ("data", "thread")


def read_json(source: Source, head: str, ledger: Ledger) -> list[Dataset]:
    reader = _Reader(Sink(source, ledger))
    with source.open_text(ledger.options.encoding) as stream:
        for line, text in json_records(stream, head, ledger):
            reader.sink.line = line
            reader.read(text)
    return reader.finish()


class _Reader:
    def __init__(self, sink: Sink) -> None:
        self.sink = sink
        self.ledger = sink.ledger
        self._usual: Format | None = None
        self._seen: Counter[str] = Counter()
        self._flat = RawTableBuilder()

    def read(self, text: str | bytes) -> None:
        if self._usual and self._usual.quick_decoder:
            try:
                record = self._usual.quick_decoder.decode(text)
            except (msgspec.DecodeError, msgspec.ValidationError):
                pass
            else:
                self._read_as(self._usual, record)
                return
        try:
            values = [msgspec.json.decode(text)]
        except (msgspec.DecodeError, msgspec.ValidationError):
            try:
                values = [
                    msgspec.json.decode(piece) for piece in salvage(text if isinstance(text, str) else text.decode())
                ]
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
        elif found := next((each for each in FORMATS if each.recognises(value)), None):
            try:
                record = found.decoder.decode(msgspec.json.encode(value))
            except msgspec.ValidationError as error:
                self._reject("the record has an unexpected shape", error)
            else:
                self._usual = found if found.quick_shape and not (self._usual and "delete" in value) else self._usual
                self._read_as(found, record)
        elif wrapped := _wrapped(value):
            self._read_value(wrapped)
        else:
            self.ledger.records += 1
            self._flat.add(self.sink.line, value)

    def _read_as(self, found: Format, record: Any) -> None:
        self.ledger.records += 1
        self._seen[found.name] += 1
        try:
            found.read(record, self.sink)
        except (msgspec.DecodeError, msgspec.ValidationError) as error:
            self.ledger.reject(self.sink.line, "the record has an unexpected shape", error)

    def _reject(self, reason: str, detail: object = None) -> None:
        self.ledger.records += 1
        self.ledger.reject(self.sink.line, reason, detail)

    def finish(self) -> list[Dataset]:
        parts = self.sink.finish()
        if self._flat.lines:
            try:
                parts += load_table(self._flat.build(), self.sink.source.base_name, self.ledger)
                self._seen[f"JSON records of {self.ledger.format}"] = len(self._flat.lines)
            except UnknownFormatError:
                if not self._seen:
                    raise
                for line in self._flat.lines:
                    self.ledger.reject(line, "the record is of no kind that Groundswell reads")
        self.ledger.format = " and ".join(name for name, _ in self._seen.most_common())
        return parts


def _wrapped(record: dict[str, Any]) -> list[Any]:
    """The records inside an envelope. A post has lists too, but it also has text of its own."""
    if record.keys() & {"text", "full_text", "title", "content", "screen_name"} and "orderedItems" not in record:
        return []
    inside = [record[key] for key in _ENVELOPES if isinstance(record.get(key), list | dict if key in _SINGLE else list)]
    return [value for value in inside if value and isinstance(value[0] if isinstance(value, list) else value, dict)]
