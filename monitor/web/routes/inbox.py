"""The inbox: findings, filtered and ordered by the URL's parameters."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import Query, Response

from crawler.urls import BadUrlError
from monitor.errors import SeepageError
from monitor.findings import inbox, review
from monitor.profiles.documents import list_documents
from monitor.profiles.queries.gaps import gaps
from monitor.scans.history import coverage, subtract_hidden
from monitor.store.tables.findings import ReviewState
from monitor.store.tables.profiles import Document, DocumentKind
from monitor.web.checklist import setup_checklist
from monitor.web.context import Context, PageContext, signed_in_router
from monitor.web.forms import Text
from monitor.web.inbox_params import InboxParams
from monitor.web.responses import redirect

router = signed_in_router()
ROWS = 50
DOCUMENTS_OFFERED = 500


@router.get("/")
def findings(ctx: Context, view: Annotated[InboxParams, Query()]) -> Response:
    store, visible = ctx.store, ctx.visible
    wanted = view.filter(store.settings.timezone)
    counts = inbox.counts(store, visible, wanted)
    offset = (view.page - 1) * ROWS
    if offset and offset >= counts[view.state]:  # the last page has been cleared
        return redirect(ctx.url_with(page=None))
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
        documents=_documents_offered(ctx, view),
        ignored_sites=review.ignored_sites(store, visible) if view.state is ReviewState.IGNORED else [],
        steps=None if view.filtered or any(counts.values()) else setup_checklist(ctx),
    )


@router.post("/findings/filter")
def filter_findings(ctx: Context, site_name: Text = "", shown_profile: Text = "") -> Response:
    chosen = {name: value for name, value in ctx.form.items() if name in InboxParams.model_fields and value}
    if chosen.get("profile", "") != shown_profile:  # these belong to the profile that was shown
        chosen = {name: value for name, value in chosen.items() if name not in ("document", "leak")}
    if site_name.strip():
        try:
            chosen["site"] = inbox.site_digest(ctx.store, site_name.strip())
        except BadUrlError:
            raise SeepageError("Give the site as a host name, such as paste.example.org.") from None
    return redirect(f"/?{urlencode(chosen)}")


def _documents_offered(ctx: PageContext, view: InboxParams) -> list[Document]:
    """Returns the chosen profile's first documents and, wherever it stands, the one that the list is filtered by."""
    offered = []
    if view.profile and view.profile in ctx.visible:
        offered = list_documents(ctx.store, view.profile, DocumentKind.CONFIDENTIAL, limit=DOCUMENTS_OFFERED)
    if view.document and all(document.id != view.document for document in offered):
        with ctx.store.read() as session:
            chosen = session.get(Document, view.document)
        offered += [chosen] if chosen and chosen.profile_id in ctx.visible else []
    return offered
