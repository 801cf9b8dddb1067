"""A user's own password, sessions and API tokens."""

from fastapi import Response

from monitor.accounts import credentials, logins, users
from monitor.accounts.credentials import CredentialKind
from monitor.accounts.request_context import client_address
from monitor.errors import SeepageError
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
    if ctx.account.connected and not ctx.account.has_password:  # or it would outlast their leaving the company
        raise SeepageError("You sign in with your company account, so you have no password here.")
    if ctx.account.has_password:
        logins.log_in(ctx.store, ctx.account.name, old_password, client_address(ctx.request))
    users.set_password(ctx.store, ctx.account.id, password, keep=ctx.session_id)
    return ctx.done("Your password is changed, and your other sessions have ended.", "/account")


@router.post("/tokens")
def create_token(ctx: Context, label: Text = "") -> Response:
    label = label.strip() or "Unnamed"
    token = credentials.issue(ctx.store, CredentialKind.TOKEN, ctx.account.id, label)
    return ctx.done(
        Notice("Copy the token now. It will not be shown again.", secret=token), "/account", detail=f"token “{label}”"
    )


@router.post("/credentials/{credential_id}/revoke")
def revoke_credential(ctx: Context, credential_id: Id) -> Response:
    revoked = credentials.revoke(ctx.store, ctx.account.id, credential_id)
    named = f"{revoked.kind} “{revoked.label}”"
    return ctx.done(f"The {named} is revoked.", "/account", detail=named)


@router.post("/logout")
def log_out(ctx: Context) -> Response:
    credentials.revoke(ctx.store, ctx.account.id, ctx.session_id)
    ctx.audit()
    response = redirect("/login")
    response.delete_cookie(cookie_name(ctx.store))
    return response
