"""Dividing rows into buckets by their keys, so that all the rows that may repeat each other are in one bucket."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import msgspec
import numpy as np
import polars as pl
import pyarrow as pa

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.merge.stacking import PART, stack_datasets
from groundswell.graph.schema import Node

BUCKETS = 64


class _Piece(msgspec.Struct):
    """Some rows of one table, as Arrow serialises their schema and their values."""

    table: str
    schema: bytes
    values: memoryview


def encode_buckets(parts: Sequence[Dataset], first_part: int) -> list[bytes]:
    """Stack some datasets, and return the bytes that hold the rows of each bucket.

    Args:
        parts: The datasets.
        first_part: The `PART` of the first.
    """
    sorted_tables = []
    for table, frame in stack_datasets(parts).tables().items():
        if frame.height:
            key = table.key if isinstance(table, Node) else model.OWNING_END[table]
            buckets = (frame[key].hash() % BUCKETS).cast(pl.UInt8).to_numpy()
            frame = frame.with_columns(pl.col(PART) + first_part)
            filled = frame.drop(column.name for column in frame if column.name in table.schema and not column.count())
            # In the older layout each slice has its own texts, and shares no buffer with the others.
            in_order = filled[np.argsort(buckets, kind="stable")].to_arrow(compat_level=pl.CompatLevel.oldest())
            starts = np.r_[0, np.bincount(buckets, minlength=BUCKETS).cumsum()]
            sorted_tables.append((table.table, in_order.combine_chunks().to_batches()[0], starts))
    encoded = []
    for bucket in range(BUCKETS):
        pieces = [
            _Piece(name, bytes(rows.schema.serialize()), memoryview(rows[at[bucket] : at[bucket + 1]].serialize()))
            for name, rows, at in sorted_tables
        ]
        encoded.append(msgspec.msgpack.encode(pieces))
    return encoded


def decode_buckets(contents: Iterable[bytes]) -> Dataset:
    """Return the stacked rows in some of the bytes from `encode_buckets`."""
    batches: dict[tuple[str, bytes], list[memoryview]] = defaultdict(list)
    for content in contents:
        for piece in msgspec.msgpack.decode(content, type=list[_Piece]):
            batches[piece.table, piece.schema].append(piece.values)
    empty = stack_datasets([])
    frames = {table.table: [frame] for table, frame in empty.tables().items()}
    for (name, encoded_schema), values in batches.items():
        schema = pa.ipc.read_schema(pa.py_buffer(encoded_schema))
        rows = pa.concat_batches([pa.ipc.read_record_batch(pa.py_buffer(each), schema) for each in values])
        frames[name].append(pl.DataFrame(rows))
    tables = {table: pl.concat(frames[table.table], how="diagonal_relaxed", rechunk=True) for table in model.TABLES}
    return empty.with_tables(tables)
