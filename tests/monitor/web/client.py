"""Uses the dashboard as a browser without scripts would."""

from functools import cache

from bs4 import BeautifulSoup
from fastapi.testclient import TestClient

from monitor.accounts.links import sign_in_link
from monitor.web.app import create_app

_app_of = cache(create_app)


class Client(TestClient):
    def __init__(self, store, **options):
        super().__init__(_app_of(store), **options)
        self.store = store

    def signed_in(self, account):
        self.account = account
        self.get(sign_in_link(self.store, account), follow_redirects=False)
        self.csrf = soup(self.get("/account")).select_one("[name=csrf]")["value"]
        return self

    def read(self, path):
        reply = self.get(path)
        assert reply.status_code == 200, words(reply)
        return words(reply)

    def submit(self, action, files=None, page="/account", **fields):
        """Submits a form that stands on `page`, and gives the page that follows."""
        headers = {"Referer": f"http://testserver{page}"}
        return self.post(action, data={"csrf": self.csrf} | fields, files=files, headers=headers)


def soup(reply):
    return BeautifulSoup(reply.text, "html.parser")


def words(reply):
    return " ".join(soup(reply).get_text().split())


def notice(reply):
    return " ".join(soup(reply).select_one(".notice").get_text().split())


def titles(reply):
    return [link.get_text() for link in soup(reply).select("[data-row] .title")]


class Form:
    """A form in a tab that stays open. It is found by its action, or by one of its buttons'."""

    def __init__(self, client, page, action, element=None):
        self.client, self.action = client, action
        self.page = client.get(page) if isinstance(page, str) else page
        self.element = element or soup(self.page).select_one(
            f"form[method=post][action='{action}'], form:has([formaction='{action}'])"
        )

    @property
    def controls(self):
        outside = self.element.find_parent("body").select(f"[form='{self.element.get('id')}']")
        every = (*self.element.select(":is(input, select, textarea):not([form])"), *outside)
        enabled = (
            one for one in every if not one.has_attr("disabled") and not one.find_parent("fieldset", disabled=True)
        )
        return [one for one in enabled if one.get("name")]

    @property
    def fields(self):
        """What a browser would send, files aside."""
        fields = {}
        for control in self.controls:
            if control.name == "select":
                option = control.select_one("[selected]") or control.option
                value = option.get("value", option.get_text())
            elif control.get("type") in ("checkbox", "radio"):
                value = control.get("value", "on") if control.has_attr("checked") else None
            else:
                value = control.get_text() if control.name == "textarea" else control.get("value", "")
            if value is not None and control.get("type") != "file":
                fields.setdefault(control["name"], []).append(value)
        return fields

    def send(self, files=None, *, follow=True, **changes):
        """Sends the form with some fields changed. An empty list unticks a box."""
        data, headers = self.fields | changes, {"Referer": str(self.page.url)}
        return self.client.post(self.action, data=data, files=files, headers=headers, follow_redirects=follow)
