"""HTML pages, error pages and redirects, and the notices that are shown after a redirect."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from monitor.rendering import render
from monitor.reports.summary import Tone
from monitor.store.database import Store


def store_of(request: Request) -> Store:
    store: Store = request.app.state.store
    return store


def html(request: Request, template: str, status: int = 200, /, **context: Any) -> Response:
    page = render(template, store_of(request).settings.timezone, **context)
    # Half of a surrogate pair, in a stranger's title or a file's name, has no UTF-8.
    return HTMLResponse(page.encode(errors="replace"), status)


def error_page(request: Request, status: int, message: str) -> Response:
    return html(request, "error.html", status, title=HTTPStatus(status).phrase.capitalize(), message=message)


def redirect(path: str) -> Response:
    """Redirects to a path on this site. Anything else, which would be an open redirect, leads to `/`."""
    return RedirectResponse(path if re.fullmatch(r"/(?![/\\])[!-~]*", path) else "/", 303)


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
    refused_form: str = ""  # the action of a form to fill in again
    typed: Mapping[str, str] = field(default_factory=dict)
