"""A profile's queries: which words would go to whom, striking them out, and approval."""

from typing import Annotated, Literal

from fastapi import Form, Query, Response

from monitor.errors import SeepageError
from monitor.output.formatting import plural
from monitor.profiles import organisation
from monitor.profiles.queries import approvals, editing
from monitor.profiles.queries.gaps import unsendable_terms
from monitor.profiles.queries.proposals import is_outdated
from monitor.web.context import Context, PageContext
from monitor.web.forms import Id, Ids, OptionalId, PageNumber, RowId, Text, Texts, ticked
from monitor.web.profile_pages import profile_heading, profile_router, refresh_and_notify
from monitor.web.responses import Notice
from scoring.queries.wordlist import LANGUAGES

router = profile_router("/queries")
ROWS = 50
MOST_FOUND = 500
WORDS_AT_FIRST = 60


@router.get("")
def list_queries(
    ctx: Context,
    profile_id: Id,
    show: Literal["waiting", "all"] = "waiting",
    page: PageNumber = 1,
    edit: OptionalId = None,
    every_word: Annotated[bool, Query()] = False,
) -> Response:
    if is_outdated(ctx.store, profile_id):  # after an upgrade, or a registration that was cut short
        return refresh_and_notify(ctx, profile_id, "The queries are up to date.", f"/profiles/{profile_id}/queries")
    return _page(ctx, profile_id, waiting=show == "waiting", page=page, edit=edit, every_word=every_word)


@router.post("")
def search_queries(ctx: Context, profile_id: Id, word: Text = "") -> Response:
    """Lists the queries that hold a word. It is a POST, to keep the word out of the URL."""
    return _page(ctx, profile_id, waiting=False, word=word.strip())


@router.post("/approve")
def approve_all_queries(ctx: Context, profile_id: Id, sources: Texts, up_to: Annotated[RowId, Form()]) -> Response:
    return _approved(ctx, approvals.approve(ctx.store, profile_id, _some(sources), up_to=up_to))


@router.post("/approve-rule")
def approve_rule(ctx: Context, profile_id: Id, sources: Texts) -> Response:
    return _approved(ctx, approvals.approve(ctx.store, profile_id, _some(sources), up_to=0))


@router.get("/word-list")
def show_word_list(ctx: Context, profile_id: Id, language: str = "en") -> Response:
    listed = {"words": editing.neutral_words(language), "language": language, "languages": LANGUAGES}
    return ctx.render("profiles/word_list.html", **profile_heading(ctx, profile_id), **listed)


@router.post("/names")
def add_organisation_name(ctx: Context, profile_id: Id, name: Text = "") -> Response:
    if not (added := organisation.add_names(ctx.store, profile_id, [name])):
        raise SeepageError("The profile has that name already.")
    if added[0] in organisation.unsendable_names(ctx.store, profile_id):
        return ctx.done(Notice(f"Added “{added[0]}”, but it holds a word that is never sent.", "warning"))
    return ctx.done(f"Added “{added[0]}”. It is searched for once you approve it.")


@router.post("/names/remove")
def remove_organisation_name(ctx: Context, profile_id: Id, name: Text = "") -> Response:
    organisation.remove_name(ctx.store, profile_id, name)
    return ctx.done(f"“{name}” is no longer searched for.")


@router.post("/approve-ticked")
def approve_queries(ctx: Context, profile_id: Id, sources: Texts, ids: Ids) -> Response:
    return _approved(ctx, approvals.approve(ctx.store, profile_id, _some(sources), query_ids=ticked(ids, "queries")))


@router.post("/revoke")
def revoke_all_approvals(ctx: Context, profile_id: Id, sources: Texts) -> Response:
    approvals.revoke(ctx.store, profile_id, _some(sources))
    return ctx.done(f"No query of this profile will go to {', '.join(sources)} until it is approved again.")


@router.post("/revoke-ticked")
def revoke_approvals(ctx: Context, profile_id: Id, ids: Ids) -> Response:
    approvals.revoke(ctx.store, profile_id, query_ids=ticked(ids, "queries"))
    return ctx.done(f"{plural(len(ids), 'query', 'queries')} will wait for approval again.")


@router.post("/remove")
def remove_queries(ctx: Context, profile_id: Id, ids: Ids) -> Response:
    editing.remove_queries(ctx.store, profile_id, ticked(ids, "queries"))
    return ctx.done(f"Removed {plural(len(ids), 'query', 'queries')}.")


@router.post("/strike")
def strike_word(ctx: Context, profile_id: Id, word: Text = "") -> Response:
    withdrawn = plural(editing.strike_words(ctx.store, profile_id, [word]), "query", "queries")
    message = f"“{word}” will never be sent. Withdrew {withdrawn}, and proposed others if any fit."
    return refresh_and_notify(ctx, profile_id, message)


@router.post("/restore")
def restore_word(ctx: Context, profile_id: Id, word: Text = "") -> Response:
    editing.restore_word(ctx.store, profile_id, word)
    return refresh_and_notify(
        ctx, profile_id, f"Queries may hold “{word}” again, and those that it ruled out are back."
    )


@router.post("/add")
def add_query(ctx: Context, profile_id: Id, text: Text = "") -> Response:
    waits = editing.is_awaited(ctx.store, editing.add_query(ctx.store, profile_id, text))
    return ctx.done("Added. It waits for approval like any other." if waits else "Added. The rule covers it.")


@router.post("/{query_id}/edit")
def edit_query(ctx: Context, profile_id: Id, query_id: Id, text: Text = "") -> Response:
    waits = editing.is_awaited(ctx.store, editing.edit_query(ctx.store, profile_id, query_id, text))
    return ctx.done("The new wording waits for approval." if waits else "The rule covers the new wording.")


def _page(
    ctx: PageContext,
    profile_id: int,
    *,
    waiting: bool,
    page: int = 1,
    word: str = "",
    edit: int | None = None,
    every_word: bool = False,
) -> Response:
    store, heading = ctx.store, profile_heading(ctx, profile_id)
    pending = heading["query_status"].waiting > 0
    waiting, size = waiting and pending, MOST_FOUND if word else ROWS
    disclosed = editing.disclosed(store, profile_id)
    listed = editing.list_queries(store, profile_id, waiting=waiting, word=word, offset=(page - 1) * size, limit=size)
    total = len(listed) if word else heading["query_status"].waiting if waiting else heading["query_status"].queries
    return ctx.render(
        "profiles/queries.html",
        **heading,
        disclosed=disclosed,
        pending=editing.disclosed(store, profile_id, waiting=True, beyond_rule=True),
        names=organisation.list_names(store, profile_id),
        unsendable_names=organisation.unsendable_names(store, profile_id),
        shown=None if every_word else WORDS_AT_FIRST,
        struck=editing.list_struck_words(store, profile_id),
        unsendable=unsendable_terms(store, profile_id),
        queries=listed,
        paging=(page, size, total),
        waiting=waiting,
        word=word,
        edit=edit,
    )


def _some(sources: list[str]) -> list[str]:
    if not sources:
        raise SeepageError("Tick at least one source.")
    return sources


def _approved(ctx: PageContext, gained: dict[str, int]) -> Response:
    shares = ", ".join(f"{plural(count, 'query', 'queries')} for {source}" for source, count in gained.items())
    return ctx.done(f"Approved {shares}. The next scan will start sending them.", detail=shares)
