"""Rate limits for each host, shared by all workers through PostgreSQL.

Lanes alone are not enough: a page can redirect to another lane's host, and a lane can pass to another worker.
"""

from sqlalchemy import Float, cast, delete, extract, func, select

from crawler.fetch import HostClaim, HostWait
from monitor.store.database import Store
from monitor.store.locks import throttle_write
from monitor.store.tables.scans import HostRateLimit

KEPT_SECONDS = 3600  # after a host's last request, unless it is paused
_NOW = cast(extract("epoch", func.clock_timestamp()), Float)


def grant(store: Store, claims: list[HostClaim]) -> dict[str, HostWait]:
    """Reserves the next request to each host that is free, and returns how long the other hosts must wait."""
    digests, waits = {claim.host: store.digest(claim.host) for claim in claims}, {}
    with throttle_write(store) as session:
        known = select(HostRateLimit).where(HostRateLimit.digest.in_(digests.values()))
        limits = {one.digest: one for one in session.scalars(known)}
        now = session.execute(select(_NOW)).scalar_one()
        for claim in claims:
            if (digest := digests[claim.host]) not in limits:
                limits[digest] = HostRateLimit(digest=digest, taken_at=0, delay=0, paused_until=0)
            if wait := _take(limits[digest], claim, now):
                waits[claim.host] = wait
        session.add_all(limits.values())
    return waits


def forget_idle_hosts(store: Store) -> None:
    with throttle_write(store) as session:
        idle = (HostRateLimit.taken_at < _NOW - KEPT_SECONDS) & (HostRateLimit.paused_until < _NOW)
        session.execute(delete(HostRateLimit).where(idle))


def _take(limit: HostRateLimit, claim: HostClaim, now: float) -> HostWait | None:
    if claim.pause:
        limit.paused_until = max(limit.paused_until, now + claim.pause)
    limit.taken_at = min(limit.taken_at, now)  # in case the clock was set back
    wait = HostWait(turn=limit.taken_at + max(limit.delay, claim.delay) - now, pause=limit.paused_until - now)
    if wait.turn > 0 or wait.pause > 0:
        return wait
    limit.taken_at, limit.delay = now, claim.delay
    return None
