"""Every kind of match: the retriever that nominates its candidates, and the verifier that proves them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar, get_type_hints

from scoring.matching.copies import verify_copies
from scoring.matching.facts import verify_facts
from scoring.matching.file_names import verify_file_names
from scoring.matching.records import outside_records, verify_records
from scoring.matching.rewording.verification import verify_rewordings
from scoring.matching.sealed import verify_sealed_copies
from scoring.matching.translation.verification import verify_translations
from scoring.matching.verifier import Verifier
from scoring.multilingual.model import MultilingualModel
from scoring.retrieval.concepts import ConceptRetriever
from scoring.retrieval.figures import FigureRetriever
from scoring.retrieval.file_names import FileNameRetriever
from scoring.retrieval.fingerprints import FingerprintRetriever
from scoring.retrieval.records import RecordRetriever
from scoring.retrieval.retriever import Candidates, Retriever
from scoring.retrieval.words import WordRetriever

Found = TypeVar("Found", bound=Candidates)


@dataclass(frozen=True)
class MatchMethod(Generic[Found]):
    retriever: type[Retriever[Found]]
    verifier: Verifier[Found]


# The surest first: a passage goes to the first match that explains it, and is then no evidence against other documents.
METHODS: tuple[MatchMethod[Any], ...] = (
    MatchMethod(FingerprintRetriever, verify_sealed_copies),
    MatchMethod(WordRetriever, verify_copies),
    MatchMethod(RecordRetriever, verify_records),
    MatchMethod(ConceptRetriever, verify_translations),
    MatchMethod(WordRetriever, outside_records(verify_rewordings)),
    MatchMethod(FigureRetriever, verify_facts),
    MatchMethod(FileNameRetriever, verify_file_names),
)
RETRIEVERS = tuple(dict.fromkeys(method.retriever for method in METHODS))

# One profile's index for each retriever. Packing goes by types, so at run time they are spelt out.
if TYPE_CHECKING:
    Indexes = tuple[Any, ...]
else:
    _INDEX_TYPES = [get_type_hints(retriever.build_index)["return"] for retriever in RETRIEVERS]
    Indexes = tuple[*_INDEX_TYPES]


def open_retriever(
    kind: type[Retriever[Any]], indexes: Sequence[Any], multilingual: MultilingualModel | None
) -> Retriever[Any]:
    return ConceptRetriever(indexes, multilingual) if kind is ConceptRetriever else kind(indexes)
