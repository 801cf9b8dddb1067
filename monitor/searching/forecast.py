"""How long a profile's queries take to go round once, and the budget that would do it in a week."""

import math
from bisect import bisect_left
from collections import Counter

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from monitor.outbound.sources import proofs_of, source_row
from monitor.profiles.queries.approvals import IS_ACTIVE
from monitor.searching.new_pages import daily_allowance, narrowings_a_day
from monitor.searching.shares import daily_share, weight
from monitor.store.database import Store
from monitor.store.tables.profiles import Profile
from monitor.store.tables.queries import Query, QueryApproval
from monitor.store.tables.searching import SearchFeature

WEEK = 7
PAGES_A_NAME = 3  # of results in a day, as a guess
_MOST_BUDGET = 10**7


class PassForecast:
    """For one source. Restricted profiles count only in their own forecast, which would otherwise betray them."""

    def __init__(self, store: Store, session: Session, source: str) -> None:
        self._settings = store.settings
        approved = select(Query.profile_id, func.count(Query.digest.distinct())).join(QueryApproval)
        approved = approved.where(QueryApproval.source == source, IS_ACTIVE).group_by(Query.profile_id)
        self._queries, self._names, self._terms = (
            Counter(dict(session.execute(approved.where(*kind)).all()))
            for kind in (
                [~Query.organisation],
                [Query.organisation],
                [~Query.organisation, Query.document_id.is_(None)],
            )
        )
        self._profiles = {
            row.id: row for row in session.execute(select(Profile.id, Profile.severity, Profile.restricted))
        }
        packing = proofs_of(store, session, source).get(SearchFeature.OR)
        self._packed = source_row(store, session, source).queries_a_search if packing and packing.works else None

    def approved(self, profile_id: int) -> int:
        return self._queries[profile_id]

    def days(self, profile_id: int, queries: int, budget: int | None = None) -> int | None:
        """Returns the days that so many queries of a profile take, beside the others'. None without a budget."""
        budget = self._settings.query_budget if budget is None else budget
        if not (budget and queries and profile_id in self._profiles):
            return 0 if budget else None
        counted = [one for one, row in self._profiles.items() if one == profile_id or not row.restricted]
        allowance = daily_allowance(budget)
        a_name = PAGES_A_NAME + narrowings_a_day(allowance)
        budget -= min(allowance, sum(self._names[one] * a_name + self._terms[one] for one in counted))
        cost = 1 / self._packed if self._packed else self._settings.result_pages
        needs = {one: cost * (queries if one == profile_id else self._queries[one]) for one in counted}
        share = daily_share(budget, needs, {one: weight(self._profiles[one].severity) for one in counted}, profile_id)
        return math.ceil(needs[profile_id] / share) if share else None

    def weekly_budget(self, profile_id: int) -> int:
        """Returns the least daily budget with which the profile's approved queries would go round in a week."""
        queries = self._queries[profile_id]

        def is_enough(budget: int) -> bool:
            return (self.days(profile_id, queries, budget) or math.inf) <= WEEK

        return bisect_left(range(_MOST_BUDGET), True, key=is_enough) if queries else 0
