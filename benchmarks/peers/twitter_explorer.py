"""twitter-explorer's way from API v2 pages to a retweet network file: `twitter_explorer.py PAGES OUT`."""

import csv
import json
import sys
from pathlib import Path

from twitterexplorer.helpers import load_data
from twitterexplorer.networks import InteractionNetwork
from twitwi import format_tweet_as_csv_row, normalize_tweets_payload_v2
from twitwi.constants import TWEET_FIELDS

table = Path(sys.argv[2]).with_suffix(".csv")
with Path(sys.argv[1]).open() as pages, table.open("w", newline="") as file:
    writer = csv.writer(file)
    writer.writerow(TWEET_FIELDS)
    for page in pages:
        writer.writerows(map(format_tweet_as_csv_row, normalize_tweets_payload_v2(json.loads(page))))
network = InteractionNetwork()
network.build_network(load_data(table), "retweet")
network._graph.write_gml(sys.argv[2])
print(network._graph.ecount())
