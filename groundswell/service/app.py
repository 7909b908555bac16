"""The HTTP application: its routes, its pages, and how errors are answered."""

import json
from functools import partial
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse

from groundswell.cypher.catalogue import list_queries
from groundswell.graph import errors
from groundswell.report.page import load_templates, read_plotly_script
from groundswell.service import action_routes, look_up_routes
from groundswell.service.backend import Backend
from groundswell.service.guard import Guard
from groundswell.service.replies import reply
from groundswell.version import __version__

_STATUS_CODES = {
    errors.QueryError: 400,
    errors.DatabaseError: 503,
    errors.NotEnoughDataError: 409,
    errors.GroundswellError: 400,
}
_FAILURES: dict[int | str, dict[str, Any]] = {
    code: {"description": "`detail` says why"} for code in (400, 401, 403, 404, 409, 413, 503)
}


def create_app(backend: Backend, token: str) -> FastAPI:
    """Return the application, which answers only requests that carry the token."""
    # FastAPI's own docs pages load their scripts from the internet.
    app = FastAPI(title="Groundswell", version=__version__, docs_url=None, redoc_url=None, responses=_FAILURES)
    app.include_router(look_up_routes.build_user_routes(backend))
    app.include_router(look_up_routes.build_result_routes(backend))
    app.include_router(action_routes.build_query_routes(backend))
    app.include_router(action_routes.build_post_routes(backend))
    app.include_router(_build_page_routes(backend))
    for kind, status in _STATUS_CODES.items():
        app.add_exception_handler(kind, partial(_answer_error, status))
    app.add_exception_handler(RequestValidationError, _answer_invalid_request)
    app.add_middleware(Guard, token=token)
    schema = app.openapi()
    schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    schema["security"] = [{"token": []}]
    return app


def _answer_error(status: int, _: Request, error: Exception) -> Response:
    return reply({"detail": str(error).encode(errors="replace").decode()}, status)


def _answer_invalid_request(_: Request, error: Any) -> Response:
    """Answer without the offending values, which may not be encodable."""
    problems = [{name: each[name] for name in ("loc", "msg", "type")} for each in error.errors()]
    return Response(json.dumps({"detail": problems}), 422, media_type="application/json")


def _build_page_routes(backend: Backend) -> APIRouter:
    router = APIRouter(default_response_class=HTMLResponse)

    @router.get("/", include_in_schema=False)
    def home() -> str:
        return (
            load_templates()
            .get_template("console.html")
            .render(queries=list_queries(), pseudonymised=backend.pseudonymise)
        )

    @router.get("/plotly.js", include_in_schema=False)
    def plotly() -> Response:
        return Response(read_plotly_script(), media_type="text/javascript")

    @router.get("/report")
    def report() -> str:
        """The report. A section whose results are out of date says so."""
        return backend.get_report()

    return router
