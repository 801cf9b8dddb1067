"""Adding, changing and removing watches. They are listed with the sources."""

from datetime import timedelta
from typing import Annotated

from fastapi import Form, Response

from monitor.errors import SeepageError
from monitor.outbound import watches
from monitor.progress import Progress
from monitor.watches import downloads
from monitor.watches.kinds import KINDS, parse_interval, reading_of
from monitor.web.context import Context, require_admin, signed_in_router
from monitor.web.forms import Id, Text
from monitor.web.jobs import PageResult, RedirectResult
from monitor.web.responses import Notice

router = signed_in_router("/watches")
LIST = "/sources#watches"


@router.post("")
def add_watch(
    ctx: Context,
    kind: Text = "",
    target: Text = "",
    depth: Annotated[int, Form()] = watches.DEFAULT_DEPTH,
    every: Text = "",
    agreed: Text = "",
) -> Response:
    if watches.is_local(kind, target):
        require_admin(ctx)
    target, interval = watches.checked_target(kind, target), _interval(every)
    if same := next((one for one in watches.list_watches(ctx.store) if (one.kind, one.target) == (kind, target)), None):
        raise SeepageError(f"That is watch {same.id} already. You can change it in the list.")

    def add_or_ask(progress: Progress) -> PageResult | RedirectResult:
        progress("Asking how large it is", 0, None)
        if (estimate := downloads.estimate(ctx.store, kind, target, interval)).is_large:
            fields = {"kind": kind, "target": target, "every": every, "agreed": "yes"}
            return PageResult("settings/large_watch.html", {"estimate": estimate, "fields": fields})
        watches.add_watch(ctx.store, kind, target, depth, interval)
        return RedirectResult(Notice(estimate.description), LIST)

    if KINDS[kind].is_archive and not agreed:
        return ctx.run_job("Adding the watch", add_or_ask)
    watch = watches.add_watch(ctx.store, kind, target, depth, interval)
    notice = "Its first poll starts now."
    if not agreed:
        notice = downloads.estimate(ctx.store, kind, target, watch.interval).description
    return ctx.done(notice, LIST, detail=f"watch {watch.id}, {reading_of(watch)}")


@router.post("/{watch_id}")
def change_watch(ctx: Context, watch_id: Id, every: Text = "", depth: Annotated[int | None, Form()] = None) -> Response:
    interval = _interval(every) or KINDS[watches.get_watch(ctx.store, watch_id).kind].interval
    now = reading_of(watches.change_watch(ctx.store, watch_id, depth=depth, interval=interval))
    return ctx.done(f"Watch {watch_id} is now read {now}.", detail=now)


@router.post("/{watch_id}/poll")
def poll_watch(ctx: Context, watch_id: Id) -> Response:
    watches.poll_soon(ctx.store, watch_id)
    return ctx.done("It will be read in a moment.")


@router.post("/{watch_id}/remove")
def remove_watch(ctx: Context, watch_id: Id) -> Response:
    watches.remove_watch(ctx.store, watch_id)
    return ctx.done("It is no longer watched. Its findings stay.")


def _interval(written: str) -> timedelta | None:
    return parse_interval(written) if written.strip() else None
