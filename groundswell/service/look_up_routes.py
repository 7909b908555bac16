"""The routes that give stored results. Each answer says when they were computed, and whether they are out of date."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Query, Response

from groundswell.analyses import churn, events, network, recommendations
from groundswell.analyses.declaration import Analysis
from groundswell.analyses.registry import ANALYSES
from groundswell.graph.model import USER
from groundswell.service.backend import Backend
from groundswell.service.replies import MOST_ROWS, reply
from groundswell.service.view import Row, View

_User = Annotated[str, Path(description="An id or handle")]
_Limit = Annotated[int, Query(ge=1, le=MOST_ROWS)]


def build_user_routes(backend: Backend) -> APIRouter:
    """Return the routes under /users."""
    router = APIRouter()

    @router.get("/users/{user:path}/ties")
    async def closest_ties(user: _User) -> Response:
        """The user's closest ties."""
        return reply(backend.view.list_for_user(network.ANALYSIS, user))

    @router.get("/users/{user:path}/churn")
    async def churn_risk(user: _User) -> Response:
        """The user's risk of leaving."""
        view = backend.view
        features = view.get_user(user)
        stamp = view.stamp(churn.ANALYSIS)
        risk = {name: features[name] for name in ("id", "churn_risk", "reasons", "contact")}
        return reply(risk | stamp | {"notices": view.list_notices([churn.ANALYSIS.name])})

    @router.get("/users/{user:path}/recommendations")
    async def recommended_petitions(user: _User) -> Response:
        """The petitions recommended to the user."""
        return reply(backend.view.list_for_user(recommendations.ANALYSIS, user))

    @router.get("/users/{user:path}")
    async def user_features(user: _User) -> Response:
        """The user's profile, and what every stored analysis says of them."""
        view = backend.view
        names = [name for name in view.results if USER in ANALYSES[name].properties]
        stamps = {name: view.stamp(ANALYSES[name]) for name in names}
        return reply(view.get_user(user) | {"results": stamps, "notices": view.list_notices(names)})

    return router


def build_result_routes(backend: Backend) -> APIRouter:
    """Return the routes for communities and events, and those that serve any declared analysis."""
    router = APIRouter()

    @router.get("/communities")
    async def communities(limit: _Limit = 50) -> Response:
        """The largest communities."""
        return reply(backend.view.list_communities(limit))

    @router.get("/communities/{number}")
    async def community(number: Annotated[int, Path(ge=0, lt=2**62)]) -> Response:
        """A community, with its leading members."""
        return reply(backend.view.get_community(number))

    @router.get("/events")
    async def detected_events() -> Response:
        """The detected events."""
        view = backend.view
        stamp = view.stamp(events.ANALYSIS)
        return reply([row | stamp for row in view.tables["events"].to_dicts()])

    @router.get("/analyses")
    async def analyses() -> Response:
        """The stored results, with their settings."""
        view = backend.view
        described = [_describe(view, ANALYSES[name]) for name in view.results]
        return reply([{key: value for key, value in each.items() if key != "summary"} for each in described])

    @router.get("/analyses/{name}")
    async def analysis(name: str) -> Response:
        """One stored result, with its summary."""
        return reply(_describe(backend.view, _find_analysis(name)))

    @router.get("/analyses/{name}/{table}")
    def analysis_table(
        name: str, table: str, limit: _Limit = 100, offset: Annotated[int, Query(ge=0, lt=2**31)] = 0
    ) -> Response:
        """Rows of one of the tables that a result stores."""
        found = _find_analysis(name)
        view = backend.view
        stamp = view.stamp(found)
        stored = {each.table: each for each in found.layer.schemas}
        if table not in stored:
            raise HTTPException(404, f"There is no such table. /analyses/{found.name} lists them.")
        frame = backend.read_table(found, stored[table])
        page = {"total": frame.height, "rows": frame.slice(offset, limit).to_dicts()}
        return reply(page | stamp | {"notices": view.list_notices([found.name])})

    return router


def _find_analysis(name: str) -> Analysis:
    if name not in ANALYSES:
        raise HTTPException(404, f"There is no such analysis. They are {', '.join(ANALYSES)}.")
    return ANALYSES[name]


def _describe(view: View, analysis: Analysis) -> Row:
    heading = {"analysis": analysis.name} | view.stamp(analysis)
    tables = [table.table for table in analysis.layer.schemas]
    return heading | view.results[analysis.name] | {"tables": tables, "notices": view.list_notices([analysis.name])}
