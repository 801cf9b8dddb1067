"""Receives a form: acts on it once, notices that its page is out of date, and says why it is refused."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any, Self
from weakref import WeakValueDictionary

import httpx
import turbohtml
from cachetools import TTLCache
from fastapi import HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.datastructures import FormData
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from monitor.web.form_state import STAMP_FIELD, Draft, FormStamp, PageForm, Values, form_key, page_forms
from monitor.web.responses import Notice, is_local, store_of

CONFIRMED_FIELD = "_confirmed_on"  # the page on which a button's question was answered
SAVE_FIELD = "_save"  # the button that saves edits
REPEAT_SECONDS = 600  # the second copy of a large upload may take so long to arrive
CHANGES_NAMED = 10
STALE = "Nothing was done, because this was changed after you opened the page."
UNCHANGED = Notice("You changed nothing, so there was nothing to save.", "warning")


@dataclass
class FormPost:
    request: Request
    data: FormData
    stamp: FormStamp
    current: PageForm | None = None  # the form as its page would show it now

    @classmethod
    async def read(cls, request: Request) -> Self:
        data = await request.form(max_files=10_000, max_fields=50_000, max_part_size=20 * 1024 * 1024)
        if STAMP_FIELD not in data:  # from a page that an earlier release rendered
            return cls(request, data, FormStamp(key=form_key(request.url.path)))
        try:
            return cls(request, data, FormStamp.model_validate_json(str(data[STAMP_FIELD])))
        except ValidationError:
            raise HTTPException(400, "That form is damaged. Go back, reload the page and try again.") from None

    @property
    def sent(self) -> Values:
        """The form's values, with the names of its files."""
        sent = defaultdict(list)
        for name, value in self.data.multi_items():
            sent[name].append(value.replace("\r\n", "\n") if isinstance(value, str) else value.filename or "")
        return sent

    @property
    def question(self) -> str | None:
        """What the user has yet to be asked, since their browser runs no script."""
        return None if CONFIRMED_FIELD in self.data else self.stamp.questions.get(self.request.url.path)

    @property
    def edits(self) -> list[str]:
        """What the user changed, in a form that showed stored values."""
        if not (self.current and any(map(any, self.stamp.shown.values()))):
            return []
        return self.current.edits(self.sent, discreet=self.request.url.path.startswith(("/profiles", "/findings")))

    @property
    def saves_nothing(self) -> bool:
        return SAVE_FIELD in self.data and self.current is not None and not self.current.edits(self.sent, discreet=True)

    async def conflict(self) -> Notice | None:
        """Renders the form's page again, and returns a refusal if the form no longer shows what it showed."""
        if not (self.stamp.editable and is_local(self.stamp.page)):
            return None
        reply = await _get(self.request, self.stamp.page)
        if reply.is_client_error:  # the action will say what is gone or forbidden
            return None
        if reply.is_server_error:
            return self.refusal("Nothing was done, because Seepage could not check for newer changes. Try again.")
        forms = await run_in_threadpool(lambda: page_forms(turbohtml.parse(reply.text)))
        self.current = next((form for form in forms if form.key == self.stamp.key), None)
        if self.current is None:
            return self.refusal(STALE) if any(map(any, self.stamp.shown.values())) else None
        if not self.current.differs_from(self.stamp.shown):
            return None
        refusal = self.refusal(f"{STALE} The form now has those changes and yours. Check it, and send it again.")
        changes = self.current.changes_since(self.stamp.shown)
        if len(changes) > CHANGES_NAMED:
            changes[CHANGES_NAMED:] = [f"And {len(changes) - CHANGES_NAMED:,} more."]
        return replace(refusal, details=[*changes, *refusal.details])

    def refusal(self, message: str, invalid: str = "") -> Notice:
        """Returns a notice that brings the form back. No page can fill in a file, and none should a password."""
        sent, again = self.sent, {"file": "Choose the files for “{}” again.", "password": "Enter “{}” again."}
        controls = (one for one in self.current.controls if one.type in again) if self.current else ()
        lost = [again[one.type].format(one.label) for one in controls if any(sent.get(one.name, ()))]
        return Notice(message, "bad", lost, draft=Draft(self.stamp, sent, invalid))

    def invalid(self, error: RequestValidationError) -> Notice:
        """Returns a refusal that calls the invalid field by its label."""
        fault: dict[str, Any] = error.errors()[0]
        name = str(fault["loc"][:2][-1])
        labels = {control.name: control.label for control in self.current.controls} if self.current else {}
        reason = "is needed" if fault["type"] == "missing" else fault["msg"].split(", unable")[0]
        reason = (
            reason.removeprefix("Input ") if reason.startswith(("Input should", "is ")) else f"is not valid. {reason}"
        )
        return self.refusal(f"“{labels.get(name, name)}” {reason}.", name)


Outcome = tuple[Response, Notice | None]


class RecentPosts:
    """Answers a repeated post as it answered the first, without acting again: an idempotency key, as APIs have."""

    def __init__(self) -> None:
        self._outcomes: TTLCache[str, Outcome] = TTLCache(1000, REPEAT_SECONDS)
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def once(self, post: FormPost, act: Callable[[], Awaitable[Outcome]]) -> Outcome:
        """Acts, unless this very post was acted on. Posts of one form take turns, so that each sees the last's work."""
        if not post.stamp.nonce:
            return await act()
        key = store_of(post.request).digest(repr((post.request.url.path, post.sent)))
        async with self._locks.setdefault(post.stamp.key, asyncio.Lock()):
            if key in self._outcomes:
                return self._outcomes[key]
            response, notice = outcome = await act()
            if response.status_code == 303 and not (notice and notice.draft):
                self._outcomes[key] = outcome
            return outcome


async def _get(request: Request, page: str) -> httpx.Response:
    """Renders a page for the same user, within this process."""
    headers = [(b"cookie", request.headers.get("cookie", "").encode("latin-1")), (b"x-refresh", b"1")]
    async with httpx.AsyncClient(transport=httpx.ASGITransport(request.app), trust_env=False) as client:
        return await client.get(f"http://localhost{page}", headers=headers)
