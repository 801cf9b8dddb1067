"""Signing in through the company's OpenID Connect provider, and connecting an account to it."""

import hmac
import secrets
from datetime import timedelta
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, urlencode

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse

from monitor.accounts import audit, identities, logins
from monitor.accounts.request_context import client_address
from monitor.errors import NotFoundError, SeepageError
from monitor.web.context import OpenRoute, authenticate, cookie_name
from monitor.web.responses import Notice, store_of
from monitor.web.sessions import login_page, set_cookie, start_session

if TYPE_CHECKING:
    from monitor.accounts.single_sign_on import IdentityProvider

router = APIRouter(prefix="/login/sso", route_class=OpenRoute)

ATTEMPT_LIFETIME = timedelta(minutes=15)
SESSION_LIFETIME = timedelta(hours=12)  # short, so that the provider's word on who has left soon counts


@router.get("")
async def go_to_provider(request: Request, next: str = "/", connect: str = "") -> Response:
    """`connect` is the token of a signed-in user's Account page."""
    provider, secret = _provider(request), secrets.token_urlsafe(48)
    try:
        response = RedirectResponse(await provider.authorisation_url(secret), 303)
    except SeepageError as error:
        return await run_in_threadpool(login_page, request, next, error=str(error), status=502)
    attempt = urlencode({"secret": secret, "next": next, "connect": connect})
    set_cookie(request, response, _attempt_cookie(request, provider.state(secret)), attempt, ATTEMPT_LIFETIME)
    return response


@router.get("/callback")
async def return_from_provider(request: Request, state: str = "", code: str = "") -> Response:
    store, address, provider = store_of(request), client_address(request), _provider(request)
    attempt = dict(parse_qsl(request.cookies.get(_attempt_cookie(request, state), "")))
    secret, wanted = attempt.get("secret", ""), attempt.get("next", "/")
    try:
        if not (secret and hmac.compare_digest(state.encode(), provider.state(secret).encode())):
            raise SeepageError(
                f"That sign-in is old, or was begun elsewhere. Start again at {store.settings.link('/')}"
            )
        if not code:
            raise SeepageError("The provider did not sign you in. You may have declined, or not be allowed this app.")
        await run_in_threadpool(logins.count_attempt, store, secret, address)
        identity = await provider.identify(secret, code)
        await run_in_threadpool(logins.clear_attempts, store, secret)
        response = await run_in_threadpool(_enter, request, identity, wanted, attempt.get("connect"))
    except SeepageError as error:
        return await run_in_threadpool(login_page, request, wanted, error=str(error), status=400)
    response.delete_cookie(_attempt_cookie(request, state))
    return response


def _enter(request: Request, identity: identities.Identity, wanted: str, connect: str | None) -> Response:
    store = store_of(request)
    if connect:
        if not ((ctx := authenticate(request)) and hmac.compare_digest(connect.encode(), ctx.connect_token.encode())):
            raise SeepageError("Sign in with your password, and then connect your account under Account.")
        identities.connect(store, ctx.account.id, identity)
        audit.record(store, ctx.account.name, "connect company account", address=client_address(request))
        return ctx.redirect_with(Notice("You can now sign in with your company account."), "/account")
    try:
        account, first = identities.account_for(store, identity)
    except SeepageError:
        audit.record(store, identity.name or "(unknown)", "refused single sign-on", address=client_address(request))
        raise
    return start_session(
        request, account, "first single sign-on" if first else "single sign-on", wanted, SESSION_LIFETIME
    )


def _provider(request: Request) -> "IdentityProvider":
    from monitor.accounts.single_sign_on import IdentityProvider

    if not store_of(request).settings.oidc_issuer:
        raise NotFoundError("Single sign-on is not set up.")
    provider: IdentityProvider = request.app.state.identity_provider or IdentityProvider(store_of(request))
    request.app.state.identity_provider = provider
    return provider


def _attempt_cookie(request: Request, state: str) -> str:
    """Each attempt has a cookie of its own, so that two tabs can sign in at once."""
    return f"{cookie_name(store_of(request))}_sso_{state[:12]}"
