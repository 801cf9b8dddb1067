"""The sources by name. Listing them imports none of them."""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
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
    settings: tuple[str, ...]
    """The fields of `SourceConfig` that say which service it is."""
    longest: tuple[int, int, int] = (32, 400, 15)
    """The words, characters and ORs of a query that it reads whole."""
    last_page: int = 30
    searches_web: bool = True
    """Whether it searches more than one site, so that `site:` and `filetype:` mean something."""
    honours_quotes: bool = True


def _by_name(*sources: SourceInfo) -> dict[str, SourceInfo]:
    return {source.name: source for source in sources}


_GITHUB = partial(SourceInfo, settings=("github_url", "github_token"), longest=(50, 256, 5), searches_web=False)

QUERY_SOURCES = _by_name(
    SourceInfo(
        "searxng", "your SearXNG, and the search engines that it asks", "searxng:SearxngSource", ("searxng_url",)
    ),
    # DuckDuckGo blocks whoever asks for a second page as ddgs does.
    SourceInfo(
        "ddgs", "DuckDuckGo, or the search engines chosen for ddgs", "ddgs:DdgsSource", ("ddgs_backends",), last_page=1
    ),
    SourceInfo(
        "brave", "Brave Search, under your account", "brave:BraveSource", ("brave_url", "brave_key"), (38, 400, 12), 10
    ),
    SourceInfo("serper", "Serper, under your account, and Google", "serper:SerperSource", ("serper_url", "serper_key")),
    _GITHUB("github-code", "GitHub, under your account", "github:GithubCodeSource"),
    _GITHUB("github-issues", "GitHub, under your account if you gave a token", "github:GithubIssuesSource"),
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
