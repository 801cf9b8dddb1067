"""Middleware for every request: the origin check, security headers, the access log and unhandled errors."""

import logging

from fastapi import Request, Response
from starlette.middleware.base import RequestResponseEndpoint

from monitor.errors import CRASHED, describe_crash
from monitor.web.responses import error_page

log = logging.getLogger(__name__)

MAX_UPLOAD_BYTES = 500 * 1024 * 1024
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",  # or the browser would keep confidential pages on disk
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


async def guard(request: Request, call_next: RequestResponseEndpoint) -> Response:
    try:
        if request.method not in ("GET", "HEAD") and _from_another_site(request):
            response = error_page(request, 403, "That form was sent from another site, so nothing was done.")
        else:
            response = await call_next(request)
    except Exception as error:  # noqa: BLE001 - the server's own handler would log the message, which may quote a document
        log.error("A page failed: %s", describe_crash(error))
        response = error_page(request, 500, CRASHED)
    if response.status_code == 413 and not request.url.path.startswith("/api/"):  # Starlette's own is plain text
        limit = f"{MAX_UPLOAD_BYTES >> 20} MiB"
        response = error_page(request, 413, f"That form is too large. Files can be added up to {limit} at a time.")
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    if request.url.path.startswith("/static/"):
        response.headers["Cache-Control"] = "no-cache"
    else:
        log.info("%s %r %d", request.method, request.url.path, response.status_code)
    return response


def _from_another_site(request: Request) -> bool:
    """Whether a browser sent it from another origin. Sec-Fetch-Site comes only over HTTPS and on loopback."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("Host")
