"""What a table's rows are, and which column holds which field."""

from dataclasses import dataclass

from groundswell.loaders.options import LoadOptions
from groundswell.loaders.tables.aliases import ALIASES, normalise_column_name

_KNOWN = {
    kind: {field: [normalise_column_name(name) for name in names] for field, names in fields.items()}
    for kind, fields in ALIASES.items()
}
_EDGE_KINDS = ("follows", "interactions")
# The collectors whose tables have a column that no other has.
_COLLECTORS = {
    "twarcretrievedat": "twarc-csv",
    "referencedtweetsretweetedid": "twarc-csv",
    "mentionsuserid": "rtweet",
    "userrtid": "twint",
    "collectedvia": "twitwi",
    "entitiesstr": "TAGS",
    "fromuserrealname": "DMI-TCAT",
    "authorfullname": "4CAT",
}
# A column with one of these names says nothing, by itself, of what the table is.
_VAGUE = {"content", "body", "message", "post", "target", "supporters", "threshold", "account", "author", "user"}


@dataclass(frozen=True)
class Columns:
    kind: str
    # Each field's position in the header.
    positions: dict[str, int]
    collector: str | None = None

    @property
    def keeps_extras(self) -> bool:
        return self.kind in ("users", "petitions")


def recognise(header: list[str], file_name: str, options: LoadOptions, kind: str | None = None) -> Columns | None:
    """The meaning of a header, or None if it isn't that of a table we read."""
    names = [normalise_column_name(name) for name in header]
    kind = kind or ("edges" if options.kind in _EDGE_KINDS else options.kind)
    matches = {each: _match(each, header, names, options) for each in ([kind] if kind else _KNOWN)}
    if kind is None:
        telling = {
            each: {field for field, i in found.items() if names[i] not in _VAGUE or field in options.map}
            for each, found in matches.items()
        }
        kind = _infer(matches, telling, set(names), file_name.lower())
    if kind is None or not _is_enough(kind, set(matches[kind])):
        return None
    return Columns(kind, matches[kind], next((_COLLECTORS[name] for name in names if name in _COLLECTORS), None))


def mapped_field(kind: str, name: str) -> str | None:
    """The field that `--map NAME=…` means for a kind of table: its own name, or any column name for it."""
    if name in _KNOWN[kind]:
        return name
    return next((field for field, aliases in _KNOWN[kind].items() if normalise_column_name(name) in aliases), None)


def is_mappable(name: str) -> bool:
    return any(mapped_field(kind, name) for kind in _KNOWN)


def _match(kind: str, header: list[str], names: list[str], options: LoadOptions) -> dict[str, int]:
    first = {name: position for position, name in reversed(list(enumerate(names)))}
    positions: dict[str, int] = {}
    settled = set()
    for name, column in options.map.items():
        if field := mapped_field(kind, name):
            if not column:
                settled.add(field)
            elif normalise_column_name(column) in first:
                positions[field] = header.index(column) if column in header else first[normalise_column_name(column)]
    for field, aliases in _KNOWN[kind].items():
        free = (first[alias] for alias in aliases if alias in first and first[alias] not in positions.values())
        if field not in positions and field not in settled and (position := next(free, None)) is not None:
            positions[field] = position
    return positions


def _is_enough(kind: str, fields: set[str]) -> bool:
    person, petition = fields & {"user_id", "screen_name"}, fields & {"petition_id", "petition_url"}
    return bool(
        {
            "tweets": "text" in fields or (person and fields & {"id", "created_at", "petition_id", "petition_url"}),
            "users": person,
            "edges": fields & {"source", "source_screen_name"} and fields & {"target", "target_screen_name"},
            "petitions": fields & {"id", "url", "title", "text"},
            "signatures": person and petition,
            "updates": petition,
            "departures": fields >= {"user", "at"},
            "labels": fields >= {"id", "sentiment"},
            "events": fields >= {"hashtag", "start"},
            "transcript": "text" in fields,
        }[kind]
    )


def _infer(
    matches: dict[str, dict[str, int]], telling: dict[str, set[str]], names: set[str], file_name: str
) -> str | None:
    tweet, petition = set(matches["tweets"]), set(matches["petitions"])
    person = tweet & {"user_id", "screen_name"}
    names_a_tweet = bool(names & {"tweetid", "statusid", "idstr", "postid"})
    if _is_enough("edges", set(matches["edges"])) and not ("text" in tweet and (names_a_tweet or "retweets" in tweet)):
        return "edges"
    petition_figures = telling["petitions"] & {"goal", "signatures"} or (
        "successful" in petition and petition & {"title", "text"}
    )
    if petition_figures and not names_a_tweet:
        return "petitions"
    if _is_enough("signatures", set(matches["signatures"])) and (
        tweet & {"petition_id", "petition_url"} or "sign" in file_name
    ):
        shared = (
            names_a_tweet
            or "text" in tweet
            or "sharedat" in names
            or (any(word in file_name for word in ("share", "tweet")) and "signedat" not in names)
        )
        return "tweets" if shared else "signatures"
    if _is_enough("updates", set(matches["updates"])) and ("update" in file_name or "updateid" in names):
        return "updates"
    if (
        not names_a_tweet
        and petition & {"title", "text"}
        and ("petitionid" in names or ("title" in petition and "petition" in file_name))
    ):
        return "petitions"
    if (
        "text" in telling["tweets"]
        or ("text" in tweet and person and tweet & {"id", "created_at"})
        or (names_a_tweet and person and "created_at" in tweet)
    ):
        return "tweets"
    about_people = any(word in file_name for word in ("user", "node", "people", "account", "profile", "member"))
    user = telling["users"]
    activity = "created_at" in tweet and not user & {"name", "followers", "description"} and not about_people
    if person and activity and (telling["tweets"] & {"user_id", "screen_name"} or len(names) == 2):
        return "tweets"
    if user & {"screen_name", "followers"} or "userid" in names or about_people or names >= {"id", "label"}:
        return "users"
    return None
