"""Which terms trend in which bins, and how new that is. A bin's result uses no later bin."""

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints, kernel
from groundswell.analytics.timeline import DAY

# The spans, in bins, of the short and long averages and of MACD's own average.
_SHORT, _LONG, _SIGNAL = 3, 12, 6
_RATES = tuple(2 / (span + 1) for span in (_SHORT, _LONG, _SIGNAL))
# How much of a sudden count shows in the histogram.
_GAIN = (_RATES[0] - _RATES[1]) * (1 - _RATES[2])
FEWEST_VOICES, _TRENDING = 4, 3.0
_WARM_UP = 3
_REMEMBERED = 30
# Real counts vary more than Poisson's: by about this share of their mean.
_SPREAD = 0.25
_LEAST_RISE = 2.0


def trending(voices: pl.DataFrame, totals: Ints, width: int) -> pl.DataFrame:
    """`term`, `bin`, `novelty` and `excess` voices, wherever a term's histogram is positive and unusual."""
    kept = voices.filter(pl.col("voices").max().over("term") >= FEWEST_VOICES).sort("term", "bin")
    periods = np.array(
        [period // width if period % width == 0 and period > width else 0 for period in (7 * DAY, DAY)] + [1]
    )
    terms, bins = (kept[name].to_numpy().astype(np.int64) for name in ("term", "bin"))
    novelty, excess = _novelties(
        terms, bins, kept["voices"].to_numpy().astype(np.float64), totals.astype(np.float64), periods
    )
    return kept.with_columns(novelty=novelty, excess=excess).filter(pl.col("novelty") >= _TRENDING)


@kernel
def macd_histogram(counts: Floats) -> tuple[Floats, Floats]:
    """MACD minus its own average, and the long average as it stood before each bin."""
    histogram, usual = np.empty(len(counts)), np.empty(len(counts))
    short = long = counts[0]
    signal = 0.0
    for now, count in enumerate(counts):
        usual[now] = long
        short, long = short + _RATES[0] * (count - short), long + _RATES[1] * (count - long)
        signal += _RATES[2] * (short - long - signal)
        histogram[now] = short - long - signal
    return histogram, usual


@kernel
def _novelties(terms: Ints, bins: Ints, voices: Floats, totals: Floats, periods: Ints) -> tuple[Floats, Floats]:
    novelty, excess, counts = np.zeros(len(terms)), np.zeros(len(terms)), np.zeros(len(totals))
    usual_total = macd_histogram(totals)[1]
    histogram, usual, start = np.zeros(len(totals)), np.zeros(len(totals)), 0
    while start < len(terms):
        end = start + np.searchsorted(terms[start:], terms[start] + 1)
        # Before a term's first bin everything is zero, and nothing after its last is asked for.
        life = slice(max(bins[start] - 1, 0), bins[end - 1] + 1)
        counts[bins[start:end]] = voices[start:end]
        histogram[life], usual[life] = macd_histogram(counts[life])
        for entry in range(start, end):
            now = bins[entry]
            # A term that only rises with the whole stream is no news.
            expected = usual[now] * max(1, np.sqrt(totals[now] / max(usual_total[now], 1)))
            if now >= _WARM_UP and histogram[now] > 0 and counts[now] >= max(FEWEST_VOICES, _LEAST_RISE * expected):
                novelty[entry], excess[entry] = (
                    _z_score(histogram, counts, usual[now], now, periods),
                    counts[now] - usual[now],
                )
        counts[life], histogram[life], start = 0, 0, end
    return novelty, excess


@kernel
def _z_score(histogram: Floats, counts: Floats, usual: float, now: int, periods: Ints) -> float:
    """Against the same time in earlier weeks; with under three, also in earlier days; else in the latest bins."""
    least = np.inf
    for period in periods:
        samples = min(now // period, _REMEMBERED) if period else 0
        if samples and (period > 1 or least == np.inf):
            past, level = (
                histogram[now - samples * period : now : period],
                max(counts[now - samples * period : now : period].mean(), usual),
            )
            noise = _GAIN**2 * (level + 1 + (_SPREAD * level) ** 2 * (1 + 3 / samples))
            least = min(least, (histogram[now] - max(past.mean(), 0)) / np.sqrt(max(past.var(), noise)))
            if samples >= _WARM_UP:
                break
    return least
