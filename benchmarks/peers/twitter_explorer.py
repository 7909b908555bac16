"""Turn API v2 pages into a retweet network file with twitter-explorer, and print its number of edges.

twitter_explorer.py PAGES.jsonl OUT.gml
"""

import csv
import json
import sys
from pathlib import Path

from twitterexplorer.helpers import load_data
from twitterexplorer.networks import InteractionNetwork
from twitwi import format_tweet_as_csv_row, normalize_tweets_payload_v2
from twitwi.constants import TWEET_FIELDS


def convert_to_csv(pages_path: Path, csv_path: Path) -> None:
    """Write API v2 pages in twitwi's CSV format, which is what twitter-explorer reads."""
    with pages_path.open() as pages, csv_path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(TWEET_FIELDS)
        for page in pages:
            tweets = normalize_tweets_payload_v2(json.loads(page))
            writer.writerows(map(format_tweet_as_csv_row, tweets))


def main() -> None:
    """Convert the file that the command line names."""
    pages_path, network_path = map(Path, sys.argv[1:])
    csv_path = network_path.with_suffix(".csv")
    convert_to_csv(pages_path, csv_path)
    network = InteractionNetwork()
    network.build_network(load_data(csv_path), "retweet")
    network._graph.write_gml(str(network_path))
    print(network._graph.ecount())


if __name__ == "__main__":
    main()
