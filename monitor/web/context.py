"""The context of a signed-in dashboard request, and the dependencies that authenticate and authorise it."""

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
from monitor.accounts.credentials import CredentialKind
from monitor.accounts.request_context import RequestContext
from monitor.errors import NotFoundError, SeepageError
from monitor.model import model_notes
from monitor.profiles.catalogue import list_profiles
from monitor.store.database import Store
from monitor.store.tables.profiles import Profile
from monitor.web.forms import Id
from monitor.web.jobs import BackgroundJob, JobFunction, JobRegistry, RedirectResult
from monitor.web.responses import Notice, html, redirect, store_of
from monitor.web.scan_health import ScanHealth, scan_health

JOB_WAIT_SECONDS = 1


def cookie_name(store: Store) -> str:
    """Returns a cookie name unique to this home. Browsers share cookies between ports, such as the demo's."""
    return "seepage_" + store.digest("cookie")[:8]


@dataclass
class PageContext(RequestContext):
    session_id: int
    csrf: str
    form: FormData = field(default_factory=FormData)

    @cached_property
    def scan_health(self) -> ScanHealth:
        return scan_health(self.store, self.visible)

    def profiles(self) -> list[Profile]:
        return [profile for profile in list_profiles(self.store) if profile.id in self.visible]

    @property
    def jobs(self) -> JobRegistry:
        jobs: JobRegistry = self.request.app.state.jobs
        return jobs

    @property
    def referrer(self) -> str:
        referrer = urlsplit(self.request.headers.get("Referer", "/"))
        return referrer.path + (f"?{referrer.query}" if referrer.query else "")

    def render(self, template: str, /, **context: Any) -> Response:
        # A script's fetch of a page that is open must not take the notice meant for another.
        notices: dict[int, Notice] = {} if "X-Refresh" in self.request.headers else self.request.app.state.notices
        notice = notices.pop(self.session_id, None)

        def typed(action: str, name: str, default: object = "") -> object:
            return notice.typed.get(name, "") if notice and notice.refused_form == action else default

        settings = self.store.settings
        shared = {
            "ctx": self,
            "settings": settings,
            "scan_health": self.scan_health,
            "model_notes": model_notes(settings),
        }
        return html(self.request, template, notice=notice, typed=typed, **shared, **context)

    def url_with(self, **changes: object) -> str:
        """Returns this page's URL with some query parameters changed. None drops a parameter."""
        parameters = {name: value for name, value in {**self.request.query_params, **changes}.items() if value}
        return self.request.url.path + (f"?{urlencode(parameters)}" if parameters else "")

    def done(self, notice: str | Notice, to: str | None = None, *, detail: str = "") -> Response:
        """Ends an action: audits it, and redirects with a notice."""
        self.audit(detail)
        return self.redirect_with(Notice(notice) if isinstance(notice, str) else notice, to)

    def redirect_with(self, notice: Notice, to: str | None = None) -> Response:
        self.request.app.state.notices[self.session_id] = notice
        return redirect(to or self.referrer)

    def form_error(self, message: str) -> Notice:
        """Returns an error notice that keeps what was typed, to refill the form. File inputs cannot be refilled."""
        typed = {name: value for name, value in self.form.items() if isinstance(value, str) and "password" not in name}
        if any(getattr(value, "filename", None) for value in self.form.values()):
            message += " You will need to choose your files again."
        return Notice(message, "bad", refused_form=self.request.url.path, typed=typed)

    def run_job(self, title: str, work: JobFunction, profile_id: int | None = None) -> Response:
        """Starts a background job, and redirects to its result or, if that takes over a second, its progress."""
        job, back, refused = BackgroundJob(title, self.account.id, profile_id), self.referrer, self.form_error("")
        self.jobs.start(job, work, lambda message: RedirectResult(replace(refused, text=message + refused.text), back))
        self.audit()
        job.finished.wait(JOB_WAIT_SECONDS)
        return redirect(f"/jobs/{job.id}")


class SignedInRoute(APIRoute):
    """Checks the session before the body is read, and returns a refused form to its page with what was typed."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_signed_in(request: Request) -> Response:
            ctx: PageContext | None = await run_in_threadpool(_authenticate, request)
            request.state.ctx = ctx
            if ctx is None:
                wanted = request.url.path if request.method == "GET" else "/"
                return redirect("/login" if wanted == "/" else f"/login?{urlencode({'next': wanted})}")
            try:
                return await handle(request)
            except SeepageError as error:
                if request.method == "GET" or isinstance(error, NotFoundError):
                    raise
                return ctx.redirect_with(ctx.form_error(str(error)))

        return handle_signed_in


def _authenticate(request: Request) -> PageContext | None:
    store = store_of(request)
    secret = request.cookies.get(cookie_name(store), "")
    session = credentials.use(store, secret, CredentialKind.SESSION)
    if session is None or session.account is None:
        return None
    return PageContext(request, store, session.account, session.id, store.digest("csrf " + secret))


async def _checked_context(request: Request) -> PageContext:
    ctx: PageContext = request.state.ctx
    if request.method == "POST":
        ctx.form = await request.form()
        if not hmac.compare_digest(str(ctx.form.get("csrf")).encode(), ctx.csrf.encode()):
            raise HTTPException(403, "That form is from an earlier session. Go back, reload the page and try again.")
    return ctx


Context = Annotated[PageContext, Depends(_checked_context)]


def require_admin(ctx: Context) -> None:
    if not ctx.account.admin:
        raise HTTPException(403, "Only an administrator can do that.")


def require_visible_profile(ctx: Context, profile_id: Id) -> None:
    ctx.require_visible(profile_id)


def signed_in_router(prefix: str = "", *checks: Callable[..., None]) -> APIRouter:
    """Returns a router whose pages need a login, and must pass `checks`."""
    dependencies = [Depends(_checked_context), *map(Depends, checks)]
    return APIRouter(prefix=prefix, route_class=SignedInRoute, dependencies=dependencies)
