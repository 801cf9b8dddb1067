"""One profile: how well it is watched, its settings, who may see it, and its deletion."""

from typing import Annotated

from fastapi import Form, Response

from monitor.accounts import access, users
from monitor.errors import SeepageError
from monitor.findings import inbox
from monitor.findings.bundles import confirmed_bundle
from monitor.profiles import catalogue
from monitor.profiles.queries.gaps import is_served_by_names, what_else_watches
from monitor.profiles.queries.status import covered_share
from monitor.profiles.terms import list_terms, list_tripwires
from monitor.searching.coverage import profile_coverage
from monitor.store.tables.profiles import QueryMode, Severity
from monitor.web.context import Context
from monitor.web.forms import Flag, Id, Ids, Text
from monitor.web.profile_pages import profile_heading, profile_router, refresh_and_notify

router = profile_router()


@router.get("")
def overview(ctx: Context, profile_id: Id) -> Response:
    return ctx.render(
        "profiles/overview.html",
        **profile_heading(ctx, profile_id),
        terms=list_terms(ctx.store, profile_id),
        tripwires=list_tripwires(ctx.store, profile_id),
        drill=ctx.jobs.last_shown(ctx.account.id, profile_id, "profiles/drill.html"),
        covered=covered_share(ctx.store, profile_id),
        searched=profile_coverage(ctx.store, profile_id),
        is_served_by_names=is_served_by_names(ctx.store, profile_id),
        what_else_watches=what_else_watches(ctx.store, profile_id),
        counts=inbox.counts(ctx.store, [profile_id]),
    )


@router.get("/settings")
def profile_settings(ctx: Context, profile_id: Id) -> Response:
    return ctx.render(
        "profiles/settings.html",
        **profile_heading(ctx, profile_id),
        severities=list(Severity),
        users=users.list_accounts(ctx.store),
        members=access.members(ctx.store, profile_id),
    )


@router.post("/settings")
def change_profile(
    ctx: Context,
    profile_id: Id,
    severity: Annotated[Severity, Form()],
    query_mode: Annotated[QueryMode, Form()],
    name: Text = "",
    full_coverage: Flag = False,
    follow_up: Flag = False,
) -> Response:
    catalogue.change_profile(
        ctx.store,
        profile_id,
        name=name,
        severity=severity,
        query_mode=query_mode,
        full_coverage=full_coverage,
        follow_up=follow_up,
    )
    return refresh_and_notify(ctx, profile_id, "Saved.")


@router.post("/pause")
def pause_profile(ctx: Context, profile_id: Id) -> Response:
    catalogue.change_profile(ctx.store, profile_id, paused=True)
    return ctx.done("Paused. Scans neither search for this profile nor compare pages with it.")


@router.post("/resume")
def resume_profile(ctx: Context, profile_id: Id) -> Response:
    catalogue.change_profile(ctx.store, profile_id, paused=False)
    return ctx.done("Resumed.")


@router.post("/access")
def change_access(ctx: Context, profile_id: Id, user_ids: Ids, restricted: Flag = False) -> Response:
    named = {*user_ids, ctx.account.id} if restricted else None
    access.restrict(ctx.store, profile_id, named)
    if named is None:
        return ctx.done("Every user can see this profile.", detail="everyone")
    return ctx.done("Only the users you ticked can see this profile.", detail=f"users {sorted(named)}")


@router.get("/delete")
def deletion_warning(ctx: Context, profile_id: Id) -> Response:
    counts = inbox.counts(ctx.store, [profile_id])
    return ctx.render("profiles/delete.html", **profile_heading(ctx, profile_id), counts=counts)


@router.get("/confirmed")
def export_confirmed_findings(ctx: Context, profile_id: Id) -> Response:
    return ctx.download(confirmed_bundle(ctx.store, ctx.visible, profile_id))


@router.post("/delete")
def delete_profile(ctx: Context, profile_id: Id, understood: Flag = False) -> Response:
    if not understood:
        raise SeepageError("Tick the box to confirm that the profile and its findings should go.")
    catalogue.delete_profile(ctx.store, profile_id)
    ctx.jobs.forget(profile_id)
    ctx.request.app.state.tunings.pop(profile_id, None)
    return ctx.done("The profile is deleted, with all that was derived from it.", "/profiles")
