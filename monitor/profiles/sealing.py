"""Prepares a profile for sealing on its owner's computer, where there is no database."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from monitor.errors import SeepageError
from monitor.profiles.term_input import TermInput
from scoring.inputs import Document, Profile, Term
from scoring.retrieval.fingerprints import PAIR
from scoring.terms.extraction import propose_terms


@dataclass(frozen=True)
class SealableDocuments:
    kept: list[Document]  # numbered from 1
    repeats: list[tuple[Document, Document]]  # each with the kept one that has the same words
    too_short: list[Document]  # for their fingerprints to find them


def select_sealable(documents: Sequence[Document]) -> SealableDocuments:
    """Sets aside short and duplicate documents. A duplicate makes words look shared, which the graphs then keep."""
    selected, by_words = SealableDocuments([], [], []), dict[bytes, Document]()
    for document in documents:
        if len(document.tokens) < PAIR:
            selected.too_short.append(document)
        elif (first := by_words.setdefault(document.tokens.stems.tobytes(), document)) is not document:
            selected.repeats.append((document, first))
        else:
            selected.kept.append(replace(document, id=len(selected.kept) + 1))
    return selected


def with_terms(profile: Profile, typed: Sequence[TermInput]) -> Profile:
    """Returns the profile with the typed terms and, unless several were typed, proposed ones too."""
    terms: dict[str, Term] = {}
    for new in typed:
        given = {field: value for field, value in vars(new).items() if value is not None}
        terms[new.words.casefold()] = replace(terms.get(new.words.casefold(), Term(new.words)), **given)
    if not (terms or profile.documents or profile.tripwires):
        raise SeepageError("There is nothing to seal. Give readable --documents, a --term or a --tripwire.")
    proposed = propose_terms(profile.documents, profile.public) if len(terms) < 2 else []
    return replace(profile, terms=[*terms.values(), *proposed])


def without_file_names(profile: Profile) -> Profile:
    return replace(profile, documents=[replace(one, name=f"document {one.id}") for one in profile.documents])


def what_goes_unwatched(*, file_names: bool) -> list[str]:
    """Returns sentences that say what a sealed profile cannot find. Hashes of figures and records could be guessed."""
    return [
        "A sealed profile finds copies of wording. It holds no figures, records or embeddings, so it does not find:",
        "- figures and retellings: a report of the facts in other words",
        "- translations",
        "- records: a table is found only where its rows are copied in order",
        *([] if file_names else ["- file names, as in an extortion site's listing, unless you seal with --file-names"]),
        "Nor can it tell a copy from a sibling made from the same template. Give your templates as --public text.",
    ]
