from pathlib import Path

import pytest

from monitor.errors import SeepageError
from monitor.settings import CONFIG_FILE, load_settings


@pytest.fixture
def config(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home" / CONFIG_FILE


def test_the_environment_overrides_the_config_file(config, monkeypatch):
    config.write_text("SEEPAGE_QUERY_BUDGET=7\nSEEPAGE_SOURCES=brave, serper\n")
    monkeypatch.setenv("SEEPAGE_QUERY_BUDGET", "9")
    settings = load_settings()
    assert (settings.query_budget, settings.sources) == (9, ("brave", "serper"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_config_file_is_read_as_an_editor_saves_it(config, encoding):
    config.write_bytes("export seepage_user_agent = Müller  # ours\r\nSEEPAGE_KEY_FILE=~/key\r\n".encode(encoding))
    settings = load_settings()
    assert (settings.user_agent, settings.key_file) == ("Müller", Path.home() / "key")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("SEEPAGE_QUERY_BUGET=7", "line 1: there is no setting SEEPAGE_QUERY_BUGET"),
        ("# Moved\n\nSEEPAGE_HOME=/srv/seepage", "line 3: only the environment can set SEEPAGE_HOME"),
        ("SEEPAGE_PUBLIC_WEB: false", "line 1: write NAME=VALUE"),
        ('SEEPAGE_PORT=1\nSEEPAGE_PROXY="socks5://127.0.0.1', "line 2: write NAME=VALUE"),
        ("SEEPAGE_QUERY_BUDGET=-1", "SEEPAGE_QUERY_BUDGET: Input should be greater than or equal to 0"),
    ],
)
def test_a_bad_setting_is_named(config, line, message):
    config.write_text(line)
    with pytest.raises(SeepageError, match=message):
        load_settings()
