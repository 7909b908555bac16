"""What gets shared, by whom and when."""

import polars as pl

from groundswell.report import charts
from groundswell.report.parts import Block, ReportData, Section, TableBlock, Text, display_name, shortened
from groundswell.report.sections.shared import (
    MEASURES,
    calibration_chart,
    per_post,
    records_table,
    score_table,
    usual_engagement,
    written_posts,
)

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_TARGETS = {"p_retweet": "a retweet", "p_reply": "a reply", "p_response": "a retweet or reply"}
_FEWEST = 20


def engagement(data: ReportData) -> Section:
    details = data.details["engagement"]
    main = _TARGETS[next(iter(details["tests"]))]
    says = [line.removeprefix("Engagement: ") for line in details["says"]]
    blocks: list[Block] = []
    zone = "the author's where known, else UTC" if data.activity.users["utc_offset"].count() else "UTC"
    hours, days = ([row for row in details["by_time"][unit] if row["posts"] >= _FEWEST] for unit in ("hour", "weekday"))
    if len(hours) > 1:
        labels = [f"{row['hour']:02.0f}:00 to {row['hour'] + 3:02.0f}:00" for row in hours]
        blocks.append(
            charts.bars(
                f"By time of day ({zone})",
                labels,
                [row["rate"] for row in hours],
                f"posts that got {main}",
                style=".0%",
            )
        )
    if len(days) > 1:
        blocks.append(
            charts.bars(
                "By weekday",
                [_WEEKDAYS[int(row["weekday"])] for row in days],
                [row["rate"] for row in days],
                f"posts that got {main}",
                style=".0%",
            )
        )
    findings: list[tuple[int, str]] = []
    if "tweets" in data.tables:
        shown, findings = _in_this_campaign(data)
        blocks = shown + blocks
    blocks.append(Text(" ".join(line[0].upper() + line[1:] for line in says)))
    for target, test in details["tests"].items():
        if test and target != "p_response":
            blocks.append(
                score_table(f"Predicting {_TARGETS[target]} on the latest fifth of posts", test["scores"], "", MEASURES)
            )
    if first := next(iter(details["tests"].values())):
        blocks.append(calibration_chart(first["calibration"]))
    return Section("What gets shared", blocks, findings)


def _in_this_campaign(data: ReportData) -> tuple[list[Block], list[tuple[int, str]]]:
    (posts, counted), users = written_posts(data), data.tables["users"]
    posts = posts.join(
        users.select(author="id", Account=display_name(users)), on="author", how="left", maintain_order="left"
    )
    names = (
        data.tables["topics"]
        .filter(kind="topic")
        .select(topic="number", name=pl.col("terms").list.head(4).list.join(", "))
    )
    topics = (
        posts.join(names, on="topic")
        .group_by("name")
        .agg(pl.len(), usual_engagement())
        .filter(pl.col("len") >= _FEWEST, pl.col("engagement") > 0)
    )
    topics = topics.sort("engagement", "name", descending=True).head(8)
    blocks: list[Block] = (
        [charts.bars("The topics that go furthest", topics["name"], topics["engagement"], per_post(counted))]
        if topics.height
        else []
    )
    authors = (
        posts.drop_nulls("Account")
        .group_by("Account")
        .agg(pl.len().alias("Posts"), usual_engagement().alias(f"Usual {counted} per post"))
    )
    blocks.append(
        TableBlock(
            "Whose posts go furthest, of those with five or more",
            authors.filter(pl.col("Posts") >= 5).sort(pl.nth(2), "Account", descending=True).head(8),
        )
    )
    if "expected_retweets" in posts.columns:
        got = pl.col("engagement" if counted == "retweets" else "retweets_received")
        ranked = posts.drop_nulls("expected_retweets").sort(
            (got + 1) / (pl.col("expected_retweets") + 1), descending=True, maintain_order=True
        )
        words = shortened(pl.col("text"), 200) if "text" in posts.columns else pl.col("id")
        for title, rows in (
            ("Far better than expected", ranked.head(5)),
            ("Far worse than expected", ranked.tail(5).reverse()),
        ):
            blocks.append(
                TableBlock(title, rows.select("Account", Post=words, Retweets=got, Expected="expected_retweets"))
            )
    return blocks, [
        (58, f"Posts about {topics['name'][0]} went furthest: usually {topics['engagement'][0]:,.1f} {counted} each.")
    ] if topics.height else []


def explanation(data: ReportData) -> Section:
    details = data.details["explanation"]
    weights, colours = details["weights"], {True: charts.COLOURS[0], False: charts.COLOURS[5]}
    labels = [f"{'helps' if row['weight'] > 0 else 'hurts'}: {row['name']}" for row in weights]
    blocks: list[Block] = [Text(" ".join([*details["says"], "These are associations in past posts, not causes."]))]
    if weights:
        sizes, shades = [abs(row["weight"]) for row in weights], [colours[row["weight"] > 0] for row in weights]
        blocks.append(
            charts.bars(
                "What helps and hurts, at p < 0.05",
                labels,
                sizes,
                "log odds per standard deviation",
                colours=shades,
                style=".2f",
            )
        )
    blocks += [
        records_table("The eight schemes, on balanced classes", details["schemes"]),
        records_table("Groups of features, added and left out", details["groups"]),
    ]
    added = {
        name: (points["recall"], points["precision"])
        for name, points in details["curves"].items()
        if name.startswith("+")
    }
    if added:
        blocks.append(
            charts.lines(
                "Precision and recall as groups are added",
                added,
                charts.share_axis("recall"),
                charts.axis("precision", tickformat=".0%"),
                height=420,
            )
        )
    return Section("Why posts get shared", blocks)
