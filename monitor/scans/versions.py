"""Stores the contents seen on pages. The same bytes on the same page are stored once."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from crawler.formats import ExtractedText
from crawler.formats.extracted import LiveOptions
from monitor import clock
from monitor.processes.reading import RawContent
from monitor.store.database import Store
from monitor.store.tables.frontier import RESOURCE_ROUTES, FoundVia, FrontierEntry
from monitor.store.tables.pages import ContentOrigin, PageBody, PageVersion


@dataclass(frozen=True)
class FetchedContent:
    page_id: int
    origin: ContentOrigin
    data: bytes = field(repr=False)
    final_url: str
    headers: dict[str, str]
    status: int | None = None
    cut_off: str | None = None


def save(store: Store, session: Session, contents: Sequence[FetchedContent]) -> list[PageVersion]:
    """Stores each content as its page's latest version, and returns those versions."""
    hashes = [hashlib.sha256(content.data).hexdigest() for content in contents]
    digests = list(map(store.digest, hashes))
    relevant = select(PageVersion).where(PageVersion.page_id.in_({content.page_id for content in contents}))
    known = session.scalars(relevant.where(PageVersion.latest | PageVersion.digest.in_(digests))).all()
    by_content = {(version.page_id, version.origin, version.digest): version for version in known}
    latest = {(version.page_id, version.origin): version for version in known if version.latest}
    now, versions, new = clock.now(), [], []
    for content, digest, sha256 in zip(contents, digests, hashes, strict=True):
        version = by_content.get((content.page_id, content.origin, digest))
        if version is None:
            version = PageVersion(page_id=content.page_id, origin=content.origin, digest=digest, size=len(content.data))
            version.first_seen_at = now
            by_content[content.page_id, content.origin, digest] = version
            new.append((version, content.data, sha256))
        if (previous := latest.get((content.page_id, content.origin))) is not version:
            if previous:
                previous.latest = False
            # Even if it was scored once, its findings have since followed another version.
            version.latest, version.scored_with = True, None
            latest[content.page_id, content.origin] = version
        version.last_seen_at, version.final_url, version.headers = now, content.final_url, content.headers
        version.status, version.cut_off = content.status, content.cut_off
        versions.append(version)
    session.add_all(version for version, _, _ in new)
    session.flush()
    if new:
        bodies = [{"version_id": version.id, "data": data, "sha256": sha256} for version, data, sha256 in new]
        session.execute(insert(PageBody), bodies)
    return versions


def content_of(version: PageVersion, data: bytes, entry: FrontierEntry | None = None) -> RawContent | ExtractedText:
    """Returns a version's bytes in the form that is scored. Without an entry, it is read as a kept page."""
    if version.origin is ContentOrigin.SNIPPET:
        return ExtractedText(data.decode(), "text")
    if version.picture_text is not None:
        return ExtractedText(version.picture_text, "image")
    content_type, live = version.headers.get("content-type", ""), _live_options(version, entry)
    return RawContent(file_name(version.final_url), data, content_type, version.final_url, live)


def _live_options(version: PageVersion, entry: FrontierEntry | None) -> LiveOptions | None:
    """A feed's post counts as live, for its pictures. Those of an archive's page are not fetched."""
    route, source = (entry.route, entry.source) if entry else (FoundVia.KEPT, None)
    is_post = version.origin is ContentOrigin.BROUGHT and (source == "feed" or route is FoundVia.KEPT)
    if version.origin is not ContentOrigin.FETCHED and not is_post:
        return None
    return LiveOptions(version.is_rendered, route in RESOURCE_ROUTES, wants_pictures=route is not FoundVia.KEPT)


def file_name(url: str) -> str:
    return unquote(url.partition("?")[0].rpartition("/")[2])
