"""A small synthetic campaign, with the files that options name, for tests that run every analysis."""

from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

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


def run_command(opened, path, **options):
    """Call the method of a command such as `events detect`."""
    return attrgetter(path.replace(" ", "."))(opened)(**options)
