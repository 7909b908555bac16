"""The form of a text, whatever it is about."""

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, ratio
from groundswell.analytics.text.lexicon import english_words
from groundswell.analytics.text.tokens import Corpus, is_word
from groundswell.analytics.text.word_lists import STOP_WORDS

_LONG_WORD = 7


def style(texts: pl.Series, corpus: Corpus) -> dict[str, Floats]:
    texts, is_a_word, english = texts.fill_null(""), corpus.each_word(is_word), english_words()
    words, characters = corpus.total(is_a_word), texts.str.len_chars().to_numpy()

    def share(flags: Floats) -> Floats:
        return ratio(corpus.total(flags & is_a_word), words)

    return {
        "characters": characters,
        "words": words,
        "lines": texts.str.count_matches("\n", literal=True).to_numpy() + 1,
        "long words": share(corpus.each_word(len, np.int32) >= _LONG_WORD),
        "words per sentence": words / (texts.str.count_matches(r"[.!?]\s+[A-Za-z]").to_numpy() + 1),
        "stop words": share(corpus.each_word(STOP_WORDS.__contains__)),
        "non-English words": share(
            corpus.each_word(lambda word: word not in english and word.removesuffix("s") not in english)
        ),
        "questions": corpus.total(corpus.each_word("?".__eq__)),
        "exclamations": corpus.total(corpus.each_word("!".__eq__)),
        "emoji": corpus.total(
            corpus.each_word(lambda word: len(word) == 1 and not word.isascii() and not word.isalnum())
        ),
        "capitals": ratio(texts.str.count_matches("[A-Z]").to_numpy(), characters),
    }
