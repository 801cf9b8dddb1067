"""Serper, which resells Google's results."""

from crawler.sources.base import FailureKind, SearchResults, SourceContext, SourceError
from crawler.sources.http import ApiClient, ApiResponse
from crawler.sources.search import QuerySource, candidates, dig, hit_list, required_setting

INTERVAL = 0.2


class SerperSource(QuerySource):
    def __init__(self, context: SourceContext) -> None:
        super().__init__(context.config.result_pages)
        self._headers = {"X-API-KEY": required_setting(context.config.serper_key, "Serper", "SEEPAGE_SERPER_KEY")}
        self._url = f"{context.config.serper_url}/search"
        self._client = ApiClient(context, "Serper", INTERVAL)

    def page(self, query: str, number: int) -> SearchResults:
        # No `num`: with it, free accounts are refused quoted phrases.
        fields = {"q": query, "page": number, "autocorrect": False}
        reply = self._client.call("POST", self._url, "search", query, json=fields, headers=self._headers)
        if reply.status_code != 200:
            raise self._status_error(reply)
        hits = hit_list(dig(reply.json(), "organic"), "Serper")
        found = candidates((hit.get("link"), hit.get("title"), hit.get("snippet")) for hit in hits)
        return SearchResults(found, has_next_page=True)

    def _status_error(self, reply: ApiResponse) -> SourceError:
        message = str(dig(reply.json(), "message")).lower()
        if "not enough credits" in message:
            return SourceError(FailureKind.BLOCKED, "The Serper account has no credits left.", "Buy more credits.")
        if "not allowed" in message:
            remedy = "Move to a paid plan, or use another source."
            return SourceError(FailureKind.BLOCKED, "Serper refuses this form of query from a free account.", remedy)
        if reply.status_code in (401, 403):
            return SourceError(FailureKind.MISCONFIGURED, "Serper rejected the key.", "Check SEEPAGE_SERPER_KEY.")
        return self._client.status_error(reply, "Check SEEPAGE_SERPER_KEY.")
