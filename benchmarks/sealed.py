"""What a sealed profile finds, beside an ordinary one with the same documents. Takes suites in the leak set's layout.

A leak counts as found if the page raises an alarm that names the right document. No embedding model is used.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from benchmarks.corpora import documents, read_page, truth
from monitor.analysis.evaluation import INNOCENT
from scoring.fitting import FittedProfile, fit
from scoring.inputs import Profile
from scoring.results import Verdict
from scoring.scorer import Scorer
from scoring.sealing.file import dump, load
from scoring.sealing.seal import SealedProfile
from scoring.terms.extraction import propose_terms


def outcomes(suite: Path, fitted: FittedProfile) -> dict[str, float]:
    scorer, tally = Scorer([fitted]), defaultdict(list)
    for label in truth(suite):
        assessments = scorer.assess(read_page(suite, label), near_misses=False)
        named = {match.document for one in assessments for match in one.matches}
        if label.kind == INNOCENT:
            tally["innocent: false alarm"].append(bool(named))
            tally["innocent: suspected"].append(any(one.verdict is Verdict.SUSPECTED for one in assessments))
        else:
            tally[label.kind].append(label.document in named)
    return {kind: fmean(hits) for kind, hits in sorted(tally.items())}


def compare(suite: Path) -> None:
    secret, public = documents(suite / "confidential"), documents(suite / "public")
    profile = Profile(0, "", propose_terms(secret, public), documents=secret, public=public)
    file, empty = dump(SealedProfile.of(profile, [])), Profile(0, "")
    ids = {document.id: document.id for document in secret}
    ordinary, sealed = outcomes(suite, fit(profile)), outcomes(suite, load(file).fit(empty, ids))
    print(f"{suite.name}: {len(secret)} documents in a file of {len(file) / 1e6:.1f} MB; ordinary, then sealed")
    for kind in ordinary:
        print(f"  {kind:24}{ordinary[kind]:8.1%}{sealed[kind]:8.1%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", type=Path, nargs="+")
    for suite in parser.parse_args().suites:
        compare(suite)


if __name__ == "__main__":
    main()
