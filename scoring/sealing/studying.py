"""What the study of a page does differently for a sealed profile."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace

from scoring.detectors.graphs import NAMES, Graphs
from scoring.detectors.vectors import TermSpace
from scoring.evidence import Opinion
from scoring.page import Page
from scoring.phrases import Occurrences


def spelt_by_page(terms: TermSpace, found: Occurrences, page: Page) -> TermSpace:
    """The terms have no names, but those that are on the page can be read there."""
    names = list(terms.names)
    for kind, (start, end) in zip(found.kinds.tolist(), found.spans(page.tokens), strict=True):
        names[kind] = names[kind] or " ".join(page.text[start:end].split())
    return replace(terms, names=names)


@dataclass(frozen=True)
class ImportedGraphs:
    """A file may hold graphs whose arrays do not fit together. That must not cost other profiles the page."""

    graphs: Graphs

    def study(self, page: Page) -> Mapping[str, Opinion]:
        try:
            opinions = self.graphs.study(page)
            json.dumps([vars(opinion) for opinion in opinions.values()], allow_nan=False)  # as they will be stored
        except Exception:  # noqa: BLE001 - the graphs fail in any way that their maker likes
            return dict.fromkeys(NAMES, Opinion(None, ("The sealed graphs are unsound. Seal the profile again.",)))
        return opinions
