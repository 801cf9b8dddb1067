"""Writes files atomically, readable only by their owner."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from monitor.errors import SeepageError


def require_new(path: Path) -> None:
    if path.exists():
        raise SeepageError(f"{path} exists already. Choose another name, or remove it.")
    if not path.parent.is_dir():
        raise SeepageError(f"There is no folder {path.parent}.")


@contextmanager
def new_private_file(path: Path, *, replace: bool = True) -> Iterator[Path]:
    """Yields a temporary path to write, which becomes `path` if the block succeeds."""
    with TemporaryDirectory(prefix=f"{path.name}.draft-", dir=path.parent) as folder:
        draft = Path(folder) / path.name
        draft.touch(mode=0o600)
        yield draft
        _flush(draft)
        if replace:
            draft.replace(path)
        else:
            path.hardlink_to(draft)  # which fails if there is one
    _flush(path.parent)


def is_private(path: Path) -> bool:
    return not path.stat().st_mode & 0o077


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
