"""The context of a signed-in dashboard request, and the dependencies that authenticate and authorise it."""

import hmac
import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.datastructures import FormData
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute

from monitor.accounts import credentials
from monitor.accounts.credentials import CredentialKind
from monitor.accounts.request_context import RequestContext
from monitor.errors import NotFoundError, SeepageError
from monitor.models.loading import model_notes
from monitor.profiles.catalogue import list_profiles
from monitor.store.database import Store
from monitor.store.tables.profiles import Profile
from monitor.web.form_posts import CONFIRMED_FIELD, UNCHANGED, FormPost, Outcome, RecentPosts
from monitor.web.forms import Id
from monitor.web.jobs import BackgroundJob, JobFunction, JobRegistry, RedirectResult
from monitor.web.responses import Notice, PendingNotices, address_of, html, local_part, redirect, store_of
from monitor.web.scan_health import ScanHealth, scan_health

JOB_WAIT_SECONDS = 1

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


def cookie_name(store: Store) -> str:
    """Returns a cookie name unique to this home. Browsers share cookies between ports, such as the demo's."""
    return "seepage_" + store.digest("cookie")[:8]


@dataclass
class PageContext(RequestContext):
    session_id: int
    csrf: str
    post: FormPost | None = None
    notice: Notice | None = None  # for the page that follows
    asked_at: float = field(default_factory=time.monotonic)

    @property
    def form(self) -> FormData:
        return self.post.data if self.post else FormData()

    @property
    def connect_token(self) -> str:
        """Shows that this session asked to connect a company account. It goes in a URL, so it is not `csrf`."""
        return self.store.digest(f"connect {self.csrf}")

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
        """The page that the user came from."""
        stamped = self.post.stamp.page if self.post else ""
        return local_part(str(self.form.get(CONFIRMED_FIELD) or self.request.headers.get("Referer") or stamped or "/"))

    @property
    def is_refresh(self) -> bool:
        """Whether a script or a form's check is fetching a page that is open. It must take no other page's notice."""
        return "X-Refresh" in self.request.headers

    @property
    def notices(self) -> PendingNotices:
        notices: PendingNotices = self.request.app.state.notices
        return notices

    def render(self, template: str, /, **context: Any) -> Response:
        notice = None if self.is_refresh else self.notices.take(self.session_id, self.request.url.path, self.asked_at)
        settings = self.store.settings
        shared = {
            "ctx": self,
            "settings": settings,
            "scan_health": self.scan_health,
            "model_notes": model_notes(settings),
        }
        return html(self.request, template, notice=notice, **shared, **context)

    def url_with(self, **changes: object) -> str:
        """Returns this page's URL with some query parameters changed. None drops a parameter."""
        parameters = {name: value for name, value in {**self.request.query_params, **changes}.items() if value}
        return self.request.url.path + (f"?{urlencode(parameters)}" if parameters else "")

    def audit(self, detail: str = "") -> None:
        super().audit("; ".join(filter(None, [detail, *(self.post.edits if self.post else ())])))

    def done(self, notice: str | Notice, to: str | None = None, *, detail: str = "") -> Response:
        """Ends an action: audits it, and redirects with a notice."""
        self.audit(detail)
        return self.redirect_with(Notice(notice) if isinstance(notice, str) else notice, to)

    def redirect_with(self, notice: Notice, to: str | None = None) -> Response:
        self.notice, to = notice, to or self.referrer
        self.notices.put(self.session_id, notice, to)
        return redirect(to)

    def run_job(
        self, title: str, work: JobFunction, profile_id: int | None = None, *, limited: bool = True, detail: str = ""
    ) -> Response:
        """Starts a background job, and redirects to its result or, if that takes over a second, its progress."""
        job, back = BackgroundJob(title, self.account.id, profile_id), self.referrer
        refusal = self.post.refusal("") if self.post else Notice("", "bad")
        self.jobs.start(
            job, work, lambda message: RedirectResult(replace(refusal, text=message), back), limited=limited
        )
        self.audit(detail)
        job.finished.wait(JOB_WAIT_SECONDS)
        return redirect(f"/jobs/{job.id}")


class OpenRoute(APIRoute):
    """A route that needs no session. It acts once on a form that is sent twice."""

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def handle_once(request: Request) -> Response:
            async def act() -> Outcome:
                return await handle(request), None

            if request.method != "POST":
                return await handle(request)
            posts: RecentPosts = request.app.state.posts
            return (await posts.once(await FormPost.read(request), act))[0]

        return handle_once


class SignedInRoute(APIRoute):
    """Checks the session before the body is read, and takes every form through `_receive`."""

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def handle_signed_in(request: Request) -> Response:
            ctx: PageContext | None = await run_in_threadpool(authenticate, request)
            request.state.ctx = ctx
            if ctx is None:
                wanted = (
                    address_of(request) if request.method == "GET" else local_part(request.headers.get("Referer", "/"))
                )
                return redirect("/login" if wanted == "/" else f"/login?{urlencode({'next': wanted})}")
            return await (_receive(ctx, handle) if request.method == "POST" else handle(request))

        return handle_signed_in


async def _receive(ctx: PageContext, handle: Handler) -> Response:
    """Acts on a form once, unless its page is out of date. A refused form goes back to its page."""
    post = ctx.post = await FormPost.read(ctx.request)
    if not hmac.compare_digest(str(post.data.get("csrf")).encode(), ctx.csrf.encode()):
        raise HTTPException(403, "That form is from an earlier session. Go back, reload the page and try again.")
    if post.question:
        fields = [*post.data.multi_items(), (CONFIRMED_FIELD, ctx.referrer)]
        return await run_in_threadpool(ctx.render, "confirm.html", question=post.question, fields=fields)

    async def act() -> Outcome:
        try:
            if not (refusal := await post.conflict()):
                return ctx.redirect_with(UNCHANGED) if post.saves_nothing else await handle(ctx.request), ctx.notice
        except RequestValidationError as error:
            if error.errors()[0]["loc"][0] != "body":
                raise
            refusal = post.invalid(error)
        except SeepageError as error:
            if isinstance(error, NotFoundError) and not post.stamp.page:
                raise
            refusal = post.refusal(str(error))
        return ctx.redirect_with(refusal), refusal

    posts: RecentPosts = ctx.request.app.state.posts
    response, notice = await posts.once(post, act)
    if notice and notice is not ctx.notice:  # a repeat: the browser has dropped the first answer
        ctx.notices.put(ctx.session_id, notice, response.headers["location"])
    return response


def authenticate(request: Request) -> PageContext | None:
    store = store_of(request)
    secret = request.cookies.get(cookie_name(store), "")
    session = credentials.use(store, secret, CredentialKind.SESSION)
    if session is None or session.account is None:
        return None
    return PageContext(request, store, session.account, session.id, store.digest("csrf " + secret))


async def _context(request: Request) -> PageContext:
    ctx: PageContext = request.state.ctx
    return ctx


Context = Annotated[PageContext, Depends(_context)]


def require_admin(ctx: Context) -> None:
    if not ctx.account.admin:
        raise HTTPException(403, "Only an administrator can do that.")


def require_visible_profile(ctx: Context, profile_id: Id) -> None:
    ctx.require_visible(profile_id)


def signed_in_router(prefix: str = "", *checks: Callable[..., None]) -> APIRouter:
    """Returns a router whose pages need a login, and must pass `checks`."""
    return APIRouter(prefix=prefix, route_class=SignedInRoute, dependencies=[*map(Depends, checks)])
