"""The analyst's three journeys: registering a profile, reviewing the report, and tuning."""

import socket
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from aiosmtpd.controller import Controller
from playwright.sync_api import expect

from monitor.accounts import users
from monitor.accounts.links import first_account_link, password_link
from monitor.alerts.channels import add_channel
from monitor.findings import inbox, review
from monitor.findings.view import view
from monitor.profiles.tuning import load_tuning
from monitor.ranking.listing import ranked_pages
from monitor.reports.building import make_report
from monitor.store.database import Store
from monitor.store.tables.findings import ReviewState
from monitor.web.app import PAGE_GROUPS
from tests.journeys.dashboard.accessibility import PHONE, check_accessibility
from tests.support.files import docx
from tests.support.scene import FINANCING, MEMO, publish_leaks, settings_for
from tests.support.web import Web

# Redirects, downloads, a part of a page, and the results of jobs, which the first journey checks.
NOT_VISITED = {
    "step",
    "go_to_provider",
    "return_from_provider",
    "latest_report",
    "download_bundle",
    "download_screenshot",
    "export_confirmed_findings",
    "export_records",
    "export_report",
    "preview",
    "job",
}


@pytest.fixture
def mailbox():
    async def receive(server, session, envelope):
        mailbox.received.append(envelope)
        return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as free:
        mailbox = SimpleNamespace(port=free.getsockname()[1], received=[], handle_DATA=receive)
    server = Controller(mailbox, "127.0.0.1", mailbox.port, ready_timeout=30, server_hostname="localhost")
    server.start()
    yield mailbox
    server.stop()


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    page.wait_for_load_state()


def expect_notice(page, words):
    expect(page.locator(".notice")).to_contain_text(words)
    page.wait_for_load_state()  # the notice comes before the rest of its page


def test_a_newcomer_is_led_from_the_first_link_to_the_first_finding(tmp_path, open_dashboard, mailbox):
    with Web() as web, closing(Store(settings_for(tmp_path, searxng_url=(engine := web.searxng()).url))) as store:
        publish_leaks(web)
        page = open_dashboard(store, first_account_link(store))
        check_accessibility(page)
        page.get_by_label("Name").fill("analyst")
        page.get_by_label("Password").fill("four plain words here")
        press(page, "Continue")
        check_accessibility(page)

        press(page, "New profile", "link")
        page.get_by_label("Name", exact=True).fill("Merger")
        memo = {"name": "memo.docx", "mimeType": "application/octet-stream", "buffer": docx(*MEMO.split("\n\n"))}
        page.get_by_label("Confidential documents").set_input_files(memo)
        press(page, "Register")
        expect_notice(page, "Added 1 document")

        page.get_by_label("Text or URL").fill(FINANCING)
        press(page, "Try it")
        expect(page.locator("main .badge")).to_have_text("Copied")
        check_accessibility(page)

        press(page, "Overview", "link")
        press(page, "Run a drill")
        expect(page.get_by_role("row", name="The whole document")).to_contain_text("100%")
        check_accessibility(page)

        press(page, "Terms", "link")
        page.get_by_label("Weight of Aarhus").fill("42")
        press(page, "Save the terms")
        expect_notice(page, "saved")
        expect(page.locator(".terms tbody tr").first).to_contain_text("Aarhus")

        press(page, "Queries", "link")
        words = page.get_by_role("list", name="Strike out a word").get_by_role("button")
        struck = words.first.inner_text()
        words.first.click()
        expect_notice(page, "will never be sent")
        check_accessibility(page)
        if page.get_by_role("link", name="Show all").count():
            press(page, "Show all", "link")
        disclosed = set(words.all_inner_texts())
        assert engine.queries == []
        press(page, "Approve the rule")
        expect_notice(page, "Approved")

        press(page, "Findings", "link")
        press(page, "Open the sources", "link")
        press(page, "Test searxng")
        expect_notice(page, "searxng works")

        press(page, "Findings", "link")
        press(page, "Open the alerts", "link")
        page.get_by_label("Apprise URL").fill(f"mailto://127.0.0.1:{mailbox.port}?from=a@example.org&to=b@example.org")
        press(page, "Add and test")
        expect_notice(page, "was delivered")
        assert [envelope.rcpt_tos for envelope in mailbox.received] == [["b@example.org"]]

        press(page, "Findings", "link")
        press(page, "Scan now")
        press(page, "Review the findings", "link")  # appears by itself when the scan ends
        expect(page.locator("[data-row]").first).to_contain_text("memo.docx")
        sent = {word for query in engine.queries for word in query.replace('"', " ").split()}
        assert sent == disclosed
        assert struck not in sent


def test_the_report_leads_to_findings_that_are_reviewed_by_keyboard(scanned_store, open_dashboard):
    def state_of(row):
        return next(now.state for now in inbox.inbox(scanned_store, [1, 2]) if now.id == row.id)

    def type_keys(*keys):
        page.wait_for_load_state()
        for key in keys:
            page.keyboard.press(key)

    first, second, third, fourth, *_ = inbox.inbox(scanned_store, [1, 2])
    page = open_dashboard(scanned_store)
    press(page, "Report", "link")
    press(page, "Make one now")
    expect(page.locator(".statement")).to_contain_text("new leaks were found")
    check_accessibility(page)
    press(page, first.title, "link")
    page.wait_for_url(f"**/findings/{first.id}")
    type_keys("u")
    page.wait_for_url("/")
    check_accessibility(page)

    type_keys("j", "j", "k", "o")
    expect(page.get_by_role("heading", level=1)).to_have_text(first.why)
    theirs, ours = (side.bounding_box() for side in page.locator(".sides blockquote").all()[:2])
    assert theirs["y"] == ours["y"] < page.viewport_size["height"] / 2
    check_accessibility(page)
    type_keys("n", *"cd jk", "Tab", "Enter")  # in a text box, keys are only letters
    expect(page.locator(".history")).to_contain_text("cd jk")
    type_keys("c")
    expect_notice(page, "Confirmed 1 finding")
    assert state_of(first) is ReviewState.CONFIRMED
    with page.expect_download() as download:
        press(page, "Evidence bundle", "link")
    assert download.value.suggested_filename == f"evidence-{first.id}.zip"

    type_keys("j")
    page.wait_for_url(f"**/findings/{second.id}")
    type_keys("d")
    expect(page.get_by_role("button", name="Not our text")).to_be_focused()
    type_keys("Enter")
    expect_notice(page, "Dismissed 1 finding")
    assert state_of(second) is ReviewState.DISMISSED
    type_keys("z")
    expect_notice(page, "Undone")
    assert state_of(second) is ReviewState.OPEN

    type_keys("u")
    page.wait_for_url("/")
    type_keys("j", "j", "x", "j", "x", "c")
    expect_notice(page, "Confirmed 2 findings")
    assert [state_of(row) for row in (second, third, fourth)] == [
        ReviewState.OPEN,
        ReviewState.CONFIRMED,
        ReviewState.CONFIRMED,
    ]
    type_keys("?")
    expect(page.get_by_role("dialog")).to_be_visible()


def test_the_sliders_redraw_at_once_and_save_only_when_asked(scanned_store, open_dashboard):
    before = load_tuning(scanned_store, 2)
    suspected = [point for point in before.pages.values() if point.finding_id and not point.other_grounds]
    farthest = max(suspected, key=lambda point: point.distance)
    review.dismiss(scanned_store, [2], [farthest.finding_id], "analyst", "Not our text")
    page = open_dashboard(scanned_store)
    page.goto("/profiles/2/tuning")
    outcome, disc = page.locator("#outcome"), page.locator(".disc > svg")

    page.get_by_label("Radius r").fill("3")
    expect(outcome).to_have_text("No page would enter or leave.")
    expect(page.locator("[data-shows=threshold]")).not_to_have_text(f"{before.measure.threshold:.3f}")
    page.get_by_label("Threshold K").fill("0.4")
    expect(outcome).to_contain_text("would enter as suspected")
    expect(disc.locator(".halo")).to_have_count(int(outcome.inner_text().split()[0]))
    expect(disc.locator(".dismissed")).to_have_count(1)
    check_accessibility(page)
    assert load_tuning(scanned_store, 2).measure == before.measure

    press(page, "Suggested by your reviews", "link")
    expect(outcome).to_contain_text("1 other crosses the line to no effect")
    press(page, "Save these values")
    expect_notice(page, "Saved")
    assert load_tuning(scanned_store, 2).measure.line < farthest.distance

    page.goto("/profiles/1/tuning")
    assert page.locator(".key-terms").bounding_box()["y"] < page.locator("#preview").bounding_box()["y"]  # beside
    expect(page.locator(".graph text.key", has_text="aarhus")).to_have_count(1)
    press(page, "Strike out aarhus")
    expect_notice(page, "is struck out")
    expect(page.locator(".graph text.key", has_text="aarhus")).to_have_count(0)


def test_every_page_is_accessible_on_a_phone_at_night(scanned_store, open_dashboard):
    make_report(scanned_store)
    review.confirm(scanned_store, [1, 2], [1], "analyst")
    add_channel(scanned_store, "json://127.0.0.1/hook")  # only listed: nothing is sent to it
    version_id = view(scanned_store, [1, 2], 1).version.id
    profile = ["", "/documents", "/tables", "/terms", "/queries", "/queries/word-list"]
    profile += ["/tuning", "/settings", "/delete"]
    near_miss = ranked_pages(scanned_store, 2)[-1].page_id
    paths = [
        *(
            "/",
            "/?profile=1",
            "/findings/1",
            "/findings/1/takedown",
            f"/findings/1/versions/{version_id}",
            "/reports",
            "/reports/1",
        ),
        *("/profiles", "/profiles/new", *(f"/profiles/1{path}" for path in profile), "/profiles/2/tuning"),
        *("/profiles/1/ranking", "/profiles/2/ranking", f"/profiles/2/ranking/{near_miss}"),
        *(
            "/scans",
            "/scans/1",
            "/ledger",
            "/sources",
            "/schedule",
            "/alerts",
            "/alerts/1",
            "/users",
            "/audit",
            "/account",
        ),
        *("/login", password_link(scanned_store, users.add(scanned_store, "guest"))),
    ]
    routes = [route for group in PAGE_GROUPS for route in group.router.routes if "GET" in route.methods]
    visited = {route.name for route in routes for path in paths if route.path_regex.match(urlsplit(path).path)}
    assert {route.name for route in routes} - visited == NOT_VISITED
    page = open_dashboard(scanned_store, viewport=PHONE, color_scheme="dark")
    for path in paths:
        page.goto(path)
        check_accessibility(page)


def test_reviewing_needs_no_script(scanned_store, open_dashboard):
    page = open_dashboard(scanned_store, java_script_enabled=False)
    page.get_by_label("Tick Depot closures").check()
    page.locator("summary", has_text="Dismiss").click()
    press(page, "Already public")
    expect_notice(page, "Dismissed 1 finding")
    page.get_by_text("Filter and sort").click()
    page.get_by_label("Verdict").select_option("copied")
    press(page, "Apply")
    expect(page.locator("[data-row] .badge")).to_have_text(["Copied", "Copied"])
