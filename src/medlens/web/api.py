"""The API's routes and their OpenAPI description.

A route takes its body as bytes, so that a long one is parsed where it is answered, and an upload
is never spooled to disk.
"""

import re
from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse
from fastapi.routing import APIRoute
from pydantic.json_schema import models_json_schema

from medlens.web import metrics, replies, requests
from medlens.web.connections import while_connected
from medlens.web.guard import STRANGER
from medlens.web.problems import Refusal
from medlens.web.runner import Runner

ROUTES: dict[str, type[requests.Request]] = {
    "/v1/highlight": requests.Highlight,
    "/v1/explain": requests.Explain,
    "/v1/look-up": requests.LookUp,
    "/v1/candidates": requests.Candidates,
    "/v1/conversation": requests.HighlightConversation,
    "/v1/conversation/fhir": requests.ConversationFhir,
    "/v1/conversation/many": requests.ConversationMany,
    "/v1/conversation/file": requests.ConversationFile,
    "/v1/turns": requests.Turns,
    "/v1/turns/file": requests.TurnsFile,
    "/v1/highlight/many": requests.HighlightMany,
    "/v1/explain/many": requests.ExplainMany,
    "/v1/highlight/file": requests.HighlightFile,
    "/v1/explain/file": requests.ExplainFile,
    "/v1/pages/file": requests.DrawPages,
}

_PROBLEMS = {
    400: "The body or file cannot be used",
    401: "The API token is missing or wrong",
    413: "The request is too large",
    415: "The body is a multipart form",
    422: "A field is missing, unknown or of the wrong kind",
    429: "Too many requests, under --public",
}
_ENDING = re.compile(r"\.[a-z]{1,7}$")
_FILE_NAME = {
    "name": "X-File-Name",
    "in": "header",
    "description": "The file's name, or only its ending, such as .pdf; the rest is not used",
    "schema": {"type": "string"},
}


class _Direct(APIRoute):
    """A route that FastAPI describes, but whose arguments it need not work out on each request."""

    def get_route_handler(self) -> Callable[[Request], Any]:
        return self.endpoint


def add_api(app: FastAPI, runner: Runner) -> None:
    refusals: dict[int | str, dict[str, Any]] = {
        status: {"model": replies.Problem, "description": cause}
        for status, cause in _PROBLEMS.items()
    }
    bodies, shapes = models_json_schema(
        [(kind, "validation") for kind in ROUTES.values()],
        ref_template="#/components/schemas/{model}Input",
    )
    inputs = {f"{name}Input": shape for name, shape in shapes["$defs"].items()}
    for path, kind in ROUTES.items():
        described: dict[str, Any] = {"security": [{}, {"token": []}]}
        if issubclass(kind, requests.Upload):
            content = {
                "application/octet-stream": {"schema": {"type": "string", "format": "binary"}}
            }
            options = inputs.pop(f"{kind.__name__}Input")["properties"].items()
            described["parameters"] = [
                _FILE_NAME,
                *({"name": name, "in": "query", "schema": shape} for name, shape in options),
            ]
        else:
            content = {"application/json": {"schema": bodies[kind, "validation"]}}
        app.router.add_api_route(
            path,
            _endpoint(kind, runner),
            methods=["POST"],
            route_class_override=_Direct,
            operation_id=kind.__name__,
            summary=kind.__doc__,
            response_model=kind.reply,
            responses=refusals,
            openapi_extra=described | {"requestBody": {"required": True, "content": content}},
        )

    @app.get("/healthz", summary="Say that the model is loaded and the service is answering.")
    async def health() -> replies.Health:
        return replies.Health(status="ok", version=app.version)

    @app.get(
        "/metrics",
        summary="Give request counts and times, for Prometheus.",
        response_class=PlainTextResponse,
    )
    async def prometheus() -> Response:
        return PlainTextResponse(metrics.report(), media_type="text/plain; version=0.0.4")

    def description() -> dict[str, Any]:
        whole = FastAPI.openapi(app)
        whole["components"]["schemas"] |= inputs
        whole["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return whole

    app.openapi = description  # type: ignore[method-assign]


def _endpoint(
    kind: type[requests.Request], runner: Runner
) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        body, stranger = await request.body(), request.scope.get(STRANGER)
        if issubclass(kind, requests.Upload):
            if request.headers.get("content-type", "").lower().startswith("multipart/"):
                raise Refusal(415, "send the file itself as the body, not a form")
            # A file's name often is the patient's, and an error would repeat it.
            ending = _ENDING.search(request.headers.get("x-file-name", "").lower())
            name = "file" + (ending[0] if ending else "")
            work = runner.answer_upload(kind, request.query_params, body, name, stranger)
        else:
            work = runner.answer(kind, body, stranger)
        reply = await while_connected(request.receive, work)
        return Response(reply, media_type="application/json")

    return endpoint
