"""Finding and blanking people's handles in what others wrote."""

import re

import polars as pl

# What replaces a handle. A mention, or a link to a profile, keeps its @.
BLANK = "[forgotten]"
_PROFILE_URL_PREFIX = r"(?:https?://)?(?:\w+\.)?(?:(?:twitter|x)\.com|bsky\.app/profile)/"
# The ending of a server's name. Any other word after a dot is taken for the start of a sentence.
_DOMAIN = r"(?-i:[a-z]{2,3}|social|online|blog|info|news|site|space|studio|tech|world|zone|town|club|page|scot)\b"
# A handle doesn't end where a word goes on, or where a server's name follows: that is another account, or an e-mail.
_HANDLE_END = (
    r"(?![a-z0-9_])"
    r"(?!@[\w-]+\.\w)"
    rf"(?!(?:-[a-z0-9-]+)?(?:\.[a-z0-9-]+)*\.{_DOMAIN})"
)
# What people put between a post that they copy and their own comment on it.
_END_OF_COPY = r"\s(?:<+-*|←|//|\|)\s|\n\n|$"
# Ordinary words and names have no digit, underscore or dot, and no capital after a small letter.
_UNLIKE_A_WORD = r"[_.]|\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z]"


def list_written_handles(texts: pl.Series) -> pl.Series:
    """Return whatever `HandleBlanker` could take for a handle in some texts, in lower case, with repeats and nulls."""
    pieces = texts.str.extract_all(r"\S+").explode().unique()
    may_hold_handle = pieces.str.contains(f"[@＠#＃]|{_UNLIKE_A_WORD}")
    pieces = pieces.filter(may_hold_handle).str.to_lowercase()
    # On Mastodon, https://host/@name is name@host.
    pieces = pieces.str.replace(r"https?://([^/]+)/@(\w+)", "$2@$1")
    patterns = (r"\w+", r"[a-z0-9_]+", r"[a-z0-9_][\w.@-]*[a-z0-9_]")
    hashtags = pieces.str.extract(r"[#＃](\w*[\d_]\w*)").drop_nulls()
    parts = pl.Series([part for hashtag in hashtags for part in _list_parts(hashtag)], dtype=pl.String)
    return pl.concat([parts, *(pieces.str.extract_all(pattern).explode() for pattern in patterns)])


def _list_parts(hashtag: str) -> set[str]:
    """Return the parts of a hashtag that begin or end where it does, or at an underscore."""
    ends = [place for place, character in enumerate(hashtag + "_") if character == "_"]
    starts = [0, *(place + 1 for place in ends)]
    places = range(len(hashtag))
    return {hashtag[start:end] for start in places for end in ends} | {
        hashtag[start : end + 1] for start in starts for end in places
    }


class HandleBlanker:
    """Blanks handles as mentions, as hashtags, in links, and as bare words if they don't look like ordinary ones.

    Args:
        handles: The handles, in lower case and without `@`.
    """

    def __init__(self, handles: list[str]) -> None:
        # A Mastodon handle's name also stands alone, in the link to its profile.
        self._clues = [handle.partition("@")[0] for handle in handles]
        any_handle = "(?:{})".format("|".join(map(re.escape, sorted(handles, key=len, reverse=True))))
        profiles = [rf"{_PROFILE_URL_PREFIX}{any_handle}{_HANDLE_END}"]
        for name, _, host in (handle.partition("@") for handle in handles if "@" in handle):
            profiles.append("https?://" + re.escape(f"{host}/@{name}") + r"\b")
        self._profile_link = re.compile("|".join(profiles), re.IGNORECASE)
        self._word = re.compile(rf"(?<![a-z0-9_]){any_handle}{_HANDLE_END}", re.IGNORECASE)
        self._handles = set(handles)
        self._inner = re.compile(rf"{any_handle}(?!\d)")
        self._reference = re.compile(
            rf"(?P<link>(?:https?://|\b{_PROFILE_URL_PREFIX})\S+)"
            rf"|(?P<copied_post>\bRT @{any_handle}{_HANDLE_END}:.*?(?={_END_OF_COPY}))"
            rf"|(?P<email>(?<=[a-z0-9_])@(?:[a-z0-9-]+\.)+{_DOMAIN})"
            rf"|(?P<mention>[@＠]{any_handle}{_HANDLE_END})"
            r"|(?P<hashtag>[#＃]\w+)"
            rf"|(?P<word>{self._word.pattern})",
            re.IGNORECASE | re.DOTALL,
        )

    def blank_column(self, texts: pl.Series) -> pl.Series:
        """Return the texts with the handles blanked."""
        is_suspect = texts.str.to_lowercase().str.contains_any(self._clues)
        suspects = texts.filter(is_suspect).unique()
        return texts.replace(suspects, [self._reference.sub(self._blank, text) for text in suspects])

    def is_in_hashtag(self, name: str) -> bool:
        """Say whether a hashtag, in lower case, is one of the handles, or holds one that is unlike a word."""
        return name in self._handles or any(map(_is_unlike_a_word, self._inner.findall(name)))

    def _blank(self, match: re.Match[str]) -> str:
        text = match[0]
        match match.lastgroup:
            case "link" if self._profile_link.match(text) or any(map(_is_unlike_a_word, self._word.findall(text))):
                return f"@{BLANK}"
            case "copied_post":
                return f"RT @{BLANK}"
            case "mention":
                return f"@{BLANK}"
            case "hashtag" if self.is_in_hashtag(text[1:].lower()):
                return BLANK
            case "word" if _is_unlike_a_word(text):
                return BLANK
        return text


def _is_unlike_a_word(text: str) -> bool:
    return re.search(_UNLIKE_A_WORD, text) is not None
