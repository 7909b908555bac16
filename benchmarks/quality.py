"""Score every prediction on public data with the default settings, and write the tables of docs/quality.md.

uv run python benchmarks/quality.py [PARTS…]
"""

import sys
from datetime import UTC, datetime, timedelta

import igraph
import leidenalg
import numpy as np
import polars as pl

import groundswell
from groundswell.analytics.activity import Activity
from groundswell.analytics.learning.scores import auc, spoken
from groundswell.analytics.network.kernels.cohesion import compute_adamic_adar_weights
from groundswell.analytics.network.kernels.communities import detect_communities
from groundswell.analytics.network.kernels.similarity import find_most_similar
from groundswell.analytics.network.ties import Network

import quality_events
from harness import DATA, publish, timed


def opened(*paths):
    found = groundswell.open(".groundswell-benchmarks", no_db=True)
    found.load([DATA / path for path in paths])
    return found


def activity(path):
    return Activity(opened(path).session.store.dataset())


def modularity():
    rows = []
    for name in (
        "football.gml.gz",
        "polblogs.gml.gz",
        "email-Eu-core.txt.gz",
        "git_edges.csv.gz",
        "deezer_HU_edges.csv.gz",
        "soc-Slashdot0902.txt.gz",
    ):
        ties = Network.from_activity(activity(f"graphs/{name}")).graph.undirected
        once = ties.owners() < ties.neighbours
        twin = igraph.Graph(
            ties.size, np.c_[ties.owners(), ties.neighbours][once], edge_attrs={"weight": ties.weights[once].tolist()}
        )
        found = (
            leidenalg.find_partition(twin, leidenalg.ModularityVertexPartition, weights="weight", seed=seed)
            for seed in range(5)
        )
        ours, theirs = (
            detect_communities(ties).modularity,
            np.median([twin.modularity(each.membership, "weight") for each in found]),
        )
        rows.append(
            {
                "Graph": name.partition(".")[0],
                "Ours": f"{ours:.4f}",
                "leidenalg, median of five": f"{theirs:.4f}",
                "Ratio": f"{ours / theirs:.1%}",
            }
        )
    return rows


def churn():
    rows = []
    for path, date, days, aim in (
        ("interactions/CollegeMsg.txt.gz", "2004-06-10", 14, 0.8),
        ("interactions/soc-sign-bitcoinotc.csv.gz", "2013-09-01", 90, 0.783),
        ("corpora/rstats_daily", "2022-06-01", 28, 0.868),
    ):
        data, cutoff = opened(path), datetime.fromisoformat(date).replace(tzinfo=UTC)
        outcome, later = (
            data.churn(as_of=cutoff, horizon=f"{days}d"),
            Activity(data.session.store.dataset().window(cutoff, cutoff + timedelta(days=days))),
        )
        left = ~outcome.churn["id"].isin(later.with_user_ids(later.actions, "user")["user"].to_list()).to_numpy()
        models = outcome.summary["churn"]["backtest"]["models"]
        rows.append(
            {
                "Data": path.split("/")[1].partition(".")[0],
                "Cutoff, horizon": f"{date}, {days}d",
                "Eligible / left": f"{len(left):,} / {left.sum():,}",
            }
            | {"AUC": f"{auc(left, outcome.churn['churn_risk'].to_numpy()):.3f}", "Aim": aim}
            | {
                "Earlier cutoffs: " + name: f"{models[name]['auc']['value']:.3f}"
                for name in ("recency alone", "activity", "all, with the network", "their blend")
            }
        )
    return rows


def engagement():
    rows = []
    for name, aim in (
        ("tidytuesday_2018_2019.csv.gz", 0.94),
        ("user_conf.csv.gz", 0.86),
        ("tidytuesday_2022_2023.csv.gz", ""),
        ("rstats_daily", ""),
    ):
        data = opened(f"corpora/{name}")
        seconds, outcome = timed(data.engagement.train)
        scores = outcome.summary["engagement"]["tests"]["p_retweet"]["scores"]
        margins = data.engagement.explain().summary["explanation"]["margins"] if aim else {}
        rows.append(
            {"Data": name.partition(".")[0], "AUC": spoken(scores["model"]["auc"]), "Aim": aim}
            | {
                heading: f"{scores[key]['auc']['value']:.3f}"
                for heading, key in (
                    ("History kept up to date", "model, with history kept up to date"),
                    ("Unseen authors", "model, on authors unseen in training"),
                    ("Metadata alone", "metadata alone"),
                )
            }
            | {
                "Training, s": f"{seconds:.0f}",
                "Accuracy points, balanced": "; ".join(
                    f"{what} {margin * 100:+.1f}" for what, margin in margins.items()
                ),
            }
        )
    return rows


def petitions():
    rows = []
    cases = (
        ("wethepeople/petitions_complete.csv.gz", {}, 0.65),
        ("wethepeople/petitions_complete.csv.gz", {"tags": ""}, ""),
        ("changeorg_india.xlsx", {}, 0.8),
        ("shared_on_twitter", {}, ""),
    )
    for path, columns, aim in cases:
        found = groundswell.open(no_db=True).petitions.score(DATA / "petitions" / path, final=True, map=columns)
        models = found.summary["petitions"]["models"]
        others = "; ".join(f"{name} {each['auc']['value']:.3f}" for name, each in list(models.items())[1:])
        rows.append(
            {
                "Data": path.split("/")[0].partition(".")[0] + ", without tags" * bool(columns),
                "AUC from wording": spoken(next(iter(models.values()))["auc"]),
                "Aim": aim,
                "Other models": others,
            }
        )
    return rows


def recommendations():
    found = opened("petitions/shared_on_twitter").petitions.recommend(final=True).summary["recommendations"]
    lists = {row["blend"]: row for row in found["lists"] if row["top"] == 10}
    return [
        {
            "Blend": row["blend"],
            "Withheld": row["withheld"],
            "Hit@1": spoken(row["hit_at_1"]),
            "Hit@10": spoken(row["hit_at_10"]),
        }
        | {
            name.capitalize(): f"{lists[row['blend']][name]:.2f}"
            if row["blend"] in lists and row["withheld"] == "none"
            else ""
            for name in ("coverage", "diversity")
        }
        for row in found["hit_rates"]
    ]


def connections():
    """Each user's latest new tie is hidden, and looked for among their ten suggestions."""
    college = activity("interactions/CollegeMsg.txt.gz")
    pair = pl.struct(low=pl.min_horizontal("source", "target"), high=pl.max_horizontal("source", "target"))
    events = college.interactions.sort("at", "source", "target").with_columns(pair=pair)
    hidden = (
        events.unique("pair", keep="first", maintain_order=True)
        .filter(pl.len().over("source") > 1)
        .unique("source", keep="last")
    )
    ties = Network(college.user_count, events.join(hidden, on="pair", how="anti"), college.follows).neighbourhoods
    tied = np.zeros((college.user_count, college.user_count))
    tied[ties.owners(), ties.neighbours] = 1
    wanted, ours = hidden.select("source", "target").rows(), set(zip(*find_most_similar(ties, 10)[:2], strict=True))
    rates = {"Social closeness (ours)": np.mean([tie in ours for tie in wanted])}
    for name, scores in (
        ("Adamic-Adar", tied * compute_adamic_adar_weights(ties) @ tied),
        ("Popularity", np.tile(ties.degrees(), (college.user_count, 1))),
    ):
        best = np.argsort(-np.where(tied + np.eye(college.user_count), -1, scores), axis=1, kind="stable")[:, :10]
        rates[name] = np.mean([target in best[source] for source, target in wanted])
    return [{"Ranking": name, f"Hit@10 on {len(wanted):,} users": f"{rate:.3f}"} for name, rate in rates.items()]


PARTS = {
    part.__name__: part
    for part in (churn, engagement, petitions, recommendations, connections, *quality_events.PARTS, modularity)
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        publish("quality.md", name, PARTS[name]())
