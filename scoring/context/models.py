"""Fits and runs the detectors that learn what sets a profile's documents apart: CoBAn, CBDLP, AGW and two classifiers.

They rank and explain, and raise a suspicion only together: the section classifier's p-value is kept only for a page on
which a context graph finds key terms in their context. Sealed files hold these models under a checksum of their fields'
names, so those are a stored format.
"""

from dataclasses import dataclass, replace

import numpy as np

from scoring.context import cbdlp, coban
from scoring.context.agw import AgwModel
from scoring.context.classifiers.ngrams import TOO_FEW, NgramFeatures
from scoring.context.classifiers.prefilter_rule import NEVER_MET
from scoring.context.classifiers.section_svm import SectionSvm
from scoring.context.classifiers.sliding import SlidingClassifier
from scoring.context.corpus import LONGEST_TERM, TrainingCorpus
from scoring.context.explanations import has_letters
from scoring.context.graph.legend import KeyTerm, from_json, legend, to_json
from scoring.context.graph.model import ContextGraphModel
from scoring.context.graph.training import struck_out
from scoring.context.passages import CandidatePassages
from scoring.inputs import Page, Profile
from scoring.results import DetectorResult
from scoring.retrieval.prefilter import PrefilterRule
from scoring.text.phrases import phrase_hash
from scoring.text.tokens import tokenize

NAMES = ("coban", "cbdlp", "agw", "linear", "likeness")
NO_LEGEND = to_json([])


@dataclass(frozen=True)
class ContextModels:
    coban: ContextGraphModel
    cbdlp: ContextGraphModel
    agw: AgwModel
    linear: SlidingClassifier | None = None
    likeness: SectionSvm | None = None


@dataclass(frozen=True)
class ContextDetectors:
    """A profile's fitted models, and the readable list of CoBAn's key terms."""

    models: ContextModels | None  # None without documents
    legend: str  # kept as JSON until it is viewed: as objects it would be most of the cost of loading a profile

    @classmethod
    def fit(cls, profile: Profile) -> "ContextDetectors":
        corpus = TrainingCorpus.of(
            profile.documents, (profile.public or profile.background) if profile.documents else ()
        )
        if not corpus.confidential.any():
            return cls(None, NO_LEGEND)
        spelt = {term: words for words in profile.graph_edits if (term := term_hash(words)) is not None}
        edits = {term: profile.graph_edits[words] for term, words in spelt.items()}
        models = ContextModels(coban.fit(corpus, edits), cbdlp.fit(corpus, edits), AgwModel.fit(corpus))
        if features := NgramFeatures.of(corpus, struck_out(edits)):
            likeness = SectionSvm.fit(corpus, features, has_public=bool(profile.public))
            models = replace(models, linear=SlidingClassifier.fit(corpus, features), likeness=likeness)
        struck = [KeyTerm(spelt[term], 0.0, True, ()) for term in struck_out(edits).tolist()]
        return cls(models, to_json(legend(models.coban.graph, corpus, spelt) + struck))

    @property
    def prefilter_rule(self) -> PrefilterRule:
        """It is never met unless the section classifier can raise a suspicion."""
        return self.models.likeness.watch if self.models and self.models.likeness else NEVER_MET

    def score(self, page: Page, *, ranking_only: bool = False) -> dict[str, DetectorResult]:
        """`ranking_only` runs just the two that the fusion takes, CoBAn and the sliding classifier."""
        if not (models := self.models):
            return dict.fromkeys(NAMES, DetectorResult(None, ("The profile has no documents to learn from.",)))
        if not len(page.content):
            return dict.fromkeys(NAMES, DetectorResult(None, ("The page has no words to score.",)))
        passages = CandidatePassages.of(page, models.coban.graph.promise(page.content.stems))
        by_graph = models.coban.score(passages)
        sliding = models.linear.score(page) if models.linear else DetectorResult(None, (TOO_FEW,))
        if ranking_only:
            return {"coban": by_graph, "linear": sliding}
        results = {
            "coban": by_graph,
            "cbdlp": models.cbdlp.score(passages),
            "agw": models.agw.score(passages),
            "linear": sliding,
            "likeness": models.likeness.score(page) if models.likeness else DetectorResult(None, (TOO_FEW,)),
        }
        if not (results["coban"].score or results["cbdlp"].score):
            results["likeness"] = replace(results["likeness"], p_value=None)
        return results

    def view(self, limit: int = 40) -> list[KeyTerm]:
        """CoBAn's most influential key terms and all that were edited, by falling score."""
        terms = from_json(self.legend)
        learnt = [key for key in terms if not key.edited and has_letters(key.term)]
        listed = learnt[:limit] + [key for key in terms if key.edited]
        return sorted(listed, key=lambda term: -term.score)

    def key_score(self, term: int) -> float | None:
        """A key term's highest score in CoBAn's graph or, failing that, in CBDLP's."""
        graphs = (self.models.coban.graph, self.models.cbdlp.graph) if self.models else ()
        scores = (graph.scores[graph.terms == np.uint64(term)] for graph in graphs)
        return next((float(found.max()) for found in scores if len(found)), None)

    def heeds(self, term: int) -> bool:
        """Whether a term counts in a graph, as a key term or as context, or in the classifiers."""
        if not (models := self.models):
            return False
        known = [hashes for graph in (models.coban.graph, models.cbdlp.graph) for hashes in (graph.terms, graph.words)]
        return any(np.uint64(term) in hashes for hashes in known + ([models.linear.features] if models.linear else []))

    def masked(self) -> "ContextDetectors":
        """Without a spelling anywhere. It scores and explains exactly the same."""
        return replace(self, legend=NO_LEGEND)


def term_hash(words: str) -> int | None:
    """The same for every inflection. None if the words cannot be a term of a graph."""
    stems = tokenize(words).content().stems
    return phrase_hash(stems) if 0 < len(stems) <= LONGEST_TERM else None
