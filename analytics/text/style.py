"""Features of how a text is written, whatever it is about."""

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, safe_divide
from groundswell.analytics.text.lexicon import load_english_words
from groundswell.analytics.text.tokens import Corpus, is_word
from groundswell.analytics.text.word_lists import STOP_WORDS

_MIN_LONG_WORD_LENGTH = 7
_SENTENCE_BREAK = r"[.!?]\s+[A-Za-z]"


def compute_style_features(texts: pl.Series, corpus: Corpus) -> dict[str, Floats]:
    """Measure each text's length, vocabulary and punctuation.

    Args:
        texts: The texts. A null counts as an empty text.
        corpus: The same texts, tokenised.

    Returns:
        An array for each feature's name. `long_words`, `stop_words` and `non_english_words` are shares of the words,
        and `capitals` is a share of the characters. A share of nothing is NaN.

    Example:
        >>> texts = pl.Series(["Sign the petition. Why not?"])
        >>> features = compute_style_features(texts, Corpus.from_texts(texts))
        >>> [float(features[name][0]) for name in ("words", "words_per_sentence", "long_words", "questions")]
        [5.0, 2.5, 0.2, 1.0]
    """
    texts = texts.fill_null("")
    english = load_english_words()
    token_is_word = corpus.map_vocabulary(is_word)
    token_is_long = corpus.map_vocabulary(len, np.int32) >= _MIN_LONG_WORD_LENGTH
    token_is_stop_word = corpus.map_vocabulary(lambda token: token in STOP_WORDS)
    token_is_english = corpus.map_vocabulary(lambda token: token in english or token.removesuffix("s") in english)
    character_counts = texts.str.len_chars().to_numpy()
    word_counts = corpus.sum_per_text(token_is_word)
    sentence_counts = texts.str.count_matches(_SENTENCE_BREAK).to_numpy() + 1

    def compute_share_of_words(token_flags: Floats) -> Floats:
        return safe_divide(corpus.sum_per_text(token_flags & token_is_word), word_counts)

    return {
        "characters": character_counts,
        "words": word_counts,
        "lines": texts.str.count_matches("\n", literal=True).to_numpy() + 1,
        "long_words": compute_share_of_words(token_is_long),
        "words_per_sentence": word_counts / sentence_counts,
        "stop_words": compute_share_of_words(token_is_stop_word),
        "non_english_words": compute_share_of_words(~token_is_english),
        "questions": corpus.sum_per_text(corpus.map_vocabulary(lambda token: token == "?")),
        "exclamations": corpus.sum_per_text(corpus.map_vocabulary(lambda token: token == "!")),
        "emoji": corpus.sum_per_text(corpus.map_vocabulary(_is_emoji)),
        "capitals": safe_divide(texts.str.count_matches("[A-Z]").to_numpy(), character_counts),
    }


def _is_emoji(token: str) -> bool:
    return len(token) == 1 and not token.isascii() and not token.isalnum()
