"""The parts of a registered document that could not be read."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("documents", sa.Column("not_read", sa.LargeBinary()))
