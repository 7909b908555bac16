"""When two addresses mean the same petition."""

import polars as pl

_TRACKING = (
    r"(?i)^(utm_.*|fbclid|gclid|igshid|mc_[ce]id|ref|ref_src|referrer|source|src|share.*|recruit.*|taf_id|cid"
    r"|source_location|r_by|akid|rd|redirect|signed|$)(=|$)"
)


def page(url: pl.Expr) -> pl.Expr:
    """Host and path, without scheme, `www`, query, fragment or trailing slash."""
    bare = url.str.strip_chars().str.replace(r"(?i)^([a-z]+:)?//", "").str.replace(r"(?i)^(www|m|mobile)\.", "")
    host = bare.str.extract(r"^([^/?#]*)").str.to_lowercase().str.replace(r":(80|443)$", "")
    return host + bare.str.extract(r"^[^/?#]*([^?#]*)").str.strip_chars_end("/")


def parameters(url: pl.Expr) -> pl.Expr:
    """The query's `name=value` pairs that aren't known to be tracking, sorted."""
    pairs = url.str.extract(r"^[^#?]*\?([^#]*)").fill_null("").str.split("&")
    return pairs.list.filter(~pl.element().str.contains(_TRACKING)).list.sort()


def canonical(url: pl.Expr) -> pl.Expr:
    return (page(url) + "?" + parameters(url).list.join("&")).str.strip_suffix("?")


def match(links: pl.DataFrame, petitions: pl.DataFrame) -> pl.DataFrame:
    """Pairs of `url` and `petition`: the same page, with every parameter that the petition's own address has.

    Sites invent their own tracking parameters, so a link's further parameters never prevent a match.
    """
    url = pl.col("url")
    wanted = petitions.drop_nulls("url").select(petition="id", page=page(url), needed=parameters(url))
    wanted = wanted.with_columns(probe=pl.col("needed").list.first().fill_null(""))
    candidates = (
        links.select(url, page=page(url)).join(wanted, on="page", how="semi").with_columns(given=parameters(url))
    )
    return (
        candidates.with_columns(probe=pl.col("given").list.concat(pl.lit("")))
        .explode("probe")
        .join(wanted, on=["page", "probe"])
        .filter(pl.col("needed").list.set_difference("given").list.len() == 0)
        .select("url", "petition")
        .unique()
    )
