"""Alert channels, and the alerts queued for them."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import Enum, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from monitor.store.columns import Digest, Id, Secret, SecretJson, TableBase
from monitor.store.tables.findings import FindingId
from monitor.store.tables.reports import ReportId


class AlertTopic(StrEnum):
    LEAKS = "leaks"
    REPORT = "report"
    FAILURES = "failures"


class AlertChannel(TableBase):
    __tablename__ = "channels"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[Id]
    name: Mapped[Secret]
    url: Mapped[Secret]  # Apprise's, credentials and all
    digest: Mapped[Digest] = mapped_column(unique=True)
    destination: Mapped[Secret]  # the part of the URL that is no secret
    heartbeat: Mapped[bool] = mapped_column(default=False)  # a plain URL that is only fetched, to show a sign of life
    signing_secret: Mapped[Secret | None]  # a webhook's: with one, the URL is sent signed JSON and is not Apprise's
    topics: Mapped[SecretJson] = mapped_column(default=list)
    details: Mapped[bool] = mapped_column(default=False)  # its alerts may name profiles, documents and sites
    # It also hears of this user's restricted profiles.
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"))

    last_event_id: Mapped[int] = mapped_column(default=0)  # alerts up to these two have been queued
    last_report_id: Mapped[int] = mapped_column(default=0)
    warned: Mapped[bool] = mapped_column(default=False)  # of the present run of failing scans
    warned_of: Mapped[SecretJson | None]  # the ids of the watches whose present outage it has been told of

    claimed_at: Mapped[datetime | None]  # the start of a sending process's lease
    delivered_at: Mapped[datetime | None]
    failures: Mapped[int] = mapped_column(default=0)  # in a row; this and the next two end with a delivery
    failed_at: Mapped[datetime | None]
    failure: Mapped[Secret | None]


class Alert(TableBase):
    """An alert for one channel. Its text is composed when it is sent, from what the channel may then see."""

    __tablename__ = "alerts"
    __table_args__ = (Index(None, "channel_id", "sent_at"), {"sqlite_autoincrement": True})

    id: Mapped[Id]
    channel_id: Mapped[int] = mapped_column(ForeignKey("channels.id", ondelete="CASCADE"))
    topic: Mapped[AlertTopic] = mapped_column(Enum(AlertTopic, native_enum=False))
    finding_id: Mapped[FindingId | None] = mapped_column(index=True)
    back: Mapped[bool] = mapped_column(default=False)  # that leak had been removed
    report_id: Mapped[ReportId | None]
    scan_id: Mapped[int | None] = mapped_column(ForeignKey("scans.id", ondelete="CASCADE"))
    watch_ids: Mapped[SecretJson | None]  # that are down
    attempts: Mapped[int] = mapped_column(default=0)
    sent_at: Mapped[datetime | None]
