"""Times loading, reading and analysing a stored graph, against the pipeline in `peer_pipeline.py`."""

from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from neo4j import Driver

import groundswell
from groundswell.analyses.registry import LAYERS
from groundswell.graph.dataset import Dataset
from groundswell.graph.neo.journal import remove_results
from groundswell.graph.neo.read import read_graph
from groundswell.graph.records import Load
from groundswell.graph.revision import Revision

import peer_pipeline
from harness import DATA, Row, clear_folder, compare_times, ensure_campaign, time_command, timed
from peer_server import start_peer_server

OTHER_CAMPAIGN_SIZES = (10_000, 100_000)
OTHER_CORPORA = ("pheme", "rstats_daily")
WHOLE_LOAD_TWEETS = 500_000
ANALYSED_GRAPH = "git_edges"
# Groundswell's bookkeeping, which the peer is spared.
_INTERNAL_COLUMNS = ("handle", "handles", "field_times")


class ParsedFile(NamedTuple):
    """A file's data, and the record of its load."""

    dataset: Dataset
    load: Load


def _parse_file(file: Path) -> ParsedFile:
    opened = groundswell.open(no_db=True)
    opened.load(file)
    store = opened.session.store
    return ParsedFile(store.read_dataset(), store.read_loads()[0])


def _convert_to_rows(dataset: Dataset) -> peer_pipeline.Tables:
    """Return the data as the peer writes it, without internal or empty columns."""
    tables = {}
    for table, frame in dataset.tables().items():
        public = frame.drop(_INTERNAL_COLUMNS, strict=False)
        tables[table] = public.select(column for column in public if column.null_count() < public.height).to_dicts()
    return tables


def _time_our_load(opened: groundswell.Groundswell, parsed: ParsedFile) -> float:
    """Time the merge and the write of a parsed file, by the importer where a command would use it."""
    store = opened.session.neo4j_store

    def merge_and_write() -> None:
        with store.locked():
            revision = Revision(store)
            revision.add(parsed.load, parsed.dataset)
            if awaiting_import := store.write_or_stage(revision.plan()):
                store.import_from(awaiting_import)

    return timed(merge_and_write).seconds


def _time_peer_load(driver: Driver, form: str, parsed: ParsedFile) -> float:
    merge = peer_pipeline.MERGE_FORMS[form]
    return timed(lambda: merge(driver, _convert_to_rows(parsed.dataset))).seconds


def _compare_with_faster(work: str, our_seconds: float, seconds_by_form: dict[str, float]) -> Row:
    form = min(seconds_by_form, key=seconds_by_form.__getitem__)
    return compare_times(work, our_seconds, form, seconds_by_form[form])


def _count_stored(driver: Driver) -> list[int]:
    """Count some kinds of node and relationship, to check that both sides stored the same graph."""
    query = "RETURN COUNT { (:User) }, COUNT { (:Tweet) }, COUNT { ()-[:TAGS]->() }, COUNT { ()-[:RETWEETS]->() }"
    return driver.execute_query(query).records[0].values()


def _compare_first_load(scratch: Path, name: str, file: Path) -> Row:
    parsed = _parse_file(file)
    with groundswell.open(clear_folder(scratch, "ours")) as opened:
        our_seconds = _time_our_load(opened, parsed)
        our_counts = _count_stored(opened.session.database.connect().driver)
    peer_seconds = {}
    for form in peer_pipeline.MERGE_FORMS:
        with start_peer_server(scratch, gds=False) as server:
            peer_seconds[form] = _time_peer_load(server.driver, form, parsed)
            assert _count_stored(server.driver) == our_counts
    return _compare_with_faster(f"first load of {name}", our_seconds, peer_seconds)


def measure_other_loads(scratch: Path, _tweets: int) -> list[Row]:
    """Compare first loads of smaller campaigns and of real corpora.

    Args:
        scratch: A folder for campaigns and servers.
        _tweets: Unused, since the sizes are fixed.
    """
    files = {f"{size:,} tweets": ensure_campaign(scratch, size, "v1") / "tweets.jsonl" for size in OTHER_CAMPAIGN_SIZES}
    files |= {f"`{name}`": DATA / "corpora" / name for name in OTHER_CORPORA}
    return [*(_compare_first_load(scratch, name, file) for name, file in files.items()), _compare_whole_load(scratch)]


def _compare_whole_load(scratch: Path) -> Row:
    """Compare whole programs, parsing included. The peer's server is running already."""
    file = ensure_campaign(scratch, WHOLE_LOAD_TWEETS, "v1") / "tweets.jsonl"
    our_seconds = time_command("load", file, "--workspace", clear_folder(scratch, "ours"))
    parsing_seconds, tables = timed(lambda: peer_pipeline.parse_tweets(file))
    peer_seconds = {}
    for form, merge in peer_pipeline.MERGE_FORMS.items():
        with start_peer_server(scratch, gds=False) as server:
            peer_seconds[form] = parsing_seconds + timed(partial(merge, server.driver, tables)).seconds
    return _compare_with_faster(f"`load` of {WHOLE_LOAD_TWEETS:,} tweets, parsing included", our_seconds, peer_seconds)


def _split_campaign(scratch: Path, first_tweets: int, further_tweets: int) -> list[ParsedFile]:
    """Return one campaign as a first file and a further one."""
    whole = ensure_campaign(scratch, first_tweets + further_tweets, "v1") / "tweets.jsonl"
    parts = {scratch / "first": first_tweets, scratch / "further": further_tweets}
    with whole.open() as lines:
        for path, tweets in parts.items():
            with path.open("w") as part:
                part.writelines(islice(lines, tweets))
    return [_parse_file(path) for path in parts]


def measure_loads(scratch: Path, tweets: int) -> list[Row]:
    """Compare loads and reads, with both sides on the version of Neo4j that Groundswell runs.

    Args:
        scratch: A folder for campaigns and servers.
        tweets: The size of the first load. The further load is a tenth of that.
    """
    further_tweets = tweets // 10
    first, further = _split_campaign(scratch, tweets, further_tweets)

    with groundswell.open(clear_folder(scratch, "ours")) as opened:
        our_first = _time_our_load(opened, first)
        our_further = _time_our_load(opened, further)
        connection = opened.session.database.connect()
        our_read, stored_graph = timed(lambda: read_graph(connection, {}))
        our_counts = _count_stored(connection.driver)

    with (
        start_peer_server(scratch, gds=False) as server,
        groundswell.open(server.uri, workspace=clear_folder(scratch, "remote")) as opened,
    ):
        our_remote = _time_our_load(opened, first)

    peer_first = {}
    peer_further = {}
    for form in peer_pipeline.MERGE_FORMS:
        with start_peer_server(scratch, gds=False) as server:
            peer_first[form] = _time_peer_load(server.driver, form, first)
            peer_further[form] = _time_peer_load(server.driver, form, further)
            assert our_counts == _count_stored(server.driver)
            if len(peer_first) == len(peer_pipeline.MERGE_FORMS):
                peer_read, peer_frames = timed(lambda: peer_pipeline.read_tables(server.driver))
    assert stored_graph.rows == sum(len(frame) for frame in peer_frames.values())

    first_load = f"first load of {tweets:,}"
    return [
        _compare_with_faster(f"{first_load} tweets, with our server's start and indexes", our_first, peer_first),
        _compare_with_faster(f"a further {further_tweets:,}", our_further, peer_further),
        _compare_with_faster(f"{first_load} through `NEO4J_URI`", our_remote, peer_first),
        compare_times("that graph into tables", our_read, "a record per row into pandas", peer_read),
    ]


def _compare_analysis(name: str, opened: groundswell.Groundswell, driver: Driver) -> list[Row]:
    """Compare all our features with five measures from OpenGDS, on a server where each side has already run once."""
    # Otherwise neither side would have a value to change.
    remove_results(opened.session.database.connect(), LAYERS)
    peer_pipeline.remove_measures(driver)
    peer_seconds = timed(lambda: peer_pipeline.run_algorithms(driver)).seconds
    our_seconds = timed(opened.analyze).seconds
    agreement = opened.query(
        "MATCH (u:User) WHERE u.gds_core IS NOT NULL "
        "RETURN u.core = u.gds_core AND abs(u.clustering - u.gds_clustering) < 1e-9 AS same"
    )
    assert set(agreement["same"]) == {True}
    return [compare_times(f"{name}: stored graph to stored measures", our_seconds, "OpenGDS", peer_seconds)]


def measure_analysis(scratch: Path, _tweets: int) -> list[Row]:
    """Compare `analyze` with OpenGDS on a public graph.

    Args:
        scratch: A folder for the server and the workspace.
        _tweets: Unused, since the graph is fixed.
    """
    with (
        start_peer_server(scratch, gds=True) as server,
        groundswell.open(server.uri, workspace=clear_folder(scratch, "gds")) as opened,
    ):
        opened.analyze(DATA / "graphs" / f"{ANALYSED_GRAPH}.csv.gz")
        peer_pipeline.run_algorithms(server.driver)
        return _compare_analysis(f"`{ANALYSED_GRAPH}`", opened, server.driver)


def _run_peer_pipeline(driver: Driver, file: Path, output: Path) -> None:
    """Go from raw tweets to a Parquet file of users' measures."""
    peer_pipeline.merge_by_tweet(driver, peer_pipeline.parse_tweets(file))
    peer_pipeline.run_algorithms(driver)
    query = (
        "MATCH (u:User) RETURN u.id AS id, u.gds_core AS core, u.gds_pagerank, u.gds_community, "
        "u.gds_clustering, u.gds_betweenness"
    )
    peer_pipeline.read_frame(driver, query).to_parquet(output)


def _read_core_numbers(path: Path) -> pd.Series:
    return pd.read_parquet(path).set_index("id")["core"]


def measure_run(scratch: Path, tweets: int) -> list[Row]:
    """Compare the whole way from raw tweets to a file of measures, and then the analysis alone.

    Args:
        scratch: A folder for the campaign and servers. Our workspace is left there for the `waits` benchmark.
        tweets: The campaign's size.
    """
    file = ensure_campaign(scratch, tweets, "v1") / "tweets.jsonl"
    out = clear_folder(scratch, "run")
    workspace = clear_folder(scratch, f"run-{tweets}")
    our_seconds = time_command("run", file, "--no-predict", "--workspace", workspace, "--out", out)
    with start_peer_server(scratch, gds=True) as server:
        peer_seconds = timed(lambda: _run_peer_pipeline(server.driver, file, out / "peer.parquet")).seconds
        # OpenGDS gives no value to a user who has no ties.
        peer_cores = _read_core_numbers(out / "peer.parquet").fillna(0)
        assert _read_core_numbers(out / "users.parquet").to_dict() == peer_cores.to_dict()
        with groundswell.open(server.uri, workspace=clear_folder(scratch, "gds")) as opened:
            opened.analyze()
            analysis_rows = _compare_analysis(f"{tweets:,} tweets", opened, server.driver)
    work = f"`run --no-predict` on {tweets:,} v1.1 tweets"
    return [compare_times(work, our_seconds, "`json`, `MERGE`, OpenGDS, pandas", peer_seconds), *analysis_rows]
