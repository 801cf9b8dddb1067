"""The search sources' status: their health, their use of the budget, and what they are proven to honour."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from crawler.sources.base import FailureKind, SourceError
from crawler.sources.registry import QUERY_SOURCES
from monitor import clock
from monitor.outbound.config import source_config
from monitor.output.formatting import plural
from monitor.store.database import Store
from monitor.store.tables.scans import LedgerEntry, SourceUsage
from monitor.store.tables.searching import SearchFeature, SourceProof

# The least share of trials to pass. A packed search stands for several, so more is asked of it.
_TO_PASS = {SearchFeature.PHRASES: 0.5, SearchFeature.OR: 0.75, SearchFeature.DATES: 1.0}


@dataclass(frozen=True)
class FeatureProof:
    feature: SearchFeature
    passed: int
    tried: int  # 0 if there was nothing to try it on
    measured_at: datetime
    works: bool

    @classmethod
    def of(cls, feature: SearchFeature, passed: int, tried: int, measured_at: datetime) -> "FeatureProof":
        return cls(feature, passed, tried, measured_at, works=passed >= _TO_PASS[feature] * tried > 0)

    @property
    def summary(self) -> str:
        count = f"{self.passed} of {plural(self.tried, 'known page')}"
        match self.feature, bool(self.tried), self.works:
            case SearchFeature.PHRASES, True, _:
                return f"Quoted phrases brought back {count}."
            case SearchFeature.OR, True, works:
                return f"Queries joined by OR brought back {count}{'' if works else ', so they are sent one by one'}."
            case SearchFeature.DATES, True, works:
                return "It can be limited to new pages." if works else "It ignores dates."
        return f"Whether it honours {'OR' if self.feature is SearchFeature.OR else self.feature} could not be measured."


@dataclass(frozen=True)
class SourceStatus:
    name: str
    recipient: str
    enabled: bool
    spent_today: int
    budget: int
    answered_at: datetime | None
    failure: str | None
    remedy: str | None
    resumes_at: datetime | None
    note: str | None
    proofs: list[FeatureProof]


def list_sources(store: Store, visible: Collection[int] | None = None) -> list[SourceStatus]:
    """Returns the status of every source, the enabled ones first. Given `visible`, others' searches are left out."""
    settings = store.settings
    with store.read() as session:
        rows = [source_row(store, session, name) for name in dict.fromkeys([*settings.sources, *QUERY_SOURCES])]
        hidden = {} if visible is None else _hidden_searches_today(store, session, visible)
        return [
            SourceStatus(
                row.name,
                QUERY_SOURCES[row.name].recipient if row.name in QUERY_SOURCES else "nobody: there is no such source",
                row.name in settings.sources,
                max(0, row.spent - hidden.get(row.name, 0)),
                settings.query_budget,
                row.answered_at,
                row.failure,
                row.remedy,
                row.resumes_at,
                engines_note(row.name, row.failed_engines or ()),
                list(proofs_of(store, session, row.name).values()),
            )
            for row in rows
        ]


def _hidden_searches_today(store: Store, session: Session, visible: Collection[int]) -> dict[str, int]:
    midnight = clock.now().astimezone(store.settings.timezone).replace(hour=0, minute=0, second=0, microsecond=0)
    sent = select(LedgerEntry.source, func.count()).filter_by(purpose="search").group_by(LedgerEntry.source)
    return dict(session.execute(sent.where(LedgerEntry.at >= midnight, LedgerEntry.profile_id.not_in(visible))).all())


def source_row(store: Store, session: Session, name: str) -> SourceUsage:
    """Returns a copy of the source's row as it holds now, outside the session. Merge it to change it.

    The counts are today's. What was learnt of the source is dropped once its address or key has changed.
    """
    today, digest = clock.now().astimezone(store.settings.timezone).date(), settings_digest(store, name)
    stored = session.get(SourceUsage, name)
    values = {column.key: getattr(stored, column.key, None) for column in SourceUsage.__table__.columns}
    if values["day"] != today:
        values |= {"day": today, "spent": 0, "spent_on_new_pages": 0}
    if values["settings_digest"] != digest:
        values = dict.fromkeys(values) | {
            key: values[key] for key in ("day", "spent", "spent_on_new_pages", "finished_scan_id")
        }
    return SourceUsage(**values | {"name": name, "settings_digest": digest})


def settings_digest(store: Store, name: str) -> str:
    """Returns a digest of the settings that say which service a source is."""
    config, fields = source_config(store.settings), QUERY_SOURCES[name].settings if name in QUERY_SOURCES else ()
    return store.digest(repr([getattr(config, name) for name in fields]))


def proofs_of(store: Store, session: Session, name: str) -> dict[SearchFeature, FeatureProof]:
    stored = select(SourceProof).filter_by(source=name, settings_digest=settings_digest(store, name))
    found = {
        one.feature: FeatureProof.of(one.feature, one.passed, one.tried, one.measured_at)
        for one in session.scalars(stored)
    }
    return {feature: found[feature] for feature in SearchFeature if feature in found}


def unproven(name: str, phrases: FeatureProof | None) -> SourceError | None:
    """Returns why a source's silence cannot be trusted, or None if it brings back known pages."""
    if phrases and phrases.works:
        return None
    if phrases and phrases.tried:
        count = f"{phrases.passed} of {plural(phrases.tried, 'known page')}"
        message = f"{name} brought back {count} by their quoted phrases, so it would miss a leak too."
        return SourceError(FailureKind.MISCONFIGURED, message, "Use a source, or engines, that honour quotation marks.")
    message = f"{name} has not been shown to bring back a known page, so its silence proves nothing."
    remedy = "Test the source. The pages that it finds for a harmless query must be within the crawler's reach."
    return SourceError(FailureKind.UNREACHABLE, message, remedy)


def engines_note(name: str, failed: Collection[str]) -> str | None:
    return f"{name} answered without these of its engines: {', '.join(sorted(failed))}." if failed else None
