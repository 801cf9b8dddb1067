"""Reads folders into documents, for work that stores nothing: sealing and evaluating."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from crawler.files import walk
from monitor.progress import Progress
from monitor.workers.pool import Pool
from monitor.workers.reading import Content, read_content
from monitor.workers.worker import Failure
from scoring.profile import Document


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
