"""The tables as the database holds them, with their encrypted values left as they are."""

from dataclasses import dataclass

from sqlalchemy import LargeBinary, TableClause, column, table
from sqlalchemy import Table as SchemaTable

from monitor.store import tables  # noqa: F401
from monitor.store.columns import EncryptedType, TableBase

_BATCH_ROWS = 1000
_BULKY_BATCH_ROWS = 10  # of tables with documents, pages or fits, any of which can take many megabytes


@dataclass(frozen=True)
class RawTable:
    clause: TableClause
    primary_key: list[str]
    encrypted: list[str]  # the names of those columns
    batch_rows: int
    counts_ids: bool  # the database numbers its rows


def raw_tables() -> list[RawTable]:
    """Returns the tables in dependency order: each after those that it refers to."""
    mappers = TableBase.registry.mappers
    bulky = {mapper.local_table for mapper in mappers if any(each.deferred for each in mapper.column_attrs)}
    return [_raw(declared, declared in bulky) for declared in TableBase.metadata.sorted_tables]


def _raw(declared: SchemaTable, is_bulky: bool) -> RawTable:
    encrypted = [each.name for each in declared.columns if isinstance(each.type, EncryptedType)]
    columns = (column(each.name, LargeBinary if each.name in encrypted else each.type) for each in declared.columns)
    return RawTable(
        clause=table(declared.name, *columns),
        primary_key=[each.name for each in declared.primary_key],
        encrypted=encrypted,
        batch_rows=_BULKY_BATCH_ROWS if is_bulky else _BATCH_ROWS,
        counts_ids=declared.autoincrement_column is not None,
    )
