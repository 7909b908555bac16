"""Rejecting the rows whose id already belongs to another post or petition."""

import polars as pl

from groundswell.graph import model
from groundswell.graph.clashes import SOURCE, find_clashes, mostly_clash
from groundswell.graph.dataset import among
from groundswell.graph.schema import Node
from groundswell.loaders.ledger import Ledger

# Where more of a file's rows than this reuse an id, the column doesn't identify them.
_TOLERATED_SHARE = 0.01
_NOUNS = {model.TWEET: "post", model.PETITION: "petition"}


def reject_clashing_rows(frame: pl.DataFrame, node: Node, ledger: Ledger, **compared: pl.Expr) -> pl.DataFrame:
    """Reject the rows whose id is that of another thing, earlier in the file or in another file.

    Args:
        frame: Parsed rows of posts or petitions.
        node: Which of the two they are.
        ledger: Names the ids that clash with other files, and records the rejected rows.
        **compared: The columns that `find_clashes` compares.

    Raises:
        InputError: If the file's ids often stand for several things.
    """
    noun = _NOUNS[node]
    frame = frame.with_columns(_id=compared["id"]).with_row_index(SOURCE)
    pairs = find_clashes(frame.select(SOURCE, **compared).drop_nulls("id"), node)
    clashing = pairs.filter(pl.col("clashes") | pl.col("is_suspect"))
    if mostly_clash(pairs) and clashing.height > max(1, _TOLERATED_SHARE * frame.height):
        raise ledger.error(
            f"{clashing.height:,} rows have the id of another {noun} in the file, such as {clashing['id'][0]!r}. "
            "If the column only numbers the rows, ignore it with --map id=, or name the right one with --map id=COLUMN."
        )
    is_faulty = among(SOURCE, pairs.filter("clashes")[SOURCE])
    if node.table in ledger.clashing_ids:
        is_faulty |= among("_id", ledger.clashing_ids[node.table])
    return ledger.reject_rows(frame, is_faulty, f"the id belongs to another {noun}", "_id").drop(SOURCE, "_id")
