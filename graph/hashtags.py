"""When two spellings are the same hashtag."""

import re
import unicodedata


def fold_hashtag(tag: str) -> str | None:
    """The one name for all spellings of a hashtag; None for digits alone, which are no hashtag."""
    if not tag.isascii():
        # Compatibility forms would split the Thai and Lao vowel AM into two characters.
        tag = re.sub("[^\u0e33\u0eb3]+", lambda part: unicodedata.normalize("NFKC", part[0]), tag)
    name = unicodedata.normalize("NFC", tag.casefold()).replace("i\u0307", "i").strip("#\u200c\u200d・· ")
    usable = any(map(str.isalpha, name)) and name.replace("\u200c", "").replace("\u200d", "").isprintable()
    return name if usable else None
