"""Each user's favourite: the person whom they turn to most. docs/contributing.md uses this as its example."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from groundswell.analyses.columns import USER_ID
from groundswell.analyses.declaration import Analysis, Presentation
from groundswell.analytics.result import Result
from groundswell.graph.model import USER
from groundswell.graph.options import Options, option
from groundswell.graph.schema import Column, Table

if TYPE_CHECKING:
    from groundswell.analyses.inputs import Inputs

FAVOURITE = Column("favourite", "text", "The user with whom this one interacts most", holds="user")


@dataclass(frozen=True)
class FavouriteSettings(Options):
    """The settings of `people favourites`."""

    at_least: int = option(1, "The fewest interactions that make a favourite.", least=1)


def _compute(inputs: Inputs) -> Result:
    import polars as pl

    activity = inputs.data.activity
    counts = activity.interactions.group_by("source", "target").len()
    frequent = counts.filter(pl.col("len") >= inputs.setup.get(FavouriteSettings).at_least)
    best = frequent.sort("len", "target", descending=[True, False]).unique("source", keep="first").sort("source")
    table = activity.with_user_ids(best, "source", "target").select(id="source", favourite="target")
    return Result({"favourites": table, "users": table}, {"users": table.height})


def _present() -> Presentation:
    from groundswell.report.sections import favourites

    return favourites


ANALYSIS = Analysis(
    name="favourites",
    title="favourites",
    command="people favourites",
    purpose="Find the person whom each user turns to most.",
    order=100,
    compute=_compute,
    present=_present,
    settings=(FavouriteSettings,),
    tables=(Table("favourites", (USER_ID, FAVOURITE)),),
    properties={USER: (FAVOURITE,)},
)
