"""The sources by name. Listing them imports none of them."""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name

from crawler.fetch import Fetcher
from crawler.sources.base import FailureKind, PolledSource, Sandbox, SourceContext, SourceError
from crawler.sources.search import QuerySource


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
    SourceInfo("searxng", "your SearXNG, and the search engines that it asks", "searxng:SearxngSource"),
    SourceInfo("ddgs", "DuckDuckGo, or the search engines chosen for ddgs", "ddgs:DdgsSource"),
    SourceInfo("brave", "Brave Search, under your account", "brave:BraveSource"),
    SourceInfo("serper", "Serper, under your account, and Google", "serper:SerperSource"),
    SourceInfo("github-code", "GitHub, under your account", "github:GithubCodeSource"),
    SourceInfo("github-issues", "GitHub, under your account if you gave a token", "github:GithubIssuesSource"),
)
POLLED_SOURCES = ("site", "feed", "gists", "archive", "news", "telegram", "ransomlook")


def query_source(context: SourceContext) -> QuerySource:
    """Builds the source that `context` names, sending nothing. Raises SourceError if a setting is missing."""
    if context.name not in QUERY_SOURCES:
        raise _unknown(context.name, QUERY_SOURCES)
    build: Callable[..., QuerySource] = resolve_name(f"crawler.sources.{QUERY_SOURCES[context.name].implementation}")
    return build(context)


def polled_source(
    context: SourceContext,
    target: str,
    fetcher: Fetcher,
    *,
    depth: int = 2,
    sandbox: Sandbox = operator.call,
    names: Sequence[str] = (),
) -> PolledSource:
    """Builds the source that `context` names. `target` is a URL, or the path of an archive.

    Pages and feeds are downloaded by `fetcher`, and parsed in `sandbox`. `names` are those of the organisation.
    """
    from crawler.sources import archive, archive_lists, feed, github, news, pages, ransomlook, site, telegram

    match context.name:
        case "site":
            return site.SiteSource(pages.PageClient(context, "The watched site", fetcher), target, sandbox, depth)
        case "feed":
            return feed.FeedSource(pages.PageClient(context, "The feed", fetcher), target, sandbox)
        case "gists":
            return github.GistsSource(context)
        case "archive" if archive_lists.is_list(target):
            return archive_lists.ArchiveListSource(context, target, sandbox)
        case "archive":
            return archive.ArchiveSource(context, target)
        case "news":
            return news.NewsSource(context, target, sandbox)
        case "telegram":
            return telegram.TelegramSource(pages.PageClient(context, "Telegram", fetcher), target, sandbox)
        case "ransomlook":
            return ransomlook.RansomLookSource(pages.PageClient(context, "RansomLook", fetcher), target, sandbox, names)
    raise _unknown(context.name, POLLED_SOURCES)


def _unknown(name: str, known: Iterable[str]) -> SourceError:
    return SourceError(FailureKind.MISCONFIGURED, f"There is no source {name!r}.", f"Choose from {', '.join(known)}.")
