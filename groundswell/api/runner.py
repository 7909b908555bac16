"""Computing analyses on one state of the data, and storing their results with what they depend on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import polars as pl
from threadpoolctl import threadpool_limits

from groundswell.analyses import network
from groundswell.analyses.declaration import Analysis
from groundswell.analyses.inputs import Inputs, Setup, WindowedData
from groundswell.analyses.registry import ANALYSES
from groundswell.analytics.result import Result
from groundswell.api.setups import build_setup, compute_version, describe_settings
from groundswell.exports.json_text import to_json_values
from groundswell.graph.dtypes import conform, schema_of
from groundswell.graph.errors import NotEnoughDataError
from groundswell.graph.mapped import spill
from groundswell.graph.progress import log, stage
from groundswell.graph.records import ResultRecord, find_out_of_date
from groundswell.graph.schema import ENDS, GraphTable, Relationship
from groundswell.graph.store import Store, StoredResult
from groundswell.report.freshness import describe_nothing_learned, describe_unknown_settings


@dataclass(frozen=True)
class Computed:
    """A result that has just been computed, with its settings and the record that it would be stored under."""

    result: Result
    setup: Setup
    record: ResultRecord


class Runner:
    """Computes each analysis at most once. Nothing is stored until `save` is called.

    Args:
        store: The store, which the caller has locked.
        data: The data and the window.
        given: The options of the command.
    """

    def __init__(self, store: Store, data: WindowedData, given: Mapping[str, Any]) -> None:
        self.store = store
        self.data = data
        self.computed: dict[str, Computed] = {}
        self._given = given

    def compute(self, analysis: Analysis, *, keep_settings: bool) -> Computed:
        """Compute an analysis. One that it needs is computed with that one's stored settings.

        Args:
            analysis: The analysis.
            keep_settings: Whether options that weren't given are those of its stored result, or else the defaults.
        """
        if analysis.name in self.computed:
            return self.computed[analysis.name]
        if not self.data.dataset.rows and not analysis.works_without_data:
            raise NotEnoughDataError("Nothing is loaded yet. Name some files, or run `groundswell load FILES` first.")
        stored = self.store.read_records().get(analysis.name) if keep_settings else None
        if stored and stored.format == 1 and stored.name != network.ANALYSIS.name:
            log.warning("%s", describe_unknown_settings(analysis.title, analysis.command))
        setup = build_setup(analysis, self._given, stored, self.store)
        if stored and (kept := self._read_kept(analysis, setup, stored)):
            self.computed[analysis.name] = kept
            return kept
        used: dict[str, str] = {}

        def compute_needed(needed: Analysis) -> Result:
            assert needed in analysis.needs, f"{analysis.name} must declare that it needs {needed.name}"
            computed = self.compute(needed, keep_settings=True)
            used[needed.name] = computed.record.version
            return computed.result

        # On one thread, linear algebra sums in one order, and doesn't crawl when the database has a core.
        with stage(analysis.name, f"Computing the {analysis.title}"), threadpool_limits(1, "blas"):
            result = analysis.compute(Inputs(self.data, setup, compute_needed, self.store))
        result = replace(result, tables=_complete_tables(analysis, result), summary=to_json_values(result.summary))
        self.computed[analysis.name] = Computed(result, setup, self._make_record(analysis, result, setup, used))
        return self.computed[analysis.name]

    def save(self, analysis: Analysis) -> bool:
        """Store a computed result, and those that it used. Return False if an earlier result had to stay."""
        computed = self.computed[analysis.name]
        record = computed.record
        stored = self.store.read_records()
        for name in (*record.inputs, analysis.name):
            if name in stored and stored[name].learned and not self.computed[name].record.learned:
                log.warning("%s", describe_nothing_learned(ANALYSES[name].title))
                return False
        for name in computed.record.inputs:
            used = self.computed[name].record
            if name in stored and (stored[name].since, stored[name].as_of) != (used.since, used.as_of):
                # Nobody asked for that result to be replaced by one of another window.
                inputs = {other: version for other, version in record.inputs.items() if other != name}
                record = replace(record, inputs=inputs, unstored_inputs=record.unstored_inputs | {name: used.settings})
            else:
                self.save_if_changed(ANALYSES[name])
        tables = {table: _select_stored(analysis, table, computed.result) for table in analysis.layer.schemas}
        attachments = computed.setup.files | computed.result.attachments
        kept = computed.result.tables if analysis.keeps_tables else None
        self.store.save_result(StoredResult(analysis.layer, record, tables, attachments, kept))
        return True

    def save_if_changed(self, analysis: Analysis) -> None:
        """Do as `save` does, unless this very result is stored already, and is up to date."""
        stored = self.store.read_records()
        is_same = (
            analysis.name in stored and stored[analysis.name].version == self.computed[analysis.name].record.version
        )
        if not is_same or analysis.name in find_out_of_date(stored, self.data.dataset.fingerprint):
            self.save(analysis)
        elif analysis.keeps_tables and self.store.read_computed(stored[analysis.name]) is None:
            self.store.keep_computed(stored[analysis.name], self.computed[analysis.name].result.tables)

    def _read_kept(self, analysis: Analysis, setup: Setup, stored: ResultRecord) -> Computed | None:
        """Return the stored result, if computing would give the same and all its tables are at hand."""
        if not analysis.keeps_tables or stored.interrupted:
            return None
        version = compute_version(analysis.name, self.data.dataset.fingerprint, self.data.window, setup, {})
        tables = self.store.read_computed(stored) if version == stored.version else None
        if tables is None:
            return None
        result = Result(tables, stored.summary, attachments=self.store.read_attachments(analysis.name))
        return Computed(result, setup, replace(stored, loaded_since=False))

    def _make_record(self, analysis: Analysis, result: Result, setup: Setup, used: dict[str, str]) -> ResultRecord:
        window = self.data.window
        data_version = self.data.dataset.fingerprint
        return ResultRecord(
            name=analysis.name,
            version=compute_version(analysis.name, data_version, window, setup, used),
            computed_at=datetime.now(UTC).replace(microsecond=0),
            data_version=data_version,
            since=window.since,
            as_of=window.as_of,
            settings=describe_settings(setup),
            inputs=used,
            summary=dict(result.summary),
            learned=result.learned,
        )


def _complete_tables(analysis: Analysis, result: Result) -> dict[str, pl.DataFrame]:
    """Give each declared table all its columns, so that a column which couldn't be computed is null."""
    declared = [table for table in analysis.tables if table.name in result.tables]
    return result.tables | {
        table.name: spill(conform(result.tables[table.name], schema_of(table.columns))) for table in declared
    }


def _select_stored(analysis: Analysis, table: GraphTable, result: Result) -> pl.DataFrame:
    frame = result.tables[table.table]
    if isinstance(table, Relationship):
        frame = frame.rename(dict(zip(table.names, ENDS, strict=True)))
    schema = analysis.layer.schemas[table]
    return conform(frame, schema).select(list(schema))
