"""Deciding which users are the same. A handle joins the one id that has used it, and stays apart if two ids have."""

from collections.abc import Sequence

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.mapped import spill
from groundswell.graph.merge.edges import REPEAT, combine_duplicates, list_key_columns, successor
from groundswell.graph.merge.sightings import combine_sightings
from groundswell.graph.schema import End, GraphTable, Relationship


def resolve_users(dataset: Dataset) -> tuple[Dataset, pl.DataFrame]:
    """Merge the rows of each user, and point relationships that were given by handle at the handle's owner.

    Args:
        dataset: Stacked data, whose interactions have been through `number_events`.

    Returns:
        The dataset with one row for each user and each relationship, and a table of each user known only by handle,
        as `old`, that joined an id, as `new`.
    """
    sightings = dataset.users
    owners = _list_handle_owners(sightings)
    is_shared = owners["old"].is_duplicated()
    sole_owners = owners.filter(~is_shared & (owners["old"] != owners["new"]))
    successors = sole_owners.filter(among("old", sightings["id"]))
    if not successors.is_empty():
        # A handle alone doesn't show which of an account's handles is the latest.
        own_name = pl.when(~among("id", successors["old"])).then("screen_name")
        sightings = sightings.with_columns(successor("id", successors), screen_name=own_name)
    users = combine_sightings(sightings, model.USER)

    # A shared handle's node may have been rebuilt from relationships, which don't keep its capitals.
    # So it is always lower-cased, whatever the order of loading.
    is_shared_handle = among("id", owners.filter(is_shared)["old"])
    screen_name = pl.when(is_shared_handle).then(_without_prefix("id")).otherwise("screen_name")
    tables: dict[GraphTable, pl.DataFrame] = {model.USER: users.with_columns(screen_name=screen_name)}
    for relationship in model.RELATIONSHIPS:
        frame = _resolve_ends(dataset[relationship], relationship, owners, sole_owners)
        tables[relationship] = spill(frame.drop(REPEAT)) if relationship.repeats else spill(frame)
    return dataset.with_tables(tables), successors


def _list_handle_owners(users: pl.DataFrame) -> pl.DataFrame:
    """Pair each `@handle`, as `old`, with each id that has used it, as `new`.

    `forget` makes a handle its own owner where an erased account has used it, so that it joins no other account.
    """
    owners = users.select(old="handles", new="id").explode("old").drop_nulls().unique()
    return owners.with_columns(old=model.HANDLE + pl.col("old"))


def _without_prefix(column: str) -> pl.Expr:
    """The handle in an id of the form `@handle`."""
    return pl.col(column).str.slice(len(model.HANDLE))


def _resolve_ends(
    frame: pl.DataFrame, relationship: Relationship, owners: pl.DataFrame, sole_owners: pl.DataFrame
) -> pl.DataFrame:
    """Keep each relationship once, with ids in place of the handles that have one owner."""
    if frame.is_empty():
        return frame
    user_ends = [end for end, node in relationship.ends.items() if node is model.USER]
    frame = restore_handles(frame, user_ends)
    frame = frame.unique() if relationship.repeats else combine_duplicates(frame, relationship)
    if not user_ends or owners.is_empty():
        return frame
    has_handle = frame.select(pl.any_horizontal(pl.col(user_ends).str.starts_with(model.HANDLE))).to_series()
    if not has_handle.any():
        return frame

    by_id = frame.filter(~has_handle)
    by_handle = frame.filter(has_handle)
    # Copies of a signature may hold different details, so they are combined below and not dropped.
    if relationship is not model.SIGNED:
        by_handle = _drop_known_by_id(by_handle, by_id, relationship, user_ends, owners)
    frame = pl.concat([by_id, _replace_handles(by_handle, user_ends, sole_owners)])
    return frame if relationship.repeats else combine_duplicates(frame, relationship)


def restore_handles(frame: pl.DataFrame, ends: Sequence[End]) -> pl.DataFrame:
    """Put back the handles that an earlier merge replaced by ids, since a handle may have gained a second owner.

    Args:
        frame: Relationships.
        ends: Those of their ends that are users.
    """
    for end in ends:
        handle_column = f"{end}_handle"
        if not frame[handle_column].count():
            continue
        as_given = pl.coalesce(model.HANDLE + pl.col(handle_column), end)
        frame = frame.with_columns(as_given.alias(end), pl.lit(None, pl.String).alias(handle_column))
    return frame


def _replace_handles(frame: pl.DataFrame, ends: list[End], sole_owners: pl.DataFrame) -> pl.DataFrame:
    """Put its owner's id in place of each handle, and note the handle in `source_handle` or `target_handle`."""
    for end in ends:
        frame = frame.join(sole_owners.rename({"old": end}), on=end, how="left")
        replaced_handle = pl.when(pl.col("new").is_not_null()).then(_without_prefix(end))
        frame = frame.with_columns(pl.coalesce("new", end).alias(end), replaced_handle.alias(f"{end}_handle"))
        frame = frame.drop("new")
    return frame


def _drop_known_by_id(
    by_handle: pl.DataFrame, by_id: pl.DataFrame, relationship: Relationship, ends: list[End], owners: pl.DataFrame
) -> pl.DataFrame:
    """Drop the rows given by handle that are also given by the id of anyone who has used that handle."""
    by_handle = by_handle.with_row_index("_row")
    candidates = by_handle
    for end in ends:
        candidates = candidates.join(owners.rename({"old": end}), on=end, how="left")
        candidates = candidates.with_columns(pl.coalesce("new", end).alias(end)).drop("new")
    known = candidates.join(by_id, on=list_key_columns(relationship), how="semi", nulls_equal=True)
    return by_handle.join(known, on="_row", how="anti").drop("_row")
