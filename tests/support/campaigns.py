"""A small synthetic campaign, with the files that options name, for tests that run every analysis."""

from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

from groundswell.analytics.engagement import content
from groundswell.analytics.engagement import model as engagement_model
from groundswell.graph import checksum, keys, mapped
from groundswell.graph.indexed import segment
from groundswell.graph.local import bulk
from groundswell.graph.merge import compacting, sightings
from groundswell.loaders import read, read_json
from groundswell.synthetic.campaign import generate_campaign
from groundswell.synthetic.files import write_campaign, write_option_files


@dataclass(frozen=True)
class CampaignFiles:
    """The file of tweets, in order of time; the other files to load; and `transcript` and `labels` by option."""

    tweets: Path
    others: list[Path]
    options: dict

    def write_tweets(self, name, rows):
        """Write a slice of the tweets to a file in the current folder."""
        path = Path(name)
        path.write_text("\n".join(self.tweets.read_text().splitlines()[rows]))
        return path


def write_files(folder, tweets):
    """Write a campaign of so many tweets, as API v1.1 gives them."""
    campaign = generate_campaign(tweets, seed=0)
    tweet_file, *others = write_campaign(campaign, folder, "v1")
    return CampaignFiles(tweet_file, others, write_option_files(campaign, folder))


def treat_as_large(monkeypatch):
    """Lower every limit above which data is divided, indexed or kept on disk, so that a small campaign passes it."""
    monkeypatch.setattr(read_json, "CHARACTERS_PER_CHUNK", 300_000)
    monkeypatch.setattr(read, "CHARACTERS_PER_CHUNK", 300_000)
    monkeypatch.setattr(compacting, "_BYTES_PER_PARTITION", 1_500_000)
    monkeypatch.setattr(sightings, "_SIGHTINGS_PER_PARTITION", 300)
    monkeypatch.setattr(mapped, "SPILLED_CELLS", 500)
    monkeypatch.setattr(keys, "_MANY", 10)
    monkeypatch.setattr(keys, "_KEYS_PER_SEARCH", 1000)
    monkeypatch.setattr(segment, "SMALL_ROWS", 100)
    monkeypatch.setattr(checksum, "_ROWS_PER_SLICE", 700)
    monkeypatch.setattr(content, "POSTS_PER_PARTITION", 1500)
    monkeypatch.setattr(engagement_model, "POSTS_PER_PARTITION", 1500)
    monkeypatch.setattr(bulk, "_BYTES_PER_FILE", 100_000)
    monkeypatch.setattr(bulk, "WORTHWHILE_ROWS", 1)


def run_command(opened, path, **options):
    """Call the method of a command such as `events detect`."""
    return attrgetter(path.replace(" ", "."))(opened)(**options)
