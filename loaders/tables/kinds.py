"""The fields that each kind of table needs, and the rules that infer a table's kind from its header and file name."""

from dataclasses import dataclass

_PERSON_FIELDS = {"user_id", "screen_name"}
_PETITION_FIELDS = {"petition_id", "petition_url"}
_TWEET_ID_COLUMNS = {"tweetid", "statusid", "idstr", "postid"}
_WORDS_FOR_PEOPLE = ("user", "node", "people", "account", "profile", "member")


@dataclass(frozen=True)
class HeaderClues:
    """What a table's kind is inferred from.

    Attributes:
        fields: For each kind, the fields that the header would give if the table were of that kind.
        clear_fields: The same, without the fields whose column has a vague name such as `content` or `user`.
        column_names: The header's names, normalised.
        file_name: The name of the file or sheet, in lower case.
    """

    fields: dict[str, set[str]]
    clear_fields: dict[str, set[str]]
    column_names: set[str]
    file_name: str

    @property
    def has_tweet_id(self) -> bool:
        """Whether a column's name says that it holds the ids of tweets, as a plain `id` doesn't."""
        return bool(self.column_names & _TWEET_ID_COLUMNS)

    @property
    def has_author(self) -> bool:
        """Whether a column could hold the id or handle of a tweet's author."""
        return bool(self.fields["tweets"] & _PERSON_FIELDS)

    def could_be(self, kind: str) -> bool:
        """Tell whether the header has the fields that a kind of table needs."""
        return has_required_fields(kind, self.fields[kind])

    def file_name_contains(self, *words: str) -> bool:
        """Tell whether any of the words is in the file's name."""
        return any(word in self.file_name for word in words)


def has_required_fields(kind: str, fields: set[str]) -> bool:
    """Tell whether a table can be read with only these fields.

    Args:
        kind: A key of `ALIASES`.
        fields: The fields that the table's header gives.
    """
    has_person = fields & _PERSON_FIELDS
    has_petition = fields & _PETITION_FIELDS
    is_enough = {
        "tweets": "text" in fields or (has_person and (has_petition or fields & {"id", "created_at"})),
        "users": has_person,
        "edges": fields & {"source", "source_screen_name"} and fields & {"target", "target_screen_name"},
        "petitions": fields & {"id", "url", "title", "text"},
        "signatures": has_person and has_petition,
        "updates": has_petition,
        "departures": fields >= {"user", "at"},
        "labels": fields >= {"id", "sentiment"},
        "events": fields >= {"hashtag", "start"},
        "transcript": "text" in fields,
    }
    return bool(is_enough[kind])


def infer_kind(clues: HeaderClues) -> str | None:
    """Return the kind of table that the first rule to fit gives, or None if no rule fits."""
    if _is_edge_list(clues):
        return "edges"
    if _has_petition_figures(clues):
        return "petitions"
    if _links_people_to_petitions(clues):
        return "tweets" if _is_list_of_shares(clues) else "signatures"
    if _is_list_of_updates(clues):
        return "updates"
    if _has_petition_texts(clues):
        return "petitions"
    if _is_list_of_tweets(clues) or _is_activity_log(clues):
        return "tweets"
    if _is_list_of_users(clues):
        return "users"
    return None


def _is_edge_list(clues: HeaderClues) -> bool:
    # Some tables of tweets have columns such as `from_user` and `to_user_id` too.
    tweet_fields = clues.fields["tweets"]
    holds_tweets = "text" in tweet_fields and (clues.has_tweet_id or "retweets" in tweet_fields)
    return clues.could_be("edges") and not holds_tweets


def _has_petition_figures(clues: HeaderClues) -> bool:
    fields = clues.fields["petitions"]
    has_counts = bool(clues.clear_fields["petitions"] & {"goal", "signatures"})
    has_outcome = "successful" in fields and bool(fields & {"title", "text"})
    return (has_counts or has_outcome) and not clues.has_tweet_id


def _links_people_to_petitions(clues: HeaderClues) -> bool:
    # A plain `url` column counts as a petition's only if the file's name speaks of signing.
    names_petition = bool(clues.fields["tweets"] & _PETITION_FIELDS) or clues.file_name_contains("sign")
    return clues.could_be("signatures") and names_petition


def _is_list_of_shares(clues: HeaderClues) -> bool:
    """Tell whether rows that link people to petitions are posts that share them, and not signatures."""
    if clues.has_tweet_id or "text" in clues.fields["tweets"] or "sharedat" in clues.column_names:
        return True
    return clues.file_name_contains("share", "tweet") and "signedat" not in clues.column_names


def _is_list_of_updates(clues: HeaderClues) -> bool:
    return clues.could_be("updates") and (clues.file_name_contains("update") or "updateid" in clues.column_names)


def _has_petition_texts(clues: HeaderClues) -> bool:
    fields = clues.fields["petitions"]
    if clues.has_tweet_id or not fields & {"title", "text"}:
        return False
    return "petitionid" in clues.column_names or ("title" in fields and clues.file_name_contains("petition"))


def _is_list_of_tweets(clues: HeaderClues) -> bool:
    fields = clues.fields["tweets"]
    if "text" in clues.clear_fields["tweets"]:
        return True
    if "text" in fields and clues.has_author and fields & {"id", "created_at"}:
        return True
    return clues.has_tweet_id and clues.has_author and "created_at" in fields


def _is_activity_log(clues: HeaderClues) -> bool:
    """Tell whether the rows say only who posted and when, and are not accounts with the dates they were created."""
    if not (clues.has_author and "created_at" in clues.fields["tweets"]):
        return False
    has_profile_fields = clues.clear_fields["users"] & {"name", "followers", "description"}
    if has_profile_fields or clues.file_name_contains(*_WORDS_FOR_PEOPLE):
        return False
    return bool(clues.clear_fields["tweets"] & _PERSON_FIELDS) or len(clues.column_names) == 2


def _is_list_of_users(clues: HeaderClues) -> bool:
    return (
        bool(clues.clear_fields["users"] & {"screen_name", "followers"})
        or "userid" in clues.column_names
        or clues.file_name_contains(*_WORDS_FOR_PEOPLE)
        or clues.column_names >= {"id", "label"}  # Gephi's table of nodes
    )
