import stat

import pytest

from monitor.settings import CONFIG_FILE, load_settings
from tests.monitor.web.client import notice
from tests.support.web import Reply, Web


def test_a_source_is_set_up_and_tested_without_a_restart(newcomer):
    with Web() as web:
        engine = web.searxng()
        newcomer.submit("/sources", enabled="searxng", searxng_url=engine.url, brave_key="it's-a-key")
        assert "searxng works" in notice(newcomer.submit("/sources/test", name="searxng"))
        engine.route("/search", Reply("Forbidden", 403))
        assert "searxng failed" in notice(newcomer.submit("/sources/test", name="searxng"))
    assert "Failing" in newcomer.read("/sources")
    assert "weather forecast" in newcomer.read("/ledger")
    assert "s-a-key" not in newcomer.get("/sources").text
    saved = load_settings()
    assert (saved.sources, saved.brave_key.get_secret_value()) == (("searxng",), "it's-a-key")
    assert stat.S_IMODE((saved.home / CONFIG_FILE).stat().st_mode) == 0o600


def test_a_change_keeps_the_rest_of_a_config_file_from_windows(newcomer):
    (newcomer.store.settings.home / CONFIG_FILE).write_text("SEEPAGE_KEEP_DAYS=3\r\nSEEPAGE_PORT=81", "utf-16")
    newcomer.submit("/schedule", timezone="Europe/Berlin")
    saved = load_settings()
    assert (saved.keep_days, saved.port, saved.timezone.key) == (3, 81, "Europe/Berlin")


def test_no_source_at_all_does_not_fall_back_to_the_default(newcomer):
    newcomer.submit("/sources")
    assert load_settings().sources == newcomer.store.settings.sources == ()


@pytest.mark.parametrize(
    "fields", [{"enabled": "altavista"}, {"query_budget": "-1"}, {"brave_key": "a\nSEEPAGE_PUBLIC_WEB=true"}]
)
def test_a_bad_setting_changes_nothing(newcomer, fields):
    before = load_settings()
    assert "Saved" not in notice(newcomer.submit("/sources", serper_key="key", **fields))
    assert load_settings() == newcomer.store.settings == before


def test_a_setting_from_the_environment_is_not_overridden(newcomer, monkeypatch):
    monkeypatch.setenv("SEEPAGE_SCAN_TIME", "04:00")
    assert "environment" in notice(newcomer.submit("/schedule", scan_time="05:00"))


def test_a_watch_is_added_and_removed(newcomer):
    assert "cannot be watched" in notice(newcomer.submit("/watches", kind="site", target="ftp://127.0.0.1/"))
    newcomer.submit("/watches", kind="feed", target="http://127.0.0.1/feed.xml")
    assert "feed.xml" in newcomer.read("/sources")
    newcomer.submit("/watches/1/remove")
    assert "feed.xml" not in newcomer.read("/sources")
