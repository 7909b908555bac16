"""Post text, and the hashtags, mentions and links in it."""

import html
import re

import polars as pl

from groundswell.loaders import limits

_URL = r"(?i)https?://[^\s<>\"…]+"
# Marks and joiners belong to words in Indic scripts and Thai; an emoji's variation selector and keycap don't.
_WORD = r"\p{L}\p{N}_[\p{M}--[\uFE00-\uFE0F\u20E3]]"
_HASHTAG = rf"(?:^|[^{_WORD}&/])[#＃][{_WORD}][{_WORD}\u200c\u200d・·\u0f0b\u05be\u05f3\u05f4]*"
_NAME = r"[A-Za-z0-9_]+(?:@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+|[A-Za-z0-9-]*\.bsky\.social)?"
_MENTION = rf"(?:^|[^\p{{Latin}}0-9_@＠#$%&*/])[@＠]{_NAME}"
RETWEET_PREFIX = rf"^RT @({_NAME})(?::\s?|\s)"
ADDRESSEE = rf"^@({_NAME})"
_ESCAPES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'", "&apos;": "'"}
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_BREAK = re.compile(r"(?i)<br\s*/?>|</(?:p|div|li|h\d|blockquote)>")


def tidy(text: pl.Expr) -> pl.Expr:
    """Composed Unicode with plain line ends, within the size limit; null if nothing is left."""
    text = text.str.replace_many(["\r\n", "\x00"], ["\n", ""]).str.strip_chars(" ").str.head(limits.CELL_CHARACTERS)
    return text.str.normalize("NFC").replace("", None)


def is_untidy(text: pl.Expr) -> pl.Expr:
    """Whether `tidy` could change the text. No character below U+0300 composes with what precedes it."""
    odd = text.str.contains(r"[\r\x00\u0300-\x{10ffff}]") | text.str.starts_with(" ") | text.str.ends_with(" ")
    return odd | ~text.str.len_bytes().is_between(1, limits.CELL_CHARACTERS)


def unescape(text: pl.Expr) -> pl.Expr:
    """Undo the HTML escapes that Twitter puts in text."""
    return text.str.replace_many(_ESCAPES)


def html_to_text(markup: str) -> str:
    return html.unescape(_TAG.sub("", _BREAK.sub("\n", markup))).strip()


def hashtags_in(text: pl.Expr) -> pl.Expr:
    return _without_urls(text).str.extract_all(_HASHTAG).list.eval(pl.element().str.extract(r"([^#＃]+)$"))


def mentions_in(text: pl.Expr) -> pl.Expr:
    return _without_urls(text).str.extract_all(_MENTION).list.eval(pl.element().str.replace(r"(?s)^.?[@＠]", ""))


def links_in(text: pl.Expr) -> pl.Expr:
    trimmed = pl.element().str.replace(r"[.,;:!?'’”。、\]]+$", "").str.replace(r"^([^(]*?)[).,;:!?]+$", "$1")
    return text.str.extract_all(_URL).list.eval(trimmed)


def opening_handles(text: pl.Expr) -> pl.Expr:
    """The lower-cased handles that open the text and don't come again later."""
    opening = rf"^\s*(?:@{_NAME}[\s,:]*)+"
    lowered = text.str.to_lowercase()
    first = lowered.str.extract(opening, 0)
    return mentions_in(first).list.set_difference(
        mentions_in(pl.when(first.is_not_null()).then(lowered.str.replace(opening, " ")))
    )


def _without_urls(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(_URL, " ")
