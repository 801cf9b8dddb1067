"""The operator's own SearXNG, through its JSON interface."""

import re
from dataclasses import replace
from typing import Any

from crawler.replies import retry_after
from crawler.sources.base import TEST_QUERY, FailureKind, SearchResults, SourceContext, SourceError
from crawler.sources.http import ApiClient, ApiResponse
from crawler.sources.search import QuerySource, RecentHits, candidates, dig, hit_list, required_setting

ENGINE_NAME = re.compile(r"[\w .-]{1,30}")


class SearxngSource(QuerySource):
    def __init__(self, context: SourceContext) -> None:
        super().__init__(context.config.result_pages)
        base = required_setting(context.config.searxng_url, "SearXNG", "SEEPAGE_SEARXNG_URL")
        self._url = base.rstrip("/").removesuffix("/search") + "/search"
        policy = replace(context.policy, proxy=None) if context.config.searxng_direct else context.policy
        self._client = ApiClient(replace(context, policy=policy.for_own_server()), "SearXNG")
        self._recent_hits = RecentHits()
        self._takes_posts = True

    def page(self, query: str, number: int) -> SearchResults:
        page = self._page(query, number, "search")
        # Some engine is nearly always failing. If all of them are, nothing was searched at all.
        suspected = None if page.candidates or self._recent_hits else page.error
        if suspected and not self._page(TEST_QUERY, 1, "control").candidates:
            raise suspected
        return page

    def _page(self, query: str, number: int, purpose: str) -> SearchResults:
        reply = self._ask({"q": query, "format": "json", "pageno": number, "safesearch": 0}, purpose)
        if reply.status_code != 200:
            raise self._status_error(reply)
        answer = reply.json()
        hits = hit_list(dig(answer, "results"), "SearXNG")
        if hits:
            self._recent_hits.renew()
        found = candidates((hit.get("url"), hit.get("title"), hit.get("content")) for hit in hits)
        return SearchResults(found, has_next_page=True, error=_failed_engines(answer.get("unresponsive_engines")))

    def _ask(self, fields: dict[str, Any], purpose: str) -> ApiResponse:
        # POST keeps the query out of access logs, but a gateway may allow only GET.
        if self._takes_posts:
            reply = self._client.call("POST", self._url, purpose, fields["q"], data=fields)
            if reply.status_code not in (405, 501):
                return reply
            self._takes_posts = False
        return self._client.call("GET", self._url, purpose, fields["q"], params=fields)

    def _status_error(self, reply: ApiResponse) -> SourceError:
        if reply.status_code == 403:
            remedy = "Add json to search.formats in its settings.yml."
            return SourceError(FailureKind.MISCONFIGURED, "SearXNG refuses to answer in JSON.", remedy)
        if reply.status_code == 429:
            remedy = "Add this machine to pass_ip in its limiter.toml, or turn its limiter off."
            return self._client.throttled(retry_after(reply.headers.get("retry-after")), remedy)
        return self._client.status_error(reply, "Set SEEPAGE_SEARXNG_URL to the address of its search page.")


def _failed_engines(failures: Any) -> SourceError | None:
    """The error for SearXNG's failed engines. Their reasons could echo the query, so they only decide its kind."""
    if not failures or not isinstance(failures, list):
        return None
    names = [str(failure[0]) for failure in failures if isinstance(failure, list) and failure]
    listed = ", ".join(name for name in names if ENGINE_NAME.fullmatch(name))
    reasons = str(failures).lower()
    if "too many" in reasons:
        kind, how = FailureKind.THROTTLED, "throttled"
    elif "captcha" in reasons or "denied" in reasons:
        kind, how = FailureKind.BLOCKED, "blocked"
    else:
        kind, how = FailureKind.UNREACHABLE, "not answering"
    remedy = "Raise SEEPAGE_POLITE_DELAY, or disable engines that keep failing in its settings.yml."
    return SourceError(kind, f"Some of SearXNG's engines are {how}: {listed}.", remedy)
