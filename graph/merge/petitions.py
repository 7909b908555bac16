"""Which petition is which, and which tweets share it."""

import polars as pl

from groundswell.graph import model, urls
from groundswell.graph.dataset import Dataset
from groundswell.graph.errors import InputError
from groundswell.graph.merge.edges import redirect
from groundswell.graph.merge.sightings import combine


def identify(dataset: Dataset) -> tuple[Dataset, pl.DataFrame]:
    """The dataset with one row for each petition. One known only by its URL joins the id that has that URL."""
    located = dataset.petitions.drop_nulls("url").select("id", "url", address=urls.canonical(pl.col("url")))
    _refuse_shared_ids(located)
    by_url = pl.col("id") == pl.col("address")
    # An address with parameters that we don't know to be tracking is still the petition at its plain address.
    plainest = located.sort(by_url, pl.col("address").str.len_bytes(), "id").unique(
        "address", keep="first", maintain_order=True
    )
    successors = (
        urls.match(located.filter(by_url).select(url="id").unique(), plainest)
        .join(plainest.select(petition="id").with_row_index("preference"), on="petition")
        .group_by(old="url")
        .agg(new=pl.col("petition").sort_by("preference").first())
        .filter(pl.col("old") != pl.col("new"))
    )
    # The successor keeps its own address.
    own_url = pl.when(~pl.col("id").is_in(successors["old"].implode())).then("url")
    petitions = combine(dataset.petitions.with_columns(url=own_url), model.PETITION)
    dataset = dataset.with_tables({model.PETITION: petitions})
    return redirect(dataset, model.PETITION, successors), successors


def add_shares(dataset: Dataset) -> Dataset:
    """A tweet that links to a petition shares it."""
    if dataset.petitions.is_empty():
        return dataset
    matches = urls.match(dataset.links, dataset.petitions)
    linked = dataset.contains.join(matches, left_on="target", right_on="url").select("source", target="petition")
    return dataset.with_tables({model.SHARES: pl.concat([dataset.shares, linked]).unique()})


def _refuse_shared_ids(located: pl.DataFrame) -> None:
    sites = located.group_by("id").agg(site=pl.col("address").str.extract(r"^([^/]*)").unique().sort())
    clashes = sites.filter(pl.col("site").list.len() > 1).sort("id")
    if not clashes.is_empty():
        petition, (one, other, *_) = clashes.row(0)
        raise InputError(
            f"Petition id {petition} is used by both {one} and {other}. Load one site's file with --namespace NAME."
        )
