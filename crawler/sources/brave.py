"""Brave's Web Search API."""

from crawler.replies import retry_after
from crawler.sources.base import FailureKind, SearchResults, SourceContext, SourceError
from crawler.sources.http import ApiClient, ApiResponse
from crawler.sources.search import QuerySource, candidates, dig, hit_list, required_setting, too_long

INTERVAL = 1.1
LAST_PAGE = 10
OPTIONS = {"count": 20, "spellcheck": "false", "text_decorations": "false", "safesearch": "off"}


class BraveSource(QuerySource):
    def __init__(self, context: SourceContext) -> None:
        super().__init__(min(context.config.result_pages, LAST_PAGE))
        key = required_setting(context.config.brave_key, "Brave", "SEEPAGE_BRAVE_KEY")
        self._headers = {"X-Subscription-Token": key, "Accept": "application/json"}
        self._url = f"{context.config.brave_url}/res/v1/web/search"
        self._client = ApiClient(context, "Brave", INTERVAL)

    def page(self, query: str, number: int) -> SearchResults:
        if len(query) > 400 or len(query.split()) > 50:
            return too_long("Brave", "400 characters and 50 words")
        fields = {"q": query, "offset": number - 1, **OPTIONS}
        reply = self._client.call("GET", self._url, "search", query, params=fields, headers=self._headers)
        if reply.status_code != 200:
            raise self._status_error(reply)
        answer = reply.json()
        # With no hits there is no `web` at all.
        if dig(answer, "query") is not None and dig(answer, "web") is None:
            return SearchResults()
        hits = hit_list(dig(answer, "web", "results"), "Brave")
        found = candidates((hit.get("url"), hit.get("title"), hit.get("description")) for hit in hits)
        return SearchResults(found, has_next_page=bool(dig(answer, "query", "more_results_available")))

    def _status_error(self, reply: ApiResponse) -> SourceError:
        code = str(dig(reply.json(), "error", "code"))
        if reply.status_code == 402 or "QUOTA" in code:
            remedy = "Raise the plan's limit, or lower SEEPAGE_QUERY_BUDGET."
            return SourceError(FailureKind.THROTTLED, "The Brave account's quota is used up.", remedy)
        if code == "RATE_LIMITED":
            return self._client.throttled(retry_after(reply.headers.get("retry-after")))
        return self._client.status_error(reply, "Check SEEPAGE_BRAVE_KEY, and that its plan includes web search.")
