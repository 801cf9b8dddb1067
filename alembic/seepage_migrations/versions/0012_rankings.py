"""Every ranking method's score for a page, in place of its distance alone."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
# A distance was of its page, and is now of the version that was seen last.
COPY_DISTANCES = """
    INSERT INTO page_scores (version_id, profile_id, page_id, verdict, score, other_grounds, distance, term_counts)
    SELECT v.id, d.profile_id, d.page_id, coalesce(f.verdict, 'CLEAR'), coalesce(f.score, 0),
        coalesce(f.tripped OR f.verdict != 'SUSPECTED', false), d.distance, d.term_counts
    FROM distances d
    JOIN versions v ON v.id = (SELECT id FROM versions WHERE page_id = d.page_id ORDER BY last_seen_at DESC LIMIT 1)
    LEFT JOIN findings f ON f.page_id = d.page_id AND f.profile_id = d.profile_id
"""


def upgrade() -> None:
    op.create_table(
        "page_scores",
        _reference("version_id", "versions", primary_key=True),
        _reference("profile_id", "profiles", primary_key=True, index=True),
        _reference("page_id", "pages", index=True),
        sa.Column("verdict", sa.String(10), nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("other_grounds", sa.Boolean(), nullable=False),
        *(sa.Column(name, sa.Double()) for name in ("distance", "passages", "i2r", "coban", "linear", "fusion")),
        sa.Column("term_counts", sa.LargeBinary(), nullable=False),
        sa.Column("words", sa.LargeBinary()),
    )
    op.execute(COPY_DISTANCES)
    op.drop_table("distances")
    op.create_table(
        "rankings",
        _reference("profile_id", "profiles", primary_key=True, index=True),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.Column("revision", INTEGER, nullable=False),
        sa.Column("reach", sa.Double(), nullable=False),
        sa.Column("path", sa.LargeBinary(), nullable=False),
    )
    op.execute("ALTER TABLE findings RENAME COLUMN activation TO fusion")
    op.execute("UPDATE findings SET fusion = NULL")


def _reference(name: str, table: str, *, primary_key: bool = False, index: bool = False) -> sa.Column[int]:
    key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, INTEGER, key, nullable=False, primary_key=primary_key, index=index)
