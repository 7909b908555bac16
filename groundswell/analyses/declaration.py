"""The class that declares an analysis."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from groundswell.analytics.result import Result
from groundswell.analytics.settings import Seed
from groundswell.graph.options import Options
from groundswell.graph.schema import Column, Layer, Node, Relationship, Table

if TYPE_CHECKING:
    import polars as pl

    from groundswell.analyses.inputs import Inputs
    from groundswell.report.parts import ReportData, Section

Tables = dict[str, "pl.DataFrame"]
# Reads the file or frame that an option names. It is given that, and all the options of the command.
FileReader = Callable[[Any, Mapping[str, Any]], "pl.DataFrame"]


class Presentation(Protocol):
    """How an analysis is put in words and pictures: a module of `report/sections`."""

    def describe_findings(self, summary: Any) -> list[str]:
        """Return the sentences that the command prints."""

    def describe_method(self, summary: Any) -> str:
        """Return the text for the report's Methods."""

    def build_sections(self, data: ReportData, summary: Any, /) -> list[Section]:
        """Return its sections of the report."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Analysis:
    """An analysis: all that commands, `run`, the store, exports, pseudonyms, HTTP, the report and the docs know of it.

    Attributes:
        name: Its key in summaries and HTTP paths, and the name of its stored record and of its files.
        title: What sentences call its results, such as "churn risks".
        command: Its command, such as "events detect". The Python method has the same path.
        purpose: The command's help.
        order: Its place in `run` and in the report. It comes after the analyses that it needs.
        compute: Computes it. The result has the `tables`, and a table for each thing that it stores.
        present: Imports and returns its `Presentation`.
        settings: The groups of options that decide its result. Every analysis also has a seed.
        files: The reader of each of those options that names a file. What is read is stored with the result.
        needs: The analyses whose results it may ask for. Its command takes their options too.
        tables: The tables that its command returns, the main one first. Exports have those that it stores.
        properties: The properties that it stores on each kind of loaded node.
        nodes: The nodes that it stores.
        relationships: The relationships that it stores.
        derive_tables: Makes further tables for an export from the stored ones.
        preview: The table of which the command prints the top, and then the columns that it prints.
        runs_if_given: If not None, `run` computes it only if it is stored or one of these options is given.
        saves_model: Whether the result's model is saved in the workspace.
        keeps_tables: Whether all its tables are kept in the workspace, so that it isn't computed again while it is up
            to date. Such an analysis needs no other, and has no model.
        works_without_data: Whether it can run with nothing loaded.
    """

    name: str
    title: str
    command: str
    purpose: str
    order: int
    compute: Callable[[Inputs], Result]
    present: Callable[[], Presentation]
    settings: tuple[type[Options], ...] = ()
    files: Mapping[str, FileReader] = field(default_factory=dict)
    needs: tuple[Analysis, ...] = ()
    tables: tuple[Table, ...]
    properties: Mapping[Node, tuple[Column, ...]] = field(default_factory=dict)
    nodes: tuple[Node, ...] = ()
    relationships: tuple[Relationship, ...] = ()
    derive_tables: Callable[[Tables], Tables] | None = None
    preview: tuple[str, ...] = ()
    runs_if_given: tuple[str, ...] | None = None
    saves_model: bool = False
    keeps_tables: bool = False
    works_without_data: bool = False

    @cached_property
    def layer(self) -> Layer:
        """What it stores in the graph."""
        return Layer(self.name, tuple(self.properties.items()), self.nodes, self.relationships)

    @property
    def own_options(self) -> tuple[type[Options], ...]:
        """The groups of options that its record holds."""
        return (*self.settings, Seed)

    @property
    def all_options(self) -> tuple[type[Options], ...]:
        """Its own groups of options, and those of the analyses that it needs."""
        of_needed = [group for needed in self.needs for group in needed.all_options]
        return tuple(dict.fromkeys([*self.settings, *of_needed, Seed]))
