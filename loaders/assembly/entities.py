"""Building the hashtags, mentions and links of posts: from the lists that a file gives, or else from the text."""

from collections.abc import Callable

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.hashtags import fold_hashtag
from groundswell.graph.merge.sightings import CUT_OFF
from groundswell.loaders.assembly import people
from groundswell.loaders.ledger import Ledger
from groundswell.loaders.values import ids
from groundswell.loaders.values import text as texts

_HASH_SIGN = "[#＃]"
_AT_SIGN = "[@＠]"


def build_entities(posts: pl.DataFrame, namespace: str | None) -> Dataset:
    """Build the edges from posts to their hashtags, mentioned users and links.

    Args:
        posts: Rows with a post's `text`, and its lists `hashtags`, `mentions`, `mention_ids` and `urls`, which are
            null where the text should decide. They also have these columns:

            - `content_id`: the post that the text belongs to, which for a retweet is its original.
            - `text_is_copy`: whether the text is a retweet's copy, which may be cut off.
            - `retweeted_handle`: for a retweet, the handle of its original's author, in lower case.
            - `seen_at`: when the row was true.
        namespace: A prefix for the ids of mentioned users.

    Returns:
        The tables `tags`, `mentions` and `contains`, and the mentioned `users`.
    """
    posts = _split_off_cut_word(posts)
    mentions = _find_mentions(posts, namespace)
    return Dataset.of(
        users=people.list_named_users(mentions, "target", "item", pl.col("seen_at")),
        mentions=mentions.filter("in_content").select("target", "leading", source="content_id"),
        tags=_find_hashtags(posts),
        contains=_find_links(posts),
    )


def reject_posts_with_too_many_hashtags(posts: pl.DataFrame, ledger: Ledger) -> pl.DataFrame:
    """Reject the rows whose list of `hashtags`, or else whose `text`, has more than the limit.

    Args:
        posts: The rows, with their `line`.
        ledger: Records the rejected rows.
    """
    # A hashtag takes at least two characters, so shorter texts needn't be searched.
    long_text = pl.when(pl.col("text").str.len_bytes() > 2 * model.MOST_HASHTAGS).then("text")
    count = pl.coalesce(pl.col("hashtags").list.len(), texts.hashtags_in(long_text).list.len())
    reason = f"the post has more hashtags than the limit of {model.MOST_HASHTAGS}"
    return ledger.reject_rows(posts, count > model.MOST_HASHTAGS, reason)


def _split_off_cut_word(posts: pl.DataFrame) -> pl.DataFrame:
    """Move the last word of a retweet's cut-off text to `cut_word`, since it may be half a hashtag, handle or link."""
    last_word = rf"(\S*){CUT_OFF}"
    copied_text = pl.when("text_is_copy").then(pl.col("text"))
    return posts.with_columns(
        text=pl.coalesce(copied_text.str.replace(last_word, ""), "text"),
        cut_word=copied_text.str.extract(last_word).str.to_lowercase(),
    )


def _fill_list_from_text(
    posts: pl.DataFrame, column: str, find_items: Callable[[pl.Expr], pl.Expr], sign: str
) -> pl.DataFrame:
    """Fill a column's null lists from the text. Posts with no list, and no `sign` in their text, are dropped."""
    has_list = pl.col(column).is_not_null()
    from_text = posts.filter(~has_list & pl.col("text").str.contains(sign))
    from_text = from_text.with_columns(find_items(pl.col("text")).alias(column))
    # The text no longer has its cut word, so everything that is found in it is whole.
    from_text = from_text.with_columns(cut_word=pl.lit(None, pl.String))
    return pl.concat([posts.filter(has_list), from_text])


def _is_whole(sign: str) -> pl.Expr:
    """Tell whether an `item` differs from what follows `sign` in the cut word, which Twitter lists as if whole."""
    cut_item = pl.col("cut_word").str.extract(f"{sign}(.*)$")
    item = pl.when(cut_item.is_not_null()).then(pl.col("item")).str.to_lowercase().str.strip_chars_start("#@")
    return (cut_item != item).fill_null(True)


def _explode_items(posts: pl.DataFrame, column: str) -> pl.DataFrame:
    return posts.select("content_id", "cut_word", item=column).explode("item").drop_nulls("item")


def _find_hashtags(posts: pl.DataFrame) -> pl.DataFrame:
    posts = posts.select("content_id", "text", "cut_word", "hashtags")
    posts = _fill_list_from_text(posts, "hashtags", texts.hashtags_in, _HASH_SIGN)
    tags = _explode_items(posts, "hashtags").filter(_is_whole(_HASH_SIGN))
    spellings = tags["item"].unique()
    folded = pl.Series("target", map(fold_hashtag, spellings.to_list()), pl.String)
    lookup = pl.DataFrame([spellings, folded]).filter(ids.node_key(pl.col("target")).is_not_null())
    return tags.join(lookup, on="item").select("target", source="content_id")


def _find_links(posts: pl.DataFrame) -> pl.DataFrame:
    posts = posts.select("content_id", "text", "cut_word", "urls")
    posts = _fill_list_from_text(posts, "urls", texts.links_in, "://")
    # A link has no sign before it, so the whole cut word is compared.
    links = _explode_items(posts, "urls").filter(_is_whole("^"))
    return links.select(source="content_id", target=ids.node_key(pl.col("item").str.strip_chars())).drop_nulls()


def _find_mentions(posts: pl.DataFrame, namespace: str | None) -> pl.DataFrame:
    """Return a row for each mention, with the handle in `item` and the user's key in `target`.

    `leading` says that the handle only opens the text. `in_content` is false where it is only a retweet's `RT @handle`.
    """
    mentions = _explode_mentions(posts)
    user_ids = ids.parse_ids(mentions["mention_ids"], rtweet=True)
    mentions = mentions.with_columns(user_id=ids.exact_or_null(pl.lit(user_ids)))
    # Twitter gives -1 for the id of an account that is gone.
    mentions = mentions.with_columns(pl.col("user_id").replace("-1", None))
    mentions = people.add_user_key(mentions, "target", "user_id", "item", namespace)

    handle = pl.col("item").str.to_lowercase()
    is_retweeted_author = (handle == pl.col("retweeted_handle")).fill_null(False)
    lowered_text = pl.when(is_retweeted_author).then("text").str.to_lowercase()
    is_also_in_text = lowered_text.str.contains(model.HANDLE + handle, literal=True).fill_null(False)
    return mentions.drop_nulls("target").with_columns(
        leading=pl.when(pl.col("leading_handles").list.contains(handle)).then(True),
        in_content=~is_retweeted_author | is_also_in_text,
    )


def _explode_mentions(posts: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each mention, with its handle in `item` and its id in `mention_ids`. Either may be null."""
    posts = posts.select("content_id", "text", "cut_word", "seen_at", "mentions", "mention_ids", "retweeted_handle")
    # Ids can be paired with handles only where the file lists one for each.
    is_paired = pl.col("mention_ids").list.len() == pl.col("mentions").list.len()
    has_only_ids = pl.col("mentions").is_null() & pl.col("mention_ids").is_not_null()
    posts = posts.with_columns(
        mentions=pl.when(has_only_ids).then(_nulls_like("mention_ids")).otherwise("mentions"),
        mention_ids=pl.when(is_paired | has_only_ids).then("mention_ids"),
    )
    posts = _fill_list_from_text(posts, "mentions", texts.mentions_in, _AT_SIGN)
    posts = posts.filter(pl.col("mentions").list.len() > 0)
    text_opening_with_handle = pl.when(pl.col("text").str.contains(r"^\s*@")).then("text")
    posts = posts.with_columns(
        mention_ids=pl.coalesce("mention_ids", _nulls_like("mentions")),
        leading_handles=texts.leading_handles_in(text_opening_with_handle),
    )
    return posts.rename({"mentions": "item"}).explode("item", "mention_ids").filter(_is_whole(_AT_SIGN))


def _nulls_like(column: str) -> pl.Expr:
    """Return lists of nulls that are as long as the column's lists."""
    return pl.col(column).list.eval(pl.when(False).then(pl.element()))
