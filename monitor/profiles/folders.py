"""The folders that profiles were filled from, and keeping their documents current."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from sqlalchemy import delete, select, update

from monitor import clock
from monitor.errors import ConflictError, NotFoundError, SeepageError
from monitor.output.formatting import plural
from monitor.profiles.ingest import IngestResult, RefusedFiles, absolute, add_files, sync_files
from monitor.profiles.interruptions import PATIENCE, files_lock
from monitor.profiles.skip_rules import check_excludes, is_excluded
from monitor.progress import Progress, no_progress
from monitor.store.database import Store
from monitor.store.tables.profiles import DocumentKind, Folder, Profile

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
    return _sync(store, profile_id, progress, {})


def sync_all(
    store: Store, progress: Progress = no_progress, refused: dict[int, RefusedFiles] | None = None
) -> list[FolderProblem]:
    """Syncs every active profile's folders. Returns a problem for each that could not be synced at all.

    A caller that syncs often keeps `refused` (by folder), or a picture without text would go through OCR each time.
    """
    with store.read() as session:
        having = select(Profile.id, Profile.name).where(~Profile.paused, Profile.id.in_(select(Folder.profile_id)))
        names = dict(session.execute(having.order_by(Profile.id)).all())
    busy = []
    for profile_id, name in names.items():
        try:
            with suppress(NotFoundError):  # it was deleted meanwhile
                _sync(store, profile_id, progress, {} if refused is None else refused)
        except ConflictError:
            message = f"The folders of “{name}” were not synced, since files were being added to it."
            busy.append(FolderProblem(profile_id, True, message, "Scan again when that has finished."))
    return [*busy, *(problem for problem in folder_problems(store, names) if problem.is_failure)]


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


def _sync(
    store: Store, profile_id: int, progress: Progress, refused: dict[int, RefusedFiles]
) -> list[tuple[Folder, IngestResult]]:
    results = {}
    with files_lock(store, profile_id, PATIENCE) as free:
        if not free:
            raise ConflictError("Files are being added to this profile. Sync it when that has finished.")
        for folder in list_folders(store, profile_id):
            results[folder.id], outcome = _sync_folder(store, folder, progress, refused.setdefault(folder.id, {}))
            with store.write() as session:
                session.execute(update(Folder).filter_by(id=folder.id).values(outcome))
    return [(folder, results[folder.id]) for folder in list_folders(store, profile_id) if folder.id in results]


def _sync_folder(
    store: Store, folder: Folder, progress: Progress, refused: RefusedFiles
) -> tuple[IngestResult, dict[str, object]]:
    """Returns what became of its files, and the columns to change in its row."""
    try:
        is_empty = not any(Path(folder.path).iterdir())
        result, missing = sync_files(store, folder, progress, refused)
    except OSError as error:
        return IngestResult(), {"failure": (error.strerror or "it cannot be opened").lower()}
    if missing and is_empty:
        return result, {"failure": "it is empty, as a share is when it is not mounted"}
    return result, _outcome(folder, result, missing)


def _new_folder(store: Store, profile_id: int, kind: DocumentKind, root: Path) -> Folder:
    return Folder(profile_id=profile_id, kind=kind, path=str(root), digest=store.digest(str(root)), excludes=[])


def _joined(earlier: Sequence[str], later: Sequence[str]) -> list[str]:
    """The last pattern that matches decides, so one that is given again moves to the end."""
    return [*(pattern for pattern in earlier if pattern not in later), *dict.fromkeys(later)]


def _outcome(folder: Folder, result: IngestResult, missing: int) -> dict[str, object]:
    skipped, unreadable = (
        [list(file) for file in files if file[0].startswith(f"{folder.path}/")]
        for files in (result.skipped, result.unreadable)
    )
    listed = {"skipped": len(skipped), "unreadable": unreadable[:_FILES_KEPT], "missing": missing}
    return {"synced_at": clock.now(), "failure": None, **listed}


def _no_such(folder_id: int) -> NotFoundError:
    return NotFoundError(f"The profile has no folder {folder_id}. It may be no longer synced.")
