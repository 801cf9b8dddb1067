"""Records why a scan is not complete, each problem with its remedy, and the health of sources and watches."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from crawler.sources.base import SourceError
from monitor import clock
from monitor.store.tables.scans import ProblemKind, Scan, ScanProblem, SourceHealth, Watch

PROXY_REMEDY = "Try again once the proxy works. No request goes out without it."


def add_problem(
    session: Session,
    scan: Scan,
    kind: ProblemKind,
    message: str,
    remedy: str,
    *,
    source: str | None = None,
    profile_id: int | None = None,
    watch: Watch | None = None,
) -> None:
    """Adds a problem unless the scan has it already, so that a step can run twice."""
    source = watch.kind if watch else source
    known = select(ScanProblem.message).filter_by(scan_id=scan.id, kind=kind, source=source, profile_id=profile_id)
    if message not in session.scalars(known).all():
        details = {"source": source, "profile_id": profile_id, "message": message, "remedy": remedy}
        session.add(ScanProblem(scan_id=scan.id, kind=kind, watch_id=watch and watch.id, **details))


def remove_problem(session: Session, scan: Scan, kind: ProblemKind, message: str) -> None:
    for problem in session.scalars(select(ScanProblem).filter_by(scan_id=scan.id, kind=kind)).all():
        if problem.message == message:
            session.delete(problem)


def record_health(health: SourceHealth, error: SourceError | None) -> None:
    if error:
        health.failed_at, health.failure, health.remedy = clock.now(), error.message, error.remedy
    else:
        health.answered_at, health.failed_at, health.failure, health.remedy = clock.now(), None, None, None
