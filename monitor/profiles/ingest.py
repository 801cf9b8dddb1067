"""Adds files to a profile. Only new and changed ones are read, and a file that fails does not stop the rest."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from sqlalchemy import func, insert, select, update

from crawler.files import walk
from crawler.formats.limits import MAX_BYTES, TOO_LARGE
from monitor.errors import SeepageError
from monitor.processes.child import Failure, ResourceLimits
from monitor.processes.pool import ProcessPool
from monitor.processes.reading import RawContent, read_document
from monitor.profiles.catalogue import bump_revision
from monitor.profiles.documents import get_document, remove_document
from monitor.profiles.interruptions import registering
from monitor.profiles.large_tables import SplitText, drop_appendices, read_large_file, save_appendix, split_text
from monitor.profiles.skip_rules import reason_by_content, skip_rule
from monitor.progress import Progress, no_progress
from monitor.store.database import Store
from monitor.store.tables.profiles import Document, DocumentKind, Folder, RemovedFile
from scoring.inputs import AppendixPart

REMOVED = "removed from the profile"

_BATCH_CHARACTERS = 4_000_000  # written in one transaction, during which other writers wait
_LARGE_FILE_SECONDS = 1800
_PARTS_KEPT = 50  # of those that were not read


@dataclass
class IngestResult:
    """What became of each file, by name. The last three also give the reason."""

    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(
        default_factory=list
    )  # on purpose: hidden, ignored, empty, or by `skip_rules`
    unreadable: list[tuple[str, str]] = field(default_factory=list)  # an earlier version stays registered
    incomplete: list[tuple[str, str]] = field(default_factory=list)  # registered without a part, such as an image


@dataclass(frozen=True)
class _IncomingFile:
    name: str
    path: str | None
    content: RawContent
    stamp: str | None = None
    is_large: bool = False  # over the readers' limit, as only a table may be; it is never loaded whole
    is_in_folder: bool = False  # as against named outright, which no rule skips


@dataclass(frozen=True)
class _StoredFile:
    id: int
    name: str
    path: str | None
    digest: str
    stamp: str | None
    released_at: datetime | None
    not_read: list[str] | None = field(hash=False)


@dataclass(frozen=True)
class _Refusal:
    stamp: str | None
    reason: str
    deliberate: bool


RefusedFiles = dict[str, _Refusal]  # by path
_FileToRead = tuple[_IncomingFile, str, _StoredFile | None]  # with its digest, and its earlier version


def add_files(
    store: Store,
    profile_id: int,
    paths: Sequence[Path],
    kind: DocumentKind = DocumentKind.CONFIDENTIAL,
    *,
    excludes: Mapping[Path, Sequence[str]] | None = None,
    released_at: datetime | None = None,
    progress: Progress = no_progress,
) -> IngestResult:
    """Adds files and folders. A file that has since left one of these folders is removed from the profile."""
    require_existing(paths)
    with registering(store, profile_id):
        ingester = _FileIngester(store, profile_id, kind, released_at)
        roots = list(map(absolute, paths))
        files = [file for root in roots for file in ingester.list_files(root, (excludes or {}).get(root, ()))]
        ingester.ingest(list({file.path: file for file in files}.values()), progress)
        ingester.remove_vanished()
        return ingester.result


def sync_files(store: Store, folder: Folder, progress: Progress, refused: RefusedFiles) -> tuple[IngestResult, int]:
    """Reads a folder's new and changed files. Also returns how many documents have lost theirs, and stay watched.

    A file that was read in vain is added to `refused`, and is not read again until it changes.
    """
    ingester = _FileIngester(store, folder.profile_id, folder.kind, folder.released_at, is_sync=True)
    ingester.refused = refused
    ingester.ingest(ingester.list_files(Path(folder.path), folder.excludes), progress)
    return ingester.result, sum(map(len, ingester.vanished.values()))


def add_uploads(
    store: Store,
    profile_id: int,
    uploads: Iterable[tuple[str, bytes]],
    kind: DocumentKind = DocumentKind.CONFIDENTIAL,
    *,
    released_at: datetime | None = None,
    progress: Progress = no_progress,
) -> IngestResult:
    """Adds uploads, each a name and its bytes. An upload replaces the document of its name, however that came."""
    files = [_IncomingFile(name, None, RawContent(name, data)) for name, data in uploads]
    with registering(store, profile_id):
        return _FileIngester(store, profile_id, kind, released_at).ingest(files, progress)


def absolute(path: Path) -> Path:
    """A link to a file keeps its own name."""
    return path.parent.resolve() / path.name if path.is_file() else path.resolve()


def require_existing(paths: Iterable[Path]) -> None:
    for path in paths:
        if not path.exists():
            raise SeepageError(f"There is no file or folder {path}.")


class _FileIngester:
    def __init__(
        self, store: Store, profile_id: int, kind: DocumentKind, released_at: datetime | None, *, is_sync: bool = False
    ) -> None:
        self.store, self.profile_id, self.kind, self.is_sync = store, profile_id, kind, is_sync
        self.release = {"released_at": released_at} if released_at else {}
        self.result = IngestResult()
        self.refused: RefusedFiles = {}
        row = Document
        stored = select(row.id, row.name, row.path, row.digest, row.stamp_digest, row.released_at, row.not_read)
        removed = select(RemovedFile.path_digest, RemovedFile.digest).filter_by(profile_id=profile_id, kind=kind)
        with store.read() as session:
            known = [_StoredFile(*one) for one in session.execute(stored.filter_by(profile_id=profile_id, kind=kind))]
            self.removed = {digest for pair in session.execute(removed) for digest in pair}
        self.by_path = {one.path: one for one in known if one.path}
        self.by_name: dict[str, list[_StoredFile]] = defaultdict(list)
        for one in known:
            self.by_name[one.name].append(one)
        self.vanished: dict[str, list[_StoredFile]] = defaultdict(list)  # by digest, since it may only have moved
        self.unwritten: list[dict[str, Any]] = []
        self.unwritten_length = 0

    def list_files(self, root: Path, excludes: Sequence[str]) -> list[_IncomingFile]:
        """Returns the files to look at, with those registered already that a rule would now skip."""
        listing = walk([root], honour_gitignore=True, skip=skip_rule(root, excludes, confined=self.is_sync))
        is_folder = root.is_dir()
        files = {str(one.path): self._file(str(one.path), one.name, one.status, is_folder) for one in listing.files}
        for skipped in listing.skipped:
            if skipped.reason == TOO_LARGE and self.kind is DocumentKind.CONFIDENTIAL:
                name = skipped.path.relative_to(root).as_posix() if is_folder else root.name
                files[str(skipped.path)] = self._file(str(skipped.path), name, skipped.path.stat(), is_folder)
            elif str(skipped.path) not in self.by_path or not skipped.deliberate:
                passed_over = self.result.skipped if skipped.deliberate else self.result.unreadable
                passed_over.append((str(skipped.path), skipped.reason))
        # An empty or unlistable folder may be a share that is not mounted, so its files are not taken to be gone.
        doubtful = tuple(f"{one.path}/" for one in listing.skipped if not one.deliberate)
        can_vanish, prefix = self.is_sync or bool(listing.files), f"{root}/"
        for path, known in self.by_path.items():
            if path.startswith(prefix) and path not in files and not f"{path}/".startswith(doubtful):
                if Path(path).is_file():
                    files[path] = self._file(path, known.name, Path(path).stat(), is_in_folder=True)
                elif can_vanish:
                    self.vanished[known.digest].append(known)
        return list(files.values())

    def ingest(self, files: Sequence[_IncomingFile], progress: Progress) -> IngestResult:
        limits = ResourceLimits(seconds=_LARGE_FILE_SECONDS) if any(file.is_large for file in files) else None
        with ProcessPool(partial(_read, self.kind), limits=limits) as pool:
            for (file, digest, known), reading in pool.map(self._to_read(files, progress)):
                self._queue_write(file, digest, known, reading)
        self._write()
        return self.result

    def remove_vanished(self) -> None:
        with self.store.write() as session:
            for document in dict.fromkeys(chain.from_iterable(self.vanished.values())):
                remove_document(session, self.profile_id, document.id)
                self.result.removed.append(document.name)

    def _file(self, path: str, name: str, status: os.stat_result, is_in_folder: bool) -> _IncomingFile:
        stamp = self.store.digest(f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")
        return _IncomingFile(name, path, RawContent(path), stamp, status.st_size > MAX_BYTES, is_in_folder)

    def _to_read(self, files: Sequence[_IncomingFile], progress: Progress) -> Iterator[_FileToRead]:
        for done, file in enumerate(files):
            if (
                (known := self.by_path.get(file.path or ""))
                and known.stamp == file.stamp
                and not self._retries(file, known)
            ):
                self._note_unchanged(file, known)
                continue
            if file.stamp and (refusal := self.refused.get(file.content.name)) and refusal.stamp == file.stamp:
                self._refuse(file, refusal.reason, deliberate=refusal.deliberate)
                continue
            progress(f"Reading {self.kind} text", done, len(files))
            try:
                data = _checksum(Path(file.content.name)) if file.is_large else file.content.load()
            except OSError as error:
                self.result.unreadable.append((file.content.name, Failure.of(error).reason))
                continue
            digest = self.store.digest(data)
            known = known or self._earlier(file, digest)
            if reason := "empty" if not data.strip() else None if known else self._reason_to_skip(file, digest, data):
                self._refuse(file, reason, deliberate=True)
            elif known and known.digest == digest and not self._retries(file, known):
                self._note_unchanged(file, known)
            else:
                loaded = file if file.is_large else replace(file, content=RawContent(file.content.name, data))
                yield loaded, digest, known

    def _refuse(self, file: _IncomingFile, reason: str, *, deliberate: bool) -> None:
        (self.result.skipped if deliberate else self.result.unreadable).append((file.content.name, reason))
        self.refused[file.content.name] = _Refusal(file.stamp, reason, deliberate)

    def _retries(self, file: _IncomingFile, known: _StoredFile) -> bool:
        """Whether to read an unchanged file again: an older release read it, or OCR may have been installed since."""
        return not file.is_large and (known.not_read is None or (bool(known.not_read) and not self.is_sync))

    def _is_better(self, read: SplitText, known: _StoredFile) -> bool:
        """Whether a new reading of the same bytes differs. One with gaps must be longer, or OCR's text could go."""
        stored, length = get_document(self.store, self.profile_id, known.id), read.columns()["length"]
        return bool(length > stored.length if read.reading.skipped else read.reading.text != stored.text)

    def _reason_to_skip(self, file: _IncomingFile, digest: str, data: bytes) -> str | None:
        if not file.is_in_folder:
            return None
        if not self.removed.isdisjoint((digest, self.store.digest(file.content.name))):
            return REMOVED
        return reason_by_content(file.name, data)

    def _earlier(self, file: _IncomingFile, digest: str) -> _StoredFile | None:
        """Returns what a moved file or an upload replaces. Each is returned once, so two of one name both survive."""
        if not (candidates := self.vanished.get(digest) if file.path else self.by_name.get(file.name)):
            return None
        candidates.sort(key=lambda known: (known.digest == digest, known.path is None))
        return candidates.pop()

    def _note_unchanged(self, file: _IncomingFile, known: _StoredFile) -> None:
        self.result.unchanged.append(file.name)
        self.result.incomplete += [(file.content.name, part) for part in known.not_read or ()]
        changes: dict[str, Any] = {"stamp_digest": file.stamp} if file.path and file.stamp != known.stamp else {}
        if file.path not in (None, known.path):
            changes |= {"name": file.name, "path": file.path}
        if not self.is_sync and self.release.get("released_at", known.released_at) != known.released_at:
            changes |= self.release
        if changes:
            self.unwritten.append({"id": known.id, **changes})

    def _queue_write(
        self, file: _IncomingFile, digest: str, known: _StoredFile | None, read: SplitText | Failure
    ) -> None:
        if isinstance(read, Failure) or not (read.appendix or read.reading.text.strip()):
            reason = read.reason if isinstance(read, Failure) else "holds no text"
            self._refuse(file, reason, deliberate=False)
            return
        not_read = list(read.reading.skipped[:_PARTS_KEPT])
        if known and known.digest == digest and not self._is_better(read, known):
            self.unwritten.append({"id": known.id, "not_read": not_read})
            self._note_unchanged(file, replace(known, not_read=not_read))
            return
        self.result.incomplete += [(file.content.name, part) for part in read.reading.skipped]
        (self.result.changed if known else self.result.added).append(file.name)
        row: dict[str, Any] = {"id": known.id} if known else {"profile_id": self.profile_id, "kind": self.kind}
        if file.path or not known:  # an upload stands in for a folder's file until that changes
            row |= {"path": file.path, "stamp_digest": file.stamp}
        row |= {"name": file.name, "digest": digest, "format": read.reading.format, "not_read": not_read}
        self.unwritten.append(row | read.columns() | ({} if known and self.is_sync else self.release))
        self.unwritten_length += len(read.reading.text)
        if read.appendix or self.unwritten_length > _BATCH_CHARACTERS:
            self._write(read.appendix)

    def _write(self, appendix: Sequence[AppendixPart] = ()) -> None:
        """`appendix` is that of the last row."""
        if not self.unwritten:
            return
        with self.store.write() as session:
            if scored := [row for row in self.unwritten if row.keys() - {"id", "stamp_digest", "not_read"}]:
                profile = bump_revision(session, self.profile_id, adding=self.kind is DocumentKind.CONFIDENTIAL)
                for row in scored:
                    row["revision"] = profile.revision
            if new := [row for row in self.unwritten if "id" not in row]:
                session.execute(insert(Document), new)
            if changed := [row for row in self.unwritten if "id" in row]:
                session.execute(update(Document), changed)
                drop_appendices(session, [row["id"] for row in changed if "text" in row])
            if appendix:
                newest = select(func.max(Document.id)).filter_by(profile_id=self.profile_id)
                save_appendix(session, self.unwritten[-1].get("id") or session.scalars(newest).one(), appendix)
        self.unwritten, self.unwritten_length = [], 0


def _checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _read(kind: DocumentKind, item: _FileToRead) -> SplitText | Failure:
    if (file := item[0]).is_large:
        return read_large_file(Path(file.content.name))
    if isinstance(reading := read_document(file.content), Failure):
        return reading
    return split_text(reading) if kind is DocumentKind.CONFIDENTIAL else SplitText(reading)
