"""A home beside a loopback web, with short ways to register, scan and look at the findings."""

from datetime import timedelta
from itertools import product

from sqlalchemy import func, select

from monitor import clock
from monitor.findings import inbox, view
from monitor.outbound.sources import settings_digest
from monitor.profiles import catalogue
from monitor.profiles.queries import approvals
from monitor.profiles.registration import ProfileAdditions, register
from monitor.scans.runner import run_scan
from monitor.store.tables.searching import SearchFeature, SourceProof
from tests.support.scene import MEMO

_TRUSTED = {SearchFeature.PHRASES: 1, SearchFeature.OR: 0, SearchFeature.DATES: 1}


class ScanHarness:
    def __init__(self, store, web, monkeypatch):
        self.store, self.web, self._monkeypatch = store, web, monkeypatch
        self.engine = web.searxng()
        self.site = web.site()
        self.trusts_sources = True
        self.configure(sources=("searxng",), searxng_url=self.engine.url)
        monkeypatch.setenv("SEEPAGE_SOURCES", "searxng")
        monkeypatch.setenv("SEEPAGE_SEARXNG_URL", self.engine.url)

    def configure(self, **settings):
        for name, value in settings.items():
            setattr(self.store.settings, name, value)

    def profile(self, name="merger", documents=None, *, approved=True, **additions):
        profile_id = catalogue.create_profile(self.store, name).id
        self.add(profile_id, {"memo.txt": MEMO} if documents is None else documents, **additions)
        if approved:
            approvals.approve(self.store, profile_id)
        return profile_id

    def add(self, profile_id, documents, **additions):
        uploads = [(name, text.encode()) for name, text in documents.items()]
        register(self.store, profile_id, ProfileAdditions(uploaded_documents=uploads, **additions))

    def scan(self):
        if self.trusts_sources:
            self.trust_sources()
        return run_scan(self.store)

    def trust_sources(self):
        """Records that the sources bring back known pages and know no OR, which spares each scan the proof."""
        with self.store.write() as session:
            for name, (feature, passed) in product(self.store.settings.sources, _TRUSTED.items()):
                proof = {"settings_digest": settings_digest(self.store, name), "measured_at": clock.now()}
                session.merge(SourceProof(source=name, feature=feature, passed=passed, tried=1, **proof))

    def wait(self, **span):
        now, shift = clock.now, timedelta(**span)
        self._monkeypatch.setattr(clock, "now", lambda: now() + shift)

    @property
    def visible(self):
        return {profile.id for profile in catalogue.list_profiles(self.store)}

    def findings(self, **wanted):
        return inbox.inbox(self.store, self.visible, inbox.FindingFilter(**wanted), limit=1000)

    def found(self, **wanted):
        return sorted(row.url for row in self.findings(**wanted))

    def view(self, url):
        [row] = [row for row in self.findings() if row.url == url]
        return view.view(self.store, self.visible, row.id)

    def history(self, url):
        return [event.kind for event in self.view(url).history]

    def act(self, action, url, *arguments):
        action(self.store, self.visible, [self.view(url).row.id], "analyst", *arguments)

    def count(self, table, *conditions):
        with self.store.read() as session:
            return session.scalar(select(func.count()).select_from(table).where(*conditions))
