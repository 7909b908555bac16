"""Tokenising texts into a corpus of numbered tokens, so that work on a token is done once however often it occurs."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array
lazy from Stemmer import Stemmer

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.text.word_lists import STOP_WORDS

# These patterns are in the syntax of polars, which is that of Rust's regex crate.
URL = r"https?://\S+"
HASHTAG = r"#\w+"
_HANDLE_OR_HASHTAG = r"[@#]\w+"
# Chinese, Japanese and Thai are written without spaces, so their letters are taken two at a time.
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_UNSPACED_PAIR = rf"[{UNSPACED_SCRIPTS}]{{1,2}}"
# `--` subtracts from a class. U+FE0F follows many emoji, and would otherwise count as a letter.
_WORD = rf"[\w--[{UNSPACED_SCRIPTS}\uFE0F]]+(?:'[a-z]+)?"
_EMOJI = r"\p{Extended_Pictographic}"
_EMOTICON = r"[:;]-?(?:[()]|[dp]\b)"
_MARK = r"[?!]"
_TOKEN = "|".join([URL, _HANDLE_OR_HASHTAG, _UNSPACED_PAIR, _WORD, _EMOJI, _EMOTICON, _MARK])

_MIN_CONTENT_WORD_LENGTH = 3
# Saved models hold hashed bigrams, so these must not change.
_FIRST_TOKEN_MULTIPLIER = 0x3B9ACA07
_SECOND_TOKEN_MULTIPLIER = 0x9E3779B
_BIGRAM_HASH_MASK = (1 << 47) - 1


@dataclass(frozen=True)
class Corpus:
    """Tokenised texts. The tokens of text d are `ids[offsets[d]:offsets[d + 1]]`.

    Attributes:
        offsets: Where each text starts in `ids`, followed by the number of tokens.
        ids: The tokens of all the texts, end to end, as positions in `vocabulary`.
        vocabulary: The distinct tokens. They are sorted, apart from any that `topics.add_bigrams` appended.

    Example:
        >>> corpus = Corpus.from_texts(["Save the parks! #Parks", None])
        >>> [corpus.vocabulary[token] for token in corpus.ids]
        ['save', 'the', 'parks', '!', '#parks']
        >>> corpus.lengths.tolist()
        [5, 0]
        >>> corpus.stems.vocabulary
        ['park', 'save']
    """

    offsets: Ints
    ids: Ints
    vocabulary: list[str]

    @classmethod
    def from_texts(cls, texts: pl.Series | Iterable[str | None]) -> Self:
        """Split texts into lower-cased words, hashtags, handles, links, emoji, emoticons, and the marks ? and !.

        Args:
            texts: The texts. A null counts as an empty text.
        """
        token_lists = (
            pl.Series(texts, dtype=pl.String)
            .fill_null("")
            .str.to_lowercase()
            .str.replace_all("’", "'", literal=True)
            .str.extract_all(_TOKEN)
        )
        return cls.from_tokens(token_lists)

    @classmethod
    def from_tokens(cls, token_lists: pl.Series) -> Self:
        """Build a corpus from texts that are already split.

        Args:
            token_lists: A list of tokens for each text. A null counts as an empty list.
        """
        lengths = token_lists.list.len().fill_null(0).to_numpy()
        tokens = token_lists.explode().drop_nulls().cast(pl.String)
        vocabulary = tokens.unique().sort()
        ids = tokens.cast(pl.Enum(vocabulary)).to_physical().to_numpy().astype(np.int32)
        offsets = np.r_[0, np.cumsum(lengths, dtype=np.int64)]
        return cls(offsets, ids, vocabulary.to_list())

    @property
    def size(self) -> int:
        """The number of texts."""
        return len(self.offsets) - 1

    @cached_property
    def lengths(self) -> Ints:
        """Each text's number of tokens."""
        return np.diff(self.offsets)

    @cached_property
    def owners(self) -> Ints:
        """The text that each element of `ids` is in."""
        return np.repeat(np.arange(self.size, dtype=np.int32), self.lengths)

    @cached_property
    def words(self) -> Corpus:
        """The same texts with only their words: no links, handles, hashtags, emoji or marks."""
        return self.replace_words([token if is_word(token) else None for token in self.vocabulary])

    @cached_property
    def stems(self) -> Corpus:
        """The same texts with only the stems of their content words."""
        return self.replace_words(stem_tokens(self.vocabulary))

    @cached_property
    def hashes(self) -> Ints:
        """A hash of each token in the vocabulary, which is the same in any corpus and any release."""
        return self.map_vocabulary(lambda token: zlib.crc32(token.encode()), np.uint32).astype(np.int64)

    def map_vocabulary(self, function: Callable[[str], Any], dtype: Any = bool) -> Ints:
        """Return an array of a function's result for each token in the vocabulary.

        Args:
            function: A function of a token.
            dtype: The type of its result.
        """
        return np.fromiter(map(function, self.vocabulary), dtype, len(self.vocabulary))

    def sum_per_text(self, token_values: Floats) -> Floats:
        """Sum the values of each text's tokens.

        Args:
            token_values: One value for each token in the vocabulary.
        """
        return np.bincount(self.owners, token_values[self.ids], self.size)

    def count_prefixed(self, prefix: str) -> Floats:
        """Count the tokens in each text that start with a prefix.

        Args:
            prefix: The prefix, such as "#".
        """
        return self.sum_per_text(self.map_vocabulary(lambda token: token.startswith(prefix)))

    def count_terms(self) -> csr_array:
        """Return the matrix of counts, texts by vocabulary.

        A repeated token is stored as several entries of 1. Call `sum_duplicates` before reading `data` or `indices`.
        """
        ones = np.ones(len(self.ids), np.float32)
        return csr_array((ones, self.ids.copy(), self.offsets.copy()), shape=(self.size, len(self.vocabulary)))

    def take(self, texts: Ints) -> Corpus:
        """Return a corpus of some of the texts, with the same vocabulary.

        Args:
            texts: The numbers of the texts, in the order wanted.
        """
        lengths = self.lengths[texts]
        offsets = np.r_[0, np.cumsum(lengths)]
        shifts = self.offsets[texts] - offsets[:-1]
        old_positions = np.arange(offsets[-1]) + np.repeat(shifts, lengths)
        return Corpus(offsets, self.ids[old_positions], self.vocabulary)

    def replace_words(self, replacements: Sequence[str | None]) -> Corpus:
        """Return the same texts with each token replaced or removed.

        Args:
            replacements: For each token in the vocabulary, its replacement, or None to remove it.
        """
        vocabulary = sorted({token for token in replacements if token})
        id_by_token = {token: number for number, token in enumerate(vocabulary)}
        new_ids = np.fromiter((id_by_token.get(token or "", -1) for token in replacements), np.int32, len(replacements))
        ids = new_ids[self.ids]
        is_kept = ids >= 0
        kept_before = np.r_[0, np.cumsum(is_kept)]
        return Corpus(kept_before[self.offsets], ids[is_kept], vocabulary)

    def compact(self) -> Corpus:
        """Return the same texts, with only the tokens that they use in the vocabulary."""
        used, ids = np.unique(self.ids, return_inverse=True)
        return Corpus(self.offsets, ids.astype(np.int32), [self.vocabulary[token] for token in used.tolist()])

    def list_bigrams(self) -> tuple[Ints, Ints, Ints]:
        """Return the text, the first token and the second token of every pair of adjacent tokens."""
        in_same_text = self.owners[1:] == self.owners[:-1]
        return self.owners[1:][in_same_text], self.ids[:-1][in_same_text], self.ids[1:][in_same_text]

    def hash_bigrams(self) -> tuple[Ints, Ints]:
        """Return the text and a hash of every pair of adjacent tokens."""
        owners, first, second = self.list_bigrams()
        hashes = self.hashes[first] * _FIRST_TOKEN_MULTIPLIER + self.hashes[second] * _SECOND_TOKEN_MULTIPLIER + 1
        return owners, hashes & _BIGRAM_HASH_MASK


def is_word(token: str) -> bool:
    """Return whether a token is a word or a number, and not a link, handle, hashtag, emoji or mark.

    Args:
        token: A token of a corpus.
    """
    return token[0].isalnum() and "://" not in token


def is_content(token: str) -> bool:
    """Return whether a token is a content word: not a number, a stop word, or a very short ASCII word.

    Args:
        token: A token of a corpus.
    """
    return (
        token[0].isalpha()
        and "://" not in token
        and token not in STOP_WORDS
        and (len(token) >= _MIN_CONTENT_WORD_LENGTH or not token.isascii())
    )


def stem_tokens(tokens: list[str]) -> list[str | None]:
    """Return the English Snowball stem of each content word, and None for every other token.

    Args:
        tokens: Tokens of a corpus.

    Example:
        >>> stem_tokens(["voting", "the", "#vote"])
        ['vote', None, None]
    """
    cache_size = 0  # a vocabulary has no repeats
    stem = Stemmer("english", cache_size).stemWord
    return [stem(token) if is_content(token) else None for token in tokens]


def find_usual_spellings(corpus: Corpus) -> dict[str, str]:
    """Map each stem to the word that it most often stands for, so that people can be shown words.

    Args:
        corpus: The texts before stemming.
    """
    counts = np.bincount(corpus.ids, minlength=len(corpus.vocabulary))
    stems = stem_tokens(corpus.vocabulary)
    spellings = {}
    # More frequent words come later, and overwrite the others.
    for token in np.argsort(counts, kind="stable"):
        stem = stems[token]
        if stem:
            spellings[stem] = corpus.vocabulary[token]
    return spellings
