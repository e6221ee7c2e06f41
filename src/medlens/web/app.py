"""Puts the service together: the API, the pages, and the guard in front of them."""

import mimetypes
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from medlens.errors import MedlensError
from medlens.render.json import dumps
from medlens.render.wording import phrases
from medlens.web.api import add_api
from medlens.web.engines import load, sources_of
from medlens.web.guard import Guard
from medlens.web.problems import first_fault, problem
from medlens.web.runner import Runner
from medlens.web.settings import Settings

STATIC = Path(__file__).parent / "static"
PAGE_LANGUAGES = ("en", "fi")  # as in static/strings.js


def create_app(settings: Settings) -> FastAPI:
    app = FastAPI(
        title="medlens",
        summary="Highlight a patient's message; explain a clinical note's hard words.",
        version=version("medlens"),
        docs_url=None,  # both load their scripts from a CDN
        redoc_url=None,
        # FastAPI's own telemetry records failed validations, with the text that failed.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    runner = Runner(settings)
    add_api(app, runner)
    _add_pages(app)
    _add_problems(app)
    if settings.workspace and not settings.public:
        from medlens.web.review import add_review

        add_review(app, settings.workspace, lambda: load(sources_of(settings)))
    app.add_middleware(Guard, settings=settings)
    if settings.allowed_origins:  # outside the guard, so that those origins can read its refusals
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.allowed_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "X-File-Name"],
        )
    return app


def _add_pages(app: FastAPI) -> None:
    @app.get("/", include_in_schema=False)
    async def doctor() -> Response:
        return FileResponse(STATIC / "doctor.html")

    @app.get("/reader", include_in_schema=False)
    async def reader() -> Response:
        return FileResponse(STATIC / "reader.html")

    @app.get("/static/phrases.js", include_in_schema=False)
    async def fixed_phrases() -> Response:
        said = dumps({code: phrases(code) for code in PAGE_LANGUAGES})
        return Response(f"export default {said};", media_type="text/javascript")

    mimetypes.add_type("text/javascript", ".js")  # the Windows registry may say otherwise
    app.mount("/static", StaticFiles(directory=STATIC))


def _add_problems(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> Response:
        return problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        return problem(422, first_fault(error.errors()))

    @app.exception_handler(MedlensError)
    async def unusable(_: Request, error: MedlensError) -> Response:
        return problem(400, str(error), code=error.code)
