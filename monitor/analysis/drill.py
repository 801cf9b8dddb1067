"""Drills a stored profile: plants leaks of its documents in a local index, and measures how many would be found."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse

from sqlalchemy import select
from sqlalchemy.orm import Session

from monitor.errors import NotFoundError, SeepageError
from monitor.profiles.catalogue import profile_row
from monitor.profiles.fits import load_scorer
from monitor.profiles.loading import load_texts, load_without_texts
from monitor.profiles.organisation import organisation_names
from monitor.profiles.queries.proposals import forbidden_in, propose_queries, struck_words
from monitor.profiles.queries.status import QueryStatus, query_status
from monitor.progress import Progress, no_progress
from monitor.searching.forecast import PassForecast
from monitor.store.database import Store
from monitor.store.tables import profiles as tables
from monitor.store.tables.queries import Query
from scoring.drill.planted_leaks import LeakKind
from scoring.drill.trial import DocumentDrill, drill_document
from scoring.inputs import Profile
from scoring.queries.proposals import ProposedQuery, QueryMode, propose
from scoring.text.public import PublicTextIndex

SAMPLE = 50  # documents
PLACES = 150  # for excerpts, shared among them
MIN_PLACES, MAX_PLACES = 3, 20  # in one document
QueriesByMode = dict[QueryMode, list[ProposedQuery]]
MODES = (QueryMode.DISCREET, QueryMode.THOROUGH)


@dataclass(frozen=True)
class QueryModeForecast:
    """What one query mode would do for the whole profile."""

    mode: QueryMode
    in_use: bool  # then these are the stored queries, edits included; otherwise those that would be proposed
    queries: int
    days: int | None  # for one pass, beside the other profiles' queries; None without a source or a budget
    coverage: float
    found: dict[LeakKind, float]  # shares of what was planted


@dataclass(frozen=True)
class DrillResult:
    registered: int  # documents, of which `documents` may be a sample
    documents: list[DocumentDrill]
    recognised: dict[LeakKind, float]
    outlooks: list[QueryModeForecast]
    caveats: list[str]  # why a real scan would find less
    organisation: list[str]  # the names that are searched for. A leak that holds one is found if it is recognised


def run_drill(
    store: Store, profile_id: int, progress: Progress = no_progress, *, sample: int = SAMPLE, names: Sequence[str] = ()
) -> DrillResult:
    """Drills the named documents, or at most `sample` that are spread evenly over all."""
    propose_queries(store, profile_id, progress)
    status = query_status(store, profile_id)
    with store.read() as session:
        row = profile_row(session, profile_id)
        profile = _with_documents(session, profile_id, _choose(session, profile_id, sample, names))
        struck, stored = struck_words(session, profile_id), _stored_queries(session, profile)
        forecasts = [PassForecast(store, session, each.source) for each in status.sources]
        public_names = list(filterfalse(forbidden_in(session, profile_id), organisation_names(session, profile_id)))
    in_use = QueryMode(row.query_mode)
    proposed = {
        mode: stored if mode == in_use else propose(profile, mode, full_coverage=row.full_coverage, struck=struck)
        for mode in MODES
    }
    drilled = _drill(store, profile, proposed, progress)
    outlooks = []
    for mode in MODES:
        queries = status.queries if mode == in_use else _extrapolated(proposed[mode], len(drilled), status.documents)
        days = max(filter(None, (each.days(profile_id, queries) for each in forecasts)), default=None)
        coverage = sum(each.searches[mode].coverage for each in drilled) / len(drilled)
        found = _shares([each.searches[mode].found for each in drilled], drilled)
        outlooks.append(QueryModeForecast(mode, mode == in_use, queries, days, coverage, found))
    recognised = _shares([each.recognised for each in drilled], drilled)
    caveats = _caveats(row, status, store.settings.query_budget)
    return DrillResult(
        status.documents, drilled, recognised, outlooks, caveats, public_names if in_use != QueryMode.NONE else []
    )


def _choose(session: Session, profile_id: int, sample: int, names: Sequence[str]) -> list[int]:
    listing = select(tables.Document.id, tables.Document.name).order_by(tables.Document.id)
    listing = listing.where(tables.Document.format != tables.SEALED)
    rows = session.execute(listing.filter_by(profile_id=profile_id, kind=tables.DocumentKind.CONFIDENTIAL)).all()
    if not rows:
        raise SeepageError("A drill needs a confidential document that is not sealed, and this profile has none.")
    if unknown := set(names) - {row.name for row in rows}:
        raise NotFoundError(f"The profile has no confidential document {min(unknown)!r}.")
    if names:
        return [row.id for row in rows if row.name in names]
    count = min(sample, len(rows))
    return [rows[number * len(rows) // count].id for number in range(count)]


def _with_documents(session: Session, profile_id: int, ids: list[int]) -> Profile:
    return replace(
        load_without_texts(session, profile_id),
        documents=load_texts(session, profile_id, tables.DocumentKind.CONFIDENTIAL, ids),
        public=load_texts(session, profile_id, tables.DocumentKind.PUBLIC),
        exclusions=load_texts(session, profile_id, tables.DocumentKind.EXCLUSION),
    )


def _stored_queries(session: Session, profile: Profile) -> list[ProposedQuery]:
    fields = select(Query.text, Query.document_id, Query.rank, Query.start, Query.end, Query.quoted)
    own = fields.where(Query.document_id.in_([document.id for document in profile.documents]), ~Query.removed)
    return [ProposedQuery(*row) for row in session.execute(own)]


def _drill(store: Store, profile: Profile, queries: QueriesByMode, progress: Progress) -> list[DocumentDrill]:
    scorer = load_scorer(store, [profile.id], progress).scorer
    public = PublicTextIndex.build([*profile.public, *profile.exclusions])
    places = min(max(PLACES // len(profile.documents), MIN_PLACES), MAX_PLACES)
    by_document: dict[int | None, QueriesByMode] = defaultdict(lambda: {mode: [] for mode in queries})
    for mode, proposals in queries.items():
        for proposal in proposals:
            by_document[proposal.document_id][mode].append(proposal)
    drilled: list[DocumentDrill] = []
    for document in profile.documents:
        progress("Drilling", len(drilled), len(profile.documents))
        drilled.append(drill_document(document, by_document[document.id], scorer, public, places))
    return drilled


def _extrapolated(proposals: list[ProposedQuery], sampled: int, registered: int) -> int:
    of_terms = sum(proposal.document_id is None for proposal in proposals)
    return of_terms + round((len(proposals) - of_terms) * registered / sampled)


def _shares(counts: list[dict[LeakKind, int]], drilled: list[DocumentDrill]) -> dict[LeakKind, float]:
    planted = {kind: sum(each.planted[kind] for each in drilled) for kind in LeakKind}
    return {kind: sum(each[kind] for each in counts) / planted[kind] for kind in LeakKind if planted[kind]}


def _caveats(row: tables.Profile, status: QueryStatus, budget: int) -> list[str]:
    holding = {
        "The profile is paused, so nothing is searched for.": row.paused,
        "The profile's query mode is none, so nothing is searched for.": row.query_mode == tables.QueryMode.NONE,
        "No source takes queries, so nothing is searched for.": not status.sources,
        "The daily budget is 0, so nothing is searched for.": not budget,
        f"Queries that wait for approval count here, but are not sent: {status.waiting:,} of them.": status.waiting,
    }
    return [caveat for caveat, holds in holding.items() if holds]
