"""Replaces the key, while other processes go on working.

The new key joins the old in the key file before anything is encrypted with it, and the old leaves only once nothing
needs it. So a rotation that is cut short loses nothing, and running it again completes it.
"""

from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import Row, bindparam, select, tuple_, update

from monitor import clock
from monitor.errors import SeepageError
from monitor.progress import Progress, no_progress
from monitor.store.database import KEY_CHECK, RAW_HOME, Store
from monitor.store.keys import EncryptionKey, new_key, read_key_file, write_key_file
from monitor.store.raw import RawTable, raw_tables


def rotate_key(store: Store, progress: Progress = no_progress) -> Path:
    """Re-encrypts everything with a new key. Returns the file that keeps the old one, for earlier backups."""
    path = store.keyring.path.resolve()
    try:
        with FileLock(f"{path}.lock", blocking=False, mode=0o600):
            new = new_key()
            keys = [new, *read_key_file(path)]
            write_key_file(path, keys, replace=True)
            _switch(store, new)
            while _reencrypt(store, new, progress):
                pass  # until a whole pass proves that nothing is left
            store.truncate_wal()
            retired = path.with_name(f"{path.name}.until-{clock.now():%Y%m%d-%H%M%S-%f}")
            write_key_file(retired, keys, replace=False)  # a backup made meanwhile needs both
            write_key_file(path, [new], replace=True)
    except Timeout:
        raise SeepageError("The key is being rotated already.") from None
    return retired


def _switch(store: Store, new: EncryptionKey) -> None:
    """Makes `new` the current key. It waits for the transactions that are writing with the old one."""
    with store.write() as session:
        key_check = store.keyring.decrypt(session.execute(select(KEY_CHECK)).scalar_one())
        session.execute(update(RAW_HOME).values({KEY_CHECK: new.encrypt(key_check)}))


def _reencrypt(store: Store, new: EncryptionKey, progress: Progress) -> int:
    """Re-encrypts every value that has another key, and returns how many there were."""
    columns = [(table, name) for table in raw_tables() for name in table.encrypted]
    changed = 0
    for done, (table, name) in enumerate(columns):
        last: tuple[Any, ...] | None = None
        while rows := _rows_after(store, table, name, last):
            progress("Encrypting with the new key", done, len(columns))
            if stale := [row for row in rows if new.decrypt(row[-1]) is None]:
                _replace(store, new, table, name, stale)
            changed, last = changed + len(stale), tuple(rows[-1][:-1])
    return changed


def _rows_after(store: Store, table: RawTable, name: str, last: tuple[Any, ...] | None) -> list[Row[Any]]:
    """Returns the next batch of rows, each its primary key followed by the column's value."""
    key, value = [table.clause.c[part] for part in table.primary_key], table.clause.c[name]
    rows = select(*key, value).where(value.is_not(None)).order_by(*key).limit(table.batch_rows)
    with store.read() as session:
        return list(session.execute(rows if last is None else rows.where(tuple_(*key) > last)))


def _replace(store: Store, new: EncryptionKey, table: RawTable, name: str, rows: list[Row[Any]]) -> None:
    """Writes back these values under the new key, except any that changed since they were read."""
    known = {f"old_{part}": table.clause.c[part] for part in (*table.primary_key, name)}
    replacing = update(table.clause).where(*(part == bindparam(label) for label, part in known.items()))
    values = [dict(zip(known, row, strict=True), new=new.encrypt(store.keyring.decrypt(row[-1]))) for row in rows]
    with store.write() as session:
        if store.keyring.current != new:
            raise SeepageError("The key is being rotated on another machine too. Join both key files, and start again.")
        session.execute(replacing.values({name: bindparam("new")}), values)
