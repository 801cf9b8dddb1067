"""The step that scores a batch of stored pages, and records what it finds."""

import gc
from collections.abc import Iterator

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from monitor.processes.scoring import LinkExtraction, ScoreRequest
from monitor.profiles.fits import active_revisions
from monitor.scans import frontier, retention, versions
from monitor.scans.context import ScanContext
from monitor.scans.steps import batches
from monitor.scans.steps.record import ScoreRecorder
from monitor.scans.steps.victims import victim_of, with_named_victims
from monitor.store.tables.findings import Finding
from monitor.store.tables.frontier import RESOURCE_ROUTES, FoundVia, FrontierEntry, FrontierState
from monitor.store.tables.pages import ContentOrigin, PageBody, PageVersion

PRUNE_AFTER = 128 * 1024 * 1024  # bytes scored


def score_waiting(ctx: ScanContext, scan_id: int, lane: int | None) -> None:
    while _score_batch(ctx, scan_id, lane):
        # Spent statements are cycles that hold a batch's ids: too few objects to wake the collector, but many bytes.
        gc.collect(1)
        if ctx.resources.bytes_since_pruning > PRUNE_AFTER:
            ctx.resources.bytes_since_pruning = 0
            retention.prune_pages(ctx.store)


def _score_batch(ctx: ScanContext, scan_id: int, lane: int | None) -> bool:
    with ctx.store.read() as session:
        if not (ids := frontier.waiting_ids(session, scan_id, FrontierState.SCORE, lane, batches.PAGES)):
            return False
    loaded, pool = ctx.scoring()
    digest = ctx.scoring_digest(loaded.revisions, loaded.models)
    with ctx.store.read() as session:
        batch = dict(_fitting_in_memory(session, ids))
        requests = _requests(session, [pair for pair in batch.items() if _is_due(*pair, digest)])
    results = {request.key: scored for request, scored in pool.score(requests)}
    ctx.resources.bytes_since_pruning += sum(version.size for version in batch.values())
    with ctx.commit(scan_id) as (session, scan):
        # Offsets into a document that has changed meanwhile would be wrong, so the batch is then scored again.
        if active_revisions(ctx.store) == loaded.revisions:
            for entry, version in batch.items():
                if (victim := victim_of(version)) is not None:
                    results[entry.id] = with_named_victims(session, results[entry.id], victim, loaded.revisions)
            by_entry = {entry.id: (version.id, results.get(entry.id)) for entry, version in batch.items()}
            ScoreRecorder(ctx.store, session, scan, loaded.revisions.keys(), digest).record(by_entry)
    return True


def _fitting_in_memory(session: Session, ids: list[int]) -> Iterator[tuple[FrontierEntry, PageVersion]]:
    held = 0
    pages = select(FrontierEntry, PageVersion).join(PageVersion).where(FrontierEntry.id.in_(ids))
    for entry, version in session.execute(pages.order_by(FrontierEntry.id)):
        yield entry, version
        if (held := held + version.size) >= batches.BYTES:
            return


def _is_due(entry: FrontierEntry, version: PageVersion, digest: str) -> bool:
    """Whether a version must be scored: it is new or was unreadable, a profile changed, or more of it is needed."""
    if version.is_duplicate or victim_of(version) is not None:  # these depend on more than the page and the fits
        return True
    if version.resources is None and entry.route is not FoundVia.KEPT:
        return True
    return version.scored_with != digest or bool(version.unreadable) or (entry.depth > 0 and version.links is None)


def _requests(session: Session, due: list[tuple[FrontierEntry, PageVersion]]) -> list[ScoreRequest]:
    stored = select(PageBody.version_id, PageBody.data)
    bodies = dict(session.execute(stored.where(PageBody.version_id.in_([one.id for _, one in due]))).all())
    leaking = select(Finding.page_id, func.min(Finding.first_seen_at)).group_by(Finding.page_id)
    since = dict(session.execute(leaking.where(Finding.page_id.in_([entry.page_id for entry, _ in due]))).all())
    return [
        ScoreRequest(
            versions.content_of(version, bodies[version.id], entry),
            key=entry.id,
            # A leak that was seen before its text was released stays one, even on a page that changes daily.
            first_seen=min(version.first_seen_at, since.get(entry.page_id, version.first_seen_at)),
            links=_link_extraction(entry, version),
            keep_text=entry.page_id in since or victim_of(version) is not None or entry.route in RESOURCE_ROUTES,
            bulk=version.origin is ContentOrigin.BROUGHT
            and entry.route is FoundVia.KEPT
            and entry.page_id not in since,
        )
        for entry, version in due
    ]


def _link_extraction(entry: FrontierEntry, version: PageVersion) -> LinkExtraction:
    if entry.depth:
        return LinkExtraction.ALWAYS
    is_picture = version.headers.get("content-type", "").startswith("image/")  # a second reading would be more OCR
    return LinkExtraction.NEVER if is_picture else LinkExtraction.IF_PROMISING
