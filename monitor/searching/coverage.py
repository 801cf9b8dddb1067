"""What was really searched for: how many documents how lately, and which profiles are starved."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from monitor import clock
from monitor.output.formatting import plural
from monitor.searching.forecast import WEEK, PassForecast
from monitor.store.database import Store
from monitor.store.tables.profiles import Profile
from monitor.store.tables.queries import Query, QueryApproval
from monitor.store.tables.scans import ScanCoverage


@dataclass(frozen=True)
class SearchCoverage:
    """How many of a profile's documents a source answered a query for, in the last day, week and month."""

    day: int
    week: int
    month: int
    longest_wait: int | None  # days since a document's last search, or else its approval. None if none is approved
    weekly_budget: int  # the daily budget with which all its approved queries would go round in a week

    def sentence(self, documents: int) -> str:
        counts = f"{self.day:,} in the last day, {self.week:,} in the last week, {self.month:,} in the last month"
        if self.longest_wait is None:
            return "No document has an approved query."
        pace = f"Longest wait: {plural(self.longest_wait, 'day')}. Budget for a pass in a week: {self.weekly_budget:,}."
        return f"Searched for, of {plural(documents, 'document')}: {counts}. {pace}"


def search_coverage(store: Store, session: Session, profile_ids: Collection[int]) -> dict[int, SearchCoverage]:
    sent = func.max(QueryApproval.last_sent_at)
    documents = (
        select(
            Query.profile_id,
            sent.label("sent"),
            func.coalesce(sent, func.min(QueryApproval.approved_at)).label("since"),
        )
        .join(QueryApproval)
        .where(Query.profile_id.in_(profile_ids), Query.document_id.is_not(None))
        .where(QueryApproval.source.in_(store.settings.sources))
        .group_by(Query.profile_id, Query.document_id)
        .subquery()
        .c
    )
    now = clock.now()
    counts = (func.count().filter(documents.sent > now - timedelta(days=days)) for days in (1, WEEK, 30))
    rows = session.execute(
        select(documents.profile_id, func.min(documents.since), *counts).group_by(documents.profile_id)
    )
    measured = {one: (day, week, month, max(0, (now - since).days)) for one, since, day, week, month in rows}
    forecasts = [PassForecast(store, session, source) for source in store.settings.sources]
    return {
        one: SearchCoverage(
            *measured.get(one, (0, 0, 0, None)), max((each.weekly_budget(one) for each in forecasts), default=0)
        )
        for one in profile_ids
    }


def profile_coverage(store: Store, profile_id: int) -> SearchCoverage:
    with store.read() as session:
        return search_coverage(store, session, [profile_id])[profile_id]


def starved(
    store: Store, session: Session, profiles: Collection[tuple[Profile, ScanCoverage]], *, watched: bool
) -> Iterator[tuple[int, str, str]]:
    """Yields the id, a message and a remedy for each profile that the budget leaves unsearched for too long.

    `profiles` have approved queries, and come with what a scan did for them. A watch that answered excuses a scan
    without searches, but not a whole day without.
    """
    lately = QueryApproval.last_sent_at > clock.now() - timedelta(days=1)
    answered = (
        select(Query.profile_id).join(QueryApproval).where(lately, QueryApproval.source.in_(store.settings.sources))
    )
    searched_lately = set(session.scalars(answered.distinct()))
    coverages = search_coverage(store, session, [profile.id for profile, _ in profiles])
    for profile, done in profiles:
        coverage, name = coverages[profile.id], f"“{profile.name}”"
        if not done.searches and (profile.id not in searched_lately or (done.deferred and not watched)):
            message = f"Nothing was searched for the profile {name}: the day's budget ran out first."
            yield profile.id, message, "Its queries go in a later scan. Raise SEEPAGE_QUERY_BUDGET to send them sooner."
        elif done.deferred and (coverage.longest_wait or 0) > WEEK:
            message = (
                f"The profile {name} is starved: a document has waited {coverage.longest_wait:,} days for a search."
            )
            remedy = f"A budget of {coverage.weekly_budget:,} searches a day would send all its queries in a week."
            yield profile.id, message, f"{remedy} Raise SEEPAGE_QUERY_BUDGET, or the profile's severity."
