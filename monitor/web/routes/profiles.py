"""The list of profiles, and registering a new one."""

from typing import Annotated

from fastapi import Form, Response

from monitor.findings.inbox import open_by_profile
from monitor.profiles.queries.status import query_statuses
from monitor.profiles.registration import ProfileAdditions, register_new
from monitor.profiles.terms import parse_tripwire
from monitor.progress import Progress
from monitor.store.tables.profiles import QueryMode
from monitor.web.context import Context, signed_in_router
from monitor.web.forms import Files, Flag, Text, lines, typed_terms, uploads
from monitor.web.jobs import RedirectResult
from monitor.web.profile_pages import ingest_notice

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
    query_mode: Annotated[QueryMode, Form()] = QueryMode.DISCREET,
    restricted: Flag = False,
) -> Response:
    additions = ProfileAdditions(
        terms=typed_terms(terms, term_lists),
        tripwires=[parse_tripwire(line) for line in lines(tripwires)],
        uploaded_documents=uploads(documents),
        uploaded_public=uploads(public),
    )
    only_for = ctx.account.id if restricted else None

    def work(progress: Progress) -> RedirectResult:
        profile_id, results = register_new(ctx.store, name, additions, progress, mode=query_mode, only_for=only_for)
        return RedirectResult(ingest_notice(results, "The profile is registered."), f"/profiles/{profile_id}")

    return ctx.run_job("Registering the profile", work)
