"""Scans: starting, stopping, progress and history; and the ledger of what they sent."""

from fastapi import Response

from monitor.outbound import ledger
from monitor.outbound.watches import get_watch
from monitor.scans import control, history
from monitor.scans.control import state_of
from monitor.scans.notes import visible_notes
from monitor.scans.runner import scan_in_background
from monitor.schedule.daily import next_time
from monitor.store.tables.home import DailyTask
from monitor.watches.kinds import name_of
from monitor.web.context import Context, signed_in_router
from monitor.web.forms import Id, OptionalId, PageNumber
from monitor.web.responses import redirect

router = signed_in_router()
SCANS = 30
ROWS = 100


@router.get("/scans")
def list_scans(ctx: Context, watch: OptionalId = None, before: OptionalId = None) -> Response:
    scans = history.list_scans(ctx.store, watch_id=watch, before=before, limit=SCANS + 1)
    history.subtract_hidden(ctx.store, ctx.visible, scans)
    return ctx.render(
        "scans/list.html",
        next_at=next_time(ctx.store, DailyTask.SCAN),
        scans=[(scan, state_of(ctx.store, scan)) for scan in scans[:SCANS]],
        watch=name_of(get_watch(ctx.store, watch)) if watch else None,
        before=scans[SCANS - 1].id if scans[SCANS:] else None,
    )


@router.post("/scans/start")
def start_scan(ctx: Context) -> Response:
    scan_id = scan_in_background(ctx.store)
    ctx.audit(f"scan {scan_id}")
    return redirect(f"/scans/{scan_id}")


@router.post("/scans/stop")
def stop_scan(ctx: Context) -> Response:
    stopped = control.stop_scan(ctx.store)
    return ctx.done("Stopped. Resuming goes on from here." if stopped else "The scan had already ended.")


@router.get("/scans/{scan_id}")
def scan(ctx: Context, scan_id: Id, page: PageNumber = 1) -> Response:
    store, visible = ctx.store, ctx.visible
    scan = history.get_scan(store, scan_id)
    history.subtract_hidden(store, visible, [scan])
    unreadable = history.unreadable_pages(store, visible, scan_id, offset=(page - 1) * ROWS, limit=ROWS + 1)
    return ctx.render(
        "scans/scan.html",
        scan=scan,
        state=state_of(store, scan),
        problems=history.visible_problems(scan, visible),
        notes=visible_notes(scan, visible),
        coverage=history.coverage(store, visible, scan_id),
        names={profile.id: profile.name for profile in ctx.profiles()},
        unreadable=unreadable[:ROWS],
        next_page=page + 1 if unreadable[ROWS:] else None,
    )


@router.get("/ledger")
def list_ledger(ctx: Context, scan: OptionalId = None, before: OptionalId = None, searches: bool = False) -> Response:
    with ctx.store.read() as session:
        chosen = {"scan_id": scan, "before": before}
        entries = ledger.entries(session, ctx.visible, searches_only=searches, limit=ROWS + 1, **chosen)
    return ctx.render(
        "scans/ledger.html",
        next_at=next_time(ctx.store, DailyTask.SCAN),
        entries=entries[:ROWS],
        before=entries[ROWS - 1].id if entries[ROWS:] else None,
        scan_id=scan,
        searches=searches,
        names={profile.id: profile.name for profile in ctx.profiles()},
    )
