"""What each prediction stores, declared once with its meaning."""

from groundswell.graph.model import PETITION, TWEET, USER
from groundswell.graph.schema import FLAG, INTEGER, NUMBER, TEXT, TEXTS, TIME, Column, Layer, Node, Relationship

_TERMS = Column("terms", TEXTS, "Its most telling terms")

CHURN_FEATURES = (
    Column("churn_risk", NUMBER, "Probability of leaving in the next horizon, for a user active in the last"),
    Column("reasons", TEXT, "What most raises that risk"),
    Column("contact", TEXT, "Id of the closest tie who is active and at lower risk"),
    Column("influence", NUMBER, "PageRank among the ties of the last four horizons: how much their leaving matters"),
)
CHURN = Layer("churn", ((USER, CHURN_FEATURES),))

SCORES = (
    Column(
        "p_retweet", NUMBER, "Probability of a retweet. For a post in the graph it is a fit: the model learned from it"
    ),
    Column("p_reply", NUMBER, "Probability of a reply"),
    Column("p_response", NUMBER, "Probability of either"),
    Column("expected_retweets", NUMBER, "Expected number of retweets"),
    Column("expected_replies", NUMBER, "Expected number of replies"),
    Column("expected_thread", NUMBER, "Expected number of posts in the thread below it"),
    Column("topic", INTEGER, "Likeliest topic of its words"),
    Column("soft_cluster", INTEGER, "Likeliest topic of its hashtags"),
    Column("hard_cluster", INTEGER, "The co-occurrence community of most of its hashtags"),
)
TOPIC = Node(
    "topics",
    "Topic",
    (
        Column("id", TEXT, "`kind:number`"),
        Column("kind", TEXT, "`topic`, `soft_cluster` or `hard_cluster`: the tweets' column that holds its number"),
        Column("number", INTEGER, "Its number within the kind"),
        _TERMS,
    ),
)
ENGAGEMENT = Layer("engagement", ((TWEET, SCORES),), (TOPIC,))
# Only its scores are stored.
EXPLANATION = Layer("explanation")

PETITION_SCORES = (
    Column("issue", INTEGER, "Likeliest issue"),
    Column("coverage", NUMBER, "min-max(users who mention it) + min-max(retweets and replies of their tweets)"),
    Column("social_score", NUMBER, "`coverage` + 1 + the mean sentiment of those tweets"),
    Column("content_score", NUMBER, "1 + shares of positive and cognitive words - share of moral words"),
    Column("update_frequency", NUMBER, "1 over the mean days between updates; 0 with none"),
    Column("information", NUMBER, "`content_score` x (1 + `update_frequency`)"),
    Column("comment_sentiment", NUMBER, "Like-weighted mean sentiment of signers' comments"),
    Column("comment_count", INTEGER, "Signers' comments"),
    Column("case_score", NUMBER, "min-max(`information` + `comment_sentiment`)"),
    Column("outcome", FLAG, "Whether it succeeded; null while that is unknown"),
    Column("success_probability", NUMBER, "Out of fold where the outcome is known, else from the full model"),
)
ISSUE = Node("issues", "Issue", (Column("id", INTEGER, "The number in a petition's `issue`"), _TERMS))
PETITIONS = Layer("petitions", ((PETITION, PETITION_SCORES),), (ISSUE,))

RECOMMENDED = Relationship(
    "recommendations",
    "RECOMMENDED",
    USER,
    PETITION,
    (
        Column("rank", INTEGER, "From 1"),
        Column("score", NUMBER, "Higher is better; comparable within one run"),
        Column("reason", TEXT, "What speaks most for it"),
    ),
    names=("user", "petition"),
)
PREFERENCES = (
    Column("preferred_issue", INTEGER, "The issue that the user and their closest contacts post most about"),
)
RECOMMENDATIONS = Layer("recommendations", ((USER, PREFERENCES),), relationships=(RECOMMENDED,))

EVENT = Node(
    "events",
    "Event",
    (
        Column("id", INTEGER, "From 0, in order of start"),
        Column("start", TIME, "Start of its first bin"),
        Column("end", TIME, "End of its last bin"),
        _TERMS,
        Column("novelty", NUMBER, "The highest z-score of its terms' MACD histogram against their own past"),
        Column("tweets", INTEGER, "Posts in its span that carry its terms"),
        Column("users", INTEGER, "Their distinct authors"),
        Column("growth", NUMBER, "Posts that were expected after its first bin, from earlier events"),
        Column("latitude", NUMBER, "The centre of its located posts, if they gather in one place"),
        Column("longitude", NUMBER, "The centre of its located posts, if they gather in one place"),
        Column("density", NUMBER, "Share of its located posts within 25 km of their centre"),
    ),
)
ABOUT = Relationship("event_tweets", "ABOUT", TWEET, EVENT, names=("tweet", "event"))
EVENTS = Layer("events", nodes=(EVENT,), relationships=(ABOUT,))

SEGMENT = Node(
    "segments",
    "Segment",
    (
        Column("id", INTEGER, "From 0, in order"),
        Column(
            "first_paragraph",
            INTEGER,
            "Its first paragraph, from 0; without a transcript, its first slice of the stream",
        ),
        Column("last_paragraph", INTEGER, "Its last paragraph"),
        Column("start", TIME, "When it began, where times are known"),
        Column("end", TIME, "When it ended, where times are known"),
        _TERMS,
        Column("opening", TEXT, "Its first words"),
        Column("tweets", INTEGER, "Specific tweets that refer to it"),
    ),
)
ALIGNED = (
    Column("segment", INTEGER, "The segment to which it most likely refers"),
    Column("p_specific", NUMBER, "Probability that it is about a segment rather than the event at large"),
)
REFERS_TO = Relationship("segment_tweets", "REFERS_TO", TWEET, SEGMENT, names=("tweet", "segment"))
ALIGNMENT = Layer("alignment", ((TWEET, ALIGNED),), (SEGMENT,), (REFERS_TO,))

FEELING = (
    Column("sentiment", TEXT, "`positive` or `negative`; for a segment or topic near to even, `mixed`"),
    Column("p_positive", NUMBER, "Probability that it is positive"),
)
SENTIMENT = Layer("sentiment", ((TWEET, FEELING),))

JOINING = (Column("p_join", NUMBER, "Probability of posting about the latest event, as known at its start"),)
PARTICIPATION = Layer("participation", ((USER, JOINING),))

LAYERS = (CHURN, ENGAGEMENT, EXPLANATION, PETITIONS, RECOMMENDATIONS, EVENTS, ALIGNMENT, SENTIMENT, PARTICIPATION)
