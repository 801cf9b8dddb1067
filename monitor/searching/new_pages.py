"""Plans the searches among new pages, for the organisation's names and the typed terms.

They find what no query made from a document can: a retelling, a translation, a table.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import and_, select, update
from sqlalchemy.orm import Session

from crawler.sources.base import Period, Search, SearchResults
from crawler.sources.registry import QUERY_SOURCES
from monitor import clock
from monitor.outbound.sources import FeatureProof
from monitor.profiles.queries.approvals import IS_ACTIVE
from monitor.profiles.queries.editing import narrowings
from monitor.searching.plan import Plan, PlannedSearch, may_have_more
from monitor.store.tables.profiles import Profile
from monitor.store.tables.queries import Query, QueryApproval
from monitor.store.tables.searching import NewPageSearch
from scoring.queries.organisation import NARROWINGS

BUDGET_SHARE = 1 / 3
NARROWINGS_SHARE = 1 / 10  # of that, for each name
UNDATED_PAGES = 3  # of results, from a source that ignores dates: further ones would be the same each day
# A little more than each period, since scans do not start at exactly the same time.
_PERIODS = ((Period.DAY, timedelta(hours=26)), (Period.WEEK, timedelta(days=7.1)), (Period.MONTH, timedelta(days=31)))


@dataclass(frozen=True)
class Subject:
    """A name or term, and how far its searches had come when the step began."""

    query: Query
    twins: list[Query]  # the same in other profiles, which its searches serve too
    progress: NewPageSearch
    narrowings: list[str]


def daily_allowance(budget: int) -> int:
    return max(round(budget * BUDGET_SHARE), min(budget, 1))


def narrowings_a_day(allowance: int) -> int:
    return min(max(1, int(allowance * NARROWINGS_SHARE)), len(NARROWINGS))


def subjects(session: Session, source: str) -> list[Subject]:
    """Returns the approved names and terms, those that have waited longest first."""
    progress = and_(NewPageSearch.query_id == Query.id, NewPageSearch.source == source)
    rows = session.execute(
        select(Query, NewPageSearch, Profile.restricted)
        .join_from(Query, QueryApproval)
        .join(Profile, Profile.id == Query.profile_id)
        .outerjoin(NewPageSearch, progress)
        .where(QueryApproval.source == source, IS_ACTIVE, Query.document_id.is_(None))
        .order_by(NewPageSearch.searched_at.nulls_first(), Query.rank, Query.id)
    )
    found: dict[tuple[object, ...], Subject] = {}
    for query, stored, restricted in rows.all():
        added = narrowings(session, query.profile_id) if query.organisation else []
        added = [one for one in added if QUERY_SOURCES[source].searches_web or one.isalpha()]
        # A restricted profile searches for itself, or the ledger would show others that it shares their names.
        key = (query.digest, tuple(added), query.profile_id if restricted else None)
        if key in found:
            found[key].twins.append(query)
        else:
            found[key] = Subject(query, [], stored or NewPageSearch(turn=0), added)
    return list(found.values())


class NewPages:
    def __init__(self, source: str, since: datetime, dates: FeatureProof, allowance: int) -> None:
        """Plans what has not been searched for since then. `allowance` is the day's, for all such searches."""
        self._source = source
        self._since = since
        self._dates = dates
        self._ignores_dates = bool(dates.tried and not dates.works)
        self._turns = narrowings_a_day(allowance)

    def plans(self, wanted: Iterable[Subject]) -> dict[int, Plan]:
        by_profile = defaultdict(list)
        for subject in wanted:
            # A term is also among the queries that go round undated, so that is all that such a source can do for it.
            if subject.query.organisation or not self._ignores_dates:
                by_profile[subject.query.profile_id].append(subject)
        return {profile_id: self._plan(own) for profile_id, own in by_profile.items()}

    def _plan(self, own: Sequence[Subject]) -> Plan:
        names, terms = ([one for one in own if one.query.organisation is wanted] for wanted in (True, False))
        kinds = (map(self._pages, names), map(self._narrowed, names), map(self._pages, terms))
        return _in_turn(map(_in_turn, kinds))

    def _pages(self, subject: Subject) -> Plan:
        """Goes through all the results, or takes up where an earlier step of this round stopped."""
        progress = subject.progress
        if progress.searched_at and self._since <= progress.searched_at <= clock.now():
            page, period = progress.next_page, Period(progress.period) if progress.period else None
        else:
            page, period = 1, None if self._ignores_dates else _period_since(progress.searched_at)
        seen: set[str] = set()
        while page:
            search = Search(subject.query.text, period=period, page=page)
            record = partial(self._record_page, subject, search)
            results = yield PlannedSearch(search, [subject.query], record, twins=subject.twins)
            urls = {hit.url for hit in results.candidates} if results else set()
            if results and not urls and period and page == 1 and subject.query.organisation and not self._dates.works:
                period = None  # the source may answer every dated search with nothing
            else:
                page = self._next_page(search, results) if results and urls - seen else None
            seen |= urls

    def _narrowed(self, subject: Subject) -> Plan:
        """Takes the next few narrowings. Every other round of them is undated, since many files bear no true date."""
        progress, count = subject.progress, len(subject.narrowings)
        if progress.narrowed_at and self._since <= progress.narrowed_at <= clock.now():
            return
        for turn in range(progress.turn, progress.turn + min(self._turns, count)):
            period = Period.MONTH if turn // count % 2 and self._dates.works else None
            narrowing = subject.narrowings[turn % count]
            search = Search(f"{subject.query.text} {narrowing}", period=period)
            record = partial(self._record_turn, subject, turn + 1)
            yield PlannedSearch(search, [subject.query], record, narrowing, subject.twins)

    def _next_page(self, search: Search, results: SearchResults) -> int | None:
        last = min(QUERY_SOURCES[self._source].last_page, UNDATED_PAGES if search.period is None else 1000)
        return search.page + 1 if may_have_more(results) and search.page < last else None

    def _record_page(self, subject: Subject, search: Search, session: Session, results: SearchResults) -> None:
        started = {"searched_at": clock.now(), "period": search.period} if search.page == 1 else {}
        self._store(session, subject, next_page=self._next_page(search, results), **started)
        if subject.query.organisation:
            ids = [query.id for query in (subject.query, *subject.twins)]
            sent = update(QueryApproval).where(QueryApproval.source == self._source, QueryApproval.query_id.in_(ids))
            session.execute(sent.values(last_sent_at=clock.now()))

    def _record_turn(self, subject: Subject, turn: int, session: Session, _: SearchResults) -> None:
        self._store(session, subject, turn=turn, narrowed_at=clock.now())

    def _store(self, session: Session, subject: Subject, **progress: object) -> None:
        ids = [query.id for query in (subject.query, *subject.twins)]
        for query_id in session.scalars(select(Query.id).where(Query.id.in_(ids))).all():
            session.merge(NewPageSearch(query_id=query_id, source=self._source, **progress))


def _period_since(last: datetime | None) -> Period:
    """Returns the shortest period that reaches back to the last search. The first goes back a month."""
    if last is None:
        return Period.MONTH
    return next((period for period, length in _PERIODS if clock.now() - last <= length), Period.YEAR)


def _in_turn(plans: Iterable[Plan]) -> Plan:
    """Takes one search from each plan in turn."""
    waiting: deque[tuple[Plan, SearchResults | None]] = deque((plan, None) for plan in plans)
    while waiting:
        plan, results = waiting.popleft()
        try:
            planned = plan.send(results)
        except StopIteration:
            continue
        waiting.append((plan, (yield planned)))
