"""The installation as a whole: its key check, and which days' work has been done."""

from datetime import date, datetime
from enum import StrEnum

from sqlalchemy import Enum
from sqlalchemy.orm import Mapped, mapped_column

from monitor.store.columns import Id, Secret, TableBase


class Home(TableBase):
    """The installation's single row. Decrypting it verifies the key before anything is written."""

    __tablename__ = "home"

    id: Mapped[Id]
    digest_key: Mapped[Secret]


class DailyTask(StrEnum):
    SCAN = "scan"
    REPORT = "report"


class DailyRun(TableBase):
    """Marks a day's scan or report as done. It is committed with that work, so a day has exactly one of each."""

    __tablename__ = "claims"

    duty: Mapped[DailyTask] = mapped_column(Enum(DailyTask, native_enum=False), primary_key=True)
    day: Mapped[date] = mapped_column(primary_key=True)  # in the user's zone
    skipped_at: Mapped[
        datetime | None
    ]  # if nothing ran, as on the day of installing. A time later than this still does
