"""Loading, reading and analysing a stored graph, against the documented way."""

from itertools import islice
from pathlib import Path

import groundswell
from groundswell.graph.neo.read import read_graph
from groundswell.graph.records import Load
from groundswell.graph.store import MemoryStore, plan_merge

import documented_way as way
from harness import DATA, campaign, command, fresh, ratio, timed

MERGE = "`UNWIND … MERGE`, 10,000 rows a batch"


def parsed(file):
    opened = groundswell.open(no_db=True)
    opened.load(file)
    return opened.session.store.read_dataset(), opened.session.store.read_loads()[0]


def rows_of(dataset):
    tables = {
        table: frame.drop("handle", "handles", "field_times", strict=False) for table, frame in dataset.tables().items()
    }
    return {
        table: frame.select(column for column in frame if column.null_count() < frame.height).to_dicts()
        for table, frame in tables.items()
    }


def add(opened, dataset, record: Load):
    """Time the merge and the write of a parsed load, by the importer where a command would use it."""
    store = opened.session.neo4j_store

    def merge_and_write():
        with store.locked():
            update = plan_merge(store.read_dataset(), [dataset])
            if not store.is_worth_importing(update.merged.dataset):
                store.write_update(update, [record])
                return
            memory = MemoryStore()
            memory.write_update(update, [record])
            store.import_from(memory)

    return timed(merge_and_write)[0]


def sizes(driver):
    counted = "RETURN COUNT { (:User) }, COUNT { (:Tweet) }, COUNT { ()-[:TAGS]->() }, COUNT { ()-[:RETWEETS]->() }"
    return driver.execute_query(counted).records[0].values()


def first_load(scratch, name, file):
    dataset, record = parsed(file)
    with way.server(Path(scratch, "peer"), gds=False) as (driver, _):
        theirs, expected = timed(lambda: way.merge(driver, rows_of(dataset)))[0], sizes(driver)
    with groundswell.open(fresh(scratch, "ours")) as opened:
        ours = add(opened, dataset, record)
        assert sizes(opened.session.database.connect().driver) == expected
    return ratio(f"first load of {name}", ours, MERGE, theirs, None)


def measure_other_loads(scratch, _):
    files = {f"{size:,} tweets": campaign(scratch, size, "v1") / "tweets.jsonl" for size in (10_000, 100_000)}
    files |= {f"`{name}`": DATA / "corpora" / name for name in ("pheme", "rstats_daily")}
    return [first_load(scratch, name, file) for name, file in files.items()]


def measure(scratch, tweets):
    """Loads and reads, with both sides on the version of Neo4j that Groundswell runs."""
    with (campaign(scratch, tweets + tweets // 10, "v1") / "tweets.jsonl").open() as lines:
        for name in ("first", "later"):
            with Path(scratch, name).open("w") as part:
                part.writelines(islice(lines, tweets))
    first, later = parsed(Path(scratch, "first")), parsed(Path(scratch, "later"))
    with groundswell.open(fresh(scratch, "ours")) as opened:
        ours = [add(opened, *first), add(opened, *later)]
        connection = opened.session.database.connect()
        (by_column, snapshot), stored = timed(lambda: read_graph(connection, {})), sizes(connection.driver)
    with (
        way.server(Path(scratch, "peer"), gds=False) as (_, uri),
        groundswell.open(uri, workspace=fresh(scratch, "remote")) as opened,
    ):
        remote = add(opened, *first)
    with way.server(Path(scratch, "peer"), gds=False) as (driver, _):
        theirs = [
            timed(lambda dataset=dataset: way.merge(driver, rows_of(dataset)))[0] for dataset, _ in (first, later)
        ]
        by_row, frames = timed(lambda: way.read(driver))
        assert (stored, snapshot.dataset.rows) == (sizes(driver), sum(map(len, frames.values())))
    return [
        ratio(f"first load of {tweets:,} tweets, with our server's start and indexes", ours[0], MERGE, theirs[0], 10),
        ratio(f"a further {tweets // 10:,}", ours[1], MERGE, theirs[1], 2.5),
        ratio(f"first load of {tweets:,} through `NEO4J_URI`", remote, MERGE, theirs[0], 2.5),
        ratio("that graph into tables", by_column, "a record per row into pandas", by_row, 15),
    ]


def analysis_rows(name, opened, driver):
    """Both sides have run once on this server. We compute and store all our features; OpenGDS, six measures."""
    (theirs, parts), ours = timed(lambda: way.analyse(driver)), timed(opened.analyze)[0]
    both = opened.query(
        "MATCH (u:User) WHERE u.gds_core IS NOT NULL "
        "RETURN u.core = u.gds_core AND abs(u.clustering - u.gds_clustering) < 1e-9 AS same"
    )
    assert set(both["same"]) == {True}
    work = f"{name}: stored graph to stored measures"
    return [
        ratio(work, ours, "OpenGDS", theirs, 2),
        ratio(work, ours, "OpenGDS without its harmonic centrality", theirs - parts[-1], None),
    ]


def measure_analysis(scratch, _):
    with (
        way.server(Path(scratch, "peer")) as (driver, uri),
        groundswell.open(uri, workspace=fresh(scratch, "gds")) as opened,
    ):
        opened.analyze(DATA / "graphs/git_edges.csv.gz")
        way.analyse(driver)
        return analysis_rows("`git_edges`", opened, driver)


def measure_run(scratch, tweets):
    file, out = campaign(scratch, tweets, "v1") / "tweets.jsonl", fresh(scratch, "run")
    workspace = fresh(scratch, f"run-{tweets}")
    ours = timed(lambda: command("run", file, "--no-predict", "--workspace", workspace, "--out", out))[0]
    with way.server(Path(scratch, "peer")) as (driver, uri):

        def whole():
            way.merge(driver, way.parse(file))
            way.analyse(driver)
            way.frame(
                driver,
                "MATCH (u:User) RETURN u.id AS id, u.gds_core AS core, u.gds_pagerank, u.gds_community, "
                "u.gds_clustering, u.gds_betweenness, u.gds_harmonic",
            ).to_parquet(out / "peer.parquet")

        theirs = timed(whole)[0]
        mine, other = (
            way.pd.read_parquet(out / name).set_index("id")["core"] for name in ("users.parquet", "peer.parquet")
        )
        assert mine.to_dict() == other.fillna(0).to_dict()
        with groundswell.open(uri, workspace=fresh(scratch, "gds")) as opened:
            opened.analyze()
            stored = analysis_rows(f"{tweets:,} tweets", opened, driver)
    work = f"`run --no-predict` on {tweets:,} v1.1 tweets"
    return [ratio(work, ours, "`json`, `MERGE`, OpenGDS, pandas", theirs, 5), *stored]
