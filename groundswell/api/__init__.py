"""The Python API. Each verb imports its work only when called, so that importing this is quick."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from groundswell.analytics.settings import (
    AlignSettings,
    ChurnSettings,
    NetworkSettings,
    PetitionSettings,
    SentimentSettings,
    TextSettings,
    Window,
)
from groundswell.api import options
from groundswell.api.groups import ANALYSING, Db, Engagement, Events, Petitions, Verbs
from groundswell.api.outcome import Outcome
from groundswell.api.request import Request, verb
from groundswell.api.session import Session
from groundswell.graph.workspace import Workspace
from groundswell.loaders.options import LoadOptions

if TYPE_CHECKING:
    import pandas as pd

    from groundswell.graph.neo.answers import Answer


class Groundswell(Verbs):
    """A workspace and its graph. Verbs take files, folders, globs or data frames, which are loaded first."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.db, self.engagement = Db(session), Engagement(session)
        self.petitions, self.events = Petitions(session), Events(session)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the local server, unless `db.start()` or another command holds it."""
        self.session.close()

    @verb(options.Demo, options.Predicting, options.Output, Window)
    def demo(self, request: Request) -> Outcome:
        """Run everything on a synthetic campaign, in a workspace of its own."""
        return self._do("demo.demo", request)

    @verb(
        *ANALYSING,
        NetworkSettings,
        options.Predicting,
        options.Panel,
        TextSettings,
        PetitionSettings,
        AlignSettings,
        SentimentSettings,
    )
    def run(self, request: Request) -> Outcome:
        """Load, analyse, predict what the data supports, export and report."""
        return self._do("analysing.run", request)

    @verb(LoadOptions, options.DryRun, options.Cluster)
    def load(self, request: Request) -> Outcome:
        """Load files into the graph."""
        return self._do("analysing.load", request)

    @verb(*ANALYSING, NetworkSettings)
    def analyze(self, request: Request) -> Outcome:
        """Compute centrality, communities, neighbourhood churn and closeness, and store them."""
        return self._do("analysing.analyze", request)

    @verb(*ANALYSING, NetworkSettings, options.Panel)
    def export(self, request: Request) -> Outcome:
        """Write the features as tables or networks."""
        return self._do("analysing.export", request)

    @verb(*ANALYSING, NetworkSettings)
    def report(self, request: Request) -> Outcome:
        """Write the report, one HTML file that works offline."""
        return self._do("analysing.report", request)

    @verb(*ANALYSING, ChurnSettings, TextSettings)
    def churn(self, request: Request) -> Outcome:
        """Give each active user's risk of leaving, with reasons and a backtest."""
        return self._do("churn.churn", request)

    def loads(self) -> "pd.DataFrame":
        """What has been loaded."""
        return _frame(self.load_records(), ["file", "format", "records", "skipped", "loaded_at", "finished"])

    def load_records(self) -> list[dict[str, Any]]:
        return [
            {name: value for name, value in vars(load).items() if name != "digest"}
            for load in self.session.store.loads()
        ]

    def queries(self) -> "pd.DataFrame":
        """The named queries."""
        from groundswell.cypher.catalogue import listing

        return _frame(listing(), ["name", "purpose", "parameters"])

    def query(
        self,
        text: str | Path,
        params: dict[str, Any] | None = None,
        /,
        *,
        write: bool = False,
        timeout: float | None = None,
        **named: Any,
    ) -> "pd.DataFrame":
        """Run a named query, a `.cypher` file or Cypher text. Without `write`, the server refuses any change."""
        answer = self.answer(text, (params or {}) | named, write=write, timeout=timeout)
        return _frame(answer.rows, answer.columns)

    def answer(
        self,
        text: str | Path,
        params: dict[str, Any],
        *,
        write: bool = False,
        timeout: float | None = None,
    ) -> "Answer":
        """As `query`, but as plain rows, with the graph that they hold."""
        from groundswell.api.querying import query

        return query(self.session, text, params, write=write, timeout=timeout)

    def to_networkx(self, network: str = "interaction", **settings: Any) -> Any:
        """The `interaction`, `follow` or `hashtags` network, with its features. Takes the options of `analyze`."""
        from groundswell.api.exchange import to_networkx

        return to_networkx(self.session, network, settings)

    def to_igraph(self, network: str = "interaction", **settings: Any) -> Any:
        """As `to_networkx`. A vertex's `name` is its id."""
        from groundswell.api.exchange import to_igraph

        return to_igraph(self.session, network, settings)

    def forget(self, *users: str) -> dict[str, Any]:
        """Erase people, by id or handle, and keep them out of later loads."""
        from groundswell.api.forgetting import forget

        return forget(self.session, users)


def open(
    where: str | Path | None = None, *, workspace: str | Path | None = None, uri: str | None = None, no_db: bool = False
) -> Groundswell:
    """Open a workspace folder or a Neo4j address. With `no_db`, what is loaded stays in memory."""
    if isinstance(where, str) and "://" in where:
        where, uri = None, where
    return Groundswell(Session(Workspace(where or workspace), uri or os.environ.get("NEO4J_URI") or None, no_db))


def _frame(rows: list[Any], columns: list[str]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(rows, columns=columns)
