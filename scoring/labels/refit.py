"""Fits the SVM to `sentences.txt` and rewrites `svm.json`: python -m scoring.labels.refit"""

import json
import random
from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from scoring.inputs import Page
from scoring.labels.classifier import WEIGHTS_FILE, LabelSvm
from scoring.labels.cues import find_cues
from scoring.labels.features import features

SENTENCES_FILE = Path(__file__).with_name("sentences.txt")
PENALTY, GAMMA = 3.0, 0.05
SETTINGS = 3  # the pages that each sentence is placed on

_PLAIN = "Work on the second site goes on as planned through the spring.\n\n"
_PLACES = {"top": (0, 40), "middle": (20, 20), "bottom": (40, 0)}


def examples() -> Iterator[tuple[int, set[str], bool]]:
    """For each cue on each page: the number of its sentence, its features, and whether it marks the page."""
    rng = random.Random(0)
    for number, line in enumerate(SENTENCES_FILE.read_text(encoding="utf-8").splitlines()):
        if line.startswith("="):
            side, places, formats, age = (part.split() for part in line[1:].split("|"))
        elif line and not line.startswith("#"):
            for _ in range(SETTINGS):
                above, below = _PLACES[rng.choice(places)]
                created = datetime(datetime.now(UTC).year - int(rng.choice(age)), 1, 1, tzinfo=UTC)
                text = _PLAIN * above + line.replace(" ¶ ", "\n") + "\n\n" + _PLAIN * below
                page = Page(text, rng.choice(formats), created)
                yield from ((number, features(page, cue), side == ["marks"]) for cue in find_cues(page))


def refit() -> tuple[LabelSvm, float]:
    """The model, and its accuracy on sentences held out ten ways."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GroupKFold, cross_val_predict
    from sklearn.svm import SVC

    sentences, held, sides = zip(*examples(), strict=True)
    names = sorted(set().union(*held))
    points, marks = np.array([[name in one for name in names] for one in held]), np.array(sides)
    machine, folds = SVC(C=PENALTY, gamma=GAMMA), GroupKFold(10, shuffle=True, random_state=0)
    margins = cross_val_predict(machine, points, marks, groups=sentences, cv=folds, method="decision_function")
    sigmoid = LogisticRegression().fit(margins[:, None], marks)
    machine.fit(points, marks)
    svm = LabelSvm(
        names=names,
        supports=[np.packbits(point).tobytes().hex() for point in points[machine.support_]],
        coefficients=machine.dual_coef_[0].round(4).tolist(),
        intercept=round(float(machine.intercept_[0]), 4),
        gamma=GAMMA,
        slope=round(float(sigmoid.coef_[0, 0]), 4),
        offset=round(float(sigmoid.intercept_[0]), 4),
    )
    return svm, float(np.mean((margins > 0) == marks))


if __name__ == "__main__":
    model, accuracy = refit()
    WEIGHTS_FILE.write_text(json.dumps(asdict(model), separators=(",", ":")) + "\n", encoding="utf-8")
    print(f"{len(model.supports)} support vectors; {accuracy:.1%} of held-out cues are classified correctly.")
