"""The made-up company's throwaway home, and its profiles."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from monitor.demo.web import serving
from monitor.profiles import catalogue
from monitor.profiles.queries import approvals
from monitor.profiles.registration import ProfileAdditions, register_new
from monitor.profiles.term_input import parse_term
from monitor.profiles.terms import parse_tripwire
from monitor.progress import Progress
from monitor.settings import load_settings
from monitor.store.database import Store
from monitor.store.tables.profiles import QueryMode, Severity

SAMPLES = Path(__file__).with_name("samples")
ORGANISATION = "Quillon Power"

_BATTERY_TERMS = ("sulphide separator=3", "pilot line=2", "dendrite=2", "cell yield=2", "stack pressure", "dry room")


@contextmanager
def demo_home() -> Iterator[Store]:
    """Yields a temporary home. It replaces the process's settings, so the user's own and the demo's never mix."""
    with TemporaryDirectory(prefix="seepage-demo-") as home, serving(SAMPLES / "web") as web:
        for name in list(os.environ):
            if name.upper().startswith("SEEPAGE_") and name not in ("SEEPAGE_MODEL_FOLDER", "SEEPAGE_TRANSLATIONS"):
                del os.environ[name]
        os.environ.update(
            SEEPAGE_HOME=home,
            SEEPAGE_SOURCES="searxng",
            SEEPAGE_SEARXNG_URL=web,
            SEEPAGE_QUERY_BUDGET="1000",
            SEEPAGE_POLITE_DELAY="0",
            SEEPAGE_PUBLIC_WEB="false",
            SEEPAGE_ALLOW_NETWORKS="127.0.0.1/32",
        )
        with closing(Store(load_settings())) as store:
            yield store


def register_samples(store: Store, progress: Progress) -> None:
    public = [SAMPLES / "public"]
    acquisition = ProfileAdditions(organisation=[ORGANISATION], documents=[SAMPLES / "acquisition"], public=public)
    battery = ProfileAdditions(
        terms=[parse_term(term) for term in _BATTERY_TERMS],
        tripwires=[parse_tripwire("Project Firecrest")],
        documents=[SAMPLES / "battery"],
        public=public,
    )
    customers = ProfileAdditions(organisation=[ORGANISATION], documents=[SAMPLES / "customers"])
    for name, additions, severity, mode in (
        ("Velmora acquisition", acquisition, Severity.CRITICAL, QueryMode.THOROUGH),
        ("Solid-state battery", battery, Severity.HIGH, QueryMode.DISCREET),
        ("Fleet customers", customers, Severity.HIGH, QueryMode.DISCREET),
    ):
        profile_id, _ = register_new(store, name, additions, progress, mode=mode)
        catalogue.change_profile(store, profile_id, severity=severity)
        approvals.approve(store, profile_id)
