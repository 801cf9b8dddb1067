"""A person's edits of the context graph. All inflections of a term are one term, and so have one edit."""

import math

from monitor.errors import SeepageError
from monitor.profiles.catalogue import bump_revision, get_profile, tidy
from monitor.profiles.fits import load_fitted
from monitor.progress import Progress, no_progress
from monitor.store.database import Store
from scoring.context.corpus import LONGEST_TERM
from scoring.context.models import term_hash


def edit_graph(store: Store, profile_id: int, term: str, score: float | None, progress: Progress = no_progress) -> str:
    """Gives a term a score that survives refitting; 0 strikes it out, and None undoes its edit. Says what it did.

    Raises SeepageError for an edit that would change nothing.
    """
    words = tidy(term).lower()
    if score is not None and not 0 <= score < math.inf:
        raise SeepageError("A term's score must be a number, 0 or more.")
    if (hashed := term_hash(words)) is None:
        raise SeepageError(f"A term of the graph is 1 to {LONGEST_TERM} words, not counting words such as “the”.")
    fitted = load_fitted(store, profile_id, progress)
    if fitted.sealed:
        raise SeepageError("A sealed profile's graph cannot be edited.")
    edits = [
        edit for spelling, edit in get_profile(store, profile_id).graph_edits.items() if term_hash(spelling) == hashed
    ]
    edited = edits[-1] if edits else None
    if score is None and edited is None:
        raise SeepageError(f"Nothing was changed: “{words}” has no edit to undo.")
    present = fitted.context.key_score(hashed) if edited is None else edited
    if (
        score is not None
        and present is not None
        and round(present, 2) == round(score, 2)
        and bool(present) == bool(score)
    ):
        raise SeepageError(f"Nothing was changed: “{words}” {'has that score' if score else 'is struck out'} already.")
    if score == 0 and edited is None and not fitted.context.heeds(hashed):
        raise SeepageError(f"Nothing was changed: “{words}” is not in the graph.")
    store_edit(store, profile_id, words, score)
    context = load_fitted(store, profile_id, progress).context
    if score and context.key_score(hashed) is None:  # only fitting can tell
        store_edit(store, profile_id, words, edited)
        load_fitted(store, profile_id, progress)
        raise SeepageError(f"Nothing was changed: the documents do not hold “{words}”, so it cannot be a key term.")
    if score is None:
        return f"The edit of “{words}” is undone."
    return f"“{words}” now scores {score:g}." if score else f"“{words}” is struck out."


def store_edit(store: Store, profile_id: int, words: str, score: float | None) -> None:
    with store.write() as session:
        profile, hashed = bump_revision(session, profile_id), term_hash(words)
        others = {spelling: edit for spelling, edit in profile.graph_edits.items() if term_hash(spelling) != hashed}
        profile.graph_edits = others if score is None else others | {words: score}
