"""The readable side of a context graph. Scoring never uses it, and it is the only part that holds spellings."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from scoring.context.corpus import TrainingCorpus
from scoring.context.graph.graph import ContextGraph
from scoring.numeric.groups import best_of_each

LISTED_TERMS = 200
LISTED_CONTEXT = 8


@dataclass(frozen=True)
class KeyTerm:
    term: str
    score: float
    edited: bool
    context: tuple[tuple[str, float], ...]


def to_json(terms: Sequence[KeyTerm]) -> str:
    return json.dumps([(term.term, term.score, term.edited, term.context) for term in terms])


def from_json(text: str) -> list[KeyTerm]:
    return [
        KeyTerm(term, score, edited, tuple(map(tuple, context))) for term, score, edited, context in json.loads(text)
    ]


def legend(graph: ContextGraph, corpus: TrainingCorpus, edited: Mapping[int, str]) -> list[KeyTerm]:
    """The edited key terms, which `edited` spells, then those that can do most: a high score in many contexts."""
    influence = graph.scores * np.bincount(graph.edges // len(graph.words), minlength=len(graph.terms))
    nodes = best_of_each(graph.terms, influence)  # each term in its best cluster
    by_hand = np.isin(graph.terms[nodes], np.array(list(edited), np.uint64))
    nodes = nodes[np.lexsort((-influence[nodes], ~by_hand))[: LISTED_TERMS + by_hand.sum()]]
    contexts = [graph.strongest_context(node, LISTED_CONTEXT) for node in nodes.tolist()]
    hashes = np.unique(np.concatenate([graph.terms[nodes], *(words for words, _ in contexts)]))
    names = dict(zip(hashes.tolist(), corpus.spell(hashes), strict=True)) | dict(edited)
    listed = []
    for node, (words, strengths) in zip(nodes, contexts, strict=True):
        term = int(graph.terms[node])
        context = tuple((names[int(word)], int(percent) / 100) for word, percent in zip(words, strengths, strict=True))
        listed.append(KeyTerm(names[term], round(float(graph.scores[node]), 2), term in edited, context))
    return listed
