"""Brave's Web Search API. Its terms forbid storing results, so only their addresses are taken, to be fetched."""

from crawler.replies import retry_after
from crawler.sources.base import FailureKind, Search, SearchResults, SourceContext, SourceError
from crawler.sources.http import ApiClient, ApiResponse
from crawler.sources.search import QuerySource, candidates, dig, hit_list, required_setting, too_long

INTERVAL = 1.1
OPTIONS = {"count": 20, "spellcheck": "false", "text_decorations": "false", "safesearch": "off"}
_SAME_CODE = "ar bg bn ca cs da de en es fi fr he hi hu is it ko lt lv ms nb nl pl ro ru sk sl sv ta tr uk vi"
# It refuses a code that it does not know.
LANGUAGES = {code: code for code in _SAME_CODE.split()} | {"ja": "jp", "pt": "pt-br", "sh": "hr", "zh": "zh-hans"}


class BraveSource(QuerySource):
    def __init__(self, context: SourceContext) -> None:
        key = required_setting(context.config.brave_key, "Brave", "SEEPAGE_BRAVE_KEY")
        self._headers = {"X-Subscription-Token": key, "Accept": "application/json"}
        self._url = f"{context.config.brave_url}/res/v1/web/search"
        self._client = ApiClient(context, "Brave", INTERVAL)

    def request(self, search: Search) -> SearchResults:
        if len(search.text) > 400 or len(search.text.split()) > 50:
            return too_long("Brave", "400 characters and 50 words")
        fields = {"q": search.text, "offset": search.page - 1, **OPTIONS}
        fields |= {"search_lang": LANGUAGES[search.language]} if search.language in LANGUAGES else {}
        fields |= {"freshness": f"p{search.period[0]}"} if search.period else {}
        reply = self._client.call("GET", self._url, search.purpose, search.text, params=fields, headers=self._headers)
        if reply.status_code != 200:
            raise self._status_error(reply)
        answer = reply.json()
        # With no hits there is no `web` at all.
        if dig(answer, "query") is not None and dig(answer, "web") is None:
            return SearchResults()
        hits = hit_list(dig(answer, "web", "results"), "Brave")
        found = candidates((hit.get("url"), None, None) for hit in hits)
        return SearchResults(found, has_next_page=bool(dig(answer, "query", "more_results_available")))

    def _status_error(self, reply: ApiResponse) -> SourceError:
        code = str(dig(reply.json(), "error", "code"))
        if reply.status_code == 402 or "QUOTA" in code:
            remedy = "Raise the plan's limit, or lower SEEPAGE_QUERY_BUDGET."
            return SourceError(FailureKind.THROTTLED, "The Brave account's quota is used up.", remedy)
        if code == "RATE_LIMITED":
            return self._client.throttled(retry_after(reply.headers.get("retry-after")))
        return self._client.status_error(reply, "Check SEEPAGE_BRAVE_KEY, and that its plan includes web search.")
