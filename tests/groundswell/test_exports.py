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
    assert (manifest["window"]["as_of"], manifest["seed"], manifest["settings"]["resolution"]) == (
        "2024-03-20T00:00:00Z",
        7,
        1.5,
    )
    assert manifest["analyses"]["network"]["methods"]["betweenness"] == {"exact": True}


def test_no_text_runs_as_a_formula_and_parquet_keeps_it_exactly(memory):
    memory.load(HOSTILE)
    for format in ("parquet", "csv", "xlsx"):
        memory.export(out="out", format=format)
    assert pl.read_parquet("out/tweets.parquet")["text"].to_list() == HOSTILE["text"].to_list()
    with Path("out/tweets.csv").open(newline="") as file:
        assert [each["text"] for each in csv.DictReader(file)] == ["'" + text for text in HOSTILE["text"]]
    identifier, text = openpyxl.load_workbook("out/tweets.xlsx").active[2][:2]
    assert (identifier.value, identifier.data_type, text.value, text.data_type) == (
        "1234567890123456789",
        "s",
        HOSTILE["text"][0],
        "s",
    )


@pytest.mark.parametrize("format", ["gexf", "graphml"])
def test_networks_read_back(memory, format):
    users = memory.export(
        village(), HOSTILE, write("users.csv", "user_id,type\n1,bot\n"), out="out", format=format
    ).users.set_index("id")
    assert {path.stem for path in Path("out").glob(f"*.{format}")} == {"interaction", "follow", "hashtags"}
    reader = getattr(nx, f"read_{format}")
    graph = reader(f"out/interaction.{format}")
    assert (graph.edges["2", "1"]["weight"], graph.edges["2", "1"]["first_at"]) == (2, "2024-03-04T12:00:00Z")
    assert (graph.nodes["1"]["pagerank"], graph.nodes["8"]["name"]) == (
        pytest.approx(users.loc["1", "pagerank"]),
        '<b>"&\ufffd\ufffd',
    )
    assert "type" not in graph.nodes["1"]
    assert len({str(node.get("viz") or node["x"]) for node in graph.nodes.values()}) == len(graph)
    assert not reader(f"out/hashtags.{format}").is_directed()
    if format == "graphml":
        assert igraph.read("out/interaction.graphml").ecount() == graph.number_of_edges() == 9


def test_networkx_and_igraph_graphs(memory):
    memory.load(village())
    graph, twin = memory.to_networkx(), memory.to_igraph()
    assert graph.edges["2", "1"]["weight"] == twin.es[twin.get_eid("2", "1")]["weight"] == 2
    assert twin.pagerank(weights="weight") == pytest.approx(twin.vs["pagerank"])


def test_a_panel_holds_what_each_date_would_have_given(memory):
    panel = memory.export(village(), every="7d", horizon="3d").polars["panel"]
    assert panel["as_of"].unique().to_list() == [day(7), day(14)]
    alone = memory.analyze(as_of=day(7), horizon="3d").polars["users"]
    assert panel.filter(as_of=day(7)).drop("as_of").equals(alone.select(panel.drop("as_of").columns))


def test_a_failed_export_leaves_the_last_one_whole(memory, monkeypatch):
    memory.export(village(), out="out")
    before = {path.name: path.read_bytes() for path in Path("out").iterdir()}
    monkeypatch.setattr(publishing, "_make_manifest", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        memory.export(HOSTILE, out="out")
    assert {path.name: path.read_bytes() for path in Path("out").iterdir()} == before


def test_a_users_own_file_is_never_overwritten_and_our_results_are_not_loaded_as_data(memory):
    files = village()
    with pytest.raises(groundswell.UsageError, match=r"petitions\.csv exists"):
        memory.export(files, out="village", format="csv")
    memory.export(out="village/results")
    assert len(memory.load("village", reload=True).summary["load"]["files"]) == len(files)


def test_a_result_that_the_user_edited_is_theirs(memory):
    memory.export(village(), out="out", format="csv")
    write("out/users.csv", "id,note\n1,mine\n")
    with pytest.raises(groundswell.UsageError, match=r"users\.csv exists"):
        memory.export(out="out", format="csv")


def test_pseudonymised_results_share_no_folder_with_named_ones(memory):
    memory.run(village(), out="out", no_predict=True)
    written = memory.export(out="out", format="csv", pseudonymise=True).summary["written"]
    assert sorted(path.name for path in Path("out").glob("[!.]*")) == written


def test_a_manifest_goes_when_its_tables_are_replaced_by_those_of_another_window(memory):
    memory.export(village(), out="out")
    memory.analyze(out="out")
    assert Path("out/manifest.json").exists()
    memory.analyze(out="out", as_of=day(5))
    assert not Path("out/manifest.json").exists()


def test_a_handle_in_a_title_does_not_give_its_account_away(memory):
    outcome = memory.export(
        village(), pl.DataFrame({"id": ["p2"], "title": ["Thank bob"], "goal": [5]}), pseudonymise=True
    )
    titles = " ".join(outcome.petitions["title"])
    assert "bob" not in titles
    assert not any(handle in titles for handle in outcome.users["screen_name"])


def test_a_misspelled_option_is_refused_and_not_ignored(memory):
    memory.load(village())
    with pytest.raises(groundswell.UsageError, match="no option pseudonymize"):
        memory.to_networkx(pseudonymize=True)
