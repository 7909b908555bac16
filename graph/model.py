"""The graph model, declared once. The `Dataset`, both writers, the reader and the docs follow from it."""

from groundswell.graph.schema import Column, End, GraphTable, Node, Relationship

# Id prefixes: a user known only by handle, a tweet known only through a response to it, and content with no id.
HANDLE = "@"
PLACEHOLDER = "unknown:"
DERIVED = "derived:"
# The kind of an interaction that counts both ways.
UNDIRECTED = "undirected"
# Sums and products of larger weights would overflow.
LARGEST_WEIGHT = 1e30
# The pairs of a post's hashtags grow with the square of their number.
MOST_HASHTAGS = 200

OBSERVED_AT = Column(
    "observed_at", "time", "When the counts were read: the collection time, else the enclosing tweet's", collected=True
)
FIELD_TIMES = Column(
    "field_times",
    "list of text",
    "`field=epoch ms` for values that were seen at another time than observed_at",
    internal=True,
)


def _count(name: str, meaning: str) -> Column:
    return Column(name, "integer", f"{meaning}, as collected", collected=True)


USER = Node(
    "users",
    "User",
    (
        Column("id", "text", "The platform's id, or `@handle` for a user known only by handle", holds="user"),
        Column("screen_name", "text", "The latest handle seen", holds="handle"),
        Column("name", "text", "Display name"),
        Column("description", "text", "Profile text", collected=True),
        Column("location", "text", "Profile location", collected=True),
        Column("created_at", "time", "When the account was made", holds="private", collected=True),
        Column("utc_offset", "integer", "The account's time zone, in seconds east of UTC", collected=True),
        _count("followers", "Followers"),
        _count("following", "Accounts followed"),
        _count("statuses", "Posts ever made"),
        _count("favorites", "Posts liked"),
        _count("listed", "Lists that hold the account"),
        Column("verified", "flag", "Whether the platform verified the account", collected=True),
        OBSERVED_AT,
        Column("handle", "text", "`screen_name` lower-cased, and indexed for look-ups", internal=True),
        Column("handles", "list of text", "Every handle seen with this id, lower-cased", internal=True),
        Column(
            "handles_since", "list of text", "When each was first seen, in epoch ms; empty if unknown", internal=True
        ),
        FIELD_TIMES,
    ),
)
TWEET = Node(
    "tweets",
    "Tweet",
    (
        Column(
            "id",
            "text",
            "The platform's id or URI; `derived:…` if the file has none; `unknown:…` if only referred to",
            holds="post",
        ),
        Column("text", "text", "Full text. In the graph a retweet has none: it is on the original"),
        Column("created_at", "time", "When it was posted"),
        Column("lang", "text", "Language code", holds="public"),
        _count("retweets", "Retweets"),
        _count("replies", "Replies"),
        _count("quotes", "Quotes"),
        _count("favorites", "Likes"),
        Column("media", "integer", "Attached pictures and videos"),
        Column("latitude", "number", "Where it was posted", holds="private"),
        Column("longitude", "number", "Where it was posted", holds="private"),
        OBSERVED_AT,
        FIELD_TIMES,
    ),
)
HASHTAG = Node(
    "hashtags", "Hashtag", (Column("name", "text", "Normalised and case-folded, without `#`", holds="words"),)
)
LINK = Node("links", "Link", (Column("url", "text", "The address, expanded where the file expands it"),))
PETITION = Node(
    "petitions",
    "Petition",
    (
        Column(
            "id",
            "text",
            "The platform's id, else the URL without scheme and tracking, else `derived:…`",
            holds="public",
        ),
        Column("url", "text", "Address"),
        Column("title", "text", "Title", holds="title"),
        Column("text", "text", "Body, as plain text"),
        Column("tags", "list of text", "Issues or categories given by the platform", holds="public"),
        Column("created_at", "time", "When it opened"),
        Column("deadline", "time", "When it closes"),
        Column("goal", "integer", "Signatures sought", collected=True),
        _count("signatures", "Signatures"),
        Column("status", "text", "The platform's word for its state, as collected", holds="public", collected=True),
        Column("successful", "flag", "The outcome, where the file states one, as collected", collected=True),
        OBSERVED_AT,
        FIELD_TIMES,
    ),
)
UPDATE = Node(
    "updates",
    "Update",
    (
        Column("id", "text", "The platform's id"),
        Column("text", "text", "Title and body of news that a petition's starter posted"),
        Column("created_at", "time", "When it was posted"),
    ),
)
DELETED = Node(
    "deleted", "DeletedTweet", (Column("id", "text", "A tweet that a delete notice keeps out of the graph"),)
)
NODES = (USER, TWEET, HASHTAG, LINK, PETITION, UPDATE, DELETED)

# Kept so that the join can be undone if a later file shows that two people have used the handle.
SOURCE_HANDLE = Column("source_handle", "text", "The handle through which the start was found, if the file gave no id")
TARGET_HANDLE = Column("target_handle", "text", "The handle through which the end was found, if the file gave no id")
AT = Column("at", "time", "When it happened")

POSTS = Relationship(
    "posts",
    "POSTS",
    USER,
    TWEET,
    (Column("assumed", "flag", "The author is known only from the handle that opens a reply"), SOURCE_HANDLE),
)
FOLLOWS = Relationship("follows", "FOLLOWS", USER, USER, (AT, SOURCE_HANDLE, TARGET_HANDLE))
INTERACTED = Relationship(
    "interactions",
    "INTERACTED",
    USER,
    USER,
    (
        AT,
        Column("kind", "text", "The file's word for it; `undirected` counts both ways"),
        Column("weight", "number", "Its strength; null counts as 1, and zero or less makes no tie"),
        SOURCE_HANDLE,
        TARGET_HANDLE,
    ),
    repeats=True,
)
RETWEETS = Relationship("retweets", "RETWEETS", TWEET, TWEET)
REPLY_TO = Relationship("replies", "REPLY_TO", TWEET, TWEET)
QUOTES = Relationship("quotes", "QUOTES", TWEET, TWEET)
MENTIONS = Relationship(
    "mentions",
    "MENTIONS",
    TWEET,
    USER,
    (Column("leading", "flag", "The handle only opens the text; in a reply it would be no mention"), TARGET_HANDLE),
)
TAGS = Relationship("tags", "TAGS", TWEET, HASHTAG)
CONTAINS = Relationship("contains", "CONTAINS", TWEET, LINK)
SHARES = Relationship("shares", "SHARES", TWEET, PETITION)
SIGNED = Relationship(
    "signatures",
    "SIGNED",
    USER,
    PETITION,
    (
        AT,
        Column("comment", "text", "The signer's reason"),
        Column("commented_at", "time", "When they gave that reason"),
        _count("likes", "Likes of the comment"),
        SOURCE_HANDLE,
    ),
)
UPDATES = Relationship("petition_updates", "UPDATES", UPDATE, PETITION)
RELATIONSHIPS = (
    POSTS,
    FOLLOWS,
    INTERACTED,
    RETWEETS,
    REPLY_TO,
    QUOTES,
    MENTIONS,
    TAGS,
    CONTAINS,
    SHARES,
    SIGNED,
    UPDATES,
)
# The end that a relationship goes with, when rows are divided by key. A tweet's author goes with the tweet.
OWNING_END: dict[Relationship, End] = {rel: "target" if rel is POSTS else "source" for rel in RELATIONSHIPS}
RESPONSES = {"retweet": RETWEETS, "reply": REPLY_TO, "quote": QUOTES}

TABLES: tuple[GraphTable, ...] = NODES + RELATIONSHIPS
# What models learn to predict. With `--as-of` they may use these as labels, though the values were read later.
OUTCOMES = {TWEET: ("retweets", "replies"), PETITION: ("goal", "signatures", "status", "successful", "observed_at")}
