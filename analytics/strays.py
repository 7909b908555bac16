"""Telling where a collection really begins and ends, though a few of its dates are far from the rest."""

import numpy as np
from numpy.typing import NDArray

_MAX_SHARE = 0.02
# So many may be strays however small the collection is.
_ALWAYS_POSSIBLE = 3
_FEWEST_OTHERS = 30
# A stray follows a gap that is this many times the longest one lately, such as a weekend.
_GAP_RATIO = 3
# From there on, things happen at less than this share of the usual rate.
_MAX_RATE_RATIO = 0.05


def count_late_strays(times: NDArray[np.int64]) -> int:
    """Count the last few times, if they come after a gap unlike any other and the collection doesn't resume with them.

    Args:
        times: Times in order. To find the earliest strays, reverse and negate them.

    Example:
        >>> hourly = np.arange(100)
        >>> count_late_strays(np.r_[hourly, 300, 9000]), count_late_strays(np.r_[hourly, 105])
        (2, 0)
    """
    most = min(max(_ALWAYS_POSSIBLE, int(_MAX_SHARE * len(times))), len(times) - _FEWEST_OTHERS)
    if most <= 0:
        return 0
    # Only the later half is compared with, since a collection's pace changes, and its start may have strays too.
    recent = times[(len(times) - most) // 2 :].astype(np.float64)
    gaps = np.diff(recent)
    # Each candidate is the position of a first stray.
    firsts = np.arange(len(recent) - most, len(recent))
    longest_earlier_gap = np.maximum.accumulate(gaps)[firsts - 2]
    usual_gap = (recent[firsts - 1] - recent[0]) / (firsts - 1)
    gap_among_strays = (recent[-1] - recent[firsts - 1]) / (len(recent) - firsts)
    is_apart = (gaps[firsts - 1] > _GAP_RATIO * longest_earlier_gap) & (longest_earlier_gap > 0)
    is_sparse = gap_among_strays * _MAX_RATE_RATIO > usual_gap
    found = firsts[is_apart & is_sparse]
    return int(len(recent) - found[0]) if len(found) else 0
