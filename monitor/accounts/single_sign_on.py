"""The client of an OpenID Connect provider: the authorisation code flow with PKCE, through Authlib."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx
import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from fastapi.concurrency import run_in_threadpool

from crawler import guard
from monitor.accounts.identities import Identity
from monitor.errors import SeepageError
from monitor.outbound.config import own_server_policy
from monitor.settings import is_confidential_url
from monitor.store.database import Store
from monitor.store.tables.scans import LedgerEntry

CALLBACK_PATH = "/login/sso/callback"
LEDGER_SOURCE = "sign-in"
TIMEOUT_SECONDS = 15


class IdentityProvider:
    """One secret, which the browser keeps in a cookie, gives each attempt its state, nonce and code verifier."""

    def __init__(self, store: Store) -> None:
        self._store, settings = store, store.settings
        self._client = OAuth().register(
            "provider",
            client_id=settings.oidc_client_id,
            client_secret=settings.oidc_client_secret.get_secret_value() if settings.oidc_client_secret else None,
            server_metadata_url=f"{settings.oidc_issuer}".rstrip("/") + "/.well-known/openid-configuration",
            client_kwargs={
                "scope": " ".join(dict.fromkeys(("openid", *settings.oidc_scopes))),
                "code_challenge_method": "S256",
                "timeout": TIMEOUT_SECONDS,
                "trust_env": False,
                "verify": httpx.create_ssl_context(),
                "event_hooks": {"request": [lambda request: run_in_threadpool(self._announce, request)]},
            },
        )

    def state(self, secret: str) -> str:
        return self._store.digest(f"state {secret}")

    async def authorisation_url(self, secret: str) -> str:
        with _explained():
            made = await self._client.create_authorization_url(
                self._store.settings.link(CALLBACK_PATH),
                state=self.state(secret),
                nonce=self._nonce(secret),
                code_verifier=secret,
            )
        return str(made["url"])

    async def identify(self, secret: str, code: str) -> Identity:
        """Redeems a code, and returns who its ID token names, once signature, issuer, audience and nonce hold."""
        settings = self._store.settings
        with _explained():
            token = await self._client.fetch_access_token(settings.link(CALLBACK_PATH), code=code, code_verifier=secret)
            claims = token["userinfo"] = await self._client.parse_id_token(token, nonce=self._nonce(secret))
            if not claims:
                raise SeepageError("The provider sent no ID token. Have OpenID Connect enabled for this client.")
            name, groups = _name(claims, settings.oidc_name_claim), _groups(claims)
            incomplete = not name or (settings.oidc_groups and not groups)  # some providers keep the token short
            if incomplete and "userinfo_endpoint" in self._client.server_metadata:
                more = await self._client.userinfo(token=token)
                name, groups = name or _name(more, settings.oidc_name_claim), groups or _groups(more)
        return Identity(claims["iss"], claims["sub"], name, groups)

    def _nonce(self, secret: str) -> str:
        return self._store.digest(f"nonce {secret}")

    def _announce(self, request: httpx2.Request) -> None:
        """Checks where a request is about to go, and enters it in the ledger."""
        url = str(request.url.copy_with(query=None))
        if not is_confidential_url(url):
            raise SeepageError("The provider names an address without HTTPS, so nothing was sent to it.")
        guard.resolve(request.url.host, own_server_policy(self._store.settings))
        with self._store.write() as session:
            session.add(LedgerEntry(source=LEDGER_SOURCE, purpose="sign-in", url=url))


def _name(claims: dict[str, Any], claim: str) -> str | None:
    """Returns the claim, unless it is an unverified address: many providers let anyone type any."""
    name = claims.get(claim)
    verified = claim != "email" or claims.get("email_verified") in (True, "true")
    return name if isinstance(name, str) and verified else None


def _groups(claims: dict[str, Any]) -> frozenset[str]:
    groups = claims.get("groups") or []
    return frozenset(map(str, groups if isinstance(groups, list) else [groups]))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except AuthlibBaseError as error:
        remedy = " Check the client's id and secret." if error.error == "invalid_client" else ""
        reason = ": ".join(filter(None, (error.error, error.description))).rstrip(".")
        raise SeepageError(f"Signing in through the provider failed ({reason}).{remedy}") from None
    except httpx2.HTTPStatusError as error:
        raise SeepageError(f"The provider answered {error.response.status_code}. Check SEEPAGE_OIDC_ISSUER.") from None
    except guard.ForbiddenAddressError as refusal:
        raise SeepageError(f"The provider may not be reached: {refusal}.") from None
    except (httpx2.HTTPError, OSError) as error:
        untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
        reason = "has a certificate that is not trusted" if untrusted else "could not be reached"
        raise SeepageError(f"The provider {reason}. Try again later, or sign in with a password.") from None
    except ValueError:
        raise SeepageError("The provider's answer is not OpenID Connect. Check SEEPAGE_OIDC_ISSUER.") from None
