"""Combining the sightings of one node, which are the rows that have its key, into one row.

For each field, the value seen latest wins and a null never does. Where times are equal or missing, the later command
wins. A row records in `field_times` which of its values are older or newer than its `observed_at`, so a file's rows can
be combined before they meet those of other files.
"""

from functools import partial

import polars as pl

from groundswell.graph.dtypes import TEXT, TEXTS, TIME
from groundswell.graph.keys import flag_repeats
from groundswell.graph.mapped import spill, spill_rows
from groundswell.graph.parallel import map_on_workers
from groundswell.graph.past_handles import list_handle_times
from groundswell.graph.schema import Node

# The ending of a text that the platform has shortened: an ellipsis, and perhaps a link to the rest.
CUT_OFF = r"(…|\s\.\.\.)(\s+https?://t\.co/\w+)?$"
# The temporary column that numbers the commands which loaded the rows, in order.
RANK = "_rank"
# In milliseconds, and earlier than any real time, so that a value seen at a known time wins.
_UNKNOWN_TIME = -(2**62)
# So many are combined at a time, which bounds the memory that it takes.
_SIGHTINGS_PER_PARTITION = 500_000


def combine_sightings(frame: pl.DataFrame, node: Node) -> pl.DataFrame:
    """Reduce the rows to one for each key.

    Args:
        frame: The rows, with their `RANK`. Within a command, ties go to the longer text or the larger value.
        node: Their type.

    Returns:
        The combined rows, without `RANK`.
    """
    if frame.is_empty():
        return frame.drop(RANK)
    if "observed_at" not in frame.columns:
        values = [name for name in frame.columns if name not in (node.key, RANK)]
        return frame.group_by(node.key).agg(take_latest(name) for name in values)
    internal = [column.name for column in node.columns if column.internal]
    fields = [name for name in frame.columns if name not in (node.key, "observed_at", RANK, *internal)]
    has_any_value = pl.any_horizontal(pl.col(fields).is_not_null())
    if frame.select((pl.col("observed_at").is_not_null() & ~has_any_value).any()).item():
        frame = frame.with_columns(observed_at=pl.when(has_any_value).then("observed_at"))
    is_repeated = flag_repeats(frame.select(node.key))
    if not is_repeated.any():
        return frame.drop(RANK)
    filled_fields = [name for name in fields if frame[name].null_count() < frame.height]
    repeated = is_repeated.arg_true()
    partition_count = -(-len(repeated) // _SIGHTINGS_PER_PARTITION)
    partitions = frame[node.key].gather(repeated).hash() % partition_count
    groups = (frame[repeated.filter(partitions == partition)] for partition in range(partition_count))
    combine = partial(_combine_repeated, node=node, fields=filled_fields)
    combined = map_on_workers(combine, groups) if partition_count > 1 else map(combine, groups)
    single = spill_rows(frame.drop(RANK), (~is_repeated).arg_true())
    return spill(pl.concat([single, *map(spill, combined)], how="diagonal"))


def take_latest(column: str) -> pl.Expr:
    """Aggregate a column to the largest value of the last command that gave one."""
    return pl.col(column).sort_by(RANK, column).drop_nulls().last()


def _combine_repeated(sightings: pl.DataFrame, node: Node, fields: list[str]) -> pl.DataFrame:
    """Combine the sightings of nodes that have several.

    While this works, `_thing` numbers the keys, `_row` numbers the sightings, and `_seen` is a time in milliseconds.
    """
    combined = sightings.select(node.key).unique().with_row_index("_thing")
    sightings = sightings.join(combined, on=node.key).with_row_index("_row")
    sightings = sightings.with_columns(_seen=pl.col("observed_at").dt.epoch("ms").fill_null(_UNKNOWN_TIME))
    field_times = _parse_field_times(sightings)
    for field in fields:
        combined = combined.join(_choose_values(sightings, field, field_times), on="_thing", how="left")
    if "handles" in sightings.columns:
        combined = combined.join(_combine_handles(sightings), on="_thing", how="left")
    if fields:
        combined = _record_times(combined, node, fields)
    return combined.drop("_thing")


def _combine_handles(sightings: pl.DataFrame) -> pl.DataFrame:
    """Return each user's `handles` in order, and in `handles_since` when each was first seen."""
    since = pl.col("since")
    earliest = (
        list_handle_times(sightings, "_thing").group_by("_thing", "handle").agg(since.fill_null(_UNKNOWN_TIME).min())
    )
    as_text = pl.when(since != _UNKNOWN_TIME).then(since.cast(TEXT)).otherwise(pl.lit(""))
    ordered = earliest.sort("handle").with_columns(as_text.alias("handles_since"))
    lists = ordered.group_by("_thing").agg("handles_since", since.max(), handles="handle")
    return lists.select("_thing", "handles", pl.when(since != _UNKNOWN_TIME).then("handles_since"))


def _name_seen_column(field: str) -> str:
    """Name the temporary column that says when a field's chosen value was seen."""
    return f"_seen {field}"


def _parse_field_times(sightings: pl.DataFrame) -> pl.DataFrame:
    """Read each entry `field=milliseconds` of `field_times` into `_row`, `field` and the time to use `_instead`."""
    entry = pl.col("field_times")
    return (
        sightings.select("_row", "field_times")
        .drop_nulls()
        .explode("field_times")
        .select(
            "_row",
            field=entry.str.extract(r"(?s)^(.*)="),
            _instead=entry.str.extract(r"=(-?\d+)$").cast(pl.Int64).fill_null(_UNKNOWN_TIME),
        )
    )


def _choose_values(sightings: pl.DataFrame, field: str, field_times: pl.DataFrame) -> pl.DataFrame:
    """Return each node's best value for one field, and when that was seen."""
    # The field is the first column of `candidates`.
    value = pl.nth(0)
    candidates = sightings.select(field, "_thing", "_row", "_seen", RANK).filter(value.is_not_null())
    own_times = field_times.filter(pl.col("field") == field)
    if not own_times.is_empty():
        candidates = candidates.join(own_times.drop("field"), on="_row", how="left")
        candidates = candidates.with_columns(_seen=pl.coalesce("_instead", "_seen"))

    # Each criterion keeps the candidates that score highest, and the next breaks the ties.
    criteria = [pl.col("_seen")]
    if candidates[RANK].min() != candidates[RANK].max():
        criteria = [_follows_last_untimed_command(), pl.col("_seen"), pl.col(RANK)]
    if field == "text":
        # A whole text beats one that was cut off, even if that was seen later.
        criteria.insert(0, ~value.str.contains(CUT_OFF))
    dtype = sightings.schema[field]
    if dtype == TEXT:
        criteria.append(value.str.len_bytes())
        # Capitals sort first, so `RStats` beats a lower-cased copy.
        best = value.min()
    elif dtype == TEXTS:
        criteria += [value.list.len(), value.list.join("\n")]
        best = value.first()
    else:
        best = value.max()
    for criterion in criteria:
        candidates = candidates.with_columns(_score=criterion)
        candidates = candidates.filter(pl.col("_score") == pl.col("_score").max().over("_thing"))
    return candidates.group_by("_thing").agg(best, pl.col("_seen").first().alias(_name_seen_column(field)))


def _follows_last_untimed_command() -> pl.Expr:
    """Say whether a candidate is from the last command that gave its value no time, or from a later one.

    Such a command overrules all before it. Any command after it has a time, and overrules it in turn.
    """
    command_is_untimed = pl.col("_seen").max().over("_thing", RANK) == _UNKNOWN_TIME
    last_untimed = pl.when(command_is_untimed).then(RANK).otherwise(0).max().over("_thing")
    return pl.col(RANK) >= last_untimed


def _record_times(combined: pl.DataFrame, node: Node, fields: list[str]) -> pl.DataFrame:
    """Replace the times at which the chosen values were seen with `observed_at` and `field_times`."""
    seen = {field: pl.col(_name_seen_column(field)) for field in fields}
    # `observed_at` is when the collected counts were last read, or else when any value was last seen.
    collected = [column.name for column in node.columns if column.collected and column.name in fields]
    latest = [pl.max_horizontal(seen[field] for field in group) for group in (collected, fields) if group]
    combined = combined.with_columns(_seen=pl.coalesce(latest))

    entries = []
    for field in sorted(fields):
        time_text = seen[field].cast(TEXT).replace(str(_UNKNOWN_TIME), "")
        entries.append(pl.when(seen[field] != pl.col("_seen")).then(pl.lit(f"{field}=") + time_text))
    field_times = pl.concat_list(entries).list.drop_nulls()
    return combined.with_columns(
        observed_at=pl.when(pl.col("_seen") != _UNKNOWN_TIME).then("_seen").cast(TIME),
        field_times=pl.when(field_times.list.len() > 0).then(field_times),
    ).drop("_seen", *map(_name_seen_column, fields))
