"""Actions that can be undone as a whole, evidence that outlives a page's changes, and reports that keep their text."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("findings", sa.Column("text_digest", sa.String(32), index=True))
    op.add_column("findings", sa.Column("by_hand", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_index("ix_findings_state_leak_id_profile_id", "findings", ["state", "leak_id", "profile_id"])
    op.add_column("evidence", sa.Column("last_number", INTEGER, nullable=False, server_default="0"))
    op.create_table(
        "earlier_evidence",
        sa.Column("id", INTEGER, primary_key=True),
        _reference("finding_id", "findings"),
        _reference("version_id", "versions"),
        sa.Column("verdict", sa.String(10), nullable=False),
        sa.Column("excerpts", sa.LargeBinary(), nullable=False),
    )

    op.add_column("events", sa.Column("difference", sa.String(8)))
    op.add_column("events", sa.Column("action_id", INTEGER, index=True))
    op.execute('UPDATE events SET action_id = id WHERE "user" IS NOT NULL')
    op.add_column("ignored_sites", sa.Column("action_id", INTEGER))

    op.add_column("report_lines", sa.Column("listed_with", INTEGER))
    op.add_column("report_lines", sa.Column("fusion", sa.Double()))
    op.add_column("report_lines", sa.Column("content", sa.LargeBinary()))

    op.create_table(
        "further_leads",
        sa.Column("id", INTEGER, primary_key=True),
        _reference("entry_id", "frontier"),
        _reference("profile_id", "profiles", nullable=True),
        sa.Column("source", sa.String()),
        sa.Column("query_id", INTEGER),
    )
    op.create_table(
        "scan_overlaps",
        sa.Column("id", INTEGER, primary_key=True),
        _reference("scan_id", "scans"),
        sa.Column("profile_ids", sa.LargeBinary(), nullable=False),
        sa.Column("pages", INTEGER, nullable=False),
        sa.Column("unreadable", INTEGER, nullable=False),
    )


def _reference(name: str, table: str, *, nullable: bool = False) -> sa.Column[int]:
    return sa.Column(name, INTEGER, sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=nullable, index=True)
