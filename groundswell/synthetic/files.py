"""The campaign as the files that a collector would have written."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from groundswell.synthetic.campaign import Campaign
from groundswell.synthetic.timeline import MEETING_BURST
from groundswell.synthetic.twitter_json import ISO_FORMAT, encode_v1_lines, encode_v2_pages

_POSTS_PER_WRITE = 50_000
_LABEL_EVERY = 4
_RETWEET_CHARACTERS = 140


def write_campaign(campaign: Campaign, folder: Path, version: str) -> list[Path]:
    """Write the campaign's tweets as JSON Lines, and its follows, petitions, signatures and updates as CSV.

    Args:
        campaign: The campaign.
        folder: An existing folder to write into.
        version: `v1` for one API v1.1 tweet to a line, or `v2` for API v2 pages as twarc2 saves them.

    Returns:
        The files written, with the tweets first.
    """
    encode = encode_v1_lines if version == "v1" else encode_v2_pages
    tweets_path = folder / "tweets.jsonl"
    with tweets_path.open("wb") as file:
        for posts, parents in _iterate_batches(campaign):
            file.write(encode(posts, parents).encode())
    tables = {
        folder / "follows.csv": campaign.follows,
        folder / "petitions.csv": campaign.petitions,
        folder / "signatures.csv": campaign.signatures,
        folder / "updates.csv": campaign.updates,
    }
    for path, table in tables.items():
        table.write_csv(path, datetime_format=ISO_FORMAT)
    return [tweets_path, *tables]


def write_option_files(campaign: Campaign, folder: Path) -> dict[str, Path]:
    """Write the meeting's transcript, and sentiment labels for a quarter of the tweets about the meeting.

    Args:
        campaign: The campaign.
        folder: An existing folder to write into.

    Returns:
        Each file, under the name of the option that takes it: `transcript` and `labels`.
    """
    paths = {"transcript": folder / "transcript.csv", "labels": folder / "labels.csv"}
    campaign.transcript.select("start", "text").write_csv(paths["transcript"], datetime_format=ISO_FORMAT)
    labelled = campaign.posts.filter(burst=MEETING_BURST).gather_every(_LABEL_EVERY)
    sentiment = pl.when("is_positive").then(pl.lit("positive")).otherwise(pl.lit("negative"))
    labelled.select("id", sentiment=sentiment).write_csv(paths["labels"])
    return paths


def _iterate_batches(campaign: Campaign) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """Yield batches of posts and, row for row, their parents. A parent's row is all null where a post has none."""
    profiles = campaign.users.to_struct()
    for posts in campaign.posts.iter_slices(_POSTS_PER_WRITE):
        parents = _add_profiles(campaign.posts.select(pl.all().gather(posts["parent"])), profiles)
        yield _copy_originals_into_retweets(_add_profiles(posts, profiles), parents), parents


def _add_profiles(posts: pl.DataFrame, profiles: pl.Series) -> pl.DataFrame:
    return posts.with_columns(author=profiles.gather(posts["user"]), mentioned=profiles.gather(posts["mention"]))


def _copy_originals_into_retweets(posts: pl.DataFrame, parents: pl.DataFrame) -> pl.DataFrame:
    """Give each retweet what Twitter does: a truncated copy of the text, a mention of its author, and its count."""
    is_retweet = pl.col("kind") == "retweet"
    copy = "RT @" + parents["author"].struct["screen_name"] + ": " + parents["text"]
    is_too_long = copy.str.len_chars() > _RETWEET_CHARACTERS
    truncated = pl.when(is_too_long).then(copy.str.head(_RETWEET_CHARACTERS - 1) + "…").otherwise(copy)
    return posts.with_columns(
        *(pl.when(~is_retweet).then(name) for name in ("url", "latitude", "longitude")),
        text=pl.when(is_retweet).then(truncated).otherwise("text"),
        hashtags=pl.when(is_retweet).then([]).otherwise("hashtags"),
        mentioned=pl.when(is_retweet).then(parents["author"]).otherwise("mentioned"),
        retweets=pl.when(is_retweet).then(parents["retweets"]).otherwise("retweets"),
    )
