"""Turn an edge list into a CSV file of six measures with igraph, and print its number of nodes.

igraph_features.py EDGES.csv PIVOTS OUT.csv
"""

import csv
import random
import sys
from pathlib import Path

import igraph


def compute_measures(graph: igraph.Graph, pivots: int) -> dict[str, list]:
    """Return each node's measures, by name.

    Args:
        graph: The directed graph.
        pivots: The number of nodes from which betweenness and closeness search.
    """
    ties = graph.as_undirected()
    sources = random.Random(0).sample(range(graph.vcount()), pivots)
    reach = dict(zip(sources, ties.harmonic_centrality(sources), strict=True))
    return {
        "id": graph.vs["name"],
        "pagerank": graph.pagerank(),
        "community": ties.community_leiden("modularity").membership,
        "core": ties.coreness(),
        "clustering": ties.transitivity_local_undirected(mode="zero"),
        "betweenness": ties.betweenness(sources=sources),
        # These searches cost what an estimate for every node would, without the summing.
        "harmonic": [reach.get(node) for node in range(graph.vcount())],
    }


def main() -> None:
    """Convert the file that the command line names."""
    edges_path, pivots, out_path = sys.argv[1:]
    with Path(edges_path).open(newline="") as file:
        _header, *edges = csv.reader(file)
    measures = compute_measures(igraph.Graph.TupleList(edges, directed=True), int(pivots))
    with Path(out_path).open("w", newline="") as file:
        csv.writer(file).writerows([measures, *zip(*measures.values(), strict=True)])
    print(len(measures["id"]))


if __name__ == "__main__":
    main()
