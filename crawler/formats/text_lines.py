"""A quick test of whether a picture holds lines of text, which spares photographs and logos the cost of OCR."""

import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]

LONGEST_SIDE = 2_000  # pixels: shrink a larger picture first

_STRIP = 96  # pixels wide: a few words, over which even a skewed line stays level
_CONTRAST = 32
_LINE_HEIGHTS = (4, 70)
_BUSY_ROW = 8  # edge pixels in one row of a strip
_LEAST_PIECES = 4  # of lines, each as wide as a strip
_PARAGRAPH_LINES, _PARAGRAPH_STRIPS = 3, 3


def has_text_lines(grey: Grey) -> bool:
    """Whether it has bands that are full of edges, with quiet rows between them. Text may run either way."""
    return any(_line_pieces(turned).sum() >= _LEAST_PIECES for turned in (grey, grey.T))


def has_paragraph(grey: Grey) -> bool:
    """Whether it has several level lines below each other, which a logo with its slogan has not."""
    return int(np.count_nonzero(_line_pieces(grey) >= _PARAGRAPH_LINES)) >= _PARAGRAPH_STRIPS


def _line_pieces(grey: Grey) -> NDArray[np.intp]:
    """How many each strip has."""
    pixels = grey.astype(np.int16)
    edges = np.abs(pixels[:, 2:] - pixels[:, :-2]) > _CONTRAST
    strips = edges.shape[1] // _STRIP
    counts = edges[:, : strips * _STRIP].reshape(len(edges), strips, _STRIP).sum(axis=2).T
    profile = np.pad(counts, ((0, 0), (1, 1))).ravel()  # strip after strip, from top to bottom
    bounds = np.flatnonzero(np.diff(profile >= _BUSY_ROW)) + 1
    tops, bottoms = bounds[::2], bounds[1::2]
    totals = np.concatenate([[0], profile.cumsum()])
    heights = bottoms - tops
    is_dense = totals[bottoms] - totals[tops] >= 2 * _BUSY_ROW * heights
    is_line = is_dense & (heights >= _LINE_HEIGHTS[0]) & (heights <= _LINE_HEIGHTS[1])
    return np.bincount(tops[is_line] // (len(edges) + 2))
