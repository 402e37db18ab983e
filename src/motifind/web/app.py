"""The ASGI application: the routes, the page, and how failures are told."""

import mimetypes
from pathlib import Path

import jinja2
from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

import motifind
from motifind.web import decisions, patterns, pictures, wording, work
from motifind.web.guard import Guard
from motifind.web.workspace import Workspace

HERE = Path(__file__).parent
REPORT = HERE.with_name("report")  # whose styles and figures the app shares
EXPECTED = motifind.MotifindError, RequestValidationError, HTTPException, OSError
STATUSES = {motifind.UsageError: 400, motifind.InputError: 422, motifind.MotifindError: 503}  # the first that fits


class Failure(BaseModel):
    """One sentence that names the cause and the remedy."""

    detail: str


def application(workspace: Workspace, token: str | None) -> FastAPI:
    app = FastAPI(
        title="motifind",
        summary="The JSON API of `motifind serve`.",
        version="1",
        openapi_url="/api/openapi.json",
        docs_url=None,  # these pages would load their scripts from a CDN
        redoc_url=None,
        responses={"4XX": {"model": Failure}},
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys(EXPECTED, _explained),
    )
    app.state.workspace = workspace
    app.add_middleware(Guard, token=token)
    for routes in (pictures, patterns, decisions, work):
        app.include_router(routes.router, prefix="/api")
    for suffix, kind in {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}.items():
        mimetypes.add_type(kind, suffix)  # Windows's registry may say plain text, which browsers refuse to run
    app.mount("/static", StaticFiles(directory=HERE / "static"))
    app.mount("/shared", StaticFiles(directory=REPORT / "static"))
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader([HERE, REPORT / "templates"]), autoescape=True)
    page = templates.get_template("page.html").render(scripts=sorted(p.name for p in HERE.glob("static/*.js")))
    app.add_route("/", lambda _: HTMLResponse(page), include_in_schema=False)
    return app


async def _explained(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        status, message = 400, wording.invalid(error.errors()[0])
    elif isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, OSError):
        status, message = 503, wording.unusable(error)
    else:
        status, message = next(code for kind, code in STATUSES.items() if isinstance(error, kind)), str(error)
    return JSONResponse({"detail": wording.plain(message)}, status)
