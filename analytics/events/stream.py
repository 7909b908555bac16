"""The timed posts as a stream of terms, cut into bins."""

from datetime import timedelta
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from groundswell.analytics.activity import Activity
from groundswell.analytics.compiled import Ints
from groundswell.analytics.settings import format_duration
from groundswell.analytics.text.tokens import Corpus, is_content
from groundswell.analytics.text.weighting import sum_rows_by_group
from groundswell.analytics.timeline import DAY, HOUR, MINUTE, to_epoch_ms, to_milliseconds
from groundswell.graph.errors import NotEnoughDataError, UsageError
from groundswell.graph.hashtags import fold_hashtag

# Each bin, and the longest busy time that it suits.
_BINS = {MINUTE: 12 * HOUR, 10 * MINUTE: 2 * DAY, HOUR: 21 * DAY, DAY: None}
_FEWEST_PER_BIN = 8
MOST_BINS = 200_000


class Stream:
    """Retweets are left out, so that one tweet's spread is no burst of its words."""

    def __init__(self, activity: Activity) -> None:
        self.activity = activity
        self.posts = (
            activity.posts.filter(pl.col("at") >= activity.start).drop_nulls("text")
            if activity.start
            else activity.posts.clear()
        )
        if self.posts.is_empty():
            raise NotEnoughDataError("Events need posts with text and a time, and there are none.")
        self.times, self.corpus = to_epoch_ms(self.posts["at"]), Corpus.from_texts(self.posts["text"])
        self.terms = self.corpus.replace_words([_term(word) for word in self.corpus.vocabulary])

    @cached_property
    def present(self) -> csr_array:
        """Posts by terms: 1 where the post has the term."""
        counts = self.terms.count_terms()
        counts.sum_duplicates()
        return counts.sign()

    def between(self, start: int, end: int) -> slice:
        return slice(*np.searchsorted(self.times, [start, end]).tolist())

    def bin_width(self, given: timedelta | None) -> int:
        """The given width, else the finest that suits how long the stream is busy and has enough posts in each bin."""
        if given and (self.times[-1] - self.times[0]) // to_milliseconds(given) > MOST_BINS:
            raise UsageError(
                f"--bin {format_duration(given)} cuts this data into over {MOST_BINS:,} bins. Choose a longer one, "
                "or a window with --since."
            )
        for width, longest in _BINS.items():
            counts = np.sort(np.unique(self.times // width, return_counts=True)[1])[::-1]
            busy = np.searchsorted(np.cumsum(counts), 0.95 * len(self.times)) + 1
            fits = longest is None or (
                busy * width <= longest
                and counts[:busy].mean() >= _FEWEST_PER_BIN
                and (self.times[-1] - self.times[0]) // width <= MOST_BINS
            )
            if given or fits:
                break
        return to_milliseconds(given) if given else width

    def voices(self, bins: Ints) -> pl.DataFrame:
        """For each `term` and `bin`, how many `voices` used it: neither one author nor one text counts twice."""
        wording = self.present @ (self.terms.hashes.astype(np.float64) + 1)
        rows = np.flatnonzero(pl.DataFrame({"bin": bins, "wording": wording}).to_struct().is_first_distinct())
        speakers = np.unique(
            bins[rows] * (2 * len(bins) + self.activity.user_count) + self.authors[rows],
            return_index=True,
            return_inverse=True,
        )
        spoken = (sum_rows_by_group(self.present[rows], speakers[2], len(speakers[0]))).sign()
        counts = sum_rows_by_group(spoken, bins[rows][speakers[1]], int(bins.max()) + 1).tocsc().tocoo()
        return pl.DataFrame({"term": counts.col, "bin": counts.row, "voices": counts.data})

    @cached_property
    def authors(self) -> Ints:
        """A post without an author counts as a voice of its own."""
        known = self.posts["user"].cast(pl.Int64).fill_null(-1).to_numpy()
        return np.where(known >= 0, known, self.activity.user_count + np.arange(len(known)))


def _term(word: str) -> str | None:
    bare = word.lstrip("#").removesuffix("'s")
    if not bare or not (word[0] == "#" or is_content(bare)):
        return None
    return bare if bare.isascii() else fold_hashtag(bare) or bare
