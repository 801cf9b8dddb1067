"""Renders a page, with each of the browser's requests in the ledger."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from crawler.browser import Renderer, Rendering
from crawler.fetch import FetchResult, OutboundRequest
from monitor.outbound.ledger import FetchLedger
from monitor.store.database import Store


def render_on_record(
    store: Store,
    renderer: Renderer,
    url: str,
    profile_id: int | None,
    scan_id: int | None = None,
    check: Callable[[], object] = lambda: None,
    *,
    screenshot: bool = False,
) -> Rendering:
    """`check` is called before any request leaves, and may raise. So may the fetcher."""
    ledger, results = FetchLedger(store, defaultdict(lambda: profile_id), scan_id), list[FetchResult]()

    def announce(departures: list[OutboundRequest]) -> None:
        check()
        ledger.announce(departures)

    def answered(result: FetchResult) -> None:
        results.append(replace(result, body=b""))

    try:
        return renderer.render(url, announce, answered, screenshot=screenshot)
    finally:
        with store.write() as session:
            ledger.settle(session, results)
