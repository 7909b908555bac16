"""Texts as runs of numbered words. Work on words is then done once for each distinct word."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.text.word_lists import STOP_WORDS

URL = r"https?://\S+"
HASHTAG = r"#\w+"
# Chinese, Japanese and Thai are written without spaces, so their letters are taken two at a time.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_TOKEN = (
    rf"{URL}|[@#]\w+|[{_UNSPACED}]{{1,2}}|[\w--[{_UNSPACED}\uFE0F]]+(?:'[a-z]+)?|\p{{Extended_Pictographic}}|"
    r"[:;]-?(?:[()]|[dp]\b)|[?!]"
)
_SHORTEST_CONTENT_WORD = 3


@dataclass(frozen=True)
class Corpus:
    """Text d's words are `ids[offsets[d]:offsets[d + 1]]`, as places in the sorted `vocabulary`."""

    offsets: Ints
    ids: Ints
    vocabulary: list[str]

    @classmethod
    def from_texts(cls, texts: pl.Series | Iterable[str | None]) -> "Corpus":
        """Lower-cased words, hashtags, handles, links, emoji, and the marks ? and !."""
        lists = (
            pl.Series(texts, dtype=pl.String)
            .fill_null("")
            .str.to_lowercase()
            .str.replace_all("’", "'", literal=True)
            .str.extract_all(_TOKEN)
        )
        return cls.from_tokens(lists)

    @classmethod
    def from_tokens(cls, lists: pl.Series) -> "Corpus":
        lengths = lists.list.len().fill_null(0).to_numpy()
        words = lists.explode().drop_nulls().cast(pl.String)
        vocabulary = words.unique().sort()
        ids = words.cast(pl.Enum(vocabulary)).to_physical().to_numpy().astype(np.int32)
        return cls(np.r_[0, np.cumsum(lengths, dtype=np.int64)], ids, vocabulary.to_list())

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def owners(self) -> Ints:
        """The text that each entry of `ids` is in."""
        return np.repeat(np.arange(self.size, dtype=np.int32), self.lengths)

    def map_vocabulary(self, function: Callable[[str], Any], dtype: Any = bool) -> Ints:
        return np.fromiter(map(function, self.vocabulary), dtype, len(self.vocabulary))

    def sum_per_text(self, word_values: Floats) -> Floats:
        """For each text, the sum of a value that each word has."""
        return np.bincount(self.owners, word_values[self.ids], self.size)

    def count_prefixed(self, sign: str) -> Floats:
        """For each text, how many of its words start so."""
        return self.sum_per_text(self.map_vocabulary(lambda word: word.startswith(sign)))

    def count_terms(self) -> csr_array:
        """Texts by words. A repeated word has an entry for each time."""
        return csr_array(
            (np.ones(len(self.ids), np.float32), self.ids.copy(), self.offsets.copy()),
            shape=(self.size, len(self.vocabulary)),
        )

    def take(self, texts: Ints) -> "Corpus":
        lengths = self.lengths[texts]
        offsets = np.r_[0, np.cumsum(lengths)]
        return Corpus(
            offsets,
            self.ids[np.arange(offsets[-1]) + np.repeat(self.offsets[texts] - offsets[:-1], lengths)],
            self.vocabulary,
        )

    def replace_words(self, spellings: list[str | None]) -> "Corpus":
        """The texts with each word in its new spelling; None leaves a word out."""
        vocabulary = sorted({spelling for spelling in spellings if spelling})
        places = {word: place for place, word in enumerate(vocabulary)}
        ids = np.fromiter((places.get(spelling or "", -1) for spelling in spellings), np.int32, len(spellings))[
            self.ids
        ]
        return Corpus(np.r_[0, np.cumsum(ids >= 0)][self.offsets], ids[ids >= 0], vocabulary)

    def compact(self) -> "Corpus":
        """The same texts, with only the words that they use in the vocabulary."""
        used, ids = np.unique(self.ids, return_inverse=True)
        return Corpus(self.offsets, ids.astype(np.int32), [self.vocabulary[word] for word in used.tolist()])

    @cached_property
    def words(self) -> "Corpus":
        """Only what is spelled with letters or digits: no links, handles, hashtags or marks."""
        return self.replace_words([word if is_word(word) else None for word in self.vocabulary])

    @cached_property
    def stems(self) -> "Corpus":
        """The stems of the content words."""
        return self.replace_words(stem_tokens(self.vocabulary))

    @cached_property
    def hashes(self) -> Ints:
        """A number for each word that is the same in any corpus and any release."""
        return self.map_vocabulary(lambda word: zlib.crc32(word.encode()), np.uint32).astype(np.int64)

    def list_bigrams(self) -> tuple[Ints, Ints, Ints]:
        """The text, first word and second word of every pair of neighbouring words."""
        inside = self.owners[1:] == self.owners[:-1]
        return self.owners[1:][inside], self.ids[:-1][inside], self.ids[1:][inside]

    def hash_bigrams(self) -> tuple[Ints, Ints]:
        owners, first, second = self.list_bigrams()
        return owners, (self.hashes[first] * 0x3B9ACA07 + self.hashes[second] * 0x9E3779B + 1) & 0x7FFFFFFFFFFF


def is_word(token: str) -> bool:
    return token[0].isalnum() and "://" not in token


def is_content(token: str) -> bool:
    return (
        token[0].isalpha()
        and "://" not in token
        and token not in STOP_WORDS
        and (len(token) >= _SHORTEST_CONTENT_WORD or not token.isascii())
    )


def stem_tokens(tokens: list[str]) -> list[str | None]:
    """Each content word's English stem, and None for other tokens."""
    from Stemmer import Stemmer

    stem = Stemmer("english", 0).stemWord
    return [stem(token) if is_content(token) else None for token in tokens]


def find_usual_spellings(corpus: Corpus) -> dict[str, str]:
    """For each stem, the word that it most often stands for."""
    uses, stems = np.bincount(corpus.ids, minlength=len(corpus.vocabulary)), stem_tokens(corpus.vocabulary)
    return {stem: corpus.vocabulary[word] for word in np.argsort(uses, kind="stable") if (stem := stems[word])}
