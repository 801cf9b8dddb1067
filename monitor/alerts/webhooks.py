"""The body and signature of a webhook's request, as the Standard Webhooks specification has them."""

import hmac
import json
import secrets
from base64 import b64decode, b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from monitor import clock

_PREFIX = "whsec_"


@dataclass(frozen=True)
class WebhookEvent:
    type: str
    id: str  # the same on every attempt, so that a receiver can drop repeats
    data: Mapping[str, Any] = field(default_factory=dict)


def new_secret() -> str:
    return _PREFIX + b64encode(secrets.token_bytes(32)).decode()


def signed_request(event: WebhookEvent, secret: str) -> tuple[dict[str, str], bytes]:
    """Returns the headers and the body. The signature is an HMAC-SHA256 of the id, the time and the body."""
    now = clock.now()
    body = json.dumps({"type": event.type, "timestamp": now, "data": event.data}, default=datetime.isoformat).encode()
    seconds = str(int(now.timestamp()))
    signature = hmac.digest(b64decode(secret.removeprefix(_PREFIX)), f"{event.id}.{seconds}.".encode() + body, "sha256")
    headers = {
        "Content-Type": "application/json",
        "webhook-id": event.id,
        "webhook-timestamp": seconds,
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
    return headers, body
