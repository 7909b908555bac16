"""Social closeness, in our reading of Hsieh, Li and Tripathi's petition recommender: interaction plus similarity."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints, safe_divide
from groundswell.analytics.network.kernels.cohesion import compute_adamic_adar_weights, compute_jaccard
from groundswell.analytics.network.kernels.csr import Adjacency, find_edges
from groundswell.analytics.network.kernels.similarity import find_most_similar, intersect_rows
from groundswell.analytics.network.ties import Network


class Pairs(NamedTuple):
    table: pl.DataFrame
    method: dict[str, Any]


def compute_social_closeness(network: Network) -> Floats:
    """For each (u, v) in `network.neighbourhoods`: their weight both ways over u's total, plus their Jaccard index."""
    rows, owners = network.neighbourhoods, network.neighbourhoods.owners()
    interaction = np.nan_to_num(safe_divide(rows.weights, rows.strengths()[owners]))
    degrees = rows.degrees()
    return interaction + compute_jaccard(
        network.neighbourhood_overlap.common, degrees[owners], degrees[rows.neighbours]
    )


def build_tie_table(network: Network, closeness: Floats, tag_vectors: Adjacency) -> pl.DataFrame:
    rows, shared = network.neighbourhoods, network.neighbourhood_overlap
    sources, targets = (network.ties[end].to_numpy() for end in ("source", "target"))
    there, back = find_edges(rows, sources, targets), find_edges(rows, targets, sources)
    details = _pair_details(rows, sources, targets, shared.common[there], shared.adamic_adar[there], tag_vectors)
    return network.ties.with_columns(*details, closeness=closeness[there], closeness_back=closeness[back])


def select_closest_ties(network: Network, closeness: Floats, top: int) -> pl.DataFrame:
    """Each user's `top` ties, closest first."""
    rows = network.neighbourhoods
    entries = pl.DataFrame({"source": rows.owners(), "target": rows.neighbours, "score": closeness})
    ranked = entries.sort("source", "score", descending=[False, True], maintain_order=True)
    return ranked.filter(np.arange(ranked.height) - np.repeat(rows.offsets[:-1], rows.degrees()) < top)


def suggest_contacts(network: Network, top: int, tag_vectors: Adjacency) -> Pairs:
    """Each user's closest people at two hops. With no interaction between them, closeness is similarity alone."""
    rows = network.neighbourhoods
    sources, targets, breadth = find_most_similar(rows, top)
    common, adamic_adar = intersect_rows(
        rows._replace(weights=np.sqrt(compute_adamic_adar_weights(rows))[rows.neighbours]), sources, targets
    )
    table = pl.DataFrame({"source": sources, "target": targets}).with_columns(
        _pair_details(rows, sources, targets, common, adamic_adar, tag_vectors)
    )
    table = table.sort("source", "similarity", "target", descending=[False, True, False]).with_columns(
        rank=np.arange(len(sources)) - np.searchsorted(sources, sources) + 1, closeness="similarity"
    )
    return Pairs(table, {"exact": True} if breadth is None else {"exact": False, "tried_per_neighbour": breadth})


def build_hashtag_vectors(size: int, uses: pl.DataFrame) -> Adjacency:
    """Each user's hashtag counts, scaled to length one."""
    uses = uses.sort("user", "hashtag")
    users, counts = uses["user"].to_numpy(), uses["uses"].to_numpy().astype(np.float64)
    offsets = np.searchsorted(users, np.arange(size + 1, dtype=users.dtype))
    return Adjacency(
        offsets, uses["hashtag"].to_numpy().astype(np.int32), counts / np.sqrt(np.bincount(users, counts**2))[users]
    )


def _pair_details(
    rows: Adjacency, sources: Ints, targets: Ints, common: Ints, adamic_adar: Floats, tag_vectors: Adjacency
) -> list[pl.Series]:
    degrees, tagged = rows.degrees(), tag_vectors.degrees() > 0
    cosine = np.where(
        tagged[sources] & tagged[targets], np.minimum(intersect_rows(tag_vectors, sources, targets)[1], 1), np.nan
    )
    return [
        pl.Series("similarity", compute_jaccard(common, degrees[sources], degrees[targets])),
        pl.Series("common_neighbours", common),
        pl.Series("adamic_adar", adamic_adar),
        pl.Series("hashtag_cosine", cosine, nan_to_null=True),
    ]
