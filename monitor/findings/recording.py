"""Turns what a scan saw on a page into findings and their events: new, changed, removed and back."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial

from sqlalchemy import select
from sqlalchemy.orm import Session

from crawler.formats import ExtractedText
from monitor import clock
from monitor.findings.copies import assign_leak
from monitor.findings.evidence import keep_lost, save_excerpts
from monitor.findings.excerpts import (
    Excerpt,
    excerpts_of,
    fingerprint,
    missing_from,
    record_count,
    shows_more,
    still_shown,
)
from monitor.findings.serialisation import dump_assessment, load_excerpts
from monitor.findings.states import ACTIVE_STATES, add_event, ignored_site, state_after_scan
from monitor.profiles.stored_text import StoredText
from monitor.store.database import Store
from monitor.store.tables.findings import Difference, EventKind, Evidence, Finding, ReviewState
from monitor.store.tables.pages import ContentOrigin, Page, PageBody, PageVersion
from monitor.store.tables.profiles import Document
from monitor.store.tables.queries import Query
from scoring.decision.fusion import fusion_of
from scoring.results import Assessment, MatchKind, Verdict

MAX_TITLE = 300


@dataclass(frozen=True)
class PageObservation:
    """One version of a page as a scan read it, with the source and query that led there."""

    page: Page
    version: PageVersion
    reading: ExtractedText
    live: bool  # fetched in this scan, so it is what the page shows now
    source: str | None
    query: Query | None


class FindingRecorder:
    """Creates and updates findings, within one `exclusive` transaction."""

    def __init__(self, store: Store, session: Session, scan_id: int | None) -> None:
        self._store = store
        self._session = session
        self._scan_id = scan_id
        self._document = cache(partial(StoredText, session))

    def found(self, observed: PageObservation, assessment: Assessment) -> Finding:
        excerpts = self.excerpts(observed, assessment)
        finding = Finding(
            page_id=observed.page.id,
            profile_id=assessment.profile_id,
            site_digest=observed.page.site_digest,
            leak_id=0,
            state=ReviewState.OPEN,
            first_seen_at=observed.version.first_seen_at,
            found_at=clock.now(),
            last_seen_at=observed.version.last_seen_at,
        )
        _summarise(finding, assessment)
        self._session.add(finding)
        self._session.flush()
        evidence = Evidence(finding_id=finding.id, source=observed.source)
        if observed.query and observed.query.profile_id == finding.profile_id:  # another profile's may be restricted
            evidence.query = observed.query.text
        self._save_evidence(evidence, observed, assessment, excerpts)
        self._group(finding, observed.version, excerpts)
        state = state_after_scan(None, alarm=True, upheld=False, ignored=self._is_ignored(finding))
        self._event(finding, EventKind.NEW if state is ReviewState.OPEN else EventKind.IGNORED, observed.version, state)
        return finding

    def found_again(self, finding: Finding, observed: PageObservation, assessment: Assessment) -> bool:
        """Updates a finding that was detected again. Returns whether its evidence now rests on this observation."""
        evidence = self._session.get_one(Evidence, finding.id)
        before, now = load_excerpts(evidence.excerpts), self.excerpts(observed, assessment)
        graver = finding.verdict is Verdict.SUSPECTED and assessment.verdict is not Verdict.SUSPECTED
        more = graver or shows_more(now, before)
        adds = more and self._may_replace(observed.version, evidence)
        if not (adds or self._supersedes(observed.version, evidence)):
            return False
        less = observed.version.id != evidence.version_id and shows_more(before, now)
        if less and self._rests_on_feed(evidence, observed.version):
            if observed.live:
                self.seen(finding, observed.version)
            return False
        difference = self._difference(evidence, observed, now) if more or less else Difference.REJUDGED
        keep_lost(self._session, finding, evidence, now)
        _summarise(finding, assessment)
        self._save_evidence(evidence, observed, assessment, now)
        if more or not (less or finding.text_digest or evidence.documents):  # the latter was found by 1.0.0
            self._group(finding, observed.version, now)
        upheld = not (graver or _outgrows_dismissal(evidence, now))
        state = state_after_scan(finding.state, alarm=True, upheld=upheld, ignored=self._is_ignored(finding))
        is_news = more or difference is not Difference.REJUDGED
        if state is not finding.state:
            finding.removed_at = None if observed.live else finding.removed_at
            if state is ReviewState.IGNORED:
                self._event(finding, EventKind.IGNORED, observed.version, state)
            else:
                self._event(finding, EventKind.CHANGED, observed.version, state, difference)
        elif is_news and finding.state in ACTIVE_STATES and not (observed.live and _was_gone(finding)):
            self._event(finding, EventKind.CHANGED, observed.version, difference=difference)
        if observed.live:
            self.seen(finding, observed.version)
        return True

    def not_found(self, finding: Finding, observed: PageObservation) -> bool:
        """Updates a finding whose page now scores clear. Returns whether the page still shows the leak."""
        evidence = self._session.get_one(Evidence, finding.id)
        if not self._supersedes(observed.version, evidence) or self._rests_on_feed(evidence, observed.version):
            return False
        excerpts, reading = load_excerpts(evidence.excerpts), observed.reading
        if observed.version.id != evidence.version_id and not still_shown(excerpts, reading.text):
            if observed.live and not observed.version.cut_off and not reading.skipped:
                self.removed(finding, observed.version)
            return False
        upheld = finding.by_hand or not all(map(self._still_registered, excerpts))
        if state_after_scan(finding.state, alarm=False, upheld=upheld, ignored=False) is not finding.state:
            evidence.dismissed = None
            self._event(finding, EventKind.CLEARED, observed.version, ReviewState.DISMISSED)
            return False
        if observed.live:
            self.seen(finding, observed.version)
        return True

    def unchanged(self, findings: Iterable[Finding], version: PageVersion, *, live: bool) -> list[Finding]:
        """Returns those of a page's findings that an unchanged version still shows."""
        shown = []
        for finding in (finding for finding in findings if finding.removed_at is None):
            evidence = self._session.get_one(Evidence, finding.id)
            if self._supersedes(version, evidence) and not self._rests_on_feed(evidence, version):
                shown.append(finding)
        for finding in shown if live else ():
            self.seen(finding, version)
        return shown

    def seen(self, finding: Finding, version: PageVersion) -> None:
        """Records that the leak is on the page now, and that it is back if it had been removed."""
        if _was_gone(finding) and finding.state in ACTIVE_STATES:
            state = ReviewState.CONFIRMED if finding.state is ReviewState.TAKEN_DOWN else None
            self._event(finding, EventKind.BACK, version, state)
        finding.removed_at = None
        finding.last_seen_at = version.last_seen_at

    def removed(self, finding: Finding, version: PageVersion | None = None) -> None:
        if finding.removed_at is None:
            finding.removed_at = clock.now()
            if finding.state in ACTIVE_STATES:
                self._event(finding, EventKind.REMOVED, version)

    def gone(self, page_ids: Iterable[int]) -> None:
        """Marks the findings on pages that no longer exist as removed, except those on the error page itself."""
        findings = select(Finding).join(Evidence).join(PageVersion).where(PageVersion.origin != ContentOrigin.ERROR)
        for finding in self._session.scalars(findings.where(Finding.page_id.in_(page_ids))).all():
            self.removed(finding)

    def _event(
        self,
        finding: Finding,
        kind: EventKind,
        version: PageVersion | None,
        state: ReviewState | None = None,
        difference: Difference | None = None,
    ) -> None:
        columns = {"scan_id": self._scan_id, "version_id": version and version.id, "difference": difference}
        add_event(self._session, finding, kind, state, **columns)

    def _save_evidence(
        self, evidence: Evidence, observed: PageObservation, assessment: Assessment, excerpts: list[Excerpt]
    ) -> None:
        self._session.get_one(PageBody, observed.version.id).text = observed.reading.text
        evidence.version_id = observed.version.id
        evidence.title = observed.reading.title[:MAX_TITLE] or observed.page.caption or ""
        evidence.why = assessment.why
        evidence.assessment = dump_assessment(assessment)
        save_excerpts(self._session, evidence, excerpts)

    def _group(self, finding: Finding, version: PageVersion, excerpts: list[Excerpt]) -> None:
        words = "" if any(excerpt.document for excerpt in excerpts) else fingerprint(excerpts)
        if rows := sorted(one.document.text for one in excerpts if one.document and one.kind == MatchKind.RECORDS):
            words = "\n".join([str(finding.records), *rows])  # any two samples of a table span much the same stretch
        finding.text_digest = self._store.digest(words) if words else None
        assign_leak(self._session, finding, version, excerpts)

    def _is_ignored(self, finding: Finding) -> bool:
        return ignored_site(self._session, finding) is not None

    def _difference(self, evidence: Evidence, observed: PageObservation, now: list[Excerpt]) -> Difference:
        """Returns how a page differs from its evidence. The texts decide: a changed profile moves excerpts too."""
        if observed.version.id == evidence.version_id:
            return Difference.REJUDGED
        grew = missing_from(self._session.get_one(PageBody, evidence.version_id).text or "", now)
        shrank = missing_from(observed.reading.text, before := load_excerpts(evidence.excerpts))
        if record_count(before):
            grew, shrank = (
                grew or record_count(now) > record_count(before),
                shrank or record_count(now) < record_count(before),
            )
        if grew and observed.version.origin is not self._session.get_one(PageVersion, evidence.version_id).origin:
            return Difference.FULLER
        if grew:
            return Difference.OTHER if shrank else Difference.MORE
        return Difference.LESS if shrank else Difference.REJUDGED

    def _supersedes(self, version: PageVersion, evidence: Evidence) -> bool:
        """Whether a version replaces the evidence's. A snippet or archived copy cannot speak for the whole page."""
        if version.origin is ContentOrigin.FETCHED or version.id == evidence.version_id:
            return True
        return version.origin is ContentOrigin.ERROR is self._session.get_one(PageVersion, evidence.version_id).origin

    def _rests_on_feed(self, evidence: Evidence, seen: PageVersion) -> bool:
        """Whether the evidence is a feed's copy other than `seen`. A feed may show what the page's paywall hides."""
        version = self._session.get_one(PageVersion, evidence.version_id)
        if version.origin is not ContentOrigin.BROUGHT or version.id == seen.id:
            return False
        return version.final_url != self._session.get_one(Page, seen.page_id).url

    def _may_replace(self, version: PageVersion, evidence: Evidence) -> bool:
        """Whether a version that shows more may become the evidence. A snippet may be stale, so only replaces one."""
        origin = self._session.get_one(PageVersion, evidence.version_id).origin
        return version.origin is not ContentOrigin.SNIPPET or origin is ContentOrigin.SNIPPET

    def excerpts(self, observed: PageObservation, assessment: Assessment) -> list[Excerpt]:
        return excerpts_of(assessment, observed.reading, self._document)

    def _still_registered(self, excerpt: Excerpt) -> bool:
        if excerpt.document_id is None:
            return True
        if excerpt.document is None:  # it is sealed, or only named
            return self._session.get(Document, excerpt.document_id) is not None
        return self._document(excerpt.document_id).holds(excerpt.document.text, excerpt.document.start)


def _summarise(finding: Finding, assessment: Assessment) -> None:
    finding.verdict = assessment.verdict
    finding.tripped = assessment.tripped
    finding.records = sum(match.records.count for match in assessment.matches if match.records)
    finding.score = assessment.score
    finding.fusion = fusion_of(assessment)
    finding.exposure = max((match.exposure for match in assessment.matches), default=0.0)


def _was_gone(finding: Finding) -> bool:
    return finding.removed_at is not None or finding.state is ReviewState.TAKEN_DOWN


def _outgrows_dismissal(evidence: Evidence, excerpts: list[Excerpt]) -> bool:
    """Whether to reopen a dismissed finding: it shows more now, or only a change of profile had dismissed it."""
    return evidence.dismissed is None or shows_more(excerpts, load_excerpts(evidence.dismissed))
