"""The speed of `seepage check` on real web pages, beside peers that are measured in the same run. Linux only.

check: files on one core, against TF-IDF; again with 50 times the documents; and again with translations, which the
       peers do not look for.
crawl: URLs on loopback, against a bare Scrapy spider that only fetches.

Times are by the clock, so use a quiet machine. Start-up is measured apart and subtracted.
"""

import argparse
import gc
import json
import os
import random
import subprocess
import sys
import timeit
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.command import ALARMS, Seepage
from benchmarks.corpora import column
from benchmarks.hosting import hosted
from benchmarks.leakset.leaking import excerpt
from benchmarks.leakset.suite import paragraphs
from benchmarks.peers import Judge, selectolax_text, soup_text, tfidf

DOCUMENTS, LEAKS = 100, 20
SOUP_STEP = 7  # Beautiful Soup is slow, so it reads a sample
BARE_SPIDER = """
import sys, scrapy, scrapy.crawler

class Bare(scrapy.Spider):
    name, start_urls = "bare", sys.argv[1:]
    def parse(self, response): pass

quiet = dict.fromkeys(["LOG_ENABLED", "TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED", "HTTPPROXY_ENABLED"], False)
process = scrapy.crawler.CrawlerProcess(quiet | {"ROBOTSTXT_OBEY": True, "CONCURRENT_REQUESTS": 64})
process.crawl(Bare)
process.start()
"""


@dataclass(frozen=True)
class Material:
    folder: Path
    secret: list[str]
    fillers: list[str]  # further documents, which no page leaks
    pages: list[Path]  # the first LEAKS of them leak


def prepare(folder: Path, corpora: Path, page_set: str, count: int) -> Material:
    """Real pages, each made distinct by a wire story or a leak."""
    rng = random.Random(1)
    secret = rng.sample(column(corpora, "news"), DOCUMENTS)
    wire = list(dict.fromkeys(text for text in column(corpora, "reuters") if len(text.split()) > 60))
    shells = [markup for markup in column(corpora, page_set, "html") if "</body>" in markup]
    sources = [text.split() for name in ("medical", "paraphrased") for text in column(corpora, name, "source")]
    added = [" ".join(excerpt(text, 80, rng)) for text in secret[:LEAKS]] + wire[: count - LEAKS]
    fillers = [" ".join(rng.sample(words, len(words))) for words in rng.choices(sources, k=49 * DOCUMENTS)]
    pages = (rng.choice(shells).replace("</body>", "".join(paragraphs(text)) + "</body>") for text in added)
    return Material(folder, secret, fillers, write_texts(folder / "pages", ".html", pages))


def check(material: Material) -> dict[str, float]:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    files, judge = [str(path) for path in material.pages], tfidf(material.secret, [])
    soup = _seconds_a_page(partial(_run_peer, judge, soup_text), files[::SOUP_STEP])
    selectolax = _seconds_a_page(partial(_run_peer, judge, selectolax_text), files)
    few = _time_seepage(material.folder / "few", material.secret, files, translations="false")
    many = _time_seepage(material.folder / "many", material.secret + material.fillers, files, translations="false")
    default = _time_seepage(material.folder / "default", material.secret, files)
    return {
        "ms-a-page": 1000 * few,
        "ms-a-page-selectolax-tfidf": 1000 * selectolax,
        "ms-a-page-soup-tfidf": 1000 * soup,
        "times-selectolax-tfidf": selectolax / few,
        "times-soup-tfidf": soup / few,
        "cost-of-50x-documents": many / few,
        "ms-a-page-with-translations": 1000 * default,
    }


def crawl(material: Material) -> dict[str, float]:
    with hosted(material.pages) as urls:
        bare = _seconds_a_page(lambda some: subprocess.check_call([sys.executable, "-c", BARE_SPIDER, *some]), urls)
        ours = _time_seepage(material.folder / "few", material.secret, urls)
    return {"pages-a-second": 1 / ours, "pages-a-second-bare-scrapy": 1 / bare, "share-of-bare-scrapy": bare / ours}


def write_texts(folder: Path, suffix: str, texts: Iterable[str]) -> list[Path]:
    folder.mkdir(parents=True)
    for number, text in enumerate(texts):
        (folder / f"{number:05}{suffix}").write_text(text, encoding="utf-8")
    return sorted(folder.iterdir())


def _run_peer(judge: Judge, read: Callable[[bytes], str], files: Sequence[str]) -> None:
    for file in files:
        judge(read(Path(file).read_bytes()))


def _time_seepage(folder: Path, documents: Sequence[str], pages: Sequence[str], **settings: str) -> float:
    def run(some: Sequence[str]) -> None:
        verdicts = {int(Path(result["page"]).stem): result["verdict"] for result in seepage.check(*some)}
        missed = sum(verdicts.get(number) not in ALARMS for number in range(min(LEAKS, len(some))))
        read = sum(verdict != "unreadable" for verdict in verdicts.values())
        if missed > 1 or read < 0.98 * len(some):
            sys.exit(f"No timing: {read} of {len(some)} pages were read, and {missed} leaks missed.")

    seepage = Seepage(folder / "home", **settings)
    write_texts(folder / "documents", ".txt", documents)
    seepage.run("profile", "add", "timed", "--documents", folder / "documents")
    return _seconds_a_page(run, pages)


def _seconds_a_page(run: Callable[[Sequence[str]], object], pages: Sequence[str]) -> float:
    """Start-up is the quickest of three runs on the first page, a leak."""
    start_up = min(timeit.repeat(lambda: run(pages[:1]), gc.enable, repeat=3, number=1))
    seconds = timeit.timeit(lambda: run(pages), gc.enable, number=1) - start_up
    if seconds <= 0:
        sys.exit("No timing: start-up varies by more than the pages cost. Use more pages, or a quieter machine.")
    return seconds / (len(pages) - 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=["check", "crawl"])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--pages", type=int, default=2000)
    parser.add_argument(
        "--set", choices=["web", "blogs"], default="web", help="blogs are smaller, and many not English"
    )
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        material = prepare(Path(folder), arguments.corpora, arguments.set, arguments.pages)
        figures = {"check": check, "crawl": crawl}[arguments.job](material)
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
