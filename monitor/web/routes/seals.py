"""Importing a sealed profile, whose text never reaches this server."""

from fastapi import Response

from monitor.errors import SeepageError
from monitor.profiles.seals import import_seal, replace_seal
from monitor.web.context import Context, signed_in_router
from monitor.web.forms import Files, Flag, Id, uploads
from monitor.web.profile_pages import refresh_and_notify

router = signed_in_router("/profiles")


@router.post("/sealed")
def import_sealed_profile(ctx: Context, sealed: Files, restricted: Flag = False) -> Response:
    profile_id = import_seal(ctx.store, _the_file(sealed), only_for=ctx.account.id if restricted else None)
    return refresh_and_notify(ctx, profile_id, "The sealed profile is imported.", f"/profiles/{profile_id}")


@router.post("/{profile_id}/sealed")
def replace_sealed_profile(ctx: Context, profile_id: Id, sealed: Files) -> Response:
    replace_seal(ctx.store, ctx.require_visible(profile_id), _the_file(sealed))
    return refresh_and_notify(ctx, profile_id, "The sealed file is replaced.")


def _the_file(sealed: Files) -> bytes:
    if len(chosen := uploads(sealed)) != 1:
        raise SeepageError("Choose one sealed file.")
    return chosen[0][1]
