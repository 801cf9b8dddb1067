"""Watches, search sources, and the metrics of both."""

from datetime import datetime, timedelta
from typing import Annotated, Any, Literal

from fastapi import HTTPException, Response
from pydantic import Field

from monitor.accounts.request_context import RequestContext
from monitor.api.auth import Context, token_router
from monitor.api.common import ErrorResponse, Id, RequestModel, ResponseModel, file_reply
from monitor.api.paging import Cursor, Limit, ResultPage, offset_page
from monitor.outbound import watches
from monitor.outbound.sources import SourceStatus, list_sources
from monitor.searching.testing import SourceTestResult, try_source
from monitor.store.tables import scans as tables
from monitor.watches import downloads
from monitor.watches.health import WatchState, due_time, state_of
from monitor.watches.kinds import LONGEST_INTERVAL, MINUTE, reading_of

router = token_router("watches")

Kind = Literal["site", "feed", "telegram", "gists", "ransomlook", "news", "archive"]
Depth = Annotated[int, Field(ge=0, le=watches.MAX_DEPTH, description="How many links deep a site is crawled.")]
Minutes = Annotated[int, Field(ge=1, le=LONGEST_INTERVAL // MINUTE, description="Between polls.")]
_LOCAL: dict[int | str, Any] = {403: {"model": ErrorResponse, "description": "A file, but no administrator."}}


class NewWatch(RequestModel):
    kind: Kind
    target: str = Field("", max_length=8000, description="A URL or a channel. Three kinds need none.")
    depth: Depth = watches.DEFAULT_DEPTH
    interval_minutes: Minutes | None = None


class WatchChange(RequestModel):
    depth: Depth | None = None
    interval_minutes: Minutes | None = None


class SourceName(RequestModel):
    name: str = Field(max_length=100)


class Watch(ResponseModel):
    id: int
    kind: str
    target: str
    depth: int
    interval_minutes: int
    state: WatchState
    answered_at: datetime | None
    due_at: datetime = Field(description="When it is polled next. If that is past, the present time.")
    backlog: int = Field(description="Files of a list of archives that wait to be read.")
    failure: str | None
    remedy: str | None


@router.get("/watches")
def list_watches(ctx: Context, cursor: Cursor = 0, limit: Limit = 100) -> ResultPage[Watch]:
    """List the watches, and how each fares."""
    listed = watches.list_watches(ctx.store)[cursor : cursor + limit + 1]
    return offset_page(list(map(_shown, listed)), cursor, limit)


@router.post("/watches", status_code=201, responses=_LOCAL)
def add_watch(ctx: Context, new: NewWatch) -> Watch:
    """Add a watch, or update the one with this kind and target. Its first poll starts at once."""
    watch = watches.add_watch(ctx.store, new.kind, _target(ctx, new), new.depth, _interval(new))
    ctx.audit(f"watch {watch.id}")
    return _shown(watch)


@router.post("/watches/estimate", responses=_LOCAL)
def estimate_watch(ctx: Context, new: NewWatch) -> downloads.DownloadEstimate:
    """Say what a watch would download, without adding it."""
    target = _target(ctx, new)
    ctx.audit()
    return downloads.estimate(ctx.store, new.kind, target, _interval(new))


@router.patch("/watches/{watch_id}")
def change_watch(ctx: Context, watch_id: Id, change: WatchChange) -> Watch:
    """Change a watch's interval, or a site's depth."""
    watch = watches.change_watch(ctx.store, watch_id, depth=change.depth, interval=_interval(change))
    ctx.audit(reading_of(watch))
    return _shown(watch)


@router.post("/watches/{watch_id}/poll", status_code=202)
def poll_watch(ctx: Context, watch_id: Id) -> Watch:
    """Read a watch now, without waiting for its interval."""
    watch = watches.poll_soon(ctx.store, watch_id)
    ctx.audit()
    return _shown(watch)


@router.delete("/watches/{watch_id}", status_code=204)
def remove_watch(ctx: Context, watch_id: Id) -> None:
    """Remove a watch. Its findings stay."""
    watches.remove_watch(ctx.store, watch_id)
    ctx.audit()


@router.get("/sources", name="list_sources")
def sources(ctx: Context) -> list[SourceStatus]:
    """List the search sources, what they have spent today and how they last fared."""
    return list_sources(ctx.store, ctx.visible)


@router.post("/sources/test")
def test_source(ctx: Context, source: SourceName) -> SourceTestResult:
    """Send a source harmless queries, and say whether it works."""
    result = try_source(ctx.store, source.name)
    ctx.audit(source.name)
    return result


@router.get("/metrics", **file_reply("text/plain"))
def metrics(ctx: Context) -> Response:
    """Give metrics for Prometheus. They hold no name or address."""
    from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

    from monitor.api.metrics import SeepageCollector

    return Response(generate_latest(SeepageCollector(ctx.store, ctx.visible)), media_type=CONTENT_TYPE_LATEST)


def _target(ctx: RequestContext, new: NewWatch) -> str:
    if watches.is_local(new.kind, new.target) and not ctx.account.admin:
        raise HTTPException(403, "Only an administrator's token can name a file of the server's.")
    return watches.checked_target(new.kind, new.target)


def _interval(given: NewWatch | WatchChange) -> timedelta | None:
    return given.interval_minutes * MINUTE if given.interval_minutes else None


def _shown(watch: tables.Watch) -> Watch:
    derived = {"interval_minutes": watch.interval // MINUTE, "state": state_of(watch), "due_at": due_time(watch)}
    return Watch.model_validate({name: derived.get(name) or getattr(watch, name) for name in Watch.model_fields})
