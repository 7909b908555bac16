"""Refusing a file whose ids mostly stand for other things elsewhere, and rejecting the rows of one where few do."""

from collections import defaultdict

import polars as pl

from groundswell.api.inputs import Input
from groundswell.graph import model
from groundswell.graph.clashes import SOURCE, compare_files, mostly_clash
from groundswell.graph.errors import InputError
from groundswell.graph.revision import Revision
from groundswell.graph.schema import Node

_FORMAT_1_LOADS = "what version 0.1 loaded"
_DIFFERENCES = {
    model.TWEET: "posts, with another author, time or text",
    model.PETITION: "petitions, with another title and text",
    model.USER: "users, with another handle and name",
}


def find_clashing_ids(added: dict[Input, str], revision: Revision) -> dict[Input, dict[str, pl.Series]]:
    """Compare new files with the loads that stay, and with each other.

    Args:
        added: The new files, with the names of their rows.
        revision: The loads that stay, and those of the new files.

    Returns:
        For each file that has any, and by table, the ids that belong to other things.

    Raises:
        InputError: If that is true of most of the ids that a file shares with others.
    """
    new_rows = set(added.values())
    stay = [load for load in revision.loads if load.rows not in new_rows]
    earlier = {load.rows: _FORMAT_1_LOADS if load.is_format_1 else load.file for load in stay}
    # Of two new files the same one gives way, whatever their order on the command line.
    files = sorted(added, key=lambda file: (file.name, file.hashes.content))
    names = [*earlier.values(), *(file.name for file in files)]
    if not files or len(names) == 1:
        return {}
    stacked = revision.stack([*earlier, *(added[file] for file in files)])
    clashing_ids: dict[Input, dict[str, pl.Series]] = defaultdict(dict)
    for node in _DIFFERENCES:
        comparisons = compare_files(stacked, len(earlier), node)
        for (position,), compared in comparisons.sort(SOURCE).group_by(SOURCE, maintain_order=True):
            file = files[position - len(earlier)]
            if mostly_clash(compared):
                raise _explain_clash(file, node, compared, names)
            if compared["clashes"].any():
                clashing_ids[file][node.table] = compared.filter("clashes")["id"]
    return clashing_ids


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
