import pytest

from monitor.scans import control
from monitor.store.keys import new_key


@pytest.fixture
def healthy(seepage, monkeypatch):
    monkeypatch.setenv("SEEPAGE_SOURCES", "searxng")
    monkeypatch.setenv("SEEPAGE_SEARXNG_URL", "http://127.0.0.1:9")  # never asked
    monkeypatch.setattr("monitor.doctor.LEAST_FREE_BYTES", 0)
    seepage("profile", "add", "merger", "--term", "halden freight", "--term", "bridge loan", "--approve-queries")


def problems(run):
    return {check["subject"]: check["message"] for check in run.records if check["state"] in ("warning", "fault")}


def test_it_makes_no_home(seepage, tmp_path):
    assert "has none yet" in problems(seepage("doctor", "--json"))["database"]
    assert not (tmp_path / "home").exists()


def test_a_sound_installation_passes_until_it_is_neglected(healthy, seepage, tmp_path, monkeypatch):
    assert seepage("doctor").status == 0

    seepage("queries", "revoke", "merger")
    (tmp_path / "home/seepage.key").chmod(0o644)
    monkeypatch.setenv("SEEPAGE_LISTEN", "0.0.0.0")
    run = seepage("doctor", "--json")

    assert (run.status, set(problems(run))) == (3, {"profiles", "privacy", "dashboard"})


def test_a_scan_that_was_cut_short_is_a_warning(healthy, seepage, store):
    control.start_scan(store)
    assert seepage("doctor").status == 0
    control.stop_scan(store)
    assert "resumes" in problems(seepage("doctor", "--json"))["scans"]


def test_faults_are_named(healthy, seepage, tmp_path, monkeypatch):
    (tmp_path / "home/seepage.key").write_text(new_key().encoded)
    monkeypatch.delenv("SEEPAGE_SEARXNG_URL")
    run = seepage("doctor", "--json")

    assert run.status == 2
    assert "does not open" in problems(run)["database"]
    assert "SEEPAGE_SEARXNG_URL" in problems(run)["sources"]

    monkeypatch.setenv("SEEPAGE_PORT", "many")
    assert "SEEPAGE_PORT" in problems(seepage("doctor", "--json"))["settings"]
