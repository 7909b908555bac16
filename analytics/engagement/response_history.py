"""What earlier posts teach: by author, hashtag and phrase, in the campaign at large, and through a running word model.

Posts pass through in order of time. Each is described by the memory as it stood before it, then added to it. So
the training set has no post that saw its own outcome or a later one, and the final memory describes new posts alike.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from groundswell.analytics.compiled import Floats, Ints, kernel
from groundswell.analytics.engagement.content import FeaturesByGroup, PostBatch
from groundswell.analytics.text.weighting import BUCKETS, hash_terms, normalise_rows
from groundswell.analytics.timeline import DAY, UNKNOWN_TIME

OUTCOMES = ("retweeted", "answered", "log_retweets")
_RATIO_BUCKETS = 5
_PACES = (0.3, 0.05)
_CAMPAIGN_PACES = (0.05, 0.005)
_LEARNING_RATES = (0.3, 0.3, 0.15)
_FEWEST_USES = 3
_AUTHOR = [
    f"{what}{how}" for what in OUTCOMES for how in ("_so_far", "_fast_average", "_slow_average", "_posts_known")
] + ["posts_so_far", "hours_since_their_last_post", "days_since_their_first"]
_CAMPAIGN = [f"campaign_{what}_{how}" for what in OUTCOMES for how in ("just_now", "lately")]
_PHRASES = [
    f"{kind}_{what}"
    for kind in ("phrases", "hashtags")
    for what in (
        *(f"in_ratio_bucket_{n}" for n in range(_RATIO_BUCKETS)),
        "unseen",
        "mean_log_retweets",
        "best_log_retweets",
    )
]
_WORDS = [f"word_model_of_{what}" for what in OUTCOMES]
_WIDTH = 4 * len(OUTCOMES)


@dataclass(frozen=True)
class ResponseHistory:
    authors: list[str]
    # For each author and outcome: its sum, two running means and its count; then their posts, last time and first time.
    by_author: Floats
    # Running means of each outcome over all posts, then the time of the last post.
    campaign: Floats
    # For each hashed phrase or hashtag: its uses, those that got a response, and their log retweets.
    by_phrase: Floats
    # For each hashed term and outcome: a weight, and the squared gradients that set its pace (AdaGrad).
    by_term: Floats

    @classmethod
    def blank(cls, authors: list[str]) -> "ResponseHistory":
        by_term = np.zeros((BUCKETS + 1, 2 * len(OUTCOMES)), np.float32)
        return cls(
            authors,
            np.zeros((len(authors) + 1, _WIDTH + 3)),
            np.full(len(_CAMPAIGN) + 1, np.nan),
            np.zeros((BUCKETS, 3), np.float32),
            by_term,
        )

    @cached_property
    def places(self) -> dict[str, int]:
        return {author: place for place, author in enumerate(self.authors)}

    @property
    def ends(self) -> float:
        return self.campaign[-1]

    def compute_features(
        self, batch: PostBatch, outcomes: Floats | None = None, rows: slice = slice(None), delay: int = 0
    ) -> FeaturesByGroup:
        """Features of the batch's rows.

        With `outcomes`, posts by `OUTCOMES` and NaN where unknown, it also learns each, `delay` ms after its post.
        """
        authors = np.array(
            [self.places.get(author, len(self.authors)) for author in batch.posts["author"].to_list()], np.int64
        )
        terms = normalise_rows(hash_terms(batch.corpus), _ONES)
        owners, phrases = batch.corpus.words.hash_bigrams()
        start, end, _ = rows.indices(batch.size)
        found = np.full((end - start, len(_AUTHOR + _CAMPAIGN + _PHRASES + _WORDS)), np.nan, np.float32)
        _pass_through(
            (self.by_author, self.campaign, self.by_phrase, self.by_term),
            (
                np.searchsorted(owners, np.arange(batch.size + 1)),
                phrases % BUCKETS,
                batch.tags.offsets.astype(np.int64),
                batch.tags.hashes[batch.tags.ids] % BUCKETS,
            ),
            (terms.indptr.astype(np.int64), terms.indices.astype(np.int64), terms.data.astype(np.float32)),
            authors,
            batch.times.copy(),
            np.empty((0, len(OUTCOMES))) if outcomes is None else np.array(outcomes, np.float64, order="C"),
            start,
            delay,
            found,
        )
        if outcomes is None:
            # The author may have posted since the memory ends.
            found[batch.times[rows] > self.ends + DAY, _WIDTH + 1] = np.nan
        named = dict(zip(_AUTHOR + _CAMPAIGN + _PHRASES + _WORDS, found.T, strict=True))
        return {
            group: {name: named[name] for name in names}
            for group, names in (("history", _AUTHOR + _CAMPAIGN), ("ratio_buckets", _PHRASES), ("word_model", _WORDS))
        }


_ONES = np.ones(BUCKETS, np.float32)
_AT_CAMPAIGN, _AT_PHRASES, _AT_WORDS = len(_AUTHOR), len(_AUTHOR + _CAMPAIGN), len(_AUTHOR + _CAMPAIGN + _PHRASES)
_PER_KIND = len(_PHRASES) // 2
_Arrays = tuple[Floats, ...]


@kernel
def _pass_through(
    memory: _Arrays,
    phrases: _Arrays,
    terms: _Arrays,
    authors: Ints,
    times: Ints,
    outcomes: Floats,
    start: int,
    delay: int,
    found: Floats,
) -> None:
    by_author, campaign, by_phrase, by_term = memory
    counted = learned = start
    for post in range(start, start + len(found) + 1):
        last = post == start + len(found)
        # Posts of one instant don't learn from each other.
        while (
            len(outcomes) and counted < post and (last or times[counted] < times[post] or times[post] == UNKNOWN_TIME)
        ):
            _count_post(by_author, campaign, authors[counted], times[counted])
            counted += 1
        while learned < counted and (last or times[learned] == UNKNOWN_TIME or times[learned] + delay <= times[post]):
            _remember(by_author, campaign, authors[learned], outcomes[learned])
            for kind in (0, 2):
                _count_phrases(
                    by_phrase, phrases[kind + 1][phrases[kind][learned] : phrases[kind][learned + 1]], outcomes[learned]
                )
            own = slice(terms[0][learned], terms[0][learned + 1])
            _step(by_term, terms[1][own], terms[2][own], outcomes[learned])
            learned += 1
        if last:
            break
        row = found[post - start]
        _describe_author(by_author[authors[post]], times[post], row)
        row[_AT_CAMPAIGN:_AT_PHRASES] = campaign[:-1]
        for kind in (0, 2):
            at = _AT_PHRASES + kind // 2 * _PER_KIND
            _describe_phrases(
                by_phrase, phrases[kind + 1][phrases[kind][post] : phrases[kind][post + 1]], row[at : at + _PER_KIND]
            )
        own = slice(terms[0][post], terms[0][post + 1])
        for outcome in range(3):
            row[_AT_WORDS + outcome] = _score(by_term, terms[1][own], terms[2][own], outcome)


@kernel
def _describe_author(past: Floats, time: int, row: Floats) -> None:
    for at in range(0, _WIDTH, 4):
        row[at + 3] = np.log1p(past[at + 3])
        if past[at + 3]:
            row[at], row[at + 1], row[at + 2] = past[at] / past[at + 3], past[at + 1], past[at + 2]
    row[_WIDTH] = np.log1p(past[_WIDTH])
    if past[_WIDTH + 1] and time >= past[_WIDTH + 1]:
        row[_WIDTH + 1], row[_WIDTH + 2] = (
            np.log1p((time - past[_WIDTH + 1]) / DAY * 24),
            np.log1p((time - past[_WIDTH + 2]) / DAY),
        )


@kernel
def _remember(by_author: Floats, campaign: Floats, author: int, outcome: Floats) -> None:
    known, past = author < len(by_author) - 1, by_author[author]
    for number in range(3):
        if np.isnan(outcome[number]):
            continue
        for pace in range(2):
            before = campaign[2 * number + pace]
            campaign[2 * number + pace] = (
                outcome[number] if np.isnan(before) else before + _CAMPAIGN_PACES[pace] * (outcome[number] - before)
            )
        if known:
            at = 4 * number
            past[at] += outcome[number]
            past[at + 3] += 1
            for pace in range(2):
                past[at + 1 + pace] += max(_PACES[pace], 1 / past[at + 3]) * (outcome[number] - past[at + 1 + pace])


@kernel
def _count_post(by_author: Floats, campaign: Floats, author: int, time: int) -> None:
    campaign[-1], past = time, by_author[author]
    if author < len(by_author) - 1:
        past[_WIDTH] += 1
        if time != UNKNOWN_TIME:
            past[_WIDTH + 1], past[_WIDTH + 2] = time, past[_WIDTH + 2] or time


@kernel
def _count_phrases(by_phrase: Floats, phrases: Ints, outcome: Floats) -> None:
    if not (np.isnan(outcome[0]) and np.isnan(outcome[1])):
        for phrase in phrases:
            by_phrase[phrase, 0] += 1
            by_phrase[phrase, 1] += outcome[0] == 1 or outcome[1] == 1
            by_phrase[phrase, 2] += 0 if np.isnan(outcome[2]) else outcome[2]


@kernel
def _describe_phrases(by_phrase: Floats, phrases: Ints, row: Floats) -> None:
    """Artzi, Pantel and Gamon's buckets: the post's phrases, by their ratio of unanswered to answered posts."""
    row[: _RATIO_BUCKETS + 1] = 0
    seen, total, best = 0, 0.0, 0.0
    for phrase in phrases:
        uses, answered = by_phrase[phrase, 0], by_phrase[phrase, 1]
        if uses < _FEWEST_USES:
            row[_RATIO_BUCKETS] += 1 / len(phrases)
            continue
        bucket = round(np.log((uses - answered + 0.5) / (answered + 0.5)) / 1.2) + _RATIO_BUCKETS // 2 + 1
        row[min(max(bucket, 0), _RATIO_BUCKETS - 1)] += 1 / len(phrases)
        seen, total, best = seen + 1, total + by_phrase[phrase, 2] / uses, max(best, by_phrase[phrase, 2] / uses)
    if seen:
        row[_RATIO_BUCKETS + 1], row[_RATIO_BUCKETS + 2] = total / seen, best


@kernel
def _score(by_term: Floats, terms: Ints, values: Floats, outcome: int) -> float:
    total = np.float64(by_term[BUCKETS, 2 * outcome])
    for place in range(len(terms)):
        total += by_term[terms[place], 2 * outcome] * values[place]
    return total


@kernel
def _step(by_term: Floats, terms: Ints, values: Floats, outcome: Floats) -> None:
    for number in range(3):
        if not np.isnan(outcome[number]):
            score = _score(by_term, terms, values, number)
            error = outcome[number] - (score if number == 2 else 1 / (1 + np.exp(-score)))
            for place in range(len(terms) + 1):
                term, gradient = (terms[place], error * values[place]) if place < len(terms) else (BUCKETS, error)
                by_term[term, 2 * number + 1] += gradient * gradient
                by_term[term, 2 * number] += (
                    _LEARNING_RATES[number] * gradient / np.sqrt(by_term[term, 2 * number + 1] + 0.02)
                )
