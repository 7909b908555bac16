from pathlib import Path

import polars as pl

from samples import command, day, village

MARKUP = "<img src=x onerror=alert(1)></script><b>bold</b> {{7*7}}"


def show(page, path):
    address = Path(path).resolve().as_uri()
    page.goto(address)
    page.wait_for_function("[...document.querySelectorAll('.chart')].every(chart => chart.querySelector('.main-svg'))")
    assert (page.errors, [each for each in page.requested if not each.startswith("data:")]) == ([], [address])


def test_the_report_draws_offline_and_fits_a_phone(memory, campaign, page):
    memory.report(campaign, out="out")
    page.set_viewport_size({"width": 380, "height": 800})
    show(page, "out/report.html")
    assert page.locator(".findings li").count() == 5
    assert page.locator(".chart").count() >= 7
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert "Synthetic data" in page.inner_text("header")
    leader = page.locator("figure", has_text="Most influential").locator("td").first.inner_text()
    page.locator("input[type=search]").first.fill(leader)
    assert int(page.locator("output").first.inner_text().split()[0]) >= 1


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
    show(page, "out/report.html")
    assert page.locator("main img, main b").count() == 0
    assert MARKUP in page.locator("figure", has_text="went furthest").inner_text()
    assert MARKUP[:28] in page.locator(".annotation-text").all_text_contents()


def test_a_section_without_data_says_what_is_missing(memory, page):
    memory.report(pl.DataFrame({"title": ["Save it"], "goal": [5]}), out="out")
    show(page, "out/report.html")
    assert "No post in the data has a hashtag." in page.locator(".missing").all_inner_texts()


def test_a_graph_shaped_answer_is_drawn(graph, page):
    graph.analyze(village())
    assert (
        command(
            "query",
            "ego_network",
            "--param",
            "user=ann",
            "--draw",
            "ego.html",
            "--workspace",
            graph.session.workspace.path,
        ).returncode
        == 0
    )
    show(page, "ego.html")
    assert page.locator(".scatterlayer .point").count() == 3


def test_separate_bursts_are_drawn_apart_and_one_viral_post_decides_nothing(memory):
    rows = [
        {"id": f"{start}-{n}", "user": f"u{n + shift}", "created_at": day(start + n / 100), "retweet_count": 1 + n % 2}
        | {"text": "#steady" if n % 2 else "#lucky"}
        for start, shift in ((0, 0), (300, 150))
        for n in range(200)
    ]
    rows[0]["retweet_count"] = 9000
    memory.report(pl.DataFrame(rows), out="out")
    page = Path("out/report.html").read_text()
    assert "Of the 200 people in the burst from 4 March 2024, 50 (25%) came back" in page
    assert all(f"Posts per hour, from {start}" in page for start in ("4 March 2024", "29 December 2024"))
    assert "posts with #steady went furthest" in page
