"""Features of what a user writes, and of the answers that they get."""

import numpy as np
import polars as pl

from groundswell.analytics.churn.history import FeaturesByTheme, History
from groundswell.analytics.compiled import Floats, Ints, kernel, safe_divide
from groundswell.analytics.text.lexicon import Lexicon, score_sentiment
from groundswell.analytics.text.style import compute_style_features
from groundswell.analytics.text.tokens import Corpus, is_content
from groundswell.analytics.text.weighting import normalise_rows, sum_rows_by_group
from groundswell.analytics.text.word_lists import EMOTIONS
from groundswell.analytics.timeline import DAY, MIN_TIME, UNKNOWN_TIME, Timeline, to_epoch_ms

MONTH, _OWN_POSTS = 30 * DAY, 10
_COUNTED = ("characters", "words", "lines", "words_per_sentence")
_SMOOTHING = 0.2


class TextFeatures:
    def __init__(self, history: History, lexicon: Lexicon) -> None:
        self.history = history
        posts = history.activity.posts.drop_nulls(["user", "at", "text"])
        self.users, self.times = posts["user"].to_numpy(), to_epoch_ms(posts["at"])
        corpus = Corpus.from_texts(posts["text"])
        self.words = corpus.words
        self._is_content = self.words.map_vocabulary(is_content)
        form = {
            name: np.log1p(values) if name in _COUNTED else values
            for name, values in compute_style_features(posts["text"], corpus).items()
        }
        form["questions"] = form["questions"] > 0
        form |= {name: np.log1p(corpus.count_prefixed(sign)) for name, sign in (("hashtags", "#"), ("links", "http"))}
        tone = {"sentiment": score_sentiment(corpus)} | {
            f"{name}_words": column
            for name, column in zip(lexicon.names, lexicon.compute_shares(corpus).T, strict=True)
        }
        pairs = self._bigram_numbers()
        own = {
            "likeness_to_own_last_ten_posts": self._likeness(*pairs),
            "uses_a_new_phrase": self._uses_new_bigram(*pairs),
        }
        self._themes = {"style": list(form), "tone": list(tone), "wording": list(own)}
        self.posts = Timeline(self.users, self.times, **form, **tone, **own)
        self._first_post = {
            "first_post_length": form["words"],
            "first_post_asks": form["questions"],
            "first_post_tells_of_oneself": tone["i_words"] > 0,
        }

        row_of = pl.DataFrame({"tweet": posts["tweet"], "row": np.arange(posts.height)})
        answers = history.answers.join(row_of, on="tweet", maintain_order="left")
        rows = answers["row"].to_numpy()
        heard = {"sentiment": tone["sentiment"], "length": form["words"]} | {
            name: tone[f"{name}_words"] for name in ("you", "thanks", *EMOTIONS[:3])
        }
        threads = answers["parent"].is_in(posts.filter(kind="original")["tweet"].implode()).to_numpy()
        self._answers = Timeline(
            answers["target"].to_numpy(),
            to_epoch_ms(answers["at"]),
            **{name: values[rows] for name, values in heard.items()},
        )
        self._threads = Timeline(
            answers["target"].to_numpy(), to_epoch_ms(answers["at"]), words=self.words.lengths[rows] * threads
        )
        first_answers = history.answers.drop_nulls("parent").group_by(tweet="parent").agg(pl.col("at").min())
        self._answered_at = to_epoch_ms(row_of.join(first_answers, on="tweet", how="left", maintain_order="left")["at"])

    def features(self, users: Ints, at: Ints, cutoff: int, communities: Ints) -> FeaturesByTheme:
        start = at - self.history.horizon
        means = self.posts.average(users, start, at)
        themes = {theme: {name: means[name] for name in names} for theme, names in self._themes.items()}
        has_posted = np.isfinite(self.posts.find_earliest(users, at))
        first = self.posts.order[np.minimum(self.posts.locate(users, MIN_TIME), len(self.posts) - 1)]
        answered = (self._answered_at[first] != UNKNOWN_TIME) & (self._answered_at[first] < at)
        opening = {name: values[first] for name, values in self._first_post.items()} | {
            "first_post_was_answered": answered
        }
        return themes | {
            "first_post": {name: np.where(has_posted, values, np.nan) for name, values in opening.items()},
            "tone_of_answers": {
                f"answers_{name}": values for name, values in self._answers.average(users, start, at).items()
            }
            | {"words_in_threads_started": np.log1p(self._threads.sum("words", users, start, at))},
            "wording": themes["wording"]
            | {name: values[users] for name, values in self._against_the_month(cutoff, communities).items()},
        }

    def _against_the_month(self, cutoff: int, communities: Ints) -> dict[str, Floats]:
        """How each user's words stand against everyone's in the month, or the horizon, before the cutoff."""
        chosen = np.arange(*np.searchsorted(self.times, [cutoff - max(MONTH, self.history.horizon), cutoff]))
        corpus, authors, size = self.words.take(chosen), self.users[chosen], len(communities)
        owners, first, second = corpus.list_bigrams()
        which, counts = np.unique(
            first.astype(np.int64) * len(corpus.vocabulary) + second, return_inverse=True, return_counts=True
        )[1:]
        # Each pair is judged by the others, or a rare one would look likely for having been used.
        chance = (counts[which] - 1 + _SMOOTHING) / (
            np.bincount(first, minlength=1)[first] - 1 + _SMOOTHING * len(np.unique(corpus.ids))
        )
        terms = corpus.count_terms()
        terms.sum_duplicates()
        rarity = (
            np.log(max(corpus.size, 1) / np.maximum(np.bincount(terms.indices, minlength=terms.shape[1]), 1))
            * self._is_content
        )
        by_user = normalise_rows(sum_rows_by_group(terms, authors, size), rarity)
        by_group = sum_rows_by_group(by_user, communities, size)
        entries = by_user.tocoo()
        shared = np.bincount(
            entries.row, entries.data * (by_group[communities[entries.row], entries.col] if entries.nnz else 0), size
        )
        own = np.bincount(entries.row, entries.data**2, size)
        others = by_group.multiply(by_group).sum(axis=1)[communities] - 2 * shared + own
        return {
            "cross_entropy": safe_divide(
                np.bincount(authors[owners], -np.log2(chance), size), np.bincount(authors[owners], minlength=size)
            ),
            "esotericity": safe_divide(
                np.bincount(authors, corpus.sum_per_text(rarity), size),
                np.bincount(authors, corpus.sum_per_text(self._is_content), size),
            ),
            "topical_coherence_with_the_community": safe_divide(
                shared - own, np.sqrt(own * np.where(others > 1e-4, others, 0))
            ),
        }

    def _bigram_numbers(self) -> tuple[Ints, Ints, Ints]:
        """Each pair's post, its number among distinct pairs, and where each number first occurs."""
        owners, first, second = self.words.list_bigrams()
        firsts, numbers = np.unique(
            first.astype(np.int64) * len(self.words.vocabulary) + second, return_index=True, return_inverse=True
        )[1:]
        return owners, numbers, firsts

    def _uses_new_bigram(self, owners: Ints, numbers: Ints, firsts: Ints) -> Floats:
        """Whether a post has a pair of words that someone else was the first to use, within the past three months."""
        coined_in = owners[firsts][numbers]
        taken_up = (self.users[coined_in] != self.users[owners]) & (
            self.times[owners] - self.times[coined_in] < 3 * MONTH
        )
        return np.bincount(owners, taken_up, len(self.users)) > 0

    def _likeness(self, owners: Ints, numbers: Ints, firsts: Ints) -> Floats:
        offsets = np.searchsorted(owners, np.arange(len(self.users) + 1))
        return _jaccard_to_recent(
            offsets, numbers, np.argsort(self.users, kind="stable"), self.users.astype(np.int64), len(firsts)
        )


@kernel
def _jaccard_to_recent(offsets: Ints, pairs: Ints, order: Ints, users: Ints, distinct: int) -> Floats:
    """The Jaccard index of each post's pairs of words and those of its author's ten posts before."""
    likeness, held, seen_in = np.full(len(order), np.nan), np.zeros(distinct, np.int32), np.full(distinct, -1)
    oldest = size = 0
    for place in range(len(order)):
        post = order[place]
        while oldest < place and (place - oldest > _OWN_POSTS or users[order[oldest]] != users[post]):
            for pair in pairs[offsets[order[oldest]] : offsets[order[oldest] + 1]]:
                held[pair] -= 1
                size -= held[pair] == 0
            oldest += 1
        before, common = size, 0
        for pair in pairs[offsets[post] : offsets[post + 1]]:
            common += held[pair] > 0 and seen_in[pair] != post
            size += held[pair] == 0
            held[pair] += 1
            seen_in[pair] = post
        if before:
            likeness[post] = common / size
    return likeness
