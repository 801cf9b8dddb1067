"""Passage boundaries on the PAN 2013 text alignment corpus (Potthast et al., CLEF 2013), by its measure, plagdet.

The constants of `scoring.alignment` were chosen on the first, third, fifth... pair of each kind.
The other half is held out, and is the one to quote.
"""

import argparse
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import fmean

from benchmarks.corpora import pan_pairs
from scoring.comparison import compare
from scoring.results import Passage


@dataclass(frozen=True)
class Outcome:
    kind: str
    held_out: bool
    cases: Sequence[Passage]
    found: Sequence[Passage]
    seconds: float


def outcomes(corpora: Path) -> Iterator[Outcome]:
    for pair in pan_pairs(corpora):
        start = time.process_time()
        found = compare(pair.page, pair.source).passages
        yield Outcome(pair.kind, pair.number % 2 == 1, pair.cases, found, time.process_time() - start)


def figures(results: Sequence[Outcome]) -> str:
    """Recall and precision are means over passages; granularity is the pieces in which a case was found."""
    recalls = [_covered(case, result.found) for result in results for case in result.cases]
    precisions = [_covered(found, result.cases) for result in results for found in result.found]
    pieces = [count for result in results for case in result.cases if (count := len(_overlapping(case, result.found)))]
    if not pieces:
        return f"{sum(bool(result.found) for result in results)} of {len(results)} pairs have a passage"
    recall, precision, granularity = fmean(recalls), fmean(precisions), fmean(pieces)
    plagdet = 2 * recall * precision / (recall + precision) / math.log2(1 + granularity)
    return f"plagdet {plagdet:.3f}  recall {recall:.3f}  precision {precision:.3f}  granularity {granularity:.3f}"


def _characters(passage: Passage) -> tuple[set[int], set[int]]:
    page_start, page_end, document_start, document_end = astuple(passage)
    return set(range(page_start, page_end)), set(range(document_start, document_end))


def _overlapping(passage: Passage, others: Sequence[Passage]) -> list[Passage]:
    return [
        other
        for other in others
        if max(passage.page_start, other.page_start) < min(passage.page_end, other.page_end)
        and max(passage.document_start, other.document_start) < min(passage.document_end, other.document_end)
    ]


def _covered(passage: Passage, others: Sequence[Passage]) -> float:
    on_page, in_document = _characters(passage)
    size = len(on_page) + len(in_document)
    for theirs_on_page, theirs_in_document in map(_characters, _overlapping(passage, others)):
        on_page -= theirs_on_page
        in_document -= theirs_in_document
    return 1 - (len(on_page) + len(in_document)) / size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    results = list(outcomes(parser.parse_args().corpora))
    held_out = [result for result in results if result.held_out]
    for kind in sorted({result.kind for result in results}):
        print(f"{kind:28}{figures([result for result in held_out if result.kind == kind])}")
    print(f"{'held-out half':28}{figures(held_out)}")
    print(f"{'whole corpus':28}{figures(results)}")
    print(f"{1000 * fmean(result.seconds for result in results):.1f} ms a pair, tokenising included")


if __name__ == "__main__":
    main()
