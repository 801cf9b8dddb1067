"""Refits the classifier of reworded passages, and reports it on unseen texts and with each corpus left out in turn.

The weights are written into the package. A suite is a folder that `benchmarks.leakset` built.
Needs the embedding model.
"""

import argparse
import json
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier

from benchmarks.corpora import documents, read_page, truth
from monitor.analysis.evaluation import INNOCENT
from monitor.models.loading import ABSENT, load_encoder
from monitor.settings import load_settings
from scoring.decision.thresholds import ALARM
from scoring.inputs import Profile
from scoring.matching.copies import verify_copies
from scoring.matching.facts import verify_facts
from scoring.matching.matcher import IndexedDocuments, Matcher
from scoring.matching.rewording.classifier import DEPTH, WEIGHTS_FILE, RewordingClassifier
from scoring.matching.rewording.encoder import Encoder
from scoring.matching.rewording.lexical_features import particular_features
from scoring.matching.rewording.semantic_features import semantic_features
from scoring.matching.rewording.verification import PATIENCE, rewording_candidates
from scoring.matching.templates import is_sibling
from scoring.matching.verifier import MatchContext
from scoring.retrieval.figures import FigureRetriever
from scoring.retrieval.words import WordRetriever

FALSE_ALARMS = 0.002  # of innocent pages on the documents' own subjects, each scored by a fit that did not see it
SMALL_PROFILE = 5  # most users register a few documents and no public text, so each suite is also tried that way
FOLDS = 4
TREES = 250
SAME_EVENTS = "german"  # its innocent pages report the documents' own events, so they do not set the line


@dataclass(frozen=True)
class Candidate:
    right: bool
    lexical: dict[str, float]
    semantic: dict[str, float]


@dataclass(frozen=True)
class Case:
    """One page against one profile."""

    suite: str
    kind: str
    small: bool
    fold: int  # the same for every leak of one text
    found: bool = False  # by another verifier: the right document, or for an innocent page any
    candidates: Sequence[Candidate] = ()

    @property
    def corpus(self) -> str:
        """Suites that are made of the same text are left out together."""
        return self.suite.rpartition("-")[2]


class CachedEncoder:
    def __init__(self, encoder: Encoder) -> None:
        self.encode = lru_cache(20_000)(encoder.encode)


def cases(folder: Path, encoder: Encoder, small: bool) -> Iterator[Case]:
    secret = documents(folder / "confidential")[: SMALL_PROFILE if small else None]
    public = [] if small else documents(folder / "public")
    matcher = Matcher([IndexedDocuments.build(Profile(0, "", documents=secret, public=public))])
    numbers = {document.name: number for number, document in enumerate(secret)}
    for label in truth(folder):
        source = numbers.get(label.document)
        if label.kind == "whole" or (source is None and label.kind != INNOCENT):
            continue
        page = read_page(folder, label)
        words = sorted((page.text if source is None else secret[source].text).split())
        case = Case(folder.name, label.kind, small, zlib.crc32(" ".join(words).encode()) % FOLDS)
        for _, context, retrieved in matcher.retrieve(page):
            case = _verified(case, source, context, retrieved, encoder)
        yield case


def _verified(case: Case, source: int | None, context: MatchContext, hits: dict[type, Any], encoder: Encoder) -> Case:
    facts = list(verify_facts(context, hits[FigureRetriever])) if FigureRetriever in hits else []
    case = replace(case, found=any(one.confidence >= ALARM and source in (None, one.document) for one in facts))
    if WordRetriever not in hits:
        return case
    copies = defaultdict(list)
    for copy in verify_copies(context, hits[WordRetriever]):
        context.claimed[copy.words] = True
        copies[copy.document].append(copy)
    if any(source in (None, document) and not is_sibling(context, own) for document, own in copies.items()):
        return replace(case, found=True)
    candidates = [
        Candidate(one.document == source, features | particular_features(one), semantic_features(one, encoder))
        for one, features in islice(rewording_candidates(context, hits[WordRetriever]), PATIENCE)
        if not is_sibling(context, [one.passage(ALARM)])
    ]
    return replace(case, candidates=candidates)


def fit(training: Sequence[Case], with_meaning: bool) -> RewordingClassifier:
    examples = [candidate for case in training for candidate in _examples(case)]
    names = [*examples[0].lexical, *(examples[0].semantic if with_meaning else ())]
    model = GradientBoostingClassifier(
        n_estimators=TREES,
        learning_rate=0.08,
        max_depth=DEPTH,
        min_samples_leaf=30,
        max_features=0.15,
        subsample=0.7,
        init="zero",
        random_state=0,
    ).fit([_values(one, names) for one in examples], [one.right for one in examples])
    trees = [estimator.tree_ for [estimator] in model.estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees)])
    children = np.vstack([np.c_[tree.children_left, tree.children_right] for tree in trees])
    is_leaf = children[:, 0] < 0
    children += roots[:-1].repeat(np.diff(roots))[:, None]
    children[is_leaf] = np.flatnonzero(is_leaf)[:, None]
    tested, splits, values = (
        np.concatenate([getattr(tree, name).ravel() for tree in trees]) for name in ("feature", "threshold", "value")
    )
    values = (model.learning_rate * values * is_leaf).round(3)
    return RewordingClassifier(
        names, roots[:-1], tested.clip(0), (splits * ~is_leaf).round(3), children.ravel(), values, 0
    )


def report(title: str, scored: Sequence[tuple[Case, float]], line: float) -> None:
    outcomes: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for case, score in scored:
        if case.kind == INNOCENT or not case.small:
            outcomes[case.suite][case.kind + " (small profile)" * case.small].append(case.found or score > line)
    print(title)
    for suite, kinds in outcomes.items():
        print(f"  {suite}:", ", ".join(f"{kind} {np.mean(flags):.1%}" for kind, flags in sorted(kinds.items())))


def _examples(case: Case) -> list[Candidate]:
    """A leak's further candidates in its own document are often chance, so they teach nothing either way."""
    best = sorted((one for one in case.candidates if one.right), key=lambda one: -one.lexical["gain"])[:1]
    return best + [one for one in case.candidates if not one.right]


def _values(candidate: Candidate, names: Sequence[str]) -> list[float]:
    features = candidate.lexical | candidate.semantic
    return [features[name] for name in names]


def _held_out(everything: Sequence[Case], with_meaning: bool, by: str) -> list[tuple[Case, float]]:
    """Each case's best score that counts, under a fit without the cases that share this attribute with it."""
    fits = {
        group: fit([case for case in everything if getattr(case, by) != group], with_meaning)
        for group in {getattr(case, by) for case in everything}
    }

    def best(case: Case, model: RewordingClassifier) -> float:
        counted = (one for one in case.candidates if one.right or case.kind == INNOCENT)
        return max((model.log_odds(np.array(_values(one, model.features))) for one in counted), default=-100)

    return [(case, best(case, fits[getattr(case, by)])) for case in everything]


def refit(everything: Sequence[Case]) -> None:
    weights = {}
    for kind, with_meaning in (("wording", False), ("meaning", True)):
        unseen = _held_out(everything, with_meaning, "fold")
        innocent = [
            score for case, score in unseen if case.kind == INNOCENT and not case.small and case.corpus != SAME_EVENTS
        ]
        line = float(np.quantile(innocent, 1 - FALSE_ALARMS))
        report(f"By {kind}, on texts left out of the fit", unseen, line)
        report(f"By {kind}, with each corpus left out", _held_out(everything, with_meaning, "corpus"), line)
        model = replace(fit(everything, with_meaning), bias=-round(line, 3))
        weights[kind] = {name: np.asarray(value).tolist() for name, value in vars(model).items()}
    WEIGHTS_FILE.write_text(json.dumps(weights, separators=(",", ":")) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", type=Path)
    folders = parser.parse_args().suites
    if not (model := load_encoder(load_settings())):
        parser.error(ABSENT)
    encoder = CachedEncoder(model)
    refit([case for folder in folders for small in (False, True) for case in cases(folder, encoder, small)])


if __name__ == "__main__":
    main()
