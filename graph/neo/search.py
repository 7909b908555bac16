"""The index of tweets' text.

On a large graph it would be a third of a load's time, so it waits for the first search.
"""

from groundswell.graph.neo.connection import Connection
from groundswell.graph.progress import stage

TEXT_INDEX = "groundswell_tweet_text"
INDEXED_AT_LOAD_UP_TO = 200_000


def ensure_text_index(connection: Connection) -> None:
    if not connection.read("SHOW FULLTEXT INDEXES WHERE name = $name AND state = 'ONLINE'", name=TEXT_INDEX):
        with stage("index", "Indexing the tweets' text, once"):
            connection.write(f"CREATE FULLTEXT INDEX {TEXT_INDEX} IF NOT EXISTS FOR (n:Tweet) ON EACH [n.text]")
            connection.read("CALL db.awaitIndex($name, 86400)", name=TEXT_INDEX)
