"""The campaign as the files that a collector would have written."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from groundswell.synthetic.campaign import Campaign
from groundswell.synthetic.language import BURSTS

_POSTS_PER_WRITE = 50_000
_PAGE = 100
_ISO = "%Y-%m-%dT%H:%M:%S.000Z"
_LABEL_EVERY = 4
_V2_KINDS = {"retweet": "retweeted", "reply": "replied_to", "quote": "quoted"}


def write_campaign(campaign: Campaign, folder: Path, version: str) -> list[Path]:
    """`version` is `v1` for API v1.1 lines, or `v2` for pages as twarc2 saves them."""
    paths = [folder / "tweets.jsonl"]
    with paths[0].open("wb") as file:
        for posts, parents in _batches(campaign):
            lines = (_v1_lines if version == "v1" else _v2_pages)(posts, parents).write_ndjson()
            # API v2 leaves out a field that it has no value for.
            file.write(
                re.sub(
                    r',"(geo":\{"coordinates":null\}|in_reply_to_user_id":null|referenced_tweets":\[\])', "", lines
                ).encode()
            )
    tables = {
        "follows.csv": campaign.follows,
        "petitions.csv": campaign.petitions,
        "signatures.csv": campaign.signatures,
        "updates.csv": campaign.updates,
    }
    for name, table in tables.items():
        paths.append(folder / name)
        table.write_csv(paths[-1], datetime_format=_ISO)
    return paths


def write_option_files(campaign: Campaign, folder: Path) -> dict[str, Path]:
    """The meeting's transcript and some of its tweets' sentiment, by the option that takes each."""
    paths = {"transcript": folder / "transcript.csv", "labels": folder / "labels.csv"}
    campaign.transcript.select("start", "text").write_csv(paths["transcript"], datetime_format=_ISO)
    sentiment = pl.when("glad").then(pl.lit("positive")).otherwise(pl.lit("negative"))
    campaign.posts.filter(burst=len(BURSTS)).gather_every(_LABEL_EVERY).select("id", sentiment=sentiment).write_csv(
        paths["labels"]
    )
    return paths


def _batches(campaign: Campaign) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """Posts with their authors, and row for row their parents, which are all null where a post has none."""

    def with_people(posts: pl.DataFrame) -> pl.DataFrame:
        users = campaign.users.to_struct()
        return posts.with_columns(author=users.gather(posts["user"]), mentioned=users.gather(posts["mention"]))

    for posts in campaign.posts.iter_slices(_POSTS_PER_WRITE):
        parents = with_people(campaign.posts.select(pl.all().gather(posts["parent"])))
        is_retweet = pl.col("kind") == "retweet"
        copy = "RT @" + parents["author"].struct["screen_name"] + ": " + parents["text"]
        cut = pl.when(copy.str.len_chars() > 140).then(copy.str.head(139) + "…").otherwise(copy)
        posts = with_people(posts).with_columns(
            *(pl.when(~is_retweet).then(name) for name in ("url", "latitude", "longitude")),
            text=pl.when(is_retweet).then(cut).otherwise("text"),
            hashtags=pl.when(is_retweet).then([]).otherwise("hashtags"),
            mentioned=pl.when(is_retweet).then(parents["author"]).otherwise("mentioned"),
            retweets=pl.when(is_retweet).then(parents["retweets"]).otherwise("retweets"),
        )
        yield posts, parents


def _field(name: str, of: str = "author") -> pl.Expr:
    return pl.col(of).struct[name]


def _list_of(present: pl.Expr, item: pl.Expr) -> pl.Expr:
    return pl.concat_list(pl.when(present.is_not_null()).then(item)).list.drop_nulls()


def _point() -> pl.Expr:
    return pl.when(pl.col("latitude").is_not_null()).then(
        pl.struct(type=pl.lit("Point"), coordinates=pl.concat_list("longitude", "latitude"))
    )


def _v1(posts: pl.DataFrame) -> pl.DataFrame:
    mention = pl.struct(id_str=_field("id", "mentioned"), screen_name=_field("screen_name", "mentioned"))
    return posts.select(
        created_at=pl.col("created_at").dt.strftime("%a %b %d %H:%M:%S +0000 %Y"),
        id=pl.col("id").cast(pl.Int64),
        id_str="id",
        full_text="text",
        lang=pl.lit("en"),
        retweet_count="retweets",
        favorite_count="favorites",
        coordinates=_point(),
        entities=pl.struct(
            hashtags=pl.col("hashtags").list.eval(pl.struct(text=pl.element())),
            user_mentions=_list_of(pl.col("mentioned"), mention),
            urls=_list_of(pl.col("url"), pl.struct(url="url", expanded_url="url")),
            media=_list_of(pl.col("media").replace(0, None), pl.struct(type=pl.lit("photo"))),
        ),
        user=pl.struct(
            *map(_field, ("screen_name", "name", "description", "verified")),
            id_str=_field("id"),
            followers_count=_field("followers"),
            friends_count=_field("following"),
            statuses_count=_field("statuses"),
        ),
    )


def _v1_lines(posts: pl.DataFrame, parents: pl.DataFrame) -> pl.DataFrame:
    def of_kind(kind: str, value: pl.Series) -> pl.Expr:
        return pl.when(posts["kind"] == kind).then(value)

    embedded = _v1(parents).to_struct()
    return _v1(posts).with_columns(
        retweeted_status=of_kind("retweet", embedded),
        quoted_status=of_kind("quote", embedded),
        in_reply_to_status_id_str=of_kind("reply", parents["id"]),
        in_reply_to_user_id_str=of_kind("reply", parents["author"].struct["id"]),
        in_reply_to_screen_name=of_kind("reply", parents["author"].struct["screen_name"]),
    )


def _v2(posts: pl.DataFrame) -> pl.DataFrame:
    mention = pl.struct(
        id=_field("id", "mentioned"),
        username=_field("screen_name", "mentioned"),
        start=pl.col("text").str.find("@" + _field("screen_name", "mentioned"), literal=True),
    )
    return posts.select(
        "id",
        "text",
        author_id=_field("id"),
        conversation_id="id",
        possibly_sensitive=False,
        source=pl.lit("demo"),
        reply_settings=pl.lit("everyone"),
        created_at=pl.col("created_at").dt.strftime(_ISO),
        lang=pl.lit("en"),
        public_metrics=pl.struct(
            retweet_count="retweets", reply_count="replies", like_count="favorites", quote_count=0
        ),
        attachments=pl.struct(media_keys=_list_of(pl.col("media").replace(0, None), "3_" + pl.col("id"))),
        geo=pl.struct(coordinates=_point()),
        entities=pl.struct(
            hashtags=pl.col("hashtags").list.eval(pl.struct(tag=pl.element())),
            mentions=_list_of(pl.col("mentioned"), mention),
            urls=_list_of(pl.col("url"), pl.struct(url="url", expanded_url="url")),
        ),
    )


def _v2_user(users: pl.Series) -> pl.Series:
    metrics = pl.struct(
        followers_count="followers", following_count="following", tweet_count="statuses", listed_count=0
    )
    return (
        users.struct.unnest()
        .select(
            "id",
            "name",
            "description",
            "verified",
            username="screen_name",
            public_metrics=metrics,
            created_at=pl.lit("2020-01-01T00:00:00.000Z"),
            profile_image_url=pl.lit(""),
            protected=False,
        )
        .to_struct()
    )


def _v2_pages(posts: pl.DataFrame, parents: pl.DataFrame) -> pl.DataFrame:
    page = pl.int_range(posts.height, eager=True) // _PAGE
    reference = pl.struct(type=posts["kind"].replace(_V2_KINDS), id=parents["id"])
    data = _v2(posts).with_columns(
        referenced_tweets=_list_of(pl.lit(parents["id"]), reference),
        in_reply_to_user_id=pl.when(posts["kind"] == "reply").then(parents["author"].struct["id"]),
    )
    people = pl.concat([_v2_user(frame[role]) for frame in (posts, parents) for role in ("author", "mentioned")])
    pages = pl.DataFrame({"page": page, "data": data.to_struct()}).group_by("page", maintain_order=True).agg("data")
    for name, items in (("users", people), ("tweets", _v2(parents).to_struct())):
        listed = pl.DataFrame(
            {"page": pl.concat([page] * (len(items) // len(page))), name: items, "id": items.struct["id"]}
        )
        listed = listed.drop_nulls("id").unique(["page", "id"], maintain_order=True).group_by("page").agg(name)
        pages = pages.join(listed, on="page", how="left", maintain_order="left").with_columns(
            pl.col(name).fill_null([])
        )
    return pages.select(
        "data", includes=pl.struct("users", "tweets"), meta=pl.struct(result_count=pl.col("data").list.len())
    )
