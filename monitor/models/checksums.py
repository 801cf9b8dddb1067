"""Checks files against their SHA-256, and remembers those that passed, so that no start has to read them again."""

import hashlib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import platformdirs


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def has_sha256(path: Path, expected: str) -> bool:
    """Whether the file exists and has this digest. It is read again whenever it has been touched."""
    try:
        status = path.stat()
        return _passes(path, expected, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    except OSError:
        return False


@lru_cache(maxsize=64)
def _passes(path: Path, expected: str, state: tuple[int, ...]) -> bool:
    record = platformdirs.user_cache_path("seepage") / "verified" / expected
    with suppress(OSError):
        if record.read_text() == repr(state):
            return True
    if sha256_of(path) != expected:
        return False
    with suppress(OSError):
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_text(repr(state))
    return True
