"""The commands that take files and options. `methods.py`, the command line and the reference are made from these."""

from dataclasses import dataclass, replace

from groundswell.analyses import engagement, network, recommendations
from groundswell.analyses.declaration import Analysis
from groundswell.analyses.registry import ANALYSES
from groundswell.analytics.settings import Horizon, Seed, Window
from groundswell.api import options
from groundswell.graph.options import Options
from groundswell.loaders.options import LoadOptions

GROUP_PURPOSES = {
    "engagement": "Will a post be retweeted or answered?",
    "petitions": "Which petitions will succeed, and whom to ask.",
    "events": "Find events, align them with a transcript, read the crowd and predict who joins.",
}
# The options of every command that analyses data.
_COMMON = (LoadOptions, Window, Horizon, Seed, options.Output, options.Cluster)
NETWORK_OPTIONS = (*_COMMON, *network.ANALYSIS.all_options)


@dataclass(frozen=True)
class Command:
    """A command.

    Attributes:
        path: Its words on the command line. In Python they are joined by dots.
        purpose: Its help.
        options: Its groups of options.
        analysis: The analysis that it computes and stores, if it is one analysis's command.
        previews: Tables of which the command line prints the top, each with its columns. The first that exists is used.
    """

    path: str
    purpose: str
    options: tuple[type[Options], ...]
    analysis: Analysis | None = None
    previews: tuple[tuple[str, ...], ...] = ()


def _declare_for(analysis: Analysis) -> Command:
    previews = (analysis.preview,) if analysis.preview else ()
    return Command(analysis.command, analysis.purpose, (*analysis.all_options, *_COMMON), analysis, previews)


def _declare_all() -> dict[str, Command]:
    every_setting = tuple(group for analysis in ANALYSES.values() for group in analysis.all_options)
    recommend = _declare_for(recommendations.ANALYSIS)
    commands = [
        Command(
            "demo",
            "Run everything on a synthetic campaign, in a workspace of its own.",
            (options.Demo, options.Predicting, options.Output, Window, Horizon, Seed),
        ),
        Command(
            "run",
            "Load, analyse, predict what the data supports, export and report.",
            (*_COMMON, options.Predicting, options.Panel, *every_setting),
        ),
        Command("load", "Load files into the graph.", (LoadOptions, options.DryRun, options.Cluster)),
        Command("export", "Write the features as tables or networks.", (*NETWORK_OPTIONS, options.Panel)),
        Command("report", "Write the report, one HTML file that works offline.", NETWORK_OPTIONS),
        *map(_declare_for, ANALYSES.values()),
        Command(
            "engagement score",
            "Score a file of posts or one draft, training first if the model is missing or out of date.",
            (options.Drafts, *engagement.ANALYSIS.all_options, *_COMMON),
            previews=(("scores", "id", "p_retweet", "p_reply", "expected_retweets"),),
        ),
        replace(
            recommend,
            options=(options.RecommendationQuestion, *recommend.options),
            previews=(("people_to_ask", "user", "rank", "score", "seed_rank", "reason"), *recommend.previews),
        ),
    ]
    return {command.path: command for command in commands}


COMMANDS = _declare_all()
