"""Signing in, by password or by a one-time link."""

from fastapi import APIRouter, Request, Response

from monitor.accounts import links, logins, users
from monitor.accounts.credentials import CredentialKind
from monitor.accounts.request_context import client_address
from monitor.errors import NotFoundError, SeepageError
from monitor.web.context import OpenRoute
from monitor.web.forms import Text
from monitor.web.responses import html, store_of
from monitor.web.sessions import login_page, start_session

router = APIRouter(route_class=OpenRoute, max_body_size=16 * 1024)


@router.get("/login")
def login_form(request: Request, next: str = "/") -> Response:
    return login_page(request, next)


@router.post("/login")
def log_in(request: Request, name: Text = "", password: Text = "", next: Text = "/") -> Response:
    try:
        account = logins.log_in(store_of(request), name, password, client_address(request))
    except SeepageError as error:
        status = 429 if isinstance(error, logins.LoginThrottledError) else 400
        return login_page(request, next, name, str(error), status)
    return start_session(request, account, "log in", next)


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
    return start_session(request, account, "use one-time link", "/")


def _link_page(request: Request, code: str, name: str = "", error: str = "") -> Response:
    account = links.inspect(store_of(request), code).account
    context = {"code": code, "account": account, "name": name, "error": error, "shortest": users.MIN_PASSWORD_LENGTH}
    return html(request, "access/link.html", 400 if error else 200, **context)
