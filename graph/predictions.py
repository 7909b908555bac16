"""What each prediction stores, declared once with its meaning."""

from groundswell.graph.model import PETITION, TWEET, USER
from groundswell.graph.schema import Column, Layer, Node, Relationship

_TERMS = Column("terms", "list of text", "Its most telling terms")

CHURN_FEATURES = (
    Column("churn_risk", "number", "Probability of leaving in the next horizon, for a user active in the last"),
    Column("reasons", "text", "What most raises that risk"),
    Column("contact", "text", "Id of the closest tie who is active and at lower risk"),
    Column("influence", "number", "PageRank among the ties of the last four horizons: how much their leaving matters"),
)
CHURN = Layer("churn", ((USER, CHURN_FEATURES),))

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
        Column("id", "text", "`kind:number`"),
        Column("kind", "text", "`topic`, `soft_cluster` or `hard_cluster`: the tweets' column that holds its number"),
        Column("number", "integer", "Its number within the kind"),
        _TERMS,
    ),
)
ENGAGEMENT = Layer("engagement", ((TWEET, SCORES),), (TOPIC,))
# Only its scores are stored.
EXPLANATION = Layer("explanation")

PETITION_SCORES = (
    Column("issue", "integer", "Likeliest issue"),
    Column("coverage", "number", "min-max(users who mention it) + min-max(retweets and replies of their tweets)"),
    Column("social_score", "number", "`coverage` + 1 + the mean sentiment of those tweets"),
    Column("content_score", "number", "1 + shares of positive and cognitive words - share of moral words"),
    Column("update_frequency", "number", "1 over the mean days between updates; 0 with none"),
    Column("information", "number", "`content_score` x (1 + `update_frequency`)"),
    Column("comment_sentiment", "number", "Like-weighted mean sentiment of signers' comments"),
    Column("comment_count", "integer", "Signers' comments"),
    Column("case_score", "number", "min-max(`information` + `comment_sentiment`)"),
    Column("outcome", "flag", "Whether it succeeded; null while that is unknown"),
    Column("success_probability", "number", "Out of fold where the outcome is known, else from the full model"),
)
ISSUE = Node("issues", "Issue", (Column("id", "integer", "The number in a petition's `issue`"), _TERMS))
PETITIONS = Layer("petitions", ((PETITION, PETITION_SCORES),), (ISSUE,))

RECOMMENDED = Relationship(
    "recommendations",
    "RECOMMENDED",
    USER,
    PETITION,
    (
        Column("rank", "integer", "From 1"),
        Column("score", "number", "Higher is better; comparable within one run"),
        Column("reason", "text", "What speaks most for it"),
    ),
    names=("user", "petition"),
)
PREFERENCES = (
    Column("preferred_issue", "integer", "The issue that the user and their closest contacts post most about"),
)
RECOMMENDATIONS = Layer("recommendations", ((USER, PREFERENCES),), relationships=(RECOMMENDED,))

EVENT = Node(
    "events",
    "Event",
    (
        Column("id", "integer", "From 0, in order of start"),
        Column("start", "time", "Start of its first bin"),
        Column("end", "time", "End of its last bin"),
        _TERMS,
        Column("novelty", "number", "The highest z-score of its terms' MACD histogram against their own past"),
        Column("tweets", "integer", "Posts in its span that carry its terms"),
        Column("users", "integer", "Their distinct authors"),
        Column("growth", "number", "Posts that were expected after its first bin, from earlier events"),
        Column("latitude", "number", "The centre of its located posts, if they gather in one place"),
        Column("longitude", "number", "The centre of its located posts, if they gather in one place"),
        Column("density", "number", "Share of its located posts within 25 km of their centre"),
    ),
)
ABOUT = Relationship("event_tweets", "ABOUT", TWEET, EVENT, names=("tweet", "event"))
EVENTS = Layer("events", nodes=(EVENT,), relationships=(ABOUT,))

SEGMENT = Node(
    "segments",
    "Segment",
    (
        Column("id", "integer", "From 0, in order"),
        Column(
            "first_paragraph",
            "integer",
            "Its first paragraph, from 0; without a transcript, its first slice of the stream",
        ),
        Column("last_paragraph", "integer", "Its last paragraph"),
        Column("start", "time", "When it began, where times are known"),
        Column("end", "time", "When it ended, where times are known"),
        _TERMS,
        Column("opening", "text", "Its first words"),
        Column("tweets", "integer", "Specific tweets that refer to it"),
    ),
)
ALIGNED = (
    Column("segment", "integer", "The segment to which it most likely refers"),
    Column("p_specific", "number", "Probability that it is about a segment rather than the event at large"),
)
REFERS_TO = Relationship("segment_tweets", "REFERS_TO", TWEET, SEGMENT, names=("tweet", "segment"))
ALIGNMENT = Layer("alignment", ((TWEET, ALIGNED),), (SEGMENT,), (REFERS_TO,))

FEELING = (
    Column("sentiment", "text", "`positive` or `negative`; for a segment or topic near to even, `mixed`"),
    Column("p_positive", "number", "Probability that it is positive"),
)
SENTIMENT = Layer("sentiment", ((TWEET, FEELING),))

JOINING = (Column("p_join", "number", "Probability of posting about the latest event, as known at its start"),)
PARTICIPATION = Layer("participation", ((USER, JOINING),))

LAYERS = (CHURN, ENGAGEMENT, EXPLANATION, PETITIONS, RECOMMENDATIONS, EVENTS, ALIGNMENT, SENTIMENT, PARTICIPATION)
