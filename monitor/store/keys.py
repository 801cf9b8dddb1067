"""The encryption key, which lives in a file outside the database."""

import base64
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from monitor.errors import SeepageError
from monitor.store.private_files import new_private_file

_NONCE_BYTES = 12


class WrongKeyError(SeepageError):
    pass


@dataclass(unsafe_hash=True)
class EncryptionKey:
    """An AES-256-GCM key, in Base64. Raises ValueError if `encoded` is not one."""

    encoded: str = field(repr=False)

    def __post_init__(self) -> None:
        self._cipher = AESGCM(base64.urlsafe_b64decode(self.encoded))

    def encrypt(self, plain: bytes) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, plain, None)

    def decrypt(self, stored: bytes) -> bytes | None:
        """Returns the plaintext, or None if another key encrypted it or it is damaged."""
        view = memoryview(stored)
        try:
            return self._cipher.decrypt(view[:_NONCE_BYTES], view[_NONCE_BYTES:], None)
        except (InvalidTag, ValueError):
            return None


class Keyring:
    """The keys from a key file: one, or several during a rotation."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._keys = read_key_file(path)
        self.current = self._keys[0]

    def encrypt(self, plain: bytes) -> bytes:
        return self.current.encrypt(plain)

    def decrypt(self, stored: bytes) -> bytes:
        return self._open(stored)[1]

    def follow(self, stored: bytes) -> None:
        """Makes the key that decrypts this value the current one, for encrypting."""
        self.current = self._open(stored)[0]

    def _open(self, stored: bytes, *, may_reread: bool = True) -> tuple[EncryptionKey, bytes]:
        for key in self._keys:
            if (plain := key.decrypt(stored)) is not None:
                return key, plain
        if not may_reread:
            raise WrongKeyError(f"The key in {self.path} does not open this database. Put back the one that does.")
        # The key may have been rotated. The old ones are kept for readers that began before that.
        self._keys = list(dict.fromkeys(read_key_file(self.path) + self._keys))
        return self._open(stored, may_reread=False)


def new_key() -> EncryptionKey:
    return EncryptionKey(base64.urlsafe_b64encode(AESGCM.generate_key(256)).decode())


def create_key_file(path: Path) -> None:
    """Creates a key file unless one exists, as it may if another process is starting too."""
    with suppress(FileExistsError):
        if not path.exists():
            write_key_file(path, [new_key()], replace=False)


def write_key_file(path: Path, keys: Sequence[EncryptionKey], *, replace: bool) -> None:
    with new_private_file(path, replace=replace) as draft:
        draft.write_text("".join(f"{key.encoded}\n" for key in keys))


def read_key_file(path: Path) -> list[EncryptionKey]:
    try:
        keys = [EncryptionKey(line) for line in path.read_text(encoding="utf-8-sig").split()]
    except FileNotFoundError:
        raise SeepageError(f"The key file {path} is missing. Restore it: the database is useless without it.") from None
    except ValueError:
        keys = []
    if not keys:
        raise WrongKeyError(f"The key file {path} is damaged. Restore it from your copy.")
    return keys
