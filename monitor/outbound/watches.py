"""Adds, changes and removes watches. They are sent no query."""

import re
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from sqlalchemy import delete, select
from sqlalchemy.orm import defer

from crawler.guard import is_onion
from crawler.urls import BadUrlError, canonical, host
from monitor import clock
from monitor.errors import SeepageError
from monitor.scans import leftovers
from monitor.scans.polls import running_polls
from monitor.scans.steps.conclude import end_early
from monitor.store.database import Store, row_by_id
from monitor.store.locks import exclusive
from monitor.store.tables.scans import Scan, ScanProblem, Watch
from monitor.watches.kinds import KINDS, LONGEST_INTERVAL, MINUTE

DEFAULT_DEPTH = 2
MAX_DEPTH = 10

_CHANNEL = re.compile(
    r"(?:@|(?:https?://)?(?:www\.)?(?:t|telegram)\.me/(?:s/)?)?(\w{3,64})(?:/\d*)?(?:\?.*)?", re.ASCII
)


def add_watch(
    store: Store, kind: str, target: str = "", depth: int = DEFAULT_DEPTH, interval: timedelta | None = None
) -> Watch:
    """Adds a watch, or updates an existing one. An archive's target may be a local file."""
    target = checked_target(kind, target)
    with exclusive(store) as session:
        if not (watch := session.scalar(select(Watch).filter_by(kind=kind, digest=store.digest(target)))):
            seconds = KINDS[kind].interval.total_seconds()
            watch = Watch(kind=kind, target=target, digest=store.digest(target), interval_seconds=round(seconds))
        _change(watch, depth, interval)
        session.add(watch)
    return watch


def change_watch(store: Store, watch_id: int, *, depth: int | None = None, interval: timedelta | None = None) -> Watch:
    with exclusive(store) as session:
        watch = row_by_id(session, Watch, watch_id, "watch")
        if depth and watch.kind != "site":
            raise SeepageError(f"Only a site has a depth, and watch {watch_id} is not one.")
        _change(watch, depth, interval)
    return watch


def poll_soon(store: Store, watch_id: int) -> Watch:
    """Makes a watch due, so that `seepage serve` reads it at its next tick."""
    with exclusive(store) as session:
        watch = row_by_id(session, Watch, watch_id, "watch")
        watch.due_at = clock.now()
    return watch


def get_watch(store: Store, watch_id: int) -> Watch:
    with store.read() as session:
        return row_by_id(session, Watch, watch_id, "watch")


def list_watches(store: Store) -> Sequence[Watch]:
    with store.read() as session:
        return session.scalars(select(Watch).options(defer(Watch.cursor)).order_by(Watch.id)).all()


def remove_watch(store: Store, watch_id: int) -> None:
    """Removes a watch with the pages that wait for its sake, and keeps its findings."""
    with exclusive(store) as session:
        session.delete(row_by_id(session, Watch, watch_id, "watch"))
        leftovers.forget_watch(session, watch_id)
        unfinished = ScanProblem.scan_id.in_(select(Scan.id).where(Scan.finished_at.is_(None)))
        session.execute(delete(ScanProblem).filter_by(watch_id=watch_id).where(unfinished))
        for poll in running_polls(session):
            if poll.watch_id == watch_id:
                end_early(session, poll)


def is_local(kind: str, target: str) -> bool:
    """Whether the target is a file of the server's, which only an administrator may name."""
    return kind == "archive" and "://" not in target


def checked_target(kind: str, target: str) -> str:
    """Returns the target as it is stored. Raises SeepageError."""
    if kind not in KINDS:
        raise SeepageError(f"There is no kind of watch {kind!r}. Choose from {', '.join(KINDS)}.")
    if kind == "gists":
        return ""
    if not (target := target.strip() or KINDS[kind].default_target or ""):
        raise SeepageError("Give the channel's name." if kind == "telegram" else f"Give the {kind}'s URL.")
    if is_local(kind, target):
        if not target.isprintable() or len(target) > 4000 or not (path := Path(target).expanduser()).is_file():
            raise SeepageError(f"There is no file {target}.")
        return str(path.resolve())
    if kind == "telegram" and (channel := _CHANNEL.fullmatch(target)):
        return f"https://t.me/s/{channel[1].lower()}"
    url = _checked_url(target)
    if kind == "telegram" and not re.search(r"/s/\w+$", url):
        raise SeepageError(
            "Give a public channel's name, such as @name or t.me/name. One by invitation cannot be read."
        )
    if kind in ("news", "ransomlook"):  # the root of the service, or of a mirror
        return re.sub(r"(/crawl-data\b.*|/api/recent\b.*|/rss\.xml|/?)$", "/", url.partition("?")[0], count=1)
    return url


def _checked_url(target: str) -> str:
    try:
        if "://" in target:
            return canonical(target)
        # An onion address is its own certificate, so few such sites have another.
        return canonical(f"{'http' if is_onion(host(f'http://{target}')) else 'https'}://{target}")
    except BadUrlError as error:
        raise SeepageError(f"That cannot be watched: {error}.") from None


def _change(watch: Watch, depth: int | None, interval: timedelta | None) -> None:
    if depth is not None:
        if not 0 <= depth <= MAX_DEPTH:
            raise SeepageError(f"The depth must be from 0 to {MAX_DEPTH}.")
        watch.depth = depth if watch.kind == "site" else 0
    if interval is not None:
        if not MINUTE <= interval <= LONGEST_INTERVAL:
            raise SeepageError(f"The interval must be from a minute to {LONGEST_INTERVAL.days} days.")
        watch.interval_seconds = round(interval / MINUTE) * 60
        if watch.polled_at:
            watch.due_at = watch.polled_at + watch.interval
