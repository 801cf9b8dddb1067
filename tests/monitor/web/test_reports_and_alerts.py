import io
import zipfile

from monitor.accounts import users
from monitor.alerts.channels import list_channels
from monitor.findings import inbox
from tests.monitor.web.client import Client, notice, soup, words
from tests.support.web import Reply, Web


def unzipped(reply):
    with zipfile.ZipFile(io.BytesIO(reply.content)) as archive:
        return b"".join(map(archive.read, archive.namelist())).decode()


def test_a_report_shows_each_reader_only_their_profiles_on_its_page_and_in_its_exports(analyst):
    outsider = Client(analyst.store).signed_in(users.add(analyst.store, "outsider"))
    assert "No report yet" in analyst.read("/reports/latest")
    analyst.submit("/profiles/1/access", restricted="on")
    exports = [link["href"] for link in soup(analyst.submit("/reports")).select("[href*=export]")]
    assert len(exports) == 3
    for path in ("/reports/latest", *exports):
        assert "Halden" in analyst.get(path).text
        assert "Halden" not in outsider.get(path).text
    assert "Export report /reports/1/export csv" in analyst.read("/audit")


def test_the_default_bundle_is_fit_for_the_host_and_deleting_offers_the_lawyers(analyst):
    [row] = inbox.inbox(analyst.store, [1], limit=1)
    assert "board-paper" not in unzipped(analyst.get(f"/findings/{row.id}/bundle"))
    assert "board-paper" in unzipped(analyst.get(f"/findings/{row.id}/bundle?ours=1"))
    analyst.submit("/findings/confirm", ids=row.id)
    offer = soup(analyst.get("/profiles/1/delete")).select_one(".callout a")["href"]
    assert row.url in unzipped(analyst.get(offer))


def test_a_channel_is_tested_as_it_is_added_and_its_secret_is_not_shown_again(newcomer):
    with Web() as web:
        site = web.site()
        site.route("/s3cret", Reply("busy", 500), Reply("ok"))
        reply = newcomer.submit("/alerts", url=f"json://{site.host}:{site.port}/s3cret", topics="leaks")
        assert "its test failed" in notice(reply)
        assert all(said in words(reply) for said in ("Failing", "Channel 1"))
        reply = newcomer.submit("/alerts/1/test")
        assert "was delivered" in notice(reply)
        assert "s3cret" not in reply.text
        assert "was delivered" in notice(newcomer.submit("/alerts/heartbeat", url=site.page("/beat", "ok")))
    newcomer.submit("/alerts/2/remove")
    [channel] = list_channels(newcomer.store)
    assert (channel.topics, channel.details, channel.user) == (["leaks"], False, None)
