"""Social closeness between pairs of users, and the tables of ties and suggested contacts that use it."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints, safe_divide
from groundswell.analytics.network.kernels.cohesion import compute_adamic_adar_weights, compute_jaccard
from groundswell.analytics.network.kernels.csr import Adjacency, find_edges
from groundswell.analytics.network.kernels.similarity import find_most_similar, intersect_rows
from groundswell.analytics.network.ties import Network


class Suggestions(NamedTuple):
    """The result of `suggest_contacts`.

    Attributes:
        table: A row for each `source` and suggested `target`, with its `rank` from 1, its `closeness`, and the same
            similarity columns as `build_tie_table` gives.
        method: Whether the search was exact, and if not, how it was limited.
    """

    table: pl.DataFrame
    method: dict[str, Any]


def compute_social_closeness(network: Network) -> Floats:
    """Compute how close each user is to each of their neighbours, from 0 to 2.

        closeness(u, v) = weight between u and v, both ways / u's total weight + jaccard(u, v)

    This is our reading of Hsieh, Li and Tripathi, "Enhancing Collective Action Success of Online Petitions". It is not
    symmetric, and it is unrelated to closeness centrality.

    Args:
        network: The users' network.

    Returns:
        One value for each entry of `network.neighbourhoods`, from the side of the user whose row it is in.
    """
    adjacency = network.neighbourhoods
    owners = adjacency.owners()
    degrees = adjacency.degrees()
    interaction = np.nan_to_num(safe_divide(adjacency.weights, adjacency.strengths()[owners]))
    similarity = compute_jaccard(network.neighbourhood_overlap.common, degrees[owners], degrees[adjacency.neighbours])
    return interaction + similarity


def build_tie_table(network: Network, closeness: Floats, hashtag_vectors: Adjacency) -> pl.DataFrame:
    """Add the similarity and closeness of each pair to `network.ties`.

    Args:
        network: The users' network.
        closeness: The result of `compute_social_closeness`.
        hashtag_vectors: The result of `build_hashtag_vectors`.

    Returns:
        The ties, with `similarity` (the Jaccard index), `common_neighbours`, `adamic_adar`, `hashtag_cosine`,
        `closeness` from the source's side, and `closeness_back` from the target's.
    """
    adjacency = network.neighbourhoods
    overlap = network.neighbourhood_overlap
    sources = network.ties["source"].to_numpy()
    targets = network.ties["target"].to_numpy()
    forward = find_edges(adjacency, sources, targets)
    backward = find_edges(adjacency, targets, sources)
    similarities = _build_similarity_columns(
        adjacency, sources, targets, overlap.common[forward], overlap.adamic_adar[forward], hashtag_vectors
    )
    return network.ties.with_columns(*similarities, closeness=closeness[forward], closeness_back=closeness[backward])


def select_closest_ties(network: Network, closeness: Floats, top: int) -> pl.DataFrame:
    """Select each user's closest neighbours.

    Args:
        network: The users' network.
        closeness: The result of `compute_social_closeness`.
        top: How many to keep for each user.

    Returns:
        The columns `source`, `target` and `score`, sorted by source and then from closest to farthest.
    """
    adjacency = network.neighbourhoods
    entries = pl.DataFrame({"source": adjacency.owners(), "target": adjacency.neighbours, "score": closeness})
    ranked = entries.sort("source", "score", descending=[False, True], maintain_order=True)
    position_in_row = np.arange(ranked.height) - np.repeat(adjacency.offsets[:-1], adjacency.degrees())
    return ranked.filter(position_in_row < top)


def suggest_contacts(network: Network, top: int, hashtag_vectors: Adjacency) -> Suggestions:
    """Find each user's closest people at two hops. They have not interacted, so closeness is similarity alone.

    Args:
        network: The users' network.
        top: How many to suggest to each user.
        hashtag_vectors: The result of `build_hashtag_vectors`.
    """
    adjacency = network.neighbourhoods
    sources, targets, breadth = find_most_similar(adjacency, top)
    # With these weights, the dot product of two rows is their Adamic-Adar index.
    root_weights = np.sqrt(compute_adamic_adar_weights(adjacency))[adjacency.neighbours]
    common, adamic_adar = intersect_rows(adjacency._replace(weights=root_weights), sources, targets)
    similarities = _build_similarity_columns(adjacency, sources, targets, common, adamic_adar, hashtag_vectors)
    ranks = np.arange(len(sources)) - np.searchsorted(sources, sources) + 1
    table = (
        pl.DataFrame({"source": sources, "target": targets})
        .with_columns(similarities)
        .sort("source", "similarity", "target", descending=[False, True, False])
        .with_columns(rank=ranks, closeness="similarity")
    )
    method = {"exact": True} if breadth is None else {"exact": False, "tried_per_neighbour": breadth}
    return Suggestions(table, method)


def build_hashtag_vectors(user_count: int, uses: pl.DataFrame) -> Adjacency:
    """Build the sparse matrix of users by hashtags, with each user's counts scaled to length one.

    Args:
        user_count: The number of users.
        uses: The number of `uses` by each `user` of each `hashtag`.
    """
    uses = uses.sort("user", "hashtag")
    users = uses["user"].to_numpy()
    hashtags = uses["hashtag"].to_numpy().astype(np.int32)
    counts = uses["uses"].to_numpy().astype(np.float64)
    offsets = np.searchsorted(users, np.arange(user_count + 1, dtype=users.dtype))
    norms = np.sqrt(np.bincount(users, counts**2))
    return Adjacency(offsets, hashtags, counts / norms[users])


def _build_similarity_columns(
    adjacency: Adjacency, sources: Ints, targets: Ints, common: Ints, adamic_adar: Floats, hashtag_vectors: Adjacency
) -> list[pl.Series]:
    degrees = adjacency.degrees()
    has_hashtags = hashtag_vectors.degrees() > 0
    _, dot_products = intersect_rows(hashtag_vectors, sources, targets)
    cosines = np.where(has_hashtags[sources] & has_hashtags[targets], np.minimum(dot_products, 1), np.nan)
    return [
        pl.Series("similarity", compute_jaccard(common, degrees[sources], degrees[targets])),
        pl.Series("common_neighbours", common),
        pl.Series("adamic_adar", adamic_adar),
        pl.Series("hashtag_cosine", cosines, nan_to_null=True),
    ]
