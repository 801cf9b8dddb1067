"""The list of profiles, registering a new one, and importing a sealed one."""

from typing import Annotated

from fastapi import Form, Response

from monitor.errors import SeepageError
from monitor.findings.inbox import open_by_profile
from monitor.profiles.queries.status import query_statuses
from monitor.profiles.registration import ProfileAdditions, register_new
from monitor.profiles.seals import import_seal, replace_seal
from monitor.profiles.terms import parse_tripwire
from monitor.progress import Progress
from monitor.store.tables.profiles import QueryMode
from monitor.web.context import Context, signed_in_router
from monitor.web.forms import Files, Flag, Id, Text, lines, typed_terms, uploads
from monitor.web.jobs import RedirectResult
from monitor.web.profile_pages import ingest_notice, refresh_and_notify

router = signed_in_router("/profiles")


@router.get("")
def list_profiles(ctx: Context) -> Response:
    by_id = query_statuses(ctx.store, ctx.visible)
    rows = [(profile, by_id[profile.id]) for profile in ctx.profiles()]
    return ctx.render("profiles/list.html", rows=rows, open=open_by_profile(ctx.store, ctx.visible))


@router.get("/new")
def new_profile(ctx: Context) -> Response:
    return ctx.render("profiles/new.html")


@router.post("/new")
def register_profile(
    ctx: Context,
    documents: Files,
    public: Files,
    term_lists: Files,
    name: Text = "",
    terms: Text = "",
    tripwires: Text = "",
    organisation: Text = "",
    query_mode: Annotated[QueryMode, Form()] = QueryMode.DISCREET,
    restricted: Flag = False,
) -> Response:
    additions = ProfileAdditions(
        terms=typed_terms(terms, term_lists),
        tripwires=[parse_tripwire(line) for line in lines(tripwires)],
        organisation=lines(organisation),
        uploaded_documents=uploads(documents),
        uploaded_public=uploads(public),
    )
    only_for = ctx.account.id if restricted else None

    def work(progress: Progress) -> RedirectResult:
        profile_id, results = register_new(ctx.store, name, additions, progress, mode=query_mode, only_for=only_for)
        return RedirectResult(ingest_notice(results, "The profile is registered."), f"/profiles/{profile_id}")

    return ctx.run_job("Registering the profile", work)


@router.post("/sealed")
def import_sealed_profile(ctx: Context, sealed: Files, restricted: Flag = False) -> Response:
    profile_id = import_seal(ctx.store, _the_file(sealed), only_for=ctx.account.id if restricted else None)
    return refresh_and_notify(ctx, profile_id, "The sealed profile is imported.", f"/profiles/{profile_id}")


@router.post("/{profile_id}/sealed")
def replace_sealed_profile(ctx: Context, profile_id: Id, sealed: Files) -> Response:
    replace_seal(ctx.store, ctx.require_visible(profile_id), _the_file(sealed))
    return refresh_and_notify(ctx, profile_id, "The sealed file is replaced.")


def _the_file(sealed: Files) -> bytes:
    if len(chosen := uploads(sealed)) != 1:
        raise SeepageError("Choose one sealed file.")
    return chosen[0][1]
