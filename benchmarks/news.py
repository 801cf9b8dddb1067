"""A day of the world's news: real pages stream as WARC from a loopback server through `seepage scan`. Linux only.

The profile has 1,000 documents and a table. Each page is a real one with a wire story added, and some have a leak
instead: a quotation, a translation, or rows of the table. The archive comes in ten files, whose costs show whether a
page grows dearer as the day goes on. There are only some 200 real pages, so the caches of words and sentences are
warmer than a real day would leave them: `benchmarks.translations cost` times pages that are seen once.
"""

import argparse
import html
import json
import random
import re
import struct
import threading
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.command import ALARMS, Seepage, usage
from benchmarks.corpora import column
from benchmarks.hosting import with_local_links
from benchmarks.leakset.leaking import excerpt
from benchmarks.leakset.suite import Suite, paragraph, paragraphs
from benchmarks.records import HEADINGS, customers
from benchmarks.scans import warc_head
from benchmarks.translations import translated
from monitor.analysis.evaluation import INNOCENT

A_DAY, DOCUMENTS, FILES = 400_000, 1000, 10
QUOTATIONS, QUOTED_WORDS = 100, 50
LISTS, LISTED_ROWS = 20, 10
TABLE = "customers.csv"
_GZIP_HEAD, _LAST_BLOCK = b"\x1f\x8b\x08\0\0\0\0\0\0\xff", b"\x03\0"


@dataclass(frozen=True)
class Story:
    """What is added to a real page."""

    kind: str
    document: str  # the one that it leaks
    markup: str


@dataclass(frozen=True)
class NewsPage:
    shell: tuple[bytes, bytes]  # a real page, cut where its body ends
    story: Story


def write_documents(folder: Path, corpora: Path, rows: int, rng: random.Random) -> list[Story]:
    """Fills `folder`/confidential, and returns leaks of what is in it."""
    suite = Suite(folder, rng)
    translated(suite, corpora)
    leaks = [Story(f"translation, {kind}", *rest) for kind, *rest in suite.pages if kind != INNOCENT]
    documents = folder / "confidential"
    texts = list(dict.fromkeys(column(corpora, "news")))[: DOCUMENTS - len(list(documents.iterdir()))]
    for number, text in enumerate(texts):
        (documents / (name := f"{number:05}.txt")).write_text(text, encoding="utf-8")
        if number < QUOTATIONS:
            leaks.append(Story("quotation", name, paragraph(excerpt(text, QUOTED_WORDS, rng))))
    lines = list(customers(corpora, rows))
    (documents / TABLE).write_text(HEADINGS + "".join(lines), encoding="utf-8")
    lists = (html.escape("".join(rng.sample(lines, LISTED_ROWS))) for _ in range(LISTS))
    return leaks + [Story("records", TABLE, f"<pre>{text}</pre>") for text in lists]


def draw_pages(corpora: Path, count: int, leaks: Sequence[Story], rng: random.Random) -> list[NewsPage]:
    real = (with_local_links(markup.encode()) for name in ("web", "blogs") for markup in column(corpora, name, "html"))
    shells = [(page[:end], page[end:]) for page in real if (end := page.rfind(b"</body>")) >= 0]
    wire = [Story(INNOCENT, "", "".join(paragraphs(text))) for text in dict.fromkeys(column(corpora, "reuters"))]
    stories = rng.sample(leaks, min(len(leaks), len(leaks) * count // A_DAY))  # a leak costs far more than a page
    stories += rng.choices(wire, k=count - len(stories))
    rng.shuffle(stories)
    return [NewsPage(rng.choice(shells), story) for story in stories]


def _record(url: str, page: NewsPage) -> bytes:
    """A gzip member, joined from pieces that are compressed apart, so that serving takes little of the processor."""
    body = [page.shell[0], page.story.markup.encode(), page.shell[1]]
    pieces = [warc_head(url, sum(map(len, body))), *body, b"\r\n\r\n"]
    whole = b"".join(pieces)
    return b"".join(
        [_GZIP_HEAD, *map(_deflated, pieces), _LAST_BLOCK, struct.pack("<II", zlib.crc32(whole), len(whole))]
    )


@lru_cache(10_000)
def _deflated(piece: bytes) -> bytes:
    compressor = zlib.compressobj(wbits=-zlib.MAX_WBITS)
    return compressor.compress(piece) + compressor.flush(zlib.Z_FULL_FLUSH)


@contextmanager
def served(pages: Sequence[NewsPage], begun: list[int]) -> Iterator[str]:
    """The URL of the list of files. Each file's number is added to `begun` as it is asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            found = re.fullmatch(r"/news\.paths|/(\d+)\.warc\.gz", self.path)
            self.send_response(200 if found else 404)  # a scan follows the links of the pages that leak
            self.end_headers()
            if not (found and found[1]):
                self.wfile.writelines(f"{file}.warc.gz\n".encode() for file in range(FILES) if found)
                return
            begun.append(file := int(found[1]))
            numbers = range(file * len(pages) // FILES, (file + 1) * len(pages) // FILES)
            with suppress(ConnectionError):  # `watch add` wants only a file's size
                self.wfile.writelines(_record(f"{origin}/{number}", pages[number]) for number in numbers)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        origin = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"{origin}/news.paths"
        server.shutdown()


def measure_scan(seepage: Seepage, pages: Sequence[NewsPage]) -> dict[str, object]:
    begun: list[int] = []
    spent, peaks = [0.0] * (FILES + 1), [0.0] * (FILES + 1)  # at start-up, and then by the end of each file
    with served(pages, begun) as url:
        seepage.run("watch", "add", "archive", url, "--yes")
        begun.clear()
        began = time.monotonic()
        with seepage.start("scan") as process:
            while process.poll() is None:
                part, now = len(set(begun)), usage(process.pid)
                spent[part], peaks[part] = max(*spent, now.processor_seconds), max(peaks[part], now.mib)
                time.sleep(1)
    seconds, scan = time.monotonic() - began, json.loads(seepage.run("scans", "--json"))
    return {name: scan[name] for name in ("state", "checked", "unreadable")} | {
        "seconds": round(seconds),
        "processor-seconds": round(max(spent)),
        "processor-ms-a-page-by-file": [round(1000 * FILES * (b - a) / len(pages), 1) for a, b in pairwise(spent)],
        "peak-mib-by-file": list(map(round, peaks[1:])),
    }


def tally(pages: Sequence[NewsPage], findings: Sequence[dict[str, Any]]) -> dict[str, object]:
    by_page = {int(Path(finding["page"]).name): finding for finding in findings}
    found, innocent = defaultdict(list), Counter[str]()
    for number, page in enumerate(pages):
        finding = by_page.get(number)
        if page.story.kind != INNOCENT:
            alarms = (one for one in (finding["matches"] if finding else ()) if one["verdict"] in ALARMS)
            found[page.story.kind].append(page.story.document in {Path(one["document"]).name for one in alarms})
        elif finding:
            innocent[f"{finding['verdict']}: {finding['why']}"] += 1
    shares = {kind: {"pages": len(hits), "found": round(fmean(hits), 3)} for kind, hits in sorted(found.items())}
    return {"leaks": shares, "innocent-pages-flagged": innocent.total(), "why": dict(innocent.most_common(20))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--pages", type=int, default=A_DAY)
    parser.add_argument("--rows", type=int, default=1_000_000)
    given, rng = parser.parse_args(), random.Random(1)
    with TemporaryDirectory() as folder:
        leaks = write_documents(Path(folder), given.corpora, given.rows, rng)
        pages, seepage = draw_pages(given.corpora, given.pages, leaks, rng), Seepage(Path(folder) / "home")
        seepage.run("profile", "add", "news", "--documents", Path(folder) / "confidential", "--queries=none")
        cost = measure_scan(seepage, pages)
        findings = list(map(json.loads, seepage.run("findings", "--json").splitlines()))
    print(json.dumps(cost | tally(pages, findings)))


if __name__ == "__main__":
    main()
