"""A real SMTP server on loopback, which can be taken down and brought back."""

import socket
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult


class MailServer:
    def __init__(self, login=None, **options):
        """`options` are aiosmtpd's: `tls_context` offers STARTTLS, and `ssl_context` is implicit TLS."""
        self._login = login
        self._options = options | ({"authenticator": self._authenticate} if login else {})
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.received = []
        self.refuses = lambda message: False
        self._controller = None

    def url(self, to="analyst"):
        return f"mailto://127.0.0.1:{self.port}?from=seepage@example.com&to={to}@example.com"

    @property
    def subjects(self):
        return [message["Subject"] for message in self.received]

    @property
    def texts(self):
        return [message.get_body(["plain"]).get_content() for message in self.received]

    def start(self):
        self._controller = Controller(self, "127.0.0.1", self.port, server_hostname="localhost", **self._options)
        self._controller.start()

    def stop(self):
        if self._controller:
            self._controller.stop()
        self._controller = None

    def _authenticate(self, server, session, envelope, mechanism, given):
        return AuthResult(success=(given.login.decode(), given.password.decode()) == self._login, handled=False)

    async def handle_DATA(self, server, session, envelope):  # noqa: N802 - aiosmtpd's name
        message = message_from_bytes(envelope.content, policy=policy.default)
        if self.refuses(message):
            return "554 Refused"
        self.received.append(message)
        return "250 OK"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()
