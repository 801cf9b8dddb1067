"""Verifies file names: a telling one is a finding by itself, and ordinary ones are when a page lists several."""

import math
import re
from collections.abc import Iterator

import numpy as np

from scoring.decision import thresholds
from scoring.matching.passages import PassageMatch
from scoring.matching.verifier import MatchContext
from scoring.numeric.arrays import Ints
from scoring.numeric.groups import first_of_each
from scoring.results import MatchKind, Passage
from scoring.retrieval.file_names import FileNameCandidates

CONFIDENCE = 0.9
_EXTENSION = re.compile(r"\w\.[A-Za-z]\w{1,3}(?![\w.])")


def verify_file_names(context: MatchContext, hits: FileNameCandidates) -> Iterator[PassageMatch]:
    """A name within a passage that is matched already is part of that leak, and no finding of its own."""
    index, tokens = hits.index, context.page.tokens
    free = np.flatnonzero(~context.claimed[hits.places] & (index.public_since[hits.names] > context.when))
    once = np.sort(free[first_of_each(hits.names[free])])
    names = hits.names[once]
    if not index.telling[names].any() and not _are_enough(context, hits, names):
        return
    for name, start in zip(names.tolist(), hits.places[once].tolist(), strict=True):
        if (document := int(index.documents[name])) not in context.matched:
            end = start + int(index.lengths[name])
            passage = Passage(int(tokens.starts[start]), int(tokens.ends[end - 1]), 0, 0)
            yield PassageMatch(document, passage, slice(start, end), 0, CONFIDENCE, MatchKind.FILE_NAME)


def _are_enough(context: MatchContext, hits: FileNameCandidates, names: Ints) -> bool:
    """The more files are registered and the more the page lists, the more names they share by chance."""
    worths, firsts = hits.index.series_worths[names], first_of_each(hits.index.series[names])
    worths[firsts] = hits.index.worths[names[firsts]]
    if (worth := float(worths.sum())) < thresholds.FILE_NAMES:
        return False
    pairs = len(hits.index.hashes) * max(0, len(_EXTENSION.findall(context.page.text)) - len(names))
    return worth >= thresholds.FILE_NAMES + thresholds.FILE_NAMES_A_DECADE * math.log10(
        1 + pairs / thresholds.FILE_NAME_PAIRS
    )
