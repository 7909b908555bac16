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
from groundswell.analytics.network.kernels import betweenness, cohesion, distances, similarity, two_hops
from groundswell.analytics.network.kernels.communities import detect_communities
from groundswell.analytics.network.kernels.csr import Graph
from groundswell.analytics.network.ties import Network

from samples import read


def ours(graph):
    edges = np.array(list(graph.edges(data="weight", default=1))).reshape(-1, 3)
    return Graph(len(graph), edges[:, 0], edges[:, 1], edges[:, 2])


@st.composite
def graphs(draw):
    size = draw(st.integers(0, 40))
    graph = nx.gnm_random_graph(size, draw(st.integers(0, 3 * size)), draw(st.integers(0, 999)), directed=True)
    for _, _, attributes in graph.edges(data=True):
        attributes["weight"] = draw(st.sampled_from([0.5, 1, 3]))
    return graph


def check_against_oracles(graph):
    built = ours(graph)
    measures, _ = compute_centralities(built, cohesion.compute_overlap(built.undirected), None, 0)
    plain, size = nx.Graph(graph), len(graph)
    twin = ig.Graph(size, list(graph.edges), directed=True)
    expected = {
        "in_degree": dict(graph.in_degree),
        "out_strength": dict(graph.out_degree(weight="weight")),
        "pagerank": twin.pagerank(weights=[weight for *_, weight in graph.edges(data="weight", default=1)] or None),
        "closeness": nx.closeness_centrality(plain),
        "harmonic": {node: value / max(size - 1, 1) for node, value in nx.harmonic_centrality(plain).items()},
        "betweenness": nx.betweenness_centrality(plain),
        "core": nx.core_number(plain),
        "clustering": nx.clustering(plain),
        "reciprocity": nx.reciprocity(graph, list(graph)),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(
            measures[name], np.array([values[node] for node in range(size)], float), atol=1e-9, err_msg=name
        )
    return measures


@given(graphs())
def test_exact_measures_equal_networkx_and_igraph_on_random_graphs(graph):
    check_against_oracles(graph)


@pytest.mark.parametrize(
    "graph",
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
def test_exact_measures_on_known_shapes(graph):
    check_against_oracles(
        nx.DiGraph(nx.convert_node_labels_to_integers(graph).edges) if graph.edges else nx.DiGraph(graph)
    )


def test_hits_equals_networkx():
    graph = nx.gnm_random_graph(60, 300, seed=1, directed=True)
    measures = check_against_oracles(graph)
    for name, values in zip(("hub", "authority"), nx.hits(graph, tol=1e-12), strict=True):
        np.testing.assert_allclose(measures[name], [values[node] for node in graph], atol=1e-8)


@given(graphs())
def test_two_hop_counts_and_best_non_neighbours_equal_a_plain_search(graph):
    rows, plain = ours(graph).undirected, nx.Graph(graph)
    known, flagged = np.arange(len(graph)) % 4 > 0, np.arange(len(graph)) % 3 == 0
    counts, found = two_hops.count_two_hop_neighbours(rows, known, flagged), similarity.find_most_similar(rows, 3)
    for node in plain:
        far = sorted(nx.descendants_at_distance(plain, node, 2))
        assert (counts[0][node], counts[1][node]) == (known[far].sum(), (known & flagged)[far].sum())
        ranked = sorted(nx.jaccard_coefficient(plain, [(node, other) for other in far]), key=lambda each: -each[2])
        assert found.targets[found.sources == node].tolist() == [other for _, other, _ in ranked[:3]]


@given(graphs(), st.sampled_from(["leiden", "louvain"]))
def test_communities_are_connected_and_their_modularity_is_as_stated(graph, method):
    labels, modularity = detect_communities(ours(graph).undirected, method)
    plain = nx.MultiGraph(nx.MultiDiGraph(graph).edges(data=True))
    plain.add_nodes_from(graph)
    groups = [set(np.flatnonzero(labels == label).tolist()) for label in set(labels)]
    assert all(nx.is_connected(plain.subgraph(group)) for group in groups)
    assert modularity == pytest.approx(nx.community.modularity(plain, groups) if graph.edges else 0)


def real_graph(path):
    return Network.from_activity(Activity(read(path))).graph


@pytest.mark.parametrize("name", ["football.gml.gz", "polblogs.gml.gz", "email-Eu-core.txt.gz"])
def test_real_graphs_match_igraph_and_reach_leidenalgs_modularity(data, name):
    graph = real_graph(data / "graphs" / name)
    rows = graph.undirected
    once = rows.owners() < rows.neighbours
    twin = ig.Graph(
        graph.size,
        np.c_[rows.owners(), rows.neighbours][once].tolist(),
        edge_attrs={"weight": rows.weights[once].tolist()},
    )
    found = [
        leidenalg.find_partition(twin, leidenalg.ModularityVertexPartition, weights="weight", seed=seed)
        for seed in range(5)
    ]
    assert detect_communities(rows).modularity >= 0.995 * np.median(
        [twin.modularity(each.membership, "weight") for each in found]
    )
    pairs = (graph.size - 1) * (graph.size - 2) / 2
    np.testing.assert_allclose(
        betweenness.compute_betweenness(graph, 256).values, np.array(twin.betweenness()) / pairs, atol=1e-9
    )
    np.testing.assert_allclose(distances.compute_closeness(graph, 256).harmonic, twin.harmonic_centrality(), atol=1e-9)


@pytest.mark.parametrize("name", ["example-directed", "example-undirected"])
def test_components_match_graphalytics(data, name, memory):
    folder = data / "graphs" / "graphalytics"
    users = memory.analyze(folder / f"{name}.e").users
    official = dict(line.split() for line in (folder / f"{name}-WCC").read_text().splitlines())
    assert set(users["id"]) == set(official)
    assert users.groupby("component")["id"].apply(frozenset).pipe(set) == {
        frozenset(k for k in official if official[k] == c) for c in official.values()
    }


def test_sampled_measures_rank_the_top_of_a_large_graph_as_exact_ones_do(data):
    graph = real_graph(data / "graphs" / "git_edges.csv.gz")
    measures, methods = compute_centralities(graph, cohesion.compute_overlap(graph.undirected), None, 0)
    assert methods["betweenness"] == {"exact": False, "pivots": choose_pivot_count(graph), "seed": 0}
    exact = {
        "closeness": distances.compute_closeness(graph, graph.size).closeness,
        "betweenness": betweenness.compute_betweenness(graph, graph.size).values,
    }
    for name, values in exact.items():
        top = np.argsort(-values)[:1000]
        assert spearmanr(measures[name][top], values[top]).statistic >= 0.95
