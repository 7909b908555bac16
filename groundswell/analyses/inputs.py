"""What an analysis is given to compute from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from groundswell.analyses.declaration import Analysis
from groundswell.analytics.activity import Activity
from groundswell.analytics.result import Result
from groundswell.analytics.settings import Seed, Window
from groundswell.graph.dataset import Dataset
from groundswell.graph.options import Options
from groundswell.graph.store import Store
lazy from groundswell.analytics.text.lexicon import Lexicon


@dataclass(frozen=True)
class WindowedData:
    """The whole dataset, and the window of it that analyses see."""

    dataset: Dataset
    window: Window

    @cached_property
    def activity(self) -> Activity:
        """What happened in the window. With `as_of`, it holds nothing that was read at collection time."""
        return Activity(self.dataset.window(self.window.since, self.window.as_of))

    @cached_property
    def activity_with_outcomes(self) -> Activity:
        """The same, with the counts of posts and the outcomes of petitions. Use those only as labels."""
        if self.window.as_of is None:
            return self.activity
        return Activity(self.dataset.window(self.window.since, self.window.as_of, with_outcomes=True))


@dataclass(frozen=True)
class Setup:
    """The settings of one computation.

    Attributes:
        groups: Each group of options, by its class.
        files: What was read from each option that names a file.
    """

    groups: dict[type[Options], Options]
    files: dict[str, pl.DataFrame]

    def get[Group: Options](self, group: type[Group]) -> Group:
        """Return one of the groups of options that the analysis declares."""
        values = self.groups[group]
        assert isinstance(values, group)
        return values

    @property
    def seed(self) -> int:
        """The seed of every random choice."""
        return self.get(Seed).seed

    @cached_property
    def lexicon(self) -> Lexicon:
        """The built-in word lists, with those of `--dic`."""
        return Lexicon(dict(self.files["dic"].iter_rows()) if "dic" in self.files else None)


@dataclass(frozen=True)
class Inputs:
    """All that `Analysis.compute` may use.

    Attributes:
        data: The data.
        setup: Its settings and files.
        compute_needed: Returns the result of one of the analyses that it needs, and records that it was used.
        store: The store, for reading the analysis's own earlier result.
    """

    data: WindowedData
    setup: Setup
    compute_needed: Callable[[Analysis], Result]
    store: Store
