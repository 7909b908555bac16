"""The hashtags, mentions and links of posts: as the file lists them, else from the text."""

from collections.abc import Callable

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset
from groundswell.graph.hashtags import fold_hashtag
from groundswell.graph.merge.sightings import CUT_OFF
from groundswell.loaders.assembly import people
from groundswell.loaders.values import ids
from groundswell.loaders.values import text as texts


def build_entities(posts: pl.DataFrame) -> Dataset:
    """Rows have the content's `holder`, its `text`, whether that is a retweet's `copy`, and when it was `seen`."""
    # A retweet cuts its original's text anywhere, so the last word may be half a hashtag, handle or link.
    last_word = rf"(\S*){CUT_OFF}"
    cut = pl.when("copy").then(pl.col("text"))
    posts = posts.with_columns(
        text=pl.coalesce(cut.str.replace(last_word, ""), "text"),
        stump=cut.str.extract(last_word).str.to_lowercase(),
    )
    mentions = _mentions(posts)
    return Dataset.of(
        users=people.sightings(mentions, "target", "item", pl.col("seen")),
        mentions=mentions.filter("in_content").select("target", "leading", source="holder"),
        tags=_tags(posts),
        contains=_links(posts),
    )


def _listed(posts: pl.DataFrame, column: str, find: Callable[[pl.Expr], pl.Expr], sign: str) -> pl.DataFrame:
    given = pl.col(column).is_not_null()
    found = posts.filter(~given & pl.col("text").str.contains(sign)).with_columns(find(pl.col("text")).alias(column))
    return pl.concat([posts.filter(given), found.with_columns(stump=pl.lit(None, pl.String))])


def _is_whole(marker: str) -> pl.Expr:
    """Twitter lists the half word at a cut as if it were whole."""
    stump = pl.col("stump").str.extract(f"{marker}(.*)$")
    item = pl.when(stump.is_not_null()).then(pl.col("item")).str.to_lowercase().str.strip_chars_start("#@")
    return (stump != item).fill_null(True)


def _tags(posts: pl.DataFrame) -> pl.DataFrame:
    listed = _listed(posts.select("holder", "text", "stump", "hashtags"), "hashtags", texts.hashtags_in, "[#＃]")
    tags = (
        listed.select("holder", "stump", item="hashtags").explode("item").drop_nulls("item").filter(_is_whole("[#＃]"))
    )
    spellings = tags["item"].unique()
    names = pl.Series("target", map(fold_hashtag, spellings.to_list()), pl.String)
    return tags.join(
        pl.DataFrame([spellings, names]).filter(ids.key(pl.col("target")).is_not_null()), on="item"
    ).select("target", source="holder")


def _links(posts: pl.DataFrame) -> pl.DataFrame:
    listed = _listed(posts.select("holder", "text", "stump", "urls"), "urls", texts.links_in, "://")
    links = listed.select("holder", "stump", item="urls").explode("item").drop_nulls("item").filter(_is_whole("^"))
    return links.select(source="holder", target=ids.key(pl.col("item").str.strip_chars())).drop_nulls()


def _mentions(posts: pl.DataFrame) -> pl.DataFrame:
    posts = posts.select("holder", "text", "stump", "seen", "mentions", "mention_ids", "credited")
    # Ids go with handles only where the file lists one for each.
    paired = pl.col("mention_ids").list.len() == pl.col("mentions").list.len()
    only_ids = pl.col("mentions").is_null() & pl.col("mention_ids").is_not_null()
    posts = posts.with_columns(
        mentions=pl.when(only_ids).then(_nulls_like("mention_ids")).otherwise("mentions"),
        mention_ids=pl.when(paired | only_ids).then("mention_ids"),
    )
    listed = _listed(posts, "mentions", texts.mentions_in, "[@＠]").filter(pl.col("mentions").list.len() > 0)
    opens = pl.when(pl.col("text").str.contains(r"^\s*@")).then("text")
    rows = (
        listed.with_columns(
            mention_ids=pl.coalesce("mention_ids", _nulls_like("mentions")), opening=texts.opening_handles(opens)
        )
        .rename({"mentions": "item"})
        .explode("item", "mention_ids")
        .filter(_is_whole("[@＠]"))
    )
    rows = rows.with_columns(user_id=ids.exact(pl.lit(ids.parse_ids(rows["mention_ids"], rtweet=True))))
    # Twitter gives -1 for the id of an account that is gone.
    rows = people.with_user(rows.with_columns(pl.col("user_id").replace("-1", None)), "target", "user_id", "item")
    handle = pl.col("item").str.to_lowercase()
    credit = (handle == pl.col("credited")).fill_null(False)
    repeated = pl.when(credit).then("text").str.to_lowercase().str.contains(model.HANDLE + handle, literal=True)
    return rows.drop_nulls("target").with_columns(
        leading=pl.when(pl.col("opening").list.contains(handle)).then(True),
        in_content=~credit | repeated.fill_null(False),
    )


def _nulls_like(column: str) -> pl.Expr:
    return pl.col(column).list.eval(pl.when(False).then(pl.element()))
