"""Building a column of lists from their items, which is much quicker than grouping them."""

import polars as pl
import pyarrow as pa


def split_into_lists(items: pl.Series, lengths: pl.Series) -> pl.Series:
    """Cut a column into lists.

    Args:
        items: The items of all the lists, end to end.
        lengths: The length of each list.

    Example:
        >>> split_into_lists(pl.Series(["a", "b", "c"]), pl.Series([2, 0, 1])).to_list()
        [['a', 'b'], [], ['c']]
    """
    offsets = pl.concat([pl.Series([0]), lengths.cast(pl.Int64).cum_sum()], rechunk=True)
    values = items.rechunk().to_arrow(compat_level=pl.CompatLevel.newest())
    lists = pa.LargeListArray.from_arrays(offsets.to_arrow(), values)
    return pl.DataFrame(pa.record_batch([lists], names=[items.name])).to_series()
