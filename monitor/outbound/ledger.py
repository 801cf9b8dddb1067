"""The record of every outgoing request. An entry is committed before its request leaves, so a kill hides none."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import delete, insert, or_, select
from sqlalchemy.orm import Session

from crawler.fetch import FetchResult, OutboundRequest
from crawler.sources.base import SourceRequest
from monitor.store.database import Store
from monitor.store.tables.profiles import Profile
from monitor.store.tables.scans import LedgerEntry

CRAWLER = "crawler"


def record_outgoing(
    session: Session, outgoing: SourceRequest, scan_id: int | None = None, profile_id: int | None = None
) -> None:
    request = {"source": outgoing.source, "purpose": outgoing.purpose, "url": outgoing.url, "query": outgoing.query}
    session.execute(insert(LedgerEntry), [request | {"scan_id": scan_id, "profile_id": profile_id}])


class FetchLedger:
    """Writes the ledger entries for one batch of fetches, except for profiles that are deleted meanwhile."""

    def __init__(self, store: Store, profile_ids: Mapping[str, int | None], scan_id: int | None = None) -> None:
        """`profile_ids` maps each URL of the batch to the profile that it is fetched for."""
        self._store = store
        self._profile_ids = profile_ids
        self._scan_id = scan_id
        self._announced: dict[str, list[int]] = defaultdict(list)  # the entries' ids, by page

    def announce(self, departures: list[OutboundRequest]) -> None:
        with self._store.write() as session:
            owners = _owners(session)
            departures = [one for one in departures if self._profile_ids[one.page] in owners]
            rows = [self._columns(one.page) | {"purpose": one.purpose, "url": one.url} for one in departures]
            ids = _insert(session, rows)
        for departure, entry_id in zip(departures, ids, strict=True):
            self._announced[departure.page].append(entry_id)

    def settle(self, session: Session, answers: Sequence[FetchResult]) -> None:
        """Replaces the entries written in advance by the requests that were really sent, with time and status."""
        owners = _owners(session)
        answers = [fetched for fetched in answers if self._profile_ids[fetched.url] in owners]
        announced = [entry_id for fetched in answers for entry_id in self._announced.pop(fetched.url, ())]
        session.execute(delete(LedgerEntry).where(LedgerEntry.id.in_(announced)))
        _insert(session, [self._columns(fetched.url) | vars(sent) for fetched in answers for sent in fetched.sent])

    def _columns(self, page: str) -> dict[str, object]:
        return {"scan_id": self._scan_id, "profile_id": self._profile_ids[page], "source": CRAWLER}


def _insert(session: Session, rows: list[dict[str, object]]) -> list[int]:
    """Returns the new ids in the order of `rows`. Both databases assign them so, but may return them unordered."""
    return sorted(session.connection().scalars(insert(LedgerEntry).returning(LedgerEntry.id), rows)) if rows else []


def _owners(session: Session) -> set[int | None]:
    """Returns the profile ids that an entry may refer to, locked against deletion for this transaction."""
    return {None, *session.scalars(select(Profile.id).with_for_update(read=True))}


def entries(
    session: Session,
    visible: Collection[int],
    *,
    scan_id: int | None = None,
    searches_only: bool = False,
    before: int | None = None,
    limit: int = 100,
) -> Sequence[LedgerEntry]:
    """Returns entries, the newest first. For the next page, pass the last one's id as `before`."""
    query = select(LedgerEntry).where(or_(LedgerEntry.profile_id.is_(None), LedgerEntry.profile_id.in_(visible)))
    if scan_id is not None:
        query = query.where(LedgerEntry.scan_id == scan_id)
    if searches_only:
        query = query.where(LedgerEntry.query.is_not(None))
    if before is not None:
        query = query.where(LedgerEntry.id < before)
    return session.scalars(query.order_by(LedgerEntry.id.desc()).limit(limit)).all()
