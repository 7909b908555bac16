"""Word categories and sentiment, from VADER's and Empath's word lists, our own, and a user's."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from groundswell.analytics.compiled import Floats
from groundswell.analytics.text import word_lists
from groundswell.analytics.text.tokens import Corpus, is_word

Categories = Mapping[str, Iterable[str]]
# VADER's constants: what a negation does to a word within three after it, and how sums are squashed.
_NEGATED, _NEGATION_REACH, _SQUASH = -0.74, 3, 15


class Lexicon:
    def __init__(self, own: Categories | None = None) -> None:
        """`own` holds a user's categories, in which a star stands for any ending."""
        self.own = {name: list(words) for name, words in (own or {}).items()}
        categories = _built_in() | {f"own_{name}": words for name, words in self.own.items()}
        self.names = list(categories)
        self._whole: dict[str, set[int]] = defaultdict(set)
        self._beginnings: dict[str, set[int]] = defaultdict(set)
        for number, words in enumerate(categories.values()):
            for word in words:
                (self._beginnings if word.endswith("*") else self._whole)[word.rstrip("*")].add(number)
        self._longest = max(map(len, self._beginnings))
        self._openings = {beginning[:3] for beginning in self._beginnings}

    def _categories(self, word: str) -> Iterable[int]:
        found = self._whole.get(word, ())
        if word[:3] in self._openings or word[:2] in self._openings or word[:1] in self._openings:
            return set(found).union(
                *(self._beginnings.get(word[:length], ()) for length in range(1, min(len(word), self._longest) + 1))
            )
        return found

    def compute_shares(self, corpus: Corpus) -> Floats:
        """Texts by categories: the share of each text's words that are in each."""
        found = [list(self._categories(word)) for word in corpus.vocabulary]
        members = np.fromiter((number for numbers in found for number in numbers), np.int32)
        offsets = np.r_[0, np.cumsum([len(numbers) for numbers in found], dtype=np.int64)]
        membership = csr_array(
            (np.ones(len(members), np.float32), members, offsets), shape=(len(found), len(self.names))
        )
        return (corpus.count_terms() @ membership).toarray() / np.maximum(
            corpus.sum_per_text(corpus.map_vocabulary(is_word)), 1, dtype=np.float32
        )[:, None]


def look_up_valences(corpus: Corpus) -> Floats:
    """From -4 to 4 for each word of the vocabulary; a hashtag counts as its word."""
    known = load_valences()
    return corpus.map_vocabulary(lambda word: known.get(word.lstrip("#"), 0), np.float64)


def find_negated(corpus: Corpus) -> Floats:
    """For each word in each text, whether a negation comes shortly before it."""
    negates, found = (
        corpus.map_vocabulary(word_lists.NEGATIONS.__contains__)[corpus.ids],
        np.zeros(len(corpus.ids), bool),
    )
    for step in range(1, _NEGATION_REACH + 1):
        found[step:] |= negates[:-step] & (corpus.owners[step:] == corpus.owners[:-step])
    return found


def score_sentiment(corpus: Corpus) -> Floats:
    """From -1 to 1 for each text."""
    total = np.bincount(
        corpus.owners, look_up_valences(corpus)[corpus.ids] * np.where(find_negated(corpus), _NEGATED, 1), corpus.size
    )
    return total / np.sqrt(total**2 + _SQUASH)


def _rows(package: str, file: str) -> list[list[str]]:
    """A table that comes with a package. The package is never imported: Empath's code can call a remote host."""
    found = find_spec(package)
    assert found and found.origin
    return [
        line.split("\t")
        for line in (Path(found.origin).parent / file).read_text(encoding="utf-8").splitlines()
        if "\t" in line
    ]


@cache
def load_valences() -> dict[str, float]:
    words = {row[0].lower(): float(row[1]) for row in _rows("vaderSentiment", "vader_lexicon.txt")}
    emoji = {
        sign: sum(words.get(word, 0) for word in name.split())
        for sign, name in _rows("vaderSentiment", "emoji_utf8_lexicon.txt")
        if len(sign) == 1 and not sign.isascii()
    }
    return {word: value for word, value in (emoji | words).items() if value}


@cache
def load_english_words() -> frozenset[str]:
    """A rough English vocabulary: every word in the lists."""
    return (
        frozenset(load_valences())
        | word_lists.STOP_WORDS
        | {word for row in _rows("empath", "data/categories.tsv") for word in row}
    )


@cache
def _built_in() -> dict[str, list[str]]:
    empath = {row[0]: row[1:] for row in _rows("empath", "data/categories.tsv")}
    return (
        {
            "positive": [word for word, value in load_valences().items() if value > 0],
            "negative": [word for word, value in load_valences().items() if value < 0],
        }
        | {name: words.split() for name, words in word_lists.CATEGORIES.items()}
        | {name: empath[name] for name in word_lists.EMOTIONS + word_lists.CONCERNS}
    )
