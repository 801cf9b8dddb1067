"""Pages as a browser makes them, their pictures and listed files, and findings' screenshots."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("scans", sa.Column("rendered", INTEGER, nullable=False, server_default="0"))
    with op.batch_alter_table("frontier") as frontier:
        frontier.alter_column("step", type_=sa.String(len("RENDER")))
    for name in ("found_on", "caption"):
        op.add_column("pages", sa.Column(name, sa.LargeBinary()))
    op.add_column("versions", sa.Column("is_rendered", sa.Boolean(), nullable=False, server_default=sa.false()))
    for name in ("resources", "picture_text"):
        op.add_column("versions", sa.Column(name, sa.LargeBinary()))
    op.create_table(
        "screenshots",
        sa.Column("id", INTEGER, primary_key=True),
        sa.Column("finding_id", INTEGER, sa.ForeignKey("findings.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("taken_at", sa.DateTime(), nullable=False),
        sa.Column("url", sa.LargeBinary(), nullable=False),
        sa.Column("png", sa.LargeBinary(), nullable=False),
    )
