"""How many records a finding exposes."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("findings", sa.Column("records", INTEGER, nullable=False, server_default="0"))
