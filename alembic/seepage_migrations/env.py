"""Runs on the connection that `monitor.store.migrations` hands over."""

from alembic import context

from monitor.store import tables  # noqa: F401
from monitor.store.columns import TableBase

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=TableBase.metadata,
    render_as_batch=True,
    transactional_ddl=True,
)
with context.begin_transaction():
    context.run_migrations()
