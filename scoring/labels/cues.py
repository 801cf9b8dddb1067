"""The phrases that documents are marked with: the paper's Table 2, less its company's name, and more of their kind."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from scoring.inputs import Page
from scoring.numeric.arrays import group_starts
from scoring.text.phrases import PhraseIndex, stems_of
from scoring.text.spelling import fold

MAX_CUES = 40  # half from each end of a page, where labels stand

_FORBIDDEN = {
    "distribute": "distributed",
    "share": "shared",
    "forward": "forwarded",
    "disseminate": "disseminated",
    "reproduce": "reproduced",
    "disclose": "disclosed",
    "circulate": "circulated",
    "copy": "copied",
}
CUES = (
    *("classified", "restricted", "secret", "confidential", "proprietary", "embargoed", "noforn"),
    *("top secret", "highly confidential", "strictly confidential", "company confidential", "strictly private"),
    *("private and confidential", "privileged and confidential", "proprietary and confidential"),
    *("confidential and proprietary", "commercial in confidence", "commercially sensitive", "official sensitive"),
    *("internal use only", "internal only", "official use only", "eyes only", "attorney client privileged"),
    *(f"do not {verb}" for verb in _FORBIDDEN),
    *(f"not {to}be {done}" for done in _FORBIDDEN.values() for to in ("", "to ")),
    *(
        f"not for {reach}{use}"
        for reach in ("", "external ", "public ", "onward ", "further ")
        for use in ("distribution", "release", "circulation", "disclosure")
    ),
    *("vertraulich", "streng vertraulich", "confidentiel", "confidencial", "riservato", "vertrouwelijk"),
)


@dataclass(frozen=True)
class CuePhrase:
    phrase: str
    position: int  # in words
    start: int  # in characters
    end: int


def find_cues(page: Page) -> list[CuePhrase]:
    """In order. Of phrases that overlap, the one that starts first and reaches furthest."""
    tokens = page.tokens
    found = _phrases().find(tokens.stems)
    found = found[np.lexsort((-found.lengths, found.positions))]
    reach = np.maximum.accumulate(found.positions + found.lengths)
    found = found[group_starts(reach)]
    if len(found) > 2 * MAX_CUES:  # with some to spare for the test below
        found = found[np.r_[:MAX_CUES, -MAX_CUES:0]]
    cues = [
        CuePhrase(CUES[kind], position, start, end)
        for kind, position, (start, end) in zip(
            found.kinds.tolist(), found.positions.tolist(), found.spans(tokens), strict=True
        )
        # "Confidentiality" and "restrictions" have the stems of cues.
        if fold(page.text[start:end]).endswith(CUES[kind].split()[-1])
    ]
    return cues if len(cues) <= MAX_CUES else cues[: MAX_CUES // 2] + cues[-MAX_CUES // 2 :]


@cache
def _phrases() -> PhraseIndex:
    return PhraseIndex.of(enumerate(stems_of(CUES)))
