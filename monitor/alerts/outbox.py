"""Queues the alerts that each channel is due, from the events, reports and scans since it was last looked at."""

from collections import defaultdict
from collections.abc import Iterator

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from monitor.accounts.access import visible_to
from monitor.findings.states import IS_DISCOVERY, IS_LEAK, IS_ONLINE
from monitor.store.database import Store
from monitor.store.locks import exclusive
from monitor.store.tables.alerts import Alert, AlertChannel, AlertTopic
from monitor.store.tables.findings import EventKind, Finding, FindingEvent, ReviewState
from monitor.store.tables.reports import Report
from monitor.store.tables.scans import IS_POLL, ProblemKind, Scan
from monitor.watches.health import down_watches

FAILING_SCANS = 2  # in a row
_IS_NEWS = IS_DISCOVERY | FindingEvent.kind.in_([EventKind.CHANGED, EventKind.BACK])


def queue_alerts(store: Store) -> None:
    due = {AlertTopic.LEAKS: _leaks, AlertTopic.REPORT: _reports, AlertTopic.FAILURES: _failures}
    with exclusive(store) as session:
        for channel in session.scalars(select(AlertChannel).where(~AlertChannel.heartbeat)).all():
            for topic in map(AlertTopic, channel.topics):
                for alert in list(due[topic](session, channel)):
                    alert.channel_id, alert.topic = channel.id, topic
                    session.add(alert)


def _leaks(session: Session, channel: AlertChannel) -> Iterator[Alert]:
    """Yields one alert for each leak while it stays online, however many pages copy it and however they change."""
    after, channel.last_event_id = channel.last_event_id, session.scalar(select(func.max(FindingEvent.id))) or 0
    if channel.last_event_id <= after:
        return
    earlier = select(Finding.leak_id, Finding.id).join(Alert).where(Alert.channel_id == channel.id, IS_ONLINE)
    told: dict[int, set[int]] = defaultdict(set)
    for leak_id, finding_id in session.execute(earlier):
        told[leak_id].add(finding_id)
    events = (
        select(Finding.leak_id, Finding.id, FindingEvent.kind, FindingEvent.state_before)
        .join(FindingEvent)
        .where(FindingEvent.id > after, _IS_NEWS, IS_LEAK)
        .where(Finding.state.in_([ReviewState.OPEN, ReviewState.CONFIRMED]))
        .where(Finding.profile_id.in_(visible_to(session, channel.user_id)))
    )
    queued = set()
    for leak_id, finding_id, kind, state_before in session.execute(events.order_by(FindingEvent.id)):
        # After its removal or dismissal, the page's own earlier alert no longer stands for it.
        revived = kind is EventKind.BACK or state_before is ReviewState.DISMISSED
        already_told = told[leak_id] - {finding_id} if revived else told[leak_id]
        if not already_told and leak_id not in queued:
            queued.add(leak_id)
            yield Alert(finding_id=finding_id, back=kind is EventKind.BACK)


def _reports(session: Session, channel: AlertChannel) -> Iterator[Alert]:
    daily = select(Report.id).where(Report.id > channel.last_report_id, Report.day.is_not(None))
    for report_id in session.scalars(daily.order_by(Report.id)).all():
        channel.last_report_id = report_id
        yield Alert(report_id=report_id)


def _failures(session: Session, channel: AlertChannel) -> Iterator[Alert]:
    yield from _failing_scans(session, channel)
    down = [watch.id for watch in down_watches(session)]
    if newly_down := sorted({*down} - {*(channel.warned_of or ())}):
        yield Alert(watch_ids=newly_down)
    if down != (channel.warned_of or []):
        channel.warned_of = down


def _failing_scans(session: Session, channel: AlertChannel) -> Iterator[Alert]:
    """Yields one alert for each run of failing scans. A partial scan counts too, if one of its sources failed."""
    is_over = Scan.finished_at.is_not(None) | Scan.resumed_at.is_not(None)
    finished = select(Scan).where(is_over, ~IS_POLL).order_by(Scan.id.desc())
    scans = session.scalars(finished.limit(FAILING_SCANS)).all()
    if any(not scan.finished_at for scan in scans):  # reopened for a source, so how it ends is not yet known
        return
    kinds = [{problem.kind for problem in scan.problems if not problem.watch_id} for scan in scans]
    failing = len(scans) == FAILING_SCANS and all(found & {ProblemKind.SOURCE, ProblemKind.FATAL} for found in kinds)
    if failing and not channel.warned:
        yield Alert(scan_id=scans[0].id)
    channel.warned = failing
