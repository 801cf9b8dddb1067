"""The operator's own SearXNG, through its JSON interface."""

import re
from dataclasses import replace
from typing import Any

from crawler.replies import retry_after
from crawler.sources.base import FailureKind, Search, SearchResults, SourceContext, SourceError
from crawler.sources.http import ApiClient, ApiResponse
from crawler.sources.search import QuerySource, candidates, dig, hit_list, required_setting

ENGINE_NAME = re.compile(r"[\w .-]{1,30}")
ENGINE_REST = 180.0  # seconds, for which SearXNG suspends an engine that limits its requests
LANGUAGES = {"sh": "all", "fil": "all"}  # where its code is not ours


class SearxngSource(QuerySource):
    def __init__(self, context: SourceContext) -> None:
        base = required_setting(context.config.searxng_url, "SearXNG", "SEEPAGE_SEARXNG_URL")
        self._url = base.rstrip("/").removesuffix("/search") + "/search"
        policy = replace(context.policy, proxy=None) if context.config.searxng_direct else context.policy
        self._client = ApiClient(replace(context, policy=policy.for_own_server()), "SearXNG")
        self._takes_posts = True

    def request(self, search: Search) -> SearchResults:
        # Without a language it takes its own default, and not "any".
        language = LANGUAGES.get(search.language, search.language) if search.language else "all"
        fields = {"q": search.text, "format": "json", "pageno": search.page, "safesearch": 0, "language": language}
        reply = self._ask(fields | ({"time_range": search.period.value} if search.period else {}), search.purpose)
        if reply.status_code != 200:
            raise self._status_error(reply)
        answer = reply.json()
        hits = hit_list(dig(answer, "results"), "SearXNG")
        found = candidates((hit.get("url"), hit.get("title"), hit.get("content")) for hit in hits)
        failures = answer.get("unresponsive_engines")
        if not failures or not isinstance(failures, list):
            return SearchResults(found, has_next_page=True)
        names = [str(failure[0]) if isinstance(failure, list) and failure else "" for failure in failures]
        failed = frozenset(name if ENGINE_NAME.fullmatch(name) else "one without a name" for name in names)
        return SearchResults(found, _engines_error(failed, str(failures)), has_next_page=True, failed_engines=failed)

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


def _engines_error(names: frozenset[str], reasons: str) -> SourceError:
    """The error for SearXNG's failed engines. Their reasons could echo the query, so they only decide its kind."""
    if "too many" in reasons.lower():
        kind, how, rest = FailureKind.THROTTLED, "throttled", ENGINE_REST
    elif re.search("captcha|denied", reasons, re.IGNORECASE):
        kind, how, rest = FailureKind.BLOCKED, "blocked", 20 * ENGINE_REST
    else:
        kind, how, rest = FailureKind.UNREACHABLE, "not answering", None
    remedy = "Raise SEEPAGE_POLITE_DELAY, or enable other engines in its settings.yml."
    return SourceError(kind, f"SearXNG's engines are {how}: {', '.join(sorted(names))}.", remedy, rest)
