"""Creates the API's FastAPI application."""

import json
import logging
from importlib.metadata import version
from typing import Any, Literal

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException
from starlette.middleware.base import RequestResponseEndpoint

from monitor.api.common import ErrorResponse
from monitor.api.routes import (
    audit,
    checks,
    findings,
    folders,
    profiles,
    queries,
    ranking,
    records,
    reports,
    scans,
    watches,
)
from monitor.api.schema_names import with_published_names
from monitor.api.warm_pool import WarmScoringPool
from monitor.errors import CRASHED, ConflictError, NotFoundError, SeepageError, describe_crash
from monitor.store.database import Store
from monitor.store.tables.home import Home

log = logging.getLogger(__name__)

MAX_BODY_BYTES = 150 * 1024 * 1024  # the largest file that can be read, in Base64


class _AsciiJsonResponse(JSONResponse):
    """JSON with non-ASCII escaped, since a lone surrogate in a file's name or a page's text has no UTF-8."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, separators=(",", ":"), allow_nan=False).encode()


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        self.openapi_schema = self.openapi_schema or with_published_names(super().openapi())
        return self.openapi_schema


def create_api(store: Store) -> FastAPI:
    api = _Api(
        title="Seepage",
        summary="Profiles, checks, scans, findings and reports. A token sees and does what its user can.",
        version=version("seepage"),
        docs_url=None,  # these two pages would load their scripts from another host
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        default_response_class=_AsciiJsonResponse,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={
            HTTPException: _http_error,
            RequestValidationError: _validation_error,
            SeepageError: _user_error,
            OperationalError: _database_error,
        },
    )
    api.state.store = store
    api.state.warm_pool = WarmScoringPool(store)
    api.middleware("http")(_catch_errors)
    api.get("/health", tags=["health"], responses={503: {"model": ErrorResponse}})(health)
    for group in (profiles, folders, queries, checks, scans, findings, ranking, records, reports, watches, audit):
        api.include_router(group.router, max_body_size=MAX_BODY_BYTES)
    return api


def health(request: Request) -> dict[Literal["status"], Literal["ok"]]:
    """Whether the service is up and can read its database. Needs no token, and so tells nothing else."""
    with request.app.state.store.read() as session:
        session.get_one(Home, 1)
    return {"status": "ok"}


async def _http_error(request: Request, error: HTTPException) -> Response:
    return _AsciiJsonResponse({"error": error.detail}, error.status_code, error.headers)


async def _validation_error(request: Request, error: RequestValidationError) -> Response:
    """Returns an error that names the invalid fields, and never repeats their values."""
    if isinstance(error.body, bytes):
        return _AsciiJsonResponse({"error": "Send the body as JSON, with `Content-Type: application/json`."}, 422)
    faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in error.errors()[:10])
    return _AsciiJsonResponse({"error": " ".join(faults)}, 422)


async def _user_error(request: Request, error: SeepageError) -> Response:
    status = {NotFoundError: 404, ConflictError: 409}.get(type(error), 400)
    return _AsciiJsonResponse({"error": str(error)}, status)


async def _database_error(request: Request, error: OperationalError) -> Response:
    return _AsciiJsonResponse({"error": "The database cannot be used just now."}, 503)


async def _catch_errors(request: Request, call_next: RequestResponseEndpoint) -> Response:
    try:
        response = await call_next(request)
    except Exception as error:  # noqa: BLE001 - the server would log the message, which may quote a document
        log.error("A call failed: %s", describe_crash(error))
        return _AsciiJsonResponse({"error": CRASHED}, 500)
    if response.status_code == 413:  # Starlette's own is plain text
        message = f"The body is over {MAX_BODY_BYTES >> 20} MiB. Send it in several calls."
        return _AsciiJsonResponse({"error": message}, 413)
    return response
