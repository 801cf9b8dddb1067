"""The label classifier against plain cue matching, on real text that it was not trained on.

labels.json says which lines of which agreements in contracts.jsonl.xz are markings, both counted from 0. They are
model-labelled: a language model read every short line of the agreements that holds a cue, and every cue in the four
corpora on which the classifier disagreed with that. Every other cue counts as a mention.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from benchmarks.corpora import column
from crawler.formats import read
from scoring.decision.thresholds import LABELLED
from scoring.inputs import Page
from scoring.labels.classifier import shipped, vote
from scoring.labels.cues import find_cues
from scoring.labels.features import features

MARKINGS = json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))
OPENING_SENTENCES = 15  # the paper's pattern matcher looks no further


def pages(corpora: Path) -> Iterator[tuple[Page, list[int]]]:
    for number, text in enumerate(column(corpora, "contracts")):
        yield Page(text), MARKINGS.get(str(number), [])
    for text in column(corpora, "news") + column(corpora, "reuters"):
        yield Page(text), []
    for markup in column(corpora, "web", "html"):
        yield Page(read(markup.encode(), name="page.html").text, "html"), []


def decisions(page: Page, marked_lines: list[int]) -> Iterator[tuple[str, bool, bool]]:
    """The method, the truth and what the method says: for each cue, then for the page."""
    if not (cues := find_cues(page)):
        return
    chances = shipped().chances([features(page, cue) for cue in cues]).tolist()
    early = [len(re.findall(r"[.!?]\s", page.text[: cue.start])) < OPENING_SENTENCES for cue in cues]
    for cue, chance, opens in zip(cues, chances, early, strict=True):
        marks = page.text.count("\n", 0, cue.start) in marked_lines
        yield from (("cues: SVM", marks, chance >= 0.5), ("cues: any", marks, True), ("cues: early", marks, opens))
    yield "pages: SVM and vote", bool(marked_lines), vote(chances) >= LABELLED
    yield "pages: any cue", bool(marked_lines), True
    yield "pages: early cue", bool(marked_lines), any(early)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    said: dict[str, dict[bool, list[bool]]] = defaultdict(lambda: {True: [], False: []})
    for page, marked_lines in pages(parser.parse_args().corpora):
        for method, truth, answer in decisions(page, marked_lines):
            said[method][truth].append(answer)
    for method, sides in said.items():
        found, mistaken = fmean(sides[True]), fmean(sides[False])
        print(
            f"{method:20} finds {found:6.1%} of {len(sides[True]):3} marked, mistakes {mistaken:6.1%} of "
            f"{len(sides[False]):4} others; balanced accuracy {(found + 1 - mistaken) / 2:.1%}"
        )


if __name__ == "__main__":
    main()
