"""Sends one message through Apprise, to a webhook, or as a heartbeat."""

import logging
import secrets
from dataclasses import dataclass, field, replace
from typing import Any

import httpx
from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat, NotifyType
from apprise.plugins.email import NotifyEmail

from crawler import guard
from crawler.policy import NetworkPolicy
from crawler.routing import Router
from crawler.sources.http import GuardedTransport
from crawler.urls import BadUrlError, host
from monitor.alerts import mail_failures
from monitor.alerts.webhooks import WebhookEvent, signed_request
from monitor.errors import SeepageError
from monitor.outbound.config import own_server_policy
from monitor.settings import Settings
from monitor.store.tables.alerts import AlertChannel

TIMEOUT_SECONDS = 60
REQUEST_SECONDS = 15
IMPLICIT_TLS_PORT = 465
LONGEST = 4000  # characters, wherever the service would take more

# Of other services' URLs the host may be a token, and says nothing of where the message goes.
_HOST_ATTRIBUTES = {"NotifyEmail": "smtp_host", "NotifyJSON": "host", "NotifyForm": "host", "NotifyXML": "host"}
# Without its logo, which a reader's client would fetch from Apprise's site.
_ASSET = AppriseAsset(app_id="Seepage", app_desc="Seepage", app_url="", image_url_mask="", image_url_logo="")

# Its warnings can quote a URL. They are kept, encrypted, as the channel's failure.
logging.getLogger("apprise").propagate = False
logging.getLogger("apprise").setLevel(logging.DEBUG)  # the only level at which it says why mail failed


class DeliveryError(Exception):
    """A message was not delivered. The text gives the service's own reason."""


@dataclass(frozen=True)
class AlertMessage:
    title: str
    text: str
    link: str
    grave: bool = False
    event: WebhookEvent = field(default_factory=lambda: WebhookEvent("test", f"test_{secrets.token_hex(16)}"))

    def body(self, limit: int) -> str:
        """Returns the text and the link within `limit` characters, shortening the text first."""
        room = limit - len(self.link) - len("\n\n")
        if room < 2:
            return self.link[:limit]
        text = self.text if len(self.text) <= room else self.text[: room - 1].rstrip() + "…"
        return f"{text}\n\n{self.link}"


class AppriseSender:
    """Sends to an Apprise URL. Use a new one for each message, or Apprise waits seconds between them."""

    def __init__(self, url: str, settings: Settings) -> None:
        service = Apprise.instantiate(url, asset=_ASSET)
        if service is None:
            raise SeepageError(
                "That is no Apprise URL, or a part of it is missing. Mail looks like "
                "mailtos://user:password@example.com?to=security@example.com, a webhook like jsons://example.com/hook."
            )
        self._service: NotifyBase = service
        self._policy = own_server_policy(settings)
        if isinstance(service, NotifyEmail) and service.port == IMPLICIT_TLS_PORT:
            service.secure_mode = "ssl"  # Apprise would wait there for a greeting in the clear
        attribute = _HOST_ATTRIBUTES.get(type(service).__name__)
        self._host = str(getattr(service, attribute)).strip("[]") if attribute else None

    @property
    def destination(self) -> str:
        return f"{self._service.service_name}" + (f" at {self._host}" if self._host else "")

    def check(self) -> None:
        """Raises DeliveryError if the settings keep messages from going there."""
        if self._policy.public_web:
            return
        if not self._host or getattr(self._service, "use_wkd", False):
            raise DeliveryError(
                "Only mail and webhooks on the allowed networks work while SEEPAGE_PUBLIC_WEB is false."
            )
        _check_host(self._host, self._policy)
        self._service.redirects = False

    def send(self, message: AlertMessage) -> None:
        service = self._service
        # Without a place for the title, Apprise would put it in the body, past the limit.
        title = message.title[: max(0, service.title_maxlen)]
        body = message.body(min(LONGEST, service.body_maxlen - len(title) if service.body_maxlen > 0 else LONGEST))
        kind = NotifyType.WARNING if message.grave else NotifyType.INFO
        is_mail = isinstance(service, NotifyEmail)
        level = logging.DEBUG if is_mail else logging.WARNING
        result = Apprise(service).notify(body, title, kind, NotifyFormat.TEXT, timeout=TIMEOUT_SECONDS, log_level=level)
        if not result:
            logged = list(result.logs())
            warnings = (entry.message.rstrip(".") + "." for entry in logged if entry.level in ("WARNING", "ERROR"))
            explained = is_mail and mail_failures.explain([entry.message for entry in logged])
            reasons = explained or " ".join(dict.fromkeys(warnings))
            raise DeliveryError(reasons[:500] or f"The service reported {result.status.name.lower()}.")


class _HttpSender:
    """Sends one request to a plain URL. No redirect is followed."""

    kind: str
    receiver: str

    def __init__(self, url: str, settings: Settings) -> None:
        try:
            self._host = host(url)
        except BadUrlError:
            raise SeepageError(
                f"A {self.kind} URL is an http:// or https:// address that your {self.receiver} gave you."
            ) from None
        self._url, self._policy = url, own_server_policy(settings)

    @property
    def destination(self) -> str:
        return f"{self.kind.capitalize()} at {self._host}"

    def check(self) -> None:
        _check_host(self._host, self._policy)

    def _request(self, method: str, **options: Any) -> None:
        transport = GuardedTransport(Router(self._policy).choose(self._url), httpx.create_ssl_context())
        try:
            with (
                httpx.Client(transport=transport, trust_env=False) as client,
                client.stream(method, self._url, timeout=REQUEST_SECONDS, **options) as reply,
            ):
                status = reply.status_code
        except (httpx.HTTPError, httpx.InvalidURL, guard.ForbiddenAddressError) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise DeliveryError(
                    f"The {self.receiver}'s certificate is not trusted, or is for another name."
                ) from None
            raise DeliveryError(f"The {self.receiver} could not be reached ({type(error).__name__}).") from None
        if not httpx.codes.is_success(status):
            raise DeliveryError(f"The {self.receiver} answered {status}.")


class HeartbeatSender(_HttpSender):
    kind, receiver = "heartbeat", "monitor"

    def send(self, message: AlertMessage) -> None:
        """Fetches the URL. The request itself is the signal, so `message` is ignored."""
        self._request("GET")


class WebhookSender(_HttpSender):
    kind, receiver = "webhook", "receiver"

    def __init__(self, url: str, settings: Settings, secret: str) -> None:
        super().__init__(url, settings)
        self._secret = secret

    def send(self, message: AlertMessage) -> None:
        data = {"title": message.title, "text": message.text, "link": message.link, **message.event.data}
        headers, body = signed_request(replace(message.event, data=data), self._secret)
        self._request("POST", headers=headers, content=body)


def sender_for(channel: AlertChannel, settings: Settings) -> AppriseSender | HeartbeatSender | WebhookSender:
    if channel.signing_secret:
        return WebhookSender(channel.url, settings, channel.signing_secret)
    return (HeartbeatSender if channel.heartbeat else AppriseSender)(channel.url, settings)


def _check_host(name: str, rules: NetworkPolicy) -> None:
    try:
        guard.resolve(name, rules)
    except guard.ForbiddenAddressError as refusal:
        raise DeliveryError(f"It may not be reached: {refusal}.") from None
    except (OSError, UnicodeError):
        raise DeliveryError("Its name could not be looked up.") from None
