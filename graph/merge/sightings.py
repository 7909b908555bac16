"""Several sightings of one thing become one row.

For each field, the value seen latest wins and a null never does. A row remembers in `field_times` which of its values
are older or newer than its `observed_at`, so merging in steps gives the same row as merging at once.
"""

import polars as pl

from groundswell.graph import model
from groundswell.graph.dtypes import TEXT, TEXTS, TIME
from groundswell.graph.schema import Node

CUT_OFF = r"(…|\s\.\.\.)(\s+https?://t\.co/\w+)?$"
_NEVER = -(2**62)


def combine(frame: pl.DataFrame, node: Node) -> pl.DataFrame:
    """One row for each key."""
    if "observed_at" not in frame.columns:
        return frame.group_by(node.key).max()
    fields = [name for name in frame.columns if name not in (node.key, "observed_at", *model.INTERNAL_COLUMNS)]
    saw_something = pl.any_horizontal(pl.col(fields).is_not_null())
    frame = frame.with_columns(observed_at=pl.when(saw_something).then("observed_at"))
    repeated = frame[node.key].is_duplicated()
    if not repeated.any():
        return frame
    fields = [name for name in fields if frame[name].null_count() < frame.height]
    return pl.concat([frame.filter(~repeated), _combine_repeated(frame.filter(repeated), node, fields)], how="diagonal")


def _combine_repeated(frame: pl.DataFrame, node: Node, fields: list[str]) -> pl.DataFrame:
    merged = frame.select(node.key).unique().with_row_index("_thing")
    frame = frame.join(merged, on=node.key).with_row_index("_row")
    frame = frame.with_columns(_seen=pl.col("observed_at").dt.epoch("ms").fill_null(_NEVER))
    exceptions = _parse_field_times(frame)
    for name in fields:
        merged = merged.join(_winners(frame, name, exceptions), on="_thing", how="left")
    if "handles" in frame.columns:
        handles = frame.select("_thing", "handles").explode("handles").drop_nulls().unique()
        merged = merged.join(handles.group_by("_thing").agg(pl.col("handles").sort()), on="_thing", how="left")
    if not fields:
        return merged.drop("_thing")

    counts = [column.name for column in node.columns if column.collected and column.name in fields]
    seen = {name: pl.col(f"_seen {name}") for name in fields}
    latest = [pl.max_horizontal(seen[name] for name in names) for names in (counts, fields) if names]
    merged = merged.with_columns(_seen=pl.coalesce(latest))
    notes = pl.concat_list(
        pl.when(time != pl.col("_seen")).then(pl.lit(f"{name}=") + time.cast(TEXT).replace(str(_NEVER), ""))
        for name, time in sorted(seen.items())
    ).list.drop_nulls()
    return merged.with_columns(
        observed_at=pl.when(pl.col("_seen") != _NEVER).then("_seen").cast(TIME),
        field_times=pl.when(notes.list.len() > 0).then(notes),
    ).drop("_thing", "_seen", *(f"_seen {name}" for name in fields))


def _parse_field_times(frame: pl.DataFrame) -> pl.DataFrame:
    note = pl.col("field_times")
    return (
        frame.select("_row", note)
        .drop_nulls()
        .explode("field_times")
        .select(
            "_row",
            field=note.str.extract(r"(?s)^(.*)="),
            _instead=note.str.extract(r"=(-?\d+)$").cast(pl.Int64).fill_null(_NEVER),
        )
    )


def _winners(frame: pl.DataFrame, name: str, exceptions: pl.DataFrame) -> pl.DataFrame:
    """Each thing's value for one field, and when that was seen."""
    value = pl.nth(0)
    known = frame.select(name, "_thing", "_row", "_seen").filter(value.is_not_null())
    if not (own := exceptions.filter(pl.col("field") == name)).is_empty():
        known = known.join(own.drop("field"), on="_row", how="left").with_columns(
            _seen=pl.coalesce("_instead", "_seen")
        )
    dtype = frame.schema[name]
    ranks = [pl.col("_seen")]
    if name == "text":
        ranks.insert(0, ~value.str.contains(CUT_OFF))
    if dtype == TEXT:
        ranks.append(value.str.len_bytes())
    if dtype == TEXTS:
        ranks += [value.list.len(), value.list.join("\n")]
    for rank in ranks:
        known = known.filter(rank == rank.max().over("_thing"))
    # Among texts the least puts capitals first, so `RStats` beats a lower-cased copy.
    best = value.min() if dtype == TEXT else value.first() if dtype == TEXTS else value.max()
    return known.group_by("_thing").agg(best, pl.col("_seen").first().alias(f"_seen {name}"))
