"""The stored results, held in memory and indexed, so that a look-up takes no query."""

from typing import Any

import polars as pl
from starlette.exceptions import HTTPException

from groundswell.graph import features

Row = dict[str, Any]


class View:
    def __init__(self, tables: dict[str, pl.DataFrame], version: str) -> None:
        self.tables, self.version = tables, version
        users = tables["users"]
        handles = (
            users.select(pl.col("screen_name").str.to_lowercase())
            .with_row_index()
            .drop_nulls()
            .unique("screen_name", keep="none")
        )
        self._by_id = dict(zip(users["id"].to_list(), range(users.height), strict=True))
        self._by_handle = dict(zip(handles["screen_name"].to_list(), handles["index"].to_list(), strict=True))
        self._users = users.rechunk()
        self._lists: dict[str, tuple[pl.DataFrame, dict[str, tuple[int, int]]]] = {}
        names = users.select("screen_name", "churned", target="id")
        self._index(
            "closest",
            tables[features.CLOSE_TO.table]
            .join(names, on="target")
            .sort("source", "score", "target", descending=[False, True, False]),
            "source",
        )
        if "recommendations" in tables:
            titles = tables["petitions"].select("title", petition="id")
            self._index(
                "recommendations", tables["recommendations"].join(titles, on="petition").sort("user", "rank"), "user"
            )

    def _index(self, name: str, frame: pl.DataFrame, key: str) -> None:
        runs = frame.select(key).with_row_index().group_by(key).agg(pl.col("index").first(), pl.len())
        self._lists[name] = (
            frame.drop(key).rechunk(),
            {owner: (start, length) for owner, start, length in runs.iter_rows()},
        )

    def user(self, name: str) -> Row:
        place = self._by_id.get(name, self._by_handle.get(name.removeprefix("@").lower()))
        if place is None:
            raise HTTPException(404, "No user has this id or handle.")
        return self._users.row(place, named=True)

    def listed(self, name: str, user: str) -> list[Row]:
        owner = self.user(user)["id"]
        if name not in self._lists:
            raise missing(name, "petitions recommend")
        frame, runs = self._lists[name]
        return frame.slice(*runs.get(owner, (0, 0))).to_dicts()

    def community(self, number: int) -> Row:
        found = self.tables["communities"].filter(id=number)
        if found.is_empty():
            raise HTTPException(404, "No community has this id.")
        members = self._users.filter(community=number).sort("pagerank", descending=True, maintain_order=True)
        return found.row(0, named=True) | {
            "members": members.select("id", "screen_name", "pagerank", "posts").head(50).to_dicts()
        }


def missing(what: str, command: str) -> HTTPException:
    return HTTPException(404, f"No {what} are stored for the present data. Run `groundswell {command}`.")
