"""Checks URLs as a visitor sees them: shells in a browser, pages with their pictures, and listings with their files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from crawler import browser
from crawler.fetch import Fetcher, FetcherError, FetchRequest, FetchResult, Outcome
from crawler.formats.extracted import SCRIPT_WALL, LiveOptions, PageResources
from crawler.guard import is_onion
from crawler.policy import ProxyError
from crawler.urls import host
from monitor.errors import SeepageError
from monitor.outbound import budgets
from monitor.outbound.config import policy
from monitor.outbound.ledger import FetchLedger
from monitor.outbound.rendering import render_on_record
from monitor.processes.child import Failure
from monitor.processes.reading import RawContent
from monitor.processes.scoring import ScoredPage, ScoreRequest, ScoringPool
from monitor.store.database import Store


def scored_urls(
    store: Store,
    pool: ScoringPool,
    urls: Sequence[str],
    profile_id: int | None,
    *,
    pictures: bool,
    follow_listings: bool,
) -> Iterator[tuple[ScoreRequest, ScoredPage]]:
    """Yields each page as it is finished. A picture counts as part of its page, and a listed file as a page."""
    settings, rules = store.settings, policy(store.settings)
    left = _Budget(settings.render_budget, settings.picture_budget, settings.link_budget if follow_listings else None)
    options = LiveOptions(wants_pictures=pictures and settings.picture_budget > 0)
    try:
        with Fetcher(rules) as fetcher, browser.Renderer(fetcher, rules) as renderer:
            yield from _LiveCheck(store, pool, fetcher, renderer, profile_id, left).run(urls, options)
    except (ProxyError, FetcherError) as error:
        raise SeepageError(str(error)) from None


@dataclass
class _Budget:
    renderings: int
    pictures: int
    listed: int | None  # None if listings are not followed


@dataclass
class _LiveCheck:
    store: Store
    pool: ScoringPool
    fetcher: Fetcher
    renderer: browser.Renderer
    profile_id: int | None
    left: _Budget

    def run(self, urls: Sequence[str], options: LiveOptions) -> Iterator[tuple[ScoreRequest, ScoredPage]]:
        known = set(urls)
        while urls:
            listed: list[str] = []
            for request, scored in self._finished(urls, options):
                new = [url for url in _resources(scored).listed if url not in known]
                if self.left.listed is None:
                    yield request, _lacking(scored, ["the files that it lists: check each of them"] if new else [])
                    continue
                taken, refused = new[: self.left.listed], new[self.left.listed :]
                self.left.listed -= len(taken)
                known.update(taken)
                listed += taken
                yield request, _lacking(scored, [f"{url}: {budgets.PAST_LISTED}" for url in refused])
            urls, options = listed, replace(options, is_resource=True)

    def _finished(self, urls: Sequence[str], options: LiveOptions) -> Iterator[tuple[ScoreRequest, ScoredPage]]:
        """Pages that need more requests wait for the end, so that they hold up no other. The budgets bound them."""
        waiting: list[tuple[ScoreRequest, ScoredPage, tuple[str, ...]]] = []  # a shell has no pictures yet
        for request, scored in self.pool.score(_request(page, options) for page in self._fetch(urls)):
            is_shell = bool(scored.reading and scored.reading.wall == SCRIPT_WALL and not request.incomplete)
            if is_shell and not (obstacle := self._spend_rendering()):
                waiting.append((request, scored, ()))
                continue
            scored, pictures = self._spend_pictures(_unrendered(scored, obstacle) if is_shell else scored)
            if pictures:
                waiting.append((request, scored, pictures))
            else:
                yield request, scored
        for request, scored, pictures in waiting:
            if not pictures:
                request, scored = self._rendered(request, scored, options)
                scored, pictures = self._spend_pictures(scored)
            yield request, self._with_pictures(request, scored, pictures) if pictures else scored

    def _spend_rendering(self) -> str | None:
        """Returns why one more page cannot be rendered, if it cannot."""
        self.left.renderings -= 1
        if self.left.renderings < 0:
            return budgets.PAST_RENDERINGS
        return None if browser.is_installed() else browser.NOT_INSTALLED

    def _spend_pictures(self, scored: ScoredPage) -> tuple[ScoredPage, tuple[str, ...]]:
        pictures = _resources(scored).pictures
        taken, refused = pictures[: self.left.pictures], pictures[self.left.pictures :]
        self.left.pictures -= len(taken)
        return _lacking(scored, [f"{url}: {budgets.PAST_PICTURES}" for url in refused]), taken

    def _rendered(
        self, request: ScoreRequest, scored: ScoredPage, options: LiveOptions
    ) -> tuple[ScoreRequest, ScoredPage]:
        rendering = render_on_record(self.store, self.renderer, str(request.key), self.profile_id)
        if not rendering.page:
            return request, _unrendered(scored, rendering.failure)
        rendered = _request(rendering.page, replace(options, is_rendered=True))
        [shown] = self.pool.score([replace(rendered, key=request.key)])
        return shown

    def _with_pictures(self, request: ScoreRequest, scored: ScoredPage, urls: Sequence[str]) -> ScoredPage:
        content = request.content
        assert isinstance(content, RawContent) and content.live and scored.reading
        fetched = sorted(self._fetch(urls, is_onion(host(content.url))), key=lambda one: urls.index(one.url))
        shown = (one for one in fetched if one.outcome is not Outcome.GONE)
        live = replace(content.live, pictures=tuple((one.url, one.failure or one.cut_off or one.body) for one in shown))
        [(_, whole)] = self.pool.score([replace(request, content=replace(content, live=live))])
        if not whole.reading:
            return _lacking(scored, [f"its pictures: {whole.unreadable}"])
        return _lacking(whole, [reason for reason in scored.reading.skipped if reason not in whole.reading.skipped])

    def _fetch(self, urls: Sequence[str], through_tor: bool = False) -> Iterator[FetchResult]:
        """Yields each page as it arrives, while the next ones are being fetched."""
        ledger, answered = FetchLedger(self.store, dict.fromkeys(urls, self.profile_id)), []
        try:
            for page in self.fetcher.fetch(
                (FetchRequest(url, through_tor=through_tor) for url in urls), ledger.announce
            ):
                answered.append(replace(page, body=b"", headers={}))
                yield page
        finally:
            for start in range(0, len(answered), 1000):
                with self.store.write() as session:
                    ledger.settle(session, answered[start : start + 1000])


def _request(page: FetchResult, options: LiveOptions) -> ScoreRequest:
    """Builds the request for a response. An error page is scored too, since a browser would show it."""
    if page.failure and not page.body:
        return ScoreRequest(Failure(page.failure), page.url)
    live = options if page.outcome is Outcome.OK else None
    content = RawContent(page.final_url, page.body, page.content_type or "", page.final_url, live)
    return ScoreRequest(content, page.url, incomplete=page.failure or page.cut_off)


def _resources(scored: ScoredPage) -> PageResources:
    return (scored.reading and scored.reading.resources) or PageResources()


def _unrendered(scored: ScoredPage, reason: str | None) -> ScoredPage:
    return _lacking(scored, [reason or ""]) if scored.findings else replace(scored, unreadable=reason)


def _lacking(scored: ScoredPage, reasons: Sequence[str]) -> ScoredPage:
    if not (scored.reading and reasons):
        return scored
    return replace(scored, reading=replace(scored.reading, skipped=(*scored.reading.skipped, *reasons)))
