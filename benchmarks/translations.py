"""Translations found, false alarms, and what looking for them costs. Needs the multilingual model.

suite:  builds OUT/translated in the leak set's layout, for `benchmarks.detect`.
found:  that suite over seeds 1 to 3, by language: alone, among 1,000 more documents, and from an archive.
cost:   processor time for real pages, each seen once, with translations and without; and the alarms that they raise.
"""

import argparse
import random
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.command import ALARMS, Seepage
from benchmarks.corpora import column, records
from benchmarks.leakset.overlap import set_apart
from benchmarks.leakset.suite import Suite, paragraph
from benchmarks.scans import warc_record
from benchmarks.speed import write_texts
from crawler.formats import read
from monitor.analysis.evaluation import INNOCENT
from monitor.models.loading import load_multilingual, translation_note
from monitor.settings import load_settings
from scoring.decision import verdict
from scoring.inputs import Document, Page, Profile
from scoring.matching.matcher import IndexedDocuments, Matcher
from scoring.results import MatchKind

DOCUMENTS, EXCERPT = 28, 3
SAME_STORY = "same-story"  # another report of a confidential article's event, which is no translation of it

Article = dict[str, list[str]]  # its sentences in each language


@dataclass(frozen=True)
class Articles:
    secret: list[Article]
    innocent: list[Article]
    same_story: list[Article]

    @classmethod
    def draw(cls, corpora: Path, rng: random.Random) -> "Articles":
        every: list[Article] = [record["sentences"] for record in records(corpora, "translated")]
        rng.shuffle(every)
        texts = [" ".join(article["eng"]) for article in every]
        secret, innocent = set_apart(texts, DOCUMENTS, 1000, 0.2, lambda place: len(every[place]["eng"]) >= 8)
        others = sorted(set(range(len(every))) - {*secret, *innocent})
        return cls(*([every[place] for place in places] for places in (secret, innocent, others)))


def translated(suite: Suite, corpora: Path, *, same_story: bool = False) -> list[str]:
    """Articles that people translated; a quarter are registered in German. Returns the language of each page."""
    articles, languages = Articles.draw(corpora, suite.rng), list[str]()
    own = ["deu" if number % 4 == 3 else "eng" for number in range(len(articles.secret))]
    names = suite.register("confidential", [_text(*each) for each in zip(articles.secret, own, strict=True)])
    for code in articles.secret[0]:
        for name, article, registered in zip(names, articles.secret, own, strict=True):
            if code != registered:
                start = suite.rng.randint(0, len(article[code]) - EXCERPT)
                carrier = "\n\n".join(_text(other, code) for other in suite.rng.sample(articles.innocent, 2))
                suite.add("whole", name, _text(article, code))
                excerpt = " ".join(article[code][start : start + EXCERPT])
                suite.add("three-sentences", name, carrier, paragraph(excerpt.split()))
        suite.add_innocent(_text(article, code) for article in articles.innocent)
        for article in articles.same_story if same_story and code not in own else ():
            suite.add(SAME_STORY, "", _text(article, code))
        languages += [code] * (len(suite.pages) - len(languages))
    return languages


def _text(article: Article, code: str) -> str:
    return "\n\n".join(article[code])


def found(corpora: Path) -> None:
    routes = ("Alone", "Among 1,000 more documents", "The same, from an archive")
    tally: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for seed in (1, 2, 3):
        with TemporaryDirectory() as folder:
            suite = Suite(Path(folder), random.Random(f"translated{seed}"))
            languages = translated(suite, corpora, same_story=True)
            for route, answers in zip(routes, _answers(suite, corpora), strict=True):
                for (kind, document, _), language, named in zip(suite.pages, languages, answers, strict=True):
                    for row, hit in _outcomes(kind, document, language, named):
                        tally[row][route].append(hit)
    print(f"| | Pages | {' | '.join(routes)} |\n|---|--:|--:|--:|--:|")
    for row, hits in sorted(tally.items()):
        print(f"| {row} | {len(hits[routes[0]]):,} | {' | '.join(f'{fmean(hits[one]):.1%}' for one in routes)} |")


def _answers(suite: Suite, corpora: Path) -> Iterator[list[set[str]]]:
    """By each route, the documents that each page raises an alarm for."""
    seepage, markups = Seepage(suite.folder / "home"), [markup for *_, markup in suite.pages]
    pages, archive = write_texts(suite.folder / "pages", ".html", markups), suite.folder / "pages.warc"
    archive.write_bytes(b"".join(warc_record(f"http://a.example/{n}", page.encode()) for n, page in enumerate(markups)))
    write_texts(suite.folder / "more", ".txt", _news(corpora))

    def named(*targets: Path) -> list[set[str]]:
        results = [result["matches"] for result in seepage.check(*targets)]
        return [{Path(one["document"]).name for one in matches if one["verdict"] in ALARMS} for matches in results]

    for documents in ("confidential", "more"):
        seepage.run("profile", "add", "measured", "--documents", suite.folder / documents)
        yield named(*pages)
    yield named(archive)


def _outcomes(kind: str, document: str, language: str, named: set[str]) -> Iterator[tuple[str, bool]]:
    if kind in (INNOCENT, SAME_STORY):
        yield f"alarm: {kind}", bool(named)
        return
    yield kind, document in named
    yield "alarm: wrong document", bool(named - {document})
    if kind != "whole":
        yield f"{kind}: {language}", document in named


def cost(corpora: Path) -> None:
    settings = load_settings()
    model = load_multilingual(settings) or sys.exit(translation_note(settings))
    sets = {
        name: [read(html.encode(), name="page.html").text for html in column(corpora, name, "html")]
        for name in ("web", "blogs")
    }
    print("| Documents | Pages | Without, ms | With | From an archive | Alarms |\n|--:|---|--:|--:|--:|--:|")
    for texts in (_news(corpora)[:100], _news(corpora), [*_news(corpora), *column(corpora, "reuters")[:9000]]):
        profile = Profile(0, "", documents=[Document(number, "", text) for number, text in enumerate(texts)])
        indexed = [IndexedDocuments.build(profile, model)]
        for name, pages in sets.items():
            runs = []
            for multilingual, bulk in [(None, False), (model, False), (model, True)]:
                matcher = Matcher(indexed, None, multilingual)
                _time(matcher, pages, bulk)  # loads what is loaded once
                model.encode.cache_clear()
                runs.append(_time(matcher, pages, bulk))
            times, alarms = " | ".join(f"{each:.1f}" for each, _ in runs), sum(count for _, count in runs)
            print(f"| {len(texts):,} | {name} | {times} | {alarms} |", flush=True)


def _time(matcher: Matcher, pages: Sequence[str], bulk: bool) -> tuple[float, int]:
    """Milliseconds a page, and the translations found."""
    began = time.process_time()
    matches = [match for page in pages for match in matcher.match(Page(page, bulk=bulk)).get(0, ())]
    alarms = sum(match.kind == MatchKind.TRANSLATION for match in verdict.alarms(matches))
    return 1000 * (time.process_time() - began) / len(pages), alarms


def _news(corpora: Path) -> list[str]:
    return list(dict.fromkeys(column(corpora, "news")))[:1000]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=["suite", "found", "cost"])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("out", type=Path, nargs="?", default=Path())
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.job == "suite":
        suite = Suite(arguments.out / "translated", random.Random(f"translated{arguments.seed}"))
        translated(suite, arguments.corpora)
        suite.write()
    else:
        {"found": found, "cost": cost}[arguments.job](arguments.corpora)


if __name__ == "__main__":
    main()
