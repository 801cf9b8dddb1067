"""Users' identities at a sign-in provider, webhooks' secrets, and a mark on a profile whose files are being read."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("users", sa.Column("identity_digest", sa.String(length=32), nullable=True))
    op.create_index(op.f("ix_users_identity_digest"), "users", ["identity_digest"], unique=True)
    op.add_column("channels", sa.Column("signing_secret", sa.LargeBinary(), nullable=True))
    op.add_column("profiles", sa.Column("registering_since", sa.DateTime(), nullable=True))
