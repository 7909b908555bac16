"""The records of a JSON file, one at a time: lines, one array, or documents one after another."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

import msgspec

from groundswell.loaders import limits
from groundswell.loaders.ledger import Ledger

CUT_SHORT = "the file ends in the middle of a record"
_CHUNK = 1 << 20
_BETWEEN = re.compile(r"[\s,\[\];\ufeff\x1e]*")
# Twitter's archives are JavaScript that assigns one array.
ASSIGNMENT = re.compile(r"\s*(?:window\.YTD|Grailbird\.data)\.[\w.]+\s*=\s*")
_LENIENT = json.JSONDecoder(strict=False)


def looks_like_json(head: str) -> bool:
    if ASSIGNMENT.match(head) or re.match(r'\s*(\[\s*(\{|\]|\[|$)|\{\s*["}])', head):
        return True
    # A stream can start with a torn record or a log line.
    return sum(line.startswith('{"') and line.rstrip().endswith("}") for line in head.split("\n")[:4]) > 1


def json_records(stream: IO[str], head: str, ledger: Ledger) -> Iterator[tuple[int, str | bytes]]:
    """Each record's line and JSON text. A line isn't checked here, so that it is parsed only once."""
    spread = ASSIGNMENT.match(head) or re.match(r"\s*(\[|\{\s*\n|\{[^\n]*[,\[{]\s*\n\s*[\"\[]|\{[^\n]*\[\s*\n)", head)
    return _documents(stream, ledger) if spread else _lines(stream, ledger)


def salvage(line: str) -> list[bytes]:
    """The records in a line that the strict parser refused: several run together, NaN, or half an emoji."""
    records, position = [], 0
    while (position := _skip(line, position)) < len(line):
        value, position = _LENIENT.raw_decode(line, position)
        records.append(_encoded(value))
    return records


def _lines(stream: IO[str], ledger: Ledger) -> Iterator[tuple[int, str]]:
    number = 0
    while line := _read(stream.readline, limits.RECORD_CHARACTERS, ledger, number + 1):
        number += 1
        if len(line) >= limits.RECORD_CHARACTERS:
            raise _too_large(ledger, number)
        if not line.isspace():
            yield number, line


def _documents(stream: IO[str], ledger: Ledger) -> Iterator[tuple[int, bytes]]:
    buffer = _read(stream.read, _CHUNK, ledger, 1)
    position = assignment.end() if (assignment := ASSIGNMENT.match(buffer)) else 0
    line, counted, ended = 1, 0, False
    while True:
        position = _skip(buffer, position)
        line, counted = line + buffer.count("\n", counted, position), position
        try:
            value, position = _LENIENT.raw_decode(buffer, position)
        except json.JSONDecodeError as error:
            if error.pos < len(buffer.rstrip()) - 16 and not error.msg.startswith("Unterminated"):
                raise ledger.error(
                    f"line {line + buffer.count(chr(10), position, error.pos)} is not valid JSON: {error.msg}."
                ) from None
            if ended:
                if position < len(buffer):
                    ledger.records += 1
                    ledger.reject(line, CUT_SHORT)
                return
            if len(buffer) - position >= limits.RECORD_CHARACTERS:
                raise _too_large(ledger, line) from None
            # Doubling keeps the work of parsing a large document again linear.
            more = _read(stream.read, max(_CHUNK, len(buffer) - position), ledger, line)
            buffer, position, counted, ended = buffer[position:] + more, 0, 0, not more
        else:
            yield line, _encoded(value)


def _read(read: Any, size: int, ledger: Ledger, line: int) -> str:
    """More text; none where a compressed stream or a character was cut short."""
    try:
        return read(size)
    except (EOFError, UnicodeDecodeError) as error:
        if isinstance(error, UnicodeDecodeError) and error.reason != "unexpected end of data":
            raise
        ledger.records += 1
        ledger.reject(line, CUT_SHORT)
        return ""


def _skip(text: str, position: int) -> int:
    between = _BETWEEN.match(text, position)
    return between.end() if between else position


def _encoded(value: Any) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        # Twitter cut text by UTF-16 units, which can leave half an emoji.
        return msgspec.json.encode(json.loads(json.dumps(value, ensure_ascii=False).encode(errors="ignore")))


def _too_large(ledger: Ledger, line: int) -> Exception:
    return ledger.error(
        f"the record on line {line} is over {limits.RECORD_CHARACTERS >> 20} MB. Save it as JSON Lines."
    )
