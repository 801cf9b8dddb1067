"""A profile's terms and tripwires."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from monitor.errors import NotFoundError, SeepageError
from monitor.profiles.catalogue import bump_revision, folded_digest, has_seal, tidy
from monitor.profiles.queries.proposals import sync_term_queries
from monitor.profiles.term_input import TermInput
from monitor.store.database import Store
from monitor.store.tables.profiles import Term, Tripwire
from scoring import inputs as described

MAX_TERMS = 10_000
MAX_WITHIN = 1000
DEFAULT_WITHIN = 20

_WITHIN = re.compile(r"~\s*(\d+)\s*(?:words?\s*)?$", re.IGNORECASE)
_PLUS = re.compile(r"""\s\+\s|(?<=[\w"'”’])\s?\+\s?(?=[\w"'“‘])""")  # between two phrases, unlike those of C++


@dataclass(frozen=True)
class TermChanges:
    added: int
    changed: int


def list_terms(store: Store, profile_id: int) -> list[Term]:
    """Returns a profile's terms, the heaviest first."""
    chosen = select(Term).filter_by(profile_id=profile_id, removed=False).order_by(Term.weight.desc(), Term.id)
    with store.read() as session:
        return list(session.scalars(chosen))


def set_terms(store: Store, profile_id: int, terms: Sequence[TermInput]) -> TermChanges:
    """Adds new terms and updates existing ones. A proposed term that is set here is kept from then on."""
    with store.write() as session:
        if terms and has_seal(session, profile_id):
            raise SeepageError("A sealed profile's terms are in its file. Its owner can seal it again with others.")
        stored = _by_digest(session, profile_id)
        before = {digest: _values(term) for digest, term in stored.items() if not term.removed}
        for typed in terms:
            digest = folded_digest(store, typed.words)
            if digest not in stored:
                stored[digest] = Term(profile_id=profile_id, words=tidy(typed.words), digest=digest, weight=1.0)
            _edit(stored[digest], typed)
        if len(stored) > MAX_TERMS:
            raise SeepageError(f"A profile can have {MAX_TERMS:,} terms. Register a longer list as a document.")
        if any(term not in session or session.is_modified(term) for term in stored.values()):
            bump_revision(session, profile_id)
            session.add_all(stored.values())
            sync_term_queries(store, session, profile_id)
        added = sum(not term.removed for term in stored.values()) - len(before)
        return TermChanges(added, sum(_values(stored[digest]) != values for digest, values in before.items()))


def remove_terms(store: Store, profile_id: int, terms: Collection[str]) -> None:
    """Removes terms, and keeps them from being proposed again."""
    if not terms:
        return
    with store.write() as session:
        bump_revision(session, profile_id)
        stored = _by_digest(session, profile_id)
        for words in terms:
            if (term := stored.get(folded_digest(store, words))) is None or term.removed:
                raise NotFoundError(f"The profile has no term {words!r}.")
            term.removed = term.edited = True
        sync_term_queries(store, session, profile_id)


def wants_proposals(session: Session, profile_id: int) -> bool:
    """Whether to propose terms. They would dilute a typed list, but typing more does not end those in use."""
    proposed = list(session.scalars(select(Term.proposed).filter_by(profile_id=profile_id, removed=False)))
    return (any(proposed) or len(proposed) < 2) and not has_seal(session, profile_id)


def keep_proposals(store: Store, session: Session, profile_id: int, proposals: Sequence[described.Term]) -> None:
    """Replaces the proposed terms that nobody has edited."""
    stored = _by_digest(session, profile_id)
    offered = {folded_digest(store, proposal.words): proposal for proposal in proposals}
    for digest, term in stored.items():
        if not term.edited and digest not in offered:
            session.delete(term)
    for digest, proposal in offered.items():
        term = stored.get(digest) or Term(profile_id=profile_id, words=proposal.words, digest=digest, proposed=True)
        if not term.edited:
            term.weight = proposal.weight
            session.add(term)


def list_tripwires(store: Store, profile_id: int) -> list[Tripwire]:
    with store.read() as session:
        return list(session.scalars(select(Tripwire).filter_by(profile_id=profile_id).order_by(Tripwire.id)))


def parse_tripwire(written: str) -> described.Tripwire:
    """Parses `PHRASE`, or `PHRASE + PHRASE` for phrases near each other, with a final `~N` for within N words."""
    if "|" in written:
        raise SeepageError(
            "A tripwire has no aliases. Set one for each wording, or join phrases with + to need them all."
        )
    within = _WITHIN.search(written := tidy(written))
    phrases = _PLUS.split(written[: within.start()] if within else written)
    if within and len(phrases) == 1:
        raise SeepageError(f"{within[0]} is the distance between phrases, and this tripwire has one. Join two with +.")
    return _checked(described.Tripwire(tuple(phrases), int(within[1][:10]) if within else DEFAULT_WITHIN))


def add_tripwires(store: Store, profile_id: int, tripwires: Sequence[described.Tripwire]) -> int:
    """Adds tripwires, and withdraws the queries that hold their words. Returns how many are new."""
    with store.write() as session:
        rows = session.scalars(select(Tripwire).filter_by(profile_id=profile_id))
        stored = {described.Tripwire(tuple(row.phrases), row.within) for row in rows}
        if new := [tripwire for tripwire in dict.fromkeys(map(_checked, tripwires)) if tripwire not in stored]:
            bump_revision(session, profile_id)
            session.add_all(Tripwire(profile_id=profile_id, phrases=each.phrases, within=each.within) for each in new)
            sync_term_queries(store, session, profile_id)
        return len(new)


def remove_tripwire(store: Store, profile_id: int, tripwire_id: int) -> None:
    with store.write() as session:
        bump_revision(session, profile_id)
        if not session.scalar(delete(Tripwire).filter_by(profile_id=profile_id, id=tripwire_id).returning(Tripwire.id)):
            raise NotFoundError(f"The profile has no tripwire {tripwire_id}.")
        sync_term_queries(store, session, profile_id)


def _by_digest(session: Session, profile_id: int) -> dict[str, Term]:
    return {term.digest: term for term in session.scalars(select(Term).filter_by(profile_id=profile_id))}


def _values(term: Term) -> tuple[float, list[str], bool]:
    return term.weight, list(term.aliases), term.never_send


def _edit(term: Term, typed: TermInput) -> None:
    if term.removed:  # it starts afresh, but a word that was never to be sent stays so
        term.words, term.weight, term.aliases, term.proposed = tidy(typed.words), 1.0, [], False
    term.edited, term.removed = True, False
    if typed.weight is not None:
        term.weight = typed.weight
    if typed.aliases is not None:
        term.aliases = [tidy(alias) for alias in typed.aliases]
    if typed.never_send is not None:
        term.never_send = typed.never_send


def _checked(tripwire: described.Tripwire) -> described.Tripwire:
    if not tripwire.phrases or not all(any(map(str.isalnum, phrase)) for phrase in tripwire.phrases):
        raise SeepageError("Each phrase of a tripwire needs a word in it.")
    if not 1 <= tripwire.within <= MAX_WITHIN:
        raise SeepageError(f"A tripwire's phrases can be asked to stand within 1 to {MAX_WITHIN:,} words.")
    return described.Tripwire(tuple(map(tidy, tripwire.phrases)), tripwire.within)
