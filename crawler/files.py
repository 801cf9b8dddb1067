"""Lists the files under the paths that a user names, in a stable order, and those skipped, with reasons."""

import os
import re
import stat
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from crawler.formats.limits import MAX_BYTES, TOO_LARGE

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

Rules = tuple[tuple[str, "GitIgnoreSpec"], ...]  # each .gitignore in force with its folder, outermost first
SkipRule = Callable[[Path, str], str | None]  # why to skip a path, given its name, which for a folder ends in a slash

# Also what Windows and macOS hide, and the lock file of an open Office document.
_HIDDEN = re.compile(r"\.|~\$|(thumbs\.db|desktop\.ini|\$recycle\.bin|__macosx)$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ListedFile:
    """`name` is relative to the folder that was given; for a file given by itself, it is the file's name."""

    path: Path
    name: str
    status: os.stat_result = field(compare=False)


@dataclass(frozen=True, slots=True)
class SkippedFile:
    """`deliberate` is true for hidden and ignored files, and false for those that could not be opened."""

    path: Path
    reason: str
    deliberate: bool = False


@dataclass(frozen=True, slots=True)
class FileListing:
    files: list[ListedFile] = field(default_factory=list)
    skipped: list[SkippedFile] = field(default_factory=list)


def walk(paths: Iterable[Path | str], *, honour_gitignore: bool, skip: SkipRule | None = None) -> FileListing:
    """List the paths in the order given, and each folder's files by name. A path named outright is never hidden."""
    walker = _Walker(honour_gitignore, skip)
    for path in paths:
        walker.visit(path if isinstance(path, Path) else Path(path))
    return walker.listing


class _Walker:
    def __init__(self, honour_gitignore: bool, skip: SkipRule | None) -> None:
        self.honour_gitignore, self.skip = honour_gitignore, skip
        self.listing = FileListing()
        self.folders: set[tuple[int, int]] = set()

    def visit(self, root: Path) -> None:
        pending: list[tuple[Path, str, Rules]] = [(root, "", ())]
        while pending:
            path, name, rules = pending.pop()
            try:
                pending += reversed(self._enter(path, name, rules))
            except OSError as error:
                self._skip(path, (error.strerror or "cannot be opened").lower())

    def _enter(self, path: Path, name: str, rules: Rules) -> list[tuple[Path, str, Rules]]:
        """Record a file, or return a folder's entries."""
        if name and _HIDDEN.match(path.name):
            return self._skip(path, "hidden", deliberate=True)
        status = path.stat()
        is_folder = stat.S_ISDIR(status.st_mode)
        listed_as = f"{name}/" if is_folder else name
        if _ignored(listed_as, rules):
            return self._skip(path, "ignored by .gitignore", deliberate=True)
        if name and self.skip and (reason := self.skip(path, listed_as)):
            return self._skip(path, reason, deliberate=True)
        if is_folder:
            return self._entries(path, f"{name}/" if name else "", rules, status)
        if not stat.S_ISREG(status.st_mode):
            return self._skip(path, "not a regular file")
        if status.st_size > MAX_BYTES:
            return self._skip(path, TOO_LARGE)
        self.listing.files.append(ListedFile(path, name or path.name, status))
        return []

    def _entries(
        self, folder: Path, prefix: str, rules: Rules, status: os.stat_result
    ) -> list[tuple[Path, str, Rules]]:
        identity = (status.st_dev, status.st_ino)
        if identity in self.folders:
            return self._skip(folder, "leads to a folder that is already listed", deliberate=True)
        self.folders.add(identity)
        entries = {path.name: path for path in folder.iterdir()}
        if self.honour_gitignore and ".gitignore" in entries and entries[".gitignore"].is_file():
            rules = (*rules, (prefix, _gitignore(entries[".gitignore"])))
        return [(entries[name], prefix + name, rules) for name in sorted(entries)]

    def _skip(self, path: Path, reason: str, *, deliberate: bool = False) -> list[tuple[Path, str, Rules]]:
        self.listing.skipped.append(SkippedFile(path, reason, deliberate))
        return []


def _gitignore(path: Path) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    patterns: list[GitIgnoreSpecPattern] = []
    for line in path.read_text("utf-8-sig", "replace").splitlines():
        with suppress(ValueError, re.error):  # git, too, passes over a malformed line
            patterns.extend(GitIgnoreSpec.from_lines([line]).patterns)
    return GitIgnoreSpec(patterns)


def _ignored(name: str, rules: Rules) -> bool:
    """Whether git would ignore it: the nearest .gitignore with a matching pattern decides."""
    for folder, spec in reversed(rules):
        if (ignored := spec.check_file(name.removeprefix(folder)).include) is not None:
            return ignored
    return False
