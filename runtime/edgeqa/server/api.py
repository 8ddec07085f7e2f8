"""The routes."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from starlette.applications import Starlette
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from edgeqa.errors import EdgeQAError, InputError
from edgeqa.library import Library
from edgeqa.results import clean_text
from edgeqa.server.guard import refusal
from edgeqa.wire import answers_object, dumps, hits_object

MAX_WAITING = 64
MAX_TOP = 100
MAX_EXCERPT = 1_000_000  # characters
_RUNNING = 4  # questions at once; the rest wait, and are dropped if their client has gone
_STATIC = Path(__file__).parent / "static"
_FILES = {
    "/": ("index.html", "text/html"),
    "/page.js": ("page.js", "text/javascript"),
    "/page.css": ("page.css", "text/css"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
}

Endpoint = Callable[[Request], Awaitable[Response]]
Handler = Callable[[Library, QueryParams], dict[str, Any] | Response]
Number = TypeVar("Number", int, float)


def ask(library: Library, given: QueryParams) -> dict[str, Any]:
    question = _required(given, "q")
    answers = library.ask(
        question,
        _number(given, "top", 3, MAX_TOP),
        preset=given.get("preset", "balanced"),
        min_confidence=_number(given, "min_confidence", library.reader.calibration.threshold, 1.0),
        within=given.getlist("in") or None,
    )
    return answers_object(question, answers)


def search(library: Library, given: QueryParams) -> dict[str, Any]:
    words = _required(given, "q")
    return hits_object(
        words, library.search(words, _number(given, "top", 5, MAX_TOP), within=given.getlist("in") or None)
    )


def document(library: Library, given: QueryParams) -> dict[str, Any] | Response:
    id, start = _required(given, "id"), _number(given, "start", 0, 1 << 62)
    end = start + _number(given, "length", MAX_EXCERPT, MAX_EXCERPT)
    try:
        place, sections, more = library.index.excerpt(id, start, end)
    except InputError as error:
        return refusal(404, str(error))
    described = {"id": id, "title": place.title, "date": place.date, "start": place.offset, "more": more}
    return described | {"original": library.index.original(id) is not None, "sections": list(map(asdict, sections))}


def original(library: Library, given: QueryParams) -> Response:
    """A PDF opens in the browser's own viewer. Anything else is a download, so that it never runs as our page."""
    path = library.index.original(_required(given, "id"))
    if path is None:
        return refusal(404, "no such file was indexed, or it has changed since")
    name = clean_text(path.name)
    if path.suffix.lower() == ".pdf":
        policy = {"content-security-policy": "frame-ancestors 'none'"}
        return FileResponse(
            path, headers=policy, media_type="application/pdf", filename=name, content_disposition_type="inline"
        )
    policy = {"content-security-policy": "sandbox; default-src 'none'"}
    return FileResponse(path, headers=policy, media_type="application/octet-stream", filename=name)


def info(library: Library, given: QueryParams) -> dict[str, Any]:
    found = library.info()
    return {"documents": found.documents, "passages": found.passages, "folders": library.index.folders()}


def make_app(library: Library, pool: ThreadPoolExecutor) -> Starlette:
    turns, waiting = asyncio.Semaphore(_RUNNING), 0

    def endpoint(handler: Handler) -> Endpoint:
        async def respond(request: Request) -> Response:
            nonlocal waiting
            if waiting >= MAX_WAITING:
                return refusal(503, "too many requests at once")
            waiting += 1
            try:
                queued = turns.locked()
                async with turns:
                    if queued and await request.is_disconnected():
                        return refusal(408, "the client has gone")
                    result = await asyncio.wrap_future(pool.submit(handler, library, request.query_params))
            except EdgeQAError as error:
                return refusal(400 if isinstance(error, InputError) else 500, str(error))
            finally:
                waiting -= 1
            return result if isinstance(result, Response) else Response(dumps(result), media_type="application/json")

        return respond

    handlers: list[Handler] = [ask, search, document, original, info]
    routes = [Route(f"/api/{handler.__name__}", endpoint(handler)) for handler in handlers]
    routes += [Route(path, _static(*file)) for path, file in _FILES.items()]
    return Starlette(routes=routes, exception_handlers={404: _no_such_route, 405: _no_such_route})


def _static(name: str, media_type: str) -> Endpoint:
    content = (_STATIC / name).read_bytes()

    async def respond(request: Request) -> Response:
        return Response(content, media_type=media_type)

    return respond


async def _no_such_route(request: Request, error: Exception) -> Response:
    return refusal(getattr(error, "status_code", 404), "use GET /api/ask, /api/search, /api/document or /api/info")


def _required(given: QueryParams, name: str) -> str:
    if name not in given:
        raise InputError(f"the parameter {name} is missing")
    return given[name]


def _number(given: QueryParams, name: str, default: Number, most: Number) -> Number:
    try:
        if 0 <= (value := type(most)(given.get(name, default))) <= most:
            return value
    except ValueError:
        pass
    raise InputError(f"{name} must be a number no greater than {most:,}")
