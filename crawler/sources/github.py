"""GitHub: its searches of code and of issues, and its feed of public gists."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from crawler.replies import MAX_RETRY_AFTER, retry_after
from crawler.sources.base import (
    TRY_LATER,
    Checkpoint,
    FailureKind,
    Polled,
    PolledCandidate,
    Search,
    SearchResults,
    SourceContext,
    SourceError,
)
from crawler.sources.http import ApiClient, ApiResponse
from crawler.sources.latest import POLL_SOONER
from crawler.sources.search import QuerySource, candidates, dig, hit_list, required_setting, too_long, unexpected_reply

PER_PAGE = 30
GISTS_PER_PAGE = 100
LAST_GIST_PAGE = 30
SETTING = "SEEPAGE_GITHUB_TOKEN"
DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}


class GithubApi:
    def __init__(self, context: SourceContext, interval: float = 0) -> None:
        self._base = context.config.github_url
        self._headers = {"Accept": "application/vnd.github.text-match+json"}
        if token := context.config.github_token:
            self._headers["Authorization"] = f"Bearer {required_setting(token, 'GitHub', SETTING)}"
        self._client = ApiClient(context, "GitHub", interval)

    def get(self, path: str, fields: dict[str, Any], purpose: str = "poll") -> Any:
        query = fields.get("q")
        reply = self._client.call("GET", self._base + path, purpose, query, params=fields, headers=self._headers)
        if reply.status_code != 200:
            raise self._status_error(reply)
        return reply.json()

    def _status_error(self, reply: ApiResponse) -> SourceError:
        if reply.status_code == 422:
            return UnparsedQueryError(FailureKind.MISCONFIGURED, "GitHub could not parse a query.", "Edit the query.")
        if reply.status_code not in (403, 429):
            return self._client.status_error(reply, f"Check {SETTING}: it may have expired.")
        wait, reset = retry_after(reply.headers.get("retry-after")), reply.headers.get("x-ratelimit-reset", "")
        if wait is None and reply.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
            wait = min(max(float(reset) - time.time(), 1), MAX_RETRY_AFTER)
        if wait is None and reply.status_code == 403 and b"rate limit" not in reply.body.lower():
            return self._client.status_error(reply, f"Check that {SETTING} may read public repositories.")
        return self._client.throttled(wait)


class UnparsedQueryError(SourceError):
    """GitHub could not parse one query. The source itself still works."""


class GithubSearchSource(QuerySource):
    path: str

    def __init__(self, context: SourceContext, searches_a_minute: int) -> None:
        self._api = GithubApi(context, 60 / searches_a_minute)

    def qualifiers(self, search: Search) -> str:
        return ""

    def request(self, search: Search) -> SearchResults:
        if len(search.text) > 256:
            return too_long("GitHub", "256 characters")
        fields = {"q": search.text + self.qualifiers(search), "per_page": PER_PAGE, "page": search.page}
        try:
            answer = self._api.get(self.path, fields, search.purpose)
        except UnparsedQueryError as error:
            return SearchResults(error=error)
        hits = hit_list(dig(answer, "items"), "GitHub")
        # A token also sees private repositories, whose hits are no leak.
        public = [hit for hit in hits if not dig(hit, "repository", "private")]
        found = candidates((hit.get("html_url"), hit.get("title") or hit.get("path"), _text(hit)) for hit in public)
        timed_out = SourceError(FailureKind.UNREACHABLE, "GitHub's search timed out before it was done.", TRY_LATER)
        return SearchResults(found, timed_out if answer.get("incomplete_results") else None, len(hits) == PER_PAGE)


class GithubCodeSource(GithubSearchSource):
    path = "/search/code"

    def __init__(self, context: SourceContext) -> None:
        required_setting(context.config.github_token, "GitHub's code search", SETTING)
        super().__init__(context, searches_a_minute=10)


class GithubIssuesSource(GithubSearchSource):
    path = "/search/issues"

    def __init__(self, context: SourceContext) -> None:
        super().__init__(context, searches_a_minute=30 if context.config.github_token else 10)

    def qualifiers(self, search: Search) -> str:
        if search.period is None:
            return " is:issue is:public"
        return f" is:issue is:public updated:>={datetime.now(UTC) - timedelta(days=DAYS[search.period]):%Y-%m-%d}"


def _text(hit: dict[str, Any]) -> Any:
    matches = hit_list(hit.get("text_matches") or [], "GitHub")
    return "\n".join(str(match.get("fragment") or "") for match in matches) or hit.get("body")


class GistsSource:
    def __init__(self, context: SourceContext) -> None:
        self._api = GithubApi(context)

    def poll(self, cursor: str | None) -> Iterator[Polled]:
        """Every file of every gist, oldest first. The cursor is a gist's time and id, and a file's number."""
        gists, failure = self._newer_than(cursor)
        files = {
            f"{gist.get('updated_at')} {gist.get('id')} {number:03}": candidate
            for gist in gists
            for number, candidate in enumerate(candidates(_files(gist)))
        }
        # After a failure the older gists are still to be listed, so the cursor must not pass them.
        stuck = cursor if failure else None
        if cursor and len(gists) >= GISTS_PER_PAGE * LAST_GIST_PAGE:
            missed = f"GitHub lists only the latest {len(gists):,} gists, so some since the last poll were missed."
            yield Checkpoint(cursor, missed, POLL_SOONER)
        for position in sorted(files):
            if position > (cursor or ""):
                yield PolledCandidate(files[position], stuck or position)
        if failure:
            raise failure

    def _newer_than(self, cursor: str | None) -> tuple[list[dict[str, Any]], SourceError | None]:
        if not cursor:
            return self._page({}), None
        # One second early, for the gists that share the cursor's second.
        since = datetime.fromisoformat(cursor.split()[0]) - timedelta(seconds=1)
        gists: list[dict[str, Any]] = []
        for number in range(1, LAST_GIST_PAGE + 1):
            try:
                page = self._page({"since": f"{since:%Y-%m-%dT%H:%M:%SZ}", "page": number})
            except SourceError as error:
                return gists, error
            gists += page
            if len(page) < GISTS_PER_PAGE:
                break
        return gists, None

    def _page(self, fields: dict[str, Any]) -> list[dict[str, Any]]:
        gists = hit_list(self._api.get("/gists/public", {"per_page": GISTS_PER_PAGE, **fields}), "GitHub")
        if not all(map(_has_cursor_fields, gists)):
            raise unexpected_reply("GitHub")
        return gists


def _has_cursor_fields(gist: dict[str, Any]) -> bool:
    """Whether its time and id are well formed. Others would get into the cursor, and break every later poll."""
    try:
        return datetime.fromisoformat(gist["updated_at"]).year > 2000 and str(gist["id"]).isalnum()
    except (KeyError, TypeError, ValueError):
        return False


def _files(gist: dict[str, Any]) -> list[tuple[Any, Any, Any]]:
    files = gist.get("files")
    if not isinstance(files, dict):
        return []
    return [(dig(file, "raw_url"), name, gist.get("description")) for name, file in files.items()]
