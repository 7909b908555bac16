"""Who is who: a handle joins the one id that has used it, and stays apart when two ids have."""

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.merge.edges import REPEAT, distinct, identity, successor
from groundswell.graph.merge.sightings import combine
from groundswell.graph.schema import End, GraphTable, Relationship


def identify(dataset: Dataset) -> tuple[Dataset, pl.DataFrame]:
    """The dataset with one row for each user and each relationship, and the handles that joined an id."""
    users = combine(dataset.users, model.USER)
    owners = (
        users.select(old="handles", new="id").explode("old").drop_nulls().with_columns(old=model.HANDLE + pl.col("old"))
    )
    shared = owners["old"].is_duplicated()
    sole = owners.filter(~shared)
    joined = sole.filter(among("old", users["id"]))
    if not joined.is_empty():
        users = combine(users.with_columns(successor("id", joined)), model.USER)
    # A contested handle's node may have been rebuilt from relationships, which don't keep its capitals.
    contested = among("id", owners.filter(shared)["old"])
    users = users.with_columns(screen_name=pl.when(contested).then(pl.col("id").str.slice(1)).otherwise("screen_name"))

    frames: dict[GraphTable, pl.DataFrame] = {model.USER: users}
    for rel in model.RELATIONSHIPS:
        frames[rel] = _resolve(dataset[rel], rel, owners, sole)
    return dataset.with_tables(frames), joined


def _resolve(frame: pl.DataFrame, rel: Relationship, owners: pl.DataFrame, sole: pl.DataFrame) -> pl.DataFrame:
    ends = [end for end, node in rel.ends.items() if node is model.USER]
    for end in ends:
        handle = f"{end}_handle"
        as_given = pl.coalesce(model.HANDLE + pl.col(handle), end).alias(end)
        frame = frame.with_columns(as_given, pl.lit(None, pl.String).alias(handle))
    frame = frame.unique() if rel.repeats else distinct(frame, rel)
    if ends and not owners.is_empty():
        by_handle = frame.select(pl.any_horizontal(pl.col(ends).str.starts_with(model.HANDLE))).to_series()
        if by_handle.any():
            direct, named = frame.filter(~by_handle), frame.filter(by_handle)
            if rel is not model.SIGNED:  # its copies may hold different details, which `distinct` combines
                named = _not_already_known(named, direct, rel, ends, owners)
            for end in ends:
                named = named.join(sole.rename({"old": end}), on=end, how="left")
                used = pl.when(pl.col("new").is_not_null()).then(pl.col(end).str.slice(1))
                named = named.with_columns(pl.coalesce("new", end).alias(end), used.alias(f"{end}_handle")).drop("new")
            frame = pl.concat([direct, named])
            frame = frame if rel.repeats else distinct(frame, rel)
    return frame.drop(REPEAT, strict=False)


def _not_already_known(
    named: pl.DataFrame, direct: pl.DataFrame, rel: Relationship, ends: list[End], owners: pl.DataFrame
) -> pl.DataFrame:
    """Drop rows by handle that another file gives by the id of anyone who has used that handle."""
    named = named.with_row_index("_row")
    readings = named
    for end in ends:
        readings = readings.join(owners.rename({"old": end}), on=end, how="left")
        readings = readings.with_columns(pl.coalesce("new", end).alias(end)).drop("new")
    known = readings.join(direct, on=identity(rel), how="semi", nulls_equal=True)
    return named.join(known, on="_row", how="anti").drop("_row")
