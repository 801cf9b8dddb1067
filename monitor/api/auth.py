"""Token authentication: the router that requires it, and the dependencies that give its context."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

from monitor.accounts import credentials
from monitor.accounts.request_context import RequestContext
from monitor.api.common import ErrorResponse, Id

_bearer = HTTPBearer(description="An API token, from the dashboard's account page.", auto_error=False)


class _TokenRoute(APIRoute):
    """Checks the token before the body is read, so that a stranger cannot make the server hold one."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_with_token(request: Request) -> Response:
            store, given = request.app.state.store, await _bearer(request)
            account = await run_in_threadpool(credentials.token_account, store, given.credentials if given else "")
            if not account:
                message = "Send a valid API token, as `Authorization: Bearer TOKEN`."
                raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
            request.state.ctx = RequestContext(request, store, account)
            return await handle(request)

        return handle_with_token


async def _context(request: Request) -> RequestContext:
    ctx: RequestContext = request.state.ctx
    return ctx


Context = Annotated[RequestContext, Depends(_context)]


def _visible_profile(ctx: Context, profile_id: Id) -> int:
    return ctx.require_visible(profile_id)


VisibleProfile = Annotated[int, Depends(_visible_profile)]


def token_router(tag: str) -> APIRouter:
    errors = {
        400: "The request cannot be met; the message says what to mend.",
        401: "The token is missing, wrong or revoked.",
        404: "There is no such thing, or none that the token's user may see.",
        413: "The body is too large.",
        422: "A field or parameter is malformed.",
        503: "The database cannot be used just now.",
    }
    replies: dict[int | str, Any] = {code: {"model": ErrorResponse, "description": why} for code, why in errors.items()}
    return APIRouter(tags=[tag], route_class=_TokenRoute, dependencies=[Depends(_bearer)], responses=replies)
