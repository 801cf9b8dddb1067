"""Reads the corpora, which docs/benchmarks.md lists, and the suites that `benchmarks.leakset` builds from them."""

import csv
import json
import lzma
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any
from xml.etree import ElementTree

from crawler.formats import read
from monitor.analysis.evaluation import PageLabel
from scoring.inputs import Document, Page
from scoring.results import Passage

Record = dict[str, Any]
Synonyms = dict[str, list[str]]


@dataclass(frozen=True)
class Pair:
    """Two texts of the PAN 2013 corpus, and the passages that the page took from the source."""

    kind: str
    number: int  # within its kind
    page: str
    source: str
    source_name: str
    cases: list[Passage]


def records(corpora: Path, name: str) -> list[Record]:
    with lzma.open(corpora / f"{name}.jsonl.xz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def column(corpora: Path, name: str, field: str = "text") -> list[str]:
    return [record[field] for record in records(corpora, name)]


def load_synonyms(corpora: Path) -> Synonyms:
    return {record["word"]: record["synonyms"] for record in records(corpora, "synonyms")}


def unpack(corpora: Path, name: str) -> dict[PurePosixPath, bytes]:
    with tarfile.open(corpora / f"{name}.tar.xz") as members:
        return {PurePosixPath(each.name): file.read() for each in members if (file := members.extractfile(each))}


def pan_pairs(corpora: Path) -> Iterator[Pair]:
    files = unpack(corpora, "pan13")
    for listing in sorted(path for path in files if path.match("0*/pairs")):
        folder = listing.parent
        for number, line in enumerate(files[listing].decode().splitlines()):
            page, source = map(PurePosixPath, line.split())
            page_text = files[folder.parent / "susp" / page].decode("utf-8-sig")
            source_text = files[folder.parent / "src" / source].decode("utf-8-sig")
            cases = _cases(files[folder / f"{page.stem}-{source.stem}.xml"])
            yield Pair(folder.name, number, page_text, source_text, source.name, cases)


def _cases(markup: bytes) -> list[Passage]:
    keys = ("this_offset", "this_length", "source_offset", "source_length")
    features = [feature for feature in ElementTree.fromstring(markup) if feature.get("name") == "plagiarism"]
    numbers = [[int(feature.attrib[key]) for key in keys] for feature in features]
    return [Passage(here, here + length, there, there + extent) for here, length, there, extent in numbers]


def documents(folder: Path) -> list[Document]:
    """A suite's confidential/ or public/. A folder that is absent holds none."""
    return [Document(n, path.name, path.read_text(encoding="utf-8")) for n, path in enumerate(sorted(folder.glob("*")))]


def truth(suite: Path) -> list[PageLabel]:
    with (suite / "truth.csv").open(encoding="utf-8") as file:
        return [PageLabel(**row) for row in csv.DictReader(file)]


def read_page(suite: Path, label: PageLabel) -> Page:
    reading = read((suite / "pages" / label.page).read_bytes(), name=label.page)
    return Page(reading.text, reading.format)
