"""What all endpoints share: token authentication, parameter types, pagination and the error response."""

import base64
from collections.abc import Callable, Coroutine
from datetime import UTC, datetime
from typing import Annotated, Any, Generic, TypeVar

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, PlainValidator

from monitor.accounts import credentials
from monitor.accounts.request_context import RequestContext

MAX_ID = 2**31 - 1
MAX_PAGE = 1000

Id = Annotated[int, Path(ge=1, le=MAX_ID)]
IdList = Annotated[list[Annotated[int, Field(ge=1, le=MAX_ID)]], Field(max_length=10_000)]
OptionalId = Annotated[int | None, Query(ge=1, le=MAX_ID)]
Cursor = Annotated[int, Query(ge=0, le=MAX_ID, description="The `next` of the page before.")]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
# Nearer the ends of the calendar, a time in another zone has no UTC.
Timestamp = Annotated[AwareDatetime, Field(ge=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC))]
Item = TypeVar("Item")

_bearer = HTTPBearer(description="An API token, from the dashboard's account page.", auto_error=False)


class RequestModel(BaseModel):
    """A request's body. A misspelt field is refused, since ignoring `restricted` or `never_send` could leak."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class ResponseModel(BaseModel):
    """A reply that shows some columns of a row."""

    model_config = ConfigDict(from_attributes=True)


def _decoded(content: object) -> bytes:
    """Decodes Base64 strictly. The lenient decoder would turn plain text, sent by mistake, into rubbish."""
    if not isinstance(content, str):
        raise ValueError("it must be a string")
    return base64.b64decode(content.replace("\r", "").replace("\n", ""), validate=True)


class File(RequestModel):
    name: str = Field(min_length=1, max_length=500)
    content: Annotated[bytes, PlainValidator(_decoded, json_schema_input_type=str)] = Field(
        description="The file's bytes, in Base64."
    )


class ResultPage(BaseModel, Generic[Item]):
    items: list[Item]
    next: int | None = Field(description="The `cursor` of the following page. Null on the last.")


class ErrorResponse(BaseModel):
    error: str


def offset_page(items: list[Item], cursor: int, limit: int) -> ResultPage[Item]:
    """Returns one page of a list that is paged by offset. Pass up to `limit + 1` items."""
    return ResultPage(items=items[:limit], next=cursor + limit if items[limit:] else None)


def keyset_page(items: list[Any], limit: int) -> ResultPage[Any]:
    """Returns one page of a list that is paged by descending id. Pass up to `limit + 1` items."""
    return ResultPage(items=items[:limit], next=items[limit - 1].id if items[limit:] else None)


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
    refusals = {
        400: "The request cannot be met; the message says what to mend.",
        401: "The token is missing, wrong or revoked.",
        404: "There is no such thing, or none that the token's user may see.",
        413: "The body is too large.",
        422: "A field or parameter is malformed.",
        503: "The database cannot be used just now.",
    }
    responses: dict[int | str, Any] = {
        code: {"model": ErrorResponse, "description": why} for code, why in refusals.items()
    }
    return APIRouter(tags=[tag], route_class=_TokenRoute, dependencies=[Depends(_bearer)], responses=responses)


def file_reply(*media_types: str) -> dict[str, Any]:
    """Returns the route options for an endpoint that responds with a `Download`."""
    return {"response_class": Response, "responses": {200: {"content": {kind: {} for kind in media_types}}}}
