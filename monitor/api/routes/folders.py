"""The folders that keep a profile's documents current. Only the command line can name one."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field

from monitor.api.auth import Context, VisibleProfile, token_router
from monitor.api.common import ErrorResponse, Id, RequestModel, ResponseModel
from monitor.profiles import folders
from monitor.profiles.ingest import IngestResult
from monitor.profiles.registration import refresh
from monitor.store.tables.profiles import DocumentKind

router = token_router("folders")


class Excludes(RequestModel):
    patterns: list[Annotated[str, Field(max_length=500)]] = Field(max_length=100, description="As in `.gitignore`.")


class Folder(ResponseModel):
    id: int
    path: str
    kind: DocumentKind
    excludes: list[str]
    synced_at: datetime | None
    skipped: int
    missing: int = Field(description="Documents whose files are gone, and that stay watched.")
    unreadable: list[list[str]] = Field(description="The first such files, each with its path and the reason.")
    failure: str | None = Field(description="Why the last sync could not list it.")


class SyncedFolder(BaseModel):
    folder: Folder
    files: IngestResult


@router.get("/profiles/{profile_id}/folders")
def list_folders(ctx: Context, profile_id: VisibleProfile) -> list[Folder]:
    """List the folders that are synced before each scan."""
    return list(map(Folder.model_validate, folders.list_folders(ctx.store, profile_id)))


@router.post(
    "/profiles/{profile_id}/folders/sync",
    responses={409: {"model": ErrorResponse, "description": "Files are being added to the profile."}},
)
def sync_folders(ctx: Context, profile_id: VisibleProfile) -> list[SyncedFolder]:
    """Read what is new or changed in a profile's folders now."""
    results = folders.sync_profile(ctx.store, profile_id)
    ctx.audit()
    refresh(ctx.store, profile_id)
    return [SyncedFolder(folder=Folder.model_validate(folder), files=files) for folder, files in results]


@router.post("/profiles/{profile_id}/folders/{folder_id}/excludes", status_code=204)
def exclude_files(ctx: Context, profile_id: VisibleProfile, folder_id: Id, excludes: Excludes) -> None:
    """Skip more of a folder's new files. Registered ones stay."""
    folders.exclude(ctx.store, profile_id, folder_id, excludes.patterns)
    ctx.audit()


@router.delete("/profiles/{profile_id}/folders/{folder_id}", status_code=204)
def forget_folder(ctx: Context, profile_id: VisibleProfile, folder_id: Id) -> None:
    """Stop syncing a folder. Its documents stay."""
    folders.forget_folder(ctx.store, profile_id, folder_id)
    ctx.audit()
