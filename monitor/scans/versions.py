"""Stores the contents seen on pages. The same bytes on the same page are stored once."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from monitor import clock
from monitor.store.database import Store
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
