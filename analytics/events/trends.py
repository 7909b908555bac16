"""DeMA's first step: which terms trend in which bins, and how novel that is. A bin's result uses no later bin."""

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints, kernel
from groundswell.analytics.timeline import DAY

# An exponential moving average over n bins has a smoothing factor of 2 / (n + 1).
_SHORT_ALPHA = 2 / (3 + 1)
_LONG_ALPHA = 2 / (12 + 1)
_SIGNAL_ALPHA = 2 / (6 + 1)
# How much the MACD histogram rises when one bin's count rises by one.
_HISTOGRAM_GAIN = (_SHORT_ALPHA - _LONG_ALPHA) * (1 - _SIGNAL_ALPHA)

_MIN_VOICES = 4
_MIN_NOVELTY = 3.0
_MIN_RATIO_TO_EXPECTED = 2.0
_WARM_UP_BINS = 3

# The cycles within which a bin is compared with earlier ones, longest first.
_SEASONS = (7 * DAY, DAY)
_ENOUGH_SAMPLES = 3
_MAX_SAMPLES = 30
# Real counts vary more than Poisson's do, by about this share of their mean.
_OVERDISPERSION = 0.25


def trending(voices: pl.DataFrame, totals: Ints, width: int) -> pl.DataFrame:
    """Find the bins in which a term's MACD histogram is positive and unusually high, after Hu's DeMA.

    Novelty is the z-score of the histogram against the same time in earlier weeks or days, or else in the latest bins.

    Args:
        voices: The `voices` of each `term` in each `bin`, as `Stream.voices` gives them.
        totals: The number of posts in each bin.
        width: The width of a bin, in milliseconds.

    Returns:
        The rows of `voices` that trend, with their `novelty` and their `excess` of voices over the term's long average.
    """
    candidates = voices.filter(pl.col("voices").max().over("term") >= _MIN_VOICES).sort("term", "bin")
    novelty, excess = _compute_novelty(
        candidates["term"].to_numpy().astype(np.int64),
        candidates["bin"].to_numpy().astype(np.int64),
        candidates["voices"].to_numpy().astype(np.float64),
        totals.astype(np.float64),
        _list_periods(width),
    )
    return candidates.with_columns(novelty=novelty, excess=excess).filter(pl.col("novelty") >= _MIN_NOVELTY)


def _list_periods(width: int) -> Ints:
    """List the length of each season that is a whole number of several bins, and then 1, for the latest bins."""
    periods = [season // width for season in _SEASONS if season % width == 0 and season > width]
    return np.array([*periods, 1])


@kernel
def macd_histogram(counts: Floats) -> tuple[Floats, Floats]:
    """Compute the histogram of moving average convergence divergence (MACD).

    MACD = EMA_3(counts) - EMA_12(counts), and its histogram is MACD - EMA_6(MACD), where EMA_n is the exponential
    moving average with a span of n bins.

    Args:
        counts: The count in each bin. There is at least one.

    Returns:
        The histogram, and the baseline: the long average as it stood before each bin.

    Example:
        >>> histogram, baseline = macd_histogram(np.array([2.0, 2.0, 15.0, 2.0]))
        >>> histogram.round(2).tolist()
        [0.0, 0.0, 3.21, 0.19]
        >>> baseline.tolist()
        [2.0, 2.0, 2.0, 4.0]
    """
    histogram = np.empty(len(counts))
    baseline = np.empty(len(counts))
    short_average = counts[0]
    long_average = counts[0]
    signal = 0.0
    for now, count in enumerate(counts):
        baseline[now] = long_average
        short_average += _SHORT_ALPHA * (count - short_average)
        long_average += _LONG_ALPHA * (count - long_average)
        macd = short_average - long_average
        signal += _SIGNAL_ALPHA * (macd - signal)
        histogram[now] = macd - signal
    return histogram, baseline


@kernel
def _compute_novelty(terms: Ints, bins: Ints, voices: Floats, totals: Floats, periods: Ints) -> tuple[Floats, Floats]:
    """Compute the novelty and excess of rows that are sorted by term and bin. Both are 0 where a term isn't rising."""
    novelty = np.zeros(len(terms))
    excess = np.zeros(len(terms))
    _, total_baseline = macd_histogram(totals)
    # One term's series over all the bins. The arrays are reused from term to term.
    counts = np.zeros(len(totals))
    histogram = np.zeros(len(totals))
    baseline = np.zeros(len(totals))
    start = 0
    while start < len(terms):
        end = start + np.searchsorted(terms[start:], terms[start] + 1)
        # Before a term's first bin everything is zero, and nothing after its last is needed.
        lifetime = slice(max(bins[start] - 1, 0), bins[end - 1] + 1)
        counts[bins[start:end]] = voices[start:end]
        histogram[lifetime], baseline[lifetime] = macd_histogram(counts[lifetime])
        for row in range(start, end):
            now = bins[row]
            # More is expected of every term while the whole stream is busier than usual.
            stream_growth = totals[now] / max(total_baseline[now], 1)
            expected = baseline[now] * max(1, np.sqrt(stream_growth))
            min_count = max(_MIN_VOICES, _MIN_RATIO_TO_EXPECTED * expected)
            if now >= _WARM_UP_BINS and histogram[now] > 0 and counts[now] >= min_count:
                novelty[row] = _compute_z_score(histogram, counts, baseline[now], now, periods)
                excess[row] = counts[now] - baseline[now]
        counts[lifetime] = 0
        histogram[lifetime] = 0
        start = end
    return novelty, excess


@kernel
def _compute_z_score(histogram: Floats, counts: Floats, baseline: float, now: int, periods: Ints) -> float:
    """Compute the z-score of one bin's histogram against the same time in earlier weeks.

    With too few weeks, earlier days are tried as well, and the lower score counts. The latest bins are used only if
    there is no earlier week or day.
    """
    z_score = np.inf
    for period in periods:
        samples = min(now // period, _MAX_SAMPLES)
        has_seasonal_score = z_score != np.inf
        if samples == 0 or (period == 1 and has_seasonal_score):
            continue
        earlier = slice(now - samples * period, now, period)
        past = histogram[earlier]
        level = max(counts[earlier].mean(), baseline)
        # A flat past would make any rise infinitely novel, so the variance is at least that of counts at this level.
        # The fewer the samples, the higher this floor.
        min_variance = _HISTOGRAM_GAIN**2 * (level + 1 + (_OVERDISPERSION * level) ** 2 * (1 + 3 / samples))
        deviation = histogram[now] - max(past.mean(), 0)
        z_score = min(z_score, deviation / np.sqrt(max(past.var(), min_variance)))
        if samples >= _ENOUGH_SAMPLES:
            break
    return z_score
