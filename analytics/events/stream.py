"""The posts that have a text and a time, as a stream of terms that can be cut into bins of time."""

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

# The busy bins are the fewest that hold this share of the posts.
_BUSY_SHARE = 0.95
# The widths to try, finest first, each with the longest total of busy bins that it suits. Failing these, it is a day.
_MAX_BUSY_TIME_BY_WIDTH = {MINUTE: 12 * HOUR, 10 * MINUTE: 2 * DAY, HOUR: 21 * DAY}
_MIN_POSTS_PER_BUSY_BIN = 8
_MAX_BINS = 200_000


class Stream:
    """The posts from the start of the collection to its end, in order of time.

    Retweets are left out, so that the spread of one tweet is not taken for a burst of its words.

    Args:
        activity: The data.

    Attributes:
        posts: The rows of `activity.posts` that are in the stream.
        times: Each post's time, in milliseconds.
        corpus: Each post's tokens.
        terms: Each post's content words and hashtags, the hashtags without their `#`.

    Raises:
        NotEnoughDataError: No post has both a text and a time.
    """

    def __init__(self, activity: Activity) -> None:
        self.activity = activity
        if activity.start and activity.end:
            is_collected = pl.col("at").is_between(activity.start, activity.end, "left")
            self.posts = activity.posts.filter(is_collected).drop_nulls("text")
        else:
            self.posts = activity.posts.clear()
        if self.posts.is_empty():
            raise NotEnoughDataError("Events need posts with text and a time, and there are none.")
        self.times = to_epoch_ms(self.posts["at"])
        self.corpus = Corpus.from_texts(self.posts["text"])
        self.terms = self.corpus.replace_words([_normalise_term(word) for word in self.corpus.vocabulary])

    @cached_property
    def present(self) -> csr_array:
        """Posts by terms: 1 where the post has the term."""
        counts = self.terms.count_terms()
        counts.sum_duplicates()
        return counts.sign()

    @cached_property
    def authors(self) -> Ints:
        """The user number of each post's author. A post without one gets a number of its own, above any user's."""
        users = self.posts["user"].cast(pl.Int64).fill_null(-1).to_numpy()
        return np.where(users >= 0, users, self.activity.user_count + np.arange(len(users)))

    def between(self, start: int, end: int) -> slice:
        """Return the slice of the posts that were made in a span of time.

        Args:
            start: The span's first millisecond.
            end: The first millisecond after it.
        """
        return slice(*np.searchsorted(self.times, [start, end]).tolist())

    def bin_width(self, given: timedelta | None) -> int:
        """Choose the width of a bin, in milliseconds.

        Args:
            given: The user's choice. With None, it is the finest of a minute, ten minutes, an hour and a day that
                suits how long the stream is busy and puts enough posts in each bin.

        Raises:
            UsageError: The given width makes too many bins.
        """
        if given:
            width = to_milliseconds(given)
            if self._has_too_many_bins(width):
                raise UsageError(
                    f"--bin {format_duration(given)} cuts this data into over {_MAX_BINS:,} bins. Choose a longer one, "
                    "or a window with --since."
                )
            return width
        for width, max_busy_time in _MAX_BUSY_TIME_BY_WIDTH.items():
            busy_bin_sizes = self._count_posts_in_busy_bins(width)
            is_short_enough = len(busy_bin_sizes) * width <= max_busy_time
            is_dense_enough = busy_bin_sizes.mean() >= _MIN_POSTS_PER_BUSY_BIN
            if is_short_enough and is_dense_enough and not self._has_too_many_bins(width):
                return width
        return DAY

    def _has_too_many_bins(self, width: int) -> bool:
        return (self.times[-1] - self.times[0]) // width > _MAX_BINS

    def _count_posts_in_busy_bins(self, width: int) -> Ints:
        _, sizes = np.unique(self.times // width, return_counts=True)
        largest_first = np.sort(sizes)[::-1]
        busy_count = np.searchsorted(np.cumsum(largest_first), _BUSY_SHARE * len(self.times)) + 1
        return largest_first[:busy_count]

    def voices(self, bins: Ints) -> pl.DataFrame:
        """Count the voices that use each term in each bin: its distinct authors, once repeated texts are dropped.

        Args:
            bins: Each post's bin, counted from 0.

        Returns:
            `term`, `bin` and `voices`, for each pair that has any.
        """
        # Posts with the same set of terms have the same sum of hashes.
        text_hashes = self.present @ (self.terms.hashes.astype(np.float64) + 1)
        is_first_copy = pl.DataFrame({"bin": bins, "text_hash": text_hashes}).to_struct().is_first_distinct()
        rows = np.flatnonzero(is_first_copy)

        # A voice is a pair of bin and author, which is packed into one integer.
        author_limit = 2 * len(bins) + self.activity.user_count
        voice_keys = bins[rows] * author_limit + self.authors[rows]
        _, first_rows, voice_of_row = np.unique(voice_keys, return_index=True, return_inverse=True)
        terms_by_voice = sum_rows_by_group(self.present[rows], voice_of_row, len(first_rows)).sign()
        bin_of_voice = bins[rows][first_rows]
        counts = sum_rows_by_group(terms_by_voice, bin_of_voice, int(bins.max()) + 1).tocsc().tocoo()
        return pl.DataFrame({"term": counts.col, "bin": counts.row, "voices": counts.data})


def _normalise_term(word: str) -> str | None:
    """Return the term that a hashtag or content word counts as, which is the same for both; None for other tokens."""
    term = word.lstrip("#").removesuffix("'s")
    if not term or not (word.startswith("#") or is_content(term)):
        return None
    if term.isascii():
        return term
    return fold_hashtag(term) or term
