"""The context graph papers' experiments on Reuters-21578, with one category as the confidential one.

By default: each detector's ROC AUC beside two scikit-learn baselines, CBDLP also without pruning, and the shares of
pages convicted. With --pairs: AGW's accuracy and recall on each ordered pair of the seven largest categories.
"""

import argparse
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.corpora import Record, Synonyms, load_synonyms, records
from benchmarks.leakset.leaking import excerpt, reword
from scoring.context import cbdlp
from scoring.context.agw import AgwModel
from scoring.context.corpus import TrainingCorpus
from scoring.context.models import NAMES, ContextDetectors
from scoring.context.passages import CandidatePassages
from scoring.decision.thresholds import MAX_P_VALUE
from scoring.inputs import Document, Page, Profile

# The split that a leak comes from, and the share of its words replaced. None leaves the story whole.
SCENARIOS = {"whole": ("test", None), "embedded": ("test", 0.0), "rephrased": ("test", 0.33), "known": ("train", 0.33)}
PAGES = 120  # of each side, in each scenario
EXCERPT, CARRIER = 50, 500  # words
LARGEST = ("earn", "acq", "money-fx", "grain", "crude", "trade", "interest")


@dataclass(frozen=True)
class Trial:
    scenario: str
    leaks: bool
    text: str


def texts(stories: Sequence[Record], split: str, having: str | None, lacking: str | None = None) -> list[str]:
    chosen = (story for story in stories if story["split"] == split and lacking not in story["topics"])
    return [story["text"] for story in chosen if having is None or having in story["topics"]]


def documents(group: Sequence[str]) -> list[Document]:
    return [Document(number, str(number), text) for number, text in enumerate(group)]


def trials(stories: Sequence[Record], category: str, synonyms: Synonyms, seed: int) -> Iterator[Trial]:
    """Innocent pages are built as the leaking ones are, so length gives nothing away."""
    rng, innocent = random.Random(seed), texts(stories, "test", None, category)

    def embed(text: str, share: float) -> str:
        carrier: list[str] = []
        while len(carrier) < CARRIER:
            carrier += rng.choice(innocent).split()
        at = rng.randint(0, CARRIER)
        reworded = reword(excerpt(text, EXCERPT, rng), share, synonyms, rng)
        return " ".join(carrier[:at] + reworded + carrier[at:CARRIER])

    for scenario, (split, share) in SCENARIOS.items():
        for leaks, pool in [(True, texts(stories, split, category)), (False, innocent)]:
            for text in rng.sample(pool, min(PAGES, len(pool))):
                yield Trial(scenario, leaks, text if share is None else embed(text, share))


def baselines(secret: list[str], public: list[str], pages: list[str]) -> dict[str, list[float]]:
    """The papers' SVM over whole pages, and a stronger rival: logistic regression slid over windows."""

    def windows(text: str) -> list[str]:
        words, step = text.split(), EXCERPT // 2
        return [" ".join(words[at : at + EXCERPT]) for at in range(0, max(1, len(words) - step), step)]

    def fit(model: Any, yes: list[str], no: list[str]) -> Any:
        return make_pipeline(TfidfVectorizer(sublinear_tf=True), model).fit(yes + no, [1] * len(yes) + [0] * len(no))

    yes, no = ([window for text in side for window in windows(text)] for side in (secret, public))
    sliding = fit(LogisticRegression(C=10, max_iter=500), yes, no)
    return {
        "baseline svm": list(fit(LinearSVC(), secret, public).decision_function(pages)),
        "baseline sliding": [sliding.decision_function(windows(page)).max() for page in pages],
    }


def compare(stories: Sequence[Record], category: str, cases: Sequence[Trial]) -> None:
    secret, public = texts(stories, "train", category), texts(stories, "train", None, category)
    profile = Profile(1, category, documents=documents(secret), public=documents(public))
    started = time.process_time()
    graphs = ContextDetectors.fit(profile)
    print(f"\n{category}: {len(secret) + len(public)} documents fitted in {time.process_time() - started:.1f} s")
    assert graphs.models
    whole_graph = cbdlp.fit(TrainingCorpus.of(profile.documents, profile.public), {}, pruned=False)
    print(f"CBDLP's nodes: {len(graphs.models.cbdlp.graph.terms)} of {len(whole_graph.graph.terms)}")
    unpruned = replace(graphs, models=replace(graphs.models, cbdlp=whole_graph))
    results = [graphs.score(Page(case.text)) for case in cases]
    scores = {name: [result[name].score or 0.0 for result in results] for name in NAMES}
    scores["cbdlp unpruned"] = [unpruned.score(Page(case.text))["cbdlp"].score or 0.0 for case in cases]
    scores |= baselines(secret, public, [case.text for case in cases])
    scenarios, leaks = np.array([case.scenario for case in cases]), np.array([case.leaks for case in cases])
    print(" " * 18 + "".join(f"{scenario:>11}" for scenario in SCENARIOS))
    for name, values in scores.items():
        areas = (roc_auc_score(leaks[scenarios == one], np.array(values)[scenarios == one]) for one in SCENARIOS)
        print(f"{name:18}" + "".join(f"{area:11.3f}" for area in areas))
    convicted = np.array([(result["likeness"].p_value or 1) <= MAX_P_VALUE for result in results])
    unseen = convicted[leaks & (scenarios == "whole")].mean()
    print(f"Convicted: {unseen:.1%} of unseen stories, {convicted[~leaks].mean():.1%} of innocent pages")


def agw_pairs(stories: Sequence[Record], seed: int) -> None:
    """As in the paper, a story is sensitive if its score is above 0. Stories in both categories are left out."""
    rng = random.Random(seed)
    figures: dict[str, list[tuple[float, float]]] = {"train": [], "test": []}
    for one, other in permutations(LARGEST, 2):
        sides = {split: (texts(stories, split, one, other), texts(stories, split, other, one)) for split in figures}
        agw = AgwModel.fit(TrainingCorpus.of(*map(documents, sides["train"])))
        for split, pools in sides.items():
            found, mistaken = (
                np.array([_is_sensitive(agw, Page(text)) for text in rng.sample(pool, min(PAGES, len(pool)))])
                for pool in pools
            )
            figures[split].append((float(np.concatenate([found, ~mistaken]).mean()), float(found.mean())))
    for split, rows in figures.items():
        accuracy, recall = np.array(rows).T
        print(
            f"{split}: accuracy {accuracy.mean():.1%} (worst {accuracy.min():.1%}), "
            f"recall {recall.mean():.1%} (worst {recall.min():.1%}), "
            f"both 100% in {np.count_nonzero(accuracy == 1)} of {len(rows)} pairs"
        )


def _is_sensitive(agw: AgwModel, page: Page) -> bool:
    return (agw.score(CandidatePassages.of(page, np.zeros(len(page.content)))).score or 0) > 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder with reuters.jsonl.xz and synonyms.jsonl.xz")
    parser.add_argument("categories", nargs="*", default=["trade", "earn"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--pairs", action="store_true")
    args = parser.parse_args()
    stories = [story for story in records(args.corpora, "reuters") if len(story["text"].split()) >= EXCERPT]
    if args.pairs:
        agw_pairs(stories, args.seed)
        return
    synonyms = load_synonyms(args.corpora)
    for category in args.categories:
        compare(stories, category, list(trials(stories, category, synonyms, args.seed)))


if __name__ == "__main__":
    main()
