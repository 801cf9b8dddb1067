"""GitHub's feed of public gists, which has no search."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from crawler.policy import NetworkPolicy
from crawler.sources.base import Announce, FailureKind, PolledCandidate, SourceConfig, SourceError
from crawler.sources.github import GithubApi
from crawler.sources.search import candidates, dig, hit_list, unexpected_reply

PER_PAGE = 100
LAST_PAGE = 30


class Gists:
    def __init__(self, name: str, config: SourceConfig, policy: NetworkPolicy, announce: Announce) -> None:
        self._api = GithubApi(name, config, policy, announce)

    def close(self) -> None:
        self._api.close()

    def poll(self, cursor: str | None) -> Iterator[PolledCandidate]:
        """Every file of every gist, oldest first. The cursor is a gist's time and id, and a file's number."""
        gists, failure = self._newer_than(cursor)
        files = {
            f"{gist.get('updated_at')} {gist.get('id')} {number:03}": candidate
            for gist in gists
            for number, candidate in enumerate(candidates(_files(gist)))
        }
        # After a failure the older gists are still to be listed, so the cursor must not pass them.
        stuck = cursor if failure and len(gists) < PER_PAGE * LAST_PAGE else None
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
        for number in range(1, LAST_PAGE + 1):
            try:
                page = self._page({"since": f"{since:%Y-%m-%dT%H:%M:%SZ}", "page": number})
            except SourceError as error:
                return gists, error
            gists += page
            if len(page) < PER_PAGE:
                return gists, None
        message = f"GitHub lists only the latest {len(gists):,} gists, so some since the last scan were missed."
        return gists, SourceError(FailureKind.THROTTLED, message, "Scan more often.")

    def _page(self, fields: dict[str, Any]) -> list[dict[str, Any]]:
        gists = hit_list(self._api.get("/gists/public", {"per_page": PER_PAGE, **fields}), "GitHub")
        if not all(map(_has_cursor_fields, gists)):
            raise unexpected_reply("GitHub")
        return gists


def _has_cursor_fields(gist: dict[str, Any]) -> bool:
    """A malformed time or id would get into the cursor, and break every later poll."""
    try:
        return datetime.fromisoformat(gist["updated_at"]).year > 2000 and str(gist["id"]).isalnum()
    except (KeyError, TypeError, ValueError):
        return False


def _files(gist: dict[str, Any]) -> list[tuple[Any, Any, Any]]:
    files = gist.get("files")
    if not isinstance(files, dict):
        return []
    return [(dig(file, "raw_url"), name, gist.get("description")) for name, file in files.items()]
