"""Evidence to and from the JSON that it is stored as."""

from typing import Any

from pydantic import TypeAdapter

from monitor.findings.excerpts import Excerpt
from scoring.evidence import Assessment

_ASSESSMENT = TypeAdapter(Assessment)
_EXCERPTS = TypeAdapter(list[Excerpt])


def dump_assessment(assessment: Assessment) -> Any:
    return _ASSESSMENT.dump_python(assessment, exclude={"term_counts"}, warnings=False)


def load_assessment(stored: Any) -> Assessment:
    return _ASSESSMENT.validate_python(stored)


def dump_excerpts(excerpts: list[Excerpt]) -> Any:
    return _EXCERPTS.dump_python(excerpts)


def load_excerpts(stored: Any) -> list[Excerpt]:
    return _EXCERPTS.validate_python(stored)
