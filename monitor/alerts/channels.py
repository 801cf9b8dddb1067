"""Adding, changing, listing and removing channels. A channel's URL holds credentials, so it is never shown again."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from monitor.alerts.webhooks import new_secret
from monitor.errors import NotFoundError, SeepageError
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
    user_id: int | None
    waiting: int  # alerts
    delivered_at: datetime | None
    failed_at: datetime | None
    failure: str | None

    @property
    def summary(self) -> str:
        """The channel and its settings, for the audit log."""
        told = [*self.topics, *["details"] * self.details, *[f"restricted profiles of {self.user}"] * bool(self.user)]
        return f"channel {self.id} “{self.name}” ({', '.join([self.destination, *told])})"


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
    channel = AlertChannel(url=_checked(url), topics=_checked_topics(topics), details=details, user_id=user_id)
    return _add(store, channel, name)


def add_webhook(
    store: Store,
    url: str,
    name: str = "",
    *,
    topics: Collection[AlertTopic] = tuple(AlertTopic),
    details: bool = False,
    user_id: int | None = None,
) -> tuple[int, str]:
    """Adds a channel that is sent signed JSON. Returns its id and its signing secret, which is not shown again."""
    secret, chosen = new_secret(), _checked_topics(topics)
    channel = AlertChannel(url=_checked(url), signing_secret=secret, topics=chosen, details=details, user_id=user_id)
    return _add(store, channel, name), secret


def add_heartbeat(store: Store, url: str, name: str = "") -> int:
    return _add(store, AlertChannel(url=_checked(url), heartbeat=True), name)


def change_channel(
    store: Store,
    channel_id: int,
    *,
    url: str | None = None,
    name: str,
    topics: Collection[AlertTopic],
    details: bool,
    user_id: int | None,
) -> None:
    """Changes a channel. Without `url` it keeps its URL. Waiting alerts stay, unless their topic is dropped."""
    from monitor.alerts.senders import sender_for

    with exclusive(store) as session:
        channel = channel_row(session, channel_id)
        name = "" if name == channel.destination else name  # it had none of its own
        if url is not None and (url := _checked(url)) != channel.url:
            channel.digest, channel.url = _unused_digest(store, session, url), url
            channel.destination = sender_for(channel, store.settings).destination
            channel.failures, channel.failure, channel.failed_at, channel.delivered_at = 0, None, None, None
        channel.name = _checked_name(name) or channel.destination
        if not channel.heartbeat:
            _start_topics(session, channel, set(topics) - set(channel.topics))
            channel.topics, channel.details, channel.user_id = _checked_topics(topics), details, user_id
            session.execute(
                delete(Alert).filter_by(channel_id=channel_id, sent_at=None).where(Alert.topic.not_in(topics))
            )


def get_channel(store: Store, channel_id: int) -> ChannelStatus:
    for channel in list_channels(store):
        if channel.id == channel_id:
            return channel
    raise NotFoundError(f"There is no alert channel {channel_id}.")


def url_digest(store: Store, channel_id: int) -> str:
    with store.read() as session:
        return channel_row(session, channel_id).digest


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
                user_id=channel.user_id,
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


def _checked_name(name: str) -> str:
    if len(name) > MAX_NAME or not name.isprintable():
        raise SeepageError(f"A channel's name can have up to {MAX_NAME} printable characters.")
    return name.strip()


def _checked_topics(topics: Collection[AlertTopic]) -> list[AlertTopic]:
    if not topics:
        raise SeepageError("Choose at least one thing that the channel is to be told of.")
    return [topic for topic in AlertTopic if topic in topics]


def _unused_digest(store: Store, session: Session, url: str) -> str:
    if twin := session.scalar(select(AlertChannel).filter_by(digest=store.digest(url))):
        raise SeepageError(f"Channel {twin.id}, “{twin.name}”, has that URL already. Change that one instead.")
    return store.digest(url)


def _start_topics(session: Session, channel: AlertChannel, topics: Collection[AlertTopic]) -> None:
    """Keeps the channel from being told of what happened before it had these topics."""
    if AlertTopic.LEAKS in topics:
        channel.last_event_id = session.scalar(select(func.max(FindingEvent.id))) or 0
    if AlertTopic.REPORT in topics:
        channel.last_report_id = session.scalar(select(func.max(Report.id))) or 0


def _add(store: Store, channel: AlertChannel, name: str) -> int:
    from monitor.alerts.senders import sender_for

    channel.destination = sender_for(channel, store.settings).destination
    channel.name = _checked_name(name) or channel.destination
    with exclusive(store) as session:
        channel.digest = _unused_digest(store, session, channel.url)
        _start_topics(session, channel, list(AlertTopic))
        session.add(channel)
    return channel.id
