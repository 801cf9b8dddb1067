"""A signed-in user's request: who they are, what they may see, and the ways of answering them."""

import hmac
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any
from urllib.parse import urlencode, urlsplit

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.datastructures import FormData
from fastapi.routing import APIRoute

from monitor.accounts import credentials
from monitor.accounts.credentials import Kind
from monitor.callers import Caller
from monitor.errors import NotFoundError, SeepageError
from monitor.model import has_model
from monitor.profiles.catalogue import list_profiles
from monitor.store.database import Store
from monitor.store.tables.profiles import Profile
from monitor.web.forms import Id
from monitor.web.jobs import Job, Jobs, Told, Work
from monitor.web.notices import Notice
from monitor.web.pulse import Pulse, take_pulse
from monitor.web.responses import html, redirect, store_of

MOMENT_SECONDS = 1


def cookie_name(store: Store) -> str:
    """Browsers share cookies between ports, so each home has its own: the demo must not sign anyone out."""
    return "seepage_" + store.digest("cookie")[:8]


@dataclass
class Visit(Caller):
    session_id: int
    csrf: str
    form: FormData = field(default_factory=FormData)

    @cached_property
    def pulse(self) -> Pulse:
        return take_pulse(self.store, self.visible)

    def profiles(self) -> list[Profile]:
        return [profile for profile in list_profiles(self.store) if profile.id in self.visible]

    @property
    def jobs(self) -> Jobs:
        jobs: Jobs = self.request.app.state.jobs
        return jobs

    @property
    def came_from(self) -> str:
        referrer = urlsplit(self.request.headers.get("Referer", "/"))
        return referrer.path + (f"?{referrer.query}" if referrer.query else "")

    def page(self, template: str, /, **context: Any) -> Response:
        # A script's fetch of a page that is open must not take the notice meant for another.
        notices: dict[int, Notice] = {} if "X-Refresh" in self.request.headers else self.request.app.state.notices
        notice = notices.pop(self.session_id, None)

        def typed(action: str, name: str, default: object = "") -> object:
            return notice.typed.get(name, "") if notice and notice.refused_form == action else default

        settings = self.store.settings
        shared = {"visit": self, "settings": settings, "pulse": self.pulse, "has_model": has_model(settings)}
        return html(self.request, template, notice=notice, typed=typed, **shared, **context)

    def address(self, **changes: object) -> str:
        """This page's own address, with some parameters changed, or with None dropped."""
        parameters = {name: value for name, value in {**self.request.query_params, **changes}.items() if value}
        return self.request.url.path + (f"?{urlencode(parameters)}" if parameters else "")

    def done(self, notice: str | Notice, to: str | None = None, *, detail: str = "") -> Response:
        """How every action ends: on record, and with a word on the next page."""
        self.record(detail)
        return self.tell(Notice(notice) if isinstance(notice, str) else notice, to)

    def tell(self, notice: Notice, to: str | None = None) -> Response:
        self.request.app.state.notices[self.session_id] = notice
        return redirect(to or self.came_from)

    def refusal(self, message: str) -> Notice:
        """Keeps what was typed, for the form to show again. No page can refill a file box."""
        typed = {name: value for name, value in self.form.items() if isinstance(value, str) and "password" not in name}
        if any(getattr(value, "filename", None) for value in self.form.values()):
            message += " You will need to choose your files again."
        return Notice(message, "bad", refused_form=self.request.url.path, typed=typed)

    def run(self, title: str, work: Work, profile_id: int | None = None) -> Response:
        """Does the work in the background. If that takes more than a moment, the user is shown its progress."""
        job, back, refused = Job(title, self.account.id, profile_id), self.came_from, self.refusal("")
        self.jobs.start(job, work, lambda message: Told(replace(refused, text=message + refused.text), back))
        self.record()
        job.finished.wait(MOMENT_SECONDS)
        return redirect(f"/jobs/{job.id}")


class SignedInRoute(APIRoute):
    """Checks the session before the body is read, and returns a refused form to its page with what was typed."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_signed_in(request: Request) -> Response:
            visit: Visit | None = await run_in_threadpool(_recognise, request)
            request.state.visit = visit
            if visit is None:
                wanted = request.url.path if request.method == "GET" else "/"
                return redirect("/login" if wanted == "/" else f"/login?{urlencode({'next': wanted})}")
            try:
                return await handle(request)
            except SeepageError as error:
                if request.method == "GET" or isinstance(error, NotFoundError):
                    raise
                return visit.tell(visit.refusal(str(error)))

        return handle_signed_in


def _recognise(request: Request) -> Visit | None:
    store = store_of(request)
    secret = request.cookies.get(cookie_name(store), "")
    session = credentials.use(store, secret, Kind.SESSION)
    if session is None or session.account is None:
        return None
    return Visit(request, store, session.account, session.id, store.digest("csrf " + secret))


async def _visit(request: Request) -> Visit:
    visit: Visit = request.state.visit
    if request.method == "POST":
        visit.form = await request.form()
        if not hmac.compare_digest(str(visit.form.get("csrf")).encode(), visit.csrf.encode()):
            raise HTTPException(403, "That form is from an earlier session. Go back, reload the page and try again.")
    return visit


Visiting = Annotated[Visit, Depends(_visit)]


def administrator(visit: Visiting) -> None:
    if not visit.account.admin:
        raise HTTPException(403, "Only an administrator can do that.")


def visible_profile(visit: Visiting, profile_id: Id) -> None:
    visit.require(profile_id)


def pages(prefix: str = "", *checks: Callable[..., None]) -> APIRouter:
    """A group of pages that need a login, and whatever else `checks` ask."""
    return APIRouter(prefix=prefix, route_class=SignedInRoute, dependencies=[Depends(_visit), *map(Depends, checks)])
