import threading
from datetime import datetime, timedelta, timezone

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, text

from monitor.errors import SeepageError
from monitor.store.columns import TableBase
from monitor.store.database import Store, key_path
from monitor.store.keys import WrongKeyError, new_key
from monitor.store.locks import exclusive, scan_lock
from monitor.store.tables.scans import LedgerEntry, SourceUsage
from tests.support.databases import only_postgresql

pytestmark = pytest.mark.both_databases


def test_the_migrations_make_the_tables_that_the_code_declares(store):
    with store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), TableBase.metadata) == []


def test_any_text_is_stored_encrypted_and_any_time_keeps_its_instant(store):
    awkward, at = "marker \x00 \ud800 ☃", datetime(2030, 6, 1, 12, tzinfo=timezone(timedelta(hours=9)))
    with store.write() as session:
        session.add(LedgerEntry(source="crawler", purpose="page", url=awkward, at=at))
    with store.read() as session:
        assert session.execute(select(LedgerEntry.url, LedgerEntry.at)).one() == (awkward, at)
        assert b"marker" not in bytes(session.scalar(text("SELECT url FROM ledger")))


def test_a_wrong_or_missing_key_is_an_error_and_not_a_fresh_start(store):
    key_path(store.settings).write_text(new_key().encoded)
    with pytest.raises(WrongKeyError):
        Store(store.settings)
    key_path(store.settings).unlink()
    with pytest.raises(SeepageError, match="is missing"):
        Store(store.settings)


def test_exclusive_writers_lose_no_update(store):
    def spend():
        for _ in range(20):
            with exclusive(store) as session:
                session.get_one(SourceUsage, "searxng").spent += 1

    with store.write() as session:
        session.add(SourceUsage(name="searxng"))
    threads = [threading.Thread(target=spend) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    with store.read() as session:
        assert session.get_one(SourceUsage, "searxng").spent == 60


def test_the_scan_lock_has_one_holder(store):
    with scan_lock(store) as first, scan_lock(store) as second:
        assert (first, second) == (True, False)


@only_postgresql
def test_the_server_is_told_to_notice_a_machine_that_vanishes_with_its_locks(store):
    with store.read() as session:
        assert session.scalar(text("SHOW tcp_keepalives_idle")) == "15"
