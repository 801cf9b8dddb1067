"""What every retriever offers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from scoring.inputs import Page
from scoring.numeric.arrays import Ints
from scoring.retrieval.batch import PageBatch
from scoring.retrieval.documents import ProfileTexts


@dataclass(frozen=True)
class Candidates:
    """Where a page may draw on one profile's texts, as parallel arrays. A retriever may add more columns."""

    documents: Ints  # numbers in the profile's `DocumentStore`
    places: Ints  # words of the page


Found_co = TypeVar("Found_co", bound=Candidates, covariant=True)


class Retriever(Protocol[Found_co]):
    """Searches the indexes of all profiles at once, so that an innocent page costs the same however many there are."""

    @staticmethod
    def build_index(texts: ProfileTexts) -> Any:
        """One profile's index. It is stored with the fit, by the type that this is annotated to return."""

    def __init__(self, indexes: Sequence[Any]) -> None: ...

    def retrieve(self, page: Page, batch: PageBatch, *, exhaustive: bool) -> Mapping[int, Found_co]:
        """By the profile's place among the indexes. With `exhaustive`, however weak the candidates are.

        The page is one of the batch, whose others may be looked up with it. They never change its candidates.
        """
