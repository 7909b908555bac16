"""Whether a post will be retweeted or answered."""

from dataclasses import replace
from typing import TYPE_CHECKING

from groundswell.analyses import files
from groundswell.analyses.columns import TERMS, TWEET_ID
from groundswell.analyses.declaration import Analysis, Presentation
from groundswell.analytics.result import Result
from groundswell.analytics.settings import (
    EngagementSettings,
    TextSettings,
)
from groundswell.graph.model import TWEET
from groundswell.graph.schema import Column, Node, Table
lazy from groundswell.analytics.engagement.examples import build_examples
lazy from groundswell.analytics.engagement.training import train_engagement
lazy from groundswell.report.sections import engagement

if TYPE_CHECKING:
    from groundswell.analyses.inputs import Inputs

SCORES = (
    Column(
        "p_retweet",
        "number",
        "Probability of a retweet. For a post in the graph it is a fit: the model learned from it",
    ),
    Column("p_reply", "number", "Probability of a reply"),
    Column("p_response", "number", "Probability of either"),
    Column("expected_retweets", "number", "Expected number of retweets"),
    Column("expected_replies", "number", "Expected number of replies"),
    Column("expected_thread", "number", "Expected number of posts in the thread below it"),
    Column("topic", "integer", "Likeliest topic of its words"),
    Column("soft_cluster", "integer", "Likeliest topic of its hashtags"),
    Column("hard_cluster", "integer", "The co-occurrence community of most of its hashtags"),
)
TOPIC = Node(
    "topics",
    "Topic",
    (
        Column("id", "text", "`kind:number`", holds="public"),
        Column(
            "kind",
            "text",
            "`topic`, `soft_cluster` or `hard_cluster`: the tweets' column that holds its number",
            holds="public",
        ),
        Column("number", "integer", "Its number within the kind"),
        TERMS,
    ),
)


def _compute(inputs: Inputs) -> Result:
    setup = inputs.setup
    within = setup.get(EngagementSettings).within
    examples = build_examples(inputs.data.activity_with_outcomes, setup.lexicon, within, setup.seed)
    result = train_engagement(examples, setup.seed)
    return replace(result, tables=result.tables | {"tweets": result.tables["scores"]})


def _present() -> Presentation:
    return engagement


ANALYSIS = Analysis(
    name="engagement",
    title="engagement scores",
    command="engagement train",
    purpose="Fit the models, test them on the latest posts, and save them in the workspace.",
    order=20,
    compute=_compute,
    present=_present,
    settings=(EngagementSettings, TextSettings),
    files={"dic": files.read_word_lists},
    tables=(Table("scores", (TWEET_ID, *SCORES)), Table.from_graph(TOPIC)),
    properties={TWEET: SCORES},
    nodes=(TOPIC,),
    saves_model=True,
)
