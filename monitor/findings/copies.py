"""Which findings are copies of one leak.

They expose much the same stretches of the same documents or, for records and where no document's text places them,
hold the same words.
"""

from sqlalchemy import ColumnElement, Select, case, exists, func, select, update
from sqlalchemy.orm import Session, aliased

from monitor.findings.excerpts import Excerpt
from monitor.store.tables.findings import Evidence, Finding, LeakedSpan
from monitor.store.tables.pages import PageVersion

COMPARED_SPANS = 5  # of a page that draws on many documents
OVERLAP = 0.7  # of each stretch


def leaked_spans(finding_id: int, excerpts: list[Excerpt]) -> list[LeakedSpan]:
    """Returns the span of each document from its first exposed character to its last, the closest match first.

    It is empty where no text places the match, as for a sealed document or a file's name.
    """
    spans: dict[int, LeakedSpan] = {}
    for excerpt in excerpts:
        if document_id := excerpt.document_id:
            start, end = (excerpt.document.start, excerpt.document.end) if excerpt.document else (0, 0)
            first = LeakedSpan(finding_id=finding_id, document_id=document_id, start=start, end=end)
            span = spans.setdefault(document_id, first)
            span.start, span.end = min(span.start, start), max(span.end, end)
    return list(spans.values())


def assign_leak(session: Session, finding: Finding, version: PageVersion, excerpts: list[Excerpt]) -> None:
    """Gives a finding the id of the leak that it repeats, or else its own. One that outgrows its copies leaves them."""
    alike = _alike(finding, version, excerpts).limit(1)
    copies = (Finding.leak_id == finding.leak_id) & (Finding.id != finding.id)
    if finding.leak_id and session.scalar(alike.where(copies)):
        return
    if finding.leak_id == finding.id and (heir := session.scalar(select(func.min(Finding.id)).where(copies))):
        session.execute(update(Finding).where(copies).values(leak_id=heir))
    finding.leak_id = session.scalar(alike) or finding.id


def _alike(finding: Finding, version: PageVersion, excerpts: list[Excerpt]) -> Select[int]:
    """Selects the leak ids of the other findings that show what this one does."""
    others = select(Finding.leak_id).where(Finding.id != finding.id, Finding.tripped == finding.tripped)
    spans = [span for span in leaked_spans(finding.id, excerpts) if span.end]
    if finding.text_digest or not spans:
        same_bytes = select(Evidence.finding_id).join(PageVersion).where(PageVersion.digest == version.digest)
        same = Finding.text_digest == finding.text_digest if finding.text_digest else Finding.id.in_(same_bytes)
        # Adding 0 keeps SQLite off the index on profiles, which narrows far less.
        return others.where(same, Finding.profile_id + 0 == finding.profile_id)
    further = aliased(LeakedSpan)
    of_other = (further.finding_id == Finding.id) & (further.end > 0)
    return others.join(LeakedSpan).where(
        _overlaps(LeakedSpan, spans[0]),
        Finding.exposure.between(OVERLAP * finding.exposure, finding.exposure / OVERLAP),
        select(func.count()).where(of_other).scalar_subquery() == len(spans),
        *(exists().where(of_other, _overlaps(further, span)) for span in spans[1:COMPARED_SPANS]),
    )


def _overlaps(stored: type[LeakedSpan], span: LeakedSpan) -> ColumnElement[bool]:
    start = case((stored.start > span.start, stored.start), else_=span.start)
    end = case((stored.end < span.end, stored.end), else_=span.end)
    return (
        (stored.document_id == span.document_id)
        & (end - start >= OVERLAP * (span.end - span.start))
        & (end - start >= OVERLAP * (stored.end - stored.start))
    )
