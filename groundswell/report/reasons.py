"""The reasons that result tables give for a risk or a recommendation, in words."""

import polars as pl

_NUMBERS = dict(enumerate(["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"], start=1))
ONLY_ACTIVE = "nothing but having been active lately"
_RECOMMENDATION_REASONS = {
    "preference": "its issue is one that they or their contacts post about",
    "shared_together": "people who took up the same petitions took up this one",
    "came_next": "people often take it up after their latest one",
    "similar_text": "it is like one that they shared or signed",
    "trending": "it is being taken up now",
    "popular": "many have taken it up",
    "likely_to_succeed": "it is likelier than most to succeed",
    "open_and_new": "it is open and new to them",
    "active_lately": ONLY_ACTIVE,
}


def describe_recommendation_reasons(recommendations: pl.DataFrame) -> pl.DataFrame:
    """Put each recommendation's reason in words.

    Args:
        recommendations: A table with the code of each `reason`, and the number of `contacts` behind it.

    Returns:
        The table with a phrase as its `reason`, and without `contacts`.
    """
    reason = pl.col("reason")
    count = pl.col("contacts").clip(1, len(_NUMBERS))
    noun = pl.when(count == 1).then(pl.lit("contact")).otherwise(pl.lit("contacts"))
    verb = reason.str.strip_prefix("contacts_")
    of_contacts = pl.format("{} close {} {} it", count.replace_strict(_NUMBERS, return_dtype=pl.String), noun, verb)
    phrase = (
        pl.when(reason.str.starts_with("contacts_"))
        .then(of_contacts)
        .otherwise(reason.replace(_RECOMMENDATION_REASONS))
    )
    return recommendations.with_columns(reason=phrase).drop("contacts")
