"""The columns of the network analysis."""

from groundswell.graph import model
from groundswell.graph.schema import Column, Node, Relationship

USER_FEATURES = (
    Column("in_degree", "integer", "Distinct users with a tie to this one"),
    Column("out_degree", "integer", "Distinct users to whom this one has a tie"),
    Column("in_strength", "number", "Summed weight of incoming ties"),
    Column("out_strength", "number", "Summed weight of outgoing ties"),
    Column("pagerank", "number", "PageRank: directed, weighted, damping 0.85; sums to 1"),
    Column("closeness", "number", "Closeness centrality: undirected, unweighted, scaled by the share of users reached"),
    Column("harmonic", "number", "Mean inverse distance to all other users"),
    Column("betweenness", "number", "Share of shortest paths between other users that pass through this one"),
    Column("core", "integer", "k-core number"),
    Column("clustering", "number", "Share of pairs of neighbours who are tied to each other; 0 with fewer than two"),
    Column("hub", "number", "HITS hub score: points at good authorities; sums to 1"),
    Column("authority", "number", "HITS authority score: pointed at by good hubs; sums to 1"),
    Column("reciprocity", "number", "Share of ties, in and out, that are returned"),
    Column("participation", "number", "Spread of ties over communities: 0 if all are in one, towards 1 if even"),
    Column("component", "integer", "Connected component, numbered from the largest"),
    Column("community", "integer", "Community id, which survives later analyses"),
    Column("posts", "integer", "Posts of every kind"),
    Column("originals", "integer", "Posts that are no retweet, reply or quote"),
    Column("retweets", "integer", "Retweets made"),
    Column("replies", "integer", "Replies made"),
    Column("quotes", "integer", "Quotes made"),
    Column("active_days", "integer", "UTC days with a post, interaction or signature"),
    Column("first_active", "time", "First post, interaction or signature"),
    Column("last_active", "time", "Last post, interaction or signature"),
    Column("retweets_received", "integer", "Retweets by others that are in the data"),
    Column("replies_received", "integer", "Replies by others that are in the data"),
    Column("quotes_received", "integer", "Quotes by others that are in the data"),
    Column("mentions_received", "integer", "Mentions by others that are in the data"),
    Column("retweets_per_post", "number", "`retweets_received` over the user's posts other than retweets"),
    Column("replies_per_post", "number", "`replies_received` over the user's posts other than retweets"),
    Column("quotes_per_post", "number", "`quotes_received` over the user's posts other than retweets"),
    Column("mentions_per_post", "number", "`mentions_received` over the user's posts other than retweets"),
    Column("answered_share", "number", "Share of posts, other than retweets, to which someone else replied"),
    Column("churned", "flag", "Acted before the last horizon and not in it; null for a user who never acted"),
    Column("neighbours_known", "integer", "Neighbours who have a churn status"),
    Column("neighbour_churn_share", "number", "Churned neighbours over `neighbours_known`"),
    Column("weighted_churn_share", "number", "The same, weighted by tie strength"),
    Column("two_hop_churn_share", "number", "The same among users at exactly two hops"),
    Column("community_churn_share", "number", "The same among the other members of the user's community"),
    Column(
        "suggested",
        "list of text",
        "Ids of the closest users at two hops, best first: people to connect with",
        holds="user",
    ),
)
HASHTAG_FEATURES = (
    Column("uses", "integer", "Posts, other than retweets, that carry it"),
    Column("users", "integer", "Distinct authors of those posts"),
    Column("first_used", "time", "First use"),
    Column("last_used", "time", "Last use"),
    Column("trend", "number", "(Later half's uses - earlier half's) / uses, halving the window's time: from -1 to 1"),
    Column("retweets_per_use", "number", "Retweets in the data, per use"),
    Column("replies_per_use", "number", "Replies in the data, per use"),
    Column("reported_retweets_per_use", "number", "Mean of the platform's retweet counts; null with --as-of"),
    Column("degree", "integer", "Distinct hashtags used with it"),
    Column("pagerank", "number", "PageRank in the co-occurrence network"),
    Column("community", "integer", "Community in the co-occurrence network"),
)
COMMUNITY = Node(
    "communities",
    "Community",
    (
        Column("id", "integer", "Kept from one analysis to the next by overlap of members"),
        Column("name", "text", "Its most distinctive hashtags, else its leading account", holds="words"),
        Column("size", "integer", "Members"),
        Column("density", "number", "Share of pairs of members who are tied"),
        Column(
            "conductance", "number", "Weight that leaves it, over the smaller of its own and the rest's total weight"
        ),
        Column("clustering", "number", "Mean clustering of its members"),
        Column("hashtags", "list of text", "Its most distinctive hashtags", holds="words"),
        Column("leaders", "list of text", "Its members with the highest PageRank", holds="user"),
        Column("churn_rate", "number", "Share of its members with a status who have churned"),
    ),
)
MEMBER_OF = Relationship("members", "MEMBER_OF", model.USER, COMMUNITY)
CLOSE_TO = Relationship(
    "closest",
    "CLOSE_TO",
    model.USER,
    model.USER,
    (Column("score", "number", "Social closeness, from the start's side"),),
)
_PAIR = (
    Column("similarity", "number", "Jaccard index of the two neighbourhoods, follows and interactions together"),
    Column("common_neighbours", "integer", "Neighbours that they share"),
    Column("adamic_adar", "number", "Sum over shared neighbours of 1 / log(degree)"),
    Column("hashtag_cosine", "number", "Cosine of their hashtag counts; null if either used none"),
)
TIES = (
    Column("source", "text", "The user who acted or follows", holds="user"),
    Column("target", "text", "The user acted on or followed", holds="user"),
    Column(
        "weight", "number", "Interactions from source to target; 0 for a follow alone, unless follows are the network"
    ),
    Column("follows", "flag", "Whether source follows target"),
    Column("first_at", "time", "First interaction"),
    Column("last_at", "time", "Last interaction"),
    Column("closeness", "number", "Their weight both ways over the source's total weight, plus `similarity`"),
    Column("closeness_back", "number", "The same from the target's side"),
    *_PAIR,
)
SUGGESTIONS = (
    Column("source", "text", "The user", holds="user"),
    Column("target", "text", "Someone at two hops, not yet tied to them", holds="user"),
    Column("rank", "integer", "From 1, by closeness"),
    Column("closeness", "number", "Equal to `similarity`, since they have no interaction"),
    *_PAIR,
)
HASHTAG_TIES = (
    Column("source", "text", "One hashtag", holds="words"),
    Column("target", "text", "Another, later in the alphabet", holds="words"),
    Column("weight", "number", "Posts, other than retweets, that carry both"),
)
TWEET_FEATURES = (
    Column("author", "text", "The author's id", holds="user"),
    Column("kind", "text", "`original`, `retweet`, `reply` or `quote`", holds="public"),
    Column("retweet_of", "text", "The original's id", holds="post"),
    Column("reply_to", "text", "The parent's id", holds="post"),
    Column("quote_of", "text", "The quoted tweet's id", holds="post"),
    Column("hashtags", "list of text", "Hashtags; a retweet's are its original's", holds="words"),
    Column("mentions", "list of text", "Ids of the users mentioned", holds="user"),
    Column("links", "list of text", "Links"),
    Column("retweets_received", "integer", "Retweets that are in the data"),
    Column("replies_received", "integer", "Replies that are in the data"),
    Column("quotes_received", "integer", "Quotes that are in the data"),
)
PETITION_FEATURES = (
    Column("shares", "integer", "Tweets and retweets that share it"),
    Column("sharers", "integer", "Distinct users who shared it"),
    Column("signers", "integer", "Users in the data who signed it"),
    Column("first_shared", "time", "First share"),
    Column("last_shared", "time", "Last share"),
)
