"""The HTTP API."""

import json
from datetime import datetime
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import APIRouter, FastAPI, HTTPException, Path, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from pydantic import AfterValidator, BaseModel, Field
from starlette.concurrency import run_in_threadpool

from groundswell.api.querying import query
from groundswell.cypher.catalogue import listing, named_queries
from groundswell.exports.json_text import to_json
from groundswell.graph import errors
from groundswell.report.graph_page import MOST_NODES, graph_chart
from groundswell.report.page import figure, plotly_script, templates
from groundswell.service.backend import Backend
from groundswell.service.guard import Guard
from groundswell.service.view import missing

MOST_ROWS, MOST_SECONDS = 10_000, 10
_STATUS = {
    errors.QueryError: 400,
    errors.DatabaseError: 503,
    errors.NotEnoughDataError: 409,
    errors.GroundswellError: 400,
}
_FAILURES: dict[int | str, dict[str, Any]] = {
    code: {"description": "`detail` says why"} for code in (400, 401, 403, 404, 409, 413, 503)
}
_Text = Annotated[str, AfterValidator(lambda text: text.encode(errors="replace").decode())]
_User = Annotated[str, Path(description="An id or handle")]


class Cypher(BaseModel):
    query: Annotated[_Text, Field(min_length=1, max_length=100_000)]
    params: dict[str, Any] = {}
    draw: bool = Field(False, description="Add a plotly.js figure of the nodes and relationships returned")


class Draft(BaseModel):
    text: Annotated[_Text, Field(min_length=1, max_length=25_000)]
    author: _Text | None = None
    at: (
        Annotated[
            datetime,
            Field(gt=datetime.fromisoformat("2000-01-01T00:00Z"), lt=datetime.fromisoformat("2200-01-01T00:00Z")),
        ]
        | None
    ) = None
    media: Annotated[int, Field(ge=0, le=100)] | None = None


def reply(value: Any, status: int = 200) -> Response:
    return Response(to_json(value), status, media_type="application/json")


def create_app(backend: Backend, token: str) -> FastAPI:
    # FastAPI's own docs pages load their scripts from the internet.
    app = FastAPI(
        title="Groundswell", version=version("groundswell"), docs_url=None, redoc_url=None, responses=_FAILURES
    )
    for router in (_look_ups(backend), _work(backend), _pages(backend)):
        app.include_router(router)
    for kind, status in _STATUS.items():
        app.add_exception_handler(
            kind,
            lambda _, error, status=status: reply({"detail": str(error).encode(errors="replace").decode()}, status),
        )
    app.add_exception_handler(RequestValidationError, _invalid)
    app.add_middleware(Guard, token=token)
    schema = app.openapi()
    schema["components"]["securitySchemes"], schema["security"] = (
        {"token": {"type": "http", "scheme": "bearer"}},
        [{"token": []}],
    )
    return app


def _invalid(_: Request, error: Any) -> Response:
    """Without the offending values, which may not be encodable."""
    return Response(
        json.dumps({"detail": [{name: each[name] for name in ("loc", "msg", "type")} for each in error.errors()]}),
        422,
        media_type="application/json",
    )


def _look_ups(backend: Backend) -> APIRouter:
    router = APIRouter()

    @router.get("/users/{user:path}/ties")
    async def closest_ties(user: _User) -> Response:
        return reply(backend.view.listed("closest", user))

    @router.get("/users/{user:path}/churn")
    async def churn_risk(user: _User) -> Response:
        row = backend.view.user(user)
        if "churn_risk" not in row:
            raise missing("churn risks", "churn")
        return reply({name: row[name] for name in ("id", "churn_risk", "reasons", "contact")})

    @router.get("/users/{user:path}/recommendations")
    async def recommendations(user: _User) -> Response:
        return reply(backend.view.listed("recommendations", user))

    @router.get("/users/{user:path}")
    async def user_features(user: _User) -> Response:
        return reply(backend.view.user(user))

    @router.get("/communities")
    async def communities(limit: Annotated[int, Query(ge=1, le=MOST_ROWS)] = 50) -> Response:
        return reply(
            backend.view.tables["communities"].sort("size", "id", descending=[True, False]).head(limit).to_dicts()
        )

    @router.get("/communities/{number}")
    async def community(number: Annotated[int, Path(ge=0, lt=2**62)]) -> Response:
        return reply(backend.view.community(number))

    @router.get("/events")
    async def events() -> Response:
        if "events" not in backend.view.tables:
            raise missing("events", "events detect")
        return reply(backend.view.tables["events"].to_dicts())

    return router


def _work(backend: Backend) -> APIRouter:
    router = APIRouter()

    def run(cypher: str, parameters: dict[str, Any], *, draw: bool = False) -> Response:
        if backend.pseudonymise:
            raise HTTPException(403, "Cypher sees real names, so a pseudonymised service runs none.")
        answer = query(
            backend.opened.session,
            cypher,
            parameters,
            write=False,
            timeout=MOST_SECONDS,
            most_rows=MOST_ROWS,
            trusted=False,
        )
        drawn = (
            {"figure": json.loads(figure(graph_chart(answer)))} if draw and 0 < len(answer.nodes) <= MOST_NODES else {}
        )
        return reply({"columns": answer.columns, "rows": answer.records(), "truncated": answer.truncated} | drawn)

    @router.get("/queries")
    async def queries() -> Response:
        return reply(listing())

    @router.get("/queries/{name}")
    def named_query(name: str, request: Request) -> Response:
        """Its parameters go in the query string."""
        if name not in named_queries():
            raise HTTPException(404, "There is no such query. /queries lists them.")
        return run(name, dict(request.query_params))

    @router.post("/cypher")
    def cypher(body: Cypher) -> Response:
        """Read-only Cypher, or a query's name. It gets 10 seconds and 10,000 rows."""
        return run(body.query, body.params, draw=body.draw)

    @router.post("/score")
    def score_draft(draft: Draft) -> Response:
        from groundswell.api.engagement import saved_model

        if saved_model(backend.opened.session) is None:
            raise missing("engagement models", "engagement train")
        # An answer for a real name would tell whether that person is in the data.
        summary = backend.opened.engagement.score(
            **draft.model_dump(exclude={"author"} if backend.pseudonymise else None)
        ).summary["draft"]
        return reply(
            {
                name: value
                for name, value in summary.items()
                if not backend.pseudonymise or name.startswith(("p_", "expected_"))
            }
        )

    @router.post(
        "/posts",
        openapi_extra={
            "requestBody": {
                "required": True,
                "content": {"application/json": {"schema": {"type": "array", "items": {"type": "object"}}}},
            }
        },
    )
    async def add_posts(request: Request) -> Response:
        """Posts in any format that `load` reads. Features follow at the next analysis."""
        if backend.pseudonymise:
            raise HTTPException(403, "A load's counts tell who is there, so a pseudonymised service takes no posts.")
        content = await request.body()
        return reply(await run_in_threadpool(backend.in_turn, lambda: backend.add(content)))

    return router


def _pages(backend: Backend) -> APIRouter:
    router = APIRouter(default_response_class=HTMLResponse)

    @router.get("/", include_in_schema=False)
    def home() -> str:
        return templates().get_template("console.html").render(queries=listing())

    @router.get("/plotly.js", include_in_schema=False)
    def plotly() -> Response:
        return Response(plotly_script(), media_type="text/javascript")

    @router.get("/report")
    def report() -> str:
        return backend.in_turn(backend.report)

    return router
