"""The Python API. Its imports are lazy, so that importing it is quick."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

lazy import pandas as pd

from groundswell.api.database_methods import DatabaseMethods
from groundswell.api.methods import CommandMethods
from groundswell.api.session import Session
from groundswell.graph.progress import log
from groundswell.graph.workspace import Workspace
lazy from groundswell.api.forgetting import forget
lazy from groundswell.api.listings import LOAD_COLUMNS, RESULT_COLUMNS, list_loads, list_results
lazy from groundswell.api.querying import query
lazy from groundswell.api.unloading import unload
lazy from groundswell.cypher.catalogue import list_queries


class Groundswell(CommandMethods):
    """A workspace and its graph. `groundswell.open` makes one, and `with` closes it."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.db = DatabaseMethods(session)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def loads(self) -> pd.DataFrame:
        """List what has been loaded.

        Returns:
            A row for each file: `number`, `file`, `format`, `records`, `skipped`, `loaded_at` and `finished`.

        Example:
            >>> bool(g.loads()["finished"].all())
            True
        """
        return _to_frame(list_loads(self.session), LOAD_COLUMNS)

    def unload(self, *loads: str | Path | int) -> dict[str, Any]:
        """Take loads back, as if they had never been made. What you added with Cypher stays.

        Args:
            *loads: Numbers from `loads`, or the paths of loaded files or of their folders.

        Returns:
            The loads that were `unloaded`, the counts of `nodes` and `edges`, and the number of `changed_values`.

        Example:
            >>> import pandas as pd
            >>> _ = g.load(pd.DataFrame({"source": ["a"], "target": ["b"]}))
            >>> g.unload(g.loads()["number"].max())["nodes"]["User"]["removed"]
            2
        """
        return unload(self.session, loads)

    def results(self) -> pd.DataFrame:
        """List the stored results, and say which are out of date.

        Returns:
            A row for each: `analysis`, `computed_at`, `out_of_date`, `reason`, `since`, `as_of` and `settings`.

        Example:
            >>> _ = g.analyze(resolution=2)
            >>> g.results().set_index("analysis").loc["network", "settings"]["resolution"]
            2.0
        """
        return _to_frame(list_results(self.session), RESULT_COLUMNS)

    def queries(self) -> pd.DataFrame:
        """List the named queries.

        Returns:
            A row for each: `name`, `purpose`, and `parameters` with their defaults.

        Example:
            >>> "influencers" in set(g.queries()["name"])
            True
        """
        return _to_frame(list_queries(), ["name", "purpose", "parameters"])

    def query(
        self,
        text: str | Path,
        params: dict[str, Any] | None = None,
        /,
        *,
        write: bool = False,
        timeout: float | None = None,
        **named: Any,
    ) -> pd.DataFrame:
        """Run Cypher on the graph.

        Args:
            text: A named query, a `.cypher` file or Cypher text.
            params: The query's parameters, for names that can't be keywords.
            write: Allow the query to change the graph. Without it, the server refuses any change.
            timeout: Stop the query after so many seconds.
            **named: The query's parameters.

        Returns:
            The rows. If the query read results that are out of date or only of a window, a warning is logged, and the
            frame's `attrs["notices"]` lists them.

        Example:
            >>> len(g.query("influencers", limit=3))
            3
            >>> g.query("MATCH (u:User {handle: $name}) RETURN u.screen_name AS name", name="demo_1")["name"][0]
            'demo_1'
        """
        answer, notices = query(self.session, text, (params or {}) | named, write=write, timeout=timeout)
        for notice in notices:
            log.warning("%s", notice.message)
        frame = _to_frame(answer.rows, answer.columns)
        if notices:
            frame.attrs["notices"] = [asdict(notice) for notice in notices]
        return frame

    def forget(self, *users: str) -> dict[str, Any]:
        """Erase people, and keep them out of later loads. All results and models go too, since they hold traces.

        Args:
            *users: Ids or handles.

        Returns:
            How many `users` and `tweets` went, the names that were `not_in_the_graph`, and what was `not_cleaned`.

        Example:
            >>> g.forget("@nobody_yet")["not_in_the_graph"]
            ['@nobody_yet']
        """
        return forget(self.session, users)

    def close(self) -> None:
        """Stop the local server, unless `db.start()` or another command holds it.

        Example:
            >>> g.close()
        """
        self.session.close()


def open(
    where: str | Path | None = None, *, workspace: str | Path | None = None, uri: str | None = None, no_db: bool = False
) -> Groundswell:
    """Open a workspace. Nothing starts until a method needs it.

    Args:
        where: A workspace folder, or a Neo4j address such as `neo4j+s://host`.
        workspace: The folder, if `where` is an address. Default: $GROUNDSWELL_WORKSPACE, else `.groundswell`.
        uri: The address, if `where` is a folder. Default: $NEO4J_URI, else the workspace's own Neo4j.
        no_db: Keep what is loaded and computed in memory, and use no database.

    Returns:
        The object whose methods are the commands.

    Example:
        >>> with groundswell.open(no_db=True) as trial:
        ...     trial.load("synthetic-campaign").summary["load"]["records"] > 0
        True
    """
    if isinstance(where, str) and "://" in where:
        uri = where
        where = None
    return Groundswell(Session(Workspace(where or workspace), uri or os.environ.get("NEO4J_URI") or None, no_db))


def _to_frame(rows: list[Any], columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=columns)
