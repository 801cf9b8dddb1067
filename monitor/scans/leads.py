"""Which profiles led a scan to each page. A page is fetched once, but counts for every one of them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Subquery, delete, exists, insert, select, union_all
from sqlalchemy.orm import Session

from monitor.store.tables.frontier import IS_DONE, FrontierEntry, FurtherLead, ScanOverlap
from monitor.store.tables.profiles import Profile


@dataclass(frozen=True)
class Overlap:
    """Pages that the same several profiles led to. None among them stands for a watch."""

    profile_ids: list[int | None]
    pages: int
    unreadable: int


def leads_in(scan_id: int) -> Subquery:
    """Selects an `entry_id` and a `profile_id` for each profile that led to an entry, or None for a watch."""
    in_scan = FrontierEntry.scan_id == scan_id
    first = select(FrontierEntry.id.label("entry_id"), FrontierEntry.profile_id).where(in_scan)
    further = select(FurtherLead.entry_id, FurtherLead.profile_id).join(FrontierEntry).where(in_scan)
    return union_all(first, further).subquery()


def is_seen_by(visible: Collection[int]) -> ColumnElement[bool]:
    """Whether a watch, or one of these profiles, led to the entry."""
    first, further = (of.profile_id.is_(None) | of.profile_id.in_(visible) for of in (FrontierEntry, FurtherLead))
    return first | exists().where(FurtherLead.entry_id == FrontierEntry.id, further)


def widest(session: Session, entry_ids: Collection[int]) -> dict[int, int | None]:
    """Returns for each entry the lead that most users may see: a watch, else a profile that is not restricted."""
    first = select(FrontierEntry.id.label("entry_id"), FrontierEntry.profile_id).where(FrontierEntry.id.in_(entry_ids))
    further = select(FurtherLead.entry_id, FurtherLead.profile_id).where(FurtherLead.entry_id.in_(entry_ids))
    restricted = set(session.scalars(select(Profile.id).where(Profile.restricted)))
    found = [*session.execute(first), *session.execute(further)]
    found.sort(key=lambda lead: (lead.profile_id is not None, lead.profile_id in restricted))
    return dict(map(tuple, reversed(found)))


def profiles_of(session: Session, entry: FrontierEntry) -> list[int | None]:
    return [entry.profile_id, *session.scalars(select(FurtherLead.profile_id).filter_by(entry_id=entry.id))]


def add_further(session: Session, others: Collection[tuple[FrontierEntry, FurtherLead]]) -> None:
    """Adds each lead to its entry, unless the same profile has led there already."""
    if not others:
        return
    session.flush()
    stored = select(FurtherLead.entry_id, FurtherLead.profile_id)
    known = set(map(tuple, session.execute(stored.where(FurtherLead.entry_id.in_({one.id for one, _ in others})))))
    for entry, lead in others:
        if (entry.id, lead.profile_id) not in known:
            known.add((entry.id, lead.profile_id))
            lead.entry_id = entry.id
            session.add(lead)


def carry_over(session: Session, scan_id: int, last_scan_id: int) -> None:
    """Copies the further leads of the entries that a scan has taken over from the last."""
    now = FrontierEntry.__table__.alias()
    same = (now.c.page_id == FrontierEntry.page_id) & (now.c.variant == FrontierEntry.variant)
    columns = ("profile_id", "source", "query_id")
    carried = select(now.c.id, *(getattr(FurtherLead, name) for name in columns)).join_from(FurtherLead, FrontierEntry)
    carried = carried.join(now, same).where(FrontierEntry.scan_id == last_scan_id, now.c.scan_id == scan_id)
    session.execute(insert(FurtherLead).from_select(["entry_id", *columns], carried))


def hand_over(session: Session, profile_id: int) -> None:
    """Passes the entries of a profile that is being deleted to whoever else led to their pages."""
    shared = select(FrontierEntry, FurtherLead).join(FurtherLead).where(FrontierEntry.profile_id == profile_id)
    for entry, lead in dict(session.execute(shared).all()).items():
        entry.profile_id, entry.source, entry.query_id = lead.profile_id, lead.source, lead.query_id
        session.delete(lead)


def record_overlaps(session: Session, scan_id: int) -> None:
    """Counts the shared pages as a scan ends, since its entries are not kept for as long as its counts."""
    session.execute(delete(ScanOverlap).filter_by(scan_id=scan_id))
    failed = IS_DONE & FrontierEntry.failure.is_not(None)
    shared = select(FrontierEntry.id, FrontierEntry.profile_id, failed, FurtherLead.profile_id).join(FurtherLead)
    members, unread = defaultdict[int, set[int | None]](set), set[int]()
    for entry_id, first, is_unread, further in session.execute(shared.where(FrontierEntry.scan_id == scan_id)):
        members[entry_id] |= {first, further}
        if is_unread:
            unread.add(entry_id)
    unreadable = Counter(frozenset(members[entry_id]) for entry_id in unread)
    session.add_all(
        ScanOverlap(scan_id=scan_id, profile_ids=list(group), pages=pages, unreadable=unreadable[group])
        for group, pages in Counter(map(frozenset, members.values())).items()
    )


def overlaps(session: Session, scan_ids: Collection[int]) -> defaultdict[int, list[Overlap]]:
    """Returns each scan's overlaps, by its id."""
    by_scan = defaultdict(list)
    for one in session.scalars(select(ScanOverlap).where(ScanOverlap.scan_id.in_(scan_ids))):
        by_scan[one.scan_id].append(Overlap(one.profile_ids, one.pages, one.unreadable))
    return by_scan


def overcounted(shared: Iterable[Overlap], hidden: Collection[int | None]) -> int:
    """Returns by how much the hidden profiles' pages, added up, exceed the pages that only they led to."""
    times = ((one, sum(profile_id in hidden for profile_id in one.profile_ids)) for one in shared)
    return sum(one.pages * (counted - (counted == len(one.profile_ids))) for one, counted in times)
