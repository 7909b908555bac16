"""Finding ids that two sources give to different things, as two files do whose ids are row numbers."""

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.merge.stacking import PART, PART_TYPE
from groundswell.graph.merge.texts import is_copy_of
from groundswell.graph.schema import Node

# The column that puts the rows to compare in order.
SOURCE = "_source"
# With fewer shared ids than this, new words and times under the same author may well be corrections.
_LEAST_SUSPECTS = 3
_LONGEST_ROW_NUMBER = 8


def could_be_row_number(ids: pl.Expr) -> pl.Expr:
    """Say whether each id, without any namespace, is too short to be one that a platform gave."""
    return ids.str.contains(rf"(?:^|:)[^:]{{1,{_LONGEST_ROW_NUMBER}}}$")


def find_clashes(rows: pl.DataFrame, node: Node) -> pl.DataFrame:
    """Compare each row with the one before it that has its id.

    Args:
        rows: Posts with `id`, `text`, `created_at`, `author` and `handle`; petitions with `id`, `title`, `text` and
            `url`; or users with `id`, `handle` and `name`. `SOURCE` gives their order.
        node: Which of these they are.

    Returns:
        The `id` and `SOURCE` of each row that has such a forerunner, the forerunner's `earlier_source`, and two flags.
        `clashes` says that the row is another thing. `is_suspect` says that it is if many rows are like it.
    """
    rows = rows.filter(pl.col("id").is_duplicated()).sort("id", SOURCE)
    pairs = rows.with_columns(pl.all().shift().name.prefix("earlier_"), earlier_source=pl.col(SOURCE).shift())
    pairs = pairs.filter(pl.col("id") == pl.col("earlier_id"))
    if node is model.TWEET:
        # Most pairs are copies, and the comparisons below take no time over a missing text.
        pairs = pairs.with_columns(pl.when(_differs("text")).then(pl.col("text", "earlier_text")))
        is_other_time = _differs("created_at")
        is_other_context = pl.all_horizontal(is_other_time.fill_null(True), _is_other_author().fill_null(True))
        has_context = is_other_time.is_not_null() | _is_other_author().is_not_null()
        clashes = _is_other_text("text") & is_other_context & has_context
        is_suspect = _shares_few_words("text") & (is_other_time.fill_null(True) | _is_other_author())
    elif node is model.USER:
        # Anyone may change both, so only many such rows tell.
        clashes = pl.lit(False)
        is_suspect = _differs("handle") & _differs("name")
    else:
        lacks_address = pl.col("url").is_null() | pl.col("earlier_url").is_null()
        is_rewritten = _shares_few_words("title") | _shares_few_words("text")
        clashes = lacks_address & _is_other_text("title") & _is_other_text("text") & is_rewritten
        is_suspect = lacks_address & _shares_few_words("title") & _is_other_text("text").fill_null(True)
    is_suspect &= could_be_row_number(pl.col("id"))
    return pairs.select(
        "id", SOURCE, "earlier_source", clashes=clashes.fill_null(False), is_suspect=is_suspect.fill_null(False)
    )


def mostly_clash(compared: pl.DataFrame) -> bool:
    """Say whether most shared ids stand for different things, so that the sources must number things apart.

    Args:
        compared: Rows from `find_clashes`.
    """
    clashes = compared["clashes"].sum()
    suspects = (compared["clashes"] | compared["is_suspect"]).sum()
    half = compared.height / 2
    return clashes > half or (suspects > half and suspects >= _LEAST_SUSPECTS)


def compare_files(stacked: Dataset, first_new: int, node: Node) -> pl.DataFrame:
    """Do as `find_clashes` does, for the posts, petitions or users of new files.

    Args:
        stacked: The rows of the files that are loaded already, in order, and then those of the new files.
        first_new: The `PART` of the first new file. The new files are also compared with each other.
        node: The type of node to compare.

    Returns:
        The comparisons of the new files' rows. A `SOURCE` is a file's `PART`.
    """
    sightings = stacked[node].select("id", PART)
    new_ids = sightings.filter(pl.col(PART) >= first_new)["id"]
    ids = sightings.filter(among("id", new_ids)).unique()["id"]
    shared_ids = ids.filter(ids.is_duplicated())
    if shared_ids.is_empty():
        return pl.DataFrame(schema={SOURCE: PART_TYPE})
    describe = {model.TWEET: _describe_posts, model.PETITION: _describe_petitions, model.USER: _describe_users}[node]
    described = describe(stacked, shared_ids).rename({PART: SOURCE})
    return find_clashes(described, node).filter(pl.col(SOURCE) >= first_new)


def _describe_posts(files: Dataset, ids: pl.Series) -> pl.DataFrame:
    """Return what tells each file's posts with these ids apart. A retweet has its original's text."""
    is_stand_in = pl.col("id").str.starts_with(model.DERIVED) | pl.col("id").str.starts_with(model.PLACEHOLDER)
    posts = files.tweets.select(PART, "id", "text", "created_at").filter(among("id", ids), ~is_stand_in)
    copied = files.retweets.join(files.tweets.select(PART, target="id", copied_text="text"), on=[PART, "target"])
    authors = files.posts.filter(pl.col("assumed").is_null()).select(PART, id="target", author="source")
    handles = files.users.select(PART, author="id", handle=pl.col("screen_name").str.to_lowercase())
    return (
        posts.join(copied.select(PART, "copied_text", id="source"), on=[PART, "id"], how="left")
        .join(authors, on=[PART, "id"], how="left")
        .join(handles, on=[PART, "author"], how="left")
        .select(PART, "id", "created_at", "author", "handle", text=pl.coalesce("text", "copied_text"))
        .drop_nulls("text")
        .sort("author", "text")
        .unique([PART, "id"], keep="first")
    )


def _describe_petitions(files: Dataset, ids: pl.Series) -> pl.DataFrame:
    petitions = files.petitions.filter(among("id", ids)).drop_nulls("title")
    return petitions.group_by(PART, "id").agg(pl.col("title", "text", "url").max())


def _describe_users(files: Dataset, ids: pl.Series) -> pl.DataFrame:
    users = files.users.filter(among("id", ids))
    return users.select(PART, "id", "name", handle=pl.col("screen_name").str.to_lowercase()).drop_nulls()


def _differs(column: str) -> pl.Expr:
    """Say whether a value differs from its forerunner's. Null means that either is missing."""
    return pl.col(column) != pl.col(f"earlier_{column}")


def _is_other_author() -> pl.Expr:
    is_handle = pl.col("author", "earlier_author").str.starts_with(model.HANDLE)
    return pl.when(pl.any_horizontal(is_handle)).then(_differs("handle")).otherwise(_differs("author"))


def _is_other_text(column: str) -> pl.Expr:
    text = pl.col(column)
    earlier = pl.col(f"earlier_{column}")
    return ~is_copy_of(text, earlier) & ~is_copy_of(earlier, text)


def _shares_few_words(column: str) -> pl.Expr:
    """Say whether the shorter of two different texts has at most half of its words in common with the other."""
    words, earlier = (
        pl.when(_differs(column)).then(name).str.to_lowercase().str.extract_all(r"\w+").list.unique()
        for name in (column, f"earlier_{column}")
    )
    shared = words.list.set_intersection(earlier).list.len()
    return _is_other_text(column) & (2 * shared <= pl.min_horizontal(words.list.len(), earlier.list.len()))
