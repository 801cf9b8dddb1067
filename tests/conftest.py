import gc
import os
import threading
from collections import Counter
from contextlib import closing
from functools import cache

import httpx
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """Keeps a file's bytes out of a test's name: they can hold the time, and all workers must find the same names."""
    return argname if isinstance(val, bytes) else None


def pytest_addoption(parser):
    parser.addoption("--both-databases", action="store_true", help="Repeat on PostgreSQL every test that allows it.")


def pytest_collection_modifyitems(config, items):
    """Repeats on PostgreSQL only the tests marked `both_databases`, which were picked to use nearly all of our SQL."""
    if not config.getoption("--both-databases"):
        items[:] = [item for item in items if item.get_closest_marker("both_databases") or not _is_repeat(item)]


def _is_repeat(item):
    chooses = any(mark.args[0] == "database" for mark in item.iter_markers("parametrize"))
    return not chooses and hasattr(item, "callspec") and item.callspec.params.get("database") == "postgresql"


def pytest_collection_finish():
    gc.freeze()  # or every full collection would walk through all the modules that the tests import


def pytest_terminal_summary(terminalreporter):
    """Sums up the skipped tests in one line for each reason. `-rs` lists them one by one."""
    skipped = terminalreporter.stats.get("skipped", [])
    for reason, count in Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped).most_common():
        terminalreporter.write_line(f"Skipped {count}: {reason}", yellow=True)


@pytest.fixture(autouse=True)
def isolated_environment(monkeypatch, tmp_path):
    """Keeps a test from reaching past loopback, or reading the developer's own home and settings."""
    for name in [name for name in os.environ if name.startswith("SEEPAGE_") and not name.startswith("SEEPAGE_TEST_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SEEPAGE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("SEEPAGE_MODEL_FOLDER", str(tmp_path / "no-model"))
    monkeypatch.setenv("SEEPAGE_PUBLIC_WEB", "false")
    monkeypatch.setenv("SEEPAGE_ALLOW_NETWORKS", "127.0.0.0/8")
    monkeypatch.setenv("SEEPAGE_POLITE_DELAY", "0")


@pytest.fixture(autouse=True)
def certificates_read_once(monkeypatch):
    """Each source reads all the trusted certificates, which takes longer than its requests on loopback."""
    monkeypatch.setattr(httpx, "create_ssl_context", lambda: _certificates(os.environ.get("SSL_CERT_FILE")))


@cache
def _certificates(file, read=httpx.create_ssl_context):
    return read()


@pytest.fixture
def scanned_store(tmp_path, tmp_path_factory):
    """A home after one real scan."""
    from tests.support.scene import copy_sample_home  # slow to import, and most tests need none of it

    with closing(copy_sample_home(tmp_path_factory, tmp_path / "scanned")) as store:
        yield store


@pytest.fixture(autouse=True)
def close_warm_pools():
    yield
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer) and thread.function.__qualname__ == "WarmScoringPool.close":
            thread.function()
