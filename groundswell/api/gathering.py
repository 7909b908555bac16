"""Collecting the results that an export or a report shows: those just computed, and the stored ones."""

from dataclasses import dataclass, field

from groundswell.analyses import network
from groundswell.analyses.declaration import Analysis, Tables
from groundswell.analyses.registry import ANALYSES
from groundswell.api.freshness import Notice, list_out_of_date
from groundswell.api.runner import Runner
from groundswell.graph.dtypes import conform
from groundswell.graph.records import ResultRecord
from groundswell.graph.schema import ENDS
from groundswell.graph.store import Store
from groundswell.report.freshness import describe_other_window


@dataclass
class Gathered:
    """The results of one window.

    Attributes:
        records: The record of each result, by the name of its analysis.
        tables: The tables of each result. For a prediction, these are the ones that it stores.
        out_of_date: The notices for those of the results that are out of date.
        other_window: For each stored result that is of another window and so was not gathered, the reason in words.
    """

    records: dict[str, ResultRecord] = field(default_factory=dict)
    tables: dict[str, Tables] = field(default_factory=dict)
    out_of_date: dict[str, Notice] = field(default_factory=dict)
    other_window: dict[str, str] = field(default_factory=dict)

    @property
    def current(self) -> list[Analysis]:
        """The analyses whose results are up to date."""
        return [ANALYSES[name] for name in self.records if name not in self.out_of_date]

    def join_tables(self, *, with_out_of_date: bool) -> Tables:
        """Return the network's tables with the predictions' columns and tables added."""
        tables = select_declared(network.ANALYSIS, self.tables[network.ANALYSIS.name])
        analyses = [ANALYSES[name] for name in self.records] if with_out_of_date else self.current
        for analysis in analyses:
            if analysis is not network.ANALYSIS:
                tables = add_stored_tables(tables, analysis, self.tables[analysis.name])
        return tables


def gather_results(runner: Runner) -> Gathered:
    """Gather what the runner has computed, the network among it, and read the other results from its store."""
    stored = runner.store.read_records()
    records = stored | {name: computed.record for name, computed in runner.computed.items()}
    notices = list_out_of_date(records, runner.data.dataset.fingerprint)
    window = runner.data.window
    gathered = Gathered()
    for name, analysis in ANALYSES.items():
        record = records.get(name)
        if record is None:
            continue
        if (record.since, record.as_of) != (window.since, window.as_of):
            gathered.other_window[name] = describe_other_window(analysis.title, record)
            continue
        gathered.records[name] = record
        if name in notices:
            gathered.out_of_date[name] = notices[name]
        if name in runner.computed:
            gathered.tables[name] = runner.computed[name].result.tables
        else:
            gathered.tables[name] = read_stored(runner.store, analysis)
    return gathered


def select_declared(analysis: Analysis, tables: Tables) -> Tables:
    """Return those of a result's tables that its command returns."""
    return {table.name: tables[table.name] for table in analysis.tables if table.name in tables}


def read_stored(store: Store, analysis: Analysis) -> Tables:
    """Read the tables that an analysis stored, with the columns named as results name them."""
    tables = {table.table: frame for table, frame in store.read_tables(analysis.layer).items()}
    for rel in analysis.relationships:
        tables[rel.table] = tables[rel.table].rename(dict(zip(ENDS, rel.names, strict=True)))
    return tables


def add_stored_tables(tables: Tables, analysis: Analysis, own: Tables) -> Tables:
    """Add what an analysis stores to the tables of an export.

    Args:
        tables: The tables so far.
        analysis: The analysis.
        own: Its tables, as computed or as read from the store.
    """
    tables = dict(tables)
    for node in analysis.properties:
        schema = analysis.layer.schemas[node]
        properties = conform(own[node.table], schema).select(list(schema))
        tables[node.table] = tables[node.table].join(properties, on=node.key, how="left", maintain_order="left")
    for node in analysis.nodes:
        tables[node.table] = own[node.table].sort(node.key)
    for rel in analysis.relationships:
        source, target = rel.names
        tables[rel.table] = own[rel.table].sort(source, *(column.name for column in rel.columns[:1]), target)
    if analysis.derive_tables:
        tables |= analysis.derive_tables(tables)
    return tables
