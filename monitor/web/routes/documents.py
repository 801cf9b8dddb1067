"""A profile's documents, its public text, and the passages that reviewers declared public."""

from dataclasses import replace
from datetime import datetime
from typing import Annotated, Literal

from fastapi import Form, Response
from pydantic import Field

from monitor.errors import SeepageError
from monitor.output.formatting import plural
from monitor.profiles import documents, folders
from monitor.profiles.ingest import IngestResult
from monitor.profiles.queries.status import coverage_by_document
from monitor.profiles.registration import ProfileAdditions, refresh, register
from monitor.progress import Progress
from monitor.store.tables.profiles import DocumentKind, Folder
from monitor.web.context import Context, PageContext
from monitor.web.forms import Files, Id, Ids, PageNumber, ticked, uploads
from monitor.web.jobs import RedirectResult
from monitor.web.profile_pages import ingest_notice, profile_heading, profile_router, refresh_and_notify
from monitor.web.responses import Notice

router = profile_router("/documents")
ROWS = 100

LocalTime = Annotated[datetime, Field(ge=datetime(1970, 1, 2), le=datetime(2999, 12, 31))]  # noqa: DTZ001
Released = Annotated[LocalTime | None, Form()]


@router.get("")
def list_documents(
    ctx: Context, profile_id: Id, kind: DocumentKind = DocumentKind.CONFIDENTIAL, page: PageNumber = 1
) -> Response:
    counts = documents.count_documents(ctx.store, profile_id)
    return ctx.render(
        "profiles/documents.html",
        **profile_heading(ctx, profile_id),
        kind=kind,
        counts=counts,
        documents=documents.list_documents(ctx.store, profile_id, kind, offset=(page - 1) * ROWS, limit=ROWS),
        coverage=coverage_by_document(ctx.store, profile_id) if kind is DocumentKind.CONFIDENTIAL else {},
        folders=[folder for folder in folders.list_folders(ctx.store, profile_id) if folder.kind is kind],
        paging=(page, ROWS, counts[kind]),
    )


@router.post("")
def add_documents(
    ctx: Context,
    profile_id: Id,
    files: Files,
    kind: Annotated[Literal["confidential", "public"], Form()],
    released: Released = None,
) -> Response:
    if not (chosen := uploads(files)):
        raise SeepageError("Choose at least one file.")
    additions = ProfileAdditions(uploaded_documents=chosen)
    if kind == "public":
        additions = ProfileAdditions(uploaded_public=chosen, released_at=_in_zone(ctx, released))

    def work(progress: Progress) -> RedirectResult:
        return RedirectResult(ingest_notice(register(ctx.store, profile_id, additions, progress)), ctx.referrer)

    return ctx.run_job("Adding the files", work, profile_id)


@router.post("/remove")
def remove_documents(ctx: Context, profile_id: Id, ids: Ids) -> Response:
    documents.remove_documents(ctx.store, profile_id, ticked(ids, "texts to remove"))
    return refresh_and_notify(ctx, profile_id, f"Removed {plural(len(ids), 'text')}.")


@router.post("/release")
def set_release(ctx: Context, profile_id: Id, ids: Ids, released: Released = None) -> Response:
    for document_id in ticked(ids, "public texts"):
        documents.set_release(ctx.store, profile_id, document_id, _in_zone(ctx, released))
    return refresh_and_notify(ctx, profile_id, "The release time is saved.")


@router.post("/folders/sync")
def sync_folders(ctx: Context, profile_id: Id) -> Response:
    def work(progress: Progress) -> RedirectResult:
        results = folders.sync_profile(ctx.store, profile_id, progress)
        refresh(ctx.store, profile_id, progress)
        return RedirectResult(_sync_notice(results), ctx.referrer)

    return ctx.run_job("Syncing the folders", work, profile_id)


@router.post("/folders/{folder_id}/exclude")
def exclude_files(
    ctx: Context, profile_id: Id, folder_id: Id, pattern: Annotated[str, Form(max_length=500)] = ""
) -> Response:
    folders.exclude(ctx.store, profile_id, folder_id, [pattern.strip()])
    return ctx.done(f"New files that match “{pattern.strip()}” will be skipped. Registered ones stay.")


@router.post("/folders/{folder_id}/forget")
def forget_folder(ctx: Context, profile_id: Id, folder_id: Id) -> Response:
    folders.forget_folder(ctx.store, profile_id, folder_id)
    return ctx.done("The folder is no longer synced. Its documents stay watched.")


def _sync_notice(results: list[tuple[Folder, IngestResult]]) -> Notice:
    """Tells what changed and what went wrong. Skipped files are no news, since every sync skips them."""
    failures = [f"{folder.path} cannot be read: {folder.failure}." for folder, _ in results if folder.failure]
    opening = failures or ["Synced." if any(one.added or one.changed for _, one in results) else "Nothing is new."]
    if missing := sum(folder.missing for folder, _ in results if not folder.failure):
        opening.append(f"{plural(missing, 'file is', 'files are')} gone, but still watched.")
    news = [(folder.kind, replace(result, skipped=[], unchanged=[])) for folder, result in results]
    notice = ingest_notice(news, " ".join(opening))
    return replace(notice, tone="warning") if failures else notice


def _in_zone(ctx: PageContext, moment: datetime | None) -> datetime | None:
    return moment.replace(tzinfo=ctx.store.settings.timezone) if moment else None
