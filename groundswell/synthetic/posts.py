"""The campaign's posts: their text, hashtags, links, places and counts."""

import numpy as np
import polars as pl

from groundswell.synthetic.language import (
    CAMPAIGN_TAG,
    NEGATIVE_WORDS,
    POSITIVE_WORDS,
    RARE_WORDS,
    TAGS_PER_THEME,
    THEME_TAGS,
    generate_sentences,
)
from groundswell.synthetic.people import FRIENDS, People
from groundswell.synthetic.petitions import NO_PETITION, choose_petitions
from groundswell.synthetic.post_traits import (
    KIND_SHARES,
    NO_PARENT,
    ORIGINAL,
    REPLY,
    RETWEET,
    PostTraits,
    draw_post_traits,
)
from groundswell.synthetic.sampling import draw_flags, draw_zipf, gather_words, only_where
from groundswell.synthetic.timeline import BURSTS, MEETING_BURST, MEETING_TAG, NO_BURST

_FIRST_TWEET_ID = 1_876_000_000_000_000_001
_TWEET_ID_STEP = 4099
_CENTRE_LATITUDE = 52
_CENTRE_LONGITUDE = -1.5


def generate_posts(
    random: np.random.Generator, people: People, handles: pl.Series, petitions: pl.DataFrame, count: int
) -> pl.DataFrame:
    """Generate the campaign's posts.

    Args:
        random: The source of randomness.
        people: The participants.
        handles: Each participant's handle.
        petitions: The petitions that posts can link to.
        count: The number of posts.

    Returns:
        The posts in order of `day`. `user` and `mention` are indexes of people, `parent` is a row of this table, and
        `petition` a row of `petitions`. A retweet has a text of its own here, which is replaced when it is written.
    """
    traits = draw_post_traits(random, people, count)
    friend = people.friends[traits.user, random.integers(FRIENDS, size=count)]
    petition = choose_petitions(random, petitions, traits.theme, traits.day)
    has_mention = draw_flags(random, 0.2, count) & (friend != traits.user)
    can_share = (petition != NO_PETITION) & (traits.kind == ORIGINAL) & (traits.burst == NO_BURST)
    shares_petition = draw_flags(random, 0.14, count) & can_share
    hashtags = _draw_hashtags(random, traits)
    latitude, longitude = _draw_coordinates(random, traits)
    posts = pl.DataFrame(
        {
            "user": traits.user,
            "day": traits.day,
            "media": traits.has_media.astype(int),
            "is_positive": traits.is_positive,
            "burst": traits.burst,
        }
    ).with_columns(
        id=(pl.int_range(count) * _TWEET_ID_STEP + _FIRST_TWEET_ID).cast(pl.String),
        kind=gather_words(list(KIND_SHARES), traits.kind),
        parent=only_where(traits.parent != NO_PARENT, pl.Series(traits.parent)),
        mention=only_where(has_mention, pl.Series(friend)),
        petition=only_where(shares_petition, pl.Series(petition)),
        hashtags=hashtags,
        latitude=latitude,
        longitude=longitude,
        retweets=np.bincount(traits.parent[traits.kind == RETWEET], minlength=count),
        replies=np.bincount(traits.parent[traits.kind == REPLY], minlength=count),
        favorites=random.poisson(np.exp(traits.appeal) * people.popularity[traits.user] ** 0.5 / 2),
    )
    sentence = _draw_sentences(random, traits, handles)
    mention = "@" + handles.gather(posts["mention"])
    tags = pl.when(pl.col("hashtags").list.len() > 0).then("#" + pl.col("hashtags").list.join(" #"))
    url = petitions["url"].gather(posts["petition"])
    return posts.with_columns(
        text=pl.concat_str(sentence, mention, tags, url, separator=" ", ignore_nulls=True), url=url
    )


def _draw_hashtags(random: np.random.Generator, traits: PostTraits) -> pl.Expr:
    """A post may have the campaign's hashtag, two of its theme's, a rare one, and that of its burst."""
    count = len(traits)
    tags = [only_where(draw_flags(random, 0.5, count), gather_words([CAMPAIGN_TAG], np.zeros(count, int)))]
    for _ in range(2):
        has_theme_tag = draw_flags(random, 0.55, count)
        theme_tag = traits.theme * TAGS_PER_THEME + draw_zipf(random, TAGS_PER_THEME, count)
        tags.append(only_where(has_theme_tag, gather_words(THEME_TAGS, theme_tag)))
    has_rare_tag = draw_flags(random, 0.08, count)
    tags.append(only_where(has_rare_tag, RARE_WORDS.gather(draw_zipf(random, len(RARE_WORDS), count))))
    has_burst_tag = (traits.burst == MEETING_BURST) | (traits.is_in_news_burst & draw_flags(random, 0.8, count))
    burst_tags = [*(burst.hashtag for burst in BURSTS), MEETING_TAG]
    tags.append(only_where(has_burst_tag, gather_words(burst_tags, np.maximum(traits.burst, 0))))
    return pl.concat_list(tags).list.drop_nulls().list.unique(maintain_order=True)


def _draw_coordinates(random: np.random.Generator, traits: PostTraits) -> tuple[pl.Expr, pl.Expr]:
    """Return latitudes and longitudes. Each news burst has a place of its own, and other posts seldom have any."""
    count = len(traits)
    is_in_burst = traits.is_in_news_burst
    has_place = draw_flags(random, np.where(is_in_burst, 0.3, 0.01), count)
    north = np.where(is_in_burst, traits.news_burst / 9, random.normal(0, 1, count))
    latitude = _CENTRE_LATITUDE + north + random.normal(0, 0.02, count)
    east = np.where(is_in_burst, np.sin(traits.news_burst), random.normal(0, 1, count))
    longitude = _CENTRE_LONGITUDE + east + random.normal(0, 0.02, count)
    return only_where(has_place, pl.Series(latitude)), only_where(has_place, pl.Series(longitude))


def _draw_sentences(random: np.random.Generator, traits: PostTraits, handles: pl.Series) -> pl.Expr:
    """A sentence has the handle that it answers, words of its burst and theme, and usually a word of sentiment."""
    count = len(traits)
    parts: list[pl.Expr | pl.Series] = [
        only_where(traits.kind == REPLY, "@" + handles.gather(traits.user[traits.parent]))
    ]
    burst_words = np.array([burst.words.split() for burst in BURSTS])
    first_burst_word = traits.news_burst * burst_words.shape[1]
    # One of the burst's first two words, and then one of its last two.
    for offset in (0, 2):
        burst_word = first_burst_word + offset + random.integers(2, size=count)
        parts.append(only_where(traits.is_in_news_burst, gather_words(burst_words, burst_word)))
    parts.append(generate_sentences(random, traits.theme))
    shows_sentiment = draw_flags(random, 0.7, count)
    first_sentiment_word = np.where(traits.is_positive, len(NEGATIVE_WORDS), 0)
    sentiment_word = first_sentiment_word + random.integers(len(NEGATIVE_WORDS), size=count)
    parts.append(only_where(shows_sentiment, gather_words(NEGATIVE_WORDS + POSITIVE_WORDS, sentiment_word)))
    ending = gather_words([".", "?"], traits.is_question.astype(int))
    return pl.concat_str(parts, separator=" ", ignore_nulls=True) + ending
