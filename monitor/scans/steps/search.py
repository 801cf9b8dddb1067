"""The step that sends one source its due searches, within its budget for the day.

It can be called again and again. Each call works for a limited time, and goes on from what the database records.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from crawler.sources.base import FailureKind, SearchResults, SourceError
from crawler.sources.registry import QUERY_SOURCES
from monitor import clock
from monitor.errors import NotFoundError
from monitor.outbound.sources import engines_note, source_row, unproven
from monitor.profiles.queries.proposals import propose_queries
from monitor.scans import frontier
from monitor.scans.context import ScanContext
from monitor.scans.notes import add_note
from monitor.scans.problems import add_problem, record_health
from monitor.scans.steps.conclude import coverage_row
from monitor.searching import new_pages, rotation
from monitor.searching.client import BudgetSpentError, QueryWithdrawnError, SearchClient
from monitor.searching.controls import Controls
from monitor.searching.liveness import Liveness
from monitor.searching.plan import Plan, PlannedSearch
from monitor.searching.proof import KNOWN_PAGES, Prover
from monitor.searching.shares import FairShares
from monitor.settings import Settings
from monitor.store.database import Store
from monitor.store.tables.frontier import FoundVia
from monitor.store.tables.profiles import Profile
from monitor.store.tables.queries import Query
from monitor.store.tables.scans import ProblemKind, Scan, SourceUsage
from monitor.store.tables.searching import SearchFeature

SECONDS = 120  # of one call, give or take a search
FAULTS_IN_A_ROW = 3  # before a source is given up for this scan
LONGEST_WAIT = 120  # seconds; a source that throttles for longer is left to rest
FEWEST_KNOWN_PAGES = 3

_Answer = tuple[PlannedSearch, SearchResults]


class _OutOfTimeError(Exception):
    pass


def search(ctx: ScanContext, scan_id: int, name: str, seconds: float = SECONDS) -> bool:
    """Sends searches for about so long. Returns whether the source has done its part of the scan."""
    with ctx.store.read() as session:
        row = source_row(ctx.store, session, name)
        if row.finished_scan_id == scan_id and not _has_rested(row):
            return True
        since = _round_start(row, session.get_one(Scan, scan_id), ctx.store.settings)
        profile_ids = session.scalars(select(Profile.id).where(~Profile.paused)).all()
    for profile_id in profile_ids:
        with suppress(NotFoundError):  # deleted meanwhile
            propose_queries(ctx.store, profile_id)
    return _SearchStep(ctx, scan_id, row, since, seconds).run()


def rested_sources(store: Store, session: Session) -> list[str]:
    """Returns the sources that were throttled with searches left, and may now go on. Call `search` for each."""
    return [name for name in store.settings.sources if _has_rested(source_row(store, session, name))]


def _has_rested(row: SourceUsage) -> bool:
    return row.resumes_at is not None and row.resumes_at <= clock.now()


def _round_start(row: SourceUsage, scan: Scan, settings: Settings) -> datetime:
    """Returns the time since which a search need not be repeated. A round that was cut short goes on all that day."""
    unfinished = row.round_started_at
    is_today = unfinished and unfinished <= clock.now() and unfinished.astimezone(settings.timezone).date() == row.day
    return unfinished if unfinished and is_today else scan.started_at


class _SearchStep:
    def __init__(self, ctx: ScanContext, scan_id: int, row: SourceUsage, since: datetime, seconds: float) -> None:
        self._ctx = ctx
        self._settings = ctx.store.settings
        self._scan_id = scan_id
        self._name = row.name
        self._before = row
        self._since = since
        self._seconds = seconds
        self._deadline: float | None = None  # set by the first search, so that every call makes progress
        self._client = SearchClient(
            ctx.store, row.name, scan_id, lambda session: ctx.raise_if_stopped(session.get_one(Scan, scan_id))
        )
        controls = Controls(self._client)
        known_pages = min(max(self._settings.query_budget // 10, FEWEST_KNOWN_PAGES), KNOWN_PAGES)
        self._prover = Prover(self._client, controls, ctx.fetcher, known_pages)
        self._liveness = Liveness(row.name, controls, set(row.failed_engines or ()), self._record_answers)
        self._spent_on_new_pages = row.spent_on_new_pages
        self._cut_short: set[int] = set()  # the profiles whose new pages were not all looked at
        self._error: SourceError | None = None
        self._faults = 0
        self._has_work = False

    def run(self) -> bool:
        finished, rest = True, None
        try:
            self._search()
        except _OutOfTimeError:
            finished = False
        except BudgetSpentError:
            pass
        except SourceError as error:
            self._error, rest = error, error.retry_after
            self._liveness.refused()
        with self._ctx.commit(self._scan_id) as (session, scan):
            self._record_end(session, scan, finished, rest)
        return finished

    def _search(self) -> None:
        if self._name not in QUERY_SOURCES:
            _ = self._client.source  # raises the error that names the choices
        with self._ctx.store.read() as session:
            subjects = new_pages.subjects(session, self._name)
            self._has_work = bool(subjects or rotation.has_queries(session, self._name))
        if not (self._has_work and self._client.left):
            return
        _ = self._client.source
        try:
            if self._ignores_phrases():
                self._prover.current(SearchFeature.PHRASES)
            if subjects:
                self._search_new_pages(subjects)
            self._search_in_rotation()
        except _OutOfTimeError:
            self._liveness.settle()
            raise
        self._liveness.settle()
        # Last, unless it was needed before: a source that soon throttles should spend its first searches on leaks.
        self._prover.current(SearchFeature.PHRASES)

    def _search_new_pages(self, subjects: list[new_pages.Subject]) -> None:
        allowance = new_pages.daily_allowance(self._settings.query_budget)
        planner = new_pages.NewPages(self._name, self._since, self._prover.current(SearchFeature.DATES), allowance)

        def take_from_allowance() -> bool:
            if granted := self._spent_on_new_pages < allowance:
                self._spent_on_new_pages += 1
            return granted

        self._cut_short = self._share(planner.plans(subjects), take_from_allowance)

    def _search_in_rotation(self) -> None:
        with self._ctx.store.read() as session:
            due = rotation.due_ids(session, self._name, self._since, quoted=not self._ignores_phrases())
        shortfall = sum(map(len, due.values())) * self._settings.result_pages - self._room()
        packs = shortfall > 0 and self._room() > 0 and self._prover.current(SearchFeature.OR).works
        reserve = self._client.left - self._room()
        self._share(rotation.Rotation(self._client, due, packs=packs, reserve=reserve).plans())

    def _ignores_phrases(self) -> bool:
        proof = self._prover.proofs.get(SearchFeature.PHRASES)
        return proof is not None and proof.tried >= FEWEST_KNOWN_PAGES and not proof.passed

    def _room(self) -> int:
        """Returns the searches that are left for profiles, beside those kept for the last control and a due proof."""
        if not self._client.counts_controls:
            return self._client.left
        return self._client.left - 1 - (self._prover.pages + 3) * self._prover.is_due(SearchFeature.PHRASES)

    def _share(self, plans: dict[int, Plan], allowed: Callable[[], bool] = lambda: True) -> set[int]:
        """Sends the profiles' searches, each in its fair turn. Returns the profiles that have some left."""
        with self._ctx.store.read() as session:
            shares = FairShares(session, self._name, self._settings)
        upcoming = {profile_id: planned for profile_id, plan in plans.items() if (planned := next(plan, None))}
        while upcoming and self._room() > 0:
            if self._deadline and time.monotonic() > self._deadline:
                raise _OutOfTimeError
            if not allowed():
                break
            self._deadline = self._deadline or time.monotonic() + self._seconds
            shares.charge(profile_id := shares.next_of(upcoming))
            results = self._try(upcoming.pop(profile_id))
            with suppress(StopIteration):
                upcoming[profile_id] = plans[profile_id].send(results)
        return set(upcoming)

    def _try(self, planned: PlannedSearch) -> SearchResults | None:
        try:
            results = self._send(planned)
        except QueryWithdrawnError:
            return None
        except SourceError as error:
            # It stays due. The next is still tried, or one query that a source chokes on would block the rest.
            self._error, self._faults = error, self._faults + 1
            if self._faults == FAULTS_IN_A_ROW or error.kind in (FailureKind.BLOCKED, FailureKind.THROTTLED):
                raise
            return None
        self._faults = 0
        if results.error and not results.failed_engines:
            self._error = self._error or results.error
        self._liveness.judge((planned, results), results)
        return results

    def _send(self, planned: PlannedSearch) -> SearchResults:
        try:
            return self._client.send(planned)
        except SourceError as error:
            if error.retry_after is None or error.retry_after > min(LONGEST_WAIT, self._seconds):
                raise
            self._ctx.sleep(self._scan_id, error.retry_after)
        return self._client.send(planned)

    def _record_answers(self, answers: list[_Answer]) -> None:
        with self._ctx.commit(self._scan_id) as (session, scan):
            for planned, results in answers:
                if session.get(Profile, planned.queries[0].profile_id):
                    twins = (twin for twin in planned.twins if session.get(Profile, twin.profile_id))
                    served = [planned.queries[0], *twins]
                    frontier.add(self._ctx.store, session, scan, self._candidates(planned, served, results))
                    if not self._is_worth_repeating(results):
                        planned.record(session, results)
                    scan.searches += 1
                    for profile_id in {query.profile_id for query in served}:
                        coverage_row(session, scan.id, profile_id).searches += 1
            row = session.merge(source_row(self._ctx.store, session, self._name))
            row.spent_on_new_pages = self._spent_on_new_pages
            record_health(row, None)

    def _candidates(
        self, planned: PlannedSearch, served: list[Query], results: SearchResults
    ) -> list[frontier.CandidateUrl]:
        is_packed = len(planned.queries) > 1
        return [
            frontier.CandidateUrl(
                hit.url,
                FoundVia.SEARCH,
                source=self._name,
                profile_id=query.profile_id,
                query_id=None if is_packed else query.id,
                snippet=f"{hit.title}\n{hit.snippet}".strip() or None,
            )
            for query in served
            for hit in results.candidates
        ]

    def _is_worth_repeating(self, results: SearchResults) -> bool:
        """Whether to send a partly answered query again. Not if the fault persists, or it would drain every budget."""
        if results.failed_engines:
            return not self._liveness.is_whole(results)
        may_pass = results.error is not None and results.error.kind is not FailureKind.MISCONFIGURED
        return may_pass and self._before.failure is None

    def _record_end(self, session: Session, scan: Scan, finished: bool, rest: float | None) -> None:
        row = session.merge(source_row(self._ctx.store, session, self._name))
        suspects = [frontier.CandidateUrl(url, FoundVia.SEARCH, source=self._name) for url in self._prover.suspects]
        frontier.add(self._ctx.store, session, scan, suspects)
        row.resumes_at = None if rest is None else clock.now() + timedelta(seconds=rest)
        row.round_started_at = self._since if rest is not None or not finished else None
        if row.answered_at != self._before.answered_at:
            row.failed_engines = sorted(self._liveness.failed_engines)
        if note := engines_note(self._name, self._liveness.failed_engines):
            add_note(session, scan, note)
        if self._ignores_phrases():
            rotation.mark_unsent(session, self._name, self._since)
        if finished and self._has_work and self._settings.query_budget:
            self._error = self._error or unproven(self._name, self._prover.proofs.get(SearchFeature.PHRASES))
        if self._error:
            record_health(row, self._error)
            add_problem(session, scan, ProblemKind.SOURCE, self._error.message, self._error.remedy, source=self._name)
        elif finished and self._client.sent:
            record_health(row, None)
        if finished:
            if row.finished_scan_id != scan.id:
                self._record_left(session, scan)
            row.finished_scan_id = scan.id

    def _record_left(self, session: Session, scan: Scan) -> None:
        """Records, for each profile, what the budget left for another day."""
        for profile_id in session.scalars(select(Profile.id).where(Profile.id.in_(self._cut_short))).all():
            message = f"{self._name} had more searches for new pages to make than their third of the budget allowed."
            add_note(session, scan, message, profile_id)
        if self._has_work and self._room() <= 0:
            for profile_id, count in rotation.count_due(session, self._name, self._since).items():
                coverage = coverage_row(session, scan.id, profile_id)
                coverage.deferred = (coverage.deferred or 0) + count
                scan.deferred += count
