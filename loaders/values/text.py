"""Cleaning the text of posts, and finding the hashtags, mentions and links in it."""

import html
import re

import polars as pl

from groundswell.loaders import limits

_URL = r"(?i)https?://[^\s<>\"…]+"
# Combining marks belong to words in Indic scripts and Thai, but an emoji's variation selector and keycap don't.
_WORD_CHARACTERS = r"\p{L}\p{N}_[\p{M}--[\uFE00-\uFE0F\u20E3]]"
# Joiners, middle dots, and Tibetan and Hebrew punctuation, which can be inside a hashtag but can't start one.
_WORD_JOINERS = r"\u200c\u200d・·\u0f0b\u05be\u05f3\u05f4"
# A handle of Twitter, of Mastodon (name@server.example) or of Bluesky (name.bsky.social).
_HANDLE = r"[A-Za-z0-9_]+(?:@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+|[A-Za-z0-9-]*\.bsky\.social)?"
# polars has no look-behind, so these two also match the character before the sign.
_HASHTAG = rf"(?:^|[^{_WORD_CHARACTERS}&/])[#＃][{_WORD_CHARACTERS}][{_WORD_CHARACTERS}{_WORD_JOINERS}]*"
_MENTION = rf"(?:^|[^\p{{Latin}}0-9_@＠#$%&*/])[@＠]{_HANDLE}"
# These two capture a handle: that of a retweet's original author, and that of the user whom a reply addresses.
RETWEET_PREFIX = rf"^RT @({_HANDLE})(?::\s?|\s)"
ADDRESSEE = rf"^@({_HANDLE})"

_HTML_ESCAPES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'", "&apos;": "'"}
_HTML_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_HTML_LINE_BREAK = re.compile(r"(?i)<br\s*/?>|</(?:p|div|li|h\d|blockquote)>")


def tidy(text: pl.Expr) -> pl.Expr:
    """Normalise text to NFC with Unix line ends, strip its spaces and NULs, and cut it to the size limit.

    Text of which nothing is left becomes null.
    """
    text = text.str.replace_many(["\r\n", "\x00"], ["\n", ""]).str.strip_chars(" ").str.head(limits.CELL_CHARACTERS)
    return text.str.normalize("NFC").replace("", None)


def is_untidy(text: pl.Expr) -> pl.Expr:
    """Tell quickly whether `tidy` could change the text."""
    # NFC changes no text whose characters are all below U+0300.
    has_special_character = text.str.contains(r"[\r\x00\u0300-\x{10ffff}]")
    has_bad_length = ~text.str.len_bytes().is_between(1, limits.CELL_CHARACTERS)
    return has_special_character | text.str.starts_with(" ") | text.str.ends_with(" ") | has_bad_length


def unescape(text: pl.Expr) -> pl.Expr:
    """Undo the HTML escapes that Twitter puts in text."""
    return text.str.replace_many(_HTML_ESCAPES)


def html_to_text(markup: str) -> str:
    r"""Turn HTML into plain text, with a line for each paragraph.

    Example:
        >>> html_to_text("<p>Fish &amp; <b>chips</b></p><p>Tonight</p>")
        'Fish & chips\nTonight'
    """
    with_line_breaks = _HTML_LINE_BREAK.sub("\n", markup)
    return html.unescape(_HTML_TAG.sub("", with_line_breaks)).strip()


def hashtags_in(text: pl.Expr) -> pl.Expr:
    """List the hashtags in the text, as they are written but without their `#`."""
    return _remove_urls(text).str.extract_all(_HASHTAG).list.eval(pl.element().str.extract(r"([^#＃]+)$"))


def mentions_in(text: pl.Expr) -> pl.Expr:
    """List the handles that the text mentions, as they are written but without their `@`."""
    return _remove_urls(text).str.extract_all(_MENTION).list.eval(pl.element().str.replace(r"(?s)^.?[@＠]", ""))


def links_in(text: pl.Expr) -> pl.Expr:
    """List the URLs in the text, without the punctuation that follows them."""
    url = pl.element().str.replace(r"[.,;:!?'’”。、\]]+$", "")
    # A closing bracket is part of the URL only if the URL also has an opening one.
    url = url.str.replace(r"^([^(]*?)[).,;:!?]+$", "$1")
    return text.str.extract_all(_URL).list.eval(url)


def leading_handles_in(text: pl.Expr) -> pl.Expr:
    """List, in lower case, the handles that open the text and don't come again later in it."""
    leading_mentions = rf"^\s*(?:@{_HANDLE}[\s,:]*)+"
    lowered = text.str.to_lowercase()
    opening = lowered.str.extract(leading_mentions, 0)
    rest = pl.when(opening.is_not_null()).then(lowered.str.replace(leading_mentions, " "))
    return mentions_in(opening).list.set_difference(mentions_in(rest))


def _remove_urls(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(_URL, " ")
