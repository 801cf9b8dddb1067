"""A suite while it is being built. The order of the random draws fixes the set, so a change to it changes figures."""

import csv
import html
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from monitor.analysis.evaluation import INNOCENT


@dataclass
class Suite:
    folder: Path
    rng: Random
    pages: list[tuple[str, str, str]] = field(default_factory=list)  # kind, leaked document, markup

    def register(self, role: str, texts: Sequence[str]) -> dict[str, str]:
        """Writes the texts as confidential or public, and gives them by file name."""
        (self.folder / role).mkdir(parents=True)
        named = {f"{role}-{number:04}.txt": text for number, text in enumerate(texts)}
        for name, text in named.items():
            (self.folder / role / name).write_text(text, encoding="utf-8")
        return named

    def add(self, kind: str, document: str, carrier: str, insert: str = "") -> None:
        """A page of the carrier's text, with the markup `insert` between two of its paragraphs."""
        parts = paragraphs(carrier)
        parts.insert(self.rng.randint(0, len(parts)), insert)
        markup = ['<!doctype html><meta charset="utf-8"><title>Post</title><body>', *parts, "</body>"]
        self.pages.append((kind, document, "\n".join(markup)))

    def add_innocent(self, texts: Iterable[str]) -> None:
        for text in texts:
            self.add(INNOCENT, "", text)

    def write(self) -> None:
        self.rng.shuffle(self.pages)
        (self.folder / "pages").mkdir()
        with (self.folder / "truth.csv").open("w", newline="", encoding="utf-8") as file:
            truth = csv.writer(file)
            truth.writerow(["page", "kind", "document"])
            for number, (kind, document, markup) in enumerate(self.pages):
                name = f"page-{number:05}.html"
                (self.folder / "pages" / name).write_text(markup, encoding="utf-8")
                truth.writerow([name, kind, document])


Filler = Callable[[Suite, Path], None]  # given the corpora's folder


def paragraphs(text: str) -> list[str]:
    return [f"<p>{html.escape(part.strip())}</p>" for part in re.split(r"\n\s*\n", text) if part.strip()]


def paragraph(words: Iterable[str]) -> str:
    return f"<p>{html.escape(' '.join(words))}</p>"
