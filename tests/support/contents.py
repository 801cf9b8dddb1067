"""Putting text into a home, and reading all that it holds."""

from sqlalchemy import select

from monitor.profiles.documents import add_exclusion
from monitor.store.columns import TableBase


def exclude_passage(store, profile_id, text, note=""):
    with store.write() as session:
        return add_exclusion(store, session, profile_id, text, note)


def contents(store):
    """Returns every table's rows, decrypted, for comparing one home with another."""
    with store.read() as session:
        return {
            table.name: session.execute(select(table).order_by(*table.primary_key)).all()
            for table in TableBase.metadata.sorted_tables
        }
