"""The tables in a profile's documents, and people's decisions on which of their columns identify records."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import count

from sqlalchemy import select

from monitor.errors import NotFoundError, SeepageError
from monitor.profiles.catalogue import bump_revision
from monitor.profiles.fits import load_fitted
from monitor.progress import Progress, no_progress
from monitor.store.database import Store
from monitor.store.tables.profiles import Document
from scoring.fitting import FittedProfile
from scoring.matching.registry import RETRIEVERS
from scoring.records.index import IndexedTable
from scoring.retrieval.records import RecordRetriever


@dataclass(frozen=True)
class TableColumn:
    heading: str
    holds: str | None  # such as "email address"; None if it is empty
    identifying: bool
    chosen: bool  # by a person


@dataclass(frozen=True)
class Table:
    document_id: int
    document: str
    number: int  # among the document's tables, from 1
    rows: int
    watched: bool  # as records; otherwise only a copy of its rows in their order is found
    columns: list[TableColumn]

    @property
    def identified_by(self) -> list[str]:
        return [column.heading for column in self.columns if column.identifying and self.watched]


def indexed_tables(fitted: FittedProfile) -> list[tuple[int, IndexedTable]]:
    """Returns each table with its document's id."""
    index = fitted.documents.indexes[RETRIEVERS.index(RecordRetriever)]
    return [(fitted.documents.store.ids[table.document], table) for table in index.tables]


def list_tables(store: Store, profile_id: int, progress: Progress = no_progress) -> list[Table]:
    fitted, numbers = load_fitted(store, profile_id, progress), defaultdict[int, Iterator[int]](lambda: count(1))
    return [
        Table(
            document_id=document_id,
            document=fitted.documents.store.names[table.document],
            number=next(numbers[document_id]),
            rows=len(table),
            watched=bool(table.fields),
            columns=[
                TableColumn(column.heading, next(iter(column.kinds), None), column.identifying, column.chosen)
                for column in table.columns
            ],
        )
        for document_id, table in indexed_tables(fitted)
    ]


def choose_columns(
    store: Store,
    profile_id: int,
    document_id: int,
    *,
    identifying: Collection[str] = (),
    not_identifying: Collection[str] = (),
    reset: bool = False,
) -> None:
    """Decides for these headings in all of a document's tables and later versions. `reset` first drops the rest."""
    columns = [
        column for one in list_tables(store, profile_id) if one.document_id == document_id for column in one.columns
    ]
    if not columns:
        raise NotFoundError(f"The profile has no table in a document {document_id}.")
    headings = {column.heading.casefold(): column.heading for column in columns}
    chosen = {_normalised(one): True for one in identifying}
    for heading in (*identifying, *not_identifying):
        if _normalised(heading) not in headings:
            raise SeepageError(f"There is no column “{heading}”. Choose from {', '.join(headings.values())}.")
    for heading in not_identifying:
        if chosen.setdefault(_normalised(heading), False):
            raise SeepageError(f"“{heading}” cannot both identify records and not.")
    with store.write() as session:
        bump_revision(session, profile_id)
        if not (document := session.scalar(select(Document).filter_by(profile_id=profile_id, id=document_id))):
            raise NotFoundError(f"The profile has no document {document_id}.")
        document.identifying = ({} if reset else document.identifying or {}) | chosen


def _normalised(heading: str) -> str:
    return " ".join(heading.split()).casefold()
