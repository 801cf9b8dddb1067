"""Lets a source that throttled the last scan go on with it, once it has had its rest."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from monitor.scans.control import last_scan, reopen
from monitor.scans.steps.search import rested_sources
from monitor.store.database import Store
from monitor.store.locks import exclusive
from monitor.store.tables.scans import ProblemKind, Scan, ScanProblem, ScanState, SourceUsage


def resume_rested_sources(store: Store) -> bool:
    """Reopens the last scan for those sources. Returns whether it did."""
    with store.read() as session:
        if not _rested(store, session, last_scan(session)):
            return False
    with exclusive(store) as session:
        scan = last_scan(session)
        if not (scan and (sources := _rested(store, session, scan))):
            return False
        for source in sources:
            source.finished_scan_id = source.resumes_at = None
            session.execute(delete(ScanProblem).filter_by(scan_id=scan.id, source=source.name))
        reopen(session, store.settings, scan)
        return True


def _rested(store: Store, session: Session, scan: Scan | None) -> list[SourceUsage]:
    """No source may go on in a scan that was stopped, or that met a fatal problem."""
    if not scan or scan.state is ScanState.STOPPED or any(one.kind is ProblemKind.FATAL for one in scan.problems):
        return []
    rested = select(SourceUsage).where(SourceUsage.name.in_(rested_sources(store, session)))
    return list(session.scalars(rested.filter_by(finished_scan_id=scan.id)))
