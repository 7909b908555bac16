"""The issues that petitions are about."""

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Ints
from groundswell.analytics.text.tokens import Corpus
from groundswell.analytics.text.topics import Topics, learn_topics
from groundswell.analytics.text.weighting import compute_idf

_TERMS_EACH = 20
_LONGEST = 5000


def extract_titles(petitions: pl.DataFrame) -> pl.Series:
    """A petition known only by its address often has its title there."""
    slug = pl.col("url").str.replace(r"(?i)^(https?://)?[^/]*", "").str.replace_all(r"[\W\d_]+", " ")
    return petitions.select(pl.coalesce("title", pl.when(pl.col("text").is_null()).then(slug), pl.lit(""))).to_series()


def join_wording(petitions: pl.DataFrame) -> pl.Series:
    """Tags, title and text together."""
    parts = (pl.col("tags").list.join(". "), pl.lit(extract_titles(petitions)), pl.col("text").str.head(_LONGEST))
    return petitions.select(pl.concat_str(parts, separator="\n", ignore_nulls=True)).to_series()


def learn_issues(stems: Corpus, rows: Ints, count: int, seed: int) -> Topics:
    """LDA over each petition's terms of highest TF-IDF."""
    counts = stems.take(rows).count_terms()
    counts.sum_duplicates()
    entries = counts.tocoo()
    scored = pl.DataFrame(
        {
            "row": entries.row,
            "term": entries.col,
            "score": entries.data * compute_idf(counts, min(3, len(rows) // 10))[entries.col],
        }
    )
    best = (
        scored.filter(pl.col("score") > 0)
        .sort("row", "score", "term", descending=[False, True, False])
        .group_by("row", maintain_order=True)
        .head(_TERMS_EACH)
    )
    offsets = np.searchsorted(best["row"].to_numpy(), np.arange(len(rows) + 1))
    return learn_topics(
        Corpus(offsets, best["term"].to_numpy(), stems.vocabulary), min(count, max(len(rows) // 2, 2)), seed
    )
