"""Making tables and summaries fit to leave the program: declared columns first, and pseudonyms if asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import polars as pl

from groundswell.analyses.declaration import Analysis, Tables
from groundswell.analyses.registry import ANALYSES, TABLES
from groundswell.exports.columns import order_columns
from groundswell.exports.json_text import to_json_values
from groundswell.exports.pseudonyms import Pseudonyms
from groundswell.graph.dataset import Dataset
from groundswell.graph.options import list_fields
from groundswell.graph.records import Load, ResultRecord
from groundswell.graph.schema import Table
from groundswell.graph.workspace import Workspace
lazy from groundswell.exports.names import AccountNames


@dataclass(frozen=True)
class Presenter:
    """Everything that a command returns, writes or serves passes through here."""

    pseudonyms: Pseudonyms | None = None

    @classmethod
    def with_pseudonyms(cls, workspace: Workspace, dataset: Dataset) -> Self:
        """Return a presenter that pseudonymises with the workspace's key."""
        return cls(Pseudonyms(workspace.secret("pseudonym-key"), AccountNames(dataset)))

    def present_table(self, table: Table, frame: pl.DataFrame) -> pl.DataFrame:
        """Return one table as it may leave the program."""
        frame = order_columns(table, frame)
        return self.pseudonyms.pseudonymise_table(table, frame) if self.pseudonyms else frame

    def present_tables(self, tables: Tables) -> Tables:
        """Do the same for tables of the analyses, by name."""
        return {name: self.present_table(TABLES[name], frame) for name, frame in tables.items()}

    def present_summary(self, analysis: Analysis, record: ResultRecord) -> dict[str, Any]:
        """Return a result's summary, with its findings in sentences under `says`."""
        summary = self.pseudonyms.pseudonymise_summary(record.summary) if self.pseudonyms else record.summary
        if record.format == 1:
            # Such a summary has other keys, and holds its sentences, which may quote a handle.
            return summary | {"says": [] if self.pseudonyms else summary.get("says", [])}
        return summary | {"says": analysis.present().describe_findings(summary)}

    def present_record(self, analysis: Analysis, record: ResultRecord) -> dict[str, Any]:
        """Return when and how a result was computed, as JSON values."""
        return to_json_values(
            {
                "computed_at": record.computed_at,
                "version": record.version,
                "window": {"since": record.since, "as_of": record.as_of},
                "settings": self._present_settings(analysis, record.settings),
                "inputs": record.inputs,
                "unstored_inputs": {
                    name: self._present_settings(ANALYSES[name], settings)
                    for name, settings in record.unstored_inputs.items()
                },
            }
        )

    def name_sources(self, loads: list[Load]) -> list[str]:
        """Name the loaded files. A file's name can be a person's, so pseudonymised results give only formats."""
        return [load.format if self.pseudonyms else Path(load.file).name for load in loads]

    def _present_settings(self, analysis: Analysis, settings: Mapping[str, Any]) -> dict[str, Any]:
        private = [field.name for field in list_fields(analysis.own_options) if field.metadata["private"]]
        return {name: value for name, value in settings.items() if not (self.pseudonyms and name in private)}
