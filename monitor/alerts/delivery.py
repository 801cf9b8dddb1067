"""Delivers queued alerts. A process leases a channel in SQL for each message, so that no other sends it too."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from sqlalchemy import delete, func, select, update

from monitor import clock
from monitor.accounts.access import visible_to
from monitor.alerts.channels import channel_row
from monitor.alerts.outbox import queue_alerts
from monitor.errors import SeepageError
from monitor.store.database import Store
from monitor.store.locks import exclusive
from monitor.store.tables.alerts import Alert, AlertChannel
from monitor.store.tables.findings import Finding
from monitor.store.tables.scans import LedgerEntry

if TYPE_CHECKING:  # Apprise is slow to load, and most scans have nothing to send
    from monitor.alerts.senders import AlertMessage

log = logging.getLogger(__name__)

LEASE = timedelta(minutes=5)  # well past the time limit of a message; after it, its sender is taken for dead
FIRST_PAUSE = timedelta(minutes=1)  # after a failure. It doubles with each further one
LONGEST_PAUSE = timedelta(hours=1)
HEARTBEAT_EVERY = timedelta(minutes=15)
LEDGER_SOURCE = "alerts"


def deliver(store: Store, go_on: Callable[[], bool] = lambda: True) -> int:
    """Queues and sends every alert that can go now. Returns how many are still waiting."""
    with store.read() as session:
        channel_ids = sorted(session.scalars(select(AlertChannel.id).filter_by(heartbeat=False)))
    if not channel_ids:
        return 0
    queue_alerts(store)
    while channel_ids and go_on():  # in turns, so that one channel's long queue does not hold up another's
        channel_ids = [channel_id for channel_id in channel_ids if _send_next(store, channel_id)]
    with store.read() as session:
        return session.execute(select(func.count(Alert.id)).where(Alert.sent_at.is_(None))).scalar_one()


def send_heartbeats(store: Store) -> None:
    """Fetches each heartbeat URL that is due."""
    with store.read() as session:
        channels = session.scalars(select(AlertChannel).where(AlertChannel.heartbeat)).all()
    for channel in channels:
        if not (_within(HEARTBEAT_EVERY, channel.delivered_at) or _is_backing_off(channel, HEARTBEAT_EVERY)):
            try_channel(store, channel.id)


def try_channel(store: Store, channel_id: int) -> str | None:
    """Sends a test message, and returns the reason if it fails."""
    from monitor.alerts.messages import sample_message

    with store.read() as session:
        channel = channel_row(session, channel_id)
    return _transmit(store, channel, sample_message(store), "heartbeat" if channel.heartbeat else "test")


def _send_next(store: Store, channel_id: int) -> bool:
    """Sends the channel's next alert. Returns whether to go on with this channel."""
    with exclusive(store) as session:
        channel = session.get(AlertChannel, channel_id)
        if channel is None or _within(LEASE, channel.claimed_at) or _is_backing_off(channel, LONGEST_PAUSE):
            return False
        # One that the service always refuses falls behind, and does not block the rest.
        waiting = select(Alert).filter_by(channel_id=channel_id, sent_at=None).order_by(Alert.attempts, Alert.id)
        if not (alert := session.scalar(waiting.limit(1))):
            return False
        channel.claimed_at, alert.attempts = clock.now(), alert.attempts + 1
        visible = visible_to(session, channel.user_id)
        profile_id = session.scalar(select(Finding.profile_id).filter_by(id=alert.finding_id))

    from monitor.alerts.messages import compose

    message = compose(store, alert, visible, details=channel.details)
    failure = message and _transmit(store, channel, message, "alert", profile_id)
    with exclusive(store) as session:
        if message is None:
            session.execute(delete(Alert).filter_by(id=alert.id))
        elif not failure:
            session.execute(update(Alert).filter_by(id=alert.id).values(sent_at=clock.now()))
        session.execute(update(AlertChannel).filter_by(id=channel_id).values(claimed_at=None))
    return not failure


def _transmit(
    store: Store, channel: AlertChannel, message: "AlertMessage", purpose: str, profile_id: int | None = None
) -> str | None:
    """Enters a message in the ledger, sends it, and records the channel's health. Returns the failure, if any."""
    from monitor.alerts.senders import DeliveryError, sender_for

    try:
        sender = sender_for(channel, store.settings)
        sender.check()
        with store.write() as session:
            url = sender.destination
            session.add(LedgerEntry(source=LEDGER_SOURCE, purpose=purpose, url=url, profile_id=profile_id))
        sender.send(message)
    except (DeliveryError, SeepageError) as error:
        log.warning("Nothing reached alert channel %d.", channel.id)
        _update_channel(store, channel, failures=AlertChannel.failures + 1, failed_at=clock.now(), failure=str(error))
        return str(error)
    _update_channel(store, channel, failures=0, failed_at=None, failure=None, delivered_at=clock.now())
    return None


def _update_channel(store: Store, channel: AlertChannel, **outcome: object) -> None:
    with store.write() as session:
        session.execute(update(AlertChannel).filter_by(id=channel.id).values(outcome))


def _is_backing_off(channel: AlertChannel, longest: timedelta) -> bool:
    return _within(min(longest, FIRST_PAUSE * 2 ** min(channel.failures - 1, 10)), channel.failed_at)


def _within(span: timedelta, moment: datetime | None) -> bool:
    """Whether `moment` is less than `span` from now, in either direction, in case the clock was set back."""
    return moment is not None and abs(clock.now() - moment) < span
