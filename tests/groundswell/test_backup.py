"""Backups, and a full disk."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import groundswell

from dumps import read_all_bytes, read_all_text
from samples import command, day, tweet, user, village, write

# Finds a label, a property, a relationship and a node that the user added by hand.
USERS_ADDITIONS = "MATCH (u:Volunteer)-[r:LEADS]->(t:Team) RETURN u.id, u.contact, r.since.year, t.tags"


def is_java_running_in(folder):
    """Say whether any Java process has a folder on its command line."""
    path = str(Path(folder).resolve())
    return any(
        path in " ".join(process.info["cmdline"] or ()) and "java" in process.name()
        for process in psutil.process_iter(["cmdline"])
    )


@pytest.mark.slow
def test_forget_leaves_no_byte_and_a_backup_restores_everything_but_them():
    words = "my very private opinion about zebras"
    person = user(987654321, "Zelda_Q", description="Zelda Quimby")
    files = [
        *village(),
        write(
            "from_Zelda_Q_2024.jsonl",
            [
                tweet(555000555, person, f"{words} #zeldastag", day(4), ["zeldastag"]),
                tweet(556, user(2, "bob"), "hi @zelda_q", day(5), mentions=[person]),
                tweet(557, user(2, "bob"), "see https://x.com/Zelda_Q/status/5", links=["https://x.com/zelda_q"]),
            ],
        ),
    ]
    with groundswell.open("first place") as opened:
        opened.analyze(files)
        opened.query(
            "MATCH (u:User {id: '1'}) SET u:Volunteer, u.contact = '555' CREATE (u)-[:LEADS {since: "
            "date('2020-01-01')}]->(:Team {tags: ['a']})",
            write=True,
        )
        # Forgetting nobody leaves the results in place.
        assert opened.forget("@mistyped")["not_in_the_graph"] == ["@mistyped"]
        assert len(opened.query("influencers")) > 0
        pseudonyms = set(opened.export(pseudonymise=True).users["id"])
        opened.db.backup("backup.zip")
        assert str(Path("backup.zip").resolve()) in opened.forget("@ZELDA_Q")["not_cleaned"]
        opened.load(files, reload=True)
        # Neo4j packs short strings into fewer bits, where a search of its files would miss them.
        stored = read_all_text(opened).encode()
    held = (stored + read_all_bytes("first place")).lower()
    assert b"otters are back" in held
    for trace in (words, "zelda", "quimby", "987654321", "555000555"):
        # Outside the assert, or pytest would print the whole database on failure.
        is_held = trace.encode() in held
        assert not is_held, trace

    shutil.move("first place", "moved")
    with groundswell.open("moved") as opened:
        assert opened.query(USERS_ADDITIONS).values.tolist() == [["1", "555", 2020, ["a"]]]
        assert opened.query("text_search", text="hi")["text"].tolist() == ["hi @[forgotten]"]
        truncated = write("broken.zip", Path("backup.zip").read_bytes()[:-200])
        with pytest.raises(groundswell.InputError, match="Nothing was changed"):
            opened.db.restore(truncated)
        opened.query("MATCH (n) DETACH DELETE n", write=True)
        own_key = write("moved/secrets/pseudonym-key", "another key")
        restored = opened.db.restore("backup.zip")
        assert restored["forgotten_again"] == 1
        assert Path(restored["former_pseudonym_key"]).read_text() == "another key" != own_key.read_text()
        assert opened.query(USERS_ADDITIONS).values.tolist() == [["1", "555", 2020, ["a"]]]
        restored_pseudonyms = set(opened.export(pseudonymise=True).users["id"])
        assert len(pseudonyms - restored_pseudonyms) == 1
    assert not is_java_running_in("moved")


def test_folders_that_a_user_made_are_never_taken_or_emptied():
    write("project/models/mine.txt", "precious")
    write("project/models/.gitignore", "")
    opened = groundswell.open("project", no_db=True)
    opened.session.delete_derived_files()
    with pytest.raises(groundswell.UsageError, match="another --workspace"):
        opened.session.workspace.folder("models")
    assert [path.name for path in Path("project/models").glob("*.txt")] == ["mine.txt"]


@pytest.mark.slow
def test_a_killed_command_leaves_no_server():
    line = [sys.executable, "-m", "groundswell", "query", "RETURN 1", "--workspace", "own"]
    with subprocess.Popen(line, stderr=subprocess.PIPE) as process:
        process.stderr.readline()
        status = groundswell.open("own").db.status
        assert status()["running"]
        process.kill()
    deadline = time.monotonic() + 30
    while status()["running"]:
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.fixture
def small_disk(tmp_path):
    """A folder on a file system of 60 MB."""
    disk = tmp_path / "disk"
    disk.mkdir()
    if sys.platform != "linux" or subprocess.call(["mount", "-t", "tmpfs", "-o", "size=60m", "tmpfs", disk]):
        pytest.skip("this user can't mount a small disk")
    yield disk
    subprocess.call(["umount", "--lazy", disk])


@pytest.mark.slow
@pytest.mark.long
def test_a_disk_that_fills_during_a_load_loses_nothing(small_disk, campaign, memory):
    files = village()
    filler = small_disk / "filler"
    with groundswell.open(small_disk / "workspace") as opened:
        opened.load(files)
        filler.write_bytes(bytes(shutil.disk_usage(small_disk).free - 1_500_000))
        with pytest.raises(groundswell.GroundswellError, match="is full"):
            opened.load(campaign)
        with pytest.raises(groundswell.GroundswellError, match="is full"):
            memory.export(files, campaign, out=small_disk / "out")
        filler.unlink()
        assert len(opened.loads()) in (4, 9)
        opened.load(campaign)
        assert opened.session.store.read_dataset() == memory.session.store.read_dataset()


def test_a_taken_port_gives_one_line(server):
    port = server.db.status()["uri"].rpartition(":")[2]
    result = command("serve", "--port", port)
    assert result.stderr == f"Error: Port {port} is taken or not allowed. Choose another with --port.\n"


@pytest.mark.slow
def test_a_limit_on_file_size_gives_one_line_and_leaves_no_partial_output():
    run_with_1_mb_limit = (
        "import resource, signal, runpy; signal.signal(signal.SIGXFSZ, signal.SIG_IGN); "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20,) * 2); runpy.run_module('groundswell')"
    )
    result = subprocess.run(
        [sys.executable, "-c", run_with_1_mb_limit, "report", *village(), "--no-db", "--out", "out"],
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1] == "Error: File too large"
    assert list(Path("out").iterdir()) == []
