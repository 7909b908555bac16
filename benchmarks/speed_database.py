"""Loading, reading and analysing a stored graph, against the documented way."""

from pathlib import Path

import groundswell
from groundswell.api.loading import load
from groundswell.graph import model
from groundswell.graph.neo.read import read_snapshot
from groundswell.graph.records import Load
from groundswell.loaders.options import LoadOptions

import documented_way as way
from harness import DATA, campaign, command, ratio, timed

MERGE = "`UNWIND … MERGE`, 10,000 rows a batch"


def parsed(file):
    opened = groundswell.open(no_db=True)
    load(opened.session, (file,), LoadOptions())
    return opened.session.store.dataset(), opened.session.store.loads()[0]


def rows_of(dataset):
    tables = {table: frame.drop(*model.INTERNAL_COLUMNS, strict=False) for table, frame in dataset.tables().items()}
    return {
        table: frame.select(column for column in frame if column.null_count() < frame.height).to_dicts()
        for table, frame in tables.items()
    }


def add(opened, dataset, record: Load):
    return timed(lambda: opened.session.store.add([dataset], [record]))[0]


def sizes(driver):
    counted = "RETURN COUNT { (:User) }, COUNT { (:Tweet) }, COUNT { ()-[:TAGS]->() }, COUNT { ()-[:RETWEETS]->() }"
    return driver.execute_query(counted).records[0].values()


def measure(scratch, tweets):
    """Loads and reads, with both sides on the version of Neo4j that Groundswell runs."""
    lines = (campaign(scratch, tweets + tweets // 10, "v1") / "tweets.jsonl").read_text().splitlines(True)
    for name, part in (("first", lines[:tweets]), ("later", lines[tweets:])):
        Path(scratch, name).write_text("".join(part))
    first, later = parsed(Path(scratch, "first")), parsed(Path(scratch, "later"))
    with way.server(Path(scratch, "peer"), gds=False) as (driver, _):
        theirs = [
            timed(lambda dataset=dataset: way.merge(driver, rows_of(dataset)))[0] for dataset, _ in (first, later)
        ]
        (by_row, frames), expected = timed(lambda: way.read(driver)), sizes(driver)
    with groundswell.open(Path(scratch, "ours")) as opened:
        ours = [add(opened, *first), add(opened, *later)]
        connection = opened.session.database.connect()
        by_column, snapshot = timed(lambda: read_snapshot(connection, {}))
        assert (sizes(connection.driver), snapshot.dataset.rows) == (expected, sum(map(len, frames.values())))
    with (
        way.server(Path(scratch, "peer"), gds=False) as (_, uri),
        groundswell.open(uri, workspace=Path(scratch, "remote")) as opened,
    ):
        remote = add(opened, *first)
    return [
        ratio(f"first load of {tweets:,} tweets, with our server's start and indexes", ours[0], MERGE, theirs[0], 10),
        ratio(f"a further {tweets // 10:,}", ours[1], MERGE, theirs[1], 2.5),
        ratio(f"first load of {tweets:,} through `NEO4J_URI`", remote, MERGE, theirs[0], 2.5),
        ratio("that graph into tables", by_column, "a record per row into pandas", by_row, 15),
    ]


def measure_analysis(scratch, _):
    """Both sides warm, on one Neo4j 5.26. We compute and store all our features; OpenGDS, six measures."""
    with (
        way.server(Path(scratch, "peer")) as (driver, uri),
        groundswell.open(uri, workspace=Path(scratch, "gds")) as opened,
    ):
        opened.load(DATA / "graphs/git_edges.csv.gz")
        theirs, ours = timed(lambda: way.analyse(driver), 2)[0], timed(opened.analyze, 2)[0]
        both = opened.query(
            "MATCH (u:User) RETURN u.core = u.gds_core AND abs(u.clustering - u.gds_clustering) < 1e-9 AS same"
        )
        assert both["same"].all()
    return [ratio("`git_edges`: stored graph to stored measures", ours, "OpenGDS", theirs, 2)]


def measure_run(scratch, tweets):
    file, out = campaign(scratch, tweets, "v1") / "tweets.jsonl", Path(scratch, "run")
    ours = timed(
        lambda: command("run", file, "--no-predict", "--workspace", Path(scratch, f"run-{tweets}"), "--out", out)
    )[0]
    with way.server(Path(scratch, "peer")) as (driver, _):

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
    return [ratio(f"`run --no-predict` on {tweets:,} v1.1 tweets", ours, "`json`, `MERGE`, OpenGDS, pandas", theirs, 5)]
