"""The verbs that come in groups: `g.engagement.train()`, `g.db.start()` and so on."""

from importlib import import_module
from pathlib import Path
from typing import Any

from groundswell.analytics import settings
from groundswell.api import options
from groundswell.api.outcome import Outcome
from groundswell.api.request import Request, verb
from groundswell.api.session import Session
from groundswell.loaders.options import LoadOptions

ANALYSING = (LoadOptions, settings.Window, options.Output, options.Cluster)


class Verbs:
    def __init__(self, session: Session) -> None:
        self.session = session

    def _do(self, work: str, *arguments: Any) -> Any:
        module, _, function = work.partition(".")
        return getattr(import_module(f"groundswell.api.{module}"), function)(self.session, *arguments)


class Engagement(Verbs):
    """Will a post be retweeted or answered?"""

    @verb(*ANALYSING, settings.EngagementSettings, settings.TextSettings)
    def train(self, request: Request) -> Outcome:
        """Fit the models, test them on the latest posts, and save them in the workspace."""
        return self._do("engagement.train", request)

    @verb(*ANALYSING, options.Drafts, settings.EngagementSettings, settings.TextSettings)
    def score(self, request: Request) -> Outcome:
        """Score a file of posts or one draft, training first if need be."""
        return self._do("engagement.score", request)

    @verb(*ANALYSING, settings.EngagementSettings, settings.TextSettings)
    def explain(self, request: Request) -> Outcome:
        """Show which groups of features, words, topics and hashtags go with engagement."""
        return self._do("engagement.explain", request)


class Petitions(Verbs):
    """Which petitions will succeed, and whom to ask."""

    @verb(*ANALYSING, settings.PetitionSettings, settings.TextSettings)
    def score(self, request: Request) -> Outcome:
        """Give each petition its issue, module scores and probability of success."""
        return self._do("petitions.score", request)

    @verb(*ANALYSING, settings.RecommendSettings, settings.PetitionSettings, settings.TextSettings)
    def recommend(self, request: Request) -> Outcome:
        """Recommend petitions to each user, or people to ask for one petition."""
        return self._do("petitions.recommend", request)


class Events(Verbs):
    """Find events, align them with a transcript, read the crowd and predict who joins."""

    @verb(*ANALYSING, settings.DetectSettings)
    def detect(self, request: Request) -> Outcome:
        """Find bursts of related terms."""
        return self._do("events.detect", request)

    @verb(*ANALYSING, settings.AlignSettings)
    def align(self, request: Request) -> Outcome:
        """Segment a transcript, or the stream itself, and find the segment that each tweet is about."""
        return self._do("events.align", request)

    @verb(*ANALYSING, settings.SentimentSettings, settings.AlignSettings)
    def sentiment(self, request: Request) -> Outcome:
        """Give the sentiment of tweets, segments and topics."""
        return self._do("events.sentiment", request)

    @verb(*ANALYSING, settings.JoinSettings, settings.DetectSettings)
    def engagement(self, request: Request) -> Outcome:
        """Predict who will post about an event, and how much."""
        return self._do("events.engagement", request)


class Db(Verbs):
    """The workspace's own Neo4j."""

    def start(self) -> dict[str, Any]:
        """Start the server and keep it running until `db stop`."""
        return self._do("administration.start")

    def stop(self) -> dict[str, Any]:
        """Stop the server, as soon as no other command is using it."""
        return self._do("administration.stop")

    def status(self, *, show_password: bool = False) -> dict[str, Any]:
        """Say whether the server is running, and where."""
        return self._do("administration.status", show_password)

    def browse(self) -> dict[str, Any]:
        """Start the server with Neo4j Browser, set up so that its page calls nobody."""
        return self._do("administration.browse")

    def backup(self, file: str | Path | None = None) -> dict[str, Any]:
        """Save the whole database, the models and the pseudonym key in one file."""
        return self._do("backups.backup", file)

    def restore(self, file: str | Path) -> dict[str, Any]:
        """Replace the database by a backup."""
        return self._do("backups.restore", file)

    def reset(self) -> dict[str, Any]:
        """Delete all that Groundswell stored, with any User, Tweet or Petition added since its first load.

        Other things in the database stay.
        """
        return self._do("administration.reset")
