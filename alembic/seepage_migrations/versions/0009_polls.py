"""Watches with intervals and polls of their own, scans with a time limit, and whose sake a link is followed for."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
LONG_AGO = "2000-01-01 00:00:00.000000"


def upgrade() -> None:
    # An unfinished scan is out of time at once, so a new one takes up its pages.
    op.add_column("scans", sa.Column("deadline", sa.DateTime(), nullable=False, server_default=LONG_AGO))
    op.add_column("scans", sa.Column("resumed_at", sa.DateTime()))
    op.add_column("scans", sa.Column("watch_id", INTEGER, index=True))
    _add_flags("scans", "reads_watches", "is_closed")
    _add_counts("scans", "polls", "unlisted")
    op.execute("UPDATE scans SET reads_watches = true")
    op.add_column("problems", sa.Column("watch_id", INTEGER))
    _add_flags("frontier", "left_over")
    _add_counts("frontier", "poll_number")
    op.execute("UPDATE frontier SET retry = false WHERE watch_id NOT IN (SELECT id FROM watches)")

    op.add_column("watches", sa.Column("interval_seconds", INTEGER, nullable=False, server_default="86400"))
    op.execute("UPDATE watches SET interval_seconds = 900 WHERE kind = 'feed'")
    op.execute("UPDATE watches SET interval_seconds = 600 WHERE kind = 'gists'")
    op.add_column("watches", sa.Column("due_at", sa.DateTime(), nullable=False, server_default=LONG_AGO))
    for name in ("polled_at", "brought_at", "failing_since"):
        op.add_column("watches", sa.Column(name, sa.DateTime()))
    op.add_column("watches", sa.Column("first_page_id", INTEGER))
    _add_flags("watches", "is_behind", "is_down")
    _add_counts("watches", "backlog", "failures")

    op.add_column("pages", sa.Column("redirect_digest", sa.String(32), index=True))
    op.add_column("versions", sa.Column("resembled", sa.LargeBinary()))
    op.execute("UPDATE versions SET scored_with = NULL WHERE resembles")  # to learn which profiles
    op.drop_column("versions", "resembles")
    _add_flags("versions", "is_duplicate")

    op.add_column("claims", sa.Column("skipped_at", sa.DateTime()))
    _add_counts("reports", "last_poll_id")
    op.add_column("channels", sa.Column("warned_of", sa.LargeBinary()))
    op.add_column("alerts", sa.Column("watch_ids", sa.LargeBinary()))


def _add_flags(table: str, *names: str) -> None:
    for name in names:
        op.add_column(table, sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))


def _add_counts(table: str, *names: str) -> None:
    for name in names:
        op.add_column(table, sa.Column(name, INTEGER, nullable=False, server_default="0"))
