"""The rows of our tables that pages expose, as a spreadsheet for a breach notice.

A finding stores only their count. Its page is matched again, so that the rows are those of the table as it is now.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from sqlalchemy import select

from crawler.formats import ExtractedText
from monitor.analysis.check import CheckTargets, check
from monitor.errors import NotFoundError, SeepageError
from monitor.findings.inbox import visible_findings
from monitor.output.downloads import Download
from monitor.output.formatting import plural
from monitor.output.spreadsheets import safe_csv
from monitor.processes.scoring import ScoreRequest
from monitor.profiles.catalogue import profile_row
from monitor.profiles.fits import load_fitted
from monitor.profiles.stored_text import StoredText
from monitor.profiles.tables import indexed_tables
from monitor.store.database import Store
from monitor.store.tables.pages import PageBody, PageVersion
from monitor.store.tables.profiles import Profile
from scoring.records.columns import column_names
from scoring.results import Assessment

_OURS = ("Exposed document", "Exposed columns")  # in front of the tables' own


@dataclass(frozen=True)
class RowExport:
    download: Download
    count: int
    shortfall: str | None = None  # why it has fewer rows than the finding counted; also its last row


class ExposedRows:
    """Gathers the rows that any number of pages expose. Make it before they are scored."""

    def __init__(self, store: Store) -> None:
        self._store = store
        with store.read() as session:
            self._revisions = dict(session.execute(select(Profile.id, Profile.revision)).all())
        # By profile and document, the exposed columns of the row that starts at each offset.
        self._rows: dict[int, dict[int, dict[int, tuple[str, ...]]]] = defaultdict(lambda: defaultdict(dict))

    def __len__(self) -> int:
        return sum(len(rows) for documents in self._rows.values() for rows in documents.values())

    def add(self, assessments: Iterable[Assessment]) -> None:
        for assessment in assessments:
            for document_id, records in ((one.document_id, one.records) for one in assessment.matches if one.records):
                rows, columns = self._rows[assessment.profile_id][document_id], records.columns
                for start in records.rows:
                    rows[start] = tuple(dict.fromkeys(rows[start] + columns)) if start in rows else columns

    def export(self, name: str, shortfall: str | None = None) -> RowExport:
        records = [record for profile_id in self._rows for record in self._records(profile_id)]
        headings = list(dict.fromkeys(heading for _, cells in records for heading in cells))
        rows = [[*_OURS, *headings], *([*ours, *(cells.get(one, "") for one in headings)] for ours, cells in records)]
        data = safe_csv(rows + [[shortfall]] * bool(shortfall)).encode(errors="replace")
        return RowExport(Download(f"{name}-confidential.csv", "text/csv", data), len(records), shortfall)

    def _records(self, profile_id: int) -> Iterator[tuple[tuple[str, str], dict[str, str]]]:
        fitted = load_fitted(self._store, profile_id)
        with self._store.read() as session:
            for document_id, table in indexed_tables(fitted):
                exposed, text = self._rows[profile_id].get(document_id, {}), StoredText(session, document_id)
                name, headings = fitted.documents.store.names[table.document], [one.heading for one in table.columns]
                for start, end in table.rows_at(sorted(exposed)):
                    cells = table.layout.cells(text.span(start, end))
                    named = zip(column_names(headings, len(cells)), cells, strict=False)
                    yield (name, ", ".join(exposed[start])), dict(named)
        with self._store.read() as session:
            if profile_row(session, profile_id).revision != self._revisions.get(profile_id):
                raise SeepageError("The profile changed while its rows were being read. Try again.")


def export_finding(store: Store, visible: Collection[int], finding_id: int) -> RowExport:
    """Returns the rows that a finding's page has shown, in any version that was kept."""
    with store.read() as session:
        [finding] = visible_findings(session, visible, [finding_id])
        kept = select(PageVersion.first_seen_at, PageBody.text).join(PageBody).where(PageBody.text.is_not(None))
        versions = session.execute(kept.where(PageVersion.page_id == finding.page_id)).all()
    exposed, counted = ExposedRows(store), finding.records
    pages = [ScoreRequest(ExtractedText(text or "", "text"), first_seen=seen) for seen, text in versions]
    for checked in check(store, CheckTargets(files=pages), [finding.profile_id]):
        if checked.scored.unreadable:
            raise SeepageError(f"The page could not be matched again: it {checked.scored.unreadable}.")
        exposed.add(checked.scored.assessments)
    if not len(exposed):
        raise NotFoundError(f"The page of finding {finding_id} holds no records of a table that is registered now.")
    shortfall = (
        f"Incomplete: the page held {plural(counted, 'record')} when it was found. "
        f"{plural(counted - len(exposed), 'row')} of those have since left the table or been declared public."
    )
    return exposed.export(f"records-{finding_id}", shortfall if len(exposed) < counted else None)
