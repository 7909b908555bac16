"""The stored results, held in memory and indexed, so that a look-up takes no query."""

from dataclasses import asdict
from typing import Any

import polars as pl
from starlette.exceptions import HTTPException

from groundswell.analyses import network, recommendations
from groundswell.analyses.declaration import Analysis, Tables
from groundswell.analyses.network_columns import CLOSE_TO
from groundswell.api.freshness import Notice
from groundswell.graph.user_index import UserIndex

Row = dict[str, Any]
_MEMBERS_LISTED = 50


class _ListsByUser:
    """A table's rows for each user, whose id is in the column `key`. The table must be sorted by it."""

    def __init__(self, frame: pl.DataFrame, key: str) -> None:
        runs = frame.select(key).with_row_index().group_by(key).agg(pl.col("index").first(), pl.len())
        self._spans = {user: (start, length) for user, start, length in runs.iter_rows()}
        self._frame = frame.drop(key).rechunk()

    def get(self, user: str) -> list[Row]:
        return self._frame.slice(*self._spans.get(user, (0, 0))).to_dicts()


class View:
    """What the service answers from. Everything in it is fit to leave the program.

    Args:
        tables: Users, petitions, and the stored tables that look-ups need.
        users: Finds a user of those tables by id or handle.
        results: Each stored result's record and summary, by the name of its analysis.
        notices: The notices for those that are out of date or of a window.
        version: The database's version when all this was read.
    """

    def __init__(
        self, tables: Tables, users: UserIndex, results: dict[str, Row], notices: dict[str, Notice], version: str
    ) -> None:
        self.tables = tables
        self.results = results
        self.notices = notices
        self.version = version
        self._index = users
        self._users = tables["users"].rechunk()
        self._user_rows = {user: row for row, user in enumerate(self._users["id"].to_list())}
        self._lists = {}
        if CLOSE_TO.table in tables:
            names = self._users.select("screen_name", "churned", target="id")
            ties = (
                tables[CLOSE_TO.table]
                .join(names, on="target")
                .sort("source", "score", "target", descending=[False, True, False])
            )
            self._lists[network.ANALYSIS] = _ListsByUser(ties, "source")
        if "recommendations" in tables:
            titles = tables["petitions"].select("title", petition="id")
            offers = tables["recommendations"].join(titles, on="petition").sort("user", "rank")
            self._lists[recommendations.ANALYSIS] = _ListsByUser(offers, "user")

    def stamp(self, analysis: Analysis) -> Row:
        """Return a result's date and window, and whether it is out of date. If none is stored, answer with 404."""
        if analysis.name not in self.results:
            raise report_missing(analysis)
        result = self.results[analysis.name]
        notice = self.notices.get(analysis.name)
        is_out_of_date = notice is not None and notice.out_of_date
        return {"computed_at": result["computed_at"], "window": result["window"], "out_of_date": is_out_of_date}

    def list_notices(self, names: list[str]) -> list[Row]:
        """Return the notices of the named analyses' results."""
        return [asdict(self.notices[name]) for name in names if name in self.notices]

    def get_user(self, name: str) -> Row:
        """Return the features of the user whom an id or handle names."""
        user = self._index.find(name)
        if user is None:
            raise HTTPException(404, "No user has this id or handle.")
        return self._users.row(self._user_rows[user], named=True)

    def list_for_user(self, analysis: Analysis, name: str) -> list[Row]:
        """Return a user's closest ties or recommended petitions, whichever the analysis stores."""
        user = self.get_user(name)["id"]
        stamp = self.stamp(analysis)
        return [row | stamp for row in self._lists[analysis].get(user)]

    def list_communities(self, limit: int) -> list[Row]:
        """Return the largest communities."""
        if network.ANALYSIS.name not in self.results:
            return []
        largest = self.tables["communities"].sort("size", "id", descending=[True, False]).head(limit)
        return [row | self.stamp(network.ANALYSIS) for row in largest.to_dicts()]

    def get_community(self, number: int) -> Row:
        """Return a community with its leading members."""
        stamp = self.stamp(network.ANALYSIS)
        found = self.tables["communities"].filter(id=number)
        if found.is_empty():
            raise HTTPException(404, "No community has this id.")
        members = self._users.filter(community=number).sort("pagerank", descending=True, maintain_order=True)
        leading = members.select("id", "screen_name", "pagerank", "posts").head(_MEMBERS_LISTED)
        return found.row(0, named=True) | stamp | {"members": leading.to_dicts()}


def report_missing(analysis: Analysis) -> HTTPException:
    """Return the error for an analysis that has no stored result."""
    return HTTPException(404, f"No {analysis.title} are stored. Run `groundswell {analysis.command}`.")
