"""Creates Procrastinate's tables, and applies its migrations, which it ships as SQL files and does not track."""

from pathlib import Path

from procrastinate.schema import SchemaManager
from sqlalchemy import Connection, inspect, text

from monitor.errors import SeepageError
from monitor.store.database import Store
from monitor.store.locks import exclusive

# The name of the last migration applied is the comment on the table of jobs. Seepage 1.0.0 wrote none, and had this.
_UNRECORDED = "03.04.00_50_post_add_retry_failed_job_procedure.sql"


def migrations() -> list[Path]:
    return sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))


def migrate_queue(store: Store) -> None:
    while _apply_next(store):
        pass


def _apply_next(store: Store) -> bool:
    """Applies one migration, if one is due. Each needs its own transaction: a new enum value is unusable in it."""
    files = migrations()
    with exclusive(store) as session:
        connection = session.connection()
        if not inspect(connection).has_table("procrastinate_jobs"):
            _apply(connection, SchemaManager.get_schema(), files[-1].name)
            return False
        applied = inspect(connection).get_table_comment("procrastinate_jobs")["text"] or _UNRECORDED
        if applied > files[-1].name:
            raise SeepageError("Another worker has a newer Procrastinate than this one. Upgrade it here too.")
        if due := next((file for file in files if file.name > applied), None):
            _apply(connection, due.read_text(encoding="utf-8"), due.name)
        return due is not None


def _apply(connection: Connection, script: str, name: str) -> None:
    connection.exec_driver_sql(script.replace("%", "%%"))
    connection.execute(text(f"COMMENT ON TABLE procrastinate_jobs IS '{name}'"))
