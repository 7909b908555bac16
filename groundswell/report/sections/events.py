"""Events on a timeline and a map, who joins them, and a transcript with its crowd."""

from datetime import timedelta

import polars as pl

from groundswell.report import charts
from groundswell.report.parts import Block, Chart, Missing, ReportData, Section, TableBlock, Text, shortened
from groundswell.report.sections.shared import MEASURES, bursts, day, records_table, score_table

_SHOWN = 60
_EVERYWHERE = 0.3
_MOODS = {"positive": charts.COLOURS[0], "mixed": charts.GREY, "negative": charts.COLOURS[5]}


def timeline(data: ReportData) -> Section:
    events, says = (
        data.tables["events"].sort("novelty", "id", descending=[True, False]),
        data.details["events"]["says"][0],
    )
    if events.is_empty():
        return Section("Events", [Missing("No group of terms rose clearly above its usual rhythm.")])
    # The hashtags that the posts were collected by rise with every event, so they name none.
    activity = data.activity
    uses = activity.tags.group_by("hashtag").len().join(activity.hashtags, on="hashtag")
    common = uses.filter(pl.col("len") > _EVERYWHERE * activity.tags["tweet"].n_unique())
    everywhere = pl.element().is_in(common["name"].to_list())
    events = events.with_columns(pl.col("terms").list.eval(pl.element().sort_by(everywhere, maintain_order=True)))
    events = events.with_columns(
        about=pl.col("terms").list.head(4).list.join(", "),
        size=7 + 26 * (pl.col("tweets") / pl.col("tweets").max()).sqrt(),
    )
    shown, top = events.head(_SHOWN), events.row(0, named=True)
    dots = {"mode": "markers", "hoverinfo": "text"}

    def trace(frame: pl.DataFrame, x: str, y: str) -> dict[str, object]:
        hover = frame.select(pl.format("{}\n{} posts by {} people", "about", "tweets", "users")).to_series()
        return dots | {
            "x": frame[x],
            "y": frame[y],
            "hovertext": hover,
            "marker": {"size": frame["size"], "color": charts.COLOURS[0], "opacity": 0.7},
        }

    def chart(title: str, frame: pl.DataFrame) -> Chart:
        labels = [
            {"x": start, "y": novelty, "text": terms[0], "showarrow": False, "yshift": 12 + size / 2}
            for start, novelty, terms, size in frame.select("start", "novelty", "terms", "size").head(6).rows()
        ]
        layout = {"yaxis": charts.axis("novelty", rangemode="tozero"), "annotations": labels}
        return Chart(f"{title}: larger dots drew more posts", [trace(frame, "start", "novelty")], layout)

    panels = {
        f"The timeline from {day(start)}": shown.filter(pl.col("start").is_between(start, end, "left"))
        for start, end in bursts(data)
    } or {"The timeline": shown}
    blocks: list[Block] = [
        Text(
            f"{says.removeprefix('Events: ').capitalize()} An event is a group of words that many people "
            "suddenly use, beyond their daily and weekly rhythm."
        ),
        *(chart(title, frame) for title, frame in panels.items() if frame.height),
        TableBlock(
            "The most novel events, in order (UTC)",
            events.head(12)
            .sort("id")
            .select(Began="start", About="about", Posts="tweets", People="users", Novelty="novelty"),
        ),
    ]
    if "latitude" in shown.columns and (located := shown.drop_nulls("latitude")).height:
        named = trace(located, "longitude", "latitude") | {
            "mode": "markers+text",
            "text": located["terms"].list.first(),
            "textposition": "top center",
            "cliponaxis": False,
        }
        blocks.append(
            Chart(
                "Where events happened",
                [named],
                {"xaxis": charts.axis("longitude"), "yaxis": charts.axis("latitude", scaleanchor="x"), "height": 400},
            )
        )
    when = (
        day(top["start"])
        if top["end"] - top["start"] >= timedelta(days=1)
        else f"{day(top['start'])} at {top['start']:%H:%M} UTC"
    )
    return Section(
        "Events",
        blocks,
        [(92, f"The most striking event began on {when}: {top['users']:,} people posted about {top['about']}.")],
    )


def joining(data: ReportData) -> Section:
    details = data.details["participation"]
    weights = details["weights"][:8]
    labels = [f"{'more' if row['weight'] > 0 else 'less'} likely: {row['feature']}" for row in weights]
    blocks: list[Block] = [
        Text(details["says"][0].removeprefix("Who joins: ")),
        charts.bars(
            "What goes with joining",
            labels,
            [abs(row["weight"]) for row in weights],
            "log odds per standard deviation",
            colours=[charts.COLOURS[0 if row["weight"] > 0 else 5] for row in weights],
            style=".2f",
        ),
    ]
    if "models" in details:
        blocks.append(
            score_table(
                "Predicting who joins later events",
                details["models"],
                "Model",
                {key: MEASURES[key] for key in ("auc", "average_precision", "lift")},
            )
        )
        blocks.append(
            records_table(
                "Predicting none, few or many posts", [{"model": name} | row for name, row in details["volume"].items()]
            )
        )
    return Section("Who joins events", blocks)


def transcript(data: ReportData) -> Section:
    details, feeling, segments = (
        data.details["alignment"],
        data.details.get("sentiment"),
        data.tables["segments"].sort("id"),
    )
    says = [
        text.removeprefix("Alignment: ").removeprefix("Sentiment: ")
        for text in (*details["says"], *(feeling["says"] if feeling else ()))
    ]
    if shares := details["references"]:
        says.append(
            f"Of those about a segment, {shares['current']:.0%} came while it was on, "
            f"{shares['past']:.0%} after it and {shares['coming']:.0%} before."
        )
    table = segments.select(
        "id",
        Paragraphs=pl.format("{}–{}", "first_paragraph", "last_paragraph"),
        About=pl.col("terms").list.head(5),
        **{"Tweets clearly about it": "tweets"},
    )
    if (typical := _typical(data)) is not None:
        table = table.join(typical, on="id", how="left", maintain_order="left")
    blocks: list[Block] = [Text(" ".join(says)), TableBlock("The segments", table.drop("id").head(_SHOWN))]
    if feeling and (felt := [row for row in feeling["segments"] if row["p_positive"] is not None][:_SHOWN]):
        blocks.append(
            charts.bars(
                "How the crowd felt about each segment",
                [f"{', '.join(row['terms'][:4])}: {row['sentiment']}, in {row['tweets']:,} tweets" for row in felt],
                [row["p_positive"] for row in felt],
                "mean chance that a tweet nearest to it is positive",
                colours=[_MOODS[row["sentiment"]] for row in felt],
                style=".0%",
            )
        )
    if len(points := details["specific_over_time"]) > 2:
        series = {"specific": ([point["at"] for point in points], [point["share"] for point in points])}
        blocks.append(
            charts.lines(
                "The share of tweets that are about a segment", series, {}, charts.share_axis("share of tweets")
            )
        )
    if feeling and "methods" in feeling:
        blocks.append(records_table("Sentiment: accuracy on labels held out", feeling["methods"]))
    return Section("The event and its crowd", blocks)


def _typical(data: ReportData) -> pl.DataFrame | None:
    """For each segment, the tweet most surely about it. Pseudonymised reports quote nobody."""
    aligned = data.tables.get("alignment", data.tables.get("tweets"))
    if aligned is None or data.pseudonymised or "segment" not in aligned.columns:
        return None
    texts = (
        aligned.select("id", "segment", "p_specific")
        .drop_nulls()
        .join(data.activity.posts.select("id", "text"), on="id")
    )
    best = texts.sort(
        pl.col("p_specific").round(2), pl.col("text").str.len_chars(), "id", descending=[True, False, False]
    ).unique("segment", keep="first")
    return best.select(pl.col("segment").alias("id"), shortened(pl.col("text"), 160).alias("A typical tweet"))
