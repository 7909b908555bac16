"""Splitting a JSON file into records: JSON Lines, one array, or documents one after another."""

import json
import re
from collections.abc import Callable, Iterator
from typing import IO, Any

import msgspec

from groundswell.loaders import limits
from groundswell.loaders.ledger import Ledger

CUT_SHORT = "the file ends in the middle of a record"
_CHUNK_CHARACTERS = 1 << 20
# A parse error this near the end of the buffer may only be a token that the chunk's end has cut in two.
_PARTIAL_TOKEN_CHARACTERS = 16
# What can stand between records. It includes brackets, so an array is read as its elements.
_SEPARATORS = re.compile(r"[\s,\[\];\ufeff\x1e]*")
# Twitter's archives are JavaScript that assigns one array.
_ARCHIVE_PREFIX = re.compile(r"\s*(?:window\.YTD|Grailbird\.data)\.[\w.]+\s*=\s*")
_JSON_START = re.compile(
    r"""\s*(
        \[\s*(\{|\]|\[|$)  # an array that is empty, or holds objects or arrays
        | \{\s*["}]        # an object
    )""",
    re.VERBOSE,
)
_MULTILINE_START = re.compile(
    r"""\s*(
        \[                               # an array
        | \{\s*\n                        # an indented object
        | \{[^\n]*[,\[{]\s*\n\s*["\[]    # an object that goes on in the next line
        | \{[^\n]*\[\s*\n                # an object whose first line opens an array
    )""",
    re.VERBOSE,
)
_LENIENT_DECODER = json.JSONDecoder(strict=False)


def looks_like_json(head: str) -> bool:
    """Return whether a file that starts with the text `head` holds JSON records."""
    if _ARCHIVE_PREFIX.match(head) or _JSON_START.match(head):
        return True
    # A stream can start with a torn record or a log line.
    first_lines = head.split("\n")[:4]
    return sum(line.startswith('{"') and line.rstrip().endswith("}") for line in first_lines) > 1


def split_records(stream: IO[str], head: str, ledger: Ledger) -> Iterator[tuple[int, str | bytes]]:
    """Split a JSON file into records, without holding all of it in memory.

    Args:
        stream: The file, at its start.
        head: The file's first characters, which show whether it has one record to a line.
        ledger: Where a last record that is cut short is rejected.

    Returns:
        Each record's line number and JSON text. Lines of JSON Lines aren't checked, so that they are parsed only once.
    """
    if _ARCHIVE_PREFIX.match(head) or _MULTILINE_START.match(head):
        return _split_documents(stream, ledger)
    return _split_lines(stream, ledger)


def salvage_records(line: str) -> list[bytes]:
    """Recover the records in a line that the strict parser refused.

    Args:
        line: Text that may hold several records run together, NaN, or half an emoji.

    Returns:
        Each record as strict JSON.

    Raises:
        ValueError: The line isn't JSON even by the lenient rules.
    """
    records = []
    position = _skip_separators(line, 0)
    while position < len(line):
        value, end = _LENIENT_DECODER.raw_decode(line, position)
        records.append(_encode_strictly(value))
        position = _skip_separators(line, end)
    return records


def _split_lines(stream: IO[str], ledger: Ledger) -> Iterator[tuple[int, str]]:
    number = 0
    while line := _read_more(stream.readline, limits.RECORD_CHARACTERS, ledger, number + 1):
        number += 1
        if len(line) >= limits.RECORD_CHARACTERS:
            raise _build_size_error(ledger, number)
        if not line.isspace():
            yield number, line


def _split_documents(stream: IO[str], ledger: Ledger) -> Iterator[tuple[int, bytes]]:
    """Parse one value after another from a buffer, and refill the buffer when a value runs past its end."""
    buffer = _read_more(stream.read, _CHUNK_CHARACTERS, ledger, 1)
    prefix = _ARCHIVE_PREFIX.match(buffer)
    position = prefix.end() if prefix else 0
    line = 1
    lines_counted_to = 0
    at_end_of_file = False
    while True:
        position = _skip_separators(buffer, position)
        line += buffer.count("\n", lines_counted_to, position)
        lines_counted_to = position
        try:
            value, position = _LENIENT_DECODER.raw_decode(buffer, position)
        except json.JSONDecodeError as error:
            if not _may_be_incomplete(error, buffer):
                faulty_line = line + buffer.count("\n", position, error.pos)
                raise ledger.error(f"line {faulty_line} is not valid JSON: {error.msg}.") from None
            if at_end_of_file:
                if position < len(buffer):
                    _reject_cut_record(ledger, line)
                return
            unparsed = len(buffer) - position
            if unparsed >= limits.RECORD_CHARACTERS:
                raise _build_size_error(ledger, line) from None
            # Doubling keeps the work of parsing a large document again linear.
            more = _read_more(stream.read, max(_CHUNK_CHARACTERS, unparsed), ledger, line)
            buffer = buffer[position:] + more
            position = 0
            lines_counted_to = 0
            at_end_of_file = not more
        else:
            yield line, _encode_strictly(value)


def _may_be_incomplete(error: json.JSONDecodeError, buffer: str) -> bool:
    """Return whether more text could cure a parse error."""
    return error.pos >= len(buffer.rstrip()) - _PARTIAL_TOKEN_CHARACTERS or error.msg.startswith("Unterminated")


def _read_more(read: Callable[[int], str], size: int, ledger: Ledger, line: int) -> str:
    """Call `read`. If a compressed stream or a character is cut short, reject the record and return no text."""
    try:
        return read(size)
    except (EOFError, UnicodeDecodeError) as error:
        if isinstance(error, UnicodeDecodeError) and error.reason != "unexpected end of data":
            raise
        _reject_cut_record(ledger, line)
        return ""


def _reject_cut_record(ledger: Ledger, line: int) -> None:
    ledger.records += 1
    ledger.reject(line, CUT_SHORT)


def _skip_separators(text: str, position: int) -> int:
    separators = _SEPARATORS.match(text, position)
    return separators.end() if separators else position


def _encode_strictly(value: Any) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        # Twitter cut text by UTF-16 units, which can leave half an emoji.
        without_surrogates = json.dumps(value, ensure_ascii=False).encode(errors="ignore")
        return msgspec.json.encode(json.loads(without_surrogates))


def _build_size_error(ledger: Ledger, line: int) -> Exception:
    megabytes = limits.RECORD_CHARACTERS >> 20
    return ledger.error(f"the record on line {line} is over {megabytes} MB. Save it as JSON Lines.")
