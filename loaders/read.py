"""Reading any file that Groundswell knows, recognised by its content."""

import gc
import hashlib
import io
import lzma
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO, Any

import polars as pl

from groundswell.graph.dataset import Dataset
from groundswell.graph.errors import InputError, UnknownFormatError, UsageError
from groundswell.loaders import limits
from groundswell.loaders.formats.graph_files import detect_graph_format, read_graph_file
from groundswell.loaders.json_records import looks_like_json
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.read_json import read_json
from groundswell.loaders.sources import Source
from groundswell.loaders.tables.delimited import read_delimited
from groundswell.loaders.tables.frames import RawTable, frame_table, pandas_table
from groundswell.loaders.tables.load import load_table, unrecognised
from groundswell.loaders.tables.workbook import read_workbook

HEAD_BYTES = 1 << 18
WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Words in a file's name that can settle what its rows are.
_TELLING_WORDS = ("follow", "share")


@dataclass(frozen=True)
class Reading:
    parts: list[Dataset]
    ledger: Ledger


def hash_source(source: Source, options: LoadOptions) -> str:
    """Equal for files that would load the same."""
    hints = [word for word in _TELLING_WORDS if word in source.base_name.lower()]
    return hashlib.sha256(f"{source.content_hash()} {hints} {options.meaning()}".encode()).hexdigest()


def read_source(source: Source, options: LoadOptions) -> Reading:
    ledger = Ledger(source.name, options)
    with explained(source, ledger), _tuned_for_parsing():
        return _checked(_read(source, ledger), ledger)


@contextmanager
def _tuned_for_parsing() -> Iterator[None]:
    """Parsing makes millions of lists and no cycles; looking for cycles would be a fifth of its time.

    The thread that assembles tables needs the interpreter often and briefly, so it gets its turn sooner.
    """
    was_on, interval = gc.isenabled(), sys.getswitchinterval()
    gc.disable()
    sys.setswitchinterval(1e-4)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
        if was_on:
            gc.enable()


@contextmanager
def explained(source: Source, ledger: Ledger) -> Iterator[None]:
    """Turn the ways in which reading any file can fail into messages."""
    options = ledger.options
    try:
        yield
    except UnicodeError as error:
        fix = (
            "--encoding utf-16"
            if source.head()[:2] in (b"\xff\xfe", b"\xfe\xff")
            else "its encoding, such as --encoding cp1252"
        )
        raise ledger.error(
            f"this is not {options.encoding.removesuffix('-sig')} text. Save it as UTF-8, or give {fix}."
        ) from error
    except RecursionError:
        raise ledger.error(f"a record is nested more than {limits.NESTING} levels deep.") from None
    except (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError) as error:
        raise ledger.error("the compressed file is damaged or cut short.") from error
    except OSError as error:
        raise ledger.error(f"{error.strerror or 'the compressed file is damaged'}.") from error


def read_frame(frame: Any, options: LoadOptions) -> tuple[str, Reading]:
    """A pandas or polars frame's digest and content."""
    if not hasattr(frame, "columns"):
        raise UsageError(f"Expected a path or a data frame, not {type(frame).__name__}.")
    ledger = Ledger("data frame", options)
    table = frame_table(frame) if isinstance(frame, pl.DataFrame) else pandas_table(frame)
    content = f"{table.header} {table.cells.write_csv()} {options.meaning()}"
    return hashlib.sha256(content.encode()).hexdigest(), _checked(_read_table(table, "data frame", ledger), ledger)


def _read_table(table: RawTable, name: str, ledger: Ledger) -> list[Dataset]:
    ledger.records = table.cells.height
    parts = load_table(table, ledger.file.replace("\\", "/").rpartition("/")[2], ledger)
    ledger.format = f"{name} of {ledger.format}"
    return parts


def _read(source: Source, ledger: Ledger) -> list[Dataset]:
    magic = source.head()
    if magic.startswith(WORKBOOK_MAGIC):
        return read_workbook(source, ledger)
    if magic.startswith(b"PAR1"):
        return _read_table(parquet_table(source, ledger), "Parquet table", ledger)
    with source.open() as stream:
        start = _start(stream)
    if (
        b"\x00" in start[:512]
        and b"\n" not in start[: start.index(b"\x00")]
        and not start.startswith((b"\xff\xfe", b"\xfe\xff"))
        and "16" not in ledger.options.encoding
    ):
        raise unrecognised(ledger, [])
    head = io.TextIOWrapper(io.BytesIO(start), encoding=ledger.options.encoding, errors="replace").read()
    if not head.strip():
        raise UnknownFormatError(f"{source.name} is empty.")
    if looks_like_json(head):
        return read_json(source, head, ledger)
    if name := detect_graph_format(head):
        return read_graph_file(source, name, ledger)
    if start.startswith((b"\xff\xfe", b"\xfe\xff")) and head.startswith("\ufffd"):
        raise UnicodeError
    return read_delimited(source, head, ledger)


def _start(stream: IO[bytes]) -> bytes:
    """The first bytes, also of a compressed file that is cut short within them."""
    start = b""
    with suppress(EOFError):
        while len(start) < HEAD_BYTES and (more := stream.read1(HEAD_BYTES)):  # type: ignore[attr-defined]
            start += more
    return start


def parquet_table(source: Source, ledger: Ledger) -> RawTable:
    try:
        with source.open() as stream:
            return frame_table(pl.read_parquet(io.BytesIO(stream.read())))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise ledger.error("the Parquet file is damaged or cut short.") from error


def _checked(parts: list[Dataset], ledger: Ledger) -> Reading:
    """A file of which nothing could be read is an error, not a load of nothing."""
    if not any(part.rows for part in parts) or len(ledger.left_out) >= ledger.records:
        if ledger.first_fault:
            raise InputError(f"No record could be read. {ledger.first_fault}")
        if not ledger.left_out:
            raise UnknownFormatError(f"{ledger.file} has no records.")
    return Reading(parts, ledger)
