from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from monitor.accounts import links, users
from monitor.accounts.single_sign_on import CALLBACK_PATH
from tests.journeys.dashboard.accessibility import PHONE, check_accessibility
from tests.support.identity_provider import PASSWORD, identity_provider
from tests.support.scene import settings_for


@pytest.fixture(scope="module")
def identities(tmp_path_factory):
    with identity_provider(tmp_path_factory.getbasetemp()) as provider:
        yield provider, provider.add_person("analyst@example.com")


def test_an_alerts_link_leads_through_the_provider_to_its_finding(scanned_store, identities, open_dashboard):
    provider, person = identities
    links.password_link(scanned_store, users.add(scanned_store, "analyst@example.com"))
    page = open_dashboard(scanned_store, "/login", viewport=PHONE)
    with ThreadPoolExecutor() as pool:  # Django will not use its database in the thread of Playwright's event loop
        client = pool.submit(provider.add_client, scanned_store.settings.link(CALLBACK_PATH)).result()
    for name in client:
        setattr(scanned_store.settings, name, getattr(settings_for(scanned_store.settings.home, **client), name))
    page.goto("/findings/1")
    check_accessibility(page)
    page.get_by_role("link", name="Sign in with your company account").click()
    page.get_by_label("Username").fill(person)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Go").click()
    page.wait_for_url("**/findings/1")
    expect(page.get_by_role("button", name="Sign out analyst@example.com")).to_be_visible()
