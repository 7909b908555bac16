"""Reading the stored results for the service. They are served as last stored, each with its date."""

import polars as pl

from groundswell.analyses import network
from groundswell.analyses.declaration import Analysis
from groundswell.analyses.events import EVENT
from groundswell.analyses.network_columns import CLOSE_TO, COMMUNITY
from groundswell.analyses.recommendations import RECOMMENDED
from groundswell.analyses.registry import ANALYSES, TABLES
from groundswell.api.analysing import view_network
from groundswell.api.freshness import list_notices
from groundswell.api.gathering import read_stored
from groundswell.api.job import Job
from groundswell.graph.model import PETITION, USER
from groundswell.graph.schema import GraphTable, Table
from groundswell.graph.user_index import UserIndex
from groundswell.service.view import View

# The tables that have routes of their own, beside users and petitions.
_HELD_IN_MEMORY = (COMMUNITY, CLOSE_TO, RECOMMENDED, EVENT)


def read_view(job: Job) -> View:
    """Read what look-ups need. If the network has never been analysed, that is done first."""
    store = job.store
    # This comes first, so that a write which is made while the view is read leads to another reading.
    version = job.session.database.connect().version()
    dataset = store.read_dataset()
    if dataset.rows and network.ANALYSIS.name not in store.read_records():
        view_network(job)
    records = store.read_records()
    users = dataset.users
    tables = job.presenter.present_tables({PETITION.table: dataset.petitions})
    results = {}
    for analysis in ANALYSES.values():
        record = records.get(analysis.name)
        if record is None:
            continue
        summary = job.presenter.present_summary(analysis, record)
        results[analysis.name] = job.presenter.present_record(analysis, record) | {"summary": summary}
        stored = read_stored(store, analysis)
        if USER in analysis.properties:
            users = users.join(stored[USER.table], on="id", how="left", maintain_order="left")
        for table in analysis.layer.tables:
            if table in _HELD_IN_MEMORY:
                tables[table.table] = _present(job, table, stored[table.table])
    tables |= job.presenter.present_tables({USER.table: users})
    if job.presenter.pseudonyms:
        # A real name must find nobody.
        index = UserIndex.from_rows(
            (user, handle, None) for user, handle in tables["users"].select("id", "screen_name").rows()
        )
    else:
        index = UserIndex.from_table(dataset.users)
    notices = list_notices(records, dataset.fingerprint)
    return View(tables, index, results, notices, version)


def read_table(job: Job, analysis: Analysis, table: GraphTable) -> pl.DataFrame:
    """Read one of an analysis's stored tables, in a fixed order, as it may leave the program."""
    return _present(job, table, read_stored(job.store, analysis)[table.table])


def _present(job: Job, table: GraphTable, frame: pl.DataFrame) -> pl.DataFrame:
    declared = TABLES.get(table.table) or Table.from_graph(table)
    return job.presenter.present_table(declared, frame.sort(declared.order_by or frame.columns[:2]))
