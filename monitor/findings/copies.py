"""Which findings are copies of one leak: those that expose much the same stretch of a document, or the same bytes."""

from sqlalchemy import case, func, select
from sqlalchemy.orm import Session

from monitor.findings.excerpts import Excerpt
from monitor.store.tables.findings import Evidence, Finding, LeakedSpan
from monitor.store.tables.pages import PageVersion

OVERLAP = 0.7  # of each stretch


def leaked_spans(finding_id: int, excerpts: list[Excerpt]) -> list[LeakedSpan]:
    """Returns the span of each document from its first exposed character to its last, the closest match first."""
    spans: dict[int, LeakedSpan] = {}
    for excerpt in excerpts:
        if (quote := excerpt.document) and (document_id := excerpt.document_id):
            first = LeakedSpan(finding_id=finding_id, document_id=document_id, start=quote.start, end=quote.end)
            span = spans.setdefault(document_id, first)
            span.start, span.end = min(span.start, quote.start), max(span.end, quote.end)
    return list(spans.values())


def leak_id(session: Session, finding: Finding, version: PageVersion, excerpts: list[Excerpt]) -> int:
    """Returns the id of the leak that a new finding repeats, or else the finding's own id."""
    copies = select(func.min(Finding.leak_id)).select_from(Finding)
    if spans := leaked_spans(finding.id, excerpts):
        span = spans[0]
        start = case((LeakedSpan.start > span.start, LeakedSpan.start), else_=span.start)
        end = case((LeakedSpan.end < span.end, LeakedSpan.end), else_=span.end)
        copies = copies.join(LeakedSpan).where(
            LeakedSpan.document_id == span.document_id,
            end - start >= OVERLAP * (span.end - span.start),
            end - start >= OVERLAP * (LeakedSpan.end - LeakedSpan.start),
        )
    else:
        same_bytes = select(Evidence.finding_id).join(PageVersion).where(PageVersion.digest == version.digest)
        # Adding 0 keeps SQLite off the index on profiles, which narrows far less.
        copies = copies.where(Finding.id.in_(same_bytes), Finding.profile_id + 0 == finding.profile_id)
    return session.scalar(copies) or finding.id
