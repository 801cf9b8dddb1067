from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text

from monitor.errors import SeepageError
from tests.support.databases import only_postgresql

queue_schema = pytest.importorskip("monitor.scans.queue_schema")

pytestmark = only_postgresql


def run(store, *scripts):
    for script in scripts:
        with store.engine.begin() as connection:
            connection.exec_driver_sql(script.replace("%", "%%"))


def functions(store):
    with store.read() as session:
        return set(session.scalars(text("SELECT proname FROM pg_proc WHERE proname LIKE 'procrastinate%'")))


def test_two_workers_bring_an_older_schema_up_to_date_once(store):
    older = [file for file in queue_schema.migrations() if file.name < "03"]
    run(store, *(file.read_text() for file in older), f"COMMENT ON TABLE procrastinate_jobs IS '{older[-1].name}'")
    assert "procrastinate_register_worker_v1" not in functions(store)
    with ThreadPoolExecutor() as pool:
        list(pool.map(queue_schema.migrate_queue, [store, store]))
    assert {"procrastinate_register_worker_v1", "procrastinate_retry_job_v2"} <= functions(store)


def test_the_first_releases_tables_get_a_later_migration_and_then_refuse_an_older_worker(store, tmp_path, monkeypatch):
    shipped, later = queue_schema.migrations(), tmp_path / "99.00.00_01_later.sql"
    run(store, *(file.read_text() for file in shipped if file.name < "03.05"))
    later.write_text("CREATE FUNCTION procrastinate_later() RETURNS int LANGUAGE sql AS 'SELECT 7 % 2'")
    monkeypatch.setattr(queue_schema, "migrations", lambda: [*shipped, later])
    queue_schema.migrate_queue(store)
    queue_schema.migrate_queue(store)
    assert "procrastinate_later" in functions(store)
    monkeypatch.setattr(queue_schema, "migrations", lambda: shipped)
    with pytest.raises(SeepageError, match="newer Procrastinate"):
        queue_schema.migrate_queue(store)
