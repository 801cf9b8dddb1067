"""GitHub's searches of code and of issues. A token also sees private repositories, whose hits are no leak."""

import time
from abc import abstractmethod
from typing import Any

from crawler.policy import NetworkPolicy
from crawler.replies import MAX_RETRY_AFTER, retry_after
from crawler.sources.base import TRY_LATER, Announce, FailureKind, SourceConfig, SourceError
from crawler.sources.http import ApiClient, ApiResponse
from crawler.sources.search import ResultPage, SearchSource, candidates, dig, hit_list, required_setting, too_long

PER_PAGE = 30
LAST_PAGE = 1000 // PER_PAGE
SETTING = "SEEPAGE_GITHUB_TOKEN"


class GithubApi:
    def __init__(
        self, name: str, config: SourceConfig, policy: NetworkPolicy, announce: Announce, interval: float = 0
    ) -> None:
        self._base = config.github_url
        self._headers = {"Accept": "application/vnd.github.text-match+json"}
        if config.github_token:
            self._headers["Authorization"] = f"Bearer {required_setting(config.github_token, 'GitHub', SETTING)}"
        self._client = ApiClient(name, "GitHub", policy, announce, interval)

    def close(self) -> None:
        self._client.close()

    def get(self, path: str, fields: dict[str, Any]) -> Any:
        query = fields.get("q")
        purpose = "search" if query else "poll"
        reply = self._client.call("GET", self._base + path, purpose, query, params=fields, headers=self._headers)
        if reply.status != 200:
            raise self._status_error(reply)
        return reply.json()

    def _status_error(self, reply: ApiResponse) -> SourceError:
        if reply.status == 422:
            return UnparsedQueryError(FailureKind.MISCONFIGURED, "GitHub could not parse a query.", "Edit the query.")
        if reply.status not in (403, 429):
            return self._client.status_error(reply, f"Check {SETTING}: it may have expired.")
        wait, reset = retry_after(reply.headers.get("retry-after")), reply.headers.get("x-ratelimit-reset", "")
        if wait is None and reply.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
            wait = min(max(float(reset) - time.time(), 1), MAX_RETRY_AFTER)
        if wait is None and reply.status == 403 and b"rate limit" not in reply.body.lower():
            return self._client.status_error(reply, f"Check that {SETTING} may read public repositories.")
        return self._client.throttled(wait)


class UnparsedQueryError(SourceError):
    """Concerns one query, not the source."""


class GithubSearch(SearchSource):
    path: str
    qualifiers = ""

    def __init__(self, name: str, config: SourceConfig, policy: NetworkPolicy, announce: Announce) -> None:
        super().__init__(min(config.result_pages, LAST_PAGE))
        self._api = GithubApi(name, config, policy, announce, 60 / self.searches_a_minute(config))

    @abstractmethod
    def searches_a_minute(self, config: SourceConfig) -> int: ...

    def close(self) -> None:
        self._api.close()

    def page(self, query: str, number: int) -> ResultPage:
        if len(query) > 256:
            return too_long("GitHub", "256 characters")
        try:
            answer = self._api.get(self.path, {"q": query + self.qualifiers, "per_page": PER_PAGE, "page": number})
        except UnparsedQueryError as error:
            return ResultPage(error=error)
        hits = hit_list(dig(answer, "items"), "GitHub")
        public = [hit for hit in hits if not dig(hit, "repository", "private")]
        found = candidates((hit.get("html_url"), hit.get("title") or hit.get("path"), _text(hit)) for hit in public)
        timed_out = SourceError(FailureKind.UNREACHABLE, "GitHub's search timed out before it was done.", TRY_LATER)
        return ResultPage(found, len(hits) == PER_PAGE, timed_out if answer.get("incomplete_results") else None)


class GithubCode(GithubSearch):
    path = "/search/code"

    def __init__(self, name: str, config: SourceConfig, policy: NetworkPolicy, announce: Announce) -> None:
        required_setting(config.github_token, "GitHub's code search", SETTING)
        super().__init__(name, config, policy, announce)

    def searches_a_minute(self, config: SourceConfig) -> int:
        return 10


class GithubIssues(GithubSearch):
    path = "/search/issues"
    qualifiers = " is:issue is:public"

    def searches_a_minute(self, config: SourceConfig) -> int:
        return 30 if config.github_token else 10


def _text(hit: dict[str, Any]) -> Any:
    matches = hit_list(hit.get("text_matches") or [], "GitHub")
    return "\n".join(str(match.get("fragment") or "") for match in matches) or hit.get("body")
