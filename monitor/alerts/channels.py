"""Adding, listing and removing channels. A channel's URL holds credentials, so it is never shown again."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from monitor.errors import SeepageError
from monitor.store.database import Store, row_by_id
from monitor.store.locks import exclusive
from monitor.store.tables.accounts import User
from monitor.store.tables.alerts import Alert, AlertChannel, AlertTopic
from monitor.store.tables.findings import FindingEvent
from monitor.store.tables.reports import Report

MAX_URL = 4000
MAX_NAME = 100


@dataclass(frozen=True)
class ChannelStatus:
    id: int
    name: str
    destination: str
    heartbeat: bool
    topics: list[AlertTopic]
    details: bool
    user: str | None
    waiting: int  # alerts
    delivered_at: datetime | None
    failed_at: datetime | None
    failure: str | None


def add_channel(
    store: Store,
    url: str,
    name: str = "",
    *,
    topics: Collection[AlertTopic] = tuple(AlertTopic),
    details: bool = False,
    user_id: int | None = None,
) -> int:
    """Adds a channel for events from now on, and returns its id. `user_id` adds that user's restricted profiles."""
    from monitor.alerts.senders import AppriseSender

    if not topics:
        raise SeepageError("Choose at least one thing that the channel is to be told of.")
    url, chosen = _checked(url), [topic for topic in AlertTopic if topic in topics]
    destination = AppriseSender(url, store.settings).destination
    channel = AlertChannel(url=url, destination=destination, topics=chosen, details=details, user_id=user_id)
    return _add(store, channel, name)


def add_heartbeat(store: Store, url: str, name: str = "") -> int:
    from monitor.alerts.senders import HeartbeatSender

    url = _checked(url)
    destination = HeartbeatSender(url, store.settings).destination
    return _add(store, AlertChannel(url=url, destination=destination, heartbeat=True), name)


def list_channels(store: Store) -> list[ChannelStatus]:
    waiting = select(func.count()).where(Alert.channel_id == AlertChannel.id, Alert.sent_at.is_(None)).scalar_subquery()
    with store.read() as session:
        rows = session.execute(select(AlertChannel, User.name, waiting).outerjoin(User).order_by(AlertChannel.id))
        return [
            ChannelStatus(
                id=channel.id,
                name=channel.name,
                destination=channel.destination,
                heartbeat=channel.heartbeat,
                topics=list(map(AlertTopic, channel.topics)),
                details=channel.details,
                user=user,
                waiting=count,
                delivered_at=channel.delivered_at,
                failed_at=channel.failed_at,
                failure=channel.failure,
            )
            for channel, user, count in rows
        ]


def remove_channel(store: Store, channel_id: int) -> None:
    """Removes a channel, with its undelivered alerts."""
    with exclusive(store) as session:
        session.execute(delete(AlertChannel).filter_by(id=channel_row(session, channel_id).id))


def channel_row(session: Session, channel_id: int) -> AlertChannel:
    return row_by_id(session, AlertChannel, channel_id, "alert channel")


def _checked(url: str) -> str:
    url = url.strip()
    if not 0 < len(url) <= MAX_URL or not url.isprintable():
        raise SeepageError(f"Give one URL, on one line, of up to {MAX_URL:,} characters.")
    return url


def _add(store: Store, channel: AlertChannel, name: str) -> int:
    if len(name) > MAX_NAME or not name.isprintable():
        raise SeepageError(f"A channel's name can have up to {MAX_NAME} printable characters.")
    channel.name, channel.digest = name.strip() or channel.destination, store.digest(channel.url)
    with exclusive(store) as session:
        if twin := session.scalar(select(AlertChannel.id).filter_by(digest=channel.digest)):
            raise SeepageError(f"Channel {twin} has that URL already. Remove it first to change what it is told.")
        channel.last_event_id = session.scalar(select(func.max(FindingEvent.id))) or 0
        channel.last_report_id = session.scalar(select(func.max(Report.id))) or 0
        session.add(channel)
    return channel.id
