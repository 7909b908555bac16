"""Tables in files that are mapped into memory, so that a value is read from disk only when it is used.

A mapped frame works like any other. The system may drop its pages at any time, so it takes no memory from other work.
"""

import mmap
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import pairwise
from pathlib import Path
from typing import IO, Any
from weakref import WeakKeyDictionary

import polars as pl
import pyarrow as pa

# What reading a file that is missing, empty or cut short raises.
UNREADABLE = (OSError, ValueError)
# A table with fewer cells stays in memory.
SPILLED_CELLS = 1_500_000
# A column is copied before it is written if its buffers are this many times the size of its values.
_WASTE_RATIO = 2
_VIEW_BYTES = 16
_TEXT_TYPES = (pl.String, pl.List(pl.String))

_spill_folder: ContextVar[Path | None] = ContextVar("spill_folder", default=None)
# The addresses that each mapping covers.
_mappings: WeakKeyDictionary[mmap.mmap, range] = WeakKeyDictionary()
_mappings_lock = threading.Lock()


@contextmanager
def spill_into(folder: Path) -> Iterator[None]:
    """Make the block's temporary files in a folder. The system's own folder for those may be held in memory."""
    token = _spill_folder.set(folder)
    try:
        yield
    finally:
        _spill_folder.reset(token)


def open_spill_file() -> IO[bytes]:
    """Open a temporary file. It has no name, so nothing is left of it however the program ends."""
    return tempfile.TemporaryFile(dir=_spill_folder.get())


def spill(frame: pl.DataFrame) -> pl.DataFrame:
    """Return an equal frame that, if it is large, is mapped from disk. Columns that are so already aren't written."""
    if frame.height * frame.width < SPILLED_CELLS:
        return frame
    return frame.with_columns(*spill_columns(column for column in frame if not _is_mapped(column)))


def spill_rows(frame: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
    """Do as `spill` does for some rows of a frame, given by position. Only one column is in memory at a time."""
    if len(rows) * frame.width < SPILLED_CELLS:
        return frame[rows]
    return pl.DataFrame(spill_columns(column.gather(rows) for column in frame))


def spill_columns(columns: Iterable[pl.Series]) -> list[pl.Series]:
    """Write columns to disk as they come, and return them mapped from there."""
    with open_spill_file() as file:
        ends = [0]
        for column in columns:
            write_mappable(column.to_frame(), file)
            # Arrow's buffers start at multiples of eight bytes, and so must the next column's.
            ends.append(file.tell())
            file.write(bytes(-file.tell() % 8))
            release_pages()
        if len(ends) == 1:
            release_pages()
            return []
        file.flush()
        content = _map(file)
    return [_read_frame(content[start + -start % 8 : end]).to_series() for start, end in pairwise(ends)]


def release_pages() -> None:
    """Give back the pages of mapped files that have been read. Those that are needed again are mostly still cached."""
    if hasattr(mmap, "MADV_DONTNEED"):
        with _mappings_lock:
            for mapping in _mappings:
                mapping.madvise(mmap.MADV_DONTNEED)


def write_mappable(frame: pl.DataFrame, file: IO[bytes]) -> None:
    """Write a frame as an Arrow file, laid out as polars holds it in memory."""
    batch = pa.record_batch([_to_arrow(column) for column in frame], names=frame.columns)
    with pa.ipc.new_file(file, batch.schema) as writer:
        writer.write_batch(batch)


def write_parquet(frame: pl.DataFrame, file: Path | IO[bytes], **options: Any) -> None:
    """Write a frame as Parquet, without having all of it in memory if it is mapped. `options` go to polars."""

    def give_back_pages(rows: pl.DataFrame) -> pl.DataFrame:
        release_pages()
        return rows

    if frame.height * frame.width < SPILLED_CELLS:
        frame.write_parquet(file, **options)
    else:
        frame.lazy().map_batches(give_back_pages, streamable=True).sink_parquet(file, **options)
        release_pages()


def map_file(path: Path) -> pl.DataFrame:
    """Return the frame in a file from `write_mappable`, without reading or copying its values."""
    return _read_frame(pa.py_buffer(map_bytes(path)))


def map_bytes(path: Path) -> memoryview:
    """Return a file's content, without reading it."""
    if sys.platform == "win32":
        # There a file can't be deleted while it is mapped.
        return memoryview(path.read_bytes())
    with path.open("rb") as file:
        return memoryview(_map(file))


def _map(file: IO[bytes]) -> pa.Buffer:
    mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ, trackfd=False)
    content = pa.py_buffer(mapping)
    with _mappings_lock:
        _mappings[mapping] = range(content.address, content.address + content.size)
    return content


def _read_frame(content: pa.Buffer) -> pl.DataFrame:
    return pl.DataFrame(pl.from_arrow(pa.ipc.open_file(content).read_all(), rechunk=False))


def copy_texts(column: pl.Series) -> pl.Series:
    """Return an equal column whose buffers hold just its own texts.

    Filtering, gathering or blanking texts leaves all of them in the buffers, and so in a file that is written from it.
    """
    if column.dtype not in _TEXT_TYPES:
        return column
    if column.null_count() == len(column):
        return column.clear(len(column))
    filled = column.fill_null("" if column.dtype == pl.String else pl.lit([], column.dtype))
    # In the older layout, texts lie end to end.
    copy = pl.DataFrame(filled.to_frame().to_arrow(compat_level=pl.CompatLevel.oldest()))
    return copy.select(pl.when(column.is_not_null()).then(pl.first())).to_series()


def _to_arrow(column: pl.Series) -> pa.Array:
    array = column.rechunk().to_arrow(compat_level=pl.CompatLevel.newest())
    if column.dtype in _TEXT_TYPES:
        needed = column.estimated_size() + _VIEW_BYTES * len(column)
        if array.get_total_buffer_size() > _WASTE_RATIO * needed:
            return copy_texts(column).rechunk().to_arrow(compat_level=pl.CompatLevel.newest())
    return array


def _is_mapped(column: pl.Series) -> bool:
    if column.n_chunks() > 1:
        return False
    values = column[:1].to_arrow(compat_level=pl.CompatLevel.newest()).buffers()[1]
    with _mappings_lock:
        return any(values.address in span for span in _mappings.values())
