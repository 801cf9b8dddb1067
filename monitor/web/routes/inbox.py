"""The inbox: findings, filtered and ordered by the URL's parameters."""

from datetime import timedelta
from typing import Annotated
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from fastapi import Query, Response
from pydantic import BaseModel, Field

from crawler.urls import BadUrlError
from monitor.errors import SeepageError
from monitor.findings import inbox, review
from monitor.findings.inbox import SortOrder
from monitor.profiles.documents import list_documents
from monitor.profiles.queries.gaps import gaps
from monitor.scans.history import coverage, subtract_hidden
from monitor.store.tables.findings import ReviewState
from monitor.store.tables.profiles import DocumentKind
from monitor.web.checklist import setup_checklist
from monitor.web.context import Context, signed_in_router
from monitor.web.forms import Day, RowId, Text, start_of
from monitor.web.responses import redirect
from scoring.results import Verdict

router = signed_in_router()
ROWS = 50
DOCUMENTS_OFFERED = 500


class InboxParams(BaseModel):
    """The inbox's query parameters. They are only ids and digests, since URLs end up in histories and logs."""

    state: ReviewState = ReviewState.OPEN
    order: SortOrder = SortOrder.CONFIDENCE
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

    def filter(self, zone: ZoneInfo) -> inbox.FindingFilter:
        return inbox.FindingFilter(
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
def findings(ctx: Context, view: Annotated[InboxParams, Query()]) -> Response:
    store, visible = ctx.store, ctx.visible
    wanted = view.filter(store.settings.timezone)
    counts = inbox.counts(store, visible, wanted)
    offset = (view.page - 1) * ROWS
    if offset and offset >= counts[view.state]:  # the last page has been cleared
        return redirect(ctx.url_with(page=None))
    documents = []
    if view.profile and view.profile in visible:
        documents = list_documents(store, view.profile, DocumentKind.CONFIDENTIAL, limit=DOCUMENTS_OFFERED)
    scan, profiles = ctx.scan_health.finished, ctx.profiles()
    scanned = {row.profile_id for row in coverage(store, visible, scan.id)} if scan else set()
    if scan and not counts[ReviewState.OPEN]:
        subtract_hidden(store, visible, [scan])
    return ctx.render(
        "findings/inbox.html",
        view=view,
        size=ROWS,
        counts=counts,
        rows=inbox.inbox(store, visible, wanted, view.order, offset=offset, limit=ROWS),
        profiles=profiles,
        unscanned=[profile for profile in profiles if profile.id not in scanned],
        gaps=[] if counts[ReviewState.OPEN] else gaps(store, visible),
        documents=documents,
        ignored_sites=review.ignored_sites(store, visible) if view.state is ReviewState.IGNORED else [],
        steps=None if view.filtered or any(counts.values()) else setup_checklist(ctx),
    )


@router.post("/findings/filter")
def filter_findings(ctx: Context, site_name: Text = "") -> Response:
    chosen = {name: value for name, value in ctx.form.items() if name in InboxParams.model_fields and value}
    if site_name.strip():
        try:
            chosen["site"] = inbox.site_digest(ctx.store, site_name.strip())
        except BadUrlError:
            raise SeepageError("Give the site as a host name, such as paste.example.org.") from None
    return redirect(f"/?{urlencode(chosen)}")
