"""Keeping what was seen on pages. The same bytes on the same page are stored once."""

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
    """The version of each, which is now its page's latest."""
    hashes = [hashlib.sha256(seen.data).hexdigest() for seen in contents]
    digests = list(map(store.digest, hashes))
    relevant = select(PageVersion).where(PageVersion.page_id.in_({seen.page_id for seen in contents}))
    known = session.scalars(relevant.where(PageVersion.latest | PageVersion.digest.in_(digests))).all()
    by_content = {(version.page_id, version.origin, version.digest): version for version in known}
    latest = {(version.page_id, version.origin): version for version in known if version.latest}
    now, versions, new = clock.now(), [], []
    for seen, digest, sha256 in zip(contents, digests, hashes, strict=True):
        version = by_content.get((seen.page_id, seen.origin, digest))
        if version is None:
            version = PageVersion(page_id=seen.page_id, origin=seen.origin, digest=digest, size=len(seen.data))
            version.first_seen_at = now
            by_content[seen.page_id, seen.origin, digest] = version
            new.append((version, seen.data, sha256))
        if (previous := latest.get((seen.page_id, seen.origin))) is not version:
            if previous:
                previous.latest = False
            # Even if it was scored once, its findings have since followed another version.
            version.latest, version.scored_with = True, None
            latest[seen.page_id, seen.origin] = version
        version.last_seen_at, version.final_url, version.headers = now, seen.final_url, seen.headers
        version.status, version.cut_off = seen.status, seen.cut_off
        versions.append(version)
    session.add_all(version for version, _, _ in new)
    session.flush()
    if new:
        bodies = [{"version_id": version.id, "data": data, "sha256": sha256} for version, data, sha256 in new]
        session.execute(insert(PageBody), bodies)
    return versions
