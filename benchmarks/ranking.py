"""How well each ranking method, and their fusion, puts leaks above innocent pages on the same subject, as ROC AUC.

The cases are suites in the leak set's layout; categories of Reuters-21578, whose leaks are mostly of stories that
nobody registered, with public text and without; and profiles of typed terms alone. Every page counts as a hit of the
profile's own searches, so it is ranked as a scan would rank it. Exits with 1 if, over all cases, any one method does
better than the fusion.
"""

import argparse
import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from statistics import fmean

from sklearn.metrics import roc_auc_score

from benchmarks import topics
from benchmarks.corpora import documents, load_synonyms, read_page, records, truth
from monitor.analysis.evaluation import INNOCENT
from scoring.decision import fusion
from scoring.fitting import fit
from scoring.inputs import Document, Page, Profile
from scoring.scorer import Scorer
from scoring.terms import i2r
from scoring.terms.extraction import propose_terms

METHODS = ("hyperbolic", "i2r", "coban", "linear", "passages")
COLUMNS = (*METHODS, "fusion", "without passages")
MOST_PAGES = 500  # of a suite
REGISTERED, PUBLIC, FEW, TYPED = 300, 1500, 20, 8  # stories, and terms


@dataclass(frozen=True)
class Case:
    name: str
    profile: Profile
    pages: Sequence[tuple[Page, bool]]  # each with whether it leaks


def profile_of(secret: list[Document], public: list[Document]) -> Profile:
    return Profile(1, "", propose_terms(secret, public), documents=secret, public=public)


def suite_case(suite: Path, seed: int) -> Case:
    labels = truth(suite)
    labels = random.Random(seed).sample(labels, min(MOST_PAGES, len(labels)))
    pages = [(read_page(suite, label), label.kind != INNOCENT) for label in labels]
    return Case(suite.name, profile_of(documents(suite / "confidential"), documents(suite / "public")), pages)


def reuters_cases(corpora: Path, categories: Sequence[str], seed: int) -> Iterator[Case]:
    stories = [story for story in records(corpora, "reuters") if len(story["text"].split()) >= topics.EXCERPT]
    synonyms = load_synonyms(corpora)
    for category in categories:
        secret = topics.documents(topics.texts(stories, "train", category)[:REGISTERED])
        public = topics.documents(topics.texts(stories, "train", None, category)[:PUBLIC])
        trials = list(topics.trials(stories, category, synonyms, seed))
        pages = [(Page(trial.text), trial.leaks) for trial in trials]
        unseen = [page for page, trial in zip(pages, trials, strict=True) if trial.scenario != "known"]
        yield Case(category, (large := profile_of(secret, public)), pages)
        yield Case(f"{category}, no public text", profile_of(secret[:FEW], []), unseen)
        typed = [replace(term, proposed=False) for term in large.terms[:TYPED]]
        yield Case(f"{category}, terms alone", Profile(1, "", typed), unseen)


def scores_of(case: Case) -> list[dict[str, float | None]]:
    """Each page's score in every column, with its distance and its verdict's score."""
    fitted = fit(case.profile)
    scorer, rows, counts = Scorer([fitted]), [], {}
    for number, (page, _) in enumerate(case.pages):
        ranked = scorer.rank(page, fitted.id)
        judged = next(iter(scorer.assess(page)), ranked)
        row = {name: result.score for name, result in {**judged.detectors, **ranked.detectors}.items()}
        rows.append(row | {"distance": ranked.distance, "verdict": judged.score, "i2r": 0.0})
        counts[number] = ranked.term_counts
    held = {number: terms for number, terms in counts.items() if terms}
    for number, score in i2r.rank(fitted.terms.relevance, held).scores.items():
        rows[number]["i2r"] = score
    for row in rows:
        row["fusion"] = fusion.fuse(row["verdict"] or 0.0, row["distance"], row)
        row["without passages"] = fusion.strength(row["distance"], row | {"passages": None})
    return rows


def areas(case: Case) -> dict[str, float]:
    """A method that abstains on every page has an area of 0.5."""
    rows, leaks = scores_of(case), [leaks for _, leaks in case.pages]
    return {name: float(roc_auc_score(leaks, [row.get(name) or 0.0 for row in rows])) for name in COLUMNS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder with reuters.jsonl.xz and synonyms.jsonl.xz")
    parser.add_argument("suites", type=Path, nargs="*")
    parser.add_argument("--categories", nargs="*", default=["acq", "grain", "money-fx"])
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    cases = (suite_case(suite, args.seed) for suite in args.suites)
    print(f"| Case | {' | '.join(COLUMNS)} |\n|---|{'--:|' * len(COLUMNS)}")
    table = []
    for case in chain(cases, reuters_cases(args.corpora, args.categories, args.seed)):
        table.append(areas(case))
        print(f"| {case.name} | {' | '.join(f'{area:.3f}' for area in table[-1].values())} |", flush=True)
    means = {name: fmean(row[name] for row in table) for name in COLUMNS}
    print(f"| Mean | {' | '.join(f'{area:.3f}' for area in means.values())} |")
    best = fmean(max(row[name] for name in METHODS) for row in table)
    print(f"The best method of each case, chosen afterwards: {best:.3f}")
    sys.exit(any(means[name] > means["fusion"] for name in METHODS))


if __name__ == "__main__":
    main()
