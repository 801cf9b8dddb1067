"""Double clicks, refusals, stale tabs and questions, in a real browser with and without scripts."""

import pytest
from playwright.sync_api import expect

from monitor.accounts import users
from monitor.profiles import catalogue, terms


@pytest.mark.parametrize("scripts", [True, False])
def test_forms_forgive_a_hasty_user(scanned_store, open_dashboard, scripts):
    page = open_dashboard(scanned_store, java_script_enabled=scripts)
    notice = page.locator(".notice")
    page.on("dialog", lambda dialog: dialog.accept())

    page.goto("/users")
    page.get_by_label("New user’s name").fill("guest")
    page.get_by_role("button", name="Invite", exact=True).dblclick(delay=20)
    expect(page.get_by_label("Shown only this once")).to_be_visible()
    page.get_by_role("button", name="Remove guest").click()
    if not scripts:
        page.get_by_role("button", name="Yes, go ahead").click()
    expect(notice).to_contain_text("guest is removed")
    assert len(users.list_accounts(scanned_store)) == 1

    page.goto("/profiles/2/terms")
    other = page.context.new_page()
    other.goto("/profiles/2/terms")
    other.get_by_label("Never send dendrite").check()
    other.get_by_role("button", name="Save the terms").click()
    other.wait_for_selector(".notice, .job")
    page.get_by_label("Weight of sintering").fill("heavy")
    page.get_by_role("button", name="Save the terms").click()
    expect(notice).to_contain_text("“Never send dendrite” is now ticked.")
    page.get_by_label("Never send cell yield").check()
    page.get_by_role("button", name="Save the terms").click()
    expect(notice).to_contain_text("heavy")
    page.get_by_label("Weight of sintering").fill("2")
    page.get_by_role("button", name="Save the terms").click()
    expect(notice.filter(has_text="heavy")).to_have_count(0)
    assert {term.words for term in terms.list_terms(scanned_store, 2) if term.never_send} == {"dendrite", "cell yield"}

    page.goto("/profiles/1/settings")
    page.get_by_role("button", name="Pause").dblclick(delay=20)
    expect(notice).to_contain_text("Paused")
    assert catalogue.get_profile(scanned_store, 1).paused
