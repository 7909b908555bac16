"""The account of reading one file: what it held, and what was left out and why."""

from collections import Counter
from dataclasses import dataclass, field

import polars as pl

from groundswell.graph.errors import InputError
from groundswell.loaders.options import LoadOptions

LINE = "line"


@dataclass
class Ledger:
    file: str
    options: LoadOptions
    format: str = ""
    records: int = 0
    columns: dict[str, str] = field(default_factory=dict)
    left_out: list[tuple[int, str]] = field(default_factory=list)
    first_fault: str | None = None
    notes: Counter[str] = field(default_factory=Counter)

    def skip(self, line: int, reason: str) -> None:
        """Leave out a sound record that isn't for us, such as a stream notice or a private post."""
        self.left_out.append((line, reason))

    def reject(self, line: int, reason: str, value: object = None) -> None:
        """Leave out a record that can't be read."""
        self.first_fault = self.first_fault or f"{self.file}, line {line}: {reason}{shown(value)}."
        if self.options.strict:
            raise InputError(self.first_fault)
        self.left_out.append((line, reason))

    def reject_rows(
        self, frame: pl.DataFrame, faulty: pl.Expr | pl.Series, reason: str, value: str | None = None
    ) -> pl.DataFrame:
        """The frame without its faulty rows."""
        mask = frame.select(faulty.fill_null(False)).to_series()
        if not mask.any():
            return frame
        for row in frame.filter(mask).select(LINE, *filter(None, [value])).iter_rows():
            self.reject(row[0], reason, *row[1:])
        return frame.filter(~mask)

    def note(self, message: str, times: int = 1) -> None:
        """Say something in the summary. `{n}` stands for how often it applied."""
        if times:
            self.notes[message] += times

    def error(self, message: str) -> InputError:
        return InputError(f"{self.file}: {message}")


def shown(value: object) -> str:
    return "" if value is None else f" ({str(value)[:60]!r})"
