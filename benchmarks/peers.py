"""What one would assemble from popular libraries instead of Seepage."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from bs4 import BeautifulSoup
from datasketch import MinHash
from selectolax.lexbor import LexborHTMLParser
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.leakset.overlap import words
from monitor.models.loading import ABSENT, load_encoder
from monitor.settings import load_settings
from scoring.numeric.arrays import Floats

Judge = Callable[[str], tuple[float, int]]  # a page's score, and the place of the document that is closest
Peer = Callable[[Sequence[str], Sequence[str]], Judge]  # given the confidential and the public texts


def soup_text(markup: bytes) -> str:
    return BeautifulSoup(markup, "lxml").get_text(" ")


def selectolax_text(markup: bytes) -> str:
    tree = LexborHTMLParser(markup)
    tree.strip_tags(["script", "style"])
    return tree.text(separator=" ")


def fingerprint(secret: Sequence[str], public: Sequence[str]) -> Judge:
    """The 40-character sliding window that the CoBAn paper compares itself with."""

    def windows(text: str) -> set[int]:
        plain = " ".join(words(text))
        return {hash(plain[start : start + 40]) for start in range(len(plain) - 39)}

    def judge(text: str) -> tuple[float, int]:
        shared = Counter(owners[window] for window in windows(text) & owners.keys())
        return max(((count, owner) for owner, count in shared.items()), default=(0, 0))

    known = {window for text in public for window in windows(text)}
    owners = {window: place for place, text in enumerate(secret) for window in windows(text) - known}
    return judge


def tfidf(secret: Sequence[str], public: Sequence[str]) -> Judge:
    """The cosine over words and pairs, by scikit-learn."""
    vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True, ngram_range=(1, 2)).fit([*secret, *public])
    matrix = vectorizer.transform(secret).T.tocsr()
    return lambda text: _best((vectorizer.transform([text]) @ matrix).toarray()[0])


def minhash(secret: Sequence[str], public: Sequence[str]) -> Judge:
    """The resemblance of three-word shingles, by datasketch."""

    def sketch(text: str) -> np.ndarray:
        found, hashes = words(text), MinHash(num_perm=128)
        hashes.update_batch([" ".join(found[at : at + 3]).encode() for at in range(max(1, len(found) - 2))])
        return np.asarray(hashes.hashvalues)

    matrix = np.array([sketch(text) for text in secret])
    return lambda text: _best((matrix == sketch(text)).mean(axis=1))


def embeddings(secret: Sequence[str], public: Sequence[str]) -> Judge:
    """Seepage's own embedding model, over every window of 50 words. The nearest pair of windows decides."""
    encoder = load_encoder(load_settings()) or sys.exit(ABSENT)

    def embed(text: str) -> Floats:
        found = text.split()
        windows = (" ".join(found[at : at + 50]) for at in range(0, max(1, len(found) - 25), 25))
        vectors = np.array([encoder.encode(window).sum(axis=0) for window in windows])
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

    parts = [embed(text) for text in secret]
    matrix, starts = np.vstack(parts), np.cumsum([0, *map(len, parts[:-1])])
    return lambda text: _best(np.maximum.reduceat((embed(text) @ matrix.T).max(axis=0), starts))


def _best(scores: Floats) -> tuple[float, int]:
    return float(scores.max()), int(scores.argmax())


PEERS: dict[str, Peer] = {peer.__name__: peer for peer in (fingerprint, tfidf, minhash, embeddings)}
