"""Reviewing and tuning in a browser, where scripts keep the place and draw the preview."""

from playwright.sync_api import expect

from monitor.findings import inbox
from tests.journeys.dashboard.test_journeys import expect_notice, press


def test_the_keys_go_on_from_the_finding_that_was_reviewed(scanned_store, open_dashboard):
    def type_keys(keys):
        page.wait_for_load_state()
        for key in keys:
            page.keyboard.press(key)

    rows = inbox.inbox(scanned_store, [1, 2], inbox.FindingFilter(by_leak=True))
    page = open_dashboard(scanned_store)
    type_keys("jjjc")
    expect_notice(page, "Confirmed 1 finding")
    type_keys("jo")
    page.wait_for_url(f"**/findings/{rows[3].id}")
    type_keys("c")
    expect_notice(page, "Confirmed 1 finding")
    type_keys("j")
    page.wait_for_url(f"**/findings/{rows[4].id}")

    type_keys("u")
    page.wait_for_url("/")
    type_keys("jxjxn")
    page.get_by_label("A note for each").press_sequentially("Asked legal")
    press(page, "Add the note")
    expect_notice(page, "Added a note to 2 findings")


def test_a_failed_preview_shows_no_prediction_and_a_point_opens_its_page(scanned_store, open_dashboard):
    page = open_dashboard(scanned_store)
    page.goto("/profiles/2/tuning")
    page.get_by_label("Threshold K").fill("0.4")
    expect(page.locator("#outcome")).to_contain_text("would enter")
    page.reload()
    expect(page.get_by_label("Threshold K")).to_have_value("0.4")
    # No reply at all would be logged as an error, which fails any of these tests. The script treats the two alike.
    page.route("**/preview*", lambda route: route.fulfill(body="A proxy's own page"))
    page.get_by_label("Threshold K").fill("0.9")
    expect(page.locator("#outcome")).to_contain_text("There is no preview")
    expect(page.get_by_role("button", name="Save these values")).to_have_count(0)
    press(page, "Try again")
    expect(page.locator("#outcome")).to_contain_text("would leave")

    page.locator(".disc a[href*=ranking]").last.click()
    press(page, "Make a finding")
    expect_notice(page, "now a finding")
