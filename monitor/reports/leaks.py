"""A report's findings: each leak once, with all that the report says of it stored as it stood."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import Session

from monitor.findings import inbox
from monitor.findings.states import ACTIVE_STATES, DOUBT, FUSION, IS_DISCOVERY, IS_LEAK, IS_ONLINE, SUREST_ID
from monitor.reports.parts import ReportCount, ReportPartData
from monitor.store.tables.findings import EventKind, Finding, FindingEvent, ReviewState
from monitor.store.tables.reports import Report, ReportLine, ReportSection

STRONGEST = 10  # suspected pages
BATCH = 2000

_CHANGES = (EventKind.CHANGED, EventKind.REMOVED, EventKind.BACK)
_LINE_COLUMNS = (Finding.id.label("finding_id"), Finding.profile_id, Finding.verdict, Finding.score, Finding.exposure)

Line = dict[str, Any]  # the values of a `ReportLine`


@dataclass(frozen=True)
class ReportedCopy:
    id: int
    url: str


@dataclass(frozen=True)
class ReportedLeak(inbox.FindingRow):
    """A leak on the day of a report, shown by the surest of the pages that its news is about."""

    pages: int = 1  # that its news is about
    online: int | None = None  # of all its pages. A report of 1.0.0 does not say
    other_pages: list[ReportedCopy] = field(default_factory=list)  # of `pages`; listed only in an export


LEAK = TypeAdapter(ReportedLeak)


@dataclass(frozen=True)
class _Entry:
    section: ReportSection
    leak_id: int
    pages: Sequence[Any]  # each begins with `_LINE_COLUMNS`


def leak_lines(
    session: Session, parts: Mapping[int | None, ReportPartData], last: Report | None, up_to: int
) -> list[Line]:
    """Returns the lines for what has happened since the `last` daily report, and adds their counts to `parts`."""
    in_period = (FindingEvent.finding_id == Finding.id) & (FindingEvent.id > (last.last_event_id if last else 0))
    in_period &= FindingEvent.id <= up_to
    leaks = select(Finding.leak_id, Finding.profile_id, func.count()).where(IS_ONLINE)
    online = Counter[int]()
    for leak_id, profile_id, pages, is_leak in session.execute(
        leaks.add_columns(func.count().filter(IS_LEAK) > 0).group_by(Finding.leak_id, Finding.profile_id)
    ):
        online[leak_id] = pages
        parts[profile_id].counts[ReportCount.ONLINE] += is_leak
    news = list(_news(session, last, in_period))
    for entry in news:
        counts = parts[entry.pages[0].profile_id].counts
        counts[ReportCount(entry.section)] += 1
        counts[ReportCount.NEW_PAGES] += len(entry.pages) if entry.section is ReportSection.NEW else 0
        counts[ReportCount.LINGERING] += entry.section is ReportSection.REMOVED and online[entry.leak_id] > 0
    suspected = select(Finding.profile_id, func.count(Finding.leak_id.distinct())).group_by(Finding.profile_id)
    newly = ~IS_LEAK, Finding.state.in_(ACTIVE_STATES), exists().where(in_period, IS_DISCOVERY)
    for profile_id, count in session.execute(suspected.where(*newly)):
        parts[profile_id].counts[ReportCount.SUSPECTED] = count
    listed = {page.finding_id for entry in news for page in entry.pages}
    return list(_lines(session, [*news, *_strongest(session, listed)], online))


def _news(session: Session, last: Report | None, in_period: ColumnElement[bool]) -> Iterator[_Entry]:
    """Yields each leak that is new, changed or removed.

    A page is news until a daily report has listed it, even if it was found long ago on a site that was then ignored.
    """
    earlier = select(Report.id).where(Report.day.is_not(None), Report.id <= (last.id if last else 0))
    as_leak = ReportLine.finding_id == Finding.id, ReportLine.section != ReportSection.SUSPECTED
    # Adding 0 keeps SQLite on the index of findings, in place of trying every report.
    was_listed = exists().where(*as_leak, (ReportLine.report_id + 0).in_(earlier))
    has_changed = exists().where(in_period, FindingEvent.kind.in_(_CHANGES))
    active = Finding.state.in_(ACTIVE_STATES)
    known = set(session.scalars(select(Finding.leak_id).where(active, was_listed).distinct()))
    pages = select(*_LINE_COLUMNS, Finding.leak_id, Finding.removed_at, was_listed.label("was_listed"))
    pages = pages.where(active, (was_listed & has_changed) | (IS_LEAK & ~was_listed))
    by_leak = defaultdict(list)
    for page in session.execute(pages.order_by(Finding.removed_at.is_not(None), DOUBT, Finding.id)):
        by_leak[page.leak_id].append(page)
    for leak_id, its_pages in by_leak.items():
        is_gone = all(page.was_listed and page.removed_at for page in its_pages)
        later = ReportSection.REMOVED if is_gone else ReportSection.CHANGED
        yield _Entry(later if leak_id in known else ReportSection.NEW, leak_id, its_pages)


def _strongest(session: Session, listed: Collection[int]) -> Iterator[_Entry]:
    """Yields each profile's strongest suspected pages, since a reader may see only some of the profiles."""
    waiting = select(SUREST_ID).where(~IS_LEAK, IS_ONLINE, Finding.state == ReviewState.OPEN)
    place = func.row_number().over(partition_by=Finding.profile_id, order_by=(FUSION.desc(), Finding.id))
    surest = Finding.id.in_(waiting.group_by(Finding.leak_id).correlate(None))
    ranked = select(*_LINE_COLUMNS, Finding.leak_id, place.label("place")).where(surest).subquery()
    for page in session.execute(select(ranked).where(ranked.c.place <= STRONGEST)):
        if page.finding_id not in listed:
            yield _Entry(ReportSection.SUSPECTED, page.leak_id, [page])


def _lines(session: Session, entries: list[_Entry], online: Counter[int]) -> Iterator[Line]:
    for start in range(0, len(entries), BATCH):
        batch = {entry.pages[0].finding_id: entry for entry in entries[start : start + BATCH]}
        for row in inbox.rows(session, list(batch)):
            entry = batch[row.id]
            leak = ReportedLeak(**vars(row), pages=len(entry.pages), online=online[entry.leak_id])
            # Pydantic's own JSON refuses the half of a surrogate pair that a stranger's title may hold.
            content = {name: one.isoformat() if isinstance(one, datetime) else one for name, one in vars(leak).items()}
            yield _line(entry.pages[0], entry.section) | {"content": content, "fusion": row.fusion}
            yield from (_line(page, ReportSection.COPY) | {"listed_with": row.id} for page in entry.pages[1:])


def _line(page: Sequence[Any], section: ReportSection) -> Line:
    judged = zip((column.key for column in _LINE_COLUMNS), page, strict=False)
    return dict(judged, section=section, content=None, fusion=None, listed_with=None)
