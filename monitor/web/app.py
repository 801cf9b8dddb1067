"""Creates the dashboard's FastAPI application."""

import logging

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser

from monitor.api.app import create_api
from monitor.errors import NotFoundError, SeepageError
from monitor.output.formatting import TEMPLATES
from monitor.profiles.interruptions import discard_abandoned
from monitor.store.database import Store
from monitor.web.form_posts import RecentPosts
from monitor.web.jobs import JobRegistry
from monitor.web.middleware import MAX_UPLOAD_BYTES, guard
from monitor.web.responses import PendingNotices, error_page
from monitor.web.routes import (
    account,
    alerts,
    documents,
    finding,
    inbox,
    jobs,
    login,
    profile,
    profiles,
    queries,
    ranking,
    reports,
    review,
    scans,
    single_sign_on,
    sources,
    tables,
    terms,
    trials,
    tuning,
    users,
    watches,
)

log = logging.getLogger(__name__)

# A fixed path such as /profiles/new must come before /profiles/{id}.
PAGE_GROUPS = (
    *(login, single_sign_on, account, users, jobs),
    *(inbox, review, finding),
    *(profiles, profile, documents, terms, queries, trials, ranking, tuning),
    *(tables, reports, scans, sources, watches, alerts),
)
_STOCK_MESSAGES = {404: "There is no such page.", 405: "That address is only for a form to send to."}


def create_app(store: Store) -> FastAPI:
    # Past this size an upload would spill to a temporary file, in the clear. Starlette has no other way to set it.
    MultiPartParser.spool_max_size = MAX_UPLOAD_BYTES
    app = FastAPI(
        openapi_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={
            HTTPException: _http_error,
            RequestValidationError: _validation_error,
            SeepageError: _user_error,
            OperationalError: _database_error,
        },
    )
    discard_abandoned(store)
    app.state.store = store
    app.state.notices = PendingNotices()
    app.state.posts = RecentPosts()
    app.state.tunings = {}
    app.state.identity_provider = None
    app.state.jobs = JobRegistry()
    app.middleware("http")(guard)
    for group in PAGE_GROUPS:
        app.include_router(group.router, max_body_size=MAX_UPLOAD_BYTES)
    api = create_api(store)
    app.state.warm_pool = api.state.warm_pool
    app.mount("/api", api)
    app.mount("/static", StaticFiles(packages=[(TEMPLATES, "static")]))
    return app


async def _http_error(request: Request, error: HTTPException) -> Response:
    return error_page(request, error.status_code, _STOCK_MESSAGES.get(error.status_code, error.detail))


async def _validation_error(request: Request, error: RequestValidationError) -> Response:
    """Returns an error page that names the invalid field, and never repeats its value."""
    fault = error.errors()[0]
    if fault["loc"][0] == "path":
        return error_page(request, 404, _STOCK_MESSAGES[404])
    return error_page(request, 400, f"“{fault['loc'][1]}” is not valid. {fault['msg']}.")


async def _user_error(request: Request, error: SeepageError) -> Response:
    return error_page(request, 404 if isinstance(error, NotFoundError) else 400, str(error))


async def _database_error(request: Request, error: OperationalError) -> Response:
    """Returns a generic error page. The driver's message can name the database's host and user."""
    log.error("The database cannot be used: %s", error.orig)
    return error_page(request, 503, "The database cannot be used just now: it may be full, locked or restarting.")
