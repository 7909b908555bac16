"""Every computed column, declared once with its meaning. Storage, exports and the docs follow from this."""

from groundswell.graph import model
from groundswell.graph.schema import FLAG, INTEGER, NUMBER, TEXT, TEXTS, TIME, Column, Layer, Node, Relationship

USER_FEATURES = (
    Column("in_degree", INTEGER, "Distinct users with a tie to this one"),
    Column("out_degree", INTEGER, "Distinct users to whom this one has a tie"),
    Column("in_strength", NUMBER, "Summed weight of incoming ties"),
    Column("out_strength", NUMBER, "Summed weight of outgoing ties"),
    Column("pagerank", NUMBER, "PageRank: directed, weighted, damping 0.85; sums to 1"),
    Column("closeness", NUMBER, "Closeness centrality: undirected, unweighted, scaled by the share of users reached"),
    Column("harmonic", NUMBER, "Mean inverse distance to all other users"),
    Column("betweenness", NUMBER, "Share of shortest paths between other users that pass through this one"),
    Column("core", INTEGER, "k-core number"),
    Column("clustering", NUMBER, "Share of pairs of neighbours who are tied to each other; 0 with fewer than two"),
    Column("hub", NUMBER, "HITS hub score: points at good authorities; sums to 1"),
    Column("authority", NUMBER, "HITS authority score: pointed at by good hubs; sums to 1"),
    Column("reciprocity", NUMBER, "Share of ties, in and out, that are returned"),
    Column("participation", NUMBER, "Spread of ties over communities: 0 if all are in one, towards 1 if even"),
    Column("component", INTEGER, "Connected component, numbered from the largest"),
    Column("community", INTEGER, "Community id, which survives later analyses"),
    Column("posts", INTEGER, "Posts of every kind"),
    Column("originals", INTEGER, "Posts that are no retweet, reply or quote"),
    Column("retweets", INTEGER, "Retweets made"),
    Column("replies", INTEGER, "Replies made"),
    Column("quotes", INTEGER, "Quotes made"),
    Column("active_days", INTEGER, "UTC days with a post, interaction or signature"),
    Column("first_active", TIME, "First post, interaction or signature"),
    Column("last_active", TIME, "Last post, interaction or signature"),
    Column("retweets_received", INTEGER, "Retweets by others that are in the data"),
    Column("replies_received", INTEGER, "Replies by others that are in the data"),
    Column("quotes_received", INTEGER, "Quotes by others that are in the data"),
    Column("mentions_received", INTEGER, "Mentions by others that are in the data"),
    Column("retweets_per_post", NUMBER, "`retweets_received` over the user's posts other than retweets"),
    Column("replies_per_post", NUMBER, "`replies_received` over the user's posts other than retweets"),
    Column("quotes_per_post", NUMBER, "`quotes_received` over the user's posts other than retweets"),
    Column("mentions_per_post", NUMBER, "`mentions_received` over the user's posts other than retweets"),
    Column("answered_share", NUMBER, "Share of posts, other than retweets, to which someone else replied"),
    Column("churned", FLAG, "Acted before the last horizon and not in it; null for a user who never acted"),
    Column("neighbours_known", INTEGER, "Neighbours who have a churn status"),
    Column("neighbour_churn_share", NUMBER, "Churned neighbours over `neighbours_known`"),
    Column("weighted_churn_share", NUMBER, "The same, weighted by tie strength"),
    Column("two_hop_churn_share", NUMBER, "The same among users at exactly two hops"),
    Column("community_churn_share", NUMBER, "The same among the other members of the user's community"),
    Column("suggested", TEXTS, "Ids of the closest users at two hops, best first: people to connect with"),
)
HASHTAG_FEATURES = (
    Column("uses", INTEGER, "Posts, other than retweets, that carry it"),
    Column("users", INTEGER, "Distinct authors of those posts"),
    Column("first_used", TIME, "First use"),
    Column("last_used", TIME, "Last use"),
    Column("trend", NUMBER, "(Later half's uses - earlier half's) / uses, halving the window's time: from -1 to 1"),
    Column("retweets_per_use", NUMBER, "Retweets in the data, per use"),
    Column("replies_per_use", NUMBER, "Replies in the data, per use"),
    Column("reported_retweets_per_use", NUMBER, "Mean of the platform's retweet counts; null with --as-of"),
    Column("degree", INTEGER, "Distinct hashtags used with it"),
    Column("pagerank", NUMBER, "PageRank in the co-occurrence network"),
    Column("community", INTEGER, "Community in the co-occurrence network"),
)
COMMUNITY = Node(
    "communities",
    "Community",
    (
        Column("id", INTEGER, "Kept from one analysis to the next by overlap of members"),
        Column("name", TEXT, "Its most distinctive hashtags, else its leading account"),
        Column("size", INTEGER, "Members"),
        Column("density", NUMBER, "Share of pairs of members who are tied"),
        Column("conductance", NUMBER, "Weight that leaves it, over the smaller of its own and the rest's total weight"),
        Column("clustering", NUMBER, "Mean clustering of its members"),
        Column("hashtags", TEXTS, "Its most distinctive hashtags"),
        Column("leaders", TEXTS, "Its members with the highest PageRank"),
        Column("churn_rate", NUMBER, "Share of its members with a status who have churned"),
    ),
)
MEMBER_OF = Relationship("members", "MEMBER_OF", model.USER, COMMUNITY)
CLOSE_TO = Relationship(
    "closest", "CLOSE_TO", model.USER, model.USER, (Column("score", NUMBER, "Social closeness, from the start's side"),)
)
NETWORK = Layer(
    "network", ((model.USER, USER_FEATURES), (model.HASHTAG, HASHTAG_FEATURES)), (COMMUNITY,), (MEMBER_OF, CLOSE_TO)
)

_PAIR = (
    Column("similarity", NUMBER, "Jaccard index of the two neighbourhoods, follows and interactions together"),
    Column("common_neighbours", INTEGER, "Neighbours that they share"),
    Column("adamic_adar", NUMBER, "Sum over shared neighbours of 1 / log(degree)"),
    Column("hashtag_cosine", NUMBER, "Cosine of their hashtag counts; null if either used none"),
)
# Tables that are exported but not stored as they are.
TIES = (
    Column("source", TEXT, "The user who acted or follows"),
    Column("target", TEXT, "The user acted on or followed"),
    Column(
        "weight", NUMBER, "Interactions from source to target; 0 for a follow alone, unless follows are the network"
    ),
    Column("follows", FLAG, "Whether source follows target"),
    Column("first_at", TIME, "First interaction"),
    Column("last_at", TIME, "Last interaction"),
    Column("closeness", NUMBER, "Their weight both ways over the source's total weight, plus `similarity`"),
    Column("closeness_back", NUMBER, "The same from the target's side"),
    *_PAIR,
)
SUGGESTIONS = (
    Column("source", TEXT, "The user"),
    Column("target", TEXT, "Someone at two hops, not yet tied to them"),
    Column("rank", INTEGER, "From 1, by closeness"),
    Column("closeness", NUMBER, "Equal to `similarity`, since they have no interaction"),
    *_PAIR,
)
HASHTAG_TIES = (
    Column("source", TEXT, "One hashtag"),
    Column("target", TEXT, "Another, later in the alphabet"),
    Column("weight", NUMBER, "Posts, other than retweets, that carry both"),
)
TWEET_FEATURES = (
    Column("author", TEXT, "The author's id"),
    Column("kind", TEXT, "`original`, `retweet`, `reply` or `quote`"),
    Column("retweet_of", TEXT, "The original's id"),
    Column("reply_to", TEXT, "The parent's id"),
    Column("quote_of", TEXT, "The quoted tweet's id"),
    Column("hashtags", TEXTS, "Hashtags; a retweet's are its original's"),
    Column("mentions", TEXTS, "Ids of the users mentioned"),
    Column("links", TEXTS, "Links"),
    Column("retweets_received", INTEGER, "Retweets that are in the data"),
    Column("replies_received", INTEGER, "Replies that are in the data"),
    Column("quotes_received", INTEGER, "Quotes that are in the data"),
)
PETITION_FEATURES = (
    Column("shares", INTEGER, "Tweets and retweets that share it"),
    Column("sharers", INTEGER, "Distinct users who shared it"),
    Column("signers", INTEGER, "Users in the data who signed it"),
    Column("first_shared", TIME, "First share"),
    Column("last_shared", TIME, "Last share"),
)
