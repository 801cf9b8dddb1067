import signal
import socket
import subprocess
import sys

import httpx

from monitor.accounts import access, users
from monitor.profiles.catalogue import create_profile
from tests.monitor.web.client import Client

PASSWORD = "four plain words here"


def test_serve_prints_a_link_that_works_keeps_it_out_of_the_log_and_trusts_a_local_proxy():
    command = [sys.executable, "-c", "from monitor.cli import main; main()", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            address, link = (server.stdout.readline().split()[-1] for _ in range(2))
            assert address.startswith("http://127.0.0.1:")
            code = link.partition("=")[2]
            with httpx.Client(trust_env=False, timeout=60, headers={"X-Forwarded-Proto": "https"}) as proxy:
                assert "Make the first account" in proxy.get(link).text
                reply = proxy.post(address + "link", data={"code": code, "name": "first", "password": PASSWORD})
            assert "Secure" in reply.headers["set-cookie"]
            assert reply.headers["location"] == "/"
        finally:
            server.send_signal(signal.SIGINT)
        log = server.stderr.read()
    assert server.returncode == 0
    assert "/link" in log
    assert code not in log


def test_serve_names_a_port_that_is_taken(seepage):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = seepage("serve", "--port", taken.getsockname()[1])
    assert run.status == 2
    assert "Is Seepage running already?" in run.err


def test_a_reset_voids_the_password_and_sessions_and_its_link_sets_a_new_one(seepage, store):
    client = Client(store).signed_in(users.add(store, "analyst", PASSWORD))
    code = seepage("user", "reset", "Analyst").out.strip().partition("=")[2]
    assert client.get("/account").url.path == "/login"
    assert client.post("/login", data={"name": "analyst", "password": PASSWORD}).status_code == 400
    client.post("/link", data={"code": code, "password": PASSWORD * 2})
    assert "signed in as analyst" in client.read("/account")


def test_users_are_added_granted_a_profile_and_removed(seepage, store):
    for name in ("first", "second"):
        assert "/link?code=" in seepage("user", "add", name).out
    assert seepage("user", "add", "FIRST").status == 2
    profile_id = create_profile(store, "Plans").id
    access.restrict(store, profile_id, [users.find_account(store, "second").id])
    seepage("user", "grant", "first", "Plans")
    users.set_password(store, users.find_account(store, "first").id, "four plain words here")
    seepage("user", "remove", "second")
    assert seepage("user", "list", "--json").records == [{"name": "first", "admin": True}]
    first = users.find_account(store, "first")
    with store.read() as session:
        assert access.visible_to(session, first.id) == {profile_id}
