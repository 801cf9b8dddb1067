"""Refits the classifier of reworded passages, and reports it with each suite left out in turn.

The weights are written into the package. A suite is a folder that `benchmarks.leakset` built.
Needs the embedding model.
"""

import argparse
import json
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from benchmarks.corpora import documents, read_page, truth
from monitor.analysis.evaluation import INNOCENT
from monitor.model import ABSENT, load_encoder
from monitor.settings import load_settings
from scoring.inputs import Profile
from scoring.matching.copies import verify_copies
from scoring.matching.matcher import IndexedDocuments, Matcher
from scoring.matching.rewording import semantic_features
from scoring.matching.rewording.classifier import WEIGHTS_FILE, RewordingClassifier, compress
from scoring.matching.rewording.encoder import Encoder
from scoring.matching.rewording.verification import PATIENCE, rewording_candidates
from scoring.matching.rows import verify_rows
from scoring.numeric.arrays import Floats
from scoring.retrieval.words import WordRetriever

# Among the pages that it is fitted on. With meaning it fits those more closely, so it needs a stricter line to give the
# same rate on other pages.
FALSE_ALARMS, FALSE_ALARMS_WITH_MEANING = 0.0025, 0.001
SMALL_PROFILE = 5  # most users register a few documents and no public text, so each suite is also tried that way
NETWORKS, UNITS, LINEAR_SHARE = 5, 12, 0.3


@dataclass(frozen=True)
class Candidate:
    right: bool
    wording: dict[str, float]
    meaning: dict[str, float]


@dataclass(frozen=True)
class Case:
    """One page against one profile."""

    suite: str
    kind: str
    small: bool
    copied: bool  # the right document, or for an innocent page any
    candidates: list[Candidate]

    @property
    def corpus(self) -> str:
        """Suites that are made of the same text are left out together."""
        return self.suite.removeprefix("quoted-")


def cases(folder: Path, encoder: Encoder, small: bool) -> Iterator[Case]:
    secret = documents(folder / "confidential")[: SMALL_PROFILE if small else None]
    public = [] if small else documents(folder / "public")
    matcher = Matcher([IndexedDocuments.build(Profile(0, "", documents=secret, public=public))])
    numbers = {document.name: number for number, document in enumerate(secret)}
    for label in truth(folder):
        source = numbers.get(label.document)
        if source is None and label.kind != INNOCENT:
            continue
        page = read_page(folder, label)
        copied, candidates = False, []
        for _, context, retrieved in matcher.retrieve(page):
            hits = retrieved[WordRetriever]
            copies = [*verify_copies(context, hits), *verify_rows(context, hits)]
            copied = any(source in (None, copy.document) for copy in copies)
            for copy in copies:
                context.claimed[copy.words] = True
            candidates = [
                Candidate(found.document == source, features, semantic_features.semantic_features(found, encoder))
                for found, features in islice(rewording_candidates(context, hits), 0 if copied else PATIENCE)
            ]
        yield Case(folder.name, label.kind, small, copied, candidates)


def fit(training: Sequence[Case], with_meaning: bool) -> RewordingClassifier:
    """Several small networks, averaged into one, with the line for an alarm moved to even odds."""
    examples = [(case, candidate) for case in training for candidate in _telling(case)]
    names = [*examples[0][1].wording, *(examples[0][1].meaning if with_meaning else ())]
    values = compress(_values([candidate for _, candidate in examples], names))
    mean, deviation = values.mean(axis=0), values.std(axis=0) + 1e-6
    labels = [candidate.right for _, candidate in examples]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        parts = [
            MLPClassifier([UNITS], alpha=0.08, max_iter=60, learning_rate_init=0.006, random_state=seed).fit(
                (values - mean) / deviation, labels
            )
            for seed in range(NETWORKS)
        ]
    # A linear model holds up better on kinds of text that it has not seen. Two opposed units pass it through whole.
    linear = LogisticRegression(max_iter=1000).fit((values - mean) / deviation, labels).coef_.T
    hidden = np.hstack([*(part.coefs_[0] for part in parts), linear, -linear]) / deviation[:, None]
    hidden_bias = np.concatenate([*(part.intercepts_[0] for part in parts), [0, 0]]) - mean @ hidden
    networks = np.concatenate([part.coefs_[1][:, 0] for part in parts]) / NETWORKS
    output = np.concatenate([networks * (1 - LINEAR_SHARE), [LINEAR_SHARE, -LINEAR_SHARE]])
    unset = RewordingClassifier(names, hidden, hidden_bias, output, 0)
    innocent = [_best(unset, case.candidates) for case in training if case.kind == INNOCENT and not case.small]
    line = np.quantile(innocent, 1 - (FALSE_ALARMS_WITH_MEANING if with_meaning else FALSE_ALARMS))
    return RewordingClassifier(names, hidden, hidden_bias, output, -float(line))


def report(title: str, judged: Sequence[tuple[Case, RewordingClassifier]]) -> None:
    outcomes: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for case, network in judged:
        counted = [candidate for candidate in case.candidates if candidate.right or case.kind == INNOCENT]
        kind = case.kind + " (small profile)" * case.small
        if case.kind == INNOCENT or not case.small:
            outcomes[case.suite][kind].append(case.copied or _best(network, counted) > 0)
    print(title)
    for suite, kinds in outcomes.items():
        print(f"  {suite}:", ", ".join(f"{kind} {np.mean(flags):.1%}" for kind, flags in sorted(kinds.items())))


def _telling(case: Case) -> list[Candidate]:
    """A leak's further resemblances to its own document are often chance, so they teach nothing either way."""
    right = [candidate for candidate in case.candidates if candidate.right]
    best = sorted(right, key=lambda candidate: -candidate.wording["gain"])[:1]
    return best + [candidate for candidate in case.candidates if not candidate.right]


def _values(candidates: Sequence[Candidate], names: Sequence[str]) -> Floats:
    return np.array([[(one.wording | one.meaning)[name] for name in names] for one in candidates], np.float64)


def _best(network: RewordingClassifier, candidates: Sequence[Candidate]) -> float:
    return float(network.log_odds(_values(candidates, network.features)).max()) if candidates else -100


def _stored(network: RewordingClassifier) -> dict[str, object]:
    return {
        name: value.round(5).tolist() if isinstance(value, np.ndarray) else value
        for name, value in vars(network).items()
    }


def refit(everything: Sequence[Case]) -> None:
    weights = {}
    for kind, with_meaning in (("wording", False), ("meaning", True)):
        corpora = sorted({case.corpus for case in everything})
        without = {one: fit([case for case in everything if case.corpus != one], with_meaning) for one in corpora}
        report(f"By {kind}, each suite left out", [(case, without[case.corpus]) for case in everything])
        network = fit(everything, with_meaning)
        report(f"By {kind}, fitted on all", [(case, network) for case in everything])
        weights[kind] = _stored(network)
    WEIGHTS_FILE.write_text(json.dumps(weights) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", type=Path)
    folders = parser.parse_args().suites
    if not (encoder := load_encoder(load_settings())):
        parser.error(ABSENT)
    refit([case for folder in folders for small in (False, True) for case in cases(folder, encoder, small)])


if __name__ == "__main__":
    main()
