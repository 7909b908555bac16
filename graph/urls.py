"""Deciding when two URLs mean the same petition."""

import polars as pl

# A query parameter that only tracks where a visitor came from, or is empty.
_TRACKING_PARAMETER = (
    r"(?i)^(utm_.*|fbclid|gclid|igshid|mc_[ce]id|ref|ref_src|referrer|source|src|share.*|recruit.*|taf_id|cid"
    r"|source_location|r_by|akid|rd|redirect|signed|$)(=|$)"
)


def canonical(url: pl.Expr) -> pl.Expr:
    """The one form of a URL: its host and path, and its sorted query without the known tracking parameters.

    Args:
        url: URLs, with or without a scheme.

    Example:
        >>> pl.select(canonical(pl.lit("https://www.Example.org/otters/?utm_source=x&id=7#top"))).item()
        'example.org/otters?id=7'
    """
    return (page(url) + "?" + _parameters(url).list.join("&")).str.strip_suffix("?")


def match_petitions(links: pl.DataFrame, petitions: pl.DataFrame) -> pl.DataFrame:
    """Find the petitions that links lead to.

    A link matches if it has the same page as the petition's own URL, and all of its parameters. Sites invent their own
    tracking parameters, so further ones never prevent a match.

    Args:
        links: A table with the column `url`.
        petitions: A table with the columns `id` and `url`.

    Returns:
        Each link's `url` with the id of each `petition` that it matches.
    """
    url = pl.col("url")
    targets = petitions.drop_nulls("url").select(petition="id", page=page(url), required=_parameters(url))
    # A site may keep all its petitions on one page. Joining on a parameter too avoids pairing each link with them all.
    # The empty string stands for the parameter of a petition that has none.
    targets = targets.with_columns(parameter=pl.col("required").list.first().fill_null(""))
    candidates = links.select(url, page=page(url)).join(targets, on="page", how="semi")
    return (
        candidates.with_columns(given=_parameters(url))
        .with_columns(parameter=pl.col("given").list.concat(pl.lit("")))
        .explode("parameter")
        .join(targets, on=["page", "parameter"])
        .filter(pl.col("required").list.set_difference("given").list.len() == 0)
        .select("url", "petition")
        .unique()
    )


def page(url: pl.Expr) -> pl.Expr:
    """The host and path, without scheme, `www` or mobile subdomain, default port, query, fragment or trailing slash."""
    without_scheme = url.str.strip_chars().str.replace(r"(?i)^([a-z]+:)?//", "")
    bare = without_scheme.str.replace(r"(?i)^(www|m|mobile)\.", "")
    host = bare.str.extract(r"^([^/?#]*)").str.to_lowercase().str.replace(r":(80|443)$", "")
    path = bare.str.extract(r"^[^/?#]*([^?#]*)").str.strip_chars_end("/")
    return host + path


def _parameters(url: pl.Expr) -> pl.Expr:
    """The query's `name=value` pairs that aren't known to be tracking, as a sorted list."""
    pairs = url.str.extract(r"^[^#?]*\?([^#]*)").fill_null("").str.split("&")
    return pairs.list.filter(~pl.element().str.contains(_TRACKING_PARAMETER)).list.sort()
