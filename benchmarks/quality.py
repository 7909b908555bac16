"""Score every prediction on public data with the default settings, and write the tables of docs/quality.md.

uv run python benchmarks/quality.py [PARTS…]
"""

import sys
from datetime import UTC, datetime, timedelta

import igraph
import leidenalg
import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score

import groundswell
from groundswell.analytics.activity import Activity
from groundswell.analytics.network.kernels.cohesion import compute_adamic_adar_weights
from groundswell.analytics.network.kernels.communities import detect_communities
from groundswell.analytics.network.kernels.similarity import find_most_similar
from groundswell.analytics.network.ties import Network
from groundswell.report.phrases import format_estimate, spell_key

import quality_events
from harness import DATA, publish


def open_with(path):
    """Return a session in memory with one public data set loaded."""
    opened = groundswell.open(no_db=True)
    opened.load(DATA / path)
    return opened


def read_activity(path):
    """Return one public data set as the analyses see it."""
    return Activity(open_with(path).session.store.read_dataset())


def name_data(path):
    """Return a data set's name without its folder and suffixes."""
    return path.rpartition("/")[2].partition(".")[0]


def modularity():
    """Compare our communities' modularity with leidenalg's."""
    rows = []
    for name in (
        "football.gml.gz",
        "polblogs.gml.gz",
        "email-Eu-core.txt.gz",
        "git_edges.csv.gz",
        "deezer_HU_edges.csv.gz",
        "soc-Slashdot0902.txt.gz",
    ):
        ties = Network.from_activity(read_activity(f"graphs/{name}")).graph.undirected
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
    """Predict at a cutoff, and compare with who really stayed away for the next horizon."""
    rows = []
    for path, date, days in (
        ("interactions/CollegeMsg.txt.gz", "2004-06-10", 14),
        ("interactions/soc-sign-bitcoinotc.csv.gz", "2013-09-01", 90),
        ("corpora/rstats_daily", "2022-06-01", 28),
    ):
        data = open_with(path)
        cutoff = datetime.fromisoformat(date).replace(tzinfo=UTC)
        outcome = data.churn(as_of=cutoff, horizon=f"{days}d")
        later = Activity(data.session.store.read_dataset().window(cutoff, cutoff + timedelta(days=days)))
        stayed = later.with_user_ids(later.actions, "user")["user"].to_list()
        left = ~outcome.churn["id"].isin(stayed).to_numpy()
        row = {
            "Data": name_data(path),
            "Cutoff, horizon": f"{date}, {days}d",
            "Eligible / left": f"{len(left):,} / {left.sum():,}",
            "AUC": f"{roc_auc_score(left, outcome.churn['churn_risk']):.3f}",
        }
        backtest = outcome.summary["churn"]["backtest"]["models"]
        for name in ("recency", "activity", "with_network", "blend"):
            row[f"Backtest: {spell_key(name)}"] = f"{backtest[name]['auc']['value']:.3f}"
        rows.append(row)
    return rows


def engagement():
    """Test the model of retweets on the latest fifth of each collection."""
    rows = []
    for name, with_schemes in (
        ("tidytuesday_2018_2019.csv.gz", True),
        ("user_conf.csv.gz", True),
        ("tidytuesday_2022_2023.csv.gz", False),
        ("rstats_daily", False),
    ):
        data = open_with(f"corpora/{name}")
        outcome = data.engagement.train()
        scores = outcome.summary["engagement"]["tests"]["p_retweet"]["scores"]
        row = {"Data": name_data(name), "AUC": format_estimate(scores["model"]["auc"])}
        for key in ("updated_history", "unseen_authors", "metadata_alone"):
            row[spell_key(key).capitalize()] = f"{scores[key]['auc']['value']:.3f}"
        margins = data.engagement.explain().summary["explanation"]["margins"] if with_schemes else {}
        row["Accuracy points, balanced"] = "; ".join(
            f"{spell_key(key)} {100 * gap:+.1f}" for key, gap in margins.items()
        )
        rows.append(row)
    return rows


def petitions():
    """Predict success out of fold."""
    rows = []
    for name, path, columns in (
        ("wethepeople", "wethepeople/petitions_complete.csv.gz", {}),
        ("wethepeople, without tags", "wethepeople/petitions_complete.csv.gz", {"tags": ""}),
        ("changeorg_india", "changeorg_india.xlsx", {}),
        ("shared_on_twitter", "shared_on_twitter", {}),
    ):
        outcome = groundswell.open(no_db=True).petitions.score(DATA / "petitions" / path, final=True, map=columns)
        models = dict(outcome.summary["petitions"]["models"])
        from_wording = format_estimate(models.pop("wording")["auc"])
        others = "; ".join(f"{spell_key(key)} {scores['auc']['value']:.3f}" for key, scores in models.items())
        rows.append({"Data": name, "AUC from wording": from_wording, "Other models": others})
    return rows


def recommendations():
    """Replay the shares, with the paper's blends beside ours."""
    outcome = open_with("petitions/shared_on_twitter").petitions.recommend(final=True, compare=True)
    summary = outcome.summary["recommendations"]
    top_tens = {row["blend"]: row for row in summary["lists"] if row["top"] == 10}
    rows = []
    for rates in summary["hit_rates"]:
        row = {
            "Blend": spell_key(rates["blend"]),
            "Withheld": spell_key(rates["withheld"]),
            "Hit@1": format_estimate(rates["hit_at_1"]),
            "Hit@10": format_estimate(rates["hit_at_10"]),
        }
        lists = top_tens.get(rates["blend"]) if rates["withheld"] == "none" else None
        rows.append(row | {key.capitalize(): f"{lists[key]:.2f}" if lists else "" for key in ("coverage", "diversity")})
    return rows


def connections():
    """Each user's latest new tie is hidden, and looked for among their ten suggestions."""
    college = read_activity("interactions/CollegeMsg.txt.gz")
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
