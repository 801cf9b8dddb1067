"""Turns what a scan saw on a page into findings and their events: new, changed, removed and back."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from crawler.formats import ExtractedText, PartSpan
from monitor import clock
from monitor.findings.copies import leak_id, leaked_spans
from monitor.findings.excerpts import Excerpt, excerpts_of, shows_more, still_shown
from monitor.findings.review import ignored_site
from monitor.findings.serialisation import dump_assessment, dump_excerpts, load_excerpts
from monitor.findings.states import ACTIVE_STATES, add_event
from monitor.store.tables.findings import EventKind, Evidence, Finding, LeakedSpan, ReviewState
from monitor.store.tables.pages import ContentOrigin, Page, PageBody, PageVersion
from monitor.store.tables.profiles import Document
from monitor.store.tables.queries import Query
from scoring.results import Assessment, Verdict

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
    """Creates and updates findings, within one `exclusive` transaction of a scan."""

    def __init__(self, session: Session, scan_id: int) -> None:
        self._session = session
        self._scan_id = scan_id
        self._documents: dict[int, ExtractedText] = {}

    def found(self, observed: PageObservation, assessment: Assessment) -> Finding:
        excerpts = self._excerpts(observed, assessment)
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
        finding.leak_id = leak_id(self._session, finding, observed.version, excerpts)
        self._save_evidence(evidence, observed, assessment, excerpts)
        if ignored_site(self._session, finding):
            self._event(finding, EventKind.IGNORED, observed.version, ReviewState.IGNORED)
        else:
            self._event(finding, EventKind.NEW, observed.version)
        return finding

    def found_again(self, finding: Finding, observed: PageObservation, assessment: Assessment) -> bool:
        """Updates a finding that was detected again. Returns whether its evidence now rests on this observation."""
        evidence = self._session.get_one(Evidence, finding.id)
        before, now = load_excerpts(evidence.excerpts), self._excerpts(observed, assessment)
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
        _summarise(finding, assessment)
        self._save_evidence(evidence, observed, assessment, now)
        if finding.state is ReviewState.DISMISSED and (graver or _outgrows_dismissal(evidence, now)):
            finding.removed_at = None if observed.live else finding.removed_at
            state = ReviewState.IGNORED if ignored_site(self._session, finding) else ReviewState.OPEN
            kind = EventKind.IGNORED if state is ReviewState.IGNORED else EventKind.CHANGED
            self._event(finding, kind, observed.version, state)
        elif (more or less) and finding.state in ACTIVE_STATES and not (observed.live and _was_gone(finding)):
            self._event(finding, EventKind.CHANGED, observed.version)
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
        if finding.state is ReviewState.OPEN and all(map(self._still_registered, excerpts)):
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
        self, finding: Finding, kind: EventKind, version: PageVersion | None, state: ReviewState | None = None
    ) -> None:
        add_event(self._session, finding, kind, state, scan_id=self._scan_id, version_id=version and version.id)

    def _save_evidence(
        self, evidence: Evidence, observed: PageObservation, assessment: Assessment, excerpts: list[Excerpt]
    ) -> None:
        self._session.get_one(PageBody, observed.version.id).text = observed.reading.text
        self._session.execute(delete(LeakedSpan).where(LeakedSpan.finding_id == evidence.finding_id))
        evidence.version_id = observed.version.id
        evidence.title = observed.reading.title[:MAX_TITLE]
        evidence.why = assessment.why
        evidence.documents = list(dict.fromkeys(one.document_name for one in excerpts if one.document_name))
        evidence.assessment = dump_assessment(assessment)
        evidence.excerpts = dump_excerpts(excerpts)
        self._session.add_all([evidence, *leaked_spans(evidence.finding_id, excerpts)])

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

    def _excerpts(self, observed: PageObservation, assessment: Assessment) -> list[Excerpt]:
        documents = {match.document_id: self._document(match.document_id) for match in assessment.matches}
        return excerpts_of(assessment, observed.reading, documents)

    def _still_registered(self, excerpt: Excerpt) -> bool:
        if excerpt.document_id is None:
            return True
        if excerpt.document is None:  # it is sealed
            return self._session.get(Document, excerpt.document_id) is not None
        return excerpt.document.text in self._document(excerpt.document_id).text

    def _document(self, document_id: int) -> ExtractedText:
        """Returns a document's text, which is empty if it was deleted."""
        if document_id not in self._documents:
            query = select(Document.text, Document.spans).where(Document.id == document_id)
            text, spans = self._session.execute(query).one_or_none() or ("", [])
            self._documents[document_id] = ExtractedText(text, "text", tuple(PartSpan(*span) for span in spans))
        return self._documents[document_id]


def _summarise(finding: Finding, assessment: Assessment) -> None:
    finding.verdict = assessment.verdict
    finding.tripped = bool(assessment.tripwires)
    finding.score = assessment.score
    finding.exposure = max((match.exposure for match in assessment.matches), default=0.0)


def _was_gone(finding: Finding) -> bool:
    return finding.removed_at is not None or finding.state is ReviewState.TAKEN_DOWN


def _outgrows_dismissal(evidence: Evidence, excerpts: list[Excerpt]) -> bool:
    """Whether to reopen a dismissed finding: it shows more now, or only a change of profile had dismissed it."""
    return evidence.dismissed is None or shows_more(excerpts, load_excerpts(evidence.dismissed))
