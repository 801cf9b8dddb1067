"""Mail through a real SMTP server with STARTTLS, implicit TLS and a login; and the documented addresses."""

import re
import ssl

import pytest
import trustme
from apprise import Apprise

from monitor.alerts import senders
from monitor.alerts.channels import add_channel
from monitor.alerts.delivery import try_channel
from tests.references import DOCS
from tests.support.mail import MailServer

pytestmark = pytest.mark.filterwarnings("ignore:.*(login_data|Requiring AUTH)")

AUTHORITY = trustme.CA()
LOGIN = ("seepage", "p@ss word")
RIGHT = "seepage:p%40ss%20word@"


def tls(name="127.0.0.1", authority=AUTHORITY):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(name).configure_cert(context)
    return context


def starttls(**certificate):
    return MailServer(LOGIN, tls_context=tls(**certificate), require_starttls=True, auth_required=True)


def implicit_tls():
    return MailServer(LOGIN, ssl_context=tls(), auth_required=True, auth_require_tls=False)


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def send(store, monkeypatch):
    def send(server, start, more=""):
        url = f"{start}127.0.0.1:{server.port}?from=seepage@example.com&to=analyst@example.com{more}"
        return try_channel(store, add_channel(store, url))

    with AUTHORITY.cert_pem.tempfile() as file:
        monkeypatch.setenv("SSL_CERT_FILE", file)
        yield send


@pytest.mark.parametrize(("server", "more"), [(starttls, ""), (implicit_tls, "&mode=ssl")])
def test_mail_is_delivered_over_tls_with_a_login(send, server, more):
    with server() as mail:
        assert send(mail, f"mailtos://{RIGHT}", more) is None
    assert mail.subjects == ["Seepage: a test"]


def test_the_port_for_implicit_tls_needs_no_mode(send, monkeypatch):
    with implicit_tls() as mail:
        monkeypatch.setattr(senders, "IMPLICIT_TLS_PORT", mail.port)
        assert send(mail, f"mailtos://{RIGHT}") is None


@pytest.mark.parametrize(
    ("server", "start", "more", "remedy"),
    [
        (starttls, f"mailtos://{RIGHT}", "&mode=ssl", "Leave out mode=ssl"),
        (implicit_tls, f"mailtos://{RIGHT}", "&cto=1", "with mode=ssl"),
        (MailServer, f"mailtos://{RIGHT}", "", "offers no STARTTLS"),
        (starttls, "mailto://", "", "Begin the URL with mailtos://"),
        (starttls, f"mailto://{RIGHT}", "", "Begin the URL with mailtos://"),
        (starttls, "mailtos://", "", "wants a login"),
        (starttls, "mailtos://seepage:p%40ss@", "", "refused the user name or the password"),
        (lambda: starttls(authority=trustme.CA()), f"mailtos://{RIGHT}", "", "not trusted"),
        (lambda: starttls(name="mail.example.com"), f"mailtos://{RIGHT}", "", "for another name"),
    ],
)
def test_a_mismatch_is_named_with_its_remedy(send, server, start, more, remedy):
    with server() as mail:
        failure = send(mail, start, more)
    assert remedy in failure
    assert not re.search("p@ss|p%40ss", failure)
    assert mail.received == []


def test_a_server_that_is_down_or_refuses_says_so(send):
    mail = MailServer()
    assert "Nothing listens" in send(mail, "mailto://")
    mail.refuses = lambda message: True
    with mail:
        assert "554" in send(mail, "mailto://", "&name=again")


def test_the_documented_teams_address_keeps_its_path():
    """Only parsed: nothing is sent. The short workflows:// form became a Logic Apps address, which is retired."""
    [documented] = re.findall(r"\| Teams \|.*?`(.*?)`", (DOCS / "alerts.md").read_text())
    service = Apprise.instantiate(documented.replace("...", "abc123"))
    assert (service.power_automate, service.workflow, service.signature) == (True, "abc123", "abc123")
