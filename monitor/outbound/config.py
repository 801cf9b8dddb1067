"""Converts the settings into the crawler's `Policy` and `SourceConfig`."""

from dataclasses import replace

from pydantic import SecretStr

from crawler.policy import NetworkPolicy
from crawler.sources.base import Announce, SourceConfig, SourceContext
from monitor.settings import Settings


def policy(settings: Settings) -> NetworkPolicy:
    return NetworkPolicy(
        public_web=settings.public_web,
        allow_networks=tuple(map(str, settings.allow_networks)),
        polite_delay=settings.polite_delay,
        proxy=_revealed(settings.proxy),
        tor_proxy=_revealed(settings.tor_proxy),
        github_token=(_revealed(settings.github_token) or "").strip() or None,
        obey_robots=settings.obey_robots,
        timeout=settings.fetch_timeout,
        user_agent=settings.user_agent or NetworkPolicy.user_agent,
    )


def own_server_policy(settings: Settings) -> NetworkPolicy:
    """Returns the policy for a server that an administrator named: it may be private, and needs no proxy."""
    return replace(policy(settings), proxy=None).for_own_server()


def source_context(name: str, settings: Settings, announce: Announce) -> SourceContext:
    return SourceContext(name, source_config(settings), policy(settings), announce)


def source_config(settings: Settings) -> SourceConfig:
    return SourceConfig(
        searxng_url=settings.searxng_url,
        brave_key=_revealed(settings.brave_key),
        serper_key=_revealed(settings.serper_key),
        github_token=_revealed(settings.github_token),
        ddgs_backends=settings.ddgs_backends,
        searxng_direct=settings.searxng_direct,
    )


def _revealed(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None
