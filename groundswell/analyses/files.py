"""The readers of the files that options name. Each takes the option's value and all the options of the command."""

from collections.abc import Mapping
from typing import Any

lazy import polars as pl

from groundswell.analytics.settings import AlignmentSettings
from groundswell.loaders.options import LoadOptions
lazy from groundswell.loaders import option_tables, transcripts
lazy from groundswell.loaders.word_lists import read_dic


def read_word_lists(given: Any, options: Mapping[str, Any]) -> pl.DataFrame:
    """Read `--dic` as each `category` with its `words`."""
    word_lists = read_dic(given, LoadOptions.from_values(options))
    return pl.DataFrame(list(word_lists.items()), {"category": pl.String, "words": pl.List(pl.String)}, orient="row")


def read_departures(given: Any, options: Mapping[str, Any]) -> pl.DataFrame:
    """Read `--departures` as each `user` with the time `at` which they left."""
    return option_tables.read_departures(given, LoadOptions.from_values(options))


def read_labels(given: Any, options: Mapping[str, Any]) -> pl.DataFrame:
    """Read `--labels` as each tweet's `id` with whether it is `positive`."""
    return option_tables.read_labels(given, LoadOptions.from_values(options)).sort("id")


def read_events(given: Any, options: Mapping[str, Any]) -> pl.DataFrame:
    """Read `--events` as each event's `hashtag`, `start` and `end`."""
    return option_tables.read_events(given, LoadOptions.from_values(options))


def read_transcript(given: Any, options: Mapping[str, Any]) -> pl.DataFrame:
    """Read `--transcript` as each paragraph's `text` and time `at`, which `--starts-at` may give."""
    starts_at = AlignmentSettings.from_values(options).starts_at
    return transcripts.read_transcript(given, starts_at, LoadOptions.from_values(options))
