"""Translations through the commands, a scan, the pages and the API."""

import pytest

from monitor.accounts import users
from monitor.findings.bundles import bundle
from monitor.outbound.watches import add_watch
from monitor.processes.scoring import ScoringPool
from monitor.profiles import fits
from monitor.reports.building import make_report
from monitor.reports.views import get_report
from monitor.settings import load_settings
from tests.monitor.api.conftest import client
from tests.monitor.scans.conftest import fetchers, harness  # noqa: F401
from tests.monitor.service.test_bundles import unzipped
from tests.monitor.web.client import Client, soup
from tests.monitor.web.conftest import cheap_hashes_and_finished_jobs  # noqa: F401
from tests.scoring.matching.translated import PAPER, PLAN, PLAN_IN
from tests.support.models import install_models
from tests.support.warc import warc

UNLOOKED = "Translations are not looked for"


@pytest.fixture
def files(tmp_path):
    (tmp_path / "paper.txt").write_text(PAPER, encoding="utf-8")
    (tmp_path / "page.txt").write_text(PLAN_IN["el"], encoding="utf-8")
    return tmp_path / "page.txt", tmp_path / "paper.txt"


def test_check_finds_them_once_the_model_is_there_unless_they_are_turned_off(seepage, files, monkeypatch):
    page, paper = files
    seepage("profile", "add", "sites", "--documents", paper)
    assert (run := seepage("check", page)).status == 0 and UNLOOKED in run.err

    install_models(monkeypatch)
    [record] = (run := seepage("check", page, "--json")).records
    [match] = record["matches"]
    assert (record["verdict"], match["kind"], run.err.count(UNLOOKED)) == ("reworded", "translation", 0)
    assert [PAPER[one["document_start"] : one["document_end"]] for one in match["passages"]] == PLAN

    monkeypatch.setenv("SEEPAGE_TRANSLATIONS", "false")
    monkeypatch.setattr(fits, "fit", None)  # the fit that is there serves
    assert (run := seepage("check", page)).status == 0 and "SEEPAGE_TRANSLATIONS is false" in run.err


def test_compare_shows_the_pairs(seepage, files, monkeypatch):
    assert UNLOOKED in seepage("compare", *files).err
    install_models(monkeypatch)
    run = seepage("compare", *files)
    assert run.status == 1 and "3 translated passages" in run.out and PLAN[1] in run.out


def test_a_sealed_file_is_the_same_with_the_model_and_without(seepage, files, tmp_path, monkeypatch):
    seepage("seal", "sites", "-o", tmp_path / "without", "--documents", files[1], "--approve-queries")
    install_models(monkeypatch)
    seepage("seal", "sites", "-o", tmp_path / "with", "--documents", files[1], "--approve-queries")
    assert (tmp_path / "with").read_bytes() == (tmp_path / "without").read_bytes()


def test_a_running_server_takes_the_model_up_and_shows_the_pairs(harness, seepage, monkeypatch, tmp_path):  # noqa: F811
    store = harness.store
    harness.profile(documents={"paper.txt": PAPER})
    url = harness.site.page("/leak", f"<meta charset=utf-8><p>{PLAN_IN['ar']}</p>")
    add_watch(store, "site", url)
    analyst, api = Client(store).signed_in(users.add(store, "ingrid", admin=True)), client(store)

    def through_the_api():
        return api.post("/checks", json={"texts": [PLAN_IN["ja"]]}).json()[0]["verdict"]

    harness.scan()
    assert (harness.found(), through_the_api()) == ([], "clear")
    assert UNLOOKED in analyst.read("/") and UNLOOKED in seepage("doctor").out
    assert UNLOOKED in analyst.read(f"/reports/{(early := make_report(store))}")

    install_models(monkeypatch)
    harness.configure(model_folder=load_settings().model_folder)
    (tmp_path / "news.warc.gz").write_bytes(warc({"http://news.example/1": f"<p>{PLAN_IN['it']}</p>"}))
    add_watch(store, "archive", str(tmp_path / "news.warc.gz"))
    bulk, score = set(), ScoringPool.score
    monkeypatch.setattr(
        ScoringPool,
        "score",
        lambda pool, all_: score(pool, (bulk.add((one.content.name, one.bulk)) or one for one in all_)),
    )
    harness.scan()
    assert bulk == {("leak", False), ("1", True), ("1", False)}  # what passes the screen is scored in full
    monkeypatch.setattr(ScoringPool, "score", score)
    assert (harness.found(), through_the_api()) == ([url, "http://news.example/1"], "reworded")
    assert UNLOOKED not in analyst.read("/")
    assert get_report(store, harness.visible, early).limits
    assert not get_report(store, harness.visible, make_report(store)).limits

    finding = harness.view(url).row.id
    quoted = [quote.get_text() for quote in soup(analyst.get(f"/findings/{finding}")).select(".passages blockquote")]
    assert (" ".join(quoted[::2]), quoted[1::2]) == (PLAN_IN["ar"], PLAN)
    assert [one["document"]["text"] for one in api.get(f"/findings/{finding}").json()["excerpts"]] == PLAN
    assert seepage("findings", finding).out.count("on the page, translated") == 3
    files = unzipped(bundle(store, harness.visible, finding, include_documents=True).data)
    assert b"".join(files.values()).count(b"On the page, translated") == 3
