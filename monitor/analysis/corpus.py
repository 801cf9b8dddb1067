"""Reads files and folders into documents in memory, for sealing and evaluating."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from crawler.files import walk
from monitor.processes.child import Failure
from monitor.processes.pool import ProcessPool
from monitor.processes.reading import RawContent, read_document
from monitor.progress import Progress
from scoring.inputs import Document


@dataclass(frozen=True)
class Corpus:
    documents: list[Document]  # numbered from 1
    skipped: list[tuple[str, str]]  # on purpose; this and the next give a path and a reason
    unreadable: list[tuple[str, str]]


def read_corpus(paths: Sequence[Path], progress: Progress) -> Corpus:
    listing, corpus = walk(paths, honour_gitignore=True), Corpus([], [], [])
    for skipped in listing.skipped:
        (corpus.skipped if skipped.deliberate else corpus.unreadable).append((str(skipped.path), skipped.reason))
    names = {str(file.path): file.name for file in listing.files}
    with ProcessPool(read_document) as pool:
        for done, (content, reading) in enumerate(pool.map(map(RawContent, names)), 1):
            progress("Reading", done, len(names))
            if isinstance(reading, Failure):
                corpus.unreadable.append((content.name, reading.reason))
            elif not reading.text.strip():
                corpus.skipped.append((content.name, "holds no text"))
            else:
                corpus.documents.append(Document(len(corpus.documents) + 1, names[content.name], reading.text))
                corpus.skipped.extend((content.name, part) for part in reading.skipped)
    return corpus
