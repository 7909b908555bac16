"""Deciding when two spellings are the same hashtag."""

import re
import unicodedata

# NFKC would split the Thai and the Lao vowel AM into two characters, so it is applied only to the runs between them.
_RUN_WITHOUT_AM = "[^\u0e33\u0eb3]+"
# What case folding makes of the Turkish capital İ.
_I_WITH_COMBINING_DOT = "i\u0307"
_ZERO_WIDTH_NON_JOINER = "\u200c"
_ZERO_WIDTH_JOINER = "\u200d"
_STRIPPED_FROM_ENDS = f"#{_ZERO_WIDTH_NON_JOINER}{_ZERO_WIDTH_JOINER}・· "


def fold_hashtag(tag: str) -> str | None:
    """Return the one name for all spellings of a hashtag: normalised, case-folded and without its `#`.

    Args:
        tag: A hashtag, with or without its `#`.

    Returns:
        The name, or None if it has no letter or has a character that can't be printed.

    Example:
        >>> fold_hashtag("#RStats")
        'rstats'
        >>> fold_hashtag("#2024") is None
        True
    """
    if not tag.isascii():
        tag = re.sub(_RUN_WITHOUT_AM, lambda run: unicodedata.normalize("NFKC", run[0]), tag)
    name = unicodedata.normalize("NFC", tag.casefold())
    name = name.replace(_I_WITH_COMBINING_DOT, "i").strip(_STRIPPED_FROM_ENDS)
    has_letter = any(map(str.isalpha, name))
    # Joiners are not printable, but Persian and Indic scripts need them inside words.
    without_joiners = name.replace(_ZERO_WIDTH_NON_JOINER, "").replace(_ZERO_WIDTH_JOINER, "")
    return name if has_letter and without_joiners.isprintable() else None
