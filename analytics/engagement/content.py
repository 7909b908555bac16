"""Features that a post has by itself: its author's profile, its form, tone and topics, its hashtags' clusters."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints, safe_divide
from groundswell.analytics.engagement.posts import PROFILE
from groundswell.analytics.network.hashtags import build_cooccurrence_graph
from groundswell.analytics.network.kernels.communities import detect_communities
from groundswell.analytics.text.lexicon import Lexicon, score_sentiment
from groundswell.analytics.text.style import compute_style_features
from groundswell.analytics.text.tokens import Corpus, find_usual_spellings
from groundswell.analytics.text.topics import Topics, add_bigrams, learn_topics
from groundswell.analytics.timeline import DAY, UNKNOWN_TIME, to_epoch_ms, to_weekday

# Features by group, then by name.
FeaturesByGroup = dict[str, dict[str, Floats]]
_TOPICS, _CLUSTERS = 15, 10
_MOST_FOR_CLUSTERS = 50_000


class PostBatch:
    """Posts, each read once."""

    def __init__(self, posts: pl.DataFrame) -> None:
        self.posts, self.size = posts, posts.height
        self.corpus, self.tags = Corpus.from_texts(posts["text"]), Corpus.from_tokens(posts["hashtags"])
        self.times = to_epoch_ms(posts["at"])

    def numbers(self, name: str) -> Floats:
        return self.posts[name].cast(pl.Float64).to_numpy()

    @cached_property
    def local_times(self) -> Floats:
        """In the author's zone where that is known, else in UTC."""
        return np.where(
            self.times == UNKNOWN_TIME, np.nan, self.times + np.nan_to_num(self.numbers("utc_offset")) * 1000
        )


@dataclass(frozen=True)
class Subjects:
    """What the campaign talks about, learned from training posts."""

    topics: Topics
    soft: Topics
    # Hashtags in the largest co-occurrence communities, and the community of each.
    hashtags: list[str]
    hard: Ints
    terms: dict[str, list[list[str]]]

    @classmethod
    def learn(cls, batch: PostBatch, rows: int, seed: int) -> "Subjects":
        """From the batch's first `rows` posts."""
        chosen = np.arange(rows)[:: rows // _MOST_FOR_CLUSTERS + 1]
        words, tags = batch.corpus.take(chosen), batch.tags.take(chosen)
        topics, soft = learn_topics(add_bigrams(words.stems), _TOPICS, seed), learn_topics(tags, _CLUSTERS, seed)
        tags = tags.compact()
        graph = build_cooccurrence_graph(
            pl.DataFrame({"tweet": tags.owners, "hashtag": tags.ids}), len(tags.vocabulary)
        )
        labels, uses = (
            detect_communities(graph.outgoing, "louvain", seed=seed).labels,
            np.bincount(tags.ids, minlength=len(tags.vocabulary)),
        )
        kept = np.array([tag for tag in np.argsort(-uses, kind="stable") if labels[tag] < _CLUSTERS], np.int64)
        names = [tags.vocabulary[tag] for tag in kept]
        hard = [
            [f"#{name}" for name, label in zip(names, labels[kept], strict=True) if label == cluster][:5]
            for cluster in range(labels[kept].max(initial=-1) + 1)
        ]
        terms = {
            "topic": topics.list_top_terms(5, find_usual_spellings(words)),
            "soft_cluster": [[f"#{tag}" for tag in each] for each in soft.list_top_terms(5)],
            "hard_cluster": hard,
        }
        return cls(topics, soft, names, labels[kept], terms)

    @cached_property
    def _lookups(self) -> tuple[set[str], dict[str, int]]:
        return set(self.topics.vocabulary), dict(zip(self.hashtags, self.hard.tolist(), strict=True))

    def mixtures(self, batch: PostBatch) -> dict[str, Floats]:
        known, cluster_of = self._lookups
        count = len(self.terms["hard_cluster"])
        clusters = batch.tags.map_vocabulary(lambda tag: cluster_of.get(tag, count), np.int64)[batch.tags.ids]
        hard = np.bincount(
            batch.tags.owners.astype(np.int64) * (count + 1) + clusters, minlength=batch.size * (count + 1)
        ).reshape(batch.size, -1)[:, :count]
        return {
            "topic": self.topics.infer_mixtures(add_bigrams(batch.corpus.stems, known)),
            "soft_cluster": self.soft.infer_mixtures(batch.tags),
            "hard_cluster": hard / np.maximum(batch.tags.lengths, 1)[:, None],
        }


def compute_content_features(batch: PostBatch, lexicon: Lexicon, mixtures: dict[str, Floats]) -> FeaturesByGroup:
    corpus, tags, local = batch.corpus, batch.tags, batch.local_times
    profile = {name: np.log1p(batch.numbers(name).clip(0)) for name in PROFILE[:-1]}
    joined = to_epoch_ms(batch.posts["joined"])
    return {
        "user": profile
        | {
            "followers_per_followed": profile["followers"] - profile["following"],
            "account_age": np.where(joined == UNKNOWN_TIME, np.nan, np.log1p(((local - joined) / DAY).clip(0))),
        },
        "fine_content": compute_style_features(batch.posts["text"], corpus)
        | {name: batch.numbers(name) for name in ("links", "media", "mentions", "is_reply", "is_quote")}
        | {
            "opens_with_a_handle": batch.posts["text"].str.starts_with("@").to_numpy(),
            "hashtags": tags.lengths,
            "hashtags_mean_length": safe_divide(tags.sum_per_text(tags.map_vocabulary(len, np.float64)), tags.lengths),
            "hour": local % DAY / DAY * 24,
            "weekday": to_weekday(local),
        },
        "lexicon": {"sentiment": score_sentiment(corpus)}
        | {
            f"{name}_words": column
            for name, column in zip(lexicon.names, lexicon.compute_shares(corpus).T, strict=True)
        },
        **{
            kind: {f"{kind}_{number}": column for number, column in enumerate(shares.T)}
            for kind, shares in mixtures.items()
        },
    }
