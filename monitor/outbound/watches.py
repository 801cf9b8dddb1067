"""The sites, feeds, gist feed and archives that every scan reads. They are sent no query."""

from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import select

from crawler.sources.registry import POLLED_SOURCES
from crawler.urls import BadUrlError, canonical
from monitor.errors import SeepageError
from monitor.store.database import Store, row_by_id
from monitor.store.locks import exclusive
from monitor.store.tables.scans import Watch

DEFAULT_DEPTH = 2
MAX_DEPTH = 10


def add_watch(store: Store, kind: str, target: str = "", depth: int = DEFAULT_DEPTH) -> Watch:
    """Adds a watch, or updates the depth of an existing one. An archive's target may be a local file."""
    if kind not in POLLED_SOURCES:
        raise SeepageError(f"There is no kind of watch {kind!r}. Choose from {', '.join(POLLED_SOURCES)}.")
    if not 0 <= depth <= MAX_DEPTH:
        raise SeepageError(f"The depth must be from 0 to {MAX_DEPTH}.")
    target = _checked_target(kind, target.strip())
    with exclusive(store) as session:
        watch = session.scalar(select(Watch).filter_by(kind=kind, digest=store.digest(target)))
        watch = watch or Watch(kind=kind, target=target, digest=store.digest(target))
        watch.depth = depth if kind == "site" else 0
        session.add(watch)
    return watch


def list_watches(store: Store) -> Sequence[Watch]:
    with store.read() as session:
        return session.scalars(select(Watch).order_by(Watch.id)).all()


def remove_watch(store: Store, watch_id: int) -> None:
    """Removes a watch, and keeps its findings."""
    with exclusive(store) as session:
        session.delete(row_by_id(session, Watch, watch_id, "watch"))


def _checked_target(kind: str, target: str) -> str:
    if kind == "gists":
        return ""
    if not target:
        raise SeepageError(f"Give the {kind}'s URL.")
    if kind == "archive" and "://" not in target:
        if not (path := Path(target).expanduser()).is_file():
            raise SeepageError(f"There is no file {target}.")
        return str(path.resolve())
    try:
        return canonical(target if "://" in target else f"https://{target}")
    except BadUrlError as error:
        raise SeepageError(f"That cannot be watched: {error}.") from None
