"""The list of profiles, and registering a new one."""

from typing import Annotated

from fastapi import Form, Response

from monitor.findings.inbox import open_by_profile
from monitor.profiles.registration import Additions, register_new
from monitor.profiles.standing import standings
from monitor.profiles.terms import parse_tripwire
from monitor.progress import Progress
from monitor.store.tables.profiles import QueryMode
from monitor.web.forms import Files, Flag, Text, lines, typed_terms, uploads
from monitor.web.jobs import Told
from monitor.web.profile_pages import intake_notice
from monitor.web.visits import Visiting, pages

router = pages("/profiles")


@router.get("")
def list_profiles(visit: Visiting) -> Response:
    by_id = standings(visit.store, visit.visible)
    rows = [(profile, by_id[profile.id]) for profile in visit.profiles()]
    return visit.page("profiles/list.html", rows=rows, open=open_by_profile(visit.store, visit.visible))


@router.get("/new")
def new_profile(visit: Visiting) -> Response:
    return visit.page("profiles/new.html")


@router.post("/new")
def register_profile(
    visit: Visiting,
    documents: Files,
    public: Files,
    term_lists: Files,
    name: Text = "",
    terms: Text = "",
    tripwires: Text = "",
    query_mode: Annotated[QueryMode, Form()] = QueryMode.DISCREET,
    restricted: Flag = False,
) -> Response:
    additions = Additions(
        terms=typed_terms(terms, term_lists),
        tripwires=[parse_tripwire(line) for line in lines(tripwires)],
        uploaded_documents=uploads(documents),
        uploaded_public=uploads(public),
    )
    only_for = visit.account.id if restricted else None

    def work(progress: Progress) -> Told:
        profile_id, intakes = register_new(visit.store, name, additions, progress, mode=query_mode, only_for=only_for)
        return Told(intake_notice(intakes, "The profile is registered."), f"/profiles/{profile_id}")

    return visit.run("Registering the profile", work)
