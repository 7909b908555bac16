"""The record of reading one file: what it held, and what was left out and why."""

from collections import Counter
from dataclasses import dataclass, field, replace

import polars as pl

from groundswell.graph.errors import InputError
from groundswell.loaders.options import LoadOptions

# The column that says where each row is in its file.
LINE = "line"
_LONGEST_QUOTED_VALUE = 60


@dataclass
class Ledger:
    """What has happened so far in reading one file. The load's summary and its list of rejects come from this.

    Attributes:
        file: The file's name, as messages give it.
        options: How the user asked for the file to be read.
        clashing_ids: By table, the ids that other files give to other things. Rows that have them are rejected.
        format: What the file turned out to be, such as "CSV table of tweets".
        records: How many records it has, including those that were left out.
        columns: For a table, the name of the column that each field was read from.
        left_out: The line and the reason of each record that was skipped or rejected.
        first_fault: The message for the first record that was rejected.
        notes: Remarks for the summary, and how often each applied.
    """

    file: str
    options: LoadOptions
    clashing_ids: dict[str, pl.Series] = field(default_factory=dict)
    format: str = ""
    records: int = 0
    columns: dict[str, str] = field(default_factory=dict)
    left_out: list[tuple[int, str]] = field(default_factory=list)
    first_fault: str | None = None
    notes: Counter[str] = field(default_factory=Counter)

    def skip(self, line: int, reason: str) -> None:
        """Leave out a valid record that is not to be loaded, such as a stream notice or a private post."""
        self.left_out.append((line, reason))

    def skip_rows(self, frame: pl.DataFrame, is_skipped: pl.Expr, reason: str) -> pl.DataFrame:
        """Skip rows of a frame, and return the others.

        Args:
            frame: The rows, with their `line`.
            is_skipped: Which rows to skip. Null counts as false.
            reason: Why they are skipped.
        """
        lines = frame.filter(is_skipped)[LINE]
        if lines.is_empty():
            return frame
        for line in lines:
            self.skip(line, reason)
        return frame.filter(~is_skipped.fill_null(False))

    def reject(self, line: int, reason: str, value: object = None) -> None:
        """Leave out a record that can't be read.

        Args:
            line: Where the record is.
            reason: What is wrong with it.
            value: The offending value, to quote in the message.

        Raises:
            InputError: If `--strict` is set.
        """
        self.first_fault = self.first_fault or f"{self.file}, line {line}: {reason}{_quote_value(value)}."
        if self.options.strict:
            raise InputError(self.first_fault)
        self.left_out.append((line, reason))

    def reject_rows(
        self, frame: pl.DataFrame, is_faulty: pl.Expr | pl.Series, reason: str, value_column: str | None = None
    ) -> pl.DataFrame:
        """Reject rows of a frame, and return the others.

        Args:
            frame: The rows, with their `line`.
            is_faulty: Which rows to reject. Null counts as false.
            reason: What is wrong with them.
            value_column: The column that holds the offending value, to quote in the message.
        """
        mask = frame.select(is_faulty.fill_null(False)).to_series()
        if not mask.any():
            return frame
        values = pl.col(value_column) if value_column else pl.lit(None)
        for line, value in frame.filter(mask).select(LINE, value=values).iter_rows():
            self.reject(line, reason, value)
        return frame.filter(~mask)

    def note(self, message: str, times: int = 1) -> None:
        """Add a remark to the summary.

        Args:
            message: The remark, in which `{n}` stands for the total of `times`.
            times: How often it applied. With zero, nothing is added.
        """
        if times:
            self.notes[message] += times

    def start_part(self) -> Ledger:
        """Return an empty ledger for some of the file's records. It never stops at a fault: `absorb` does."""
        return Ledger(self.file, replace(self.options, strict=False), self.clashing_ids)

    def absorb(self, part: Ledger) -> None:
        """Add what happened to the next of the file's records.

        Raises:
            InputError: If one was rejected, and `--strict` is set.
        """
        if part.first_fault and self.options.strict:
            raise InputError(part.first_fault)
        self.records += part.records
        self.left_out += part.left_out
        self.first_fault = self.first_fault or part.first_fault
        self.notes.update(part.notes)

    def error(self, message: str) -> InputError:
        """Make an error that names the file, for the caller to raise."""
        return InputError(f"{self.file}: {message}")


def _quote_value(value: object) -> str:
    if value is None:
        return ""
    return f" ({str(value)[:_LONGEST_QUOTED_VALUE]!r})"
