"""Sealing, on the owner's own computer: it opens no database and keeps nothing but the file that it writes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from crawler.files import walk
from monitor.errors import SeepageError
from monitor.profiles.termlists import TypedTerm
from monitor.progress import Progress
from monitor.workers.pool import Pool
from monitor.workers.reading import Content, read_content
from monitor.workers.worker import Failure
from scoring.profile import Document, Profile, Term
from scoring.proposed_terms import propose_terms


@dataclass(frozen=True)
class Texts:
    documents: list[Document]  # numbered from 1
    skipped: list[tuple[str, str]]  # on purpose; this and the next give a path and a reason
    unreadable: list[tuple[str, str]]


def read_texts(paths: Sequence[Path], progress: Progress) -> Texts:
    listing, texts = walk(paths, honour_gitignore=True), Texts([], [], [])
    for skipped in listing.skipped:
        (texts.skipped if skipped.deliberate else texts.unreadable).append((str(skipped.path), skipped.reason))
    names = {str(file.path): file.name for file in listing.files}
    with Pool(read_content) as pool:
        for done, (content, reading) in enumerate(pool.map(map(Content, names)), 1):
            progress("Reading", done, len(names))
            if isinstance(reading, Failure):
                texts.unreadable.append((content.name, reading.reason))
            elif not reading.text.strip():
                texts.skipped.append((content.name, "holds no text"))
            else:
                texts.documents.append(Document(len(texts.documents) + 1, names[content.name], reading.text))
                texts.skipped.extend((content.name, part) for part in reading.skipped)
    return texts


def with_terms(profile: Profile, typed: Sequence[TypedTerm]) -> Profile:
    """The typed terms and, as for any profile, proposed ones unless several were typed."""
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
