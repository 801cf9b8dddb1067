"""Lists of findings. SQL filters and sorts plain columns; only the rows that are shown get decrypted.

`visible` is always the ids of the profiles that the caller may see.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, case, func, select
from sqlalchemy.orm import Session

from crawler.urls import host
from monitor.findings.states import IS_LEAK
from monitor.store.database import Store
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
    why: str
    state: ReviewState
    found_at: datetime
    last_seen_at: datetime
    removed_at: datetime | None
    leak_id: int
    copies: int  # other pages with the same leak
    change: int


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
    """Returns how many findings match in each state, ignoring the filter's own states."""
    tallies = select(*(func.count().filter(Finding.state == state) for state in ReviewState))
    with store.read() as session:
        return dict(zip(ReviewState, session.execute(tallies.where(*_conditions(visible, wanted))).one(), strict=True))


def open_by_profile(store: Store, visible: Collection[int]) -> dict[int, int]:
    """Returns the number of open findings of each profile that has any."""
    waiting = select(Finding.profile_id, func.count()).filter_by(state=ReviewState.OPEN).group_by(Finding.profile_id)
    with store.read() as session:
        return {profile_id: count for profile_id, count in session.execute(waiting) if profile_id in visible}


def changes(store: Store, visible: Collection[int], after: int = 0, *, limit: int = 100) -> list[FindingRow]:
    """Returns the findings changed since the cursor `after`, oldest first. The last one's `change` is the next."""
    query = select(Finding.id).where(Finding.change > after, *_conditions(visible, EVERYTHING))
    with store.read() as session:
        return rows(session, session.scalars(query.order_by(Finding.change).limit(limit)).all())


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
    query = select(Finding.id).where(*_conditions(visible, wanted))
    if wanted.states:
        query = query.where(Finding.state.in_(wanted.states))
    return session.scalars(query.order_by(*_sort_keys(order)).offset(offset).limit(limit)).all()


def rows(session: Session, ids: Sequence[int]) -> list[FindingRow]:
    """Returns the rows of these findings, in the order of `ids`."""
    found = session.execute(
        select(Finding, Evidence, Page.url, Profile.name, Profile.severity)
        .join(Evidence, Evidence.finding_id == Finding.id)
        .join(Page, Page.id == Finding.page_id)
        .join(Profile, Profile.id == Finding.profile_id)
        .where(Finding.id.in_(ids))
    ).all()
    leaks = select(Finding.leak_id, func.count()).where(Finding.leak_id.in_({row[0].leak_id for row in found}))
    sizes = dict(session.execute(leaks.group_by(Finding.leak_id)).all())
    by_id = {row[0].id: _row(*row, copies=sizes[row[0].leak_id] - 1) for row in found}
    return [by_id[finding_id] for finding_id in ids if finding_id in by_id]


def _row(finding: Finding, evidence: Evidence, url: str, profile: str, severity: int, copies: int) -> FindingRow:
    return FindingRow(
        id=finding.id,
        url=url,
        site=host(url),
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
        why=evidence.why,
        state=finding.state,
        found_at=finding.found_at,
        last_seen_at=finding.last_seen_at,
        removed_at=finding.removed_at,
        leak_id=finding.leak_id,
        copies=copies,
        change=finding.change,
    )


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


def _sort_keys(order: SortOrder) -> list[ColumnElement[Any]]:
    """Returns the ORDER BY keys. Confidence is rounded to 5%, so that exposure and severity break the many ties."""
    certain = case((IS_LEAK, 1), else_=0)
    confidence = certain * 100 + func.round(Finding.score * 20)
    severity = select(Profile.severity).where(Profile.id == Finding.profile_id).scalar_subquery()
    keys: dict[SortOrder, list[Any]] = {
        SortOrder.CONFIDENCE: [confidence, Finding.exposure, severity, func.coalesce(Finding.activation, 0)],
        SortOrder.EXPOSURE: [Finding.exposure, confidence],
        SortOrder.SEVERITY: [severity, confidence, Finding.exposure],
        SortOrder.NEWEST: [],
    }
    return [key.desc() for key in (*keys[order], Finding.id)]
