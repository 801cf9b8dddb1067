"""The step that scores a batch of kept pages, and records what it finds."""

import gc
from collections.abc import Iterator
from urllib.parse import unquote

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from crawler.formats import Reading
from monitor.profiles.fits import active_revisions
from monitor.scans import batches, frontier, retention
from monitor.scans.outcomes import Outcomes
from monitor.scans.work import Work
from monitor.store.tables.findings import Finding
from monitor.store.tables.pages import Body, Entry, Origin, Step, Version
from monitor.workers.examining import Job, Links
from monitor.workers.reading import Content

PRUNE_AFTER = 128 * 1024 * 1024  # bytes scored


def score_waiting(work: Work, scan_id: int, lane: int | None) -> None:
    while _score_batch(work, scan_id, lane):
        # Spent statements are cycles that hold a batch's ids: too few objects to wake the collector, but many bytes.
        gc.collect(1)
        if work.bytes_since_pruning > PRUNE_AFTER:
            work.bytes_since_pruning = 0
            retention.prune_pages(work.store)


def _score_batch(work: Work, scan_id: int, lane: int | None) -> bool:
    with work.store.read() as session:
        if not (ids := frontier.waiting_ids(session, scan_id, Step.SCORE, lane, batches.PAGES)):
            return False
    loaded, examiner = work.scoring()
    stamp = work.stamp(loaded.revisions)
    with work.store.read() as session:
        batch = dict(_fitting_in_memory(session, ids))
        jobs = _jobs(session, [(entry, version) for entry, version in batch.items() if _is_due(entry, version, stamp)])
    results = {job.key: examined for job, examined in examiner.examine(jobs)}
    work.bytes_since_pruning += sum(version.size for version in batch.values())
    with work.commit(scan_id) as (session, scan):
        # Offsets into a document that has changed meanwhile would be wrong, so the batch is then scored again.
        if active_revisions(work.store) == loaded.revisions:
            scored = {entry.id: (version.id, results.get(entry.id)) for entry, version in batch.items()}
            Outcomes(work.store, session, scan, loaded.revisions.keys(), stamp).record(scored)
    return True


def _fitting_in_memory(session: Session, ids: list[int]) -> Iterator[tuple[Entry, Version]]:
    held = 0
    for entry, version in session.execute(
        select(Entry, Version).join(Version).where(Entry.id.in_(ids)).order_by(Entry.id)
    ):
        yield entry, version
        if (held := held + version.size) >= batches.BYTES:
            return


def _is_due(entry: Entry, version: Version, stamp: str) -> bool:
    """An unchanged page is not scored twice, unless a profile changed. One that could not be read gets another try."""
    return version.scored_with != stamp or bool(version.unreadable) or (entry.depth > 0 and version.links is None)


def _jobs(session: Session, due: list[tuple[Entry, Version]]) -> list[Job]:
    stored = select(Body.version_id, Body.data).where(Body.version_id.in_([version.id for _, version in due]))
    bodies = dict(session.execute(stored).all())
    leaking = select(Finding.page_id, func.min(Finding.first_seen_at)).group_by(Finding.page_id)
    since = dict(session.execute(leaking.where(Finding.page_id.in_([entry.page_id for entry, _ in due]))).all())
    return [
        Job(
            _content(version, bodies[version.id]),
            key=entry.id,
            # A leak that was seen before its text was released stays one, even on a page that changes daily.
            first_seen=min(version.first_seen_at, since.get(entry.page_id, version.first_seen_at)),
            links=Links.ALWAYS if entry.depth else Links.IF_PROMISING,
            keep_text=entry.page_id in since,
        )
        for entry, version in due
    ]


def _content(version: Version, data: bytes) -> Content | Reading:
    if version.origin is Origin.SNIPPET:
        return Reading(data.decode(), "text")
    name = unquote(version.final_url.partition("?")[0].rpartition("/")[2])
    return Content(name, data, version.headers.get("content-type", ""), version.final_url)
