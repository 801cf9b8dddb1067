"""Findings as plain data, in the form that `seepage check --json` also prints: one record for each page."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from monitor.analysis.check import match_records
from monitor.findings import inbox
from monitor.findings.serialisation import load_assessment
from monitor.store.database import Store
from monitor.store.tables.findings import Evidence, Finding
from scoring.decision.verdict import gravest_first

_BATCH = 500  # pages


def page_records(
    store: Store,
    visible: Collection[int],
    wanted: inbox.FindingFilter,
    order: inbox.SortOrder,
    limit: int | None = None,
) -> Iterator[dict[str, Any]]:
    """Yields a record for each page, in the order of each page's first finding."""
    with store.read() as session:
        page_of = dict(session.execute(select(Finding.id, Finding.page_id)).all())
        by_page = defaultdict(list)
        for finding_id in inbox.matching_ids(session, visible, wanted, order, limit=limit):
            by_page[page_of.get(finding_id)].append(finding_id)
        pages = list(by_page.values())
        for start in range(0, len(pages), _BATCH):
            yield from _records(session, [one for page in pages[start : start + _BATCH] for one in page])


def _records(session: Session, ids: Sequence[int]) -> Iterator[dict[str, Any]]:
    stored = select(Evidence.finding_id, Evidence.assessment).where(Evidence.finding_id.in_(ids))
    assessments = {finding_id: load_assessment(one) for finding_id, one in session.execute(stored)}
    by_page = defaultdict(list)
    for row in inbox.rows(session, ids):
        by_page[row.url].append(row)
    for url, rows in by_page.items():
        rows.sort(key=lambda row: gravest_first(row.verdict, row.score))
        yield {
            "page": url,
            "found_on": rows[0].found_on,
            "verdict": rows[0].verdict,
            "score": round(rows[0].score, 6),
            "why": rows[0].why,
            "matches": [
                match
                | {"profile": row.profile, "finding": row.id, "state": row.state}
                | {"found_at": row.found_at, "removed_at": row.removed_at}
                | {"leak": row.leak_id, "copies": row.copies, "change": row.leak_change}
                for row in rows
                for match in match_records(assessments[row.id])
            ],
            "detectors": {name: result.score for name, result in assessments[rows[0].id].detectors.items()},
        }
