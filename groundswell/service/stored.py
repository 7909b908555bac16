"""Reading the stored results for the service. They are served as last stored, each with its date."""

from dataclasses import dataclass

import polars as pl

from groundswell.analyses import network
from groundswell.analyses.declaration import Analysis, Tables
from groundswell.analyses.events import EVENT
from groundswell.analyses.network_columns import CLOSE_TO, COMMUNITY
from groundswell.analyses.recommendations import RECOMMENDED
from groundswell.analyses.registry import ANALYSES, TABLES
from groundswell.api.analysing import view_network
from groundswell.api.freshness import list_notices
from groundswell.api.gathering import read_stored
from groundswell.api.job import Job
from groundswell.api.presenting import Presenter
from groundswell.graph.indexed.graph import IndexedGraph
from groundswell.graph.model import PETITION, USER
from groundswell.graph.records import ResultRecord
from groundswell.graph.schema import GraphTable, Table
from groundswell.graph.user_index import UserIndex
from groundswell.service.view import View

# The tables that have routes of their own, beside users and petitions.
_HELD_IN_MEMORY = (COMMUNITY, CLOSE_TO, RECOMMENDED, EVENT)


@dataclass(frozen=True)
class Snapshot:
    """All that a view is built from. Taking one is quick, so that the building keeps no other work waiting.

    Attributes:
        version: The database's version.
        graph: The data.
        records: The record of each stored result, by the name of its analysis.
        tables: The tables that each has stored.
        presenter: Makes them fit to leave the program.
    """

    version: str
    graph: IndexedGraph
    records: dict[str, ResultRecord]
    tables: dict[str, Tables]
    presenter: Presenter


def take_snapshot(job: Job, earlier: Snapshot | None) -> Snapshot:
    """Read what look-ups need. If the network has never been analysed, that is done first.

    Args:
        job: The job.
        earlier: The last snapshot, whose tables are kept for the results that are still the same.
    """
    store = job.store
    # This comes first, so that a write which is made while the snapshot is taken leads to another.
    version = job.session.database.connect().version()
    graph = store.read_graph()
    if graph.rows and network.ANALYSIS.name not in store.read_records():
        view_network(job)
    records = {name: record for name, record in store.read_records().items() if name in ANALYSES}
    tables = {}
    for name, record in records.items():
        if earlier and name in earlier.records and _identify(earlier.records[name]) == _identify(record):
            tables[name] = earlier.tables[name]
        else:
            tables[name] = read_stored(store, ANALYSES[name])
    return Snapshot(version, graph, records, tables, job.presenter)


def build_view(snapshot: Snapshot) -> View:
    """Join and index a snapshot's tables."""
    presenter = snapshot.presenter
    loaded_users = snapshot.graph.read_table(USER)
    users = loaded_users
    tables = presenter.present_tables({PETITION.table: snapshot.graph.read_table(PETITION)})
    results = {}
    for analysis in ANALYSES.values():
        record = snapshot.records.get(analysis.name)
        if record is None:
            continue
        summary = presenter.present_summary(analysis, record)
        results[analysis.name] = presenter.present_record(analysis, record) | {"summary": summary}
        stored = snapshot.tables[analysis.name]
        if USER in analysis.properties:
            users = users.join(stored[USER.table], on="id", how="left", maintain_order="left")
        for table in analysis.layer.tables:
            if table in _HELD_IN_MEMORY:
                tables[table.table] = _present(presenter, table, stored[table.table])
    tables |= presenter.present_tables({USER.table: users})
    if presenter.pseudonyms:
        # A real name must find nobody.
        index = UserIndex.from_rows(
            (user, handle, None) for user, handle in tables["users"].select("id", "screen_name").rows()
        )
    else:
        index = UserIndex.from_table(loaded_users)
    notices = list_notices(snapshot.records, snapshot.graph.fingerprint)
    return View(tables, index, results, notices, snapshot.version)


def read_table(job: Job, analysis: Analysis, table: GraphTable) -> pl.DataFrame:
    """Read one of an analysis's stored tables, in a fixed order, as it may leave the program."""
    return _present(job.presenter, table, read_stored(job.store, analysis)[table.table])


def _identify(record: ResultRecord) -> tuple[object, ...]:
    return record.version, record.computed_at


def _present(presenter: Presenter, table: GraphTable, frame: pl.DataFrame) -> pl.DataFrame:
    declared = TABLES.get(table.table) or Table.from_graph(table)
    return presenter.present_table(declared, frame.sort(declared.order_by or frame.columns[:2]))
