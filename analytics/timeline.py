"""Things that happened to numbered owners, for asking what had happened to each by some time."""

from datetime import datetime, timedelta
from typing import Any

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints, safe_divide

DAY = 86_400_000
HOUR, MINUTE = DAY // 24, DAY // 1440
MIN_TIME, MAX_TIME = -(2**62), 2**62
UNKNOWN_TIME = MIN_TIME


def to_milliseconds(time: datetime | timedelta) -> int:
    return round((time.total_seconds() if isinstance(time, timedelta) else time.timestamp()) * 1000)


def to_epoch_ms(times: pl.Series) -> Ints:
    """Milliseconds; `UNKNOWN_TIME` where the time is unknown."""
    return times.dt.epoch("ms").fill_null(UNKNOWN_TIME).to_numpy()


class Timeline:
    """Every question takes arrays of owners and times in milliseconds, and sees only what came strictly before."""

    def __init__(self, owners: Ints, times: Ints, **values: Floats) -> None:
        self._instants, ranks = np.unique(times, return_inverse=True)
        keys = owners.astype(np.int64) * (len(self._instants) + 1) + ranks
        self.order = np.argsort(keys, kind="stable")
        self._keys, self.owners, self.times = keys[self.order], owners[self.order], times[self.order]
        self._sums = {name: self._running(column[self.order]) for name, column in values.items()}

    @classmethod
    def from_frame(cls, frame: pl.DataFrame, owner: str = "user", *values: str) -> "Timeline":
        frame = frame.drop_nulls([owner, "at"])
        return cls(
            frame[owner].to_numpy(),
            to_epoch_ms(frame["at"]),
            **{name: frame[name].cast(pl.Float64).to_numpy() for name in values},
        )

    @staticmethod
    def _running(column: Floats) -> tuple[Floats, Ints]:
        known = np.isfinite(column)
        return np.r_[0, np.cumsum(np.where(known, column, 0), dtype=np.float64)], np.r_[
            0, np.cumsum(known, dtype=np.int32)
        ]

    def __len__(self) -> int:
        return len(self.times)

    def locate(self, owners: Ints, time: Any) -> Ints:
        """The index of each owner's first entry at or after the time."""
        return np.searchsorted(
            self._keys, owners.astype(np.int64) * (len(self._instants) + 1) + np.searchsorted(self._instants, time)
        )

    def count(self, owners: Ints, start: Any, end: Any) -> Ints:
        return self.locate(owners, end) - self.locate(owners, start)

    def sum(self, name: str, owners: Ints, start: Any, end: Any) -> Floats:
        sums = self._sums[name][0]
        return sums[self.locate(owners, end)] - sums[self.locate(owners, start)]

    def average(self, owners: Ints, start: Any, end: Any) -> dict[str, Floats]:
        """Each value's mean over the entries that have it."""
        first, last = self.locate(owners, start), self.locate(owners, end)
        return {
            name: safe_divide(sums[last] - sums[first], known[last] - known[first])
            for name, (sums, known) in self._sums.items()
        }

    def find_latest(self, owners: Ints, before: Any, back: int = 1) -> Floats:
        """The time of each owner's last entry, or of the one so many back; NaN if there is none."""
        return self._time_at(self.locate(owners, before) - back, owners, before)

    def find_earliest(self, owners: Ints, before: Any, on: int = 0) -> Floats:
        return self._time_at(self.locate(owners, MIN_TIME) + on, owners, before)

    def _time_at(self, places: Ints, owners: Ints, before: Any) -> Floats:
        if not len(self):
            return np.full(len(owners), np.nan)
        inside = np.clip(places, 0, len(self) - 1)
        return np.where(
            (inside == places) & (self.owners[inside] == owners) & (self.times[inside] < before),
            self.times[inside],
            np.nan,
        )


def to_weekday(times: Floats) -> Floats:
    """0 for Monday. The epoch began on a Thursday."""
    return (times // DAY + 3) % 7
