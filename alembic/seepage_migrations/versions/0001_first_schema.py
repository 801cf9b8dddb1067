"""The first schema. Every binary column is encrypted."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "audit_entries",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("actor", sa.LargeBinary(), nullable=False),
        sa.Column("address", sa.LargeBinary(), nullable=False),
        sa.Column("action", sa.String(length=64), nullable=False),
        sa.Column("subject", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_audit_entries")),
    )
    op.create_table(
        "claims",
        sa.Column("duty", sa.Enum("SCAN", "REPORT", name="duty", native_enum=False), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.PrimaryKeyConstraint("duty", "day", name=op.f("pk_claims")),
    )
    op.create_table(
        "home",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("digest_key", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_home")),
    )
    op.create_table(
        "host_turns",
        sa.Column("digest", sa.String(length=32), nullable=False),
        sa.Column("taken_at", sa.Double(), nullable=False),
        sa.Column("delay", sa.Double(), nullable=False),
        sa.Column("paused_until", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_host_turns")),
    )
    op.create_table(
        "login_attempts",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("name_digest", sa.String(length=32), nullable=False),
        sa.Column("address_digest", sa.String(length=32), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_login_attempts")),
    )
    op.create_table(
        "pages",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("url", sa.LargeBinary(), nullable=False),
        sa.Column("digest", sa.String(length=32), nullable=False),
        sa.Column("site_digest", sa.String(length=32), nullable=False),
        sa.Column("misses", INTEGER, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pages")),
        sa.UniqueConstraint("digest", name=op.f("uq_pages_digest")),
    )
    op.create_table(
        "profiles",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("name", sa.LargeBinary(), nullable=False),
        sa.Column("name_digest", sa.String(length=32), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("revision", INTEGER, nullable=False),
        sa.Column("paused", sa.Boolean(), nullable=False),
        sa.Column("restricted", sa.Boolean(), nullable=False),
        sa.Column("severity", INTEGER, nullable=False),
        sa.Column("follow_up", sa.Boolean(), nullable=False),
        sa.Column(
            "query_mode", sa.Enum("DISCREET", "THOROUGH", "NONE", name="querymode", native_enum=False), nullable=False
        ),
        sa.Column("full_coverage", sa.Boolean(), nullable=False),
        sa.Column("radius", sa.Double(), nullable=True),
        sa.Column("threshold", sa.Double(), nullable=True),
        sa.Column("graph_edits", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_profiles")),
        sa.UniqueConstraint("name_digest", name=op.f("uq_profiles_name_digest")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "reports",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("day", sa.Date(), nullable=True),
        sa.Column("since", sa.DateTime(), nullable=True),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.Column("last_event_id", INTEGER, nullable=False),
        sa.Column("last_scan_id", INTEGER, nullable=False),
        sa.Column("scans", INTEGER, nullable=False),
        sa.Column("checked", INTEGER, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_reports")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "scans",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column(
            "state",
            sa.Enum("RUNNING", "STOPPED", "COMPLETE", "PARTIAL", "FAILED", name="scanstate", native_enum=False),
            nullable=False,
        ),
        sa.Column(
            "stage",
            sa.Enum("SEARCH", "CRAWL", "RECHECK", "RANK", "DONE", name="stage", native_enum=False),
            nullable=False,
        ),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("progressed_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
        sa.Column("searches", INTEGER, nullable=False),
        sa.Column("deferred", INTEGER, nullable=False),
        sa.Column("candidates", INTEGER, nullable=False),
        sa.Column("followed", INTEGER, nullable=False),
        sa.Column("checked", INTEGER, nullable=False),
        sa.Column("unchanged", INTEGER, nullable=False),
        sa.Column("unreadable", INTEGER, nullable=False),
        sa.Column("flagged", INTEGER, nullable=False),
        sa.Column("new_findings", INTEGER, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_scans")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "sources",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("day", sa.Date(), nullable=True),
        sa.Column("spent", INTEGER, nullable=False),
        sa.Column("finished_scan_id", INTEGER, nullable=True),
        sa.Column("answered_at", sa.DateTime(), nullable=True),
        sa.Column("failed_at", sa.DateTime(), nullable=True),
        sa.Column("failure", sa.LargeBinary(), nullable=True),
        sa.Column("remedy", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_sources")),
    )
    op.create_table(
        "users",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("name", sa.LargeBinary(), nullable=False),
        sa.Column("name_digest", sa.String(length=32), nullable=False),
        sa.Column("password_hash", sa.LargeBinary(), nullable=True),
        sa.Column("admin", sa.Boolean(), nullable=False),
        sa.Column("created", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_users")),
        sa.UniqueConstraint("name_digest", name=op.f("uq_users_name_digest")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "watches",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("target", sa.LargeBinary(), nullable=False),
        sa.Column("digest", sa.String(length=32), nullable=False),
        sa.Column("depth", INTEGER, nullable=False),
        sa.Column("cursor", sa.LargeBinary(), nullable=True),
        sa.Column("added_at", sa.DateTime(), nullable=False),
        sa.Column("finished_scan_id", INTEGER, nullable=True),
        sa.Column("answered_at", sa.DateTime(), nullable=True),
        sa.Column("failed_at", sa.DateTime(), nullable=True),
        sa.Column("failure", sa.LargeBinary(), nullable=True),
        sa.Column("remedy", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_watches")),
        sa.UniqueConstraint("kind", "digest", name=op.f("uq_watches_kind_digest")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "channels",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("name", sa.LargeBinary(), nullable=False),
        sa.Column("url", sa.LargeBinary(), nullable=False),
        sa.Column("digest", sa.String(length=32), nullable=False),
        sa.Column("destination", sa.LargeBinary(), nullable=False),
        sa.Column("heartbeat", sa.Boolean(), nullable=False),
        sa.Column("topics", sa.LargeBinary(), nullable=False),
        sa.Column("details", sa.Boolean(), nullable=False),
        sa.Column("user_id", INTEGER, nullable=True),
        sa.Column("last_event_id", INTEGER, nullable=False),
        sa.Column("last_report_id", INTEGER, nullable=False),
        sa.Column("warned", sa.Boolean(), nullable=False),
        sa.Column("claimed_at", sa.DateTime(), nullable=True),
        sa.Column("delivered_at", sa.DateTime(), nullable=True),
        sa.Column("failures", INTEGER, nullable=False),
        sa.Column("failed_at", sa.DateTime(), nullable=True),
        sa.Column("failure", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_channels_user_id"), ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_channels")),
        sa.UniqueConstraint("digest", name=op.f("uq_channels_digest")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "coverage",
        sa.Column("scan_id", INTEGER, nullable=False),
        sa.Column("profile_id", INTEGER, nullable=False),
        sa.Column("approved", INTEGER, nullable=False),
        sa.Column("searches", INTEGER, nullable=False),
        sa.Column("candidates", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["profile_id"], ["profiles.id"], name=op.f("fk_coverage_profile_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["scan_id"], ["scans.id"], name=op.f("fk_coverage_scan_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("scan_id", "profile_id", name=op.f("pk_coverage")),
    )
    op.create_index(op.f("ix_coverage_profile_id"), "coverage", ["profile_id"], unique=False)
    op.create_table(
        "credentials",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("kind", sa.String(length=16), nullable=False),
        sa.Column("digest", sa.String(length=32), nullable=False),
        sa.Column("user_id", INTEGER, nullable=True),
        sa.Column("label", sa.LargeBinary(), nullable=False),
        sa.Column("created", sa.DateTime(), nullable=False),
        sa.Column("used", sa.DateTime(), nullable=True),
        sa.Column("expires", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_credentials_user_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_credentials")),
        sa.UniqueConstraint("digest", name=op.f("uq_credentials_digest")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "distances",
        sa.Column("page_id", INTEGER, nullable=False),
        sa.Column("profile_id", INTEGER, nullable=False),
        sa.Column("distance", sa.Double(), nullable=False),
        sa.Column("term_counts", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["page_id"], ["pages.id"], name=op.f("fk_distances_page_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["profile_id"], ["profiles.id"], name=op.f("fk_distances_profile_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("page_id", "profile_id", name=op.f("pk_distances")),
    )
    op.create_index(op.f("ix_distances_profile_id"), "distances", ["profile_id"], unique=False)
    op.create_table(
        "documents",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("profile_id", INTEGER, nullable=False),
        sa.Column(
            "kind",
            sa.Enum("CONFIDENTIAL", "PUBLIC", "EXCLUSION", "BACKGROUND", name="kind", native_enum=False),
            nullable=False,
        ),
        sa.Column("name", sa.LargeBinary(), nullable=False),
        sa.Column("path", sa.LargeBinary(), nullable=True),
        sa.Column("digest", sa.String(length=32), nullable=False),
        sa.Column("format", sa.String(), nullable=False),
        sa.Column("length", INTEGER, nullable=False),
        sa.Column("text", sa.LargeBinary(), nullable=False),
        sa.Column("spans", sa.LargeBinary(), nullable=False),
        sa.Column("released_at", sa.DateTime(), nullable=True),
        sa.Column("added_at", sa.DateTime(), nullable=False),
        sa.Column("queries_stale", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["profile_id"], ["profiles.id"], name=op.f("fk_documents_profile_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_documents")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_documents_profile_id"), "documents", ["profile_id"], unique=False)
    op.create_table(
        "findings",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("page_id", INTEGER, nullable=False),
        sa.Column("profile_id", INTEGER, nullable=False),
        sa.Column("site_digest", sa.String(length=32), nullable=False),
        sa.Column("leak_id", INTEGER, nullable=False),
        sa.Column(
            "verdict",
            sa.Enum("COPIED", "REWORDED", "SUSPECTED", "CLEAR", "UNREADABLE", name="verdict", native_enum=False),
            nullable=False,
        ),
        sa.Column("tripped", sa.Boolean(), nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("exposure", sa.Double(), nullable=False),
        sa.Column("activation", sa.Double(), nullable=True),
        sa.Column(
            "state",
            sa.Enum("OPEN", "CONFIRMED", "TAKEN_DOWN", "DISMISSED", "IGNORED", name="state", native_enum=False),
            nullable=False,
        ),
        sa.Column("first_seen_at", sa.DateTime(), nullable=False),
        sa.Column("found_at", sa.DateTime(), nullable=False),
        sa.Column("last_seen_at", sa.DateTime(), nullable=False),
        sa.Column("removed_at", sa.DateTime(), nullable=True),
        sa.Column("change", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(["page_id"], ["pages.id"], name=op.f("fk_findings_page_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["profile_id"], ["profiles.id"], name=op.f("fk_findings_profile_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_findings")),
        sa.UniqueConstraint("page_id", "profile_id", name=op.f("uq_findings_page_id_profile_id")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_findings_change"), "findings", ["change"], unique=False)
    op.create_index(op.f("ix_findings_found_at"), "findings", ["found_at"], unique=False)
    op.create_index(op.f("ix_findings_leak_id"), "findings", ["leak_id"], unique=False)
    op.create_index(op.f("ix_findings_profile_id"), "findings", ["profile_id"], unique=False)
    op.create_index(op.f("ix_findings_site_digest"), "findings", ["site_digest"], unique=False)
    op.create_table(
        "fits",
        sa.Column("profile_id", INTEGER, nullable=False),
        sa.Column("part", INTEGER, nullable=False),
        sa.Column("revision", INTEGER, nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["profile_id"], ["profiles.id"], name=op.f("fk_fits_profile_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("profile_id", "part", name=op.f("pk_fits")),
    )
    op.create_table(
        "ignored_sites",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("profile_id", INTEGER, nullable=False),
        sa.Column("site", sa.LargeBinary(), nullable=False),
        sa.Column("digest", sa.String(length=32), nullable=False),
        sa.Column("added_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["profile_id"], ["profiles.id"], name=op.f("fk_ignored_sites_profile_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_ignored_sites")),
        sa.UniqueConstraint("profile_id", "digest", name=op.f("uq_ignored_sites_profile_id_digest")),
    )
    op.create_index(op.f("ix_ignored_sites_profile_id"), "ignored_sites", ["profile_id"], unique=False)
    op.create_table(
        "ledger",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("scan_id", INTEGER, nullable=True),
        sa.Column("profile_id", INTEGER, nullable=True),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("purpose", sa.String(), nullable=False),
        sa.Column("url", sa.LargeBinary(), nullable=False),
        sa.Column("query", sa.LargeBinary(), nullable=True),
        sa.Column("status", INTEGER, nullable=True),
        sa.ForeignKeyConstraint(["profile_id"], ["profiles.id"], name=op.f("fk_ledger_profile_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["scan_id"], ["scans.id"], name=op.f("fk_ledger_scan_id"), ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_ledger")),
    )
    op.create_index(op.f("ix_ledger_at"), "ledger", ["at"], unique=False)
    op.create_index(op.f("ix_ledger_profile_id"), "ledger", ["profile_id"], unique=False)
    op.create_index(op.f("ix_ledger_scan_id"), "ledger", ["scan_id"], unique=False)
    op.create_table(
        "members",
        sa.Column("profile_id", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["profile_id"], ["profiles.id"], name=op.f("fk_members_profile_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_members_user_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("profile_id", "user_id", name=op.f("pk_members")),
    )
    op.create_table(
        "problems",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("scan_id", INTEGER, nullable=False),
        sa.Column("profile_id", INTEGER, nullable=True),
        sa.Column(
            "kind",
            sa.Enum("SOURCE", "UNWATCHED", "CRAWL", "FATAL", name="problemkind", native_enum=False),
            nullable=False,
        ),
        sa.Column("source", sa.String(), nullable=True),
        sa.Column("message", sa.LargeBinary(), nullable=False),
        sa.Column("remedy", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["profile_id"], ["profiles.id"], name=op.f("fk_problems_profile_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["scan_id"], ["scans.id"], name=op.f("fk_problems_scan_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_problems")),
    )
    op.create_index(op.f("ix_problems_profile_id"), "problems", ["profile_id"], unique=False)
    op.create_index(op.f("ix_problems_scan_id"), "problems", ["scan_id"], unique=False)
    op.create_table(
        "report_parts",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("report_id", INTEGER, nullable=False),
        sa.Column("profile_id", INTEGER, nullable=True),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["profile_id"], ["profiles.id"], name=op.f("fk_report_parts_profile_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["report_id"], ["reports.id"], name=op.f("fk_report_parts_report_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_report_parts")),
    )
    op.create_index(op.f("ix_report_parts_profile_id"), "report_parts", ["profile_id"], unique=False)
    op.create_index(op.f("ix_report_parts_report_id"), "report_parts", ["report_id"], unique=False)
    op.create_table(
        "sealed_files",
        sa.Column("profile_id", INTEGER, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.Column("document_ids", sa.LargeBinary(), nullable=False),
        sa.Column("terms", INTEGER, nullable=False),
        sa.Column("tripwires", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["profile_id"], ["profiles.id"], name=op.f("fk_sealed_files_profile_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("profile_id", name=op.f("pk_sealed_files")),
    )
    op.create_table(
        "struck_words",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("profile_id", INTEGER, nullable=False),
        sa.Column("word", sa.LargeBinary(), nullable=False),
        sa.Column("digest", sa.String(length=32), nullable=False),
        sa.ForeignKeyConstraint(
            ["profile_id"], ["profiles.id"], name=op.f("fk_struck_words_profile_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_struck_words")),
        sa.UniqueConstraint("profile_id", "digest", name=op.f("uq_struck_words_profile_id_digest")),
    )
    op.create_index(op.f("ix_struck_words_profile_id"), "struck_words", ["profile_id"], unique=False)
    op.create_table(
        "terms",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("profile_id", INTEGER, nullable=False),
        sa.Column("words", sa.LargeBinary(), nullable=False),
        sa.Column("digest", sa.String(length=32), nullable=False),
        sa.Column("weight", sa.Double(), nullable=False),
        sa.Column("aliases", sa.LargeBinary(), nullable=False),
        sa.Column("never_send", sa.Boolean(), nullable=False),
        sa.Column("proposed", sa.Boolean(), nullable=False),
        sa.Column("edited", sa.Boolean(), nullable=False),
        sa.Column("removed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["profile_id"], ["profiles.id"], name=op.f("fk_terms_profile_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_terms")),
        sa.UniqueConstraint("profile_id", "digest", name=op.f("uq_terms_profile_id_digest")),
    )
    op.create_index(op.f("ix_terms_profile_id"), "terms", ["profile_id"], unique=False)
    op.create_table(
        "tripwires",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("profile_id", INTEGER, nullable=False),
        sa.Column("phrases", sa.LargeBinary(), nullable=False),
        sa.Column("within", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["profile_id"], ["profiles.id"], name=op.f("fk_tripwires_profile_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_tripwires")),
    )
    op.create_index(op.f("ix_tripwires_profile_id"), "tripwires", ["profile_id"], unique=False)
    op.create_table(
        "versions",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("page_id", INTEGER, nullable=False),
        sa.Column(
            "origin",
            sa.Enum("FETCHED", "BROUGHT", "ERROR", "SNIPPET", name="origin", native_enum=False),
            nullable=False,
        ),
        sa.Column("digest", sa.String(length=32), nullable=False),
        sa.Column("size", INTEGER, nullable=False),
        sa.Column("first_seen_at", sa.DateTime(), nullable=False),
        sa.Column("last_seen_at", sa.DateTime(), nullable=False),
        sa.Column("latest", sa.Boolean(), nullable=False),
        sa.Column("final_url", sa.LargeBinary(), nullable=False),
        sa.Column("status", INTEGER, nullable=True),
        sa.Column("headers", sa.LargeBinary(), nullable=False),
        sa.Column("cut_off", sa.LargeBinary(), nullable=True),
        sa.Column("scored_with", sa.String(length=32), nullable=True),
        sa.Column("unreadable", sa.LargeBinary(), nullable=True),
        sa.Column("resembles", sa.Boolean(), nullable=False),
        sa.Column("links", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["page_id"], ["pages.id"], name=op.f("fk_versions_page_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_versions")),
        sa.UniqueConstraint("page_id", "origin", "digest", name=op.f("uq_versions_page_id_origin_digest")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_versions_digest"), "versions", ["digest"], unique=False)
    op.create_index(op.f("ix_versions_last_seen_at"), "versions", ["last_seen_at"], unique=False)
    op.create_table(
        "alerts",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("channel_id", INTEGER, nullable=False),
        sa.Column("topic", sa.Enum("LEAKS", "REPORT", "FAILURES", name="topic", native_enum=False), nullable=False),
        sa.Column("finding_id", INTEGER, nullable=True),
        sa.Column("back", sa.Boolean(), nullable=False),
        sa.Column("report_id", INTEGER, nullable=True),
        sa.Column("scan_id", INTEGER, nullable=True),
        sa.Column("attempts", INTEGER, nullable=False),
        sa.Column("sent_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["channel_id"], ["channels.id"], name=op.f("fk_alerts_channel_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["finding_id"], ["findings.id"], name=op.f("fk_alerts_finding_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["report_id"], ["reports.id"], name=op.f("fk_alerts_report_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["scan_id"], ["scans.id"], name=op.f("fk_alerts_scan_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_alerts")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_alerts_channel_id_sent_at"), "alerts", ["channel_id", "sent_at"], unique=False)
    op.create_index(op.f("ix_alerts_finding_id"), "alerts", ["finding_id"], unique=False)
    op.create_table(
        "bodies",
        sa.Column("version_id", INTEGER, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.Column("sha256", sa.LargeBinary(), nullable=False),
        sa.Column("text", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["version_id"], ["versions.id"], name=op.f("fk_bodies_version_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("version_id", name=op.f("pk_bodies")),
    )
    op.create_table(
        "events",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("finding_id", INTEGER, nullable=False),
        sa.Column(
            "kind",
            sa.Enum(
                "NEW",
                "CHANGED",
                "REMOVED",
                "BACK",
                "CLEARED",
                "CONFIRMED",
                "DISMISSED",
                "PUBLIC",
                "IGNORED",
                "TAKEN_DOWN",
                "REOPENED",
                "NOTE",
                "UNDONE",
                name="eventkind",
                native_enum=False,
            ),
            nullable=False,
        ),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("scan_id", INTEGER, nullable=True),
        sa.Column("version_id", INTEGER, nullable=True),
        sa.Column("user", sa.LargeBinary(), nullable=True),
        sa.Column("text", sa.LargeBinary(), nullable=True),
        sa.Column(
            "state_before",
            sa.Enum("OPEN", "CONFIRMED", "TAKEN_DOWN", "DISMISSED", "IGNORED", name="state", native_enum=False),
            nullable=False,
        ),
        sa.Column("exclusion_id", INTEGER, nullable=True),
        sa.Column("undone", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["finding_id"], ["findings.id"], name=op.f("fk_events_finding_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["scan_id"], ["scans.id"], name=op.f("fk_events_scan_id"), ondelete="SET NULL"),
        sa.ForeignKeyConstraint(
            ["version_id"], ["versions.id"], name=op.f("fk_events_version_id"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_events")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_events_at"), "events", ["at"], unique=False)
    op.create_index(op.f("ix_events_finding_id"), "events", ["finding_id"], unique=False)
    op.create_index(op.f("ix_events_scan_id"), "events", ["scan_id"], unique=False)
    op.create_index(op.f("ix_events_version_id"), "events", ["version_id"], unique=False)
    op.create_table(
        "evidence",
        sa.Column("finding_id", INTEGER, nullable=False),
        sa.Column("version_id", INTEGER, nullable=False),
        sa.Column("title", sa.LargeBinary(), nullable=False),
        sa.Column("why", sa.LargeBinary(), nullable=False),
        sa.Column("documents", sa.LargeBinary(), nullable=False),
        sa.Column("source", sa.String(), nullable=True),
        sa.Column("query", sa.LargeBinary(), nullable=True),
        sa.Column("assessment", sa.LargeBinary(), nullable=False),
        sa.Column("excerpts", sa.LargeBinary(), nullable=False),
        sa.Column("ranking", sa.LargeBinary(), nullable=True),
        sa.Column("dismissed", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["finding_id"], ["findings.id"], name=op.f("fk_evidence_finding_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["version_id"], ["versions.id"], name=op.f("fk_evidence_version_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("finding_id", name=op.f("pk_evidence")),
    )
    op.create_index(op.f("ix_evidence_version_id"), "evidence", ["version_id"], unique=False)
    op.create_table(
        "frontier",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("scan_id", INTEGER, nullable=False),
        sa.Column("page_id", INTEGER, nullable=False),
        sa.Column("variant", INTEGER, nullable=False),
        sa.Column("step", sa.Enum("FETCH", "SCORE", "DONE", name="step", native_enum=False), nullable=False),
        sa.Column("lane", INTEGER, nullable=False),
        sa.Column("version_id", INTEGER, nullable=True),
        sa.Column("failure", sa.LargeBinary(), nullable=True),
        sa.Column("counted", sa.Boolean(), nullable=False),
        sa.Column("flagged", sa.Boolean(), nullable=False),
        sa.Column("retry", sa.Boolean(), nullable=False),
        sa.Column("retries", INTEGER, nullable=False),
        sa.Column(
            "route",
            sa.Enum("SEARCH", "WATCH", "LINK", "FOLLOW_UP", "KEPT", name="route", native_enum=False),
            nullable=False,
        ),
        sa.Column("source", sa.String(), nullable=True),
        sa.Column("watch_id", INTEGER, nullable=True),
        sa.Column("profile_id", INTEGER, nullable=True),
        sa.Column("query_id", INTEGER, nullable=True),
        sa.Column("snippet", sa.LargeBinary(), nullable=True),
        sa.Column("hops", INTEGER, nullable=False),
        sa.Column("depth", INTEGER, nullable=False),
        sa.Column("within", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["page_id"], ["pages.id"], name=op.f("fk_frontier_page_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["profile_id"], ["profiles.id"], name=op.f("fk_frontier_profile_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["scan_id"], ["scans.id"], name=op.f("fk_frontier_scan_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["version_id"], ["versions.id"], name=op.f("fk_frontier_version_id"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_frontier")),
        sa.UniqueConstraint("page_id", "scan_id", "variant", name=op.f("uq_frontier_page_id_scan_id_variant")),
    )
    op.create_index(op.f("ix_frontier_profile_id"), "frontier", ["profile_id"], unique=False)
    op.create_index(
        op.f("ix_frontier_scan_id_step_lane_id"), "frontier", ["scan_id", "step", "lane", "id"], unique=False
    )
    op.create_index(op.f("ix_frontier_version_id"), "frontier", ["version_id"], unique=False)
    op.create_table(
        "leaked_parts",
        sa.Column("finding_id", INTEGER, nullable=False),
        sa.Column("document_id", INTEGER, nullable=False),
        sa.Column("start", INTEGER, nullable=False),
        sa.Column("end", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["document_id"], ["documents.id"], name=op.f("fk_leaked_parts_document_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["finding_id"], ["findings.id"], name=op.f("fk_leaked_parts_finding_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("finding_id", "document_id", name=op.f("pk_leaked_parts")),
    )
    op.create_index(op.f("ix_leaked_parts_document_id_start"), "leaked_parts", ["document_id", "start"], unique=False)
    op.create_table(
        "queries",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("profile_id", INTEGER, nullable=False),
        sa.Column("document_id", INTEGER, nullable=True),
        sa.Column("text", sa.LargeBinary(), nullable=False),
        sa.Column("digest", sa.String(length=32), nullable=False),
        sa.Column("rank", INTEGER, nullable=False),
        sa.Column("start", INTEGER, nullable=False),
        sa.Column("end", INTEGER, nullable=False),
        sa.Column("quoted", sa.Boolean(), nullable=False),
        sa.Column("typed", sa.Boolean(), nullable=False),
        sa.Column("removed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["document_id"], ["documents.id"], name=op.f("fk_queries_document_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["profile_id"], ["profiles.id"], name=op.f("fk_queries_profile_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_queries")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_queries_digest"), "queries", ["digest"], unique=False)
    op.create_index(op.f("ix_queries_document_id"), "queries", ["document_id"], unique=False)
    op.create_index(op.f("ix_queries_profile_id"), "queries", ["profile_id"], unique=False)
    op.create_index(
        op.f("ix_queries_profile_id_document_id_rank"), "queries", ["profile_id", "document_id", "rank"], unique=False
    )
    op.create_table(
        "report_lines",
        sa.Column("report_id", INTEGER, nullable=False),
        sa.Column("finding_id", INTEGER, nullable=False),
        sa.Column("profile_id", INTEGER, nullable=False),
        sa.Column(
            "section",
            sa.Enum("NEW", "CHANGED", "REMOVED", "SUSPECTED", name="section", native_enum=False),
            nullable=False,
        ),
        sa.Column(
            "verdict",
            sa.Enum("COPIED", "REWORDED", "SUSPECTED", "CLEAR", "UNREADABLE", name="verdict", native_enum=False),
            nullable=False,
        ),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("exposure", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["finding_id"], ["findings.id"], name=op.f("fk_report_lines_finding_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["report_id"], ["reports.id"], name=op.f("fk_report_lines_report_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("report_id", "finding_id", name=op.f("pk_report_lines")),
    )
    op.create_index(op.f("ix_report_lines_finding_id"), "report_lines", ["finding_id"], unique=False)
    op.create_index(
        op.f("ix_report_lines_report_id_section_score"), "report_lines", ["report_id", "section", "score"], unique=False
    )
    op.create_table(
        "approvals",
        sa.Column("query_id", INTEGER, nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("approved_at", sa.DateTime(), nullable=False),
        sa.Column("last_sent_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["query_id"], ["queries.id"], name=op.f("fk_approvals_query_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("query_id", "source", name=op.f("pk_approvals")),
    )
