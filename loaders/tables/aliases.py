"""The column names that each field of each kind of table may have.

A field's names are written as one string, separated by spaces, with the preferred name first.
In a file, case, spaces and punctuation don't matter.
"""

import re

_HANDLE = (
    "screen_name user_screen_name username handle from_user from_user_name author_username author_screen_name "
    "author_handle user_handle user_username twitter_handle twitter_username author user user_name account"
)
_USER_ID = "user_id_str user_id author_id from_user_id_str from_user_id user_did account_id uid"
_TIME = (
    "timestamp_utc created_at_utc created_at unix_timestamp date_time created timestamp tweet_created_at tweet_date "
    "posted_at published_at published date_created created_time time_utc date time"
)
_PETITION = {"petition_id": "petition_id petition", "petition_url": "petition_url petition_link"}
_OBSERVED_AT = (
    "observed_at collected_at retrieved_at twarc_retrieved_at collection_time collected_at_timestamp scraped_at"
)

_PROFILE = {
    "name": "name display_name displayname fullname realname",
    "description": "description bio raw_description",
    "location": "location",
    "created_at": "created_at created timestamp_utc",
    "utc_offset": "utc_offset",
    "followers": "followers_count followers follower_count public_metrics_followers_count",
    "following": "friends_count following_count following friends friend_count follows public_metrics_following_count",
    "statuses": "statuses_count statuses tweet_count tweets tweets_count posts public_metrics_tweet_count",
    "favorites": "favourites_count favorites_count favourites favorites likes",
    "listed": "listed_count listed lists public_metrics_listed_count",
    "verified": "verified",
}
# In a table of tweets, these names are the author's even without a prefix.
_UNPREFIXED_PROFILE = {
    "name": "name display_name",
    "description": "description",
    "location": "location",
    "created_at": "account_created_at",
    "followers": "followers_count followers",
    "following": "friends_count following_count following friends",
    "statuses": "statuses_count statuses",
    "favorites": "favourites_count",
    "listed": "listed_count",
    "verified": "verified",
}


def _add_prefixes(prefixes: str, names: str) -> str:
    """Join every prefix to every name: "a b" and "x y" give "a_x b_x a_y b_y"."""
    return " ".join(f"{prefix}_{name}" for name in names.split() for prefix in prefixes.split())


def _make_embedded_aliases(kind: str, prefixes: str) -> dict[str, str]:
    """Name the columns in which rtweet and others describe a retweeted or quoted tweet and its author."""
    tweet_names = {
        "text": "text body",
        "created_at": "created_at timestamp_utc",
        "retweets": "retweet_count",
        "favorites": "favorite_count",
    }
    aliases = {f"{kind}.{field}": _add_prefixes(prefixes, names) for field, names in tweet_names.items()}
    for field in ("name", "description", "location", "followers", "following", "statuses", "verified"):
        preferred_name = _PROFILE[field].split()[0]
        aliases[f"{kind}.user.{field}"] = _add_prefixes(prefixes, preferred_name)
    return aliases


_EDGE_TIME = "at timestamp_utc timestamp created_at date_time unix_time unix_ts ts sent_at date time"
_ALIASES = {
    "tweets": {
        "id": "id_str tweet_id_str status_id tweet_id post_id uri id",
        "text": (
            "full_text extended_tweet_full_text text tweet_text tweet raw_content content body message post "
            "tweet_content"
        ),
        "created_at": _TIME,
        "time_of_day": "time",
        "timezone": "timezone",
        "observed_at": _OBSERVED_AT,
        "lang": "lang language language_guess",
        "user_id": _USER_ID,
        "screen_name": _HANDLE,
        "retweets": (
            "retweet_count retweets retweets_count public_metrics_retweet_count repost_count reposts reblogs_count "
            "n_retweets"
        ),
        "replies": "reply_count replies replies_count public_metrics_reply_count n_replies",
        "quotes": "quote_count quotes public_metrics_quote_count",
        "favorites": (
            "favorite_count like_count likes likes_count favorites public_metrics_like_count favourite_count n_likes"
        ),
        "media": "ext_media_url media_url media_urls attachments_media_keys photos images media",
        "latitude": "latitude lat",
        "longitude": "longitude lng lon",
        "lat_long": "geo_coords geo geo_coordinates",
        "long_lat": "long_lat geo_coordinates_coordinates coords_coords",
        "type": "tweet_type",
        "is_retweet": "is_retweet is_repost",
        "is_reply": "is_reply",
        "conversation_id": "conversation_id thread_id",
        "visibility": "visibility",
        "promoted": "promoted is_ad",
        "retweet_id": (
            "retweet_status_id retweeted_status_id_str retweeted_status_id referenced_tweets_retweeted_id "
            "retweeted_id retweeted_tweet_id retweet_of retweet_of_id retweet_id"
        ),
        "retweet_user_id": "retweet_user_id retweeted_user_id retweeted_status_user_id",
        "retweet_screen_name": (
            "retweet_screen_name retweeted_username retweeted_user retweeted_screen_name retweeted_user_name "
            "retweeted_status_user_screen_name"
        ),
        "reply_id": (
            "in_reply_to_status_id_str in_reply_to_status_id reply_to_status_id referenced_tweets_replied_to_id "
            "in_reply_to_tweet_id to_tweetid reply_to_sid reply_to_id in_reply_to_id reply_to_tweet_id "
            "in_reply_to parent_id"
        ),
        "reply_user_id": "in_reply_to_user_id_str in_reply_to_user_id reply_to_user_id to_userid reply_to_uid",
        "reply_screen_name": (
            "in_reply_to_screen_name reply_to_screen_name in_reply_to_username to_username reply_to_sn replied_user "
            "replied_author"
        ),
        "reply_to": "reply_to",
        "quote_id": (
            "quoted_status_id_str quoted_status_id referenced_tweets_quoted_id quoted_id quote_tweet_id quoted_tweet_id"
        ),
        "quote_user_id": "quoted_user_id",
        "quote_screen_name": "quoted_screen_name quoted_username quoted_user quoted_user_name quote_author",
        "quote_url": "quote_url",
        "original_id": "retweet_or_quote_id",
        "original_user_id": "retweet_or_quote_user_id",
        "original_screen_name": "retweet_or_quote_screen_name",
        "hashtags": "hashtags entities_hashtags",
        "mentions": (
            "mentions_screen_name mentioned_names entities_mentions entities_user_mentions user_mentions mentions "
            "mentioned_users"
        ),
        "mention_ids": "mentions_user_id mentioned_ids",
        "urls": "urls_expanded_url urls_expanded expanded_urls entities_urls urls links outlinks",
        "entities": "entities_str entities",
        "url": "status_url tweet_url permalink tweet_link link url",
        **_PETITION,
        **{
            f"user.{field}": f"{_add_prefixes('author user from_user', names)} {_UNPREFIXED_PROFILE.get(field, '')}"
            for field, names in _PROFILE.items()
        },
        **_make_embedded_aliases("retweet", "retweet"),
        **_make_embedded_aliases("quote", "quoted quote"),
    },
    "users": {
        "user_id": f"{_USER_ID} id_str id node_id node",
        "screen_name": _HANDLE,
        "observed_at": _OBSERVED_AT,
        **_PROFILE,
        "created_at": "account_created_at created_at created joined join_date",
    },
    "edges": {
        "source": (
            "source source_id from from_id src follower follower_id sender sender_id from_node_id from_user_id "
            "source_user_id source_user from_user node_1 id_1 user_1 user_a rater ego u"
        ),
        "target": (
            "target target_id to to_id dst destination followed followee followed_id followee_id following "
            "following_id friend_id receiver recipient receiver_id recipient_id to_node_id to_user_id "
            "target_user_id target_user to_user node_2 id_2 user_2 user_b ratee alter v"
        ),
        "source_screen_name": _add_prefixes("source from follower", "screen_name handle username"),
        "target_screen_name": _add_prefixes("target to followed followee", "screen_name handle username"),
        "at": f"{_EDGE_TIME} followed_at since",
        "time_of_day": "time",
        "timezone": "timezone",
        "kind": "kind type interaction interaction_type edge_type relation",
        "weight": "weight count strength",
    },
    "petitions": {
        "id": "petition_id id",
        "url": "petition_url url link",
        "title": "title petition_title action petition name",
        "text": "text body description overview background content details",
        "tags": "tags issues topics categories category topic issue",
        "created_at": "opened_at created_at created created_date start_date date_created date",
        "deadline": "deadline closes_at closed_at end_date end_at",
        "observed_at": _OBSERVED_AT,
        "goal": "goal signature_threshold signature_goal threshold target target_signatures",
        "signatures": "signatures signature_count signatures_count total_signature_count total_signatures supporters",
        "status": "status state petition_status",
        "successful": "successful success target_success is_victory victory outcome",
    },
    "signatures": {
        "user_id": f"{_USER_ID} signer_id signer",
        "screen_name": _HANDLE,
        **_PETITION,
        "petition_url": "petition_url petition_link url",
        "at": f"signed_at signed_on signed {_EDGE_TIME}",
        "time_of_day": "time",
        "timezone": "timezone",
        "comment": "comment reason",
        "likes": "likes like_count",
    },
    "updates": {
        "id": "update_id id",
        **_PETITION,
        "title": "title",
        "text": "text update body description content",
        "created_at": f"updated_at {_TIME}",
    },
    # Tables that an option names, which are never loaded into the graph.
    "departures": {
        "user": f"{_USER_ID} id {_HANDLE}",
        "at": f"left_at left departed_at departed departure {_EDGE_TIME}",
    },
    "labels": {"id": "id_str status_id tweet_id post_id id", "sentiment": "sentiment label polarity class"},
    "events": {
        "hashtag": "hashtag hashtags tag",
        "start": "start start_date starts_at from begin date",
        "end": "end end_date ends_at to until",
    },
    "transcript": {
        "text": "text paragraph speech utterance content transcript line words",
        "speaker": "speaker name who",
        "start": "start start_time time timestamp begin at",
    },
}


def normalise_column_name(name: str) -> str:
    """Reduce a column's name to its letters and digits, in lower case.

    Example:
        >>> normalise_column_name(" Created-At ")
        'createdat'
    """
    return re.sub(r"[\W_]+", "", name).casefold()


# By kind of table and then by field, the list of column names.
ALIASES = {kind: {field: names.split() for field, names in fields.items()} for kind, fields in _ALIASES.items()}
