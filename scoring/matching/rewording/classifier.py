"""From a candidate's features to the chance that it is a leak. `benchmarks/refit.py` fits the weights."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from scoring.numeric.arrays import Floats

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
LEAST_LOG_ODDS = -30  # far lower would overflow


@dataclass(frozen=True)
class RewordingClassifier:
    """A neural network with one hidden layer of rectified units."""

    features: list[str]
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: float

    def log_odds(self, values: Floats) -> Floats:
        units = (compress(values) @ self.hidden + self.hidden_bias).clip(0)
        odds: Floats = units @ self.output + self.output_bias
        return odds

    def chance(self, features: Mapping[str, float]) -> float:
        log_odds = self.log_odds(np.array([features[name] for name in self.features]))
        return float(1 / (1 + np.exp(-log_odds.clip(LEAST_LOG_ODDS))))


def compress(values: Floats) -> Floats:
    """Evidence grows more slowly than a sum over a long passage does."""
    compressed: Floats = np.arcsinh(values)
    return compressed


@cache
def load_classifier(kind: Literal["wording", "meaning"]) -> RewordingClassifier:
    """The first needs no embedding model. Each is set to the same rate of false alarms."""
    stored = json.loads(WEIGHTS_FILE.read_text())[kind]
    return RewordingClassifier(
        **stored | {name: np.array(stored[name]) for name in ("hidden", "hidden_bias", "output")}
    )
