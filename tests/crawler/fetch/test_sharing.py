"""The share hosts that no loopback server can stand in for, since they are known by their names."""

import asyncio
import json

import pytest

from crawler.fetch import FetchResult, Outcome
from crawler.fetch.messages import FORBIDDEN_BY_ROBOTS, OPEN_BY_HAND
from crawler.fetch.sharing import recover
from crawler.sharelinks import raw_url

GIST = json.dumps({"files": {"a b.txt": {"content": "first"}, "c.txt": {"content": "cut", "truncated": True}}})
GIST_FILE = f"https://gist.githubusercontent.com/me/ab12/raw/{'f' * 40}/"
GIST_API = "https://api.github.com/gists/ab12"


def recovered(link, answers):
    """What becomes of a link whose file is forbidden, where only `answers` are not."""

    async def download(target):
        url = getattr(target, "url", target)
        if isinstance(answer := answers.get(url), str):
            return FetchResult(link, url, Outcome.OK, body=answer.encode())
        return answer or FetchResult(link, url, Outcome.REFUSED, FORBIDDEN_BY_ROBOTS)

    async def run():
        return await recover(await download(raw_url(link)), link if raw_url(link) != link else None, download)

    result = asyncio.run(run())
    return result.body.decode(), result.failure


@pytest.mark.parametrize(
    ("link", "answers", "expected"),
    [
        (
            "https://github.com/o/r/blob/v1/d/a.md",
            {"https://api.github.com/repos/o/r/contents/d/a.md?ref=v1": "x"},
            "x",
        ),
        (GIST_FILE + "a%20b.txt", {GIST_API: GIST}, "first"),
        ("https://pastebin.com/raw/AbCd1234", {"https://pastebin.com/AbCd1234": "all of it"}, "all of it"),
        ("https://pastebin.com/AbCd1234", {"https://pastebin.com/AbCd1234": "all of it"}, "all of it"),
    ],
)
def test_a_forbidden_file_is_read_another_way(link, answers, expected):
    assert recovered(link, answers) == (expected, None)


@pytest.mark.parametrize(
    ("link", "answers", "shown"),
    [
        ("https://gist.github.com/me/ab12", {GIST_API: GIST}, "first\n\ncut"),
        ("https://drive.google.com/file/d/1a/view", {"https://drive.google.com/file/d/1a/view": "viewer"}, "viewer"),
        ("https://drive.google.com/uc?id=1a", {}, ""),
        ("https://www.dropbox.com/scl/fi/a/b.pdf?rlkey=c", {}, ""),
    ],
)
def test_what_cannot_be_read_whole_is_left_to_a_person(link, answers, shown):
    assert recovered(link, answers) == (shown, OPEN_BY_HAND)


def test_an_apis_rate_limit_is_a_passing_fault_and_an_ordinary_page_stays_forbidden():
    limited = FetchResult("", "", Outcome.REFUSED, "403", 403, {"x-ratelimit-remaining": "0"})
    assert "limiting" in recovered(GIST_FILE + "c.txt", {GIST_API: limited})[1]
    assert recovered("https://news.example/private", {}) == ("", FORBIDDEN_BY_ROBOTS)
