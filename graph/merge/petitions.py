"""Deciding which petitions are the same, and which tweets share them."""

import polars as pl

from groundswell.graph import model, urls
from groundswell.graph.dataset import Dataset
from groundswell.graph.errors import InputError
from groundswell.graph.merge.edges import redirect_relationships, successor
from groundswell.graph.merge.sightings import combine_sightings


def resolve_petitions(dataset: Dataset) -> tuple[Dataset, pl.DataFrame]:
    """Merge the rows of each petition. One that is known only by its URL joins the id that has that URL.

    Args:
        dataset: Stacked data.

    Returns:
        The dataset with one row for each petition, and a table of each `old` id that was replaced by a `new` one.

    Raises:
        InputError: If petitions on two sites have the same id.
    """
    if dataset.petitions.is_empty():
        return dataset, dataset.petitions.select(old="id", new="id")
    with_urls = dataset.petitions.drop_nulls("url").select("id", "url", canonical_url=urls.canonical(pl.col("url")))
    _check_one_site_per_id(with_urls)
    successors = _find_successors(with_urls)
    # A petition that is replaced loses its URL, so that its successor keeps its own.
    kept_url = pl.when(~pl.col("id").is_in(successors["old"].implode())).then("url")
    sightings = dataset.petitions.with_columns(successor("id", successors), url=kept_url)
    dataset = dataset.with_tables({model.PETITION: combine_sightings(sightings, model.PETITION)})
    return redirect_relationships(dataset, model.PETITION, successors), successors


def _find_successors(petitions: pl.DataFrame) -> pl.DataFrame:
    """Pair each petition whose id is only its URL, as `old`, with a better id for that URL, as `new`."""
    id_is_url = pl.col("id") == pl.col("canonical_url")
    # A real id is best, and then the shortest URL, since further parameters may be tracking that we don't know of.
    best_first = petitions.sort(id_is_url, pl.col("canonical_url").str.len_bytes(), "id")
    best_first = best_first.unique("canonical_url", keep="first", maintain_order=True)
    url_ids = petitions.filter(id_is_url).select(url="id").unique()
    return (
        urls.match_petitions(url_ids, best_first)
        .join(best_first.select(petition="id").with_row_index("preference"), on="petition")
        .group_by(old="url")
        .agg(new=pl.col("petition").sort_by("preference").first())
        .filter(pl.col("old") != pl.col("new"))
    )


def _check_one_site_per_id(petitions: pl.DataFrame) -> None:
    host = pl.col("canonical_url").str.extract(r"^([^/]*)")
    sites_by_id = petitions.group_by("id").agg(sites=host.unique().sort())
    clashes = sites_by_id.filter(pl.col("sites").list.len() > 1).sort("id")
    if not clashes.is_empty():
        petition, sites = clashes.row(0)
        raise InputError(
            f"Petition id {petition} is used by both {sites[0]} and {sites[1]}. "
            "Load one site's file with --namespace NAME."
        )


def add_shares(dataset: Dataset) -> Dataset:
    """Return the dataset with a `SHARES` relationship from each tweet to each petition that it links to."""
    if dataset.petitions.is_empty():
        return dataset
    matches = urls.match_petitions(dataset.links, dataset.petitions)
    shares = dataset.contains.join(matches, left_on="target", right_on="url").select("source", target="petition")
    return dataset.with_tables({model.SHARES: pl.concat([dataset.shares, shares]).unique()})
