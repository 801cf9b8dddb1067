"""Approval by rule, searches for new pages, and proofs of sources. Withdraws the unsent default queries of 1.0.0."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

# The phrases of everyday words that were proposed for discreet profiles. A sealed profile's count as typed, and only
# the keyword queries among them show that its owner chose `thorough`.
MARK_LEGACY = """
    UPDATE queries SET legacy = true
    WHERE quoted AND NOT removed AND document_id IS NOT NULL AND (
        NOT typed AND profile_id IN (SELECT id FROM profiles WHERE query_mode = 'DISCREET')
        OR document_id IN (SELECT id FROM documents WHERE format = 'sealed') AND profile_id NOT IN (
            SELECT queries.profile_id FROM queries JOIN documents ON documents.id = queries.document_id
            WHERE documents.format = 'sealed' AND NOT queries.quoted
        )
    )
"""
NEVER_SENT = "legacy AND id NOT IN (SELECT query_id FROM approvals WHERE last_sent_at IS NOT NULL)"
UNSENT_APPROVAL = "last_sent_at IS NULL AND query_id IN (SELECT id FROM queries WHERE legacy)"
WITHDRAWAL = (
    MARK_LEGACY,
    f"""INSERT INTO proposal_states (profile_id, withdrew_legacy) SELECT DISTINCT profile_id, true FROM queries
        WHERE {NEVER_SENT} OR id IN (SELECT query_id FROM approvals WHERE {UNSENT_APPROVAL})""",
    f"DELETE FROM approvals WHERE {UNSENT_APPROVAL}",
    f"DELETE FROM queries WHERE {NEVER_SENT}",
    "UPDATE documents SET queries_stale = true WHERE kind = 'CONFIDENTIAL' AND format != 'sealed'",
)


def upgrade() -> None:
    _create_tables()
    op.add_column("queries", sa.Column("language", sa.String()))
    for flag in ("neutral", "organisation", "legacy"):
        op.add_column("queries", sa.Column(flag, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("coverage", sa.Column("deferred", INTEGER, nullable=False, server_default="0"))
    for column in (
        sa.Column("spent_on_new_pages", INTEGER, nullable=False, server_default="0"),
        sa.Column("settings_digest", sa.String(length=32)),
        sa.Column("failed_engines", sa.LargeBinary()),
        sa.Column("resumes_at", sa.DateTime()),
        sa.Column("round_started_at", sa.DateTime()),
        sa.Column("narrowness", sa.Double()),
        sa.Column("queries_a_search", sa.Double()),
    ):
        op.add_column("sources", column)
    for statement in WITHDRAWAL:
        op.execute(statement)


def _create_tables() -> None:
    op.create_table(
        "rule_approvals",
        sa.Column("profile_id", INTEGER, sa.ForeignKey("profiles.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("source", sa.String(), primary_key=True),
        sa.Column("approved_at", sa.DateTime(), nullable=False),
    )
    op.create_table(
        "proposal_states",
        sa.Column("profile_id", INTEGER, sa.ForeignKey("profiles.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("restrictions", sa.LargeBinary()),
        sa.Column("withdrew_legacy", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "source_proofs",
        sa.Column("source", sa.String(), primary_key=True),
        sa.Column("feature", sa.String(length=16), primary_key=True),
        sa.Column("settings_digest", sa.String(length=32), nullable=False),
        sa.Column("passed", INTEGER, nullable=False),
        sa.Column("tried", INTEGER, nullable=False),
        sa.Column("measured_at", sa.DateTime(), nullable=False),
    )
    op.create_table(
        "new_page_searches",
        sa.Column("query_id", INTEGER, sa.ForeignKey("queries.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("source", sa.String(), primary_key=True),
        sa.Column("searched_at", sa.DateTime()),
        sa.Column("period", sa.String()),
        sa.Column("next_page", INTEGER),
        sa.Column("turn", INTEGER, nullable=False),
        sa.Column("narrowed_at", sa.DateTime()),
    )
    op.create_table(
        "scan_notes",
        sa.Column("id", INTEGER, primary_key=True),
        sa.Column("scan_id", INTEGER, sa.ForeignKey("scans.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("profile_id", INTEGER, sa.ForeignKey("profiles.id", ondelete="CASCADE"), index=True),
        sa.Column("message", sa.LargeBinary(), nullable=False),
    )
