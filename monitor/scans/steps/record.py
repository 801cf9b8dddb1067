"""Records the scores of a batch: findings, scores, links to follow, and the scan's counts."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from crawler.formats import ExtractedText
from crawler.formats.extracted import SCRIPT_WALL
from monitor.findings.recording import FindingRecorder, PageObservation
from monitor.findings.states import ACTIVE_STATES
from monitor.processes.scoring import ALARMS, ScoredPage
from monitor.ranking.scores import replace_scores
from monitor.scans import frontier, versions
from monitor.scans.steps import links, page_resources
from monitor.store.database import Store
from monitor.store.tables.findings import Evidence, Finding
from monitor.store.tables.frontier import RESOURCE_ROUTES, FoundVia, FrontierEntry, FrontierState, FurtherLead
from monitor.store.tables.pages import ContentOrigin, Page, PageVersion
from monitor.store.tables.queries import Query
from monitor.store.tables.scans import Scan

GONE = (404, 410)


class ScoreRecorder:
    """Records one batch, within one `exclusive` transaction."""

    def __init__(self, store: Store, session: Session, scan: Scan, profile_ids: Collection[int], digest: str) -> None:
        self._store = store
        self._session = session
        self._scan = scan
        self._profile_ids = profile_ids
        self._scoring_digest = digest
        self._recorder = FindingRecorder(store, session, scan.id)
        self._findings: dict[int, dict[int, Finding]] = defaultdict(dict)  # by page, then profile
        self._scored: dict[PageVersion, ScoredPage] = {}

    def record(self, by_entry: Mapping[int, tuple[int, ScoredPage | None]]) -> None:
        """`by_entry` maps an entry's id to its version's id and its scores, which are None for an unchanged page."""
        waiting = select(FrontierEntry, PageVersion).filter_by(step=FrontierState.SCORE).join(PageVersion)
        rows = self._session.execute(waiting.where(FrontierEntry.id.in_(by_entry)).order_by(FrontierEntry.id))
        pages = [(entry, version) for entry, version in rows if version.id == by_entry[entry.id][0]]
        redirects = select(Page.id).where(
            Page.id.in_([entry.page_id for entry, _ in pages]), Page.redirect_digest.is_not(None)
        )
        redirected = set(self._session.scalars(redirects))
        pages.sort(key=lambda page: page[0].page_id in redirected)  # so that a finding is made where its leak lies
        known = select(Finding).where(Finding.page_id.in_({entry.page_id for entry, _ in pages}))
        for finding in self._session.scalars(known.where(Finding.profile_id.in_(self._profile_ids))):
            self._findings[finding.page_id][finding.profile_id] = finding
        # Findings first, and the many plain updates after, which then reach the database together.
        flagged = [self._record_findings(entry, version, by_entry[entry.id][1]) for entry, version in pages]
        for entry, version in pages:
            self._record_scoring(entry, version, by_entry[entry.id][1])
        failed = []
        for (entry, version), found in zip(pages, flagged, strict=True):
            if found and not entry.flagged:
                entry.flagged = True
                self._scan.flagged += 1
            if version.origin is not ContentOrigin.SNIPPET and entry.route is not FoundVia.KEPT:
                entry.failure = None if found else entry.failure or version.unreadable
            if _needs_browser(entry, version, by_entry[entry.id][1]):
                entry.step = FrontierState.RENDER
            elif entry.failure and version.origin is not ContentOrigin.SNIPPET:
                failed.append((entry, version.status))
            else:
                frontier.close(self._scan, entry)
        close_failed(self._store, self._session, self._scan, failed)
        replace_scores(self._session, self._profile_ids, self._scored)
        crawled = [(entry, version) for entry, version in pages if entry.route is not FoundVia.KEPT]
        links.follow(self._store, self._session, self._scan, crawled)
        page_resources.follow(self._store, self._session, self._scan, crawled)

    def _record_findings(self, entry: FrontierEntry, version: PageVersion, scored: ScoredPage | None) -> bool:
        """Updates the page's findings. Returns whether this version shows an active one."""
        findings = self._findings[entry.page_id]
        live = entry.variant == 0 and version.origin in (ContentOrigin.FETCHED, ContentOrigin.ERROR)
        if scored is None:
            shown = self._recorder.unchanged(findings.values(), version, live=live)
        elif scored.reading and not scored.unreadable and (findings or scored.findings):
            shown = self._compare(entry, self._observation(entry, version, scored.reading, live), scored)
        else:
            shown = []
        return any(finding.state in ACTIVE_STATES and finding.removed_at is None for finding in shown)

    def _compare(self, entry: FrontierEntry, seen: PageObservation, scored: ScoredPage) -> list[Finding]:
        findings = self._findings[entry.page_id]
        alarms = {assessment.profile_id: assessment for assessment in scored.findings}
        # A shell cannot speak for what a browser made of it.
        rendered = {key for key, one in findings.items() if seen.reading.wall == SCRIPT_WALL and self._is_rendered(one)}
        unmatched = (one for key, one in findings.items() if key not in alarms and key not in rendered)
        shown = [one for one in unmatched if self._recorder.not_found(one, seen)]
        seen.version.is_duplicate = False
        for profile_id, assessment in alarms.items():
            if profile_id not in findings and (twin := self._twin(profile_id, seen)):
                seen.version.is_duplicate = True
                entered = select(FrontierEntry.id).filter_by(scan_id=self._scan.id, page_id=twin.page_id).limit(1)
                shown += [] if self._session.scalar(entered) else [twin]
            elif profile_id not in findings:
                findings[profile_id] = self._recorder.found(self._as_led_by(profile_id, entry, seen), assessment)
                self._scan.new_findings += findings[profile_id].state in ACTIVE_STATES
                shown.append(findings[profile_id])
            elif profile_id not in rendered and self._recorder.found_again(findings[profile_id], seen, assessment):
                shown.append(findings[profile_id])
        return shown

    def _is_rendered(self, finding: Finding) -> bool:
        cited = select(PageVersion.is_rendered).join(Evidence, Evidence.version_id == PageVersion.id)
        return bool(self._session.scalar(cited.where(Evidence.finding_id == finding.id)))

    def _twin(self, profile_id: int, seen: PageObservation) -> Finding | None:
        """Returns the profile's finding at another address that ends at the same page, as by a redirect."""
        if seen.version.origin not in (ContentOrigin.FETCHED, ContentOrigin.ERROR):
            return None
        end = seen.page.redirect_digest or seen.page.digest
        pages = select(Page.id).where((Page.digest == end) | (Page.redirect_digest == end), Page.id != seen.page.id)
        twins = select(Finding).filter_by(profile_id=profile_id, removed_at=None).where(Finding.page_id.in_(pages))
        return self._session.scalar(twins.limit(1))

    def _observation(
        self, entry: FrontierEntry, version: PageVersion, reading: ExtractedText, live: bool
    ) -> PageObservation:
        query = self._session.scalar(select(Query).where(Query.id == entry.query_id)) if entry.query_id else None
        page = self._session.get_one(Page, entry.page_id)
        return PageObservation(page, version, reading, live, entry.source, query)

    def _as_led_by(self, profile_id: int, entry: FrontierEntry, seen: PageObservation) -> PageObservation:
        """Returns the observation with the profile's own source and query, if it led there after another."""
        lead = self._session.scalar(select(FurtherLead).filter_by(entry_id=entry.id, profile_id=profile_id))
        if not (lead and lead.query_id):
            return seen
        return replace(seen, source=lead.source, query=self._session.get(Query, lead.query_id))

    def _record_scoring(self, entry: FrontierEntry, version: PageVersion, scored: ScoredPage | None) -> None:
        if scored is None:
            self._scan.unchanged += not entry.counted
            return
        reading = scored.reading
        version.scored_with = self._scoring_digest
        version.resembled = [
            one.profile_id for one in scored.assessments if one.resembles or one.verdict in ALARMS
        ] or None
        version.links = list(reading.links) if reading and (entry.depth or reading.links) else None
        unread = version.cut_off or (reading and "; ".join(reading.skipped[:3]))
        if reading and reading.wall == SCRIPT_WALL:  # even if the shell holds a finding, it is to be rendered
            unread = SCRIPT_WALL
        version.unreadable = scored.unreadable or (f"read only in part: {unread}" if unread else None)
        if reading and entry.route is not FoundVia.KEPT:
            version.resources = page_resources.stored(reading)
        has_text = scored.findings or entry.route in RESOURCE_ROUTES  # or else the scorer has dropped it
        if reading and reading.format == "image" and has_text and not (version.unreadable or reading.spans):
            version.picture_text = reading.text
        if scored.findings or version.origin is not ContentOrigin.ERROR:  # a clear error page is never scored again
            self._scored[version] = scored


def _needs_browser(entry: FrontierEntry, version: PageVersion, scored: ScoredPage | None) -> bool:
    is_shell = bool(scored and scored.reading and scored.reading.wall == SCRIPT_WALL)
    is_own_page = entry.route not in (FoundVia.KEPT, FoundVia.PICTURE) and version.origin is ContentOrigin.FETCHED
    return is_shell and is_own_page and not version.is_rendered


def close_failed(store: Store, session: Session, scan: Scan, failed: list[tuple[FrontierEntry, int | None]]) -> None:
    """Closes entries that failed, each given with its HTTP status. One with a snippet has that scored instead."""
    with_snippet = []
    for entry, status in failed:
        if entry.snippet and entry.variant == 0:
            with_snippet.append(entry)
            continue
        if status in GONE and entry.route is not FoundVia.SEARCH:
            entry.failure = None  # a dead link hides nothing
        frontier.close(scan, entry)
    texts = ((entry.page_id, (entry.snippet or "").encode(errors="replace")) for entry in with_snippet)
    snippets = [versions.FetchedContent(page_id, ContentOrigin.SNIPPET, text, "", {}) for page_id, text in texts]
    for entry, version in zip(with_snippet, versions.save(store, session, snippets), strict=True):
        entry.step, entry.version_id = FrontierState.SCORE, version.id
