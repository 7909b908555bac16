"""The wording of petitions, and the issues (LDA topics) that are learned from it."""

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Ints
from groundswell.analytics.text.tokens import Corpus
from groundswell.analytics.text.topics import Topics, learn_topics
from groundswell.analytics.text.weighting import compute_idf

_TERMS_PER_PETITION = 20
_MAX_TEXT_CHARACTERS = 5000
_SCHEME_AND_HOST = r"(?i)^(https?://)?[^/]*"
_NON_LETTERS = r"[\W\d_]+"


def extract_titles(petitions: pl.DataFrame) -> pl.Series:
    """Return each petition's title, which is never null.

    A petition with neither title nor text gets the words in its address's path, which often spell out the title.

    Args:
        petitions: A table with `title`, `text` and `url`.
    """
    path_words = pl.col("url").str.replace(_SCHEME_AND_HOST, "").str.replace_all(_NON_LETTERS, " ")
    title_from_url = pl.when(pl.col("text").is_null()).then(path_words)
    return petitions.select(pl.coalesce("title", title_from_url, pl.lit(""))).to_series()


def join_wording(petitions: pl.DataFrame) -> pl.Series:
    """Join each petition's tags, its title and the start of its text into one string.

    Args:
        petitions: A table with `tags`, `title`, `text` and `url`.
    """
    tags = pl.col("tags").list.join(". ")
    title = pl.lit(extract_titles(petitions))
    text = pl.col("text").str.head(_MAX_TEXT_CHARACTERS)
    return petitions.select(pl.concat_str(tags, title, text, separator="\n", ignore_nulls=True)).to_series()


def learn_issues(stems: Corpus, rows: Ints, count: int, seed: int) -> Topics:
    """Learn issues by LDA over each petition's terms of highest TF-IDF, after Hsieh, Li and Tripathi.

    Args:
        stems: The stemmed wording of all petitions.
        rows: The petitions to learn from.
        count: The number of issues. It is lowered to half the number of petitions, but not to under two.
        seed: The seed of LDA's sampler.
    """
    issue_count = min(count, max(len(rows) // 2, 2))
    return learn_topics(_keep_top_terms(stems.take(rows)), issue_count, seed)


def _keep_top_terms(texts: Corpus) -> Corpus:
    """Reduce each text to its terms of highest TF-IDF, each once."""
    counts = texts.count_terms()
    counts.sum_duplicates()
    entries = counts.tocoo()
    min_document_frequency = min(3, texts.size // 10)
    idf = compute_idf(counts, min_document_frequency)
    top_terms = (
        pl.DataFrame({"row": entries.row, "term": entries.col, "tf_idf": entries.data * idf[entries.col]})
        .filter(pl.col("tf_idf") > 0)
        .sort("row", "tf_idf", "term", descending=[False, True, False])
        .group_by("row", maintain_order=True)
        .head(_TERMS_PER_PETITION)
    )
    offsets = np.searchsorted(top_terms["row"].to_numpy(), np.arange(texts.size + 1))
    return Corpus(offsets, top_terms["term"].to_numpy(), texts.vocabulary)
