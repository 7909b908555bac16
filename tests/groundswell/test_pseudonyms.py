"""Accounts' handles and names in hashtags, terms and titles. `test_whole.py` searches all outputs for ids."""

import html
import re
from pathlib import Path

import polars as pl
import pytest

from groundswell.analytics.text.lexicon import load_english_words

from samples import village

ACCOUNTS = pl.DataFrame(
    {
        "user_id": ["1", "2", "3", "4", "5"],
        "screen_name": ["zq_1", "river_watch", "pm.bsky.social", "words", "yt"],
        "name": ["Zélda Quux #otters", "The Water Data Group", "Rose Marchetti", None, "山田太郎"],
    }
)


def read_page(path):
    """Return a page without its scripts and styles, in lower case."""
    return html.unescape(re.sub(r"(?s)<(script|style)>.*?</\1>", "", Path(path).read_text())).lower()


def test_hashtags_that_name_an_account_are_replaced_and_ordinary_words_stay(memory):
    naming = ["zelda", "quux", "zeldaquux", "thanksrosemarchetti", "rose", "riverwatch", "zq_1", "pm", "山田太郎さん"]
    naming += ["quux2024", "marchetti_out", "thankszelda"]
    ordinary = ["otters", "water", "the", "quuxley"]
    texts = [f"Clean water, says Rose. #{tag}" for tag in naming + ordinary]
    posts = pl.DataFrame({"id": range(len(texts)), "user_id": "1", "text": texts})
    names = memory.export(ACCOUNTS, posts, pseudonymise=True).hashtags["name"]
    assert names.tolist() == sorted(set(names))
    assert len(names) == len(texts)
    assert sorted(name for name in names if not name.startswith("w_")) == sorted(ordinary)


def test_a_name_in_a_public_title_is_blanked_so_that_it_decodes_nothing(memory):
    petition = pl.DataFrame({"id": ["p2"], "title": ["Thank bob and Marchetti"], "goal": [5]})
    outcome = memory.export(village(), ACCOUNTS, petition, pseudonymise=True)
    assert "Thank [name] and [name]" in set(outcome.petitions["title"])


@pytest.mark.slow
def test_an_explanation_names_its_features_alike_in_sentences_and_tables(memory, campaign_files):
    named = memory.engagement.explain(campaign_files.tweets).weights
    feature = named["name"][~named["group"].isin(["topic", "soft_cluster", "hard_cluster"])].iloc[0]
    memory.load(pl.DataFrame({"user_id": ["999"], "screen_name": [feature], "bio": ["x"]}))
    outcome = memory.engagement.explain(pseudonymise=True, out="out")
    assert feature in set(outcome.weights["name"])
    assert {row["name"] for row in outcome.summary["explanation"]["weights"]} <= set(outcome.weights["name"])
    assert "this is not anonymous" in read_page("out/explanation.html")


def test_a_real_conferences_report_has_no_accounts_name(memory, data):
    named = memory.run(data / "corpora/user_conf.csv.gz", out="named")
    memory.run(out="masked", pseudonymise=True)
    page = read_page("masked/report.html")
    terms = {term for terms in named.events["terms"] for term in terms}
    first_names = {name.lower().split()[0] for name in named.users["name"].dropna() if name.istitle()}
    in_terms = (first_names & terms) - load_english_words() - {"rstats"}
    assert len(in_terms) >= 2
    assert not in_terms & set(re.findall(r"\w+", page))
    assert "pseudonymised" in page
    assert "pseudonymised" not in read_page("named/report.html")
