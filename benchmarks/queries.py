"""Which leaks a suite's queries reach through a search engine, and what they disclose. No detector is run.

A suite is a folder in the leak set's layout. The engine is SQLite's BM25 over the suite's pages and a haystack of
Reuters stories: pages with every part of a query first, then those with some, ten in all.
"""

import argparse
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.corpora import column, documents, read_page, truth
from monitor.analysis.evaluation import INNOCENT
from scoring.inputs import Profile
from scoring.queries.proposals import ProposedQuery, QueryMode, propose

RESULTS = 10
WORD = re.compile(r"\w+(?:['’-]\w+)*")


class Engine:
    def __init__(self, pages: Iterable[tuple[str, str]]) -> None:
        self._index = sqlite3.connect(":memory:")
        self._index.execute("create virtual table page using fts5(name unindexed, text, tokenize='porter unicode61')")
        self._index.executemany("insert into page values (?, ?)", pages)

    def search(self, query: str) -> list[str]:
        parts = [f'"{quoted or bare}"' for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', query)]
        asking = f"select name from page where text match ? order by rank limit {RESULTS}"
        names = (name for joint in (" AND ", " OR ") for (name,) in self._index.execute(asking, [joint.join(parts)]))
        return list(dict.fromkeys(names))[:RESULTS]


def reached(suite: Path, engine: Engine, profile: Profile, queries: Sequence[ProposedQuery]) -> dict[str, float]:
    """By kind, the share of leaks that a query made from the leaked document returns."""
    names = {document.id: document.name for document in profile.documents}
    hits = {
        (page, names[q.document_id]) for q in queries if q.document_id is not None for page in engine.search(q.text)
    }
    outcomes = defaultdict(list)
    for label in truth(suite):
        outcomes[label.kind].append((label.page, label.document) in hits)
    return {kind: fmean(found) for kind, found in sorted(outcomes.items()) if kind != INNOCENT}


def disclosed(profile: Profile, queries: Sequence[ProposedQuery]) -> dict[str, float]:
    """A name is a word that the documents never write in lower case."""
    written = {word for document in profile.documents for word in WORD.findall(document.text)}
    vocabulary = set(map(str.lower, written))
    sent, names = {word for query in queries for word in WORD.findall(query.text.lower())}, vocabulary - written
    return {
        "queries a document": len(queries) / len(profile.documents),
        "vocabulary disclosed": len(vocabulary & sent) / len(vocabulary),
        "names disclosed": len(names & sent) / max(len(names), 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("suites", type=Path, nargs="+")
    arguments = parser.parse_args()
    haystack = [(str(number), text) for number, text in enumerate(column(arguments.corpora, "reuters"))]
    figures = defaultdict(list)
    for suite in arguments.suites:
        pages = [(label.page, read_page(suite, label).text) for label in truth(suite)]
        engine = Engine([*sorted(pages), *haystack])
        profile = Profile(0, "", documents=documents(suite / "confidential"), public=documents(suite / "public"))
        for mode in (QueryMode.DISCREET, QueryMode.THOROUGH):
            queries = propose(profile, mode)
            for measure, value in (reached(suite, engine, profile, queries) | disclosed(profile, queries)).items():
                figures[mode, measure].append(value)
    for (mode, measure), values in figures.items():
        print(f"{mode:10}{measure:22}{fmean(values):.3f}")


if __name__ == "__main__":
    main()
