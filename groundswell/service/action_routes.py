"""The routes that run queries, score drafts and take posts."""

import json
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import AfterValidator, BaseModel, Field
from starlette.concurrency import run_in_threadpool

from groundswell.analyses import engagement
from groundswell.api.models import load_model
from groundswell.api.options import Drafts
from groundswell.api.querying import query_untrusted
from groundswell.api.scoring import keep_only_scores, score_draft
from groundswell.cypher.catalogue import list_queries, read_named_queries
from groundswell.report.graph_page import MOST_NODES, draw_answer
from groundswell.report.page import encode_figure
from groundswell.service.backend import Backend
from groundswell.service.replies import MOST_ROWS, reply
from groundswell.service.view import report_missing

MOST_SECONDS = 10
_Text = Annotated[str, AfterValidator(lambda text: text.encode(errors="replace").decode())]
_Time = Annotated[datetime, Field(gt=datetime(2000, 1, 1, tzinfo=UTC), lt=datetime(2200, 1, 1, tzinfo=UTC))]
_POSTS_BODY = {
    "required": True,
    "content": {"application/json": {"schema": {"type": "array", "items": {"type": "object"}}}},
}


class Cypher(BaseModel):
    """A query."""

    query: Annotated[_Text, Field(min_length=1, max_length=100_000)]
    params: dict[str, Any] = {}
    draw: bool = Field(False, description="Add a plotly.js figure of the nodes and relationships returned")


class Draft(BaseModel):
    """A post that hasn't been made yet."""

    text: Annotated[_Text, Field(min_length=1, max_length=25_000)]
    author: _Text | None = None
    at: _Time | None = None
    media: Annotated[int, Field(ge=0, le=100)] | None = None


def build_query_routes(backend: Backend) -> APIRouter:
    """Return the routes for named queries and free Cypher."""
    router = APIRouter()

    def answer_query(text: str, parameters: dict[str, Any], *, draw: bool = False) -> Response:
        if backend.pseudonymise:
            raise HTTPException(403, "Cypher sees real names, so a pseudonymised service runs none.")
        answer, analyses = query_untrusted(backend.session, text, parameters, timeout=MOST_SECONDS, most_rows=MOST_ROWS)
        notices = backend.view.list_notices(analyses)
        body = {
            "columns": answer.columns,
            "rows": answer.to_dicts(),
            "truncated": answer.truncated,
            "out_of_date": any(notice["out_of_date"] for notice in notices),
            "notices": notices,
        }
        if draw and 0 < len(answer.nodes) <= MOST_NODES:
            body["figure"] = json.loads(encode_figure(draw_answer(answer)))
        return reply(body)

    @router.get("/queries")
    async def queries() -> Response:
        """The named queries."""
        return reply(list_queries())

    @router.get("/queries/{name}")
    def named_query(name: str, request: Request) -> Response:
        """Its parameters go in the query string."""
        if name not in read_named_queries():
            raise HTTPException(404, "There is no such query. /queries lists them.")
        return answer_query(name, dict(request.query_params))

    @router.post("/cypher")
    def cypher(body: Cypher) -> Response:
        """Read-only Cypher, or a query's name. It gets 10 seconds and 10,000 rows."""
        return answer_query(body.query, body.params, draw=body.draw)

    return router


def build_post_routes(backend: Backend) -> APIRouter:
    """Return the routes that score a draft and load posts."""
    router = APIRouter()

    @router.post("/score")
    def score(draft: Draft) -> Response:
        """A draft's chances, with advice. A model that is out of date says so; a request trains none."""
        analysis = engagement.ANALYSIS
        saved = load_model(backend.session, analysis.name)
        if saved is None:
            raise report_missing(analysis)
        # An answer for a real name would tell whether that person is in the data.
        fields = draft.model_dump(exclude={"author"} if backend.pseudonymise else None)
        _, summary = score_draft(saved.model, Drafts(**fields), backend.view.notices.get(analysis.name))
        stamp = {"computed_at": saved.record and saved.record.computed_at}
        return reply((keep_only_scores(summary) if backend.pseudonymise else summary) | stamp)

    @router.post("/posts", openapi_extra={"requestBody": _POSTS_BODY})
    async def add_posts(request: Request) -> Response:
        """Posts in any format that `load` reads. Features follow at the next analysis."""
        if backend.pseudonymise:
            raise HTTPException(403, "A load's counts tell who is there, so a pseudonymised service takes no posts.")
        return reply(await run_in_threadpool(backend.add_posts, await request.body()))

    return router
