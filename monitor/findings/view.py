"""Loads one finding in full: its evidence, versions, copies and history."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from monitor.errors import NotFoundError
from monitor.findings import inbox
from monitor.findings.evidence import earlier_evidence, public_passages
from monitor.findings.excerpts import Excerpt, beyond, with_exclusions
from monitor.findings.serialisation import load_assessment, load_excerpts
from monitor.store.database import Store
from monitor.store.tables.findings import Evidence, Finding, FindingEvent, Screenshot
from monitor.store.tables.pages import PageBody, PageVersion
from scoring.results import Assessment, Verdict

MAX_COPIES = 50  # shown; the inbox lists them all by `leak_id`


@dataclass(frozen=True)
class PageRanking:
    """Where I²R placed the page among its profile's."""

    place: int
    of: int
    strength: float  # of the link from the profile to the page
    path: list[dict[str, Any]]  # the activation's, from the profile on: each page's url, strength and retrieved


@dataclass(frozen=True)
class VersionPassages:
    """Excerpts of one version of a page, with the verdict that they earned."""

    version: PageVersion
    verdict: Verdict
    excerpts: list[Excerpt]


@dataclass(frozen=True)
class FindingView:
    row: inbox.FindingRow  # its `why` is the opening sentence
    excerpts: list[Excerpt]
    earlier: list[VersionPassages]  # what the page has dropped, or the profile no longer matches
    assessment: Assessment
    ranking: PageRanking | None
    source: str | None  # that led there, with this query
    query: str | None
    version: PageVersion  # that the excerpts come from; its origin may be a search's snippet
    versions: Sequence[PageVersion]  # every one kept of the page, the newest first
    copies: list[inbox.FindingRow]
    history: Sequence[FindingEvent]  # the oldest first
    screenshots: Sequence[Screenshot]  # likewise, and without their pictures


def view(store: Store, visible: Collection[int], finding_id: int) -> FindingView:
    with store.read() as session:
        [finding] = inbox.visible_findings(session, visible, [finding_id])
        evidence = session.get_one(Evidence, finding_id)
        same_leak = select(Finding.id).where(Finding.leak_id == finding.leak_id, Finding.id != finding_id)
        copy_ids = session.scalars(same_leak.order_by(Finding.id).limit(MAX_COPIES)).all()
        row, *copies = inbox.rows(session, [finding_id, *copy_ids])
        versions = select(PageVersion).filter_by(page_id=finding.page_id).order_by(PageVersion.last_seen_at.desc())
        public = public_passages(session, finding.profile_id)
        excerpts = with_exclusions(load_excerpts(evidence.excerpts), public)
        return FindingView(
            row=row,
            excerpts=excerpts,
            earlier=list(_earlier(session, finding_id, excerpts, public)),
            assessment=load_assessment(evidence.assessment),
            ranking=PageRanking(**evidence.ranking) if evidence.ranking else None,
            source=evidence.source,
            query=evidence.query,
            version=session.get_one(PageVersion, evidence.version_id),
            versions=session.scalars(versions).all(),
            copies=copies,
            history=session.scalars(
                select(FindingEvent).where(FindingEvent.finding_id == finding_id).order_by(FindingEvent.id)
            ).all(),
            screenshots=session.scalars(
                select(Screenshot).filter_by(finding_id=finding_id).order_by(Screenshot.id)
            ).all(),
        )


def page_text(
    store: Store, visible: Collection[int], finding_id: int, version_id: int
) -> tuple[PageVersion, str | None]:
    """Returns a stored version of a finding's page, and its text if a finding ever rested on it."""
    with store.read() as session:
        [finding] = inbox.visible_findings(session, visible, [finding_id])
        version = session.get(PageVersion, version_id)
        if version is None or version.page_id != finding.page_id:
            raise NotFoundError(f"Finding {finding_id} has no such version.")
        return version, session.get_one(PageBody, version_id).text


def _earlier(
    session: Session, finding_id: int, current: list[Excerpt], public: dict[int, str]
) -> Iterator[VersionPassages]:
    """Yields the passages that were lost, and have neither come back nor been declared public."""
    for kept in earlier_evidence(session, finding_id):
        if lost := beyond(load_excerpts(kept.excerpts), current, public.values()):
            yield VersionPassages(session.get_one(PageVersion, kept.version_id), kept.verdict, lost)
