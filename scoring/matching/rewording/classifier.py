"""From a candidate's features to the chance that it is a leak. `benchmarks/refit.py` fits the weights."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from scoring.numeric.arrays import Floats, Ints

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
DEPTH = 5


@dataclass(frozen=True)
class RewordingClassifier:
    """Gradient-boosted trees. Their nodes stand end to end in parallel arrays, and a leaf is its own two children."""

    features: list[str]
    roots: Ints
    tested: Ints  # the feature that each node tests
    splits: Floats  # a greater value goes to the second child
    children: Ints  # two for each node
    values: Floats  # of the leaves
    bias: float

    def log_odds(self, values: Floats) -> float:
        nodes = self.roots
        for _ in range(DEPTH):
            nodes = self.children[2 * nodes + (values[self.tested[nodes]] > self.splits[nodes])]
        return float(self.values[nodes].sum()) + self.bias

    def chance(self, features: Mapping[str, float]) -> float:
        return 1 / (1 + math.exp(-self.log_odds(np.array([features[name] for name in self.features]))))


@cache
def load_classifier(kind: Literal["wording", "meaning"]) -> RewordingClassifier:
    """The first needs no embedding model. Each is set to the same rate of false alarms."""
    stored = json.loads(WEIGHTS_FILE.read_text())[kind]
    arrays = {name: np.array(stored[name]) for name in ("roots", "tested", "splits", "children", "values")}
    return RewordingClassifier(**stored | arrays)
