"""Features that a post has by itself: its author's profile, its form, tone and topics, and its hashtags' clusters."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import polars as pl

from groundswell.analytics.compiled import THREADS, Floats, Ints, safe_divide
from groundswell.analytics.engagement.posts import PROFILE
from groundswell.analytics.network.hashtags import build_cooccurrence_graph
from groundswell.analytics.network.kernels.communities import detect_communities
from groundswell.analytics.text.lexicon import Lexicon, score_sentiment
from groundswell.analytics.text.style import compute_style_features
from groundswell.analytics.text.tokens import Corpus, find_usual_spellings
from groundswell.analytics.text.topics import Topics, add_bigrams, learn_topics
from groundswell.analytics.timeline import DAY, UNKNOWN_TIME, to_epoch_ms, to_weekday
from groundswell.graph.parallel import map_on_threads, map_on_workers

# Features by group, then by name.
FeaturesByGroup = dict[str, dict[str, Floats]]

_TOPIC_COUNT = 15
_CLUSTER_COUNT = 10
# Subjects are learned from an evenly spaced sample of at most this many posts.
_MAX_SAMPLE = 50_000
# How many words or hashtags describe each subject.
_TERMS_SHOWN = 5
# Features are computed, and posts scored, this many at a time.
POSTS_PER_PARTITION = 100_000


class Described(NamedTuple):
    """Posts' own features, and their shares of each kind of subject, as `Subjects.mixtures` gives them."""

    features: FeaturesByGroup
    mixtures: dict[str, Floats]


class PostBatch:
    """Posts with their text tokenised once, for all the features to share.

    Attributes:
        posts: The posts, with the columns that `build_post_table` gives.
        size: The number of posts.
        corpus: Each post's tokens.
        tags: Each post's hashtags.
        times: Each post's time in milliseconds, or `UNKNOWN_TIME`.
    """

    def __init__(self, posts: pl.DataFrame) -> None:
        self.posts = posts
        self.size = posts.height
        self.corpus = Corpus.from_texts(posts["text"])
        self.tags = Corpus.from_tokens(posts["hashtags"])
        self.times = to_epoch_ms(posts["at"])

    def numbers(self, name: str) -> Floats:
        """Return the named column as floats, with NaN for null."""
        return self.posts[name].cast(pl.Float64).to_numpy()

    @cached_property
    def local_times(self) -> Floats:
        """Each post's time in milliseconds, or NaN. It is in the author's zone where that is known, else in UTC."""
        offset_seconds = np.nan_to_num(self.numbers("utc_offset"))
        return np.where(self.times == UNKNOWN_TIME, np.nan, self.times + offset_seconds * 1000)


@dataclass(frozen=True)
class Subjects:
    """What a campaign talks about, learned from its training posts.

    The three kinds of subject, `topic`, `soft_cluster` and `hard_cluster`, follow Karbasian, Purohit and Johri,
    "Improving Diversity in Engineering".

    Attributes:
        topics: An LDA model of the posts' stems and bigrams.
        soft: An LDA model of the posts' hashtags, whose topics are the soft clusters.
        hashtags: The hashtags of the largest communities in the co-occurrence network, most used first.
        hard: The community, or hard cluster, of each of `hashtags`.
        terms: For each kind of subject, the leading words or hashtags of each subject.
    """

    topics: Topics
    soft: Topics
    hashtags: list[str]
    hard: Ints
    terms: dict[str, list[list[str]]]

    @classmethod
    def learn(cls, batch: PostBatch, rows: int, seed: int) -> Subjects:
        """Learn the topics and the clusters of hashtags.

        Args:
            batch: The posts.
            rows: How many posts, from the first, may be learned from.
            seed: The seed of LDA and of community detection.
        """
        stride = rows // _MAX_SAMPLE + 1
        sample = np.arange(0, rows, stride)
        words = batch.corpus.take(sample)
        tags = batch.tags.take(sample)
        tasks = [(add_bigrams(words.stems), _TOPIC_COUNT), (tags, _CLUSTER_COUNT)]
        topics, soft = map_on_threads(lambda task: learn_topics(*task, seed), tasks, THREADS)
        hashtags, hard = _cluster_hashtags(tags.compact(), seed)
        terms = {
            "topic": topics.list_top_terms(_TERMS_SHOWN, find_usual_spellings(words)),
            "soft_cluster": [[f"#{tag}" for tag in leading] for leading in soft.list_top_terms(_TERMS_SHOWN)],
            "hard_cluster": _list_leading_hashtags(hashtags, hard),
        }
        return cls(topics, soft, hashtags, hard, terms)

    @cached_property
    def _topic_vocabulary(self) -> set[str]:
        return set(self.topics.vocabulary)

    @cached_property
    def _cluster_by_hashtag(self) -> dict[str, int]:
        return dict(zip(self.hashtags, self.hard.tolist(), strict=True))

    def mixtures(self, batch: PostBatch) -> dict[str, Floats]:
        """Estimate how much of each post is about each subject.

        Args:
            batch: Any posts.

        Returns:
            For each kind of subject, shares with a row for each post and a column for each subject.
        """
        return {
            "topic": self.topics.infer_mixtures(add_bigrams(batch.corpus.stems, self._topic_vocabulary)),
            "soft_cluster": self.soft.infer_mixtures(batch.tags),
            "hard_cluster": self._measure_hard_cluster_shares(batch.tags),
        }

    def _measure_hard_cluster_shares(self, tags: Corpus) -> Floats:
        """Return the share of each post's hashtags that is in each hard cluster."""
        # Hashtags that are in no cluster are counted in an extra last column, which is then dropped.
        unclustered = len(self.terms["hard_cluster"])
        width = unclustered + 1
        clusters = tags.map_vocabulary(lambda tag: self._cluster_by_hashtag.get(tag, unclustered), np.int64)
        cells = tags.owners.astype(np.int64) * width + clusters[tags.ids]
        counts = np.bincount(cells, minlength=tags.size * width).reshape(tags.size, -1)
        return counts[:, :unclustered] / np.maximum(tags.lengths, 1)[:, None]


def _cluster_hashtags(tags: Corpus, seed: int) -> tuple[list[str], Ints]:
    """Return the hashtags of the largest co-occurrence communities, most used first, and the community of each."""
    graph = build_cooccurrence_graph(pl.DataFrame({"tweet": tags.owners, "hashtag": tags.ids}), len(tags.vocabulary))
    # Communities are numbered from the largest down.
    communities = detect_communities(graph.outgoing, "louvain", seed=seed).labels
    uses = np.bincount(tags.ids, minlength=len(tags.vocabulary))
    most_used_first = np.argsort(-uses, kind="stable")
    kept = most_used_first[communities[most_used_first] < _CLUSTER_COUNT]
    return [tags.vocabulary[tag] for tag in kept], communities[kept]


def _list_leading_hashtags(hashtags: list[str], clusters: Ints) -> list[list[str]]:
    """Return the first few hashtags of each cluster, with their `#`."""
    members: list[list[str]] = [[] for _ in range(clusters.max(initial=-1) + 1)]
    for hashtag, cluster in zip(hashtags, clusters, strict=True):
        members[cluster].append(f"#{hashtag}")
    return [names[:_TERMS_SHOWN] for names in members]


def describe_posts(batch: PostBatch, subjects: Subjects, lexicon: Lexicon) -> Described:
    """Compute posts' content features and their shares of each subject. A large batch is divided among workers.

    Args:
        batch: The posts.
        subjects: What the campaign talks about.
        lexicon: The word categories to count.
    """
    if batch.size <= POSTS_PER_PARTITION:
        return _describe_batch(subjects, lexicon, batch)
    partitions = batch.posts.iter_slices(POSTS_PER_PARTITION)
    parts = list(map_on_workers(partial(_describe_partition, subjects, lexicon), partitions, threads=THREADS))
    features = {group: _concatenate([part.features[group] for part in parts]) for group in parts[0].features}
    return Described(features, _concatenate([part.mixtures for part in parts]))


def _describe_partition(subjects: Subjects, lexicon: Lexicon, posts: pl.DataFrame) -> Described:
    return _describe_batch(subjects, lexicon, PostBatch(posts))


def _describe_batch(subjects: Subjects, lexicon: Lexicon, batch: PostBatch) -> Described:
    mixtures = subjects.mixtures(batch)
    return Described(compute_content_features(batch, lexicon, mixtures), mixtures)


def _concatenate(parts: list[dict[str, Floats]]) -> dict[str, Floats]:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def compute_content_features(batch: PostBatch, lexicon: Lexicon, mixtures: dict[str, Floats]) -> FeaturesByGroup:
    """Compute the features that need no other post.

    Args:
        batch: The posts.
        lexicon: The word categories to count.
        mixtures: The result of `Subjects.mixtures` for these posts.

    Returns:
        The groups `user`, `fine_content` and `lexicon`, and a group for each kind of subject. Each feature has a value
        for each post, with NaN where it is unknown.
    """
    groups = {
        "user": _measure_profile(batch),
        "fine_content": _measure_form(batch),
        "lexicon": _measure_tone(batch.corpus, lexicon),
    }
    for kind, shares in mixtures.items():
        groups[kind] = {f"{kind}_{number}": column for number, column in enumerate(shares.T)}
    return groups


def _measure_profile(batch: PostBatch) -> dict[str, Floats]:
    """Describe each post's author, on a log scale."""
    features = {name: np.log1p(batch.numbers(name).clip(0)) for name in PROFILE if name != "utc_offset"}
    features["followers_per_followed"] = features["followers"] - features["following"]
    joined = to_epoch_ms(batch.posts["joined"])
    age_in_days = ((batch.local_times - joined) / DAY).clip(0)
    features["account_age"] = np.where(joined == UNKNOWN_TIME, np.nan, np.log1p(age_in_days))
    return features


def _measure_form(batch: PostBatch) -> dict[str, Floats]:
    """Describe each post's style, what it includes, and when it was posted."""
    texts = batch.posts["text"]
    tags = batch.tags
    hashtag_characters = tags.sum_per_text(tags.map_vocabulary(len, np.float64))
    return {
        **compute_style_features(texts, batch.corpus),
        **{name: batch.numbers(name) for name in ("links", "media", "mentions", "is_reply", "is_quote")},
        "opens_with_a_handle": texts.str.starts_with("@").to_numpy(),
        "hashtags": tags.lengths,
        "hashtags_mean_length": safe_divide(hashtag_characters, tags.lengths),
        "hour": batch.local_times % DAY / DAY * 24,
        "weekday": to_weekday(batch.local_times),
    }


def _measure_tone(corpus: Corpus, lexicon: Lexicon) -> dict[str, Floats]:
    tone = {"sentiment": score_sentiment(corpus)}
    for category, shares in zip(lexicon.names, lexicon.compute_shares(corpus).T, strict=True):
        tone[f"{category}_words"] = shares
    return tone
