"""The form of a text, whatever it is about."""

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, safe_divide
from groundswell.analytics.text.lexicon import load_english_words
from groundswell.analytics.text.tokens import Corpus, is_word
from groundswell.analytics.text.word_lists import STOP_WORDS

_LONG_WORD = 7


def compute_style_features(texts: pl.Series, corpus: Corpus) -> dict[str, Floats]:
    texts, is_a_word, english = texts.fill_null(""), corpus.map_vocabulary(is_word), load_english_words()
    words, characters = corpus.sum_per_text(is_a_word), texts.str.len_chars().to_numpy()

    def share(flags: Floats) -> Floats:
        return safe_divide(corpus.sum_per_text(flags & is_a_word), words)

    return {
        "characters": characters,
        "words": words,
        "lines": texts.str.count_matches("\n", literal=True).to_numpy() + 1,
        "long_words": share(corpus.map_vocabulary(len, np.int32) >= _LONG_WORD),
        "words_per_sentence": words / (texts.str.count_matches(r"[.!?]\s+[A-Za-z]").to_numpy() + 1),
        "stop_words": share(corpus.map_vocabulary(STOP_WORDS.__contains__)),
        "non_english_words": share(
            corpus.map_vocabulary(lambda word: word not in english and word.removesuffix("s") not in english)
        ),
        "questions": corpus.sum_per_text(corpus.map_vocabulary("?".__eq__)),
        "exclamations": corpus.sum_per_text(corpus.map_vocabulary("!".__eq__)),
        "emoji": corpus.sum_per_text(
            corpus.map_vocabulary(lambda word: len(word) == 1 and not word.isascii() and not word.isalnum())
        ),
        "capitals": safe_divide(texts.str.count_matches("[A-Z]").to_numpy(), characters),
    }
