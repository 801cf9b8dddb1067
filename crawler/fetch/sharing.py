"""Gets a shared file whose download is withheld: by the host's API, or else as far as its viewer shows it."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import replace

from crawler.fetch.messages import FORBIDDEN_BY_ROBOTS, OPEN_BY_HAND, FetchResult, Outcome
from crawler.sharelinks import ApiCall, api_call, is_shared_file, plain_viewer, raw_url

Download = Callable[[str | ApiCall], Awaitable[FetchResult]]


async def recover(result: FetchResult, share_link: str | None, download: Download) -> FetchResult:
    """A better result than one that failed, if there is one. `share_link` is the viewer's URL, if that was met."""
    if result.outcome not in (Outcome.REFUSED, Outcome.GONE):
        return result
    file = raw_url(share_link or result.final_url)
    if result.failure != FORBIDDEN_BY_ROBOTS or not (share_link or is_shared_file(file)):
        # Its owner can switch downloads off while the viewer still shows the text.
        return await download(share_link) if share_link else result
    if call := api_call(file):
        answer = _as_file(await download(call), call, file)
        if answer.outcome is not Outcome.REFUSED and not (answer.outcome is Outcome.GONE and share_link):
            return answer
    if not (viewer := plain_viewer(file) or share_link):
        return replace(result, failure=OPEN_BY_HAND)
    shown = await download(viewer)
    if shown.outcome is Outcome.REFUSED:
        return replace(shown, failure=OPEN_BY_HAND)
    if shown.outcome is Outcome.OK and not plain_viewer(file):
        return replace(shown, failure=OPEN_BY_HAND, cut_off="only its viewer was read")
    return shown


def _as_file(answer: FetchResult, call: ApiCall, file: str) -> FetchResult:
    """The API's answer, as if the file's own address had given it."""
    answer = replace(answer, final_url=file)
    if answer.status == 403 and answer.headers.get("x-ratelimit-remaining") == "0":
        return replace(answer, outcome=Outcome.TRANSIENT, failure="the host's API is limiting requests", body=b"")
    if answer.outcome is not Outcome.OK:
        return answer
    headers = {name: value for name, value in answer.headers.items() if name != "content-type"}  # the API's own
    if call.gist_file is None:
        return replace(answer, headers=headers)
    try:
        gist = json.loads(answer.body)
        files = [one for name, one in gist["files"].items() if call.gist_file in ("", name)]
        text = "\n\n".join(one["content"] for one in files)
        is_cut = (gist.get("truncated") and not call.gist_file) or any(one.get("truncated") for one in files)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return replace(answer, outcome=Outcome.REFUSED)
    if not files:
        return replace(answer, outcome=Outcome.GONE, failure="the gist no longer has that file", body=b"", status=404)
    headers["content-type"] = "text/plain; charset=utf-8"
    answer = replace(answer, headers=headers, body=text.encode(errors="replace"))
    return replace(answer, failure=OPEN_BY_HAND, cut_off="the API gives only its start") if is_cut else answer
