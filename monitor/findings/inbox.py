"""Lists of findings. SQL filters and sorts plain columns; only the rows that are shown get decrypted.

`visible` is always the ids of the profiles that the caller may see.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Select, case, func, select, tuple_
from sqlalchemy.orm import Session

from crawler.urls import host
from monitor import clock
from monitor.errors import NotFoundError
from monitor.findings.states import FUSION, IS_CLEARED, IS_LEAK, SUREST_ID
from monitor.store.database import Store, row_by_id
from monitor.store.tables.findings import Evidence, Finding, LeakedSpan, ReviewState
from monitor.store.tables.pages import Page
from monitor.store.tables.profiles import Profile, Severity
from scoring.results import Verdict


@dataclass(frozen=True)
class FindingFilter:
    """Conditions on findings. A field that is left out matches everything."""

    states: Collection[ReviewState] = ()
    verdicts: Collection[Verdict] = ()
    profile_id: int | None = None
    document_id: int | None = None
    site_digest: str | None = None
    leak_id: int | None = None
    since: datetime | None = None  # of when it was found, inclusive
    until: datetime | None = None  # exclusive
    by_leak: bool = False  # of each leak's findings that match, only the surest


EVERYTHING = FindingFilter()


class SortOrder(StrEnum):
    CONFIDENCE = "confidence"
    EXPOSURE = "exposure"
    SEVERITY = "severity"
    NEWEST = "newest"


@dataclass(frozen=True)
class FindingRow:
    id: int
    url: str
    found_on: str | None  # the page that shows it as a picture, or lists it
    site: str
    site_digest: str
    title: str
    profile_id: int
    profile: str
    severity: Severity
    documents: list[str]
    verdict: Verdict
    tripped: bool
    score: float
    exposure: float
    fusion: float | None  # of the ranking methods, by which suspected pages are ordered
    why: str
    state: ReviewState
    found_at: datetime
    last_seen_at: datetime
    removed_at: datetime | None
    leak_id: int
    copies: int  # other pages with the same leak
    change: int
    cleared: bool  # dismissed by a change to the profile, and by nobody's judgement of the page
    copies_in_state: int  # of its copies, those in the same state, which are reviewed with it
    leak_first_site: str  # where the leak was first seen, and when
    leak_first_seen_at: datetime
    leak_change: int  # the highest `change` of it and its copies
    records: int = 0  # of registered tables, that the page holds


@dataclass
class _LeakSummary:
    first_site: str
    first_seen_at: datetime
    pages: Counter[ReviewState] = field(default_factory=Counter)
    change: int = 0


def inbox(
    store: Store,
    visible: Collection[int],
    wanted: FindingFilter = EVERYTHING,
    order: SortOrder = SortOrder.CONFIDENCE,
    *,
    offset: int = 0,
    limit: int = 50,
) -> list[FindingRow]:
    with store.read() as session:
        return rows(session, matching_ids(session, visible, wanted, order, offset=offset, limit=limit))


def counts(store: Store, visible: Collection[int], wanted: FindingFilter = EVERYTHING) -> dict[ReviewState, int]:
    """Returns how many findings or leaks match in each state, ignoring the filter's own states."""
    tally = func.count(Finding.leak_id.distinct()) if wanted.by_leak else func.count()
    tallies = select(Finding.state, tally).where(*_conditions(visible, wanted)).group_by(Finding.state)
    with store.read() as session:
        return dict.fromkeys(ReviewState, 0) | dict(session.execute(tallies).all())


def open_by_profile(store: Store, visible: Collection[int]) -> dict[int, int]:
    """Returns the number of leaks and suspected pages that each profile has to review, if it has any."""
    waiting = select(Finding.profile_id, func.count(Finding.leak_id.distinct())).filter_by(state=ReviewState.OPEN)
    waiting = waiting.group_by(Finding.profile_id)
    with store.read() as session:
        return {profile_id: count for profile_id, count in session.execute(waiting) if profile_id in visible}


def changes(store: Store, visible: Collection[int], after: int = 0, *, limit: int = 100) -> list[FindingRow]:
    """Returns the findings changed since the cursor `after`, oldest first. The last one's `change` is the next."""
    query = select(Finding.id).where(Finding.change > after, *_conditions(visible, EVERYTHING))
    with store.read() as session:
        return rows(session, session.scalars(query.order_by(Finding.change).limit(limit)).all())


def states(store: Store, ids: Collection[int]) -> dict[int, ReviewState]:
    with store.read() as session:
        return dict(session.execute(select(Finding.id, Finding.state).where(Finding.id.in_(ids))).all())


def site_digest(store: Store, site: str) -> str:
    """Returns the digest of a host, given its name or a URL on it. Raises BadUrlError."""
    return store.digest(host(site if "://" in site else f"http://{site}"))


def matching_ids(
    session: Session,
    visible: Collection[int],
    wanted: FindingFilter,
    order: SortOrder,
    *,
    offset: int = 0,
    limit: int | None = None,
) -> Sequence[int]:
    keys = (key.desc() for key in _sort_keys(order))
    return session.scalars(_matching(visible, wanted).order_by(*keys).offset(offset).limit(limit)).all()


def neighbour(
    store: Store, visible: Collection[int], wanted: FindingFilter, order: SortOrder, finding_id: int, *, after: bool
) -> int | None:
    """Returns the id that is listed after or before a finding, or where it would be if it still matched."""
    keys = _sort_keys(order)
    with store.read() as session:
        [finding] = visible_findings(session, visible, [finding_id])
        own = tuple_(*session.execute(select(*keys).where(Finding.id == finding_id)).one())
        beyond = _matching(visible, wanted).where(tuple_(*keys) < own if after else tuple_(*keys) > own)
        if wanted.by_leak:
            beyond = beyond.where(Finding.leak_id != finding.leak_id)
        return session.scalar(beyond.order_by(*(key.desc() if after else key for key in keys)).limit(1))


def visible_findings(session: Session, visible: Collection[int], ids: Collection[int]) -> list[Finding]:
    """Returns these findings. Raises NotFoundError unless the caller may see every one."""
    findings = []
    for finding_id in dict.fromkeys(ids):
        finding = row_by_id(session, Finding, finding_id, "finding")
        if finding.profile_id not in visible:
            raise NotFoundError(f"There is no finding {finding_id}.")
        findings.append(finding)
    return findings


def rows(session: Session, ids: Sequence[int]) -> list[FindingRow]:
    """Returns the rows of these findings, in the order of `ids`."""
    found = session.execute(
        select(Finding, Evidence, Page, Profile.name, Profile.severity, IS_CLEARED)
        .join(Evidence, Evidence.finding_id == Finding.id)
        .join(Page, Page.id == Finding.page_id)
        .join(Profile, Profile.id == Finding.profile_id)
        .where(Finding.id.in_(ids))
    ).all()
    leaks = _summaries(session, {row[0].leak_id for row in found})
    by_id = {row[0].id: _row(*row, leak=leaks[row[0].leak_id]) for row in found}
    return [by_id[finding_id] for finding_id in ids if finding_id in by_id]


def _summaries(session: Session, leak_ids: set[int]) -> dict[int, _LeakSummary]:
    """Returns a summary of each leak. One that a scan regroups meanwhile, on PostgreSQL, gets an empty one."""
    among = Finding.leak_id.in_(leak_ids)
    place = func.row_number().over(partition_by=Finding.leak_id, order_by=(Finding.first_seen_at, Finding.id))
    seen = select(Finding.leak_id, Finding.page_id, Finding.first_seen_at, place.label("place")).where(among).subquery()
    first = select(seen.c.leak_id, Page.url, seen.c.first_seen_at).join(Page, Page.id == seen.c.page_id)
    leaks = defaultdict(lambda: _LeakSummary("", clock.now()))
    for leak_id, url, seen_at in session.execute(first.where(seen.c.place == 1)):
        leaks[leak_id] = _LeakSummary(host(url), seen_at)
    tallies = select(Finding.leak_id, Finding.state, func.count(), func.max(Finding.change)).where(among)
    for leak_id, state, pages, change in session.execute(tallies.group_by(Finding.leak_id, Finding.state)):
        leak = leaks[leak_id]
        leak.pages[state], leak.change = pages, max(leak.change, change)
    return leaks


def _row(
    finding: Finding, evidence: Evidence, page: Page, profile: str, severity: int, cleared: bool, leak: _LeakSummary
) -> FindingRow:
    return FindingRow(
        id=finding.id,
        url=page.url,
        found_on=page.found_on,
        site=host(page.url),
        site_digest=finding.site_digest,
        title=evidence.title,
        profile_id=finding.profile_id,
        profile=profile,
        severity=Severity(severity),
        documents=evidence.documents,
        verdict=finding.verdict,
        tripped=finding.tripped,
        score=finding.score,
        exposure=finding.exposure,
        records=finding.records,
        fusion=finding.fusion,
        why=evidence.why,
        state=finding.state,
        found_at=finding.found_at,
        last_seen_at=finding.last_seen_at,
        removed_at=finding.removed_at,
        leak_id=finding.leak_id,
        copies=max(0, leak.pages.total() - 1),
        change=finding.change,
        cleared=cleared,
        copies_in_state=max(0, leak.pages[finding.state] - 1),
        leak_first_site=leak.first_site,
        leak_first_seen_at=leak.first_seen_at,
        leak_change=leak.change,
    )


def _matching(visible: Collection[int], wanted: FindingFilter) -> Select[int]:
    conditions = _conditions(visible, wanted) + ([Finding.state.in_(wanted.states)] if wanted.states else [])
    if not wanted.by_leak:
        return select(Finding.id).where(*conditions)
    surest = select(SUREST_ID).where(*conditions).group_by(Finding.leak_id).correlate(None)
    return select(Finding.id).where(Finding.id.in_(surest))


def _conditions(visible: Collection[int], wanted: FindingFilter) -> list[ColumnElement[bool]]:
    profile_ids = [profile_id for profile_id in visible if wanted.profile_id in (None, profile_id)]
    # Adding 0 keeps SQLite off the index on profiles: most findings match, so it is slower than reading them all.
    conditions: list[ColumnElement[bool]] = [(Finding.profile_id + 0).in_(profile_ids)]
    if wanted.verdicts:
        conditions.append(Finding.verdict.in_(wanted.verdicts))
    if wanted.document_id is not None:
        exposing = select(LeakedSpan.finding_id).where(LeakedSpan.document_id == wanted.document_id)
        conditions.append(Finding.id.in_(exposing))
    if wanted.site_digest:
        conditions.append(Finding.site_digest == wanted.site_digest)
    if wanted.leak_id is not None:
        conditions.append(Finding.leak_id == wanted.leak_id)
    if wanted.since:
        conditions.append(Finding.found_at >= wanted.since)
    if wanted.until:
        conditions.append(Finding.found_at < wanted.until)
    return conditions


def _sort_keys(order: SortOrder) -> list[Any]:
    """Returns the keys to sort by, falling. A leak's score is rounded to 5%, so that the later keys count."""
    confidence = case((IS_LEAK, 1 + func.round(Finding.score * 20)), else_=FUSION)
    severity = select(Profile.severity).where(Profile.id == Finding.profile_id).scalar_subquery()
    keys: dict[SortOrder, list[Any]] = {
        SortOrder.CONFIDENCE: [confidence, Finding.exposure, severity, FUSION],
        SortOrder.EXPOSURE: [Finding.exposure, confidence],
        SortOrder.SEVERITY: [severity, confidence, Finding.exposure],
        SortOrder.NEWEST: [],
    }
    return [*keys[order], Finding.id]
