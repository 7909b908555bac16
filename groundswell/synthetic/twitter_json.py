"""The campaign's posts in the JSON of Twitter's API, versions 1.1 and 2."""

import re

import polars as pl

ISO_FORMAT = "%Y-%m-%dT%H:%M:%S.000Z"
_V1_TIME_FORMAT = "%a %b %d %H:%M:%S +0000 %Y"
_TWEETS_PER_PAGE = 100
_V2_REFERENCE_TYPES = {"retweet": "retweeted", "reply": "replied_to", "quote": "quoted"}
# API v2 leaves out a field that it has no value for, but polars writes every field.
_V2_EMPTY_FIELDS = re.compile(r',"(geo":\{"coordinates":null\}|in_reply_to_user_id":null|referenced_tweets":\[\])')

_AUTHOR = pl.col("author").struct
_MENTIONED = pl.col("mentioned").struct


def encode_v1_lines(posts: pl.DataFrame, parents: pl.DataFrame) -> str:
    """Encode posts as API v1.1 tweets, one to a line.

    Args:
        posts: Rows of the campaign's posts, with the profiles of their `author` and of the user `mentioned`.
        parents: The post that each responds to, in the same form, or a row of nulls.
    """

    def only_for(kind: str, value: pl.Series) -> pl.Expr:
        return pl.when(posts["kind"] == kind).then(value)

    embedded = _build_v1_tweets(parents).to_struct()
    tweets = _build_v1_tweets(posts).with_columns(
        retweeted_status=only_for("retweet", embedded),
        quoted_status=only_for("quote", embedded),
        in_reply_to_status_id_str=only_for("reply", parents["id"]),
        in_reply_to_user_id_str=only_for("reply", parents["author"].struct["id"]),
        in_reply_to_screen_name=only_for("reply", parents["author"].struct["screen_name"]),
    )
    return tweets.write_ndjson()


def encode_v2_pages(posts: pl.DataFrame, parents: pl.DataFrame) -> str:
    """Encode posts as API v2 pages of 100 tweets with their `includes`, one page to a line.

    Args:
        posts: Rows of the campaign's posts, with the profiles of their `author` and of the user `mentioned`.
        parents: The post that each responds to, in the same form, or a row of nulls.
    """
    page = pl.int_range(posts.height, eager=True) // _TWEETS_PER_PAGE
    reference = pl.struct(type=posts["kind"].replace(_V2_REFERENCE_TYPES), id=parents["id"])
    tweets = _build_v2_tweets(posts).with_columns(
        referenced_tweets=_optional_list(reference, unless_null=pl.lit(parents["id"])),
        in_reply_to_user_id=pl.when(posts["kind"] == "reply").then(parents["author"].struct["id"]),
    )
    pages = pl.DataFrame({"page": page, "data": tweets.to_struct()}).group_by("page", maintain_order=True).agg("data")
    users = [_build_v2_users(frame[role]) for frame in (posts, parents) for role in ("author", "mentioned")]
    pages = _add_includes(pages, "users", users, page)
    pages = _add_includes(pages, "tweets", [_build_v2_tweets(parents).to_struct()], page)
    pages = pages.select(
        "data", includes=pl.struct("users", "tweets"), meta=pl.struct(result_count=pl.col("data").list.len())
    )
    return _V2_EMPTY_FIELDS.sub("", pages.write_ndjson())


def _add_includes(pages: pl.DataFrame, name: str, columns: list[pl.Series], page: pl.Series) -> pl.DataFrame:
    """Add a list of the distinct objects that each page's posts refer to.

    `page` and each of `columns` have an entry for each post.
    """
    objects = pl.concat(columns)
    included = pl.DataFrame({"page": pl.concat([page] * len(columns)), name: objects, "id": objects.struct["id"]})
    by_page = included.drop_nulls("id").unique(["page", "id"], maintain_order=True).group_by("page").agg(name)
    return pages.join(by_page, on="page", how="left", maintain_order="left").with_columns(pl.col(name).fill_null([]))


def _optional_list(item: pl.Expr, unless_null: pl.Expr) -> pl.Expr:
    """A list of the one item, or an empty list where `unless_null` is null."""
    return pl.concat_list(pl.when(unless_null.is_not_null()).then(item)).list.drop_nulls()


def _media_list(item: pl.Expr) -> pl.Expr:
    return _optional_list(item, unless_null=pl.col("media").replace(0, None))


def _url_list() -> pl.Expr:
    return _optional_list(pl.struct(url="url", expanded_url="url"), unless_null=pl.col("url"))


def _geojson_point() -> pl.Expr:
    point = pl.struct(type=pl.lit("Point"), coordinates=pl.concat_list("longitude", "latitude"))
    return pl.when(pl.col("latitude").is_not_null()).then(point)


def _build_v1_tweets(posts: pl.DataFrame) -> pl.DataFrame:
    mention = pl.struct(id_str=_MENTIONED["id"], screen_name=_MENTIONED["screen_name"])
    return posts.select(
        created_at=pl.col("created_at").dt.strftime(_V1_TIME_FORMAT),
        id=pl.col("id").cast(pl.Int64),
        id_str="id",
        full_text="text",
        lang=pl.lit("en"),
        retweet_count="retweets",
        favorite_count="favorites",
        coordinates=_geojson_point(),
        entities=pl.struct(
            hashtags=pl.col("hashtags").list.eval(pl.struct(text=pl.element())),
            user_mentions=_optional_list(mention, unless_null=pl.col("mentioned")),
            urls=_url_list(),
            media=_media_list(pl.struct(type=pl.lit("photo"))),
        ),
        user=pl.struct(
            screen_name=_AUTHOR["screen_name"],
            name=_AUTHOR["name"],
            description=_AUTHOR["description"],
            verified=_AUTHOR["verified"],
            id_str=_AUTHOR["id"],
            followers_count=_AUTHOR["followers"],
            friends_count=_AUTHOR["following"],
            statuses_count=_AUTHOR["statuses"],
        ),
    )


def _build_v2_tweets(posts: pl.DataFrame) -> pl.DataFrame:
    mention = pl.struct(
        id=_MENTIONED["id"],
        username=_MENTIONED["screen_name"],
        start=pl.col("text").str.find("@" + _MENTIONED["screen_name"], literal=True),
    )
    return posts.select(
        "id",
        "text",
        author_id=_AUTHOR["id"],
        conversation_id="id",
        possibly_sensitive=False,
        source=pl.lit("demo"),
        reply_settings=pl.lit("everyone"),
        created_at=pl.col("created_at").dt.strftime(ISO_FORMAT),
        lang=pl.lit("en"),
        public_metrics=pl.struct(
            retweet_count="retweets", reply_count="replies", like_count="favorites", quote_count=0
        ),
        attachments=pl.struct(media_keys=_media_list("3_" + pl.col("id"))),
        geo=pl.struct(coordinates=_geojson_point()),
        entities=pl.struct(
            hashtags=pl.col("hashtags").list.eval(pl.struct(tag=pl.element())),
            mentions=_optional_list(mention, unless_null=pl.col("mentioned")),
            urls=_url_list(),
        ),
    )


def _build_v2_users(profiles: pl.Series) -> pl.Series:
    metrics = pl.struct(
        followers_count="followers", following_count="following", tweet_count="statuses", listed_count=0
    )
    users = profiles.struct.unnest().select(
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
    return users.to_struct()
