"""The detectors that learn what sets a profile's documents apart: CoBAn, CBDLP, AGW and two linear classifiers.

They rank and explain, and convict only together: `likeness` gives the chance that an innocent page would score as high,
as `details["tail"]`, and only for a page on which a context graph finds key terms in their context.
"""

from dataclasses import dataclass, replace

from scoring.detectors import cbdlp, coban
from scoring.detectors.agw import Agw
from scoring.detectors.context.building import struck_out
from scoring.detectors.context.legend import KeyTerm, from_json, legend, to_json
from scoring.detectors.context.model import ContextModel
from scoring.detectors.learning.corpus import LONGEST_TERM, Corpus
from scoring.detectors.learning.explaining import has_letters
from scoring.detectors.learning.ngrams import TOO_FEW, Ngrams
from scoring.detectors.learning.shortlist import Shortlist
from scoring.detectors.learning.watchlist import NEVER_MET
from scoring.detectors.likeness import Likeness
from scoring.detectors.linear import Linear
from scoring.evidence import Opinion
from scoring.page import Page
from scoring.phrases import phrase_hash
from scoring.profile import Profile
from scoring.screen import Watch
from scoring.text.tokens import tokenize

NAMES = ("coban", "cbdlp", "agw", "linear", "likeness")
NO_LEGEND = to_json([])


@dataclass(frozen=True)
class Models:
    coban: ContextModel
    cbdlp: ContextModel
    agw: Agw
    linear: Linear | None = None
    likeness: Likeness | None = None


@dataclass(frozen=True)
class Graphs:
    models: Models | None  # None without documents
    legend: str  # kept as JSON until it is viewed: as objects it would be most of the cost of loading a profile

    @classmethod
    def fit(cls, profile: Profile) -> "Graphs":
        corpus = Corpus.of(profile.documents, (profile.public or profile.background) if profile.documents else ())
        if not corpus.confidential.any():
            return cls(None, NO_LEGEND)
        spelt = {term: words for words in profile.graph_edits if (term := _hash(words)) is not None}
        edits = {term: profile.graph_edits[words] for term, words in spelt.items()}
        models = Models(coban.fit(corpus, edits), cbdlp.fit(corpus, edits), Agw.fit(corpus))
        if features := Ngrams.of(corpus, struck_out(edits)):
            likeness = Likeness.fit(corpus, features, has_public=bool(profile.public))
            models = replace(models, linear=Linear.fit(corpus, features), likeness=likeness)
        struck = [KeyTerm(spelt[term], 0.0, True, ()) for term in struck_out(edits).tolist()]
        return cls(models, to_json(legend(models.coban.graph, corpus, spelt) + struck))

    @property
    def watch(self) -> Watch:
        """For the screen. It is never met unless a page can be convicted."""
        return self.models.likeness.watch if self.models and self.models.likeness else NEVER_MET

    def study(self, page: Page) -> dict[str, Opinion]:
        if not (models := self.models):
            return dict.fromkeys(NAMES, Opinion(None, ("The profile has no documents to learn from.",)))
        if not len(page.content):
            return dict.fromkeys(NAMES, Opinion(None, ("The page has no words to study.",)))
        passages = Shortlist.of(page, models.coban.graph.promise(page.content.stems))
        opinions = {
            "coban": models.coban.study(passages),
            "cbdlp": models.cbdlp.study(passages),
            "agw": models.agw.study(passages),
            "linear": models.linear.study(page) if models.linear else Opinion(None, (TOO_FEW,)),
            "likeness": models.likeness.study(page) if models.likeness else Opinion(None, (TOO_FEW,)),
        }
        if not (opinions["coban"].score or opinions["cbdlp"].score):
            details = {key: value for key, value in opinions["likeness"].details.items() if key != "tail"}
            opinions["likeness"] = replace(opinions["likeness"], details=details)
        return opinions

    def view(self, limit: int = 40) -> list[KeyTerm]:
        """CoBAn's most influential key terms and all that were edited, by falling score."""
        terms = from_json(self.legend)
        learnt = [key for key in terms if not key.edited and has_letters(key.term)]
        listed = learnt[:limit] + [key for key in terms if key.edited]
        return sorted(listed, key=lambda term: -term.score)

    def masked(self) -> "Graphs":
        """Without a spelling anywhere. It scores and explains exactly the same."""
        return replace(self, legend=NO_LEGEND)


def _hash(words: str) -> int | None:
    stems = tokenize(words).content().stems
    return phrase_hash(stems) if 0 < len(stems) <= LONGEST_TERM else None
