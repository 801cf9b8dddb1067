"""One finding, with its evidence."""

from typing import Literal

from fastapi import Response

from monitor.bundles import bundle
from monitor.findings import inbox, review
from monitor.findings.view import page_text, view
from monitor.store.tables.findings import State
from monitor.web.drawings import matched_graphs
from monitor.web.forms import Id
from monitor.web.marks import mark_passages
from monitor.web.notices import Notice
from monitor.web.responses import redirect
from monitor.web.visits import Visiting, pages

router = pages("/findings/{finding_id}")
MOST_STEPS = 2000
MOST_TEXT = 1_000_000  # characters of a stored page; a browser crawls with more


@router.get("")
def finding(visit: Visiting, finding_id: Id, whole: bool = False) -> Response:
    found = view(visit.store, visit.visible, finding_id)
    return visit.page(
        "findings/finding.html",
        finding=found,
        row=found.row,
        passages=mark_passages(found.excerpts, found.assessment, whole=whole),
        drawings=matched_graphs(found.assessment.opinions),
        can_undo=any(event.kind in review.UNDOABLE and not event.undone for event in found.history),
    )


@router.get("/versions/{version_id}")
def stored_page(visit: Visiting, finding_id: Id, version_id: Id) -> Response:
    """As plain text, never as the markup that it was."""
    version, text = page_text(visit.store, visit.visible, finding_id, version_id)
    return visit.page("findings/stored.html", finding_id=finding_id, version=version, text=text, most=MOST_TEXT)


@router.get("/step")
def step(visit: Visiting, finding_id: Id, to: Literal["next", "previous"] = "next") -> Response:
    """Through the findings to review. From one that is not among the first of them, the next is the first."""
    to_review = inbox.Filter([State.OPEN])
    with visit.store.read() as session:
        ids = inbox.matching_ids(session, visit.visible, to_review, inbox.Order.CONFIDENCE, limit=MOST_STEPS)
    place = ids.index(finding_id) + (1 if to == "next" else -1) if finding_id in ids else 0
    if 0 <= place < len(ids):
        return redirect(f"/findings/{ids[place]}")
    return visit.tell(Notice("That was the last finding to step through."), "/") if to == "next" else redirect("/")


@router.get("/bundle")
def download_bundle(visit: Visiting, finding_id: Id, ours: bool = False) -> Response:
    made = bundle(visit.store, visit.visible, finding_id, include_documents=ours)
    return visit.give(made, "with our documents" if ours else "")
