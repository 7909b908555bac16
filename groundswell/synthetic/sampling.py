"""Vectorised random draws, and ways to turn them into columns."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints


def draw_flags(random: np.random.Generator, probability: float | Floats, size: int) -> Ints:
    """Draw `size` booleans that are true with the given probability, which may differ for each."""
    return random.random(size) < probability


def draw_weighted(random: np.random.Generator, weights: Floats, size: int) -> Ints:
    """Draw `size` indexes into `weights` with replacement, each in proportion to its weight."""
    totals = np.cumsum(weights)
    return np.searchsorted(totals, random.random(size) * totals[-1])


def draw_zipf(random: np.random.Generator, choices: int, size: int) -> Ints:
    """Draw `size` numbers below `choices`. The chance of `k` is roughly proportional to `1 / (k + 1)`."""
    return (np.exp(random.random(size) * np.log(choices + 1)) - 1).astype(np.int64)


def gather_words(words: Sequence[str] | np.ndarray, indexes: Ints) -> pl.Series:
    """Return the word at each index. A table of words is indexed row by row, as if it were flat."""
    return pl.Series(words.ravel() if isinstance(words, np.ndarray) else words).gather(indexes)


def only_where(mask: Ints, values: pl.Series) -> pl.Expr:
    """The values where the mask is true, and null elsewhere."""
    return pl.when(pl.Series(mask)).then(values)
