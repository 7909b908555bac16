"""The compiled loops that read and update a `ResponseHistory`, and the layout of its arrays.

Saved models hold these arrays and expect the features in this order, so a change to either needs a new model format.
"""

from typing import NamedTuple

import numpy as np

from groundswell.analytics.compiled import Floats, Ints, kernel
from groundswell.analytics.text.weighting import BUCKETS
from groundswell.analytics.timeline import DAY, UNKNOWN_TIME

OUTCOMES = ("retweeted", "answered", "log_retweets")
_RETWEETED = 0
_ANSWERED = 1
_LOG_RETWEETS = 2
_OUTCOME_COUNT = len(OUTCOMES)

# The weight of the newest post in the fast and in the slow moving average.
_AUTHOR_RATES = (0.3, 0.05)
_CAMPAIGN_RATES = (0.05, 0.005)
_AVERAGES = 2

# The word model's learning rate for each outcome.
_LEARNING_RATES = (0.3, 0.3, 0.15)
_ADAGRAD_EPSILON = 0.02

# A phrase is a bigram or a hashtag. One with fewer uses than this counts as unseen.
_MIN_PHRASE_USES = 3
_RATIO_BUCKETS = 5
# The width of a bucket, in the log of the ratio of unanswered to answered posts.
_BUCKET_WIDTH = 1.2
# The bucket of a phrase that is answered half of the time.
_EVEN_BUCKET = 3

# `by_author` has a block of columns for each outcome, and then three more.
_SUM = 0
_FAST_AVERAGE = 1
_SLOW_AVERAGE = 2
_COUNT = 3
_AUTHOR_BLOCK = 4
_POSTS = _AUTHOR_BLOCK * _OUTCOME_COUNT
_LAST_TIME = _POSTS + 1
_FIRST_TIME = _POSTS + 2
AUTHOR_COLUMNS = _POSTS + 3

# `campaign` has the averages of each outcome, and then a time.
CAMPAIGN_LAST_TIME = _AVERAGES * _OUTCOME_COUNT
CAMPAIGN_COLUMNS = CAMPAIGN_LAST_TIME + 1

# The columns of `by_phrase`.
_USES = 0
_USES_WITH_RESPONSE = 1
_TOTAL_LOG_RETWEETS = 2
PHRASE_COLUMNS = 3

# `by_term` has a block of columns for each outcome, and the intercept in its last row.
_WEIGHT = 0
_SQUARED_GRADIENTS = 1
_TERM_BLOCK = 2
TERM_COLUMNS = _TERM_BLOCK * _OUTCOME_COUNT
_INTERCEPT = BUCKETS

# Each of these is in the same position as the column of `by_author` that it is made from.
AUTHOR_FEATURES = [
    *(
        f"{outcome}_{statistic}"
        for outcome in OUTCOMES
        for statistic in ("so_far", "fast_average", "slow_average", "posts_known")
    ),
    "posts_so_far",
    "hours_since_their_last_post",
    "days_since_their_first",
]
CAMPAIGN_FEATURES = [f"campaign_{outcome}_{average}" for outcome in OUTCOMES for average in ("just_now", "lately")]
_PHRASE_STATISTICS = [
    *(f"in_ratio_bucket_{bucket}" for bucket in range(_RATIO_BUCKETS)),
    "unseen",
    "mean_log_retweets",
    "best_log_retweets",
]
PHRASE_FEATURES = [f"{kind}_{statistic}" for kind in ("phrases", "hashtags") for statistic in _PHRASE_STATISTICS]
WORD_FEATURES = [f"word_model_of_{outcome}" for outcome in OUTCOMES]
FEATURES = AUTHOR_FEATURES + CAMPAIGN_FEATURES + PHRASE_FEATURES + WORD_FEATURES

# Positions in a row of features.
HOURS_SINCE_LAST_POST = FEATURES.index("hours_since_their_last_post")
_DAYS_SINCE_FIRST_POST = FEATURES.index("days_since_their_first")
_CAMPAIGN_START = len(AUTHOR_FEATURES)
_BIGRAMS_START = _CAMPAIGN_START + len(CAMPAIGN_FEATURES)
_HASHTAGS_START = _BIGRAMS_START + len(_PHRASE_STATISTICS)
_WORDS_START = _HASHTAGS_START + len(_PHRASE_STATISTICS)

# Positions among the features of one kind of phrase.
_UNSEEN = _PHRASE_STATISTICS.index("unseen")
_MEAN_LOG_RETWEETS = _PHRASE_STATISTICS.index("mean_log_retweets")
_BEST_LOG_RETWEETS = _PHRASE_STATISTICS.index("best_log_retweets")


class State(NamedTuple):
    """The arrays of a `ResponseHistory`, which describes them."""

    by_author: Floats
    campaign: Floats
    by_phrase: Floats
    by_term: Floats


class EncodedPosts(NamedTuple):
    """Posts as arrays. Post p's bigrams are `bigrams[bigram_offsets[p]:bigram_offsets[p + 1]]`, and so on.

    Attributes:
        authors: Each post's row in `by_author`.
        times: Each post's time in milliseconds, or `UNKNOWN_TIME`.
        bigram_offsets: Where each post's bigrams start.
        bigrams: Rows of `by_phrase`.
        hashtag_offsets: Where each post's hashtags start.
        hashtags: Rows of `by_phrase`.
        term_offsets: Where each post's terms start.
        terms: Rows of `by_term`.
        term_values: The value of each of `terms` in its post's vector.
    """

    authors: Ints
    times: Ints
    bigram_offsets: Ints
    bigrams: Ints
    hashtag_offsets: Ints
    hashtags: Ints
    term_offsets: Ints
    terms: Ints
    term_values: Floats


@kernel
def replay_posts(state: State, posts: EncodedPosts, outcomes: Floats, start: int, delay: int, features: Floats) -> None:
    """Describe each post by the state before it, and add it to the state afterwards.

    A post is added in two steps. It is counted as soon as a later post comes, and its outcome is learned once `delay`
    has also passed. So posts of the same instant learn nothing from each other.

    Args:
        state: The history, which is updated in place.
        posts: The posts, in order of time. Those without a time come first, and are added at once.
        outcomes: A row for each post and a column for each of `OUTCOMES`. If it has no rows, no post is added.
        start: The first post to describe.
        delay: How many milliseconds after a post its outcome becomes known.
        features: An array of NaN to fill, with a row for each post to describe and a column for each of `FEATURES`.
    """
    times = posts.times
    is_learning = len(outcomes) > 0
    end = start + len(features)
    next_to_count = start
    next_to_learn = start
    # The extra turn at the end adds the posts that are still waiting.
    for post in range(start, end + 1):
        is_finished = post == end
        while is_learning and next_to_count < post:
            if not (is_finished or times[next_to_count] < times[post] or times[post] == UNKNOWN_TIME):
                break
            _count_post(state.by_author, state.campaign, posts.authors[next_to_count], times[next_to_count])
            next_to_count += 1
        while next_to_learn < next_to_count:
            if not (is_finished or times[next_to_learn] == UNKNOWN_TIME or times[next_to_learn] + delay <= times[post]):
                break
            _learn_outcome(state, posts, next_to_learn, outcomes[next_to_learn])
            next_to_learn += 1
        if not is_finished:
            _describe_post(state, posts, post, features[post - start])


@kernel
def _get_entries(values: Ints, offsets: Ints, post: int) -> Ints:
    return values[offsets[post] : offsets[post + 1]]


@kernel
def _describe_post(state: State, posts: EncodedPosts, post: int, row: Floats) -> None:
    _describe_author(state.by_author[posts.authors[post]], posts.times[post], row)
    row[_CAMPAIGN_START:_BIGRAMS_START] = state.campaign[:CAMPAIGN_LAST_TIME]
    bigrams = _get_entries(posts.bigrams, posts.bigram_offsets, post)
    _describe_phrases(state.by_phrase, bigrams, row[_BIGRAMS_START:_HASHTAGS_START])
    hashtags = _get_entries(posts.hashtags, posts.hashtag_offsets, post)
    _describe_phrases(state.by_phrase, hashtags, row[_HASHTAGS_START:_WORDS_START])
    terms = _get_entries(posts.terms, posts.term_offsets, post)
    values = _get_entries(posts.term_values, posts.term_offsets, post)
    for outcome in range(_OUTCOME_COUNT):
        row[_WORDS_START + outcome] = _score_terms(state.by_term, terms, values, outcome)


@kernel
def _learn_outcome(state: State, posts: EncodedPosts, post: int, observed: Floats) -> None:
    _update_averages(state.by_author, state.campaign, posts.authors[post], observed)
    _count_phrases(state.by_phrase, _get_entries(posts.bigrams, posts.bigram_offsets, post), observed)
    _count_phrases(state.by_phrase, _get_entries(posts.hashtags, posts.hashtag_offsets, post), observed)
    terms = _get_entries(posts.terms, posts.term_offsets, post)
    values = _get_entries(posts.term_values, posts.term_offsets, post)
    _update_word_model(state.by_term, terms, values, observed)


@kernel
def _describe_author(statistics: Floats, time: int, row: Floats) -> None:
    """Fill in `AUTHOR_FEATURES` from the author's row of `by_author`."""
    for outcome in range(_OUTCOME_COUNT):
        block = outcome * _AUTHOR_BLOCK
        count = statistics[block + _COUNT]
        row[block + _COUNT] = np.log1p(count)
        if count:
            row[block + _SUM] = statistics[block + _SUM] / count
            row[block + _FAST_AVERAGE] = statistics[block + _FAST_AVERAGE]
            row[block + _SLOW_AVERAGE] = statistics[block + _SLOW_AVERAGE]
    row[_POSTS] = np.log1p(statistics[_POSTS])
    last_time = statistics[_LAST_TIME]
    if last_time and time >= last_time:
        row[HOURS_SINCE_LAST_POST] = np.log1p((time - last_time) / DAY * 24)
        row[_DAYS_SINCE_FIRST_POST] = np.log1p((time - statistics[_FIRST_TIME]) / DAY)


@kernel
def _count_post(by_author: Floats, campaign: Floats, author: int, time: int) -> None:
    """Record that a post was made, which is known before its outcome is."""
    campaign[CAMPAIGN_LAST_TIME] = time
    is_known_author = author < len(by_author) - 1
    if is_known_author:
        statistics = by_author[author]
        statistics[_POSTS] += 1
        if time != UNKNOWN_TIME:
            statistics[_LAST_TIME] = time
            if not statistics[_FIRST_TIME]:
                statistics[_FIRST_TIME] = time


@kernel
def _update_averages(by_author: Floats, campaign: Floats, author: int, observed: Floats) -> None:
    """Add a post's known outcomes to the moving averages of the campaign, and to its author's statistics."""
    is_known_author = author < len(by_author) - 1
    statistics = by_author[author]
    for outcome in range(_OUTCOME_COUNT):
        value = observed[outcome]
        if np.isnan(value):
            continue
        for average in range(_AVERAGES):
            column = outcome * _AVERAGES + average
            if np.isnan(campaign[column]):
                campaign[column] = value
            else:
                campaign[column] += _CAMPAIGN_RATES[average] * (value - campaign[column])
        if is_known_author:
            block = outcome * _AUTHOR_BLOCK
            statistics[block + _SUM] += value
            statistics[block + _COUNT] += 1
            for average in range(_AVERAGES):
                column = block + _FAST_AVERAGE + average
                # Over an author's first few posts, this makes it the plain mean.
                rate = max(_AUTHOR_RATES[average], 1 / statistics[block + _COUNT])
                statistics[column] += rate * (value - statistics[column])


@kernel
def _count_phrases(by_phrase: Floats, phrases: Ints, observed: Floats) -> None:
    if np.isnan(observed[_RETWEETED]) and np.isnan(observed[_ANSWERED]):
        return
    got_response = observed[_RETWEETED] == 1 or observed[_ANSWERED] == 1
    log_retweets = 0 if np.isnan(observed[_LOG_RETWEETS]) else observed[_LOG_RETWEETS]
    for phrase in phrases:
        by_phrase[phrase, _USES] += 1
        by_phrase[phrase, _USES_WITH_RESPONSE] += got_response
        by_phrase[phrase, _TOTAL_LOG_RETWEETS] += log_retweets


@kernel
def _describe_phrases(by_phrase: Floats, phrases: Ints, row: Floats) -> None:
    """Fill in `_PHRASE_STATISTICS` for a post's bigrams, or for its hashtags.

    Each phrase is put in a bucket by its ratio of earlier posts without a response to those with one, and the features
    are the shares in each bucket. This follows Artzi, Pantel and Gamon, "Predicting Responses to Microblog Posts".
    """
    row[: _UNSEEN + 1] = 0
    seen = 0
    total = 0.0
    best = 0.0
    for phrase in phrases:
        uses = by_phrase[phrase, _USES]
        with_response = by_phrase[phrase, _USES_WITH_RESPONSE]
        if uses < _MIN_PHRASE_USES:
            row[_UNSEEN] += 1 / len(phrases)
            continue
        log_ratio = np.log((uses - with_response + 0.5) / (with_response + 0.5))
        bucket = round(log_ratio / _BUCKET_WIDTH) + _EVEN_BUCKET
        row[min(max(bucket, 0), _RATIO_BUCKETS - 1)] += 1 / len(phrases)
        mean_log_retweets = by_phrase[phrase, _TOTAL_LOG_RETWEETS] / uses
        seen += 1
        total += mean_log_retweets
        best = max(best, mean_log_retweets)
    if seen:
        row[_MEAN_LOG_RETWEETS] = total / seen
        row[_BEST_LOG_RETWEETS] = best


@kernel
def _score_terms(by_term: Floats, terms: Ints, values: Floats, outcome: int) -> float:
    """Return the word model's linear score: a logit, or for `log_retweets` the prediction itself."""
    weight = outcome * _TERM_BLOCK + _WEIGHT
    score = np.float64(by_term[_INTERCEPT, weight])
    for index in range(len(terms)):
        score += by_term[terms[index], weight] * values[index]
    return score


@kernel
def _update_word_model(by_term: Floats, terms: Ints, values: Floats, observed: Floats) -> None:
    """Take one AdaGrad step for each known outcome: of linear regression for `log_retweets`, else of logistic."""
    for outcome in range(_OUTCOME_COUNT):
        if np.isnan(observed[outcome]):
            continue
        score = _score_terms(by_term, terms, values, outcome)
        predicted = score if outcome == _LOG_RETWEETS else 1 / (1 + np.exp(-score))
        error = observed[outcome] - predicted
        block = outcome * _TERM_BLOCK
        for index in range(len(terms) + 1):
            if index < len(terms):
                term = terms[index]
                gradient = error * values[index]
            else:
                term = _INTERCEPT
                gradient = error
            by_term[term, block + _SQUARED_GRADIENTS] += gradient * gradient
            scale = np.sqrt(by_term[term, block + _SQUARED_GRADIENTS] + _ADAGRAD_EPSILON)
            by_term[term, block + _WEIGHT] += _LEARNING_RATES[outcome] * gradient / scale
