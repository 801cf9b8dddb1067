"""Column types. Whatever could hold a confidential word is an `EncryptedType`; SQL filters on the rest."""

import json
from datetime import UTC, datetime
from typing import Annotated, Any, Literal
from weakref import WeakKeyDictionary

from sqlalchemy import BigInteger, DateTime, Dialect, Integer, LargeBinary, MetaData, String, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, mapped_column

from monitor import clock
from monitor.store.keys import Keyring

# A column type sees only the dialect, of which each engine has its own.
keyrings: WeakKeyDictionary[Dialect, Keyring] = WeakKeyDictionary()
_parse_json = json.JSONDecoder().raw_decode  # `loads` takes twice as long, looking for spaces that we never write


class EncryptedType(TypeDecorator[Any]):
    """An encrypted column of bytes or JSON. Changes in place are not detected, so assign a new value."""

    impl = LargeBinary
    cache_ok = True

    def __init__(self, holds: Literal["json", "bytes"] = "json") -> None:
        super().__init__()
        self.holds = holds

    def process_bind_param(self, value: Any, dialect: Dialect) -> bytes | None:
        if value is None:
            return None
        if self.holds == "json":
            value = json.dumps(value, ensure_ascii=False).encode(errors="surrogatepass")
        return keyrings[dialect].encrypt(value)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> Any:
        if value is None:
            return None
        plain = keyrings[dialect].decrypt(value)
        return _parse_json(plain.decode(errors="surrogatepass"))[0] if self.holds == "json" else plain


class UtcDateTime(TypeDecorator[datetime]):
    """A time with its zone, stored as UTC: SQLite would drop the offset without converting."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


Id = Annotated[int, mapped_column(primary_key=True)]
Secret = Annotated[str, mapped_column(EncryptedType())]
SecretJson = Annotated[Any, mapped_column(EncryptedType())]
SecretBytes = Annotated[bytes, mapped_column(EncryptedType("bytes"), deferred=True)]
Digest = Annotated[str, mapped_column(String(32))]  # from `Store.digest`
Created = Annotated[datetime, mapped_column(UtcDateTime, default=lambda: clock.now())]


class TableBase(DeclarativeBase):
    # SQLite's integers have 64 bits anyway, and it numbers rows only in a column that is declared INTEGER.
    type_annotation_map = {datetime: UtcDateTime, int: BigInteger().with_variant(Integer(), "sqlite")}  # noqa: RUF012
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        }
    )
