"""The peer for database work: `json`, `UNWIND … MERGE`, OpenGDS and pandas, used as Neo4j's own manuals show."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd
from neo4j import Driver

from groundswell.graph import model
from groundswell.graph.schema import GraphTable, Node

ROWS_PER_BATCH = 10_000
# Harmonic centrality is left out. OpenGDS computes it only exactly, which is far more work than our sample.
ALGORITHMS = {
    "PageRank": "gds.pageRank.write('directed', {writeProperty: 'gds_pagerank', relationshipWeightProperty: 'weight', "
    "maxIterations: 100, concurrency: 2})",
    "Leiden": "gds.leiden.write('plain', {writeProperty: 'gds_community', relationshipWeightProperty: 'weight', "
    "concurrency: 2})",
    "k-core": "gds.kcore.write('plain', {writeProperty: 'gds_core', concurrency: 2})",
    "clustering": "gds.localClusteringCoefficient.write('plain', {writeProperty: 'gds_clustering', concurrency: 2})",
    "betweenness": "gds.betweenness.write('plain', {writeProperty: 'gds_betweenness', samplingSize: 256, "
    "concurrency: 2})",
}
_MATCH_TIES = """
CALL () {
  MATCH (a:User)-[:POSTS]->()-[:RETWEETS|REPLY_TO|QUOTES]->()<-[:POSTS]-(b) RETURN a, b
  UNION ALL MATCH (a:User)-[:POSTS]->()-[:MENTIONS]->(b) RETURN a, b
  UNION ALL MATCH (a:User)-[:INTERACTED]->(b) RETURN a, b
} WITH a, b WHERE a <> b
"""
_PROJECT_DIRECTED = """
WITH a, b, count(*) AS n
RETURN gds.graph.project('directed', a, b, {relationshipProperties: {weight: n}})
"""
_PROJECT_UNDIRECTED = """
WITH CASE WHEN id(a) < id(b) THEN [a, b] ELSE [b, a] END AS pair, count(*) AS n
RETURN gds.graph.project(
  'plain', pair[0], pair[1], {relationshipProperties: {weight: n}}, {undirectedRelationshipTypes: ['*']}
)
"""

# The rows of each table of the model, with nodes before relationships.
Tables = dict[GraphTable, list[dict[str, Any]]]


class _TweetCollector:
    """Collects the distinct nodes and relationships in API v1.1 tweets."""

    def __init__(self) -> None:
        self.users: dict[str, dict[str, Any]] = {}
        self.tweets: dict[str, dict[str, Any]] = {}
        self.hashtags: set[str] = set()
        self.links: set[str] = set()
        self.edges: dict[GraphTable, set[tuple[str, str]]] = {table: set() for table in model.RELATIONSHIPS}

    def add(self, tweet: dict[str, Any]) -> str:
        """Add a tweet and any that are embedded in it, and return its id."""
        tweet_id = tweet["id_str"]
        author = tweet["user"]
        profile = {key: author[key] for key in ("screen_name", "name", "description", "verified")}
        self.users[author["id_str"]] = {"id": author["id_str"], "followers": author["followers_count"]} | profile
        created_at = datetime.strptime(tweet["created_at"], "%a %b %d %H:%M:%S %z %Y")
        self.tweets[tweet_id] = {"id": tweet_id, "created_at": created_at}
        self.edges[model.POSTS].add((author["id_str"], tweet_id))
        if original := tweet.get("retweeted_status"):
            self.edges[model.RETWEETS].add((tweet_id, self.add(original)))
            return tweet_id
        self.tweets[tweet_id] |= {
            "text": tweet["full_text"],
            "lang": tweet["lang"],
            "retweets": tweet["retweet_count"],
            "favorites": tweet["favorite_count"],
        }
        if quoted := tweet.get("quoted_status"):
            self.edges[model.QUOTES].add((tweet_id, self.add(quoted)))
        if parent_id := tweet.get("in_reply_to_status_id_str"):
            self.edges[model.REPLY_TO].add((tweet_id, parent_id))
        self._add_entities(tweet_id, tweet["entities"])
        return tweet_id

    def _add_entities(self, tweet_id: str, entities: dict[str, Any]) -> None:
        for hashtag in entities["hashtags"]:
            name = hashtag["text"].lower()
            self.hashtags.add(name)
            self.edges[model.TAGS].add((tweet_id, name))
        for link in entities["urls"]:
            self.links.add(link["expanded_url"])
            self.edges[model.CONTAINS].add((tweet_id, link["expanded_url"]))
        for mention in entities["user_mentions"]:
            user_id = mention["id_str"]
            self.users.setdefault(user_id, {"id": user_id, "screen_name": mention["screen_name"]})
            self.edges[model.MENTIONS].add((tweet_id, user_id))


def parse_tweets(file: Path) -> Tables:
    """Parse a file that has an API v1.1 tweet on each line, with the standard library."""
    collector = _TweetCollector()
    with file.open() as lines:
        for line in lines:
            collector.add(json.loads(line))
    tables: Tables = {
        model.USER: list(collector.users.values()),
        model.TWEET: list(collector.tweets.values()),
        model.HASHTAG: [{"name": name} for name in collector.hashtags],
        model.LINK: [{"url": url} for url in collector.links],
    }
    for table, pairs in collector.edges.items():
        tables[table] = [{"source": source, "target": target} for source, target in sorted(pairs)]
    return tables


def merge_by_table(driver: Driver, tables: Tables) -> None:
    """Write rows with one `UNWIND … MERGE` statement for each table."""
    _create_constraints(driver, tables)
    for table, rows in tables.items():
        _merge_table(driver, table, rows)


def merge_by_tweet(driver: Driver, tables: Tables) -> None:
    """Write each tweet with all its relationships in one statement, so that it is found only once.

    Users go first, in a statement of their own, so that a profile is sent once and not with each of its tweets.
    """
    _create_constraints(driver, tables)
    tweets = {row["id"]: {"id": row["id"], "properties": row} for row in tables[model.TWEET]}
    clauses = ["MERGE (t:Tweet {id: row.id}) SET t += row.properties"]
    for table, rows in tables.items():
        if table in (model.TWEET, model.HASHTAG, model.LINK) or not rows:
            continue
        if isinstance(table, Node) or model.TWEET not in table.ends.values():
            _merge_table(driver, table, rows)
            continue
        own_end, other_end = ("source", "target") if table.source is model.TWEET else ("target", "source")
        for row in rows:
            if row[own_end] in tweets:
                tweets[row[own_end]].setdefault(table.table, []).append(row[other_end])
        other = table.ends[other_end]
        pattern = f"(t)-[:{table.type}]->(n)" if own_end == "source" else f"(n)-[:{table.type}]->(t)"
        clauses.append(
            f"FOREACH (key IN row.{table.table} | MERGE (n:{other.label} {{{other.key}: key}}) MERGE {pattern})"
        )
    _send_rows(driver, " ".join(clauses), list(tweets.values()))


# The ways to write the graph, by what the tables of results call them. A comparison is with the faster.
MERGE_FORMS = {
    "`MERGE`, a statement for each table": merge_by_table,
    "`MERGE`, one statement for a tweet": merge_by_tweet,
}


def _create_constraints(driver: Driver, tables: Tables) -> None:
    for node in (table for table in tables if isinstance(table, Node)):
        driver.execute_query(f"CREATE CONSTRAINT IF NOT EXISTS FOR (n:{node.label}) REQUIRE n.{node.key} IS UNIQUE")


def _merge_table(driver: Driver, table: GraphTable, rows: list[dict[str, Any]]) -> None:
    if isinstance(table, Node):
        query = f"MERGE (n:{table.label} {{{table.key}: row.{table.key}}}) SET n += row"
    else:
        matches = (f"MATCH ({end}:{node.label} {{{node.key}: row.{end}}})" for end, node in table.ends.items())
        query = f"{' '.join(matches)} MERGE (source)-[:{table.type}]->(target)"
    _send_rows(driver, query, rows)


def _send_rows(driver: Driver, query: str, rows: list[dict[str, Any]]) -> None:
    for start in range(0, len(rows), ROWS_PER_BATCH):
        driver.execute_query(f"UNWIND $rows AS row {query}", rows=rows[start : start + ROWS_PER_BATCH])


def run_algorithms(driver: Driver) -> None:
    """Project the ties between users, and write each algorithm's result to the users."""
    driver.execute_query(_MATCH_TIES + _PROJECT_DIRECTED)
    driver.execute_query(_MATCH_TIES + _PROJECT_UNDIRECTED)
    for call in ALGORITHMS.values():
        driver.execute_query(f"CALL {call}")
    driver.execute_query("UNWIND ['directed', 'plain'] AS name CALL gds.graph.drop(name) YIELD graphName RETURN 1")


def remove_measures(driver: Driver) -> None:
    """Remove what `run_algorithms` wrote."""
    driver.execute_query(
        "MATCH (u:User) REMOVE u.gds_pagerank, u.gds_community, u.gds_core, u.gds_clustering, u.gds_betweenness"
    )


def read_frame(driver: Driver, query: str) -> pd.DataFrame:
    """Read a query's result into pandas, a record per row."""
    with driver.session() as session:
        return pd.DataFrame([record.data() for record in session.run(query)])


def read_tables(driver: Driver) -> dict[GraphTable, pd.DataFrame]:
    """Read every table of the model into pandas, a record per row."""
    frames: dict[GraphTable, pd.DataFrame] = {}
    for node in model.NODES:
        properties = ", ".join(f"n.{name} AS {name}" for name in node.schema)
        frames[node] = read_frame(driver, f"MATCH (n:{node.label}) RETURN {properties}")
    for relationship in model.RELATIONSHIPS:
        ends = f"a.{relationship.source.key} AS source, b.{relationship.target.key} AS target"
        frames[relationship] = read_frame(driver, f"MATCH (a)-[:{relationship.type}]->(b) RETURN {ends}")
    return frames
