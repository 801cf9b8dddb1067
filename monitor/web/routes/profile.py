"""One profile: how well it is watched, its settings, who may see it, and its deletion."""

from typing import Annotated

from fastapi import Form, Response

from monitor.accounts import access, users
from monitor.bundles import confirmed_bundle
from monitor.errors import SeepageError
from monitor.findings import inbox
from monitor.profiles import catalogue
from monitor.profiles.standing import covered_share
from monitor.profiles.terms import list_terms, list_tripwires
from monitor.store.tables.profiles import QueryMode, Severity
from monitor.web.forms import Flag, Id, Ids, Text
from monitor.web.profile_pages import about, changed, profile_pages
from monitor.web.visits import Visiting

router = profile_pages()


@router.get("")
def overview(visit: Visiting, profile_id: Id) -> Response:
    return visit.page(
        "profiles/overview.html",
        **about(visit, profile_id),
        terms=list_terms(visit.store, profile_id),
        tripwires=list_tripwires(visit.store, profile_id),
        drill=visit.jobs.last_shown(visit.account.id, profile_id, "profiles/drill.html"),
        covered=covered_share(visit.store, profile_id),
        counts=inbox.counts(visit.store, [profile_id]),
    )


@router.get("/settings")
def profile_settings(visit: Visiting, profile_id: Id) -> Response:
    return visit.page(
        "profiles/settings.html",
        **about(visit, profile_id),
        severities=list(Severity),
        users=users.everyone(visit.store),
        members=access.members(visit.store, profile_id),
    )


@router.post("/settings")
def change_profile(
    visit: Visiting,
    profile_id: Id,
    severity: Annotated[Severity, Form()],
    query_mode: Annotated[QueryMode, Form()],
    name: Text = "",
    full_coverage: Flag = False,
    follow_up: Flag = False,
) -> Response:
    catalogue.change_profile(
        visit.store,
        profile_id,
        name=name,
        severity=severity,
        query_mode=query_mode,
        full_coverage=full_coverage,
        follow_up=follow_up,
    )
    return changed(visit, profile_id, "Saved.")


@router.post("/pause")
def pause_profile(visit: Visiting, profile_id: Id) -> Response:
    catalogue.change_profile(visit.store, profile_id, paused=True)
    return visit.done("Paused. Scans neither search for this profile nor compare pages with it.")


@router.post("/resume")
def resume_profile(visit: Visiting, profile_id: Id) -> Response:
    catalogue.change_profile(visit.store, profile_id, paused=False)
    return visit.done("Resumed.")


@router.post("/access")
def change_access(visit: Visiting, profile_id: Id, user_ids: Ids, restricted: Flag = False) -> Response:
    named = {*user_ids, visit.account.id} if restricted else None
    access.restrict(visit.store, profile_id, named)
    if named is None:
        return visit.done("Every user can see this profile.", detail="everyone")
    return visit.done("Only the users you ticked can see this profile.", detail=f"users {sorted(named)}")


@router.get("/delete")
def deletion_warning(visit: Visiting, profile_id: Id) -> Response:
    return visit.page(
        "profiles/delete.html", **about(visit, profile_id), counts=inbox.counts(visit.store, [profile_id])
    )


@router.get("/confirmed")
def export_confirmed_findings(visit: Visiting, profile_id: Id) -> Response:
    return visit.give(confirmed_bundle(visit.store, visit.visible, profile_id))


@router.post("/delete")
def delete_profile(visit: Visiting, profile_id: Id, understood: Flag = False) -> Response:
    if not understood:
        raise SeepageError("Tick the box to confirm that the profile and its findings should go.")
    catalogue.delete_profile(visit.store, profile_id)
    visit.jobs.forget(profile_id)
    visit.request.app.state.tunings.pop(profile_id, None)
    return visit.done("The profile is deleted, with all that was derived from it.", "/profiles")
