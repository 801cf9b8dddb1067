"""What `seepage` costs as its inputs grow, measured on the real command. Linux only.

start:     --help, and one page against 100 documents.
cores:     two cores against one, on a folder and on a WARC file. By the clock, so use a quiet machine.
profiles:  the cost of a page with 500 profiles against that with one.
documents: registering 10,000 documents of 1,000 words, changing the profile, and checking against it.
"""

import argparse
import gzip
import json
import os
import random
import sys
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.command import Cost, Seepage
from benchmarks.corpora import column, load_synonyms
from benchmarks.leakset.leaking import excerpt, reword
from benchmarks.scans import warc_record
from benchmarks.speed import prepare, write_texts
from monitor.cli.output import ExitStatus
from monitor.profiles.catalogue import create_profile
from monitor.profiles.ingest import add_files
from monitor.settings import Settings
from monitor.store.database import Store

PAGES = 2000
Figures = dict[str, object]


class Bench:
    """A scratch folder with a home in it, and text to fill it with."""

    def __init__(self, folder: Path, corpora: Path) -> None:
        self.folder, self.corpora, self.rng = folder, corpora, random.Random(1)
        self.seepage = Seepage(folder / "home")
        folder.mkdir(exist_ok=True)

    def cost(self, *command: str | Path, expect: ExitStatus = ExitStatus.NOTHING_FOUND) -> Cost:
        status, cost = self.seepage.measure(*command)
        if status != expect:
            sys.exit(f"No timing: seepage {command[0]} exited with {status}, not {expect:d}.")
        return cost

    def quickest(self, *command: str | Path, expect: ExitStatus = ExitStatus.NOTHING_FOUND, runs: int = 3) -> Cost:
        return min((self.cost(*command, expect=expect) for _ in range(runs)), key=lambda cost: cost.seconds)

    def register(self, texts: Iterable[str], *options: str) -> Cost:
        write_texts(self.folder / "confidential", ".txt", texts)
        return self.cost("profile", "add", "timed", "--documents", self.folder / "confidential", *options)

    def file(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name

    def prose(self, words: int) -> str:
        """Words of the news, drawn at their own frequencies, so that no two texts share a passage."""
        return " ".join(self.rng.choices(self._words, k=words))

    def reworded(self, text: str, share: float = 0.33) -> str:
        return " ".join(reword(text.split(), share, load_synonyms(self.corpora), self.rng))

    @cached_property
    def _words(self) -> list[str]:
        return [sys.intern(word) for text in column(self.corpora, "news") for word in text.split()]


def start(bench: Bench) -> Figures:
    material = prepare(bench.folder, bench.corpora, "web", 30)
    bench.register(material.secret)
    # Short and heavily reworded, so that wording alone leaves doubt and the model is loaded.
    reworded = [bench.reworded(" ".join(excerpt(text, 40, bench.rng)), 1) for text in material.secret[:20]]
    return {
        "help": bench.quickest("--help").figures(),
        "clear-page": bench.quickest("check", material.pages[-1]).figures(),
        "copy": bench.quickest("check", material.pages[0], expect=ExitStatus.FOUND).figures(),
        "rewordings": bench.quickest(
            "check", bench.file("r.txt", "\n".join(reworded)), expect=ExitStatus.FOUND
        ).figures(),
    }


def cores(bench: Bench) -> Figures:
    material = prepare(bench.folder, bench.corpora, "web", 2 * PAGES)
    bench.register(material.secret)
    archive = bench.folder / "pages.warc.gz"
    with archive.open("wb") as file:
        file.writelines(
            gzip.compress(warc_record(f"http://pages.example/{page.name}", page.read_bytes()), 6)
            for page in material.pages
        )
    startup = bench.quickest("check", material.pages[0], expect=ExitStatus.FOUND).seconds
    usable = sorted(os.sched_getaffinity(0))

    def pages_a_second(target: Path, count: int) -> float:
        os.sched_setaffinity(0, usable[:count])
        return len(material.pages) / (
            bench.quickest("check", target, expect=ExitStatus.FOUND, runs=2).seconds - startup
        )

    figures: Figures = {}
    for name, target in {"folder": material.pages[0].parent, "archive": archive}.items():
        one, two = pages_a_second(target, 1), pages_a_second(target, 2)
        figures[name] = {"pages-a-second": [round(one), round(two)], "gain": round(two / one, 2)}
    return figures


def profiles(bench: Bench, count: int = 500) -> Figures:
    """The one profile has 100 documents, and the many have ten each."""
    material, many = prepare(bench.folder, bench.corpora, "web", PAGES), Bench(bench.folder / "many", bench.corpora)
    bench.register(material.secret)
    files = write_texts(many.folder / "confidential", ".txt", material.secret + material.fillers)
    store = Store(Settings(home=many.folder / "home", database_url=None, key_file=None))
    for number in range(count):
        add_files(store, create_profile(store, f"timed {number}").id, files[number::count])
    store.close()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    figures: Figures = {}
    for name, home in {"one": bench, "many": many}.items():
        first = home.quickest("check", material.pages[0], expect=ExitStatus.FOUND)
        whole = home.quickest("check", *material.pages, expect=ExitStatus.FOUND, runs=2)
        each = 1000 * (whole.processor_seconds - first.processor_seconds) / (PAGES - 1)
        figures[name] = {"ms-a-page": round(each, 2), "first-page": first.figures()}
    return figures


def documents(bench: Bench) -> Figures:
    registering = bench.register(bench.prose(1000) for _ in range(10_000))
    another = bench.file("another.txt", bench.prose(1000))
    return {
        "registering": registering.figures(),
        "one-more-document": bench.cost("profile", "add", "timed", "--documents", another).figures(),
        "one-more-term": bench.cost("profile", "add", "timed", "--term", "heron").figures(),
        "checking-a-copy": bench.cost("check", another, expect=ExitStatus.FOUND).figures(),
    }


def main() -> None:
    jobs = {job.__name__: job for job in (start, cores, profiles, documents)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("corpora", type=Path)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        for name, figures in jobs[arguments.job](Bench(Path(folder), arguments.corpora)).items():
            print(json.dumps({name: figures}))


if __name__ == "__main__":
    main()
