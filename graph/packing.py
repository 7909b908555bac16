"""Tables as one string of bytes: a zip of Parquet files. Stored loads and results are in this form."""

import io
import secrets
import zipfile
from typing import IO

import polars as pl

from groundswell.graph.dataset import Dataset
from groundswell.graph.mapped import spill, write_parquet


def make_file_name() -> str:
    """Return a name for packed tables that no others have."""
    return secrets.token_hex(12)


def pack_tables(tables: dict[str, pl.DataFrame]) -> bytes:
    """Return the bytes that hold some frames under their names."""
    packed = io.BytesIO()
    write_packed(tables, packed)
    return packed.getvalue()


def write_packed(tables: dict[str, pl.DataFrame], file: IO[bytes]) -> None:
    """Write the bytes of `pack_tables` to a file."""
    with zipfile.ZipFile(file, "w") as archive:
        for name, frame in tables.items():
            with archive.open(name, "w", force_zip64=True) as member:
                write_parquet(frame, member, compression="zstd", compression_level=1, statistics=False)


def unpack_tables(content: bytes | memoryview) -> dict[str, pl.DataFrame]:
    """Return the frames that `pack_tables` was given."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: spill(pl.read_parquet(archive.read(name))) for name in archive.namelist()}


def list_filled_tables(dataset: Dataset) -> dict[str, pl.DataFrame]:
    """Return the tables by which a dataset is packed."""
    return {table.table: frame for table, frame in dataset.tables().items() if frame.height}


def pack_dataset(dataset: Dataset) -> bytes:
    """Return the bytes that hold a dataset."""
    return pack_tables(list_filled_tables(dataset))


def unpack_dataset(content: bytes | memoryview) -> Dataset:
    """Return the dataset that `pack_dataset` was given."""
    return Dataset.of(**unpack_tables(content))
