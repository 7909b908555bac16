"""Times as milliseconds since the epoch, and an index for asking what had happened to whom by a given time."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints, safe_divide

MINUTE = 60_000
HOUR = 60 * MINUTE
DAY = 24 * HOUR
# Before and after every real time.
MIN_TIME = -(2**62)
MAX_TIME = 2**62
# Stands for null in an array of times, and so sorts first.
UNKNOWN_TIME = MIN_TIME
_EPOCH_WEEKDAY = 3  # Thursday


def to_milliseconds(time: datetime | timedelta) -> int:
    """Convert a time to milliseconds since the epoch, or a duration to milliseconds.

    Args:
        time: The time or duration.
    """
    seconds = time.total_seconds() if isinstance(time, timedelta) else time.timestamp()
    return round(seconds * 1000)


def to_epoch_ms(times: pl.Series) -> Ints:
    """Convert a column of times to milliseconds since the epoch.

    Args:
        times: The times. A null becomes `UNKNOWN_TIME`.
    """
    return times.dt.epoch("ms").fill_null(UNKNOWN_TIME).to_numpy()


def to_weekday(times: Floats) -> Floats:
    """Return the day of the week of each time, from 0 for Monday.

    Args:
        times: Milliseconds since the epoch.
    """
    return (times // DAY + _EPOCH_WEEKDAY) % 7


class _PrefixSums(NamedTuple):
    """Element i holds the sum, and the number, of the known values among the first i entries."""

    sums: Floats
    counts: Ints


def _compute_prefix_sums(values: Floats) -> _PrefixSums:
    is_known = np.isfinite(values)
    sums = np.cumsum(np.where(is_known, values, 0), dtype=np.float64)
    counts = np.cumsum(is_known, dtype=np.int32)
    return _PrefixSums(np.r_[0, sums], np.r_[0, counts])


class Timeline:
    """Timed entries that each belong to an owner, such as a user, indexed for queries over periods.

    A query takes an array of owners and gives one answer for each. Each of its times, in milliseconds, is either one
    number or an array with a number for each owner. A period includes its start and excludes its end.

    Args:
        owners: The number of each entry's owner.
        times: Each entry's time.
        **values: Columns to sum or average, with one value for each entry, and NaN where it is unknown.

    Attributes:
        order: The positions of the given entries, sorted by owner and then by time.
        owners: The owners in that order.
        times: The times in that order.

    Example:
        >>> posts = Timeline(np.array([0, 0, 1]), np.array([10, 30, 20]), words=np.array([4.0, 8.0, 5.0]))
        >>> users = np.array([0, 1, 2])
        >>> posts.count(users, MIN_TIME, 30).tolist()
        [1, 1, 0]
        >>> posts.average(users, MIN_TIME, MAX_TIME)["words"].tolist()
        [6.0, 5.0, nan]
        >>> posts.find_latest(users, before=30).tolist()
        [10.0, 20.0, nan]
    """

    def __init__(self, owners: Ints, times: Ints, **values: Floats) -> None:
        self._distinct_times, time_ranks = np.unique(times, return_inverse=True)
        keys = self._make_keys(owners, time_ranks)
        self.order = np.argsort(keys, kind="stable")
        self.owners = owners[self.order]
        self.times = times[self.order]
        self._keys = keys[self.order]
        self._prefix_sums = {name: _compute_prefix_sums(column[self.order]) for name, column in values.items()}

    @classmethod
    def from_frame(cls, frame: pl.DataFrame, owner: str = "user", *values: str) -> Self:
        """Index the rows of a table, leaving out those without an owner or a time.

        Args:
            frame: A table with its times in the column `at`.
            owner: The column of owners.
            *values: The columns to sum or average.
        """
        frame = frame.drop_nulls([owner, "at"])
        columns = {name: frame[name].cast(pl.Float64).to_numpy() for name in values}
        return cls(frame[owner].to_numpy(), to_epoch_ms(frame["at"]), **columns)

    def __len__(self) -> int:
        return len(self.times)

    def locate(self, owners: Ints, time: Any) -> Ints:
        """Return the position of each owner's first entry at or after a time, or the position that it would have.

        Args:
            owners: The owners to ask about.
            time: The time.
        """
        time_ranks = np.searchsorted(self._distinct_times, time)
        return np.searchsorted(self._keys, self._make_keys(owners, time_ranks))

    def count(self, owners: Ints, start: Any, end: Any) -> Ints:
        """Count each owner's entries in a period.

        Args:
            owners: The owners to ask about.
            start: The start of the period.
            end: The end of the period.
        """
        return self.locate(owners, end) - self.locate(owners, start)

    def sum(self, name: str, owners: Ints, start: Any, end: Any) -> Floats:
        """Sum the known values of one column over each owner's entries in a period.

        Args:
            name: The column.
            owners: The owners to ask about.
            start: The start of the period.
            end: The end of the period.
        """
        sums = self._prefix_sums[name].sums
        return sums[self.locate(owners, end)] - sums[self.locate(owners, start)]

    def average(self, owners: Ints, start: Any, end: Any) -> dict[str, Floats]:
        """Average the known values of every column over each owner's entries in a period.

        Args:
            owners: The owners to ask about.
            start: The start of the period.
            end: The end of the period.

        Returns:
            The means for each column's name, with NaN for an owner who has no known value.
        """
        low = self.locate(owners, start)
        high = self.locate(owners, end)
        return {
            name: safe_divide(sums[high] - sums[low], counts[high] - counts[low])
            for name, (sums, counts) in self._prefix_sums.items()
        }

    def find_latest(self, owners: Ints, before: Any, back: int = 1) -> Floats:
        """Return the time of each owner's last entry before a time, or NaN if there is none.

        Args:
            owners: The owners to ask about.
            before: Only entries strictly before this time are seen.
            back: 1 for the last entry, 2 for the one before it, and so on.
        """
        return self._read_times(self.locate(owners, before) - back, owners, before)

    def find_earliest(self, owners: Ints, before: Any, skip: int = 0) -> Floats:
        """Return the time of each owner's first entry before a time, or NaN if there is none.

        Args:
            owners: The owners to ask about.
            before: Only entries strictly before this time are seen.
            skip: 0 for the first entry, 1 for the second, and so on.
        """
        return self._read_times(self.locate(owners, MIN_TIME) + skip, owners, before)

    def _make_keys(self, owners: Ints, time_ranks: Ints) -> Ints:
        """Combine owners and times into integers that sort by both. Times themselves would overflow; ranks don't."""
        return owners.astype(np.int64) * (len(self._distinct_times) + 1) + time_ranks

    def _read_times(self, positions: Ints, owners: Ints, before: Any) -> Floats:
        """Return the time at each position, or NaN if it is out of range, another owner's, or too late."""
        if not len(self):
            return np.full(len(owners), np.nan)
        clipped = np.clip(positions, 0, len(self) - 1)
        times = self.times[clipped]
        is_valid = (clipped == positions) & (self.owners[clipped] == owners) & (times < before)
        return np.where(is_valid, times, np.nan)
