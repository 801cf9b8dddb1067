"""A profile's terms and tripwires."""

from fastapi import Response

from monitor.errors import SeepageError
from monitor.output.formatting import plural
from monitor.profiles import terms
from monitor.profiles.term_input import TermInput, format_weight, parse_aliases, parse_weight
from monitor.store.tables.profiles import Term
from monitor.web.context import Context, PageContext
from monitor.web.forms import Files, Id, Ids, PageNumber, Text, typed_terms
from monitor.web.profile_pages import profile_heading, profile_router, refresh_and_notify
from monitor.web.responses import Notice

router = profile_router()
ROWS = 100


@router.get("/terms")
def list_terms(ctx: Context, profile_id: Id, page: PageNumber = 1) -> Response:
    every = terms.list_terms(ctx.store, profile_id)
    return ctx.render(
        "profiles/terms.html",
        **profile_heading(ctx, profile_id),
        terms=every[(page - 1) * ROWS : page * ROWS],
        format_weight=format_weight,
        paging=(page, ROWS, len(every)),
        tripwires=terms.list_tripwires(ctx.store, profile_id),
    )


@router.post("/terms")
def change_terms(ctx: Context, profile_id: Id, shown: Ids, never_send: Ids, remove: Ids) -> Response:
    stored = [term for term in terms.list_terms(ctx.store, profile_id) if term.id in shown]
    edits = [_edit(ctx, term, term.id in never_send) for term in stored if term.id not in remove]
    changed = terms.set_terms(ctx.store, profile_id, list(filter(None, edits))).changed
    if removed := [term.words for term in stored if term.id in remove]:
        terms.remove_terms(ctx.store, profile_id, removed)
    if not (changed or removed):
        return ctx.redirect_with(Notice("You changed nothing, so there was nothing to save.", "warning"))
    return refresh_and_notify(
        ctx, profile_id, f"The terms are saved. {_counted(Changed=changed, Removed=len(removed))}"
    )


@router.post("/terms/add")
def add_terms(ctx: Context, profile_id: Id, term_lists: Files, written: Text = "") -> Response:
    if not (typed := typed_terms(written, term_lists)):
        raise SeepageError("Type a term, or choose a file of them.")
    made = terms.set_terms(ctx.store, profile_id, typed)
    message = _counted(Added=made.added, Changed=made.changed) or "The profile had all of that already."
    return refresh_and_notify(ctx, profile_id, message)


@router.post("/tripwires")
def add_tripwire(ctx: Context, profile_id: Id, written: Text = "") -> Response:
    tripwire = terms.parse_tripwire(written)
    if not terms.add_tripwires(ctx.store, profile_id, [tripwire]):
        raise SeepageError("The profile has that tripwire already.")
    phrases = " and ".join(f"“{phrase}”" for phrase in tripwire.phrases)
    meaning = f"{phrases} within {plural(tripwire.within, 'word')}" if tripwire.phrases[1:] else f"the phrase {phrases}"
    return refresh_and_notify(ctx, profile_id, f"The tripwire is set, for {meaning}. No query will hold its words.")


@router.post("/tripwires/{tripwire_id}/remove")
def remove_tripwire(ctx: Context, profile_id: Id, tripwire_id: Id) -> Response:
    terms.remove_tripwire(ctx.store, profile_id, tripwire_id)
    return refresh_and_notify(ctx, profile_id, "The tripwire is removed.")


def _counted(**counts: int) -> str:
    return " ".join(f"{verb} {plural(count, 'term')}." for verb, count in counts.items() if count)


def _edit(ctx: PageContext, term: Term, never_send: bool) -> TermInput | None:
    """Returns only what the user changed in a term, or None. An edited term no longer follows the documents."""
    weight, aliases = (str(ctx.form.get(f"{part}-{term.id}", "")).strip() for part in ("weight", "aliases"))
    if not weight:
        raise SeepageError(f"“{term.words}” needs a weight. To take the term out, tick Remove.")
    edit = TermInput(
        term.words,
        None if weight == format_weight(term.weight) else parse_weight(weight),
        None if aliases == " | ".join(term.aliases) else parse_aliases(aliases),
        None if never_send == term.never_send else never_send,
    )
    return None if edit == TermInput(term.words) else edit
