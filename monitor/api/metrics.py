"""Metrics for Prometheus. They hold ids, kinds and counts, and never a name or an address."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from monitor import clock
from monitor.outbound.sources import list_sources
from monitor.outbound.watches import list_watches
from monitor.scans.leads import is_seen_by
from monitor.scans.polls import last_polls
from monitor.store.database import Store
from monitor.store.tables.alerts import AlertChannel
from monitor.store.tables.findings import Finding, ReviewState
from monitor.store.tables.frontier import IS_UNFINISHED, FrontierEntry
from monitor.store.tables.reports import Report
from monitor.store.tables.scans import IS_POLL, Scan, ScanProblem, ScanState, Watch
from monitor.watches.health import WatchState, state_of
from scoring.results import Verdict

Samples = Iterable[tuple[list[str], float]]  # the labels' values, and the number


@dataclass(eq=False)
class SeepageCollector(Collector):
    """Reads the database at each scrape, as a user who may see these profiles."""

    store: Store
    visible: Collection[int]

    def collect(self) -> Iterator[Metric]:
        yield from self._sources()
        yield from _watches(list(list_watches(self.store)))
        with self.store.read() as session:
            yield from self._scans(session)
            yield from self._findings(session)

    def _sources(self) -> Iterator[Metric]:
        sources = [source for source in list_sources(self.store) if source.enabled]
        states = (
            ([one.name, state], state == ("failing" if one.failure else "answering" if one.answered_at else "untried"))
            for one in sources
            for state in ("untried", "answering", "failing")
        )
        yield _gauge("source_state", "1 for the state that a search source is in.", states, "source", "state")

    def _scans(self, session: Session) -> Iterator[Metric]:
        is_shown = ScanProblem.profile_id.is_(None) | ScanProblem.profile_id.in_(self.visible)
        has_problem = select(ScanProblem).where(ScanProblem.scan_id == Scan.id, is_shown).exists()
        is_complete = Scan.state.in_([ScanState.COMPLETE, ScanState.PARTIAL]) & ~has_problem
        complete = session.scalar(select(func.max(Scan.finished_at)).where(~IS_POLL, is_complete))
        yield _gauge("last_complete_scan_age_seconds", "+Inf if there has been none.", [([], _age(complete))])
        reported = session.scalar(select(func.max(Report.made_at)).where(Report.day.is_not(None)))
        yield _gauge(
            "last_report_age_seconds", "Of the daily report. +Inf if there has been none.", [([], _age(reported))]
        )
        last = session.scalar(select(func.max(Scan.id)).where(~IS_POLL)) or 0
        latest = FrontierEntry.scan_id.in_([last, *(poll.id for poll in last_polls(session).values())])
        waiting = select(func.count(FrontierEntry.id)).where(latest, IS_UNFINISHED, is_seen_by(self.visible))
        yield _gauge(
            "backlog_pages", "Pages that wait to be read, or tried again.", [([], session.scalar(waiting) or 0)]
        )

    def _findings(self, session: Session) -> Iterator[Metric]:
        opened = select(Finding.verdict, func.count()).filter_by(state=ReviewState.OPEN).group_by(Finding.verdict)
        counts = dict(session.execute(opened.where(Finding.profile_id.in_(self.visible))).all())
        verdicts = (Verdict.COPIED, Verdict.REWORDED, Verdict.SUSPECTED)
        samples = (([verdict.value], counts.get(verdict, 0)) for verdict in verdicts)
        yield _gauge("open_findings", "Findings that nobody has reviewed.", samples, "verdict")
        failing = session.scalar(select(func.count(AlertChannel.id)).where(AlertChannel.failures > 0))
        yield _gauge("failing_alert_channels", "Channels that the last message did not reach.", [([], failing or 0)])


def _watches(watches: list[Watch]) -> Iterator[Metric]:
    labelled = [([str(watch.id), watch.kind], watch) for watch in watches]
    states = (([*labels, state.value], state is state_of(watch)) for labels, watch in labelled for state in WatchState)
    yield _gauge("watch_state", "1 for the state that a watch is in.", states, "watch", "kind", "state")
    ages = ((labels, _age(watch.answered_at or watch.added_at)) for labels, watch in labelled)
    yield _gauge("watch_age_seconds", "Since a watch last answered, or was added.", ages, "watch", "kind")
    intervals = ((labels, watch.interval_seconds) for labels, watch in labelled)
    yield _gauge("watch_interval_seconds", "Between a watch's polls.", intervals, "watch", "kind")
    backlogs = ((labels, watch.backlog) for labels, watch in labelled)
    yield _gauge("watch_backlog_files", "Files of a list of archives that wait to be read.", backlogs, "watch", "kind")


def _gauge(name: str, meaning: str, samples: Samples, *labels: str) -> Metric:
    gauge = GaugeMetricFamily(f"seepage_{name}", meaning, labels=labels)
    for values, number in samples:
        gauge.add_metric(values, number)
    return gauge


def _age(moment: datetime | None) -> float:
    return round((clock.now() - moment).total_seconds()) if moment else float("inf")
