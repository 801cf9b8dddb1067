"""Scores an archive's pages as they stream past, so that a clear one is counted and never stored."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

from crawler.sources.base import Polled, PolledCandidate
from monitor.processes.reading import RawContent
from monitor.processes.scoring import ScoredPage, ScoreRequest
from monitor.profiles.fits import active_revisions
from monitor.scans.context import ScanContext
from monitor.scans.steps.batches import PAGES
from monitor.scans.versions import file_name


@dataclass(frozen=True)
class ClearPage:
    cursor: str


Screened = Polled | ClearPage


def screened(ctx: ScanContext, polled: Iterator[Polled]) -> Iterator[Screened]:
    """Yields the same stream, but only a page with a finding keeps its body. An error comes after all before it."""
    unscored: deque[Polled] = deque()
    error: Exception | None = None
    has_ended = False

    def requests(revisions: dict[int, int]) -> Iterator[ScoreRequest]:
        """Ends early once a profile has changed."""
        nonlocal error, has_ended
        try:
            for number, item in enumerate(polled, 1):
                unscored.append(item)
                if isinstance(item, PolledCandidate):
                    page = item.candidate
                    content = RawContent(file_name(page.url), page.body or b"", page.content_type or "", page.url)
                    yield ScoreRequest(content, bulk=True, near_misses=False)
                if not number % PAGES and active_revisions(ctx.store) != revisions:
                    return
        except Exception as fault:  # noqa: BLE001 - raised again below
            error = fault
        has_ended = True

    while not has_ended:
        loaded, pool = ctx.scoring()
        if not loaded.revisions:  # every profile was paused, and these pages must wait for one
            return
        for _, scored in pool.score(requests(loaded.revisions)):
            while not isinstance(item := unscored.popleft(), PolledCandidate):
                yield item
            yield _outcome(item, scored)
    yield from unscored
    if error:
        raise error


def _outcome(polled: PolledCandidate, scored: ScoredPage) -> Screened:
    if scored.findings:
        return polled
    skipped = "; ".join(scored.reading.skipped[:3]) if scored.reading else ""
    if reason := scored.unreadable or (skipped and f"read only in part: {skipped}"):
        return replace(polled, candidate=replace(polled.candidate, body=None, unread=reason))
    return ClearPage(polled.cursor)
