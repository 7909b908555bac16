"""The report and the page of a drawn query, mostly in a real browser."""

from pathlib import Path

import polars as pl
import pytest

from samples import command, day, village

MARKUP = "<img src=x onerror=alert(1)></script><b>bold</b> {{7*7}}"


def open_offline(page, path):
    """Open a file, wait for its charts, and check that it has no errors and requests nothing else."""
    address = Path(path).resolve().as_uri()
    page.goto(address)
    page.wait_for_function("[...document.querySelectorAll('.chart')].every(chart => chart.querySelector('.main-svg'))")
    assert page.errors == []
    assert [url for url in page.requested if not url.startswith("data:")] == [address]


def test_the_report_draws_offline_and_fits_a_phone(memory, campaign, page):
    memory.report(campaign, out="out")
    page.set_viewport_size({"width": 380, "height": 800})
    open_offline(page, "out/report.html")
    assert page.locator(".findings li").count() == 5
    assert page.locator(".chart").count() >= 7
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert "Synthetic data" in page.inner_text("header")
    leader = page.locator("figure", has_text="Most influential").locator("td").first.inner_text()
    page.locator("input[type=search]").first.fill(leader)
    match_count = int(page.locator("output").first.inner_text().split()[0])
    assert match_count >= 1


def test_markup_in_posts_and_names_shows_as_text(memory, page):
    posts = pl.DataFrame(
        {
            "id": ["1", "2"],
            "user_id": ["1", "2"],
            "name": MARKUP,
            "text": MARKUP,
            "created_at": day(0),
            "reply_to_id": [None, "1"],
        }
    )
    memory.report(posts, out="out")
    open_offline(page, "out/report.html")
    assert page.locator("main img, main b").count() == 0
    assert MARKUP in page.locator("figure", has_text="went furthest").inner_text()
    assert MARKUP[:28] in page.locator(".annotation-text").all_text_contents()


def test_a_section_without_data_says_what_is_missing(memory, page):
    memory.report(pl.DataFrame({"title": ["Save it"], "goal": [5]}), out="out")
    open_offline(page, "out/report.html")
    assert "No post in the data has a hashtag." in page.locator(".missing").all_inner_texts()


def test_a_graph_shaped_answer_is_drawn(graph, page):
    graph.analyze(village())
    workspace = graph.session.workspace.path
    result = command("query", "ego_network", "--param", "user=ann", "--draw", "ego.html", "--workspace", workspace)
    assert result.returncode == 0
    open_offline(page, "ego.html")
    assert page.locator(".scatterlayer .point").count() == 3


@pytest.fixture
def two_burst_report(memory):
    """The report's HTML for two bursts of 200 people, of whom 50 are in both.

    Posts with #steady get two retweets. Those with #lucky get one, except for a single post that gets 9,000.
    """
    rows = []
    for start, first_user in ((0, 0), (300, 150)):
        for number in range(200):
            is_steady = number % 2 == 1
            post = {
                "id": f"{start}-{number}",
                "user": f"u{first_user + number}",
                "created_at": day(start + number / 100),
                "retweet_count": 2 if is_steady else 1,
                "text": "#steady" if is_steady else "#lucky",
            }
            rows.append(post)
    rows[0]["retweet_count"] = 9000
    memory.report(pl.DataFrame(rows), out="out")
    return Path("out/report.html").read_text()


def test_separate_bursts_are_drawn_apart_and_compared(two_burst_report):
    assert "Of the 200 people in the burst from 4 March 2024, 50 (25%) came back" in two_burst_report
    assert "Posts per hour, from 4 March 2024" in two_burst_report
    assert "Posts per hour, from 29 December 2024" in two_burst_report


def test_one_viral_post_does_not_decide_the_best_hashtag(two_burst_report):
    assert "posts with #steady went furthest" in two_burst_report
