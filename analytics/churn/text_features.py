"""Churn features of what a user writes, and of the answers that they get."""

import numpy as np
import polars as pl

from groundswell.analytics.churn import wording
from groundswell.analytics.churn.history import FeaturesByTheme, History
from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.text.lexicon import Lexicon, score_sentiment
from groundswell.analytics.text.style import compute_style_features
from groundswell.analytics.text.tokens import Corpus, is_content
from groundswell.analytics.timeline import MIN_TIME, UNKNOWN_TIME, Timeline, to_epoch_ms

# The measures of style that have no upper limit, and so are given as log(1 + x).
_UNBOUNDED_STYLE = ("characters", "words", "lines", "words_per_sentence")
# The word categories that are measured in the answers that a user gets.
_ANSWER_CATEGORIES = ("you", "thanks", "positive_emotion", "negative_emotion", "anger")


class TextFeatures:
    """Measures of every post's text, made once and then summarised for each user at any cutoff.

    Args:
        history: What every user did and received. At least one post must have an author, a time and text.
        lexicon: The word categories to count.
    """

    def __init__(self, history: History, lexicon: Lexicon) -> None:
        self.history = history
        # Every array below that has an entry for each post is in this table's order, which is that of time.
        posts = history.activity.posts.drop_nulls(["user", "at", "text"])
        self._authors = posts["user"].to_numpy()
        self._times = to_epoch_ms(posts["at"])
        corpus = Corpus.from_texts(posts["text"])
        self._words = corpus.words
        self._is_content = self._words.map_vocabulary(is_content)

        style = _measure_style(posts["text"], corpus)
        tone = _measure_tone(corpus, lexicon)
        novelty = self._measure_novelty()
        self._names_by_theme = {"style": list(style), "tone": list(tone), "wording": list(novelty)}
        self._posts = Timeline(self._authors, self._times, **style, **tone, **novelty)
        self._first_post_measures = {
            "first_post_length": style["words"],
            "first_post_asks": style["questions"],
            "first_post_tells_of_oneself": tone["i_words"] > 0,
        }

        post_rows = pl.DataFrame({"tweet": posts["tweet"], "row": np.arange(posts.height)})
        answers = history.answers.join(post_rows, on="tweet", maintain_order="left")
        self._answer_tone = _build_answer_tone_timeline(answers, style, tone)
        self._thread_words = _build_thread_words_timeline(answers, posts, self._words.lengths)
        self._first_answered_at = _find_first_answer_times(post_rows, history.answers)

    def features(self, users: Ints, at: Ints, cutoff: int, communities: Ints) -> FeaturesByTheme:
        """Compute the features of users' posts, and of the answers to them. Most are means over the last horizon.

        Args:
            users: The numbers of the users to describe.
            at: For each of them, a time in milliseconds. Only what happened before it is used.
            cutoff: The end of the month in which their wording is compared with everyone's.
            communities: Every user's community at the cutoff.

        Returns:
            For each feature, a value for each of `users`, with NaN where it is unknown.
        """
        start = at - self.history.horizon
        means = self._posts.average(users, start, at)
        themes = {theme: {name: means[name] for name in names} for theme, names in self._names_by_theme.items()}
        for name, values in self._compare_wording(cutoff, communities).items():
            themes["wording"][name] = values[users]
        themes["first_post"] = self._measure_first_post(users, at)
        themes["tone_of_answers"] = self._measure_answers(users, start, at)
        return themes

    def _measure_novelty(self) -> dict[str, Floats]:
        """Compare each post's bigrams with those of earlier posts."""
        bigrams = wording.number_bigrams(self._words)
        return {
            "likeness_to_own_last_ten_posts": wording.measure_self_similarity(bigrams, self._authors),
            "uses_a_new_phrase": wording.detect_new_bigrams(bigrams, self._authors, self._times),
        }

    def _compare_wording(self, cutoff: int, communities: Ints) -> dict[str, Floats]:
        """Compare each user's words with everyone's in the month before the cutoff, or the horizon if it is longer."""
        start = cutoff - max(wording.MONTH, self.history.horizon)
        first_row, end_row = np.searchsorted(self._times, [start, cutoff])
        rows = np.arange(first_row, end_row)
        corpus = self._words.take(rows)
        authors = self._authors[rows]
        user_count = len(communities)

        word_counts = corpus.count_terms()
        word_counts.sum_duplicates()
        idf = wording.compute_content_idf(word_counts, self._is_content)
        return {
            "cross_entropy": wording.measure_cross_entropy(corpus, authors, user_count),
            "esotericity": wording.measure_esotericity(corpus, idf, self._is_content, authors, user_count),
            "topical_coherence_with_the_community": wording.measure_topical_coherence(
                word_counts, idf, authors, communities
            ),
        }

    def _measure_first_post(self, users: Ints, at: Ints) -> dict[str, Floats]:
        # A user without posts gets someone else's row here, and NaN below.
        places = np.minimum(self._posts.locate(users, MIN_TIME), len(self._posts) - 1)
        rows = self._posts.order[places]
        features = {name: values[rows] for name, values in self._first_post_measures.items()}
        answered_at = self._first_answered_at[rows]
        features["first_post_was_answered"] = (answered_at != UNKNOWN_TIME) & (answered_at < at)
        has_posted = np.isfinite(self._posts.find_earliest(users, at))
        return {name: np.where(has_posted, values, np.nan) for name, values in features.items()}

    def _measure_answers(self, users: Ints, start: Ints, at: Ints) -> dict[str, Floats]:
        features = {f"answers_{name}": means for name, means in self._answer_tone.average(users, start, at).items()}
        features["words_in_threads_started"] = np.log1p(self._thread_words.sum("words", users, start, at))
        return features


def _measure_style(texts: pl.Series, corpus: Corpus) -> dict[str, Floats]:
    style = compute_style_features(texts, corpus)
    for name in _UNBOUNDED_STYLE:
        style[name] = np.log1p(style[name])
    style["questions"] = style["questions"] > 0
    style["hashtags"] = np.log1p(corpus.count_prefixed("#"))
    style["links"] = np.log1p(corpus.count_prefixed("http"))
    return style


def _measure_tone(corpus: Corpus, lexicon: Lexicon) -> dict[str, Floats]:
    tone = {"sentiment": score_sentiment(corpus)}
    for category, shares in zip(lexicon.names, lexicon.compute_shares(corpus).T, strict=True):
        tone[f"{category}_words"] = shares
    return tone


def _build_answer_tone_timeline(answers: pl.DataFrame, style: dict[str, Floats], tone: dict[str, Floats]) -> Timeline:
    """Arrange the sentiment, length and word categories of each answer under the user who got it."""
    measures = {"sentiment": tone["sentiment"], "length": style["words"]}
    measures |= {category: tone[f"{category}_words"] for category in _ANSWER_CATEGORIES}
    rows = answers["row"].to_numpy()
    of_answers = {name: values[rows] for name, values in measures.items()}
    return Timeline(answers["target"].to_numpy(), to_epoch_ms(answers["at"]), **of_answers)


def _build_thread_words_timeline(answers: pl.DataFrame, posts: pl.DataFrame, post_lengths: Ints) -> Timeline:
    """Arrange the `words` of each answer under the user who got it. Only answers to an original post count."""
    originals = posts.filter(kind="original")["tweet"]
    answers_an_original = answers["parent"].is_in(originals.implode()).to_numpy()
    words = post_lengths[answers["row"].to_numpy()] * answers_an_original
    return Timeline(answers["target"].to_numpy(), to_epoch_ms(answers["at"]), words=words)


def _find_first_answer_times(posts: pl.DataFrame, answers: pl.DataFrame) -> Ints:
    """Return when each post was first answered, in milliseconds, or `UNKNOWN_TIME`."""
    first_answers = answers.drop_nulls("parent").group_by(tweet="parent").agg(pl.col("at").min())
    return to_epoch_ms(posts.join(first_answers, on="tweet", how="left", maintain_order="left")["at"])
