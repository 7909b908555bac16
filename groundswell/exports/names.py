"""Recognising the words that name an account, as they turn up in terms, hashtags and titles."""

import re

import polars as pl

from groundswell.analytics.text.lexicon import load_english_words
from groundswell.analytics.text.tokens import UNSPACED_SCRIPTS, URL, stem_tokens
from groundswell.analytics.text.word_lists import STOP_WORDS
from groundswell.graph.dataset import Dataset, among

# Letters with their marks. Scripts without spaces give a whole name as one run.
_LETTERS = r"[\p{L}\p{M}]+"
_UNSPACED = f"[{UNSPACED_SCRIPTS}]"
_SHORTEST_ASCII_NAME = 3
# In bytes. A shorter name would be found inside unrelated words.
_SHORTEST_INNER_NAME = 8
_SHORTEST_COMPOUNDED_NAME = 4
_FEWEST_ORDINARY_USES = 3
# A hashtag that so many authors use is the subject of the collection, even if some have put it in their name.
_SUBJECT_SHARE = 0.2
_FEWEST_SUBJECT_AUTHORS = 50


class AccountNames:
    """The handles of a dataset's accounts, and the words in their display names.

    A word of a name doesn't count if it is an English word that posts mostly write in lower case, such as `data`.

    Args:
        dataset: The data.
    """

    def __init__(self, dataset: Dataset) -> None:
        users = dataset.users
        handles = pl.concat([users["handle"], users["handles"].explode()]).drop_nulls().unique()
        # On Bluesky and Mastodon, the server's name follows the account's own.
        own_parts = handles.str.extract(r"^([\w-]+)[.@]").drop_nulls()
        handles = pl.concat([handles, own_parts])
        handles = pl.concat([handles, handles.str.replace_all("[_-]", "")])
        names = users["name"].drop_nulls().str.normalize("NFKC").str.to_lowercase().str.replace_all(r"#\w+", " ")
        name_words = names.unique().str.extract_all(_LETTERS)
        words = name_words.explode().drop_nulls().unique()
        harmless = _find_harmless_words(dataset, pl.concat([words, handles])).implode()

        is_telling = (words.str.len_bytes() >= _SHORTEST_ASCII_NAME) & ~words.is_in(harmless)
        words = words.filter(is_telling)
        words = pl.concat([words, _list_pairs_of_characters(words), _remove_accents(words)])
        is_personal = name_words.list.eval(~pl.element().is_in(harmless)).list.any()
        whole_names = _list_joined_names(name_words.filter(is_personal))
        inner = pl.concat(
            [whole_names, words.filter(words.str.contains(_UNSPACED)), handles.filter(~handles.is_in(harmless))]
        )
        self._words = set(pl.concat([handles, words, whole_names]).to_list())
        self._stems = set(filter(None, stem_tokens(words.to_list())))
        self._english = load_english_words()
        self._harmless = set(harmless.explode().to_list()) | self._english
        self._inner = set(inner.filter(inner.str.len_bytes() >= _SHORTEST_INNER_NAME).to_list())
        self._inner_starts = {name.encode()[:_SHORTEST_INNER_NAME] for name in self._inner}

    def select(self, words: list[str]) -> set[str]:
        """Return those of some lower-case words that are, or that hold, an account's handle or name."""
        return {
            word
            for word, stem in zip(words, stem_tokens(words), strict=True)
            if word in self._words
            or self._holds_name(word)
            or (word not in self._harmless and (stem in self._stems or self._is_compound(word)))
        }

    def _is_compound(self, word: str) -> bool:
        """Say whether a word is a name with digits, underscores or one English word, as in `thankszelda_2024`."""
        for piece in re.split(r"[\d_]+", word):
            cuts = [(piece[:place], piece[place:]) for place in range(len(piece))]
            for name, rest in [*cuts, *map(reversed, cuts)]:
                is_name = len(name) >= _SHORTEST_COMPOUNDED_NAME and name in self._words and name not in self._harmless
                if is_name and (not rest or (len(rest) > 1 and rest in self._english and piece not in self._harmless)):
                    return True
        return False

    def _holds_name(self, word: str) -> bool:
        for start in range(len(word)):
            rest = word[start:]
            if rest.encode()[:_SHORTEST_INNER_NAME] in self._inner_starts and any(
                rest[:length] in self._inner for length in range(1, len(rest) + 1)
            ):
                return True
        return False


def _find_harmless_words(dataset: Dataset, candidates: pl.Series) -> pl.Series:
    """Return the stop words, the collection's subjects, and the candidates that are ordinary words."""
    english = candidates.filter(candidates.is_in(list(load_english_words())))
    texts = pl.concat([dataset.tweets["text"], dataset.petitions["text"], dataset.petitions["title"]]).drop_nulls()
    written = texts.str.replace_all(rf"{URL}|[@#]\w+", " ").str.extract_all(_LETTERS).explode()
    uses = written.alias("written").value_counts().with_columns(word=pl.col("written").str.to_lowercase())
    in_lower_case = pl.col("count").filter(pl.col("written") == pl.col("word")).sum()
    counts = uses.filter(among("word", english)).group_by("word").agg(pl.col("count").sum(), small=in_lower_case)
    ordinary = counts.filter(pl.col("small") >= _FEWEST_ORDINARY_USES, 2 * pl.col("small") >= pl.col("count"))["word"]

    tags = dataset.tags.select(post="source", word="target").join(dataset.posts, left_on="post", right_on="target")
    fewest = max(_FEWEST_SUBJECT_AUTHORS, _SUBJECT_SHARE * tags["source"].n_unique())
    subjects = tags.group_by("word").agg(pl.col("source").n_unique()).filter(pl.col("source") >= fewest)["word"]
    return pl.concat([ordinary, subjects, pl.Series(sorted(STOP_WORDS))])


def _list_joined_names(name_words: pl.Series) -> pl.Series:
    """Return names as a hashtag would have them: all their words, or the first two, or the first and the last."""
    several = name_words.filter(name_words.list.len() > 1)
    first_and_last = several.list.first() + several.list.last()
    joined = pl.concat([several.list.join(""), several.list.head(2).list.join(""), first_and_last])
    return pl.concat([joined, _remove_accents(joined)])


def _list_pairs_of_characters(words: pl.Series) -> pl.Series:
    """Return the terms that the tokeniser can make of names in scripts without spaces."""
    unspaced = words.filter(words.str.contains(_UNSPACED))
    return pl.Series([word[start : start + 2] for word in unspaced for start in range(len(word) - 1)], dtype=pl.String)


def _remove_accents(words: pl.Series) -> pl.Series:
    return words.str.normalize("NFD").str.replace_all(r"[\u0300-\u036f]", "")
