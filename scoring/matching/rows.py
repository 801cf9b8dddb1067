"""Rows are no longer verified among the word retriever's candidates: see `scoring.matching.records`."""

from scoring.matching.passages import PassageMatch
from scoring.matching.verifier import MatchContext
from scoring.retrieval.words import WordCandidates


def verify_rows(context: MatchContext, hits: WordCandidates) -> list[PassageMatch]:
    """None. It is here until `benchmarks.refit` stops calling it."""
    return []
