from threading import Event

from monitor.accounts import users
from monitor.profiles import catalogue, terms
from monitor.profiles.queries import approvals, editing
from monitor.profiles.queries.status import query_status
from monitor.profiles.tuning import load_tuning
from monitor.web import context, profile_pages
from tests.monitor.web.client import Client, notice, soup, words
from tests.support.scene import FINANCING, MEMO, PRICE


def value(reply, name):
    return soup(reply).select_one(f"[name={name}]")["value"]


def test_registering_names_the_file_that_failed_and_approves_nothing(newcomer):
    files = [("documents", ("memo.txt", MEMO.encode())), ("documents", ("broken.pdf", b"%PDF-1.7 and no more"))]
    reply = newcomer.submit("/profiles/new", files, name="Merger", restricted="on")
    assert "Added 1 document. Could not read broken.pdf" in notice(reply)
    now = query_status(newcomer.store, 1)
    assert (now.approved, now.waiting > 0) == (0, True)
    assert catalogue.get_profile(newcomer.store, 1).restricted


def test_a_refused_form_comes_back_as_it_was_typed(analyst):
    for name, typed, cause in [("New", "cell yield = heavy", "heavy"), ("Halden merger", "cell yield", "already")]:
        reply = analyst.submit("/profiles/new", page="/profiles/new", name=name, terms=typed)
        assert cause in notice(reply)
        assert (value(reply, "name"), soup(reply).select_one("[name=terms]").get_text()) == (name, typed)
    assert len(catalogue.list_profiles(analyst.store)) == 2


def test_saving_the_terms_edits_only_those_that_were_changed(analyst):
    first, second, third, *_ = terms.list_terms(analyst.store, 1)
    boxes = soup(analyst.get("/profiles/1/terms")).select(".terms input:not([type])")
    form = {box["name"]: box["value"] for box in boxes} | {f"weight-{first.id}": "2,5"}
    shown = [term.id for term in terms.list_terms(analyst.store, 1)]
    analyst.submit("/profiles/1/terms", shown=shown, never_send=second.id, remove=third.id, **form)
    after = terms.list_terms(analyst.store, 1)
    edited = {term.id: (term.weight, term.never_send) for term in after if term.edited}
    assert edited == {first.id: (2.5, False), second.id: (second.weight, True)}
    assert third.id not in [term.id for term in after]


def test_approving_all_spares_queries_that_appeared_after_the_page_was_shown(analyst):
    approvals.revoke(analyst.store, 1)
    up_to = value(analyst.get("/profiles/1/queries"), "up_to")
    unseen = editing.add_query(analyst.store, 1, "takeover rumour")
    assert "Tick at least one source" in notice(analyst.submit("/profiles/1/queries/approve", up_to=up_to))
    analyst.submit("/profiles/1/queries/approve", up_to=up_to, sources="searxng")
    assert [query.id for query in editing.list_queries(analyst.store, 1, waiting=True)] == [unseen]


def test_queries_are_found_edited_withdrawn_and_removed(analyst):
    def shown(reply):
        return [cell.get_text() for cell in soup(reply).select("td .query")]

    first, second, third, *_ = editing.list_queries(analyst.store, 1)
    analyst.submit(f"/profiles/1/queries/{first.id}/edit", text="takeover rumour")
    analyst.submit("/profiles/1/queries/revoke-ticked", ids=second.id)
    analyst.submit("/profiles/1/queries/remove", ids=third.id)
    assert set(shown(analyst.get("/profiles/1/queries"))) == {"takeover rumour", second.text}
    assert third.text not in shown(analyst.get("/profiles/1/queries?show=all"))
    assert shown(analyst.submit("/profiles/1/queries", word="Rumour")) == ["takeover rumour"]


def test_public_text_is_released_at_the_users_own_time(analyst):
    analyst.submit("/schedule", timezone="Asia/Tokyo")
    release = {"files": ("release.txt", PRICE.encode())}
    analyst.submit("/profiles/1/documents", release, kind="public", released="2030-03-01T09:00")
    assert "1 Mar 2030, 09:00 JST" in analyst.read("/profiles/1/documents?kind=public")


def test_trying_a_text_shows_its_evidence_to_its_user_alone(analyst):
    reply = analyst.submit("/profiles/1/try", text=f"As I heard it: {FINANCING}")
    assert soup(reply).select_one("main .badge").get_text() == "Copied"
    assert "bridge loan" in soup(reply).select(".sides blockquote")[1].get_text()
    assert Client(analyst.store).signed_in(users.add(analyst.store, "other")).get(reply.url).status_code == 404
    assert "no alarm" in words(analyst.submit("/profiles/1/try", text="A recipe for soup, with leeks."))


def test_long_work_shows_its_progress_and_then_its_result(analyst, monkeypatch):
    started, released = Event(), Event()

    def slow_refresh(store, profile_id, progress):
        progress("Fitting", 3, 8)
        started.set()
        released.wait()

    monkeypatch.setattr(context, "JOB_WAIT_SECONDS", 0)
    monkeypatch.setattr(profile_pages, "refresh", slow_refresh)
    address = analyst.submit("/profiles/2/terms/add", written="separator").url
    started.wait()
    assert "Fitting: 3 of 8" in analyst.read(address)
    assert "See its progress" in analyst.read("/profiles")
    [job] = analyst.app.state.jobs.running(analyst.account.id)
    released.set()
    job.finished.wait()
    assert notice(analyst.get(address)) == "Added 1 term."


def test_a_new_radius_moves_no_page_unless_asked_to(analyst):
    measure = load_tuning(analyst.store, 2).measure
    moved = f"/profiles/2/tuning?drawn_radius={measure.radius}&threshold={measure.threshold}&radius=4"
    assert "No page would enter or leave" in analyst.read(moved + "&keep_line=on")
    assert "would enter as suspected" in analyst.read(moved)
    assert load_tuning(analyst.store, 2).measure == measure


def test_deleting_a_profile_warns_first(analyst):
    assert "1 document, " in analyst.read("/profiles/1/delete")
    assert "Tick the box" in notice(analyst.submit("/profiles/1/delete"))
    assert "Halden" not in analyst.submit("/profiles/1/delete", understood="on").text
    assert analyst.get("/profiles/1").status_code == 404


def test_a_sealed_profile_is_imported_and_shows_no_text_of_its_own(newcomer, seepage, tmp_path):
    (tmp_path / "memo.txt").write_text(MEMO)
    sealed = tmp_path / "merger.seal"
    contents = ["--documents", tmp_path / "memo.txt", "--term", "bond", "--term", "depot", "--tripwire", "Nightjar"]
    assert seepage("seal", "Merger", *contents, "--output", sealed, "--queries=none").status == 0
    assert "imported" in notice(newcomer.submit("/profiles/sealed", {"sealed": ("a", sealed.read_bytes())}))
    assert "replaced" in notice(newcomer.submit("/profiles/1/sealed", {"sealed": ("a", sealed.read_bytes())}))
    for tab in ("documents", "terms", "queries", "tuning"):
        assert "Sealed" in newcomer.read(f"/profiles/1/{tab}")
    assert "Sealed: 2 terms and 1 tripwire." in newcomer.read("/profiles/1")
    assert "2 sealed terms" in newcomer.read("/profiles/1/terms")
    assert "its text is not on this server" in words(newcomer.submit("/profiles/1/try", text=PRICE + FINANCING))
