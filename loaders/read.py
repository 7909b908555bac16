"""Reading any file or data frame that Groundswell knows. A file's format is recognised by its content."""

import codecs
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
from typing import IO, Any, NamedTuple

import polars as pl

from groundswell.graph.dataset import Dataset
from groundswell.graph.errors import InputError, UnknownFormatError, UsageError
from groundswell.graph.merge.compacting import compact
from groundswell.loaders import limits
from groundswell.loaders.formats.graph_files import detect_graph_format, read_graph_file
from groundswell.loaders.json_records import looks_like_json
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.read_json import CHARACTERS_PER_CHUNK, read_json
from groundswell.loaders.sources import ZIP_MAGIC, Source
from groundswell.loaders.tables.delimited import read_delimited
from groundswell.loaders.tables.frames import RawTable, table_from_frame, table_from_polars
from groundswell.loaders.tables.load import load_table, make_unknown_format_error
from groundswell.loaders.tables.workbook import read_workbook

HEAD_BYTES = 1 << 18  # how much of a file is looked at to recognise it
FRAME_NAME = "data frame"
PARQUET_MAGIC = b"PAR1"
# xlsx and ods files are zips, and the old xls is an OLE file. Any other zip has been unpacked by now.
WORKBOOK_MAGIC = (ZIP_MAGIC, b"\xd0\xcf\x11\xe0")
_UTF16_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# Words in a file's name that can settle what its rows are.
_FILE_NAME_HINTS = ("follow", "share")


@dataclass(frozen=True)
class Reading:
    """The result of reading one file or frame.

    Attributes:
        rows: Its content, not yet merged.
        ledger: What it held, and what was left out.
    """

    rows: Dataset
    ledger: Ledger


class Hashes(NamedTuple):
    """What a repeated load is recognised by.

    Attributes:
        content: The hash of the content.
        digest: The hash of the content together with all that decides how it is read.
    """

    content: str
    digest: str


def hash_source(source: Source, options: LoadOptions) -> Hashes:
    """Hash a file. How it is read depends on the options, and on hints in its name."""
    content = source.hash_content()
    hints = [word for word in _FILE_NAME_HINTS if word in source.base_name.lower()]
    return Hashes(content, _hash_text(f"{content} {hints} {options.meaning()}"))


def hash_frame(frame: Any, options: LoadOptions) -> Hashes:
    """Hash a pandas or polars frame, which is read with these options."""
    table = _convert_frame(frame)
    content = f"{table.header} {table.cells.write_csv()}"
    return Hashes(_hash_text(content), _hash_text(f"{content} {options.meaning()}"))


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def read_source(source: Source, options: LoadOptions, clashing_ids: dict[str, pl.Series] | None = None) -> Reading:
    """Read one file, whatever its format.

    Args:
        source: The file.
        options: How to read it.
        clashing_ids: By table, the ids whose rows are rejected.

    Raises:
        UnknownFormatError: If it is empty, or of no known format.
        InputError: If it is damaged, or none of its records can be read.
    """
    ledger = Ledger(source.name, options, clashing_ids or {})
    with explain_read_errors(source, ledger), _tune_interpreter_for_parsing():
        rows = _read_any_format(source, ledger)
        _refuse_if_nothing_was_read(rows, ledger)
    return Reading(rows, ledger)


def read_frame(frame: Any, options: LoadOptions, clashing_ids: dict[str, pl.Series] | None = None) -> Reading:
    """Read a data frame as if it were a table in a file.

    Args:
        frame: A pandas or polars frame.
        options: How to read it.
        clashing_ids: By table, the ids whose rows are rejected.
    """
    ledger = Ledger(FRAME_NAME, options, clashing_ids or {})
    rows = _load_whole_table(_convert_frame(frame), FRAME_NAME, FRAME_NAME, ledger)
    _refuse_if_nothing_was_read(rows, ledger)
    return Reading(rows, ledger)


def is_read_in_chunks(source: Source, options: LoadOptions) -> bool:
    """Say whether a file is large JSON, whose chunks can go to different workers."""
    if source.size < CHARACTERS_PER_CHUNK:
        return False
    with explain_read_errors(source, Ledger(source.name, options)), source.open() as stream:
        return looks_like_json(_read_head(stream).decode(options.encoding, errors="replace"))


def _convert_frame(frame: Any) -> RawTable:
    if not hasattr(frame, "columns"):
        raise UsageError(f"Expected a path or a data frame, not {type(frame).__name__}.")
    return table_from_frame(frame)


def read_parquet_table(source: Source, ledger: Ledger) -> RawTable:
    """Read a Parquet file's cells as text."""
    try:
        with source.open() as stream:
            return table_from_polars(pl.read_parquet(io.BytesIO(stream.read())))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise ledger.error("the Parquet file is damaged or cut short.") from error


@contextmanager
def explain_read_errors(source: Source, ledger: Ledger) -> Iterator[None]:
    """Turn errors of encoding, nesting, decompression and the file system into an `InputError` that names the file."""
    try:
        yield
    except UnicodeError as error:
        is_utf16 = source.read_magic().startswith(_UTF16_BOMS)
        fix = "--encoding utf-16" if is_utf16 else "its encoding, such as --encoding cp1252"
        encoding = ledger.options.encoding.removesuffix("-sig")
        raise ledger.error(f"this is not {encoding} text. Save it as UTF-8, or give {fix}.") from error
    except RecursionError:
        raise ledger.error(f"a record is nested more than {limits.NESTING} levels deep.") from None
    except (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise ledger.error("the compressed file is damaged or cut short.") from error
    except NotImplementedError as error:
        raise ledger.error("the file is damaged, or its compression is not supported. Try unpacking it.") from error
    except OSError as error:
        raise ledger.error(f"{error.strerror or 'the compressed file is damaged'}.") from error


@contextmanager
def _tune_interpreter_for_parsing() -> Iterator[None]:
    """Turn off the garbage collector, and switch between threads more often.

    Parsing makes millions of lists and no cycles, and looking for cycles would take a fifth of its time.
    The thread that assembles tables needs the GIL often and briefly, so it should not have to wait long.
    """
    gc_was_enabled = gc.isenabled()
    switch_interval = sys.getswitchinterval()
    gc.disable()
    sys.setswitchinterval(1e-4)
    try:
        yield
    finally:
        sys.setswitchinterval(switch_interval)
        if gc_was_enabled:
            gc.enable()


def _read_any_format(source: Source, ledger: Ledger) -> Dataset:
    magic = source.read_magic()
    if magic.startswith(WORKBOOK_MAGIC):
        return compact(read_workbook(source, ledger))
    if magic.startswith(PARQUET_MAGIC):
        return _load_whole_table(read_parquet_table(source, ledger), source.base_name, "Parquet table", ledger)

    encoding = ledger.options.encoding
    with source.open() as stream:
        head_bytes = _read_head(stream)
    if _looks_binary(head_bytes, encoding):
        raise make_unknown_format_error(ledger, [])
    head = io.TextIOWrapper(io.BytesIO(head_bytes), encoding=encoding, errors="replace").read()
    if not head.strip():
        raise UnknownFormatError(f"{source.name} is empty.")
    if looks_like_json(head):
        return read_json(source, head, ledger)
    if graph_format := detect_graph_format(head):
        return compact(read_graph_file(source, graph_format, ledger))
    if head_bytes.startswith(_UTF16_BOMS) and head.startswith("\N{REPLACEMENT CHARACTER}"):
        raise UnicodeError  # which `explain_read_errors` turns into advice
    return compact(read_delimited(source, head, ledger))


def _read_head(stream: IO[bytes]) -> bytes:
    """Read the first bytes, even of a compressed file that is cut short within them."""
    head = b""
    with suppress(EOFError):
        while len(head) < HEAD_BYTES and (chunk := stream.read1(HEAD_BYTES)):  # type: ignore[attr-defined]
            head += chunk
    return head


def _looks_binary(head: bytes, encoding: str) -> bool:
    """Tell whether a NUL comes early in the first line of a file that is not UTF-16."""
    if head.startswith(_UTF16_BOMS) or "16" in encoding:
        return False
    first_line, _, _ = head[:512].partition(b"\n")
    return b"\x00" in first_line


def _load_whole_table(table: RawTable, file_name: str, format_name: str, ledger: Ledger) -> Dataset:
    """Load a table in which every row is a record."""
    ledger.records = table.cells.height
    parts = load_table(table, file_name, ledger)
    ledger.format = f"{format_name} of {ledger.format}"
    return compact(parts)


def _refuse_if_nothing_was_read(rows: Dataset, ledger: Ledger) -> None:
    """Raise an error if no record of a file was kept, unless all were skipped without a fault."""
    if rows.rows and len(ledger.left_out) < ledger.records:
        return
    if ledger.first_fault:
        raise InputError(f"No record could be read. {ledger.first_fault}")
    if not ledger.left_out:
        raise UnknownFormatError(f"{ledger.file} has no records.")
