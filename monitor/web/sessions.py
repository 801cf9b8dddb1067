"""What the ways of signing in share: the login page, and starting a session."""

from datetime import timedelta

from fastapi import Request, Response

from monitor.accounts import audit, credentials, users
from monitor.accounts.credentials import LIFETIMES, CredentialKind
from monitor.accounts.request_context import client_address
from monitor.accounts.users import Account
from monitor.web.context import cookie_name
from monitor.web.responses import html, redirect, store_of


def login_page(request: Request, next: str, name: str = "", error: str = "", status: int = 200) -> Response:
    store = store_of(request)
    shown = {"nobody": not users.list_accounts(store), "single_sign_on": bool(store.settings.oidc_issuer)}
    return html(request, "access/login.html", status, next=next, name=name, error=error, **shown)


def start_session(
    request: Request, account: Account, action: str, next: str, lifetime: timedelta = LIFETIMES[CredentialKind.SESSION]
) -> Response:
    store, address = store_of(request), client_address(request)
    audit.record(store, account.name, action, address=address)
    secret = credentials.issue(store, CredentialKind.SESSION, account.id, address, lifetime)
    response = redirect(next)
    set_cookie(request, response, cookie_name(store), secret, lifetime)
    return response


def set_cookie(request: Request, response: Response, name: str, value: str, lifetime: timedelta) -> None:
    response.set_cookie(
        name,
        value,
        max_age=int(lifetime.total_seconds()),
        httponly=True,
        samesite="lax",  # not strict, so that the link in an alert opens signed in
        secure=request.url.scheme == "https" or store_of(request).settings.link("").startswith("https:"),
    )
