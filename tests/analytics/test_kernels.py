"""The graph kernels, checked against NetworkX, igraph, leidenalg and published answers."""

from collections import defaultdict

import igraph as ig
import leidenalg
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from groundswell.analytics.activity import Activity
from groundswell.analytics.network.centrality import choose_pivot_count, compute_centralities
from groundswell.analytics.network.kernels.betweenness import compute_betweenness
from groundswell.analytics.network.kernels.cohesion import compute_overlap
from groundswell.analytics.network.kernels.communities import detect_communities
from groundswell.analytics.network.kernels.csr import Graph
from groundswell.analytics.network.kernels.distances import compute_closeness
from groundswell.analytics.network.kernels.similarity import find_most_similar
from groundswell.analytics.network.kernels.two_hops import count_two_hop_neighbours
from groundswell.analytics.network.ties import Network

from samples import read

SMALL_REAL_GRAPHS = ["football.gml.gz", "polblogs.gml.gz", "email-Eu-core.txt.gz"]


@st.composite
def random_digraphs(draw):
    size = draw(st.integers(0, 40))
    edge_count = draw(st.integers(0, 3 * size))
    seed = draw(st.integers(0, 999))
    digraph = nx.gnm_random_graph(size, edge_count, seed, directed=True)
    for _, _, attributes in digraph.edges(data=True):
        attributes["weight"] = draw(st.sampled_from([0.5, 1, 3]))
    return digraph


def from_networkx(digraph):
    edges = np.array(list(digraph.edges(data="weight", default=1))).reshape(-1, 3)
    sources, targets, weights = edges.T
    return Graph(len(digraph), sources, targets, weights)


def to_undirected_igraph(graph):
    adjacency = graph.undirected
    is_first_direction = adjacency.owners() < adjacency.neighbours
    edges = np.c_[adjacency.owners(), adjacency.neighbours][is_first_direction]
    weights = adjacency.weights[is_first_direction]
    return ig.Graph(graph.size, edges.tolist(), edge_attrs={"weight": weights.tolist()})


def read_graph(path):
    return Network.from_activity(Activity(read(path))).graph


def compute_default_centralities(graph):
    return compute_centralities(graph, compute_overlap(graph.undirected), pivot_count=None, seed=0)


def group_by_label(nodes, labels):
    groups = defaultdict(set)
    for node, label in zip(nodes, labels, strict=True):
        groups[label].add(node)
    return {frozenset(group) for group in groups.values()}


def assert_measures_equal_networkx_and_igraph(digraph):
    size = len(digraph)
    undirected = nx.Graph(digraph)
    weights = [weight for _, _, weight in digraph.edges(data="weight", default=1)]
    expected = {
        "in_degree": dict(digraph.in_degree),
        "out_strength": dict(digraph.out_degree(weight="weight")),
        "pagerank": ig.Graph(size, list(digraph.edges), directed=True).pagerank(weights=weights or None),
        "closeness": nx.closeness_centrality(undirected),
        "harmonic": {node: value / max(size - 1, 1) for node, value in nx.harmonic_centrality(undirected).items()},
        "betweenness": nx.betweenness_centrality(undirected),
        "core": nx.core_number(undirected),
        "clustering": nx.clustering(undirected),
        "reciprocity": nx.reciprocity(digraph, list(digraph)),
    }
    measures, _ = compute_default_centralities(from_networkx(digraph))
    for name, value_by_node in expected.items():
        values = np.array([value_by_node[node] for node in range(size)], float)
        np.testing.assert_allclose(measures[name], values, atol=1e-9, err_msg=name)


@given(random_digraphs())
def test_exact_measures_equal_networkx_and_igraph_on_random_graphs(digraph):
    assert_measures_equal_networkx_and_igraph(digraph)


@pytest.mark.parametrize(
    "shape",
    [
        nx.path_graph(300),
        nx.star_graph(30),
        nx.grid_2d_graph(15, 18),
        nx.florentine_families_graph(),
        nx.empty_graph(3),
        nx.complete_graph(2),
    ],
    ids=str,
)
def test_exact_measures_equal_networkx_and_igraph_on_known_shapes(shape):
    numbered = nx.convert_node_labels_to_integers(shape)
    digraph = nx.DiGraph(numbered.edges)  # one direction of each edge
    digraph.add_nodes_from(numbered)
    assert_measures_equal_networkx_and_igraph(digraph)


def test_hits_equals_networkx():
    digraph = nx.gnm_random_graph(60, 300, seed=1, directed=True)
    assert_measures_equal_networkx_and_igraph(digraph)
    measures, _ = compute_default_centralities(from_networkx(digraph))
    hubs, authorities = nx.hits(digraph, tol=1e-12)
    np.testing.assert_allclose(measures["hub"], [hubs[node] for node in digraph], atol=1e-8)
    np.testing.assert_allclose(measures["authority"], [authorities[node] for node in digraph], atol=1e-8)


@given(random_digraphs())
def test_two_hop_counts_equal_networkx(digraph):
    undirected = nx.Graph(digraph)
    known = np.arange(len(digraph)) % 4 > 0
    flagged = np.arange(len(digraph)) % 3 == 0
    known_counts, flagged_counts = count_two_hop_neighbours(from_networkx(digraph).undirected, known, flagged)
    for node in undirected:
        two_hops_away = sorted(nx.descendants_at_distance(undirected, node, 2))
        assert known_counts[node] == known[two_hops_away].sum()
        assert flagged_counts[node] == (known & flagged)[two_hops_away].sum()


@given(random_digraphs())
def test_most_similar_nodes_are_those_at_two_hops_with_the_highest_jaccard_index(digraph):
    undirected = nx.Graph(digraph)
    found = find_most_similar(from_networkx(digraph).undirected, top=3)
    for node in undirected:
        pairs = [(node, other) for other in nx.descendants_at_distance(undirected, node, 2)]
        jaccard = {other: index for _, other, index in nx.jaccard_coefficient(undirected, pairs)}
        ranked = sorted(jaccard, key=lambda other: (-jaccard[other], other))
        assert found.targets[found.sources == node].tolist() == ranked[:3]


@given(random_digraphs(), st.sampled_from(["leiden", "louvain"]))
def test_communities_are_connected_and_their_modularity_equals_networkx(digraph, method):
    labels, modularity = detect_communities(from_networkx(digraph).undirected, method)
    # A multigraph keeps both directions of an edge, so that their weights add up.
    multigraph = nx.MultiGraph(nx.MultiDiGraph(digraph).edges(data=True))
    multigraph.add_nodes_from(digraph)
    communities = group_by_label(range(len(digraph)), labels)
    expected = nx.community.modularity(multigraph, communities) if digraph.edges else 0
    assert all(nx.is_connected(multigraph.subgraph(community)) for community in communities)
    assert modularity == pytest.approx(expected)


@pytest.mark.parametrize("name", SMALL_REAL_GRAPHS)
def test_communities_of_real_graphs_reach_the_median_modularity_of_leidenalg(data, name):
    graph = read_graph(data / "graphs" / name)
    reference = to_undirected_igraph(graph)
    modularities = []
    for seed in range(5):
        found = leidenalg.find_partition(reference, leidenalg.ModularityVertexPartition, weights="weight", seed=seed)
        modularities.append(reference.modularity(found.membership, "weight"))
    assert detect_communities(graph.undirected).modularity >= 0.995 * np.median(modularities)


@pytest.mark.parametrize("name", SMALL_REAL_GRAPHS)
def test_betweenness_and_harmonic_centrality_of_real_graphs_equal_igraph(data, name):
    graph = read_graph(data / "graphs" / name)
    reference = to_undirected_igraph(graph)
    pair_count = (graph.size - 1) * (graph.size - 2) / 2
    expected_betweenness = np.array(reference.betweenness()) / pair_count
    np.testing.assert_allclose(compute_betweenness(graph, 256).values, expected_betweenness, atol=1e-9)
    np.testing.assert_allclose(compute_closeness(graph, 256).harmonic, reference.harmonic_centrality(), atol=1e-9)


@pytest.mark.parametrize("name", ["example-directed", "example-undirected"])
def test_components_match_graphalytics(data, name, memory):
    folder = data / "graphs" / "graphalytics"
    users = memory.analyze(folder / f"{name}.e").users
    published = dict(line.split() for line in (folder / f"{name}-WCC").read_text().splitlines())
    assert set(users["id"]) == set(published)
    assert group_by_label(users["id"], users["component"]) == group_by_label(published.keys(), published.values())


@pytest.mark.long
def test_sampled_measures_rank_the_top_of_a_large_graph_as_exact_ones_do(data):
    graph = read_graph(data / "graphs" / "git_edges.csv.gz")
    sampled, methods = compute_default_centralities(graph)
    assert methods["betweenness"] == {"exact": False, "pivots": choose_pivot_count(graph), "seed": 0}
    exact = {
        "closeness": compute_closeness(graph, pivot_count=graph.size).closeness,
        "betweenness": compute_betweenness(graph, pivot_count=graph.size).values,
    }
    for name, values in exact.items():
        top_nodes = np.argsort(-values)[:1000]
        assert spearmanr(sampled[name][top_nodes], values[top_nodes]).statistic >= 0.95
