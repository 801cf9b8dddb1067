"""What holds for every form, those added later included."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs, urlsplit

import pytest

from monitor.accounts import access, audit, links, users
from monitor.alerts.channels import add_channel
from monitor.errors import SeepageError
from monitor.profiles import catalogue, terms
from monitor.profiles.queries.status import query_status
from monitor.settings import Settings, variable
from monitor.store.tables.profiles import QueryMode
from monitor.web import app, context, profile_pages
from monitor.web.form_state import STAMP_FIELD
from monitor.web.wording import SETTING_LABELS
from tests.monitor.web.client import Client, Form, notice, soup, words
from tests.support.scene import MEMO

ROUTES = [route for group in app.PAGE_GROUPS for route in group.router.routes]
TYPED = {"number": "7", "date": "2031-02-03", "time": "04:05", "datetime-local": "2031-02-03T04:05"}


@pytest.fixture
def colleague(analyst):
    return Client(analyst.store).signed_in(users.add(analyst.store, "colleague", admin=True))


def every_form(client):
    """Yields each kind of form on each page, with the id 1 or 2 in its address."""
    client.submit("/reports")
    add_channel(client.store, "json://127.0.0.1/hook")  # only listed: nothing is sent to it
    signed_in = (route for route in ROUTES if "GET" in route.methods and isinstance(route, context.SignedInRoute))
    paths = {re.sub(r"\{\w+\}", number, route.path) for route in signed_in for number in "12"}
    seen = set()
    for path in [*sorted(paths), "/profiles/1/queries?edit=1", "/profiles/1/documents?kind=public"]:
        reply = client.get(path)
        if reply.status_code == 200 and "attachment" not in reply.headers.get("content-disposition", ""):
            for element in soup(reply).select("main form[method=post i], footer form"):
                form = Form(client, reply, element["action"], element)
                kind = re.sub(r"\d+", "", str([form.action, sorted({one["name"] for one in form.controls})]))
                if kind not in seen:
                    seen.add(kind)
                    yield form


def change_everything(form):
    for control in form.controls:
        if control.name == "select":
            for option in control.select("[selected]"):
                del option["selected"]
            control.select("option")[-1]["selected"] = ""
        elif control.name == "textarea":
            control.string = 'One <b>line</b>\nand "another"'
        elif (kind := control.get("type")) in ("checkbox", "radio"):
            was_ticked = control.attrs.pop("checked", None) is not None
            if (
                not was_ticked
                if kind == "checkbox"
                else control is form.element.select(f"[name={control['name']}]")[-1]
            ):
                control["checked"] = ""
        elif kind not in ("hidden", "password", "file"):
            control["value"] = TYPED.get(kind, ' "typed" <b>')


def filled_in(form):
    return {name: values for name, values in form.fields.items() if name != STAMP_FIELD}


def test_every_route_that_takes_a_form_goes_through_the_mechanism():
    posts = [route for route in ROUTES if route.methods - {"GET", "HEAD"}]
    assert [one.path for one in posts if not isinstance(one, context.SignedInRoute | context.OpenRoute)] == []
    assert {one.path for one in posts if isinstance(one, context.OpenRoute)} == {"/login", "/link"}


def test_every_form_comes_back_as_it_was_filled_in_and_acts_once(analyst, monkeypatch):
    """The actions are replaced, so that each can be made to refuse, and then to succeed."""
    acted, refusing, receive = [], True, context._receive

    async def receive_with_stand_in(ctx, handle):
        async def stand_in(request):
            if refusing:
                raise SeepageError("Refused.")
            acted.append(request.url.path)
            return ctx.redirect_with(context.Notice("Done."))

        return await receive(ctx, stand_in)

    forms = list(every_form(analyst))
    monkeypatch.setattr(context, "_receive", receive_with_stand_in)
    for form in forms:
        assert STAMP_FIELD in form.fields, form.action
        stamp, answered = json.loads(form.fields[STAMP_FIELD][0]), {"_confirmed_on": str(form.page.url)}
        change_everything(form)
        refusing = True
        reply = form.send(**answered)
        assert notice(reply) == "Refused.", form.action
        back = soup(reply).select_one(f"form:has([name={STAMP_FIELD}][value*='{stamp['key']}'])")
        assert filled_in(Form(analyst, reply, form.action, back)) == filled_in(form), form.action
        assert all(folded.has_attr("open") for folded in back.find_parents("details")), form.action

        refusing, acted[:] = False, []
        assert [notice(form.send(**answered)) for _ in range(2)] == ["Done.", "Done."], form.action
        assert len(acted) == 1, form.action

        if stamp.get("shown"):
            stamp["shown"][next(iter(stamp["shown"]))] = ["an earlier value"]
            assert "Nothing was done" in notice(form.send(**answered, **{STAMP_FIELD: json.dumps(stamp)})), form.action
            assert len(acted) == 1, form.action
    assert len(forms) > 30


def test_every_box_for_a_setting_is_called_by_its_label(analyst):
    for form in every_form(analyst):
        for name in {control["name"] for control in form.controls} & set(Settings.model_fields):
            if form.action in ("/sources", "/schedule"):
                assert SETTING_LABELS.get(name, variable(name)) in form.element.get_text(), name
        assert "`" not in words(form.page), form.page.url


def test_a_refused_registration_keeps_its_choices_and_asks_for_its_files(analyst):
    files = {"documents": ("memo.txt", MEMO.encode())}
    form = Form(analyst, "/profiles/new", "/profiles/new")
    reply = form.send(files, name="Halden merger", query_mode="none", restricted="on")
    assert "already is a profile" in notice(reply)
    assert "Choose the files for “Confidential documents” again." in notice(reply)
    Form(analyst, reply, "/profiles/new").send(files, name="Another")
    made = catalogue.find_profile(analyst.store, "Another")
    assert (made.query_mode, made.restricted) == (QueryMode.NONE, True)


def test_a_refusal_waits_for_its_own_page_and_holds_no_password(analyst):
    Form(analyst, "/sources", "/sources").send(brave_key="hunter2", query_budget="-1", follow=False)
    assert not soup(analyst.get("/profiles")).select(".notice")
    reply = analyst.get("/sources")
    assert "“Searches a day for each source”" in notice(reply)
    assert "Enter “Brave key” again." in notice(reply)
    assert "SEEPAGE_" not in notice(reply)
    assert "hunter2" not in reply.text


def test_an_invalid_field_is_called_by_its_label(analyst):
    reply = Form(analyst, "/profiles/1/settings", "/profiles/1/settings").send(name="Kept", severity="9")
    assert notice(reply).startswith("“Severity” should be")
    assert soup(reply).select_one("[aria-invalid]")["name"] == "severity"
    assert soup(reply).select_one("[name=name]")["value"] == "Kept"


def test_a_page_names_no_command_for_what_it_can_do(newcomer):
    assert notice(newcomer.submit("/scans/start")).endswith("Add one under Profiles.")
    reply = newcomer.submit("/profiles/sealed", {"sealed": ("a", b"junk")})
    assert soup(reply).select_one(".notice code").get_text() == "seepage seal"


def test_two_clicks_at_once_invite_once_and_keep_the_link(newcomer):
    with newcomer, ThreadPoolExecutor() as pool:
        form = Form(newcomer, "/users", "/users")
        list(pool.map(lambda _: form.send(name="guest", follow=False), range(2)))
        link = soup(newcomer.get("/users")).select_one(".secret input")["value"]
    assert links.inspect(newcomer.store, parse_qs(urlsplit(link).query)["code"][0]).account.name == "guest"
    assert [entry.action for entry in audit.entries(newcomer.store)].count("invite user") == 1


def test_a_one_time_link_survives_a_double_click(newcomer):
    guest = Client(newcomer.store)
    form = Form(guest, links.password_link(newcomer.store, users.add(newcomer.store, "guest")), "/link")
    form.send(password="four plain words here", follow=False)
    guest.cookies.clear()  # a browser drops the first answer
    assert "Sign out guest" in words(form.send(password="four plain words here"))
    assert form.send(password="somebody else's words").status_code == 404


def test_a_stale_tab_cannot_undo_never_send(analyst, colleague):
    first, second, *_ = terms.list_terms(analyst.store, 2)
    stale = Form(analyst, "/profiles/2/terms", "/profiles/2/terms")
    Form(colleague, "/profiles/2/terms", "/profiles/2/terms").send(never_send=first.id)
    reply = stale.send(**{f"weight-{second.id}": "9"})
    assert f"“Never send {first.words}” is now ticked." in notice(reply)
    assert terms.list_terms(analyst.store, 2)[0].never_send

    Form(analyst, reply, "/profiles/2/terms").send()
    now = {term.id: term for term in terms.list_terms(analyst.store, 2)}
    assert (now[first.id].never_send, now[second.id].weight) == (True, 9)


def test_a_stale_tab_cannot_lift_a_restriction_or_a_choice(analyst, colleague):
    access_form, settings = (
        Form(analyst, "/profiles/1/settings", f"/profiles/1/{part}") for part in ("access", "settings")
    )
    access.restrict(analyst.store, 1, [analyst.account.id, colleague.account.id])
    catalogue.change_profile(analyst.store, 1, query_mode=QueryMode.NONE, name="Theirs")
    assert "“Restrict it to named users” is now ticked." in notice(access_form.send())
    reply = settings.send(name="Mine")
    assert "“Name” is now “Theirs”.“No queries” is now ticked." in notice(reply)
    fields = Form(analyst, reply, "/profiles/1/settings").fields
    assert (fields["name"], fields["query_mode"]) == (["Mine"], ["none"])
    assert catalogue.get_profile(analyst.store, 1).restricted


def test_a_stale_preview_cannot_replace_newer_tuning(analyst, colleague):
    analyst.get("/profiles/2/tuning")
    stale = Form(analyst, "/profiles/2/tuning/preview?threshold=0.4", "/profiles/2/tuning")
    Form(colleague, "/profiles/2/tuning?threshold=0.6", "/profiles/2/tuning").send(follow=False)
    stale.send(follow=False)
    assert catalogue.get_profile(analyst.store, 2).threshold == 0.6


def test_a_stale_tab_cannot_approve_what_a_colleague_has_withdrawn(analyst, colleague):
    page = "/profiles/1/queries"
    analyst.submit(f"{page}/names", name="Nordlys Line")
    stale = Form(analyst, page, f"{page}/approve")
    colleague.submit(f"{page}/revoke", sources="searxng")
    assert "What is approved for searxng has changed" in notice(stale.send())
    assert query_status(analyst.store, 1).approved == 0
    assert "has that name already" in notice(analyst.submit(f"{page}/names", name="NORDLYS line"))


def test_a_message_says_what_a_watch_now_is_and_adding_it_again_changes_nothing(newcomer):
    add = Form(newcomer, "/sources", "/watches")
    add.send(target="http://127.0.0.1/", depth=4, every="2h")
    assert "watch 1 already" in notice(add.send(target="http://127.0.0.1/"))
    assert "You changed nothing" in notice(Form(newcomer, "/sources", "/watches/1").send(_save=""))
    emptied = Form(newcomer, "/sources", "/watches/1").send(_save="", every="")
    assert "every day, to a depth of 4" in notice(emptied)


def test_a_change_elsewhere_on_the_page_refuses_nothing(analyst):
    form = Form(analyst, "/profiles/1/settings", "/profiles/1/settings")
    access.restrict(analyst.store, 1, [analyst.account.id])
    form.send(name="Renamed")
    assert catalogue.get_profile(analyst.store, 1).name == "Renamed"


def test_removing_what_is_gone_says_so_on_the_page(analyst):
    action = f"/profiles/2/tripwires/{terms.list_tripwires(analyst.store, 2)[0].id}/remove"
    first, second = (Form(analyst, "/profiles/2/terms", action) for _ in range(2))
    first.send()
    assert "no tripwire" in notice(second.send())


def test_a_question_is_asked_without_a_script(analyst, colleague):
    action = f"/users/{colleague.account.id}/remove"
    asked = Form(analyst, "/users", action).send()
    assert "Are you sure?" in words(asked)
    assert len(users.list_accounts(analyst.store)) == 2
    reply = Form(analyst, asked, action).send()
    assert (reply.url.path, len(users.list_accounts(analyst.store))) == ("/users", 1)


def test_a_change_that_was_made_is_not_called_refused(analyst, monkeypatch):
    def fail(*_):
        raise SeepageError("The disk is full.")

    monkeypatch.setattr(profile_pages, "refresh", fail)
    reply = Form(analyst, "/profiles/2/terms", "/profiles/2/terms/add").send(written="separator")
    assert notice(reply) == "Added 1 term. But the profile could not be updated. The disk is full."


def test_signing_in_keeps_the_address_that_was_asked_for(store):
    users.add(store, "analyst", "four plain words here")
    form = Form(Client(store), "/?state=confirmed&order=newest", "/login")
    reply = form.send(name="analyst", password="four plain words here")
    assert reply.url.raw_path == b"/?state=confirmed&order=newest"
