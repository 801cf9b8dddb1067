"""The tables, one module for each subject. Importing any of them maps them all, since they refer to each other."""

from monitor.store.tables import (
    accounts,
    alerts,
    findings,
    frontier,
    home,
    pages,
    profiles,
    queries,
    reports,
    scans,
    searching,
)

__all__ = [
    "accounts",
    "alerts",
    "findings",
    "frontier",
    "home",
    "pages",
    "profiles",
    "queries",
    "reports",
    "scans",
    "searching",
]
