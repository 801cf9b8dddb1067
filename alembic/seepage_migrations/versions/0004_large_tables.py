"""The appendix of a document with large tables, and people's decisions on identifying columns."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("documents", sa.Column("appendix_length", INTEGER))
    op.add_column("documents", sa.Column("identifying", sa.LargeBinary()))
    op.create_table(
        "appendix_parts",
        sa.Column("document_id", INTEGER, sa.ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("start", INTEGER, primary_key=True),
        sa.Column("length", INTEGER, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
    )
