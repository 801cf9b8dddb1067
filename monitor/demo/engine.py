"""A search engine for a handful of pages."""

import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from itertools import pairwise


def search(pages: Iterable[tuple[str, str]], query: str) -> list[tuple[str, str]]:
    """Searches (URL, text) pairs, and returns (URL, snippet) pairs, best first.

    A page must hold every word and quoted phrase. It knows OR and brackets, and finds nothing for `site:` or the like.
    """
    written = re.findall(r'"[^"]*"|[()]|[^\s()"]+', query)
    terms = [one if one in ("OR", "(", ")") else '"{}"'.format(" ".join(re.findall(r"\w+", one))) for one in written]
    joined = (f"AND {b}" if a not in ("OR", "(") and b not in ("OR", ")") else b for a, b in pairwise(["(", *terms]))
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("create virtual table page using fts5(url unindexed, text, tokenize='porter unicode61')")
        index.executemany("insert into page values (?, ?)", pages)
        hits = "select url, snippet(page, 1, '', '', '', 40) from page where text match ? order by rank"
        try:
            return index.execute(hits, (" ".join(joined),)).fetchall()
        except sqlite3.OperationalError:  # an empty or malformed query
            return []
