"""What an analyst does with findings, one or many."""

from typing import Annotated

from fastapi import Depends, Form, Response

from monitor.findings import review
from monitor.rendering import plural
from monitor.web.forms import Id, Ids, Text, ticked
from monitor.web.notices import Notice, Undo
from monitor.web.visits import Visit, Visiting, pages

router = pages("/findings")


def _ticked(ids: Ids) -> list[int]:
    return ticked(ids, "findings")


Chosen = Annotated[list[int], Depends(_ticked)]


@router.post("/confirm")
def confirm_findings(visit: Visiting, ids: Chosen) -> Response:
    review.confirm(visit.store, visit.visible, ids, visit.account.name)
    return _reviewed(visit, ids, "Confirmed {}.")


@router.post("/dismiss")
def dismiss_findings(visit: Visiting, ids: Chosen, reason: Text = "", own_reason: Text = "") -> Response:
    reason = ": ".join(filter(None, (reason, own_reason.strip())))
    review.dismiss(visit.store, visit.visible, ids, visit.account.name, reason)
    return _reviewed(visit, ids, "Dismissed {}, for as long as nothing new leaks there.")


@router.post("/ignore")
def ignore_sites(visit: Visiting, ids: Chosen) -> Response:
    review.ignore_sites(visit.store, visit.visible, ids, visit.account.name)
    return _reviewed(visit, ids, "Set aside {}, with all that this profile finds on the same site from now on.")


@router.post("/taken-down")
def mark_taken_down(visit: Visiting, ids: Chosen) -> Response:
    review.mark_taken_down(visit.store, visit.visible, ids, visit.account.name)
    return _reviewed(visit, ids, "Marked {} as taken down.")


@router.post("/reopen")
def reopen_findings(visit: Visiting, ids: Chosen) -> Response:
    review.reopen(visit.store, visit.visible, ids, visit.account.name)
    return _reviewed(visit, ids, "Reopened {}.")


@router.post("/note")
def add_note(visit: Visiting, ids: Chosen, note: Text = "") -> Response:
    review.add_note(visit.store, visit.visible, ids, visit.account.name, note)
    return _reviewed(visit, ids, "Added a note to {}.")


@router.post("/{finding_id}/public")
def declare_passage_public(visit: Visiting, finding_id: Id, passage: Annotated[int, Form()]) -> Response:
    review.declare_public(visit.store, visit.visible, finding_id, visit.account.name, passage)
    return _reviewed(visit, [finding_id], "That passage will raise no more alarms, on any page.")


@router.post("/undo")
def undo_review(visit: Visiting, ids: Chosen) -> Response:
    review.undo(visit.store, visit.visible, ids, visit.account.name)
    return visit.done("Undone.", detail=_listed(ids))


@router.post("/ignored-sites/{site_id}/remove")
def stop_ignoring_site(visit: Visiting, site_id: Id) -> Response:
    review.stop_ignoring(visit.store, visit.visible, site_id, visit.account.name)
    return visit.done("That site is no longer ignored, and its findings are back.")


def _reviewed(visit: Visit, ids: list[int], message: str) -> Response:
    undo = Undo("/findings/undo", [("ids", finding_id) for finding_id in ids])
    return visit.done(Notice(message.format(plural(len(ids), "finding")), undo=undo), detail=_listed(ids))


def _listed(ids: list[int]) -> str:
    return ", ".join(map(str, ids))
