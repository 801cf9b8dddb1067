"""What a large table of made-up customers costs. Linux only.

register: the time and memory of `profile add`, what the table adds to a check's start, and the check of a leak.
pages:    what the retrievers of records and file names add to an innocent page, and how many of those raise an alarm.
"""

import argparse
import json
import random
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import accumulate, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.command import Seepage
from benchmarks.corpora import column
from crawler.formats import Unreadable, read
from scoring.inputs import Document, Page, Profile
from scoring.matching.registry import METHODS
from scoring.matching.verifier import DocumentCache, MatchContext
from scoring.records.appendix import set_apart
from scoring.retrieval.batch import PageBatch
from scoring.retrieval.documents import ProfileTexts
from scoring.retrieval.file_names import FileNameRetriever
from scoring.retrieval.records import RecordRetriever

HEADINGS = "account,name,email,phone,iban,born,plan\n"
EXTENSIONS = ("pdf", "docx", "xlsx", "pptx", "txt", "md", "csv", "html")


def customers(corpora: Path, count: int) -> Iterator[str]:
    """Lines of CSV. Their names are made of the names in the news, so that real pages have many of them."""
    rng, pairs = (
        random.Random(1),
        re.findall(r"(?<=[a-z] )([A-Z][a-z]+) ([A-Z][a-z]+)", " ".join(column(corpora, "news"))),
    )
    pools = [(list(one), list(accumulate(one.values()))) for one in map(Counter, zip(*pairs, strict=True))]
    for account in range(100_000, 100_000 + count):
        first, last = (rng.choices(names, cum_weights=weights)[0] for names, weights in pools)
        email, phone = f"{first}.{last}{rng.randrange(10**4)}@post.example".lower(), f"+44 7{rng.randrange(10**9):09}"
        iban, born = f"GB29NWBK{rng.randrange(10**14):014}", date(1950, 1, 1) + timedelta(rng.randrange(20_000))
        yield f"{account},{first} {last},{email},{phone},{iban},{born},{rng.choice(['basic', 'plus'])}\n"


def register(corpora: Path, rows: int, folder: Path, database_url: str | None) -> dict[str, object]:
    with (table := folder / "customers.csv").open("w") as file:
        file.write(HEADINGS)
        file.writelines(customers(corpora, rows))
    with table.open() as file:
        leaked = [line.split(",")[2] for line in islice(file, 1, None, rows // 500)]
    (leak := folder / "leak.txt").write_text("".join(f"{address}:password\n" for address in leaked))
    (page := folder / "page.txt").write_text(column(corpora, "news")[0])
    (memo := folder / "memo.txt").write_text(column(corpora, "news")[1])
    seepage = Seepage(folder / "home", **{"database_url": database_url} if database_url else {})
    seepage.run("profile", "add", "memo", "--documents", memo)
    status, registering = seepage.measure("profile", "add", "table", "--documents", memo, "--documents", table)
    starts = [[seepage.measure("check", page, "--profile", name)[1] for name in ("memo", "table")] for _ in range(5)]
    without, beside = (min(costs, key=lambda cost: cost.seconds) for costs in zip(*starts, strict=True))
    [checked] = seepage.check(leak, "--profile=table")
    return {
        "file-mib": table.stat().st_size >> 20,
        "register": registering.figures() | {"status": status},
        "check without the table": without.figures(),
        "check with it": beside.figures(),
        "leaked": len(leaked),
        "found": checked["why"],
    }


def pages(corpora: Path, rows: int) -> dict[str, object]:
    texts = []
    for html in column(corpora, "web", "html") + column(corpora, "blogs", "html"):
        try:
            texts.append(read(html.encode(), content_type="text/html").text)
        except Unreadable:
            continue
    rng, news = random.Random(1), column(corpora, "news")[:1000]
    papers = [Document(at, f"{' '.join(one.split()[:3])}.{rng.choice(EXTENSIONS)}", one) for at, one in enumerate(news)]
    contracts = [Document(at, f"contract-{at}.pdf", one) for at, one in enumerate(column(corpora, "contracts")[:100])]
    split = set_apart([HEADINGS, *map("".join, _batches(customers(corpora, rows)))], sys.maxsize)
    table = Document(-1, "customers.csv", split.text, appendix=tuple(split.appendix))
    profiles = {"papers": papers, "contracts": contracts, "papers and the table": [*papers, table]}
    return {"pages": len(texts)} | {name: _added_cost(documents, texts) for name, documents in profiles.items()}


def _batches(lines: Iterator[str]) -> Iterator[list[str]]:
    return iter(lambda: list(islice(lines, 10_000)), [])


def _added_cost(documents: list[Document], texts: list[str]) -> dict[str, object]:
    indexed, figures = ProfileTexts(Profile(1, "profile", documents=documents)), dict[str, object]()
    cache = DocumentCache(indexed.store)
    for method in (one for one in METHODS if one.retriever in (RecordRetriever, FileNameRetriever)):
        retriever = method.retriever([method.retriever.build_index(indexed)])
        seconds, verified, alarms = 0.0, 0, 0
        for page in map(Page, texts):
            _ = page.tokens
            began = time.process_time()
            for candidates in retriever.retrieve(page, PageBatch([page]), exhaustive=False).values():
                verified += 1
                alarms += any(method.verifier(MatchContext(page, cache, None), candidates))
            seconds += time.process_time() - began
        each = round(1e6 * seconds / len(texts))
        figures[method.retriever.__name__] = {"microseconds-a-page": each, "verified": verified, "alarms": alarms}
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["register", "pages"])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--database-url", help="An empty PostgreSQL database, in place of SQLite.")
    given = parser.parse_args()
    if given.what == "pages":
        print(json.dumps(pages(given.corpora, given.rows)))
        return
    with TemporaryDirectory() as folder:
        print(json.dumps(register(given.corpora, given.rows, Path(folder), given.database_url)))


if __name__ == "__main__":
    main()
