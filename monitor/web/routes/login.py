"""Signing in, by password or by a one-time link. These are the only pages open to all."""

from fastapi import APIRouter, Request, Response

from monitor.accounts import audit, credentials, links, logins, users
from monitor.accounts.credentials import LIFETIMES, CredentialKind
from monitor.accounts.request_context import client_address
from monitor.accounts.users import Account
from monitor.errors import NotFoundError, SeepageError
from monitor.web.context import OpenRoute, cookie_name
from monitor.web.forms import Text
from monitor.web.responses import html, redirect, store_of

router = APIRouter(route_class=OpenRoute, max_body_size=16 * 1024)


@router.get("/login")
def login_form(request: Request, next: str = "/") -> Response:
    return _login_page(request, next)


@router.post("/login")
def log_in(request: Request, name: Text = "", password: Text = "", next: Text = "/") -> Response:
    try:
        account = logins.log_in(store_of(request), name, password, client_address(request))
    except SeepageError as error:
        status = 429 if isinstance(error, logins.LoginThrottledError) else 400
        return _login_page(request, next, name, str(error), status)
    return _start_session(request, account, "log in", next)


@router.get("/link")
def open_link(request: Request, code: str = "") -> Response:
    if links.inspect(store_of(request), code).kind is CredentialKind.SIGN_IN:
        return redeem_link(request, code)
    return _link_page(request, code)


@router.post("/link")
def redeem_link(request: Request, code: Text = "", name: Text = "", password: Text = "") -> Response:
    try:
        account = links.redeem(store_of(request), code, name, password)
    except NotFoundError:
        raise
    except SeepageError as error:
        return _link_page(request, code, name, str(error))
    return _start_session(request, account, "use one-time link", "/")


def _login_page(request: Request, next: str, name: str = "", error: str = "", status: int = 200) -> Response:
    nobody = not users.list_accounts(store_of(request))
    return html(request, "access/login.html", status, next=next, name=name, error=error, nobody=nobody)


def _link_page(request: Request, code: str, name: str = "", error: str = "") -> Response:
    account = links.inspect(store_of(request), code).account
    context = {"code": code, "account": account, "name": name, "error": error, "shortest": users.MIN_PASSWORD_LENGTH}
    return html(request, "access/link.html", 400 if error else 200, **context)


def _start_session(request: Request, account: Account, action: str, next: str) -> Response:
    store, address = store_of(request), client_address(request)
    audit.record(store, account.name, action, address=address)
    response = redirect(next)
    response.set_cookie(
        cookie_name(store),
        credentials.issue(store, CredentialKind.SESSION, account.id, address),
        max_age=int(LIFETIMES[CredentialKind.SESSION].total_seconds()),
        httponly=True,
        samesite="lax",  # not strict, so that the link in an alert opens signed in
        secure=request.url.scheme == "https" or store.settings.link("").startswith("https:"),
    )
    return response
