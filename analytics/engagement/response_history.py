"""Features from how earlier posts did: by author, in the whole campaign, by phrase and hashtag, and by a word model.

Posts are taken in order of time. Each is described by the history as it stood before it, and is then added to it. So
no training post has seen its own outcome or a later one, and the final history describes new posts in the same way.
The loops, and the layout of the arrays, are in `response_kernels`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.engagement import response_kernels as kernels
from groundswell.analytics.engagement.content import FeaturesByGroup, PostBatch
from groundswell.analytics.text.weighting import BUCKETS, hash_terms, normalise_rows
from groundswell.analytics.timeline import DAY

_FEATURES_BY_GROUP = {
    "history": kernels.AUTHOR_FEATURES + kernels.CAMPAIGN_FEATURES,
    "ratio_buckets": kernels.PHRASE_FEATURES,
    "word_model": kernels.WORD_FEATURES,
}
_EQUAL_WEIGHTS = np.ones(BUCKETS, np.float32)


@dataclass(frozen=True)
class ResponseHistory:
    """Running statistics of the responses to posts. The arrays are updated in place as it learns.

    The three outcomes are whether a post was retweeted, whether it was answered, and log(1 + its retweets).

    Attributes:
        authors: The ids of the known authors.
        by_author: A row for each of them, and a last row of zeros for an unknown author. For each outcome it has the
            sum, a fast and a slow moving average, and the count. Then come the number of posts, and the times of the
            last and the first.
        campaign: A fast and a slow moving average of each outcome over all posts, and then the time of the last post.
        by_phrase: For each hashed bigram or hashtag: its uses, those that got a response, and their total log retweets.
        by_term: The word model, with a row for each hashed term and a last row for the intercept. For each outcome it
            has a weight, and the sum of that weight's squared gradients.
    """

    authors: list[str]
    by_author: Floats
    campaign: Floats
    by_phrase: Floats
    by_term: Floats

    @classmethod
    def blank(cls, authors: list[str]) -> ResponseHistory:
        """Make a history of no posts.

        Args:
            authors: The ids of the authors whose posts it will keep statistics of.
        """
        return cls(
            authors,
            by_author=np.zeros((len(authors) + 1, kernels.AUTHOR_COLUMNS)),
            campaign=np.full(kernels.CAMPAIGN_COLUMNS, np.nan),
            by_phrase=np.zeros((BUCKETS, kernels.PHRASE_COLUMNS), np.float32),
            by_term=np.zeros((BUCKETS + 1, kernels.TERM_COLUMNS), np.float32),
        )

    @cached_property
    def places(self) -> dict[str, int]:
        """Each known author's row in `by_author`."""
        return {author: place for place, author in enumerate(self.authors)}

    @property
    def ends(self) -> float:
        """The time of the last post added, in milliseconds: `UNKNOWN_TIME` if it had none, NaN if there is no post."""
        return self.campaign[kernels.CAMPAIGN_LAST_TIME]

    def compute_features(
        self, batch: PostBatch, outcomes: Floats | None = None, rows: slice = slice(None), delay: int = 0
    ) -> FeaturesByGroup:
        """Describe posts by what came before them, and learn from them if their outcomes are given.

        Args:
            batch: The posts, which must be in order of time if there are `outcomes`.
            outcomes: A row for each post of the batch and a column for each outcome, with NaN where it is unknown.
                With None, the history is left as it is.
            rows: The consecutive posts to describe and learn from.
            delay: How many milliseconds after a post its outcome becomes known. Any that are still waiting at the
                end are learned then.

        Returns:
            The groups `history`, `ratio_buckets` and `word_model`, with a value for each of `rows` in each feature.
        """
        if outcomes is None:
            outcomes_to_learn = np.empty((0, len(kernels.OUTCOMES)))
        else:
            outcomes_to_learn = np.array(outcomes, np.float64, order="C")
        start, end, _ = rows.indices(batch.size)
        features = np.full((end - start, len(kernels.FEATURES)), np.nan, np.float32)
        state = kernels.State(self.by_author, self.campaign, self.by_phrase, self.by_term)
        kernels.replay_posts(state, self._encode(batch), outcomes_to_learn, start, delay, features)
        if outcomes is None:
            # The author may have posted again since the history ends.
            is_after_history = batch.times[rows] > self.ends + DAY
            features[is_after_history, kernels.HOURS_SINCE_LAST_POST] = np.nan
        columns = dict(zip(kernels.FEATURES, features.T, strict=True))
        return {group: {name: columns[name] for name in names} for group, names in _FEATURES_BY_GROUP.items()}

    def _encode(self, batch: PostBatch) -> kernels.EncodedPosts:
        """Turn posts into the arrays that the kernels read."""
        terms = normalise_rows(hash_terms(batch.corpus), _EQUAL_WEIGHTS)
        bigram_posts, bigram_hashes = batch.corpus.words.hash_bigrams()
        return kernels.EncodedPosts(
            authors=self._find_author_rows(batch),
            # The original may be read-only, for which numba would compile the kernels a second time.
            times=batch.times.copy(),
            bigram_offsets=np.searchsorted(bigram_posts, np.arange(batch.size + 1)),
            bigrams=bigram_hashes % BUCKETS,
            hashtag_offsets=batch.tags.offsets.astype(np.int64),
            hashtags=batch.tags.hashes[batch.tags.ids] % BUCKETS,
            term_offsets=terms.indptr.astype(np.int64),
            terms=terms.indices.astype(np.int64),
            term_values=terms.data.astype(np.float32),
        )

    def _find_author_rows(self, batch: PostBatch) -> Ints:
        unknown = len(self.authors)
        return np.array([self.places.get(author, unknown) for author in batch.posts["author"].to_list()], np.int64)
