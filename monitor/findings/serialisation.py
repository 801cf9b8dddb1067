"""Converts assessments and excerpts to and from the JSON that is stored."""

from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from monitor.findings.excerpts import Excerpt
from scoring.results import Assessment

_DETECTORS_KEY = "opinions"
_NOT_STORED: Any = {"term_counts": True, "matches": {"__all__": {"records": {"rows"}}}}
_ASSESSMENT = TypeAdapter(Assessment)
_EXCERPTS = TypeAdapter(list[Excerpt])


def dump_assessment(assessment: Assessment) -> Any:
    stored = _ASSESSMENT.dump_python(assessment, exclude=_NOT_STORED, warnings=False)
    return {_DETECTORS_KEY: stored.pop("detectors"), **stored}


def load_assessment(stored: Any) -> Assessment:
    return _ASSESSMENT.validate_python(stored | {"detectors": stored[_DETECTORS_KEY]})


def dump_excerpts(excerpts: list[Excerpt]) -> Any:
    return _EXCERPTS.dump_python(excerpts)


def load_excerpts(stored: Any) -> list[Excerpt]:
    """Returns stored excerpts. Those of 1.0.0 are numbered by their places."""
    excerpts = enumerate(_EXCERPTS.validate_python(stored), 1)
    return [excerpt if excerpt.number else replace(excerpt, number=place) for place, excerpt in excerpts]
