"""The context of an authenticated request, which the dashboard and the API share."""

from dataclasses import dataclass
from functools import cached_property

from fastapi import Request, Response

from monitor.accounts import access, audit
from monitor.accounts.users import Account
from monitor.errors import NotFoundError
from monitor.output.downloads import Download
from monitor.store.database import Store


def client_address(request: Request) -> str:
    return request.client.host if request.client else ""


@dataclass
class RequestContext:
    request: Request
    store: Store
    account: Account

    @cached_property
    def visible(self) -> frozenset[int]:
        """The ids of the profiles that the user may see."""
        with self.store.read() as session:
            return access.visible_to(session, self.account.id)

    @cached_property
    def sees_all(self) -> bool:
        return access.sees_all(self.store, self.visible)

    def require_visible(self, profile_id: int) -> int:
        if profile_id not in self.visible:
            raise NotFoundError(f"There is no profile {profile_id}.")
        return profile_id

    def audit(self, detail: str = "") -> None:
        """Records this request in the audit log, under its route's name. The path and `detail` hold ids only."""
        action = self.request.scope["route"].name.replace("_", " ")
        subject = f"{self.request.url.path} {detail}".strip()
        audit.record(self.store, self.account.name, action, subject, address=client_address(self.request))

    def download(self, download: Download, detail: str = "") -> Response:
        self.audit(detail)
        headers = {"Content-Disposition": f'attachment; filename="{download.name}"'}
        return Response(download.data, media_type=download.media_type, headers=headers)
