"""Scans: starting, stopping, progress and history; and the ledger of what they sent."""

from fastapi import Response

from monitor.daily import next_time
from monitor.scans import control, history, ledger
from monitor.scans.background import scan_in_background
from monitor.store.tables.schedule import Duty
from monitor.web.forms import Id, OptionalId, PageNumber
from monitor.web.pulse import state_of
from monitor.web.responses import redirect
from monitor.web.visits import Visiting, pages

router = pages()
SCANS = 30
ROWS = 100


@router.get("/scans")
def list_scans(visit: Visiting, before: OptionalId = None) -> Response:
    scans = history.list_scans(visit.store, before=before, limit=SCANS + 1)
    history.narrow(visit.store, visit.visible, scans)
    return visit.page(
        "scans/list.html",
        next_at=next_time(visit.store, Duty.SCAN),
        scans=[(scan, state_of(visit.store, scan)) for scan in scans[:SCANS]],
        sees_all=visit.sees_all,
        before=scans[SCANS - 1].id if scans[SCANS:] else None,
    )


@router.post("/scans/start")
def start_scan(visit: Visiting) -> Response:
    scan_id = scan_in_background(visit.store)
    visit.record(f"scan {scan_id}")
    return redirect(f"/scans/{scan_id}")


@router.post("/scans/stop")
def stop_scan(visit: Visiting) -> Response:
    stopped = control.stop_scan(visit.store)
    return visit.done("Stopped. Resuming goes on from here." if stopped else "The scan had already ended.")


@router.get("/scans/{scan_id}")
def scan(visit: Visiting, scan_id: Id, page: PageNumber = 1) -> Response:
    store, visible = visit.store, visit.visible
    scan = history.get_scan(store, scan_id)
    history.narrow(store, visible, [scan])
    unreadable = history.unreadable_pages(store, visible, scan_id, offset=(page - 1) * ROWS, limit=ROWS + 1)
    return visit.page(
        "scans/scan.html",
        scan=scan,
        state=state_of(store, scan),
        sees_all=visit.sees_all,
        problems=history.visible_problems(scan, visible),
        coverage=history.coverage(store, visible, scan_id),
        names={profile.id: profile.name for profile in visit.profiles()},
        unreadable=unreadable[:ROWS],
        next_page=page + 1 if unreadable[ROWS:] else None,
    )


@router.get("/ledger")
def list_ledger(
    visit: Visiting, scan: OptionalId = None, before: OptionalId = None, searches: bool = False
) -> Response:
    with visit.store.read() as session:
        chosen = {"scan_id": scan, "before": before}
        entries = ledger.entries(session, visit.visible, searches_only=searches, limit=ROWS + 1, **chosen)
    return visit.page(
        "scans/ledger.html",
        next_at=next_time(visit.store, Duty.SCAN),
        entries=entries[:ROWS],
        before=entries[ROWS - 1].id if entries[ROWS:] else None,
        scan_id=scan,
        searches=searches,
        names={profile.id: profile.name for profile in visit.profiles()},
    )
