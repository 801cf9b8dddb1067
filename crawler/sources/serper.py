"""Serper, which resells Google's results."""

from crawler.policy import Policy
from crawler.sources.base import Announce, SourceError, Trouble
from crawler.sources.http import Client, Reply
from crawler.sources.registry import SourceConfig
from crawler.sources.search import ResultPage, SearchSource, candidates, dig, records, required

INTERVAL = 0.2


class Serper(SearchSource):
    def __init__(self, name: str, config: SourceConfig, policy: Policy, announce: Announce) -> None:
        super().__init__(config.result_pages)
        self._headers = {"X-API-KEY": required(config.serper_key, "Serper", "SEEPAGE_SERPER_KEY")}
        self._url = f"{config.serper_url}/search"
        self._client = Client(name, "Serper", policy, announce, INTERVAL)

    def close(self) -> None:
        self._client.close()

    def page(self, query: str, number: int) -> ResultPage:
        # No `num`: with it, free accounts are refused quoted phrases.
        fields = {"q": query, "page": number, "autocorrect": False}
        reply = self._client.ask("POST", self._url, "search", query, json=fields, headers=self._headers)
        if reply.status != 200:
            raise self._refusal(reply)
        hits = records(dig(reply.json(), "organic"), "Serper")
        found = candidates((hit.get("link"), hit.get("title"), hit.get("snippet")) for hit in hits)
        return ResultPage(found, more=True)

    def _refusal(self, reply: Reply) -> SourceError:
        message = str(dig(reply.json(), "message")).lower()
        if "not enough credits" in message:
            return SourceError(Trouble.BLOCKED, "The Serper account has no credits left.", "Buy more credits.")
        if "not allowed" in message:
            remedy = "Move to a paid plan, or use another source."
            return SourceError(Trouble.BLOCKED, "Serper refuses this form of query from a free account.", remedy)
        if reply.status in (401, 403):
            return SourceError(Trouble.MISCONFIGURED, "Serper rejected the key.", "Check SEEPAGE_SERPER_KEY.")
        return self._client.refusal(reply, "Check SEEPAGE_SERPER_KEY.")
