"""A user's own password, sessions and API tokens."""

from fastapi import Response

from monitor.accounts import credentials, logins, users
from monitor.accounts.credentials import CredentialKind
from monitor.accounts.request_context import client_address
from monitor.web.context import Context, cookie_name, signed_in_router
from monitor.web.forms import Id, Text
from monitor.web.responses import Notice, redirect

router = signed_in_router("/account")


@router.get("")
def account(ctx: Context) -> Response:
    return ctx.render(
        "access/account.html",
        sessions=credentials.held_by(ctx.store, ctx.account.id, CredentialKind.SESSION),
        tokens=credentials.held_by(ctx.store, ctx.account.id, CredentialKind.TOKEN),
        shortest=users.MIN_PASSWORD_LENGTH,
    )


@router.post("/password")
def change_password(ctx: Context, old_password: Text = "", password: Text = "") -> Response:
    if ctx.account.has_password:
        logins.log_in(ctx.store, ctx.account.name, old_password, client_address(ctx.request))
    users.set_password(ctx.store, ctx.account.id, password, keep=ctx.session_id)
    return ctx.done("Your password is changed, and your other sessions have ended.", "/account")


@router.post("/tokens")
def create_token(ctx: Context, label: Text = "") -> Response:
    token = credentials.issue(ctx.store, CredentialKind.TOKEN, ctx.account.id, label.strip() or "Unnamed")
    return ctx.done(Notice("Copy the token now. It will not be shown again.", secret=token), "/account")


@router.post("/credentials/{credential_id}/revoke")
def revoke_credential(ctx: Context, credential_id: Id) -> Response:
    credentials.revoke(ctx.store, ctx.account.id, credential_id)
    return ctx.done("Revoked.", "/account")


@router.post("/logout")
def log_out(ctx: Context) -> Response:
    credentials.revoke(ctx.store, ctx.account.id, ctx.session_id)
    ctx.audit()
    response = redirect("/login")
    response.delete_cookie(cookie_name(ctx.store))
    return response
