"""Refusing a file whose ids mostly stand for other things elsewhere, and rejecting the rows of one where few do."""

from collections import defaultdict

import polars as pl

from groundswell.api.inputs import Input
from groundswell.graph import model
from groundswell.graph.clashes import SOURCE, compare_files, mostly_clash
from groundswell.graph.errors import InputError
from groundswell.graph.revision import Revision
from groundswell.graph.schema import Node
from groundswell.loaders.read import Reading

_FORMAT_1_LOADS = "what version 0.1 loaded"
_DIFFERENCES = {
    model.TWEET: "posts, with another author, time or text",
    model.PETITION: "petitions, with another title and text",
    model.USER: "users, with another handle and name",
}


def resolve_clashes(readings: dict[Input, Reading], revision: Revision) -> dict[Input, Reading]:
    """Compare new files with the loads that stay, and with each other.

    Args:
        readings: The new files.
        revision: The loads that stay.

    Returns:
        The readings, without the rows whose ids belong to other things.

    Raises:
        InputError: If that is true of most of the ids that a file shares with others.
    """
    earlier = {load.rows: _FORMAT_1_LOADS if load.is_format_1 else load.file for load in revision.loads}
    # Of two new files the same one gives way, whatever their order on the command line.
    files = sorted(readings, key=lambda file: (file.name, file.hashes.content))
    names = [*earlier.values(), *(file.name for file in files)]
    earlier_rows = [revision.rows[name] for name in earlier]
    if not files or len(names) == 1:
        return readings
    clashing_ids: dict[Input, dict[str, pl.Series]] = defaultdict(dict)
    for node in _DIFFERENCES:
        comparisons = compare_files(earlier_rows, [readings[file].rows for file in files], node)
        for (position,), compared in comparisons.sort(SOURCE).group_by(SOURCE, maintain_order=True):
            file = files[position - len(earlier)]
            if mostly_clash(compared):
                raise _explain_clash(file, node, compared, names)
            if compared["clashes"].any():
                clashing_ids[file][node.table] = compared.filter("clashes")["id"]
    # Only a second reading knows the lines to reject.
    return readings | {file: file.read(ids) for file, ids in clashing_ids.items()}


def _explain_clash(file: Input, node: Node, compared: pl.DataFrame, names: list[str]) -> InputError:
    clashing = compared.filter(pl.col("clashes") | pl.col("is_suspect"))
    example = clashing.row(0, named=True)
    other = names[example["earlier_source"]]
    return InputError(
        f"{file.name} uses ids that already stand for other {_DIFFERENCES[node]}: {clashing.height:,} of the "
        f"{compared.height:,} that it shares, such as {example['id']!r} in {other}. Nothing was loaded. "
        "If each file numbers its own rows, load each with a --namespace of its own, or with --map id= to ignore "
        f"the column. If {other} was wrong, take it back first with `groundswell unload`."
    )
