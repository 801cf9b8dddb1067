"""A search engine for a handful of pages."""

import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing


def search(pages: Iterable[tuple[str, str]], query: str) -> list[tuple[str, str]]:
    """Searches (URL, text) pairs for every word and quoted phrase. Returns (URL, snippet) pairs, best first."""
    phrases = [" ".join(re.findall(r"\w+", quoted or word)) for quoted, word in re.findall(r'"([^"]*)"|(\S+)', query)]
    match = " AND ".join(f'"{phrase}"' for phrase in phrases if phrase)
    if not match:
        return []
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("create virtual table page using fts5(url unindexed, text, tokenize='porter unicode61')")
        index.executemany("insert into page values (?, ?)", pages)
        hits = "select url, snippet(page, 1, '', '', '', 40) from page where text match ? order by rank"
        return index.execute(hits, (match,)).fetchall()
