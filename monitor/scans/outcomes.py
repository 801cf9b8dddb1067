"""Writes down what scoring said of a batch: findings, distances, links to follow, and the scan's counts."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from crawler.formats import Reading
from monitor.findings.history import HEEDED
from monitor.findings.recording import Recorder, Sighting
from monitor.scans import links, versions
from monitor.store.database import Store
from monitor.store.tables.findings import Finding
from monitor.store.tables.pages import Distance, Entry, Origin, Page, Route, Step, Version
from monitor.store.tables.queries import Query
from monitor.store.tables.scans import Scan
from monitor.workers.examining import Examined

GONE = (404, 410)


class Outcomes:
    """For one `exclusive` transaction."""

    def __init__(self, store: Store, session: Session, scan: Scan, profile_ids: Collection[int], stamp: str) -> None:
        self._store = store
        self._session = session
        self._scan = scan
        self._profile_ids = profile_ids
        self._stamp = stamp
        self._recorder = Recorder(session, scan.id)
        self._findings: dict[int, dict[int, Finding]] = defaultdict(dict)  # by page, then profile
        self._examined: dict[int, Examined] = {}  # by page

    def record(self, scored: Mapping[int, tuple[int, Examined | None]]) -> None:
        """By entry: the version that was looked at, and its scores. None stands for an unchanged page."""
        waiting = select(Entry, Version).join(Version).where(Entry.id.in_(scored), Entry.step == Step.SCORE)
        rows = self._session.execute(waiting.order_by(Entry.id))
        pages = [(entry, version) for entry, version in rows if version.id == scored[entry.id][0]]
        known = select(Finding).where(Finding.page_id.in_({entry.page_id for entry, _ in pages}))
        for finding in self._session.scalars(known.where(Finding.profile_id.in_(self._profile_ids))):
            self._findings[finding.page_id][finding.profile_id] = finding
        # Findings first, and the many plain updates after, which then reach the database together.
        flagged = [self._record_findings(entry, version, scored[entry.id][1]) for entry, version in pages]
        for entry, version in pages:
            self._record_scoring(entry, version, scored[entry.id][1])
        failed = []
        for (entry, version), found in zip(pages, flagged, strict=True):
            if found and not entry.flagged:
                entry.flagged = True
                self._scan.flagged += 1
            if version.origin is not Origin.SNIPPET and entry.route is not Route.KEPT:
                entry.failure = None if found else entry.failure or version.unreadable
            if entry.failure and version.origin is not Origin.SNIPPET:
                failed.append((entry, version.status))
            else:
                _close(self._scan, entry)
        give_up(self._store, self._session, self._scan, failed)
        self._record_distances()
        links.follow(self._store, self._session, self._scan, (one for one in pages if one[0].route is not Route.KEPT))

    def _record_findings(self, entry: Entry, version: Version, examined: Examined | None) -> bool:
        """Tells whether this version holds a finding that wants attention."""
        findings = self._findings[entry.page_id]
        live = entry.variant == 0 and version.origin in (Origin.FETCHED, Origin.ERROR)
        if examined is None:
            shown = self._recorder.unchanged(findings.values(), version, live=live)
        elif examined.reading and not examined.unreadable and (findings or examined.findings):
            shown = self._compare(findings, self._sighting(entry, version, examined.reading, live), examined)
        else:
            shown = []
        return any(finding.state in HEEDED and finding.removed_at is None for finding in shown)

    def _compare(self, findings: dict[int, Finding], sighting: Sighting, examined: Examined) -> list[Finding]:
        alarms = {assessment.profile_id: assessment for assessment in examined.findings}
        shown = [one for key, one in findings.items() if key not in alarms and self._recorder.not_found(one, sighting)]
        for profile_id, assessment in alarms.items():
            if profile_id not in findings:
                findings[profile_id] = self._recorder.found(sighting, assessment)
                self._scan.new_findings += findings[profile_id].state in HEEDED
                shown.append(findings[profile_id])
            elif self._recorder.found_again(findings[profile_id], sighting, assessment):
                shown.append(findings[profile_id])
        return shown

    def _sighting(self, entry: Entry, version: Version, reading: Reading, live: bool) -> Sighting:
        query = self._session.scalar(select(Query).where(Query.id == entry.query_id)) if entry.query_id else None
        page = self._session.get_one(Page, entry.page_id)
        return Sighting(page, version, reading, live, entry.source, query)

    def _record_scoring(self, entry: Entry, version: Version, examined: Examined | None) -> None:
        if examined is None:
            self._scan.unchanged += not entry.counted
            return
        reading = examined.reading
        version.scored_with = self._stamp
        version.resembles = bool(examined.findings) or any(one.resembles for one in examined.assessments)
        version.links = list(reading.links) if reading and (entry.depth or reading.links) else None
        unread = version.cut_off or (reading and "; ".join(reading.skipped[:3]))
        version.unreadable = examined.unreadable or (f"read only in part: {unread}" if unread else None)
        if examined.findings or (version.origin in (Origin.FETCHED, Origin.BROUGHT) and not examined.unreadable):
            self._examined[version.page_id] = examined

    def _record_distances(self) -> None:
        stale = delete(Distance).where(Distance.page_id.in_(self._examined))
        # Adding 0 keeps SQLite off the index on profiles, which most rows match.
        self._session.execute(stale.where((Distance.profile_id + 0).in_(self._profile_ids)))
        rows = [
            {"page_id": page_id, "profile_id": one.profile_id, "distance": one.distance}
            | {"term_counts": list(one.term_counts.items())}
            for page_id, examined in self._examined.items()
            for one in examined.assessments
            if one.distance is not None
        ]
        if rows:
            self._session.execute(insert(Distance), rows)


def give_up(store: Store, session: Session, scan: Scan, failed: Sequence[tuple[Entry, int | None]]) -> None:
    """For pages that could not be fetched or read, each with its HTTP status. A snippet is scored in their place."""
    with_snippet = []
    for entry, status in failed:
        if entry.snippet and entry.variant == 0:
            with_snippet.append(entry)
            continue
        if status in GONE and entry.route is not Route.SEARCH:
            entry.failure = None  # a dead link hides nothing
        _close(scan, entry)
    snippets = [
        versions.Seen(entry.page_id, Origin.SNIPPET, (entry.snippet or "").encode(errors="replace"), "", {})
        for entry in with_snippet
    ]
    for entry, version in zip(with_snippet, versions.keep(store, session, snippets), strict=True):
        entry.step, entry.version_id = Step.SCORE, version.id


def _close(scan: Scan, entry: Entry) -> None:
    entry.step = Step.DONE
    if not entry.counted:
        entry.counted = True
        scan.checked += 1
        scan.unreadable += entry.failure is not None
