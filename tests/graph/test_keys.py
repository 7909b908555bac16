"""Finding keys through sorted hashes, and tables that are mapped from disk."""

from collections import Counter

import polars as pl
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from groundswell.graph import keys, mapped
from groundswell.graph.keys import KeyIndex, flag_repeats

KEYS = st.text("abé", max_size=3) | st.text("xy", min_size=13, max_size=14)


def to_series(values):
    return pl.Series("key", values, pl.String)


@given(st.lists(KEYS, unique=True), st.lists(st.none() | KEYS))
def test_an_index_finds_what_a_list_finds(known, sought):
    expected = [known.index(key) if key in known else None for key in sought]
    assert KeyIndex(to_series(known)).find(to_series(sought)).to_list() == expected


def test_keys_with_equal_hashes_are_told_apart(monkeypatch):
    real_hash = pl.Series.hash
    monkeypatch.setattr(pl.Series, "hash", lambda series, seed: real_hash(series.str.head(seed + 1), 0))
    assert KeyIndex(to_series(["ab", "ac", "b"])).find(to_series(["ac", "abz", "ab"])).to_list() == [1, None, 0]


@given(st.lists(KEYS))
def test_repeats_are_flagged_among_many_keys(values):
    values = values + [str(number) for number in range(keys._MANY)]
    counts = Counter(values)
    assert flag_repeats(to_series(values).to_frame()).to_list() == [counts[value] > 1 for value in values]


def test_a_copy_holds_nothing_of_the_texts_that_were_blanked(tmp_path):
    texts = ["short secret", "a secret that is too long for a view", "kept", None]
    frame = pl.DataFrame({"text": texts, "list": [[text] for text in texts]})
    frame = frame.select(pl.when(pl.int_range(pl.len()) > 1).then(pl.all()))
    copy = pl.DataFrame(list(map(mapped.copy_texts, frame)))
    assert_frame_equal(copy, frame)
    with (tmp_path / "rows").open("wb") as file:
        mapped.write_mappable(copy, file)
    assert b"secret" not in (tmp_path / "rows").read_bytes()


def test_a_few_rows_are_written_without_the_texts_of_the_rest(tmp_path):
    texts = [f"a text that is too long for a view, number {number}" for number in range(5000)]
    frame = pl.DataFrame({"text": texts, "list": [[text] for text in texts]})[[7, 4000]]
    with (tmp_path / "rows").open("wb") as file:
        mapped.write_mappable(frame, file)
    assert_frame_equal(mapped.map_file(tmp_path / "rows"), frame)
    assert (tmp_path / "rows").stat().st_size < 2000
