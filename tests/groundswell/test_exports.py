"""Exported tables and networks, and the folder that they are written to."""

import csv
import json
from pathlib import Path

import igraph
import networkx as nx
import openpyxl
import polars as pl
import pytest

import groundswell
from groundswell.api import publishing

from samples import day, village, write

# Posts with an id that a spreadsheet would round, and text that looks like formulas, markup and control codes.
HOSTILE = pl.DataFrame(
    {
        "id": ["1234567890123456789", "2"],
        "user_id": ["8", "9"],
        "screen_name": ["eight", "nine"],
        "name": ['<b>"&\x07\x1b', "+SUM(A1)"],
        "text": ["=HYPERLINK(1) @nine #a #b", "\t-2+3 @eight"],
        "created_at": [day(0), day(1)],
    }
)


def test_every_column_is_in_the_dictionary_with_a_meaning(memory):
    memory.export(village(), out="out")
    tables = {path.stem: pl.read_parquet(path) for path in Path("out").glob("*.parquet")}
    dictionary = tables.pop("dictionary")
    assert tables.keys() >= {"users", "tweets", "hashtags", "communities", "ties", "petitions"}
    assert set(dictionary.select("table", "column").rows()) == {
        (name, column) for name, table in tables.items() for column in table.columns
    }
    assert not dictionary["meaning"].str.contains("Imported").any()


def test_the_manifest_says_how_the_tables_were_made(memory):
    memory.export(village(), out="out", as_of="2024-03-20", seed=7, resolution=1.5)
    manifest = json.loads(Path("out/manifest.json").read_text())
    assert manifest["window"]["as_of"] == "2024-03-20T00:00:00Z"
    assert manifest["seed"] == 7
    assert manifest["settings"]["resolution"] == 1.5
    assert manifest["analyses"]["network"]["methods"]["betweenness"] == {"exact": True}


def test_parquet_keeps_text_exactly(memory):
    memory.export(HOSTILE, out="out", format="parquet")
    assert pl.read_parquet("out/tweets.parquet")["text"].to_list() == HOSTILE["text"].to_list()


def test_csv_has_an_apostrophe_before_text_that_would_run_as_a_formula(memory):
    memory.export(HOSTILE, out="out", format="csv")
    with Path("out/tweets.csv").open(newline="") as file:
        assert [row["text"] for row in csv.DictReader(file)] == ["'" + text for text in HOSTILE["text"]]


def test_xlsx_holds_long_ids_and_formulas_as_text(memory):
    memory.export(HOSTILE, out="out", format="xlsx")
    sheet = openpyxl.load_workbook("out/tweets.xlsx").active
    assert sheet["A2"].value == "1234567890123456789"
    assert sheet["A2"].data_type == "s"
    assert sheet["B2"].value == HOSTILE["text"][0]
    assert sheet["B2"].data_type == "s"


def test_exports_in_several_formats_share_a_folder(memory):
    memory.load(HOSTILE)
    for format in ("parquet", "csv", "xlsx"):
        memory.export(out="out", format=format)
    assert {path.suffix for path in Path("out").glob("tweets.*")} == {".parquet", ".csv", ".xlsx"}


@pytest.mark.parametrize(("format", "read_network"), [("gexf", nx.read_gexf), ("graphml", nx.read_graphml)])
def test_networks_read_back(memory, format, read_network):
    with_reserved_column = write("users.csv", "user_id,type\n1,bot\n")
    users = memory.export(village(), HOSTILE, with_reserved_column, out="out", format=format).users.set_index("id")
    assert {path.stem for path in Path("out").glob(f"*.{format}")} == {"interaction", "follow", "hashtags"}
    graph = read_network(f"out/interaction.{format}")
    assert graph.edges["2", "1"]["weight"] == 2
    assert graph.edges["2", "1"]["first_at"] == "2024-03-04T12:00:00Z"
    assert graph.nodes["1"]["pagerank"] == pytest.approx(users.loc["1", "pagerank"])
    assert graph.nodes["8"]["name"] == '<b>"&\ufffd\ufffd'
    assert "type" not in graph.nodes["1"]
    # GEXF keeps a position under `viz`, and GraphML as plain attributes.
    positions = {str(node.get("viz") or node["x"]) for node in graph.nodes.values()}
    assert len(positions) == len(graph)
    assert not read_network(f"out/hashtags.{format}").is_directed()
    if format == "graphml":
        assert graph.number_of_edges() == 9
        assert igraph.read("out/interaction.graphml").ecount() == 9


def test_networkx_and_igraph_graphs_carry_weights_and_measures(memory):
    memory.load(village())
    assert memory.to_networkx().edges["2", "1"]["weight"] == 2
    graph = memory.to_igraph()
    assert graph.es[graph.get_eid("2", "1")]["weight"] == 2
    assert graph.pagerank(weights="weight") == pytest.approx(graph.vs["pagerank"])


def test_a_panel_holds_what_each_date_would_have_given(memory):
    panel = memory.export(village(), every="7d", horizon="3d").polars["panel"]
    assert panel["as_of"].unique().to_list() == [day(7), day(14)]
    alone = memory.analyze(as_of=day(7), horizon="3d").polars["users"]
    from_panel = panel.filter(as_of=day(7)).drop("as_of")
    assert from_panel.equals(alone.select(from_panel.columns))


def test_a_failed_export_leaves_the_last_one_whole(memory, monkeypatch):
    memory.export(village(), out="out")
    before = {path.name: path.read_bytes() for path in Path("out").iterdir()}
    monkeypatch.setattr(publishing, "_make_manifest", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        memory.export(HOSTILE, out="out")
    assert {path.name: path.read_bytes() for path in Path("out").iterdir()} == before


def test_a_misspelled_option_is_refused_and_not_ignored(memory):
    memory.load(village())
    with pytest.raises(groundswell.UsageError, match="no option pseudonymize"):
        memory.to_networkx(pseudonymize=True)
