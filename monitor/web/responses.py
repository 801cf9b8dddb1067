"""HTML pages, error pages and redirects, and the notices that are shown after a redirect."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import turbohtml
from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from monitor.output.formatting import render
from monitor.reports.summary import Tone
from monitor.store.database import Store
from monitor.web.form_state import Draft, prepare_forms
from monitor.web.wording import reword


def store_of(request: Request) -> Store:
    store: Store = request.app.state.store
    return store


def html(request: Request, template: str, status: int = 200, /, **context: Any) -> Response:
    """Renders a page. Every one comes through here, which is what gives each form its stamp."""
    page = render(template, store_of(request).settings.timezone, **context)
    # Half of a surrogate pair, in a stranger's title or a file's name, has no UTF-8.
    document = turbohtml.parse(page.encode(errors="replace").decode())
    notice: Notice | None = context.get("notice")
    reword(document)
    prepare_forms(document, address_of(request) if request.method == "GET" else "", notice.draft if notice else None)
    return HTMLResponse(document.serialize(), status)


def address_of(request: Request) -> str:
    return local_part(str(request.url))


def local_part(url: str) -> str:
    """Returns a URL's path and query."""
    return urlsplit(url)._replace(scheme="", netloc="", fragment="").geturl()


def is_local(address: str) -> bool:
    return re.fullmatch(r"/(?![/\\])[!-~]*", address) is not None


def error_page(request: Request, status: int, message: str) -> Response:
    return html(request, "error.html", status, title=HTTPStatus(status).phrase.capitalize(), message=message)


def redirect(path: str) -> Response:
    """Redirects to a path on this site. Anything else, which would be an open redirect, leads to `/`."""
    return RedirectResponse(path if is_local(path) else "/", 303)


@dataclass(frozen=True)
class UndoForm:
    """A form that takes an action back."""

    action: str
    fields: Sequence[tuple[str, int]] = ()


@dataclass(frozen=True)
class Notice:
    """A flash message for the next page. It stays in memory, since a cookie or a URL would expose its text."""

    text: str
    tone: Tone = "good"
    details: Sequence[str] = ()
    secret: str = ""  # a token or link, shown this once
    undo: UndoForm | None = None
    draft: Draft | None = None  # a refused form, to fill in again


class PendingNotices:
    """The notice that waits for each session. A refusal waits for the page of its form, whatever other tabs load."""

    def __init__(self) -> None:
        self._waiting: dict[tuple[int, str], tuple[Notice, float]] = {}

    def put(self, session_id: int, notice: Notice, to: str) -> None:
        self._waiting[session_id, urlsplit(to).path if notice.draft else ""] = (notice, time.monotonic())

    def take(self, session_id: int, path: str, asked_at: float) -> Notice | None:
        """Returns a notice once. A request older than it, such as one that a second click abandoned, gets none."""
        for key in ((session_id, path), (session_id, "")):
            notice, put_at = self._waiting.get(key, (None, 0))
            if notice and put_at <= asked_at:
                self._waiting.pop(key, None)
                return notice
        return None
