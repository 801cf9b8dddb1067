"""The sources by name. Listing them imports none of them."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module

from crawler.fetch import Fetcher
from crawler.policy import NetworkPolicy
from crawler.sources.base import Announce, FailureKind, PolledSource, QuerySource, Sandbox, SourceConfig, SourceError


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


def query_source(name: str, config: SourceConfig, policy: NetworkPolicy, announce: Announce) -> QuerySource:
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
    policy: NetworkPolicy,
    announce: Announce,
    fetcher: Fetcher,
    *,
    depth: int = 2,
    sandbox: Sandbox = operator.call,
) -> PolledSource:
    """`target` is the URL of a site or feed, or the path or URL of an archive.

    Sites and feeds are downloaded by `fetcher`, and parsed in `isolate`.
    """
    from crawler.sources import archive, feed, gists, site
    from crawler.sources.pages import PageClient

    match name:
        case "site":
            return site.Site(PageClient(name, "The watched site", fetcher, announce), target, sandbox, depth)
        case "feed":
            return feed.Feed(PageClient(name, "The feed", fetcher, announce), target, sandbox)
        case "gists":
            return gists.Gists(name, config, policy, announce)
        case "archive":
            return archive.Archive(policy, announce, target)
    raise _unknown(name, POLLED_SOURCES)


def _unknown(name: str, known: Iterable[str]) -> SourceError:
    return SourceError(FailureKind.MISCONFIGURED, f"There is no source {name!r}.", f"Choose from {', '.join(known)}.")
