"""Tables in files that are mapped into memory, so that a value is read from disk only when it is used."""

from pathlib import Path

import polars as pl
import pyarrow as pa

# What reading a file that is missing or cut short raises.
UNREADABLE = (OSError, pa.ArrowException)


def write_mappable(frame: pl.DataFrame, path: Path) -> None:
    """Write a frame as an Arrow file, laid out as polars holds it in memory."""
    frame.write_ipc(path, compat_level=pl.CompatLevel.newest())


def map_file(path: Path) -> pl.DataFrame:
    """Return the frame in a file from `write_mappable`, without reading or copying its values."""
    with pa.memory_map(str(path)) as file:
        return pl.DataFrame(pl.from_arrow(pa.ipc.open_file(file).read_all(), rechunk=False))
