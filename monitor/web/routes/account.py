"""A user's own password, sessions and API tokens."""

from fastapi import Response

from monitor.accounts import credentials, logins, users
from monitor.accounts.credentials import Kind
from monitor.callers import address_of
from monitor.web.forms import Id, Text
from monitor.web.notices import Notice
from monitor.web.responses import redirect
from monitor.web.visits import Visiting, cookie_name, pages

router = pages("/account")


@router.get("")
def account(visit: Visiting) -> Response:
    return visit.page(
        "access/account.html",
        sessions=credentials.held_by(visit.store, visit.account.id, Kind.SESSION),
        tokens=credentials.held_by(visit.store, visit.account.id, Kind.TOKEN),
        shortest=users.MIN_PASSWORD_LENGTH,
    )


@router.post("/password")
def change_password(visit: Visiting, old_password: Text = "", password: Text = "") -> Response:
    if visit.account.has_password:
        logins.log_in(visit.store, visit.account.name, old_password, address_of(visit.request))
    users.set_password(visit.store, visit.account.id, password, keep=visit.session_id)
    return visit.done("Your password is changed, and your other sessions have ended.", "/account")


@router.post("/tokens")
def create_token(visit: Visiting, label: Text = "") -> Response:
    token = credentials.issue(visit.store, Kind.TOKEN, visit.account.id, label.strip() or "Unnamed")
    return visit.done(Notice("Copy the token now. It will not be shown again.", secret=token), "/account")


@router.post("/credentials/{credential_id}/revoke")
def revoke_credential(visit: Visiting, credential_id: Id) -> Response:
    credentials.revoke(visit.store, visit.account.id, credential_id)
    return visit.done("Revoked.", "/account")


@router.post("/logout")
def log_out(visit: Visiting) -> Response:
    credentials.revoke(visit.store, visit.account.id, visit.session_id)
    visit.record()
    response = redirect("/login")
    response.delete_cookie(cookie_name(visit.store))
    return response
