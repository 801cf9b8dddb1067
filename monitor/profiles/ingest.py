"""Adds files to a profile. Only new and changed ones are read, and a file that fails does not stop the rest."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import func, insert, select, update

from crawler.files import FileListing, walk
from crawler.formats.limits import TOO_LARGE
from monitor.errors import SeepageError
from monitor.processes.child import Failure, ResourceLimits
from monitor.processes.pool import ProcessPool
from monitor.processes.reading import RawContent, read_content
from monitor.profiles.catalogue import bump_revision
from monitor.profiles.documents import list_documents, remove_documents
from monitor.profiles.interruptions import registering
from monitor.profiles.large_tables import SplitText, drop_appendices, read_large_file, save_appendix, split_text
from monitor.progress import Progress, no_progress
from monitor.store.database import Store
from monitor.store.tables.profiles import Document, DocumentKind
from scoring.inputs import AppendixPart

_BATCH_CHARACTERS = 4_000_000  # written in one transaction, during which other writers wait
_LARGE_FILE_SECONDS = 1800


@dataclass
class IngestResult:
    """What became of each file, by name. The last three also give the reason."""

    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)  # on purpose: hidden, ignored or empty
    unreadable: list[tuple[str, str]] = field(default_factory=list)  # an earlier version stays registered
    incomplete: list[tuple[str, str]] = field(default_factory=list)  # registered without a part, such as an image


@dataclass(frozen=True)
class _IncomingFile:
    name: str
    path: str | None
    content: RawContent
    is_large: bool = False  # over the readers' limit, as only a table may be; it is never loaded whole


_FileToRead = tuple[_IncomingFile, str, int | None]  # with its digest, and the id of its earlier version


def add_files(
    store: Store,
    profile_id: int,
    paths: Sequence[Path],
    kind: DocumentKind = DocumentKind.CONFIDENTIAL,
    *,
    released_at: datetime | None = None,
    progress: Progress = no_progress,
) -> IngestResult:
    """Adds files and folders. A file that has since left one of these folders is removed from the profile."""
    require_existing(paths)
    roots = [path.parent.resolve() / path.name if path.is_file() else path.resolve() for path in paths]
    with registering(store, profile_id):
        listing = walk(roots, honour_gitignore=True)
        files = {
            str(one.path): _IncomingFile(one.name, str(one.path), RawContent(str(one.path))) for one in listing.files
        }
        ingester = _FileIngester(store, profile_id, kind, released_at)
        for skipped in listing.skipped:
            if skipped.reason == TOO_LARGE and kind is DocumentKind.CONFIDENTIAL:
                path, root = skipped.path, next(root for root in roots if skipped.path.is_relative_to(root))
                name = path.name if path == root else path.relative_to(root).as_posix()
                files[str(path)] = _IncomingFile(name, str(path), RawContent(str(path)), is_large=True)
                continue
            passed_over = ingester.result.skipped if skipped.deliberate else ingester.result.unreadable
            passed_over.append((str(skipped.path), skipped.reason))
        ingester.note_vanished(roots, listing)
        return ingester.ingest(list(files.values()), progress)


def add_uploads(
    store: Store,
    profile_id: int,
    uploads: Iterable[tuple[str, bytes]],
    kind: DocumentKind = DocumentKind.CONFIDENTIAL,
    *,
    released_at: datetime | None = None,
    progress: Progress = no_progress,
) -> IngestResult:
    """Adds uploads, each a name and its bytes. An upload replaces an earlier one of the same name."""
    files = [_IncomingFile(name, None, RawContent(name, data)) for name, data in uploads]
    with registering(store, profile_id):
        return _FileIngester(store, profile_id, kind, released_at).ingest(files, progress)


def require_existing(paths: Iterable[Path]) -> None:
    for path in paths:
        if not path.exists():
            raise SeepageError(f"There is no file or folder {path}.")


class _FileIngester:
    def __init__(self, store: Store, profile_id: int, kind: DocumentKind, released_at: datetime | None) -> None:
        self.store, self.profile_id, self.kind = store, profile_id, kind
        self.release = {"released_at": released_at} if released_at else {}
        self.result = IngestResult()
        self.known: dict[tuple[str | None, str], list[Document]] = defaultdict(list)
        for document in list_documents(store, profile_id, kind):
            self.known[_identity(document)].append(document)
        self.vanished: dict[str, list[Document]] = defaultdict(list)  # by digest, since it may only have moved
        self.unwritten: list[dict[str, Any]] = []
        self.unwritten_length = 0

    def note_vanished(self, roots: Sequence[Path], listing: FileListing) -> None:
        """Notes the documents whose files are gone. An empty or unlistable folder may be unmounted, so is skipped."""
        present = {str(file.path) for file in listing.files}
        folders = tuple(f"{root}/" for root in roots if any(path.startswith(f"{root}/") for path in present))
        doubtful = tuple(f"{skipped.path}/" for skipped in listing.skipped)
        for (path, _), documents in self.known.items():
            if path and path not in present and path.startswith(folders) and not f"{path}/".startswith(doubtful):
                self.vanished[documents[0].digest] += documents

    def ingest(self, files: Sequence[_IncomingFile], progress: Progress) -> IngestResult:
        limits = ResourceLimits(seconds=_LARGE_FILE_SECONDS) if any(file.is_large for file in files) else None
        with ProcessPool(partial(_read, self.kind), limits=limits) as pool:
            for (file, digest, known_id), reading in pool.map(self._to_read(files, progress)):
                self._queue_write(file, digest, known_id, reading)
        self._write()
        gone = [document for documents in self.vanished.values() for document in documents]
        remove_documents(self.store, self.profile_id, [document.id for document in gone])
        self.result.removed = [document.name for document in gone]
        return self.result

    def _to_read(self, files: Sequence[_IncomingFile], progress: Progress) -> Iterator[_FileToRead]:
        for done, file in enumerate(files):
            progress(f"Reading {self.kind} text", done, len(files))
            try:
                data = _checksum(Path(file.content.name)) if file.is_large else file.content.load()
            except OSError as error:
                self.result.unreadable.append((file.content.name, Failure.of(error).reason))
                continue
            digest = self.store.digest(data)
            known = self._earlier(file, digest)
            if not data.strip():
                self.result.skipped.append((file.content.name, "empty"))
            elif known and known.digest == digest:
                self._note_unchanged(file, known)
            else:
                loaded = file if file.is_large else replace(file, content=RawContent(file.content.name, data))
                yield loaded, digest, known.id if known else None

    def _earlier(self, file: _IncomingFile, digest: str) -> Document | None:
        """Returns the stored version of a file. Each is returned once, so two uploads of one name both survive."""
        candidates = self.known.get(_identity(file)) or self.vanished.get(digest)
        if not candidates:
            return None
        candidates.sort(key=lambda document: document.digest == digest)
        return candidates.pop()

    def _note_unchanged(self, file: _IncomingFile, known: Document) -> None:
        self.result.unchanged.append(file.name)
        moved = {"name": file.name, "path": file.path} if file.path != known.path else {}
        if moved or self.release.get("released_at", known.released_at) != known.released_at:
            self.unwritten.append({"id": known.id, **moved, **self.release})

    def _queue_write(self, file: _IncomingFile, digest: str, known_id: int | None, read: SplitText | Failure) -> None:
        if isinstance(read, Failure) or not (read.appendix or read.reading.text.strip()):
            reason = read.reason if isinstance(read, Failure) else "holds no text"
            self.result.unreadable.append((file.content.name, reason))
            return
        self.result.incomplete += [(file.content.name, part) for part in read.reading.skipped]
        (self.result.changed if known_id else self.result.added).append(file.name)
        row: dict[str, Any] = {"id": known_id} if known_id else {"profile_id": self.profile_id, "kind": self.kind}
        row |= {"name": file.name, "path": file.path, "digest": digest, "format": read.reading.format}
        self.unwritten.append(row | read.columns() | self.release)
        self.unwritten_length += len(read.reading.text)
        if read.appendix or self.unwritten_length > _BATCH_CHARACTERS:
            self._write(read.appendix)

    def _write(self, appendix: Sequence[AppendixPart] = ()) -> None:
        """`appendix` is that of the last row."""
        if not self.unwritten:
            return
        with self.store.write() as session:
            bump_revision(session, self.profile_id)
            if new := [row for row in self.unwritten if "id" not in row]:
                session.execute(insert(Document), new)
            if changed := [row for row in self.unwritten if "id" in row]:
                session.execute(update(Document), changed)
                drop_appendices(session, [row["id"] for row in changed if "text" in row])
            if appendix:
                newest = select(func.max(Document.id)).filter_by(profile_id=self.profile_id)
                save_appendix(session, self.unwritten[-1].get("id") or session.scalars(newest).one(), appendix)
        self.unwritten, self.unwritten_length = [], 0


def _identity(file: Document | _IncomingFile) -> tuple[str | None, str]:
    """Returns the key that identifies a stored document: a file's path, or an upload's name."""
    return file.path, "" if file.path else file.name


def _checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _read(kind: DocumentKind, item: _FileToRead) -> SplitText | Failure:
    if (file := item[0]).is_large:
        return read_large_file(Path(file.content.name))
    if isinstance(reading := read_content(file.content), Failure):
        return reading
    return split_text(reading) if kind is DocumentKind.CONFIDENTIAL else SplitText(reading)
