"""The second load, the correction and the undoing. The files in `support/loads` are invented."""

import gzip
import json
import shutil
from pathlib import Path

import polars as pl
import pytest

import groundswell

from samples import command, pairs, row, tweet, user, write

pytestmark = pytest.mark.usefixtures("cases")
POSTS = "id,username,created_at,text\n"


def load_in_turn(opened, *files, **options):
    """Load each file with a command of its own, and return the data."""
    for file in files:
        opened.load(file, **options)
    return opened.session.store.read_dataset()


def sum_weights(dataset):
    ties = dataset.interactions.group_by("source", "target").agg(pl.col("weight").fill_null(1).sum())
    return {(source, target): weight for source, target, weight in ties.iter_rows()}


def write_posts(name, author, month, ids):
    """Write posts whose words and times differ from those of another month."""
    lines = [f"{number},{author},2024-{month:02}-01 10:00,word{month} other{month} n{number}\n" for number in ids]
    return write(name, POSTS + "".join(lines))


def test_a_later_load_corrects_values_and_the_summary_shows_them(memory):
    memory.load("users_jan.csv")
    summary = memory.load("users_jun.csv").summary["load"]
    assert load_in_turn(memory).users.select("followers", "location").rows() == [(450, "Leeds")]
    assert summary["changed_values"] == 2
    assert {"label": "User", "id": "11", "property": "followers", "before": 500, "after": 450} in summary["examples"]


def test_a_petition_closes(memory):
    petition = row(load_in_turn(memory, "pet_open.csv", "pet_closed.csv").petitions, id="7")
    assert (petition["status"], str(petition["deadline"].date()), petition["signatures"]) == (
        "closed",
        "2024-05-01",
        900,
    )


def test_a_later_observation_beats_a_later_load_and_a_blank_beats_nothing(memory):
    header = "user_id,followers_count,location,collected_at\n"
    newer = write("newer.csv", header + "1,5,Leeds,2024-06-01\n")
    older = write("older.csv", header + "1,9,York,2024-01-01\n")
    blank = write("blank.csv", header + "1,7,,\n")
    assert load_in_turn(memory, newer, older).users.select("followers", "location").rows() == [(5, "Leeds")]
    assert load_in_turn(memory, blank).users.select("followers", "location").rows() == [(7, "Leeds")]


def test_the_order_of_files_in_one_command_does_not_matter():
    files = ["users_jan.csv", "users_jun.csv", "pet_open.csv", "pet_closed.csv"]
    one, other = (load_in_turn(groundswell.open(no_db=True), order) for order in (files, files[::-1]))
    assert one == other


def test_hashtags_mentions_and_links_follow_the_winning_text(memory):
    wrong = write("a.csv", POSTS + "1,ann,2024-01-01,A long and wrong text #oters @bbo https://example.org/wrong\n")
    fixed = write("b.csv", POSTS + "1,ann,2024-01-01,Fixed #otters @bob https://example.org/right\n")
    dataset = load_in_turn(memory, wrong, fixed)
    assert dataset == load_in_turn(groundswell.open(no_db=True), fixed)


def test_they_do_so_within_a_file_and_a_copy_of_the_text_takes_nothing_away(memory):
    header = "id,username,collected_at,text\n"
    edited = write("a.csv", header + "1,ann,2024-01-02,Now #new\n1,ann,2024-01-01,Before that #old\n")
    linked = write("b.jsonl", [tweet(2, user(7), "See https://t.co/x", links=["https://example.org/long"])])
    copied = write("c.csv", "id,text\n2,See  https://t.co/x\n")
    dataset = load_in_turn(memory, edited, linked, copied)
    assert dataset.hashtags["name"].to_list() == ["new"]
    assert dataset.links["url"].to_list() == ["https://example.org/long"]


def test_a_later_load_corrects_an_author_a_parent_and_a_comment(memory):
    header = "id,user_id,reply_to_id,text\n"
    load_in_turn(memory, write("a.csv", header + "5,1,2,hi\n"), write("b.csv", header + "5,9,8,hi\n"))
    header = "user_id,petition_id,comment,likes\n"
    dataset = load_in_turn(memory, write("c.csv", header + "1,p,A tpyo,9\n"), write("d.csv", header + "1,p,Typo,2\n"))
    assert (pairs(dataset.posts), pairs(dataset.replies)) == ({("9", "5")}, {("5", "8")})
    assert dataset.signatures.select("comment", "likes").rows() == [("Typo", 2)]


@pytest.mark.parametrize(
    ("file", "first", "second"),
    [
        ("dates.csv", {"date_order": "dmy"}, {"date_order": "mdy"}),
        ("dates_noid.csv", {}, {"timezone": "Europe/Paris"}),
        ("school_a.csv", {}, {"undirected": True}),
    ],
)
def test_other_options_replace_the_earlier_reading(memory, file, first, second):
    memory.load(file, **first)
    assert memory.load(file, **second).summary["load"]["replaced"] == [{"number": 1, "file": file}]
    assert load_in_turn(memory) == load_in_turn(groundswell.open(no_db=True), file, **second)
    assert memory.loads()["number"].tolist() == [1]


def test_interactions_without_a_time_add_up_across_files(memory):
    assert sum_weights(load_in_turn(memory, "week1.csv", "week2.csv")) == {("ann", "bob"): 2, ("ann", "cat"): 5}


@pytest.mark.parametrize(("replace", "weight"), [(False, 12), (True, 7)])
def test_other_content_at_a_path_adds_unless_it_replaces(memory, replace, weight):
    memory.load("tot1.csv")
    shutil.copy("tot2.csv", "tot1.csv")
    assert sum_weights(load_in_turn(memory, Path("tot1.csv").resolve(), replace=replace)) == {("ann", "bob"): weight}


def test_replacing_a_folder_drops_the_files_that_have_left_it_and_no_others(memory):
    for name in ("data/a.csv", "data/b.csv", "data2/c.csv"):
        write(name, f"source,target\n{name},x\n")
    memory.load("data", "data2")
    Path("data/b.csv").unlink()
    assert sorted(load_in_turn(memory, "data", replace=True).interactions["source"]) == ["data/a.csv", "data2/c.csv"]


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_a_file_that_has_only_grown_counts_once(memory, compress):
    memory.load(write("edges", compress(b"source,target\n1,2\n")))
    dataset = load_in_turn(memory, write("edges", compress(b"source,target\n1,2\n2,3\n")))
    assert sum_weights(dataset) == {("1", "2"): 1, ("2", "3"): 1}


def test_a_grown_file_undoes_no_correction_that_was_loaded_since(memory):
    load_in_turn(memory, "users_jan.csv", "users_jun.csv")
    dataset = load_in_turn(memory, write("users_jan.csv", Path("users_jan.csv").read_text() + "12,bob_x,1,York\n"))
    assert sorted(dataset.users["location"]) == ["Leeds", "York"]


def test_replacing_takes_no_load_of_another_folder_or_of_a_file_that_cannot_be_read(memory, monkeypatch):
    for month in ("jan", "feb"):
        path = write(f"{month}/data.csv", f"source,target\n{month},x\n").resolve()
        with monkeypatch.context() as patch:
            patch.chdir(month)
            memory.load("data.csv", replace=True)
        path.unlink()
    write("feb/data.csv", "some,other\n1,2\n")
    with pytest.raises(groundswell.InputError, match="not a file that Groundswell reads"):
        memory.load("feb", "week1.csv", replace=True)
    assert len(memory.loads()) == 2
    assert len(memory.unload("*/data.csv")["unloaded"]) == 2


def test_a_half_written_last_line_leaves_no_ghost(memory):
    whole = "username,created_at,text\nann,2024-01-01,first\nbob,2024-01-02,the second post\n"
    memory.load(write("live.csv", whole[:-8]))
    assert sorted(load_in_turn(memory, write("live.csv", whole)).tweets["text"]) == ["first", "the second post"]


def test_a_correction_that_is_changed_back_wins_again(memory):
    for file in ("users_jan.csv", "users_jun.csv", "users_jan.csv"):
        memory.load(shutil.copy(file, "users.csv"))
    assert load_in_turn(memory).users["followers"].to_list() == [500]
    assert memory.load("users.csv").summary["load"]["already_loaded"] == ["users.csv"]


@pytest.mark.parametrize(("first", "second"), [("rows_jan.csv", "rows_feb.csv"), ("pet_a.csv", "pet_b.csv")])
def test_files_that_number_their_own_rows_are_refused(memory, first, second):
    with pytest.raises(groundswell.InputError, match=r"--namespace.*--map id=.*unload"):
        memory.load(first, second)
    before = load_in_turn(memory, first)
    with pytest.raises(groundswell.InputError, match=r"--namespace.*--map id=.*unload"):
        memory.load(second)
    assert load_in_turn(memory) == before
    assert len(memory.loads()) == 1


@pytest.mark.parametrize("options", [{"namespace": "feb"}, {"map": {"id": ""}}])
def test_either_fix_keeps_their_posts_apart(memory, options):
    memory.load("rows_jan.csv", "pet_a.csv")
    dataset = load_in_turn(memory, "rows_feb.csv", "pet_b.csv", **options)
    assert (dataset.tweets.height, dataset.posts["source"].n_unique(), dataset.petitions.height) == (6, 6, 2)


def test_a_namespace_joins_posts_users_and_edges_of_one_source(memory):
    posts = write("posts.csv", "id,user_id,reply_to_id,followers_count,mentioned_ids,text\n2,7,1,5,8,hi\n")
    dataset = load_in_turn(memory, [posts, write("edges.csv", "source,target\n7,8\n")], namespace="a")
    assert sorted(dataset.users["id"]) == ["a:7", "a:8"]
    assert pairs(dataset.replies) == {("a:2", "a:1")}


def test_one_authors_months_with_row_numbers_are_refused_too(memory):
    memory.load(write_posts("jan.csv", "ann", 1, range(1, 9)))
    with pytest.raises(groundswell.InputError, match="8 of the 8"):
        memory.load(write_posts("feb.csv", "ann", 2, range(1, 9)))


@pytest.mark.parametrize("header", ["id,username,text,date", "id,screen_name,name,created_at"])
def test_row_numbers_of_one_day_or_of_users_are_refused_too(memory, header):
    first, second = (
        write(f"{side}.csv", "\n".join([header, *(f"{id_},{side}{id_},{side}word,2024-01-01" for id_ in range(4))]))
        for side in ("left", "right")
    )
    memory.load(first)
    with pytest.raises(groundswell.InputError, match="4 of the 4"):
        memory.load(second)


def test_new_wording_under_a_platforms_ids_and_a_retitled_petition_are_corrections(memory):
    ids = range(10**15, 10**15 + 5)
    memory.load(write_posts("posts.csv", "ann", 1, ids), "pet_a.csv")
    translated = write("translated.csv", "tweet_id,text\n" + "".join(f"{id_},Andere Worte\n" for id_ in ids))
    retitled = write("retitled.csv", "id,title,text,goal\n123,Save the otters!,Otters need clean water now.,5\n")
    dataset = load_in_turn(memory, translated, retitled)
    assert (set(dataset.tweets["text"]), dataset.petitions["title"].to_list()) == (
        {"Andere Worte"},
        ["Save the otters!"],
    )


def test_row_numbers_that_start_again_within_a_file_are_refused(memory):
    both = write("both.csv", Path("rows_jan.csv").read_text() + Path("rows_feb.csv").read_text().removeprefix(POSTS))
    with pytest.raises(groundswell.InputError, match=r"3 rows have the id of another post.*--map id="):
        memory.load(both)


def test_a_rare_clash_is_rejected_with_its_line(memory):
    memory.load(write_posts("first.csv", "ann", 1, range(1, 6)))
    overlap = write_posts("second.csv", "ann", 1, range(2, 8))
    write(overlap, overlap.read_text() + "1,bob,2024-02-01 10:00,Another post #stray\n")
    summary = memory.load(overlap).summary["load"]
    assert pl.read_csv(summary["rejects"]).rows() == [("second.csv", 8, "the id belongs to another post")]
    dataset = load_in_turn(memory)
    assert (dataset.tweets.height, dataset.users["id"].to_list(), dataset.hashtags.height) == (7, ["@ann"], 0)


def test_a_wrong_file_is_unloaded_and_leaves_nothing(memory):
    memory.load("wrong.csv")
    with pytest.raises(groundswell.InputError, match="unload"):
        memory.load("fixed.csv")
    assert memory.unload("wrong.csv")["unloaded"] == [{"number": 1, "file": "wrong.csv"}]
    assert load_in_turn(memory, "fixed.csv") == load_in_turn(groundswell.open(no_db=True), "fixed.csv")


def test_a_load_is_found_by_number_folder_glob_or_content_and_nothing_else(memory):
    memory.load("forget", "week1.csv", "week2.csv", "tot1.csv", "school_a.csv", "school_b.csv")
    with pytest.raises(groundswell.UsageError, match=r"week3\.csv is not among the loads"):
        memory.unload("week1.csv", "week3.csv")
    memory.unload("forget", "week*.csv", Path("tot1.csv").rename("moved.csv"), 8)
    assert memory.loads()["file"].tolist() == ["school_b.csv"]


def test_the_summary_counts_the_users_who_were_known(memory):
    memory.load("school_a.csv")
    assert memory.load("school_b.csv").summary["load"]["known_users"] == 2


def test_the_command_line_shows_changes_and_asks_before_it_unloads(graph):
    def run(*arguments, stdin=""):
        return command(*arguments, "--workspace", graph.session.workspace.path, stdin=stdin)

    graph.load("users_jan.csv")
    printed = run("load", "users_jun.csv").stdout
    assert "1 user was already known" in printed
    assert "User 11, location: 'Northampton' to 'Leeds'" in printed
    declined = run("unload", "2", stdin="n\n")
    assert (declined.returncode, "load 2 (users_jun.csv)" in declined.stderr) == (1, True)
    assert "followers: 450 to 500" in run("unload", "users_jun.csv", "--yes").stdout
    assert [load["number"] for load in json.loads(run("loads", "--json").stdout)["loads"]] == [1]
