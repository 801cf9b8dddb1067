"""The step that shows a scan's JavaScript shells to a browser, and stores what it makes of them, to be scored."""

from functools import partial

from sqlalchemy import select
from sqlalchemy.orm import Session

from crawler import browser
from crawler.browser import Rendering
from crawler.fetch import FetcherError
from monitor.outbound import budgets
from monitor.outbound.rendering import render_on_record
from monitor.scans import leads, versions
from monitor.scans.context import ScanContext
from monitor.scans.control import is_out_of_time
from monitor.scans.steps.batches import PAGES
from monitor.scans.steps.fetch import CARRIED, GIVEN_UP, LEFT_OVER, RETRIES, content_from
from monitor.scans.steps.record import close_failed
from monitor.store.database import Store
from monitor.store.tables.frontier import FrontierEntry, FrontierState
from monitor.store.tables.pages import Page
from monitor.store.tables.scans import Scan


def render(ctx: ScanContext, scan_id: int) -> None:
    try:
        while _render_next(ctx, scan_id):
            pass
    finally:
        with ctx.resources.rendering:
            ctx.resources.renderer.close()


def _render_next(ctx: ScanContext, scan_id: int) -> bool:
    waiting = select(FrontierEntry).filter_by(scan_id=scan_id, step=FrontierState.RENDER)
    waiting = waiting.order_by(FrontierEntry.retries.desc(), FrontierEntry.id)  # those first that had no turn before
    obstacle = _obstacle(ctx.store, ctx.running_scan(scan_id))
    with ctx.store.read() as session:
        if not (entry := session.scalar(waiting.limit(1))):
            return False
        url, owner = session.get_one(Page, entry.page_id).url, leads.widest(session, [entry.id]).get(entry.id)
    if obstacle:
        with ctx.commit(scan_id) as (session, scan):
            _give_up(ctx.store, session, scan, list(session.scalars(waiting.limit(PAGES))), obstacle)
        return True
    rendering = _rendering(ctx, scan_id, url, owner)
    with ctx.commit(scan_id) as (session, scan):
        scan.rendered += 1
        if entry := session.scalar(waiting.filter_by(id=entry.id)):  # unless its profile or watch has gone
            _store(ctx.store, session, scan, entry, rendering)
    return True


def _rendering(ctx: ScanContext, scan_id: int, url: str, profile_id: int | None) -> Rendering:
    check = partial(ctx.running_scan, scan_id)
    try:
        with ctx.resources.rendering:
            return render_on_record(ctx.store, ctx.resources.renderer, url, profile_id, scan_id, check)
    except FetcherError:
        return Rendering("it needs a browser, but the crawler's process ended")


def _obstacle(store: Store, scan: Scan) -> str | None:
    if scan.rendered >= store.settings.render_budget:
        return budgets.PAST_RENDERINGS
    if not browser.is_installed():
        return browser.NOT_INSTALLED
    return LEFT_OVER if is_out_of_time(scan) else None


def _store(store: Store, session: Session, scan: Scan, entry: FrontierEntry, rendering: Rendering) -> None:
    if not (page := rendering.page):
        _give_up(store, session, scan, [entry], rendering.failure or "")
        return
    [version] = versions.save(store, session, [content_from(entry, page)])
    version.is_rendered = True
    entry.step, entry.version_id, entry.failure = FrontierState.SCORE, version.id, None


def _give_up(store: Store, session: Session, scan: Scan, entries: list[FrontierEntry], reason: str) -> None:
    """Lists the pages as unread. Later scans try again, since no search or feed need lead to them twice."""
    for entry in (entry for entry in entries if not entry.flagged):
        entry.failure, entry.retry = reason, entry.retries < RETRIES and store.settings.render_budget > 0
        if reason == LEFT_OVER:
            entry.retry = entry.left_over = entry.retries < CARRIED
            entry.failure = LEFT_OVER if entry.retry else GIVEN_UP
    close_failed(store, session, scan, [(entry, None) for entry in entries])
