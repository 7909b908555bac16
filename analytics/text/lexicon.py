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

# These three are VADER's. A negation multiplies the valence of each of the next few tokens by the factor.
_NEGATION_FACTOR = -0.74
_NEGATION_REACH = 3
_NORMALISATION_ALPHA = 15


class Lexicon:
    """Categories of words, in the manner of LIWC: the built-in ones, and any that a user supplies.

    Args:
        own: The words in each of a user's categories, in which a final star stands for any ending.

    Attributes:
        own: The user's categories.
        names: The names of all the categories. A user's have the prefix `own_`.

    Example:
        >>> lexicon = Lexicon({"nature": ["park*", "tree"]})
        >>> shares = lexicon.compute_shares(Corpus.from_texts(["Save our local parks!"]))
        >>> float(shares[0, lexicon.names.index("own_nature")])
        0.25
    """

    def __init__(self, own: Categories | None = None) -> None:
        self.own = {name: list(words) for name, words in (own or {}).items()}
        categories = _load_built_in_categories() | {f"own_{name}": words for name, words in self.own.items()}
        self.names = list(categories)
        self._categories_by_word: dict[str, set[int]] = defaultdict(set)
        self._categories_by_prefix: dict[str, set[int]] = defaultdict(set)
        for category, words in enumerate(categories.values()):
            for word in words:
                if word.endswith("*"):
                    self._categories_by_prefix[word.rstrip("*")].add(category)
                else:
                    self._categories_by_word[word].add(category)
        self._max_prefix_length = max(map(len, self._categories_by_prefix))
        # Most words match no prefix, which their first three letters are enough to show.
        self._prefix_starts = {prefix[:3] for prefix in self._categories_by_prefix}

    def compute_shares(self, corpus: Corpus) -> Floats:
        """Compute how many of each text's tokens are in each category, over its number of words.

        Args:
            corpus: The texts.

        Returns:
            A matrix of texts by categories, with its columns in the order of `names`.
        """
        counts = (corpus.count_terms() @ self._build_membership_matrix(corpus.vocabulary)).toarray()
        word_counts = corpus.sum_per_text(corpus.map_vocabulary(is_word))
        return counts / np.maximum(word_counts, 1, dtype=np.float32)[:, None]

    def _build_membership_matrix(self, vocabulary: list[str]) -> csr_array:
        """Return the matrix of tokens by categories that has 1 where the token is in the category."""
        rows = [list(self._find_categories(token)) for token in vocabulary]
        columns = np.fromiter((category for row in rows for category in row), np.int32)
        offsets = np.r_[0, np.cumsum([len(row) for row in rows], dtype=np.int64)]
        return csr_array((np.ones(len(columns), np.float32), columns, offsets), shape=(len(rows), len(self.names)))

    def _find_categories(self, word: str) -> Iterable[int]:
        exact_matches = self._categories_by_word.get(word, ())
        starts = self._prefix_starts
        if not (word[:3] in starts or word[:2] in starts or word[:1] in starts):
            return exact_matches
        categories = set(exact_matches)
        for length in range(1, min(len(word), self._max_prefix_length) + 1):
            categories.update(self._categories_by_prefix.get(word[:length], ()))
        return categories


def score_sentiment(corpus: Corpus) -> Floats:
    """Score each text's sentiment from -1 to 1.

        score = s / sqrt(s^2 + 15), where s is the sum of the valences, each times -0.74 if it is negated

    This is the lexicon, negation rule and normalisation of Hutto and Gilbert (2014), "VADER: A Parsimonious Rule-based
    Model for Sentiment Analysis of Social Media Text", without its rules for emphasis and contrast.

    Args:
        corpus: The texts.

    Example:
        >>> score_sentiment(Corpus.from_texts(["good", "not good", "a table"])).round(2).tolist()
        [0.44, -0.34, 0.0]
    """
    valences = look_up_valences(corpus)[corpus.ids] * np.where(find_negated(corpus), _NEGATION_FACTOR, 1)
    totals = np.bincount(corpus.owners, valences, corpus.size)
    return totals / np.sqrt(totals**2 + _NORMALISATION_ALPHA)


def look_up_valences(corpus: Corpus) -> Floats:
    """Return the valence of each token in the vocabulary, or 0 if it has none. A hashtag counts as its word.

    Args:
        corpus: The texts.
    """
    valences = load_valences()
    return corpus.map_vocabulary(lambda token: valences.get(token.lstrip("#"), 0), np.float64)


def find_negated(corpus: Corpus) -> Floats:
    """Return, for each element of `corpus.ids`, whether a negation comes shortly before it in the same text.

    Args:
        corpus: The texts.
    """
    is_negation = corpus.map_vocabulary(lambda token: token in word_lists.NEGATIONS)[corpus.ids]
    is_negated = np.zeros(len(corpus.ids), bool)
    for distance in range(1, _NEGATION_REACH + 1):
        in_same_text = corpus.owners[distance:] == corpus.owners[:-distance]
        is_negated[distance:] |= is_negation[:-distance] & in_same_text
    return is_negated


@cache
def load_valences() -> dict[str, float]:
    """Load VADER's valence of each word, from -4 to 4. An emoji gets the sum for the words of its description."""
    word_rows = _read_package_table("vaderSentiment", "vader_lexicon.txt")
    emoji_rows = _read_package_table("vaderSentiment", "emoji_utf8_lexicon.txt")
    words = {word.lower(): float(valence) for word, valence, *_ in word_rows}
    emoji = {
        symbol: sum(words.get(word, 0) for word in description.split())
        for symbol, description in emoji_rows
        if len(symbol) == 1 and not symbol.isascii()
    }
    return {token: valence for token, valence in (emoji | words).items() if valence}


@cache
def load_english_words() -> frozenset[str]:
    """Load a rough English vocabulary: VADER's words, Empath's words, and the stop words."""
    empath_words = {word for row in _read_package_table("empath", "data/categories.tsv") for word in row}
    return frozenset(load_valences()) | word_lists.STOP_WORDS | empath_words


@cache
def _load_built_in_categories() -> dict[str, list[str]]:
    empath = {name: words for name, *words in _read_package_table("empath", "data/categories.tsv")}
    from_vader = {
        "positive": [word for word, valence in load_valences().items() if valence > 0],
        "negative": [word for word, valence in load_valences().items() if valence < 0],
    }
    from_our_lists = {name: words.split() for name, words in word_lists.CATEGORIES.items()}
    from_empath = {name: empath[name] for name in word_lists.EMOTIONS + word_lists.CONCERNS}
    return from_vader | from_our_lists | from_empath


def _read_package_table(package: str, file: str) -> list[list[str]]:
    """Read a package's tab-separated file without importing the package, since Empath's code can call a remote host."""
    spec = find_spec(package)
    assert spec and spec.origin
    text = (Path(spec.origin).parent / file).read_text(encoding="utf-8")
    return [line.split("\t") for line in text.splitlines() if "\t" in line]
