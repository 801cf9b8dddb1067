"""Which findings are copies of one leak: those that expose much the same stretch of a document, or the same bytes."""

from sqlalchemy import case, func, select
from sqlalchemy.orm import Session

from monitor.findings.excerpts import Excerpt
from monitor.store.tables.findings import Evidence, Finding, LeakedSpan
from monitor.store.tables.pages import PageVersion

OVERLAP = 0.7  # of each stretch


def leaked_spans(finding_id: int, excerpts: list[Excerpt]) -> list[LeakedSpan]:
    """For each document, the closest first, from its first exposed character to its last."""
    parts: dict[int, LeakedSpan] = {}
    for excerpt in excerpts:
        if (quote := excerpt.document) and (document_id := excerpt.document_id):
            first = LeakedSpan(finding_id=finding_id, document_id=document_id, start=quote.start, end=quote.end)
            part = parts.setdefault(document_id, first)
            part.start, part.end = min(part.start, quote.start), max(part.end, quote.end)
    return list(parts.values())


def leak_id(session: Session, finding: Finding, version: PageVersion, excerpts: list[Excerpt]) -> int:
    """For a new finding: that of the leak which it repeats, or else its own id."""
    copies = select(func.min(Finding.leak_id)).select_from(Finding)
    if parts := leaked_spans(finding.id, excerpts):
        part = parts[0]
        start = case((LeakedSpan.start > part.start, LeakedSpan.start), else_=part.start)
        end = case((LeakedSpan.end < part.end, LeakedSpan.end), else_=part.end)
        copies = copies.join(LeakedSpan).where(
            LeakedSpan.document_id == part.document_id,
            end - start >= OVERLAP * (part.end - part.start),
            end - start >= OVERLAP * (LeakedSpan.end - LeakedSpan.start),
        )
    else:
        same_bytes = select(Evidence.finding_id).join(PageVersion).where(PageVersion.digest == version.digest)
        # Adding 0 keeps SQLite off the index on profiles, which narrows far less.
        copies = copies.where(Finding.id.in_(same_bytes), Finding.profile_id + 0 == finding.profile_id)
    return session.scalar(copies) or finding.id
