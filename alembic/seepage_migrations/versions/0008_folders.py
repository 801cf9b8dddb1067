"""Folders that keep themselves current, files that stay removed, and fits that are supplemented."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_KIND = sa.Enum("CONFIDENTIAL", "PUBLIC", "EXCLUSION", "BACKGROUND", name="documentkind", native_enum=False)


def upgrade() -> None:
    op.add_column("profiles", sa.Column("base_revision", _INTEGER, nullable=False, server_default="1"))
    op.add_column("profiles", sa.Column("supplemented_since", sa.DateTime(), nullable=True))
    op.execute("UPDATE profiles SET base_revision = revision")
    op.add_column("documents", sa.Column("revision", _INTEGER, nullable=False, server_default="0"))
    op.add_column("documents", sa.Column("stamp_digest", sa.String(length=32), nullable=True))
    op.create_table(
        "folders",
        sa.Column("id", _INTEGER, primary_key=True),
        _profile_id(index=True),
        sa.Column("kind", _KIND, nullable=False),
        sa.Column("path", sa.LargeBinary(), nullable=False),
        sa.Column("digest", sa.String(length=32), nullable=False),
        sa.Column("excludes", sa.LargeBinary(), nullable=False),
        sa.Column("released_at", sa.DateTime(), nullable=True),
        sa.Column("synced_at", sa.DateTime(), nullable=True),
        sa.Column("skipped", _INTEGER, nullable=False),
        sa.Column("missing", _INTEGER, nullable=False),
        sa.Column("unreadable", sa.LargeBinary(), nullable=False),
        sa.Column("failure", sa.LargeBinary(), nullable=True),
        sa.UniqueConstraint("profile_id", "kind", "digest", name="uq_folders_profile_id_kind_digest"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "removed_files",
        sa.Column("id", _INTEGER, primary_key=True),
        _profile_id(index=True),
        sa.Column("kind", _KIND, nullable=False),
        sa.Column("path_digest", sa.String(length=32), nullable=False),
        sa.Column("digest", sa.String(length=32), nullable=False),
    )
    op.create_table(
        "fit_supplements",
        _profile_id(primary_key=True),
        sa.Column("part", _INTEGER, primary_key=True),
        sa.Column("revision", _INTEGER, nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
    )


def _profile_id(*, index: bool = False, primary_key: bool = False) -> sa.Column[int]:
    owner = sa.ForeignKey("profiles.id", ondelete="CASCADE")
    return sa.Column("profile_id", _INTEGER, owner, nullable=False, index=index, primary_key=primary_key)
