"""The inbox: findings, filtered and ordered by the page's address."""

from datetime import timedelta
from typing import Annotated
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from fastapi import Query, Response
from pydantic import BaseModel, Field

from crawler.urls import BadUrlError
from monitor.errors import SeepageError
from monitor.findings import inbox, review
from monitor.findings.inbox import Order
from monitor.profiles.documents import list_documents
from monitor.profiles.gaps import gaps
from monitor.scans.history import coverage, narrow
from monitor.store.tables.findings import State
from monitor.store.tables.profiles import Kind
from monitor.web.first_steps import first_steps
from monitor.web.forms import Day, RowId, Text, start_of
from monitor.web.responses import redirect
from monitor.web.visits import Visiting, pages
from scoring.evidence import Verdict

router = pages()
ROWS = 50
DOCUMENTS_OFFERED = 500


class View(BaseModel):
    """Only ids and digests, since an address ends up in histories and in a proxy's log."""

    state: State = State.OPEN
    order: Order = Order.CONFIDENCE
    page: int = Field(1, ge=1, le=10**6)
    profile: RowId | None = None
    document: RowId | None = None
    site: str | None = Field(None, pattern="^[0-9a-f]{32}$")
    leak: RowId | None = None
    verdict: Verdict | None = None
    since: Day | None = None
    until: Day | None = None

    @property
    def filtered(self) -> bool:
        return any((self.profile, self.document, self.site, self.leak, self.verdict, self.since, self.until))

    def filter(self, zone: ZoneInfo) -> inbox.Filter:
        return inbox.Filter(
            states=[self.state],
            verdicts=[self.verdict] if self.verdict else [],
            profile_id=self.profile,
            document_id=self.document,
            site_digest=self.site,
            leak_id=self.leak,
            since=start_of(self.since, zone) if self.since else None,
            until=start_of(self.until + timedelta(days=1), zone) if self.until else None,
        )


@router.get("/")
def findings(visit: Visiting, view: Annotated[View, Query()]) -> Response:
    store, visible = visit.store, visit.visible
    wanted = view.filter(store.settings.timezone)
    counts = inbox.counts(store, visible, wanted)
    offset = (view.page - 1) * ROWS
    if offset and offset >= counts[view.state]:  # the last page has been cleared
        return redirect(visit.address(page=None))
    documents = []
    if view.profile and view.profile in visible:
        documents = list_documents(store, view.profile, Kind.CONFIDENTIAL, limit=DOCUMENTS_OFFERED)
    scan, profiles = visit.pulse.finished, visit.profiles()
    scanned = {row.profile_id for row in coverage(store, visible, scan.id)} if scan else set()
    if scan and not counts[State.OPEN]:
        narrow(store, visible, [scan])
    return visit.page(
        "findings/inbox.html",
        view=view,
        size=ROWS,
        counts=counts,
        rows=inbox.inbox(store, visible, wanted, view.order, offset=offset, limit=ROWS),
        profiles=profiles,
        unscanned=[profile for profile in profiles if profile.id not in scanned],
        gaps=[] if counts[State.OPEN] else gaps(store, visible),
        documents=documents,
        ignored_sites=review.ignored_sites(store, visible) if view.state is State.IGNORED else [],
        steps=None if view.filtered or any(counts.values()) else first_steps(visit),
    )


@router.post("/findings/filter")
def filter_findings(visit: Visiting, site_name: Text = "") -> Response:
    chosen = {name: value for name, value in visit.form.items() if name in View.model_fields and value}
    if site_name.strip():
        try:
            chosen["site"] = inbox.site_digest(visit.store, site_name.strip())
        except BadUrlError:
            raise SeepageError("Give the site as a host name, such as paste.example.org.") from None
    return redirect(f"/?{urlencode(chosen)}")
