"""The sources by name. Listing them imports none of them."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from importlib import import_module

from crawler.policy import Policy
from crawler.sources.base import Announce, Isolate, PolledSource, QuerySource, SourceError, Trouble


@dataclass(frozen=True)
class SourceConfig:
    searxng_url: str | None = field(default=None, repr=False)
    searxng_direct: bool = False
    """Reach SearXNG without the proxy, as when it runs on a network that the proxy cannot see."""
    brave_key: str | None = field(default=None, repr=False)
    serper_key: str | None = field(default=None, repr=False)
    github_token: str | None = field(default=None, repr=False)
    ddgs_backends: tuple[str, ...] = ("duckduckgo",)
    result_pages: int = 1
    """Pages of results to ask for. Each is one request."""
    brave_url: str = "https://api.search.brave.com"
    serper_url: str = "https://google.serper.dev"
    github_url: str = "https://api.github.com"


@dataclass(frozen=True)
class SourceInfo:
    name: str
    recipient: str
    """Who receives the queries, in words for the person who approves them."""
    implementation: str
    honours_quotes: bool = True


def _by_name(*sources: SourceInfo) -> dict[str, SourceInfo]:
    return {source.name: source for source in sources}


QUERY_SOURCES = _by_name(
    SourceInfo("searxng", "your SearXNG, and the search engines that it asks", "searxng.Searxng"),
    SourceInfo("ddgs", "DuckDuckGo, or the search engines chosen for ddgs", "ddgs.Ddgs"),
    SourceInfo("brave", "Brave Search, under your account", "brave.Brave"),
    SourceInfo("serper", "Serper, under your account, and Google", "serper.Serper"),
    SourceInfo("github-code", "GitHub, under your account", "github.GithubCode"),
    SourceInfo("github-issues", "GitHub, under your account if you gave a token", "github.GithubIssues"),
)
POLLED_SOURCES = ("site", "feed", "gists", "archive")


def query_source(name: str, config: SourceConfig, policy: Policy, announce: Announce) -> QuerySource:
    """Builds a source, sending nothing. Raises SourceError if the name is unknown or a setting is missing."""
    if name not in QUERY_SOURCES:
        raise _unknown(name, QUERY_SOURCES)
    module, implementation = QUERY_SOURCES[name].implementation.split(".")
    build: Callable[..., QuerySource] = getattr(import_module(f"crawler.sources.{module}"), implementation)
    return build(name, config, policy, announce)


def polled_source(
    name: str,
    target: str,
    config: SourceConfig,
    policy: Policy,
    announce: Announce,
    *,
    depth: int = 2,
    isolate: Isolate = operator.call,
) -> PolledSource:
    """`target` is the URL of a site or feed, or the path or URL of an archive. `isolate` runs their parsers."""
    from crawler.sources import archive, feed, gists, http, site

    match name:
        case "site":
            return site.Site(http.Client(name, "The watched site", policy, announce), target, isolate, depth)
        case "feed":
            return feed.Feed(http.Client(name, "The feed", policy, announce), target, isolate)
        case "gists":
            return gists.Gists(name, config, policy, announce)
        case "archive":
            return archive.Archive(policy, announce, target)
    raise _unknown(name, POLLED_SOURCES)


def _unknown(name: str, known: Iterable[str]) -> SourceError:
    return SourceError(Trouble.MISCONFIGURED, f"There is no source {name!r}.", f"Choose from {', '.join(known)}.")
