"""The `Store`: an open home, with its settings, database and key."""

import hashlib
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from sqlalchemy import URL, LargeBinary, column, select, table
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from monitor.errors import NotFoundError
from monitor.settings import Settings
from monitor.store import migrations
from monitor.store.columns import keyrings
from monitor.store.engines import connect, database_url
from monitor.store.keys import Keyring, create_key_file
from monitor.store.private_files import is_private
from monitor.store.tables.home import Home

T = TypeVar("T")

KEY_FILE = "seepage.key"
# A column read as ciphertext. The key that decrypts it is the current one.
KEY_CHECK = column("digest_key", LargeBinary)
RAW_HOME = table(Home.__tablename__, KEY_CHECK)

_LOCKED_KEY_CHECK = select(KEY_CHECK).with_for_update(read=True)


def key_path(settings: Settings) -> Path:
    return settings.key_file or settings.home / KEY_FILE


def prepare_home(settings: Settings) -> URL:
    """Creates the home's folder and database file, both private. Returns the database's URL."""
    home, url = settings.home, database_url(settings)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A folder that holds other things too is not ours to close.
    if not is_private(home) and all(entry.match("seepage.*") or entry.match("*.lock") for entry in home.iterdir()):
        with suppress(OSError):
            home.chmod(0o700)
    if url.get_backend_name() == "sqlite" and not (file := Path(url.database or "")).exists():
        file.touch(mode=0o600)
    return url


def is_set_up(settings: Settings) -> bool:
    """Whether the home has a database. It does not create one."""
    url = database_url(settings)
    if url.get_backend_name() == "sqlite" and not Path(url.database or "").exists():
        return False
    engine = connect(url)
    try:
        with engine.connect() as connection:
            return migrations.current_revision(connection) is not None
    finally:
        engine.dispose()


class Store:
    """Access to a home's database. Opening it creates or migrates the home as needed."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        url = prepare_home(settings)
        self.engine = connect(url)
        self._writer = self.engine.execution_options(writes=True)
        with self.engine.connect() as connection:
            revision = migrations.current_revision(connection)
        if revision is None:
            create_key_file(key_path(settings))
        self.keyring = keyrings[self.engine.dialect] = Keyring(key_path(settings))
        if revision != migrations.latest_revision():
            migrations.migrate(url)
        self._digest_key = bytes.fromhex(self._home().digest_key)

    @contextmanager
    def read(self) -> Iterator[Session]:
        with Session(self.engine) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """Opens a transaction. On SQLite it blocks other writers, so keep it short and never nest it."""
        with Session(self._writer, expire_on_commit=False) as session, session.begin():
            if key_check := session.connection().scalar(_LOCKED_KEY_CHECK):  # a key rotation waits for this lock
                self.keyring.follow(key_check)
            yield session

    def digest(self, value: str | bytes) -> str:
        """Returns a keyed hash, by which SQL can find an encrypted value."""
        data = value.encode(errors="surrogatepass") if isinstance(value, str) else value
        return hashlib.blake2b(data, key=self._digest_key, digest_size=16).hexdigest()

    def truncate_wal(self) -> None:
        """Empties SQLite's write-ahead log, which holds earlier versions of rows, deleted ones too."""
        if self.engine.dialect.name == "sqlite":
            # Writers wait while it does, so it gives up soon on a long reader.
            with closing(sqlite3.connect(self.engine.url.database or "", timeout=2)) as connection:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.engine.dispose()

    def _home(self) -> Home:
        with self.read() as session:
            if home := session.get(Home, 1):
                return home
        with suppress(IntegrityError), self.write() as session:  # another process may be starting too
            session.add(Home(id=1, digest_key=secrets.token_hex(32)))
        return self._home()


def row_by_id(session: Session, table: type[T], row_id: int, noun: str) -> T:
    # The database would refuse a number that is too large for its integers.
    if 0 < row_id < 2**63 and (row := session.get(table, row_id)):
        return row
    raise NotFoundError(f"There is no {noun} {row_id}.")
