"""Samples clear pages from earlier scans, as a background corpus for context graphs that have no public text."""

from collections.abc import Iterator

from sqlalchemy import delete, exists, select

from monitor.errors import SeepageError
from monitor.processes.child import Failure
from monitor.processes.pool import ProcessPool
from monitor.processes.reading import RawContent, read_content
from monitor.profiles.catalogue import bump_revision
from monitor.progress import Progress, no_progress
from monitor.store.database import Store
from monitor.store.tables.findings import Finding
from monitor.store.tables.frontier import FrontierEntry
from monitor.store.tables.pages import PageBody, PageScores, PageVersion
from monitor.store.tables.profiles import Document, DocumentKind

MAX_PAGES = 500
MAX_CHARACTERS = 20_000  # of each


def learn_background(store: Store, profile_id: int, progress: Progress = no_progress) -> int:
    """Replaces the profile's background by the latest clear pages on its subject. Returns their number."""
    version_ids = _clear_versions(store, profile_id)
    texts = []
    with ProcessPool(read_content) as pool:
        for done, (_, reading) in enumerate(pool.map(_contents(store, version_ids)), 1):
            progress("Reading clear pages", done, len(version_ids))
            if not isinstance(reading, Failure) and reading.text.strip():
                texts.append(reading.text[:MAX_CHARACTERS])
    if not texts:
        raise SeepageError("No scan has yet kept a clear page on this profile's subject.")
    columns = {"profile_id": profile_id, "kind": DocumentKind.BACKGROUND, "name": "a clear page", "format": "text"}
    with store.write() as session:
        bump_revision(session, profile_id)
        session.execute(delete(Document).filter_by(profile_id=profile_id, kind=DocumentKind.BACKGROUND))
        session.add_all(Document(**columns, text=text, length=len(text), digest=store.digest(text)) for text in texts)
    return len(texts)


def _clear_versions(store: Store, profile_id: int) -> list[int]:
    """Returns the version ids of pages without findings that hold the profile's terms or came from its queries."""
    near, searched = (
        exists().where(table.page_id == PageVersion.page_id, table.profile_id == profile_id)
        for table in (PageScores, FrontierEntry)
    )
    clear = select(PageVersion.id).where(
        PageVersion.latest,
        PageVersion.scored_with.is_not(None),
        PageVersion.unreadable.is_(None),
        PageVersion.picture_text.is_(None),
        ~exists().where(Finding.page_id == PageVersion.page_id),
        near | searched,
    )
    with store.read() as session:
        return list(session.scalars(clear.order_by(PageVersion.last_seen_at.desc()).limit(MAX_PAGES)))


def _contents(store: Store, version_ids: list[int]) -> Iterator[RawContent]:
    for version_id in version_ids:
        with store.read() as session:
            stored = select(PageVersion.headers, PageBody.data).join(PageBody).where(PageVersion.id == version_id)
            kept = session.execute(stored).first()
        if kept:
            yield RawContent("", kept.data, kept.headers.get("content-type", ""))
