"""Finding keys among many others. Sorted hashes take a fraction of the time and memory of a table of the texts."""

import numpy as np
import polars as pl

from groundswell.graph.mapped import release_pages

# With fewer keys than this, polars' own way is quicker.
_MANY = 50_000
_KEYS_PER_SEARCH = 1 << 20


class KeyIndex:
    """Finds the positions of keys.

    Args:
        keys: Distinct keys, without nulls.

    Example:
        >>> KeyIndex(pl.Series(["a", "b", "c"])).find(pl.Series(["c", "x", "a"])).to_list()
        [2, None, 0]
    """

    def __init__(self, keys: pl.Series) -> None:
        self._keys = keys
        self._seed = 0
        while not self._sort_hashes():
            self._seed += 1

    def find(self, keys: pl.Series) -> pl.Series:
        """Return the position of each of some keys, or null where it is not there."""
        if self._keys.is_empty() or keys.is_empty():
            return pl.repeat(None, len(keys), dtype=pl.UInt32, eager=True).alias(keys.name)
        pieces = (keys.slice(start, _KEYS_PER_SEARCH) for start in range(0, len(keys), _KEYS_PER_SEARCH))
        positions = pl.concat(map(self._search, pieces), rechunk=True)
        release_pages()
        return positions.alias(keys.name)

    def _sort_hashes(self) -> bool:
        """Hash the keys, and say whether different keys got different hashes."""
        hashes = self._keys.hash(self._seed).to_numpy()
        self._positions = np.argsort(hashes).astype(np.uint32)
        self._hashes = hashes[self._positions]
        equal = np.flatnonzero(self._hashes[1:] == self._hashes[:-1])
        return self._keys.gather(self._positions[equal]).equals(self._keys.gather(self._positions[equal + 1]))

    def _search(self, keys: pl.Series) -> pl.Series:
        hashes = keys.hash(self._seed).to_numpy()
        # Searching in order is several times quicker, since each search begins where the last ended.
        order = np.argsort(hashes)
        positions = np.empty(len(keys), np.uint32)
        positions[order] = self._positions[np.searchsorted(self._hashes[:-1], hashes[order])]
        is_other = self._keys.gather(positions).ne_missing(keys)
        return pl.Series(positions).set(is_other, None) if is_other.any() else pl.Series(positions)


def flag_repeats(keys: pl.DataFrame) -> pl.Series:
    """Say for each row whether another is equal to it.

    Example:
        >>> flag_repeats(pl.DataFrame({"id": ["a", "b", "a"]})).to_list()
        [True, False, True]
    """
    if keys.height < _MANY:
        return keys.is_duplicated()
    hashes = keys.hash_rows()
    in_order = np.sort(hashes.to_numpy())
    repeated = pl.Series(in_order[1:][in_order[1:] == in_order[:-1]]).unique()
    if len(repeated) > keys.height // 10:
        return keys.is_duplicated()
    candidates = hashes.is_in(repeated.implode()).arg_true()
    is_repeated = pl.repeat(False, keys.height, eager=True)
    return is_repeated.scatter(candidates.filter(keys[candidates].is_duplicated()), True)


def subtract_keys(keys: pl.Series, others: pl.Series) -> pl.Series:
    """Return those of some keys that are not among others."""
    if keys.is_empty() or others.is_empty():
        return keys
    if len(others) < _MANY:
        return keys.filter(~keys.is_in(others.implode()))
    return keys.filter(KeyIndex(others).find(keys).is_null())
