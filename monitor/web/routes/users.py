"""For administrators: the users, and the audit log."""

from fastapi import Response

from monitor.accounts import audit, links, users
from monitor.web.context import Context, require_admin, signed_in_router
from monitor.web.forms import Flag, Id, OptionalId, Text
from monitor.web.responses import Notice

router = signed_in_router("", require_admin)
ENTRIES_A_PAGE = 100


@router.get("/users")
def list_users(ctx: Context) -> Response:
    return ctx.render("access/users.html", users=users.list_accounts(ctx.store))


@router.post("/users")
def invite_user(ctx: Context, name: Text = "", admin: Flag = False) -> Response:
    account = users.add(ctx.store, name, admin=admin)
    role = "administrator" if admin else "analyst"
    return ctx.done(
        _invitation(ctx, account, links.password_link(ctx.store, account)), "/users", detail=f"{account.name}, {role}"
    )


@router.post("/users/{user_id}/invite")
def invite_user_again(ctx: Context, user_id: Id) -> Response:
    account = users.get_account(ctx.store, user_id)
    link = links.new_invitation(ctx.store, account, by=ctx.account)
    return ctx.done(_invitation(ctx, account, link), "/users", detail=account.name)


@router.post("/users/{user_id}/remove")
def remove_user(ctx: Context, user_id: Id) -> Response:
    account = users.remove(ctx.store, user_id)
    return ctx.done(f"{account.name} is removed, with their sessions and tokens.", "/users", detail=account.name)


@router.get("/audit")
def audit_log(ctx: Context, before: OptionalId = None) -> Response:
    entries = audit.entries(ctx.store, before=before, limit=ENTRIES_A_PAGE + 1)
    return ctx.render("access/audit.html", entries=entries[:ENTRIES_A_PAGE], more=len(entries) > ENTRIES_A_PAGE)


def _invitation(ctx: Context, account: users.Account, link: str) -> Notice:
    text = (
        f"Give {account.name} this link to choose a password. It works once, for three days, and voids any before it."
    )
    return Notice(text, secret=ctx.store.settings.link(link))
