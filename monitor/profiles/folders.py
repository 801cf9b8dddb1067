"""The folders that profiles were filled from, and keeping their documents current."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from sqlalchemy import delete, select, update

from monitor import clock
from monitor.errors import NotFoundError, SeepageError
from monitor.profiles.catalogue import bump_revision
from monitor.profiles.ingest import IngestResult, absolute, add_files, sync_files
from monitor.profiles.interruptions import files_lock
from monitor.profiles.skip_rules import check_excludes, is_excluded
from monitor.progress import Progress, no_progress
from monitor.rendering import plural
from monitor.store.database import Store
from monitor.store.tables.profiles import DocumentKind, Folder, Profile

FULL_FIT_AFTER = timedelta(days=7)  # of only adding documents
_FILES_KEPT = 100  # of a folder's unreadable ones


@dataclass(frozen=True)
class FolderProblem:
    profile_id: int
    is_failure: bool  # the folder could not be listed at all
    message: str
    remedy: str


def add_paths(
    store: Store,
    profile_id: int,
    paths: Sequence[Path],
    kind: DocumentKind,
    *,
    excludes: Sequence[str] = (),
    released_at: datetime | None = None,
    progress: Progress = no_progress,
) -> IngestResult:
    """Adds files and folders, and remembers the folders. One that is given again keeps its earlier excludes too."""
    check_excludes(excludes)
    known = {folder.path: folder for folder in list_folders(store, profile_id) if folder.kind is kind}
    roots = [root for root in dict.fromkeys(map(absolute, paths)) if root.is_dir()]
    folders = [known.get(str(root)) or _new_folder(store, profile_id, kind, root) for root in roots]
    for folder in folders:
        folder.excludes, folder.released_at = _joined(folder.excludes, excludes), released_at or folder.released_at
    by_root = {Path(folder.path): folder.excludes for folder in folders}
    result = add_files(store, profile_id, paths, kind, excludes=by_root, released_at=released_at, progress=progress)
    with store.write() as session:
        for folder in folders:
            for column, value in _outcome(folder, result, missing=0).items():
                setattr(folder, column, value)
            session.merge(folder)
    return result


def list_folders(store: Store, profile_id: int) -> list[Folder]:
    with store.read() as session:
        return list(session.scalars(select(Folder).filter_by(profile_id=profile_id).order_by(Folder.id)))


def forget_folder(store: Store, profile_id: int, folder_id: int) -> None:
    """Stops syncing a folder. Its documents stay."""
    with store.write() as session:
        if not session.scalar(delete(Folder).filter_by(profile_id=profile_id, id=folder_id).returning(Folder.id)):
            raise _no_such(folder_id)


def exclude(store: Store, profile_id: int, folder_id: int, patterns: Sequence[str]) -> None:
    """Skips more of a folder's new files. It cannot make the server read more, as only the command line may."""
    if not patterns or any(pattern.startswith("!") or not pattern.strip() for pattern in patterns):
        raise SeepageError("Give a pattern of the files to skip, such as drafts/ or *.tmp.")
    check_excludes(patterns)
    with store.write() as session:
        if not (folder := session.scalar(select(Folder).filter_by(profile_id=profile_id, id=folder_id))):
            raise _no_such(folder_id)
        folder.excludes = _joined(folder.excludes, patterns)
        folder.unreadable = [
            file for file in folder.unreadable if not is_excluded(file[0].removeprefix(f"{folder.path}/"), patterns)
        ]


def sync_profile(store: Store, profile_id: int, progress: Progress = no_progress) -> list[tuple[Folder, IngestResult]]:
    """Reads what is new or changed in each of its folders. One that cannot be listed keeps the reason."""
    if not list_folders(store, profile_id):
        raise SeepageError("The profile has no folder. Only the command line can name one.")
    results = []
    with files_lock(store, profile_id) as free:
        if not free:
            raise SeepageError("Files are being added to this profile. Sync it when that has finished.")
        for folder in list_folders(store, profile_id):
            result, missing = (
                (IngestResult(), 0) if (failure := _failure(folder)) else sync_files(store, folder, progress)
            )
            if missing and not any(Path(folder.path).iterdir()):
                failure = "it is empty, as a share is when it is not mounted"
            outcome = {"failure": failure} if failure else _outcome(folder, result, missing)
            with store.write() as session:
                session.execute(update(Folder).filter_by(id=folder.id).values(outcome))
            results.append((folder.id, result))
    folders = {folder.id: folder for folder in list_folders(store, profile_id)}
    return [(folders[folder_id], result) for folder_id, result in results if folder_id in folders]


def sync_all(store: Store, progress: Progress = no_progress) -> list[int]:
    """Syncs every active profile, and makes a full fit due where a week has passed. Returns their ids."""
    with store.read() as session:
        having = select(Folder.profile_id).join(Profile).where(~Profile.paused).distinct().order_by(Folder.profile_id)
        profile_ids = list(session.scalars(having))
    for profile_id in profile_ids:
        with suppress(SeepageError):  # it was deleted meanwhile, or a person is adding its files just now
            sync_profile(store, profile_id, progress)
    with store.write() as session:
        overdue = select(Profile.id).where(Profile.supplemented_since < clock.now() - FULL_FIT_AFTER)
        for profile_id in session.scalars(overdue).all():
            bump_revision(session, profile_id)
    return profile_ids


def folder_problems(store: Store, profile_ids: Collection[int]) -> Iterator[FolderProblem]:
    chosen = select(Folder, Profile.name).join(Profile).where(Profile.id.in_(profile_ids), ~Profile.paused)
    with store.read() as session:
        rows = session.execute(chosen.order_by(Folder.id)).all()
    for folder, profile in rows:
        subject = f"folder {folder.path} of “{profile}”"
        if folder.failure:
            message = f"The {subject} cannot be read: {folder.failure}. New documents in it are not watched."
            yield FolderProblem(folder.profile_id, True, message, "Make it readable again, or stop syncing it.")
        elif folder.unreadable:
            path, reason = folder.unreadable[0]
            count = plural(len(folder.unreadable), "file") + " or more" * (len(folder.unreadable) == _FILES_KEPT)
            message = f"In the {subject}, {count} cannot be read, such as {Path(path).name}: {reason}."
            yield FolderProblem(
                folder.profile_id, False, message, "Mend those that should be watched, and exclude the rest."
            )


def _new_folder(store: Store, profile_id: int, kind: DocumentKind, root: Path) -> Folder:
    return Folder(profile_id=profile_id, kind=kind, path=str(root), digest=store.digest(str(root)), excludes=[])


def _joined(earlier: Sequence[str], later: Sequence[str]) -> list[str]:
    """The last pattern that matches decides, so one that is given again moves to the end."""
    return [*(pattern for pattern in earlier if pattern not in later), *dict.fromkeys(later)]


def _failure(folder: Folder) -> str | None:
    try:
        os.scandir(folder.path).close()
    except OSError as error:
        return (error.strerror or "it cannot be opened").lower()
    return None


def _outcome(folder: Folder, result: IngestResult, missing: int) -> dict[str, object]:
    skipped, unreadable = (
        [list(file) for file in files if file[0].startswith(f"{folder.path}/")]
        for files in (result.skipped, result.unreadable)
    )
    listed = {"skipped": len(skipped), "unreadable": unreadable[:_FILES_KEPT], "missing": missing}
    return {"synced_at": clock.now(), "failure": None, **listed}


def _no_such(folder_id: int) -> NotFoundError:
    return NotFoundError(f"The profile has no folder {folder_id}. It may be no longer synced.")
