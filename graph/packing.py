"""Tables as one string of bytes: a zip of Parquet files. Stored loads and results are in this form."""

import io
import secrets
import zipfile

import polars as pl

from groundswell.graph.dataset import Dataset


def make_file_name() -> str:
    """Return a name for packed tables that no others have."""
    return secrets.token_hex(12)


def pack_tables(tables: dict[str, pl.DataFrame]) -> bytes:
    """Return the bytes that hold some frames under their names."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, frame in tables.items():
            parquet = io.BytesIO()
            frame.write_parquet(parquet, compression="zstd", compression_level=1, statistics=False)
            archive.writestr(name, parquet.getbuffer())
    return packed.getvalue()


def unpack_tables(content: bytes) -> dict[str, pl.DataFrame]:
    """Return the frames that `pack_tables` was given."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: pl.read_parquet(archive.read(name)) for name in archive.namelist()}


def pack_dataset(dataset: Dataset) -> bytes:
    """Return the bytes that hold a dataset."""
    tables = {table.table: frame for table, frame in dataset.tables().items() if frame.height}
    return pack_tables(tables)


def unpack_dataset(content: bytes) -> Dataset:
    """Return the dataset that `pack_dataset` was given."""
    return Dataset.of(**unpack_tables(content))
