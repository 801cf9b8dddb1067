"""How often innocent pages on a profile's own subject are suspected, for small profiles and for terms alone.

Takes suites in the leak set's layout. A terms-only profile is made from each of a suite's first documents, out of
its best proposed terms as if they had been typed; it should report that document and no innocent page.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from benchmarks.corpora import documents, read_page, truth
from monitor.analysis.evaluation import INNOCENT
from scoring.fitting import fit
from scoring.inputs import Page, Profile
from scoring.results import Verdict
from scoring.scorer import Scorer
from scoring.terms.extraction import propose_terms

PROFILES = 5  # of each size
TERM_PROFILES = 30


def suspected(profiles: Sequence[Profile], pages: Sequence[Page]) -> float:
    """The share of (profile, page) pairs."""
    scorer = Scorer([fit(profile) for profile in profiles])
    count = sum(one.verdict == Verdict.SUSPECTED for page in pages for one in scorer.assess(page))
    return count / len(profiles) / len(pages)


def figures(suite: Path) -> Iterator[str]:
    secret, public = documents(suite / "confidential"), documents(suite / "public")
    innocent = [read_page(suite, label) for label in truth(suite) if label.kind == INNOCENT]
    for known in ([], public) if public else ([],):
        for size in (1, 5, 20, len(secret)):
            groups = [secret[start : start + size] for start in range(0, len(secret) - size + 1, size)][:PROFILES]
            profiles = [Profile(0, "", propose_terms(group, known), documents=group, public=known) for group in groups]
            yield f"{size} documents, {len(known)} public: {suspected(profiles, innocent):.2%} suspected"
    typed = [[replace(term, proposed=False) for term in propose_terms([one])] for one in secret[:TERM_PROFILES]]
    for size in (1, 2, 3, 5, 10):
        profiles = [Profile(0, "", terms[:size]) for terms in typed]
        found = fmean(suspected([profile], [Page(one.text)]) for profile, one in zip(profiles, secret, strict=False))
        yield f"{size} typed terms: {suspected(profiles, innocent):.2%} suspected, {found:.0%} found"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", type=Path, nargs="+")
    for suite in parser.parse_args().suites:
        for line in figures(suite):
            print(f"{suite.name}, {line}", flush=True)


if __name__ == "__main__":
    main()
