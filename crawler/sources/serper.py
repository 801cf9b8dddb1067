"""Serper, which resells Google's results."""

from crawler.sources.base import FailureKind, Search, SearchResults, SourceContext, SourceError
from crawler.sources.http import ApiClient, ApiResponse
from crawler.sources.search import QuerySource, candidates, dig, hit_list, required_setting

INTERVAL = 0.2
LANGUAGES = {"fil": "tl", "he": "iw", "nb": "no", "sh": "hr", "zh": "zh-cn"}  # where Google's code is not ours


class SerperSource(QuerySource):
    def __init__(self, context: SourceContext) -> None:
        self._headers = {"X-API-KEY": required_setting(context.config.serper_key, "Serper", "SEEPAGE_SERPER_KEY")}
        self._url = f"{context.config.serper_url}/search"
        self._client = ApiClient(context, "Serper", INTERVAL)

    def request(self, search: Search) -> SearchResults:
        # No `num`: with it, free accounts are refused quoted phrases.
        fields = {"q": search.text, "page": search.page, "autocorrect": False}
        fields |= {"hl": LANGUAGES.get(search.language, search.language)} if search.language else {}
        fields |= {"tbs": f"qdr:{search.period[0]}"} if search.period else {}
        reply = self._client.call("POST", self._url, search.purpose, search.text, json=fields, headers=self._headers)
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
