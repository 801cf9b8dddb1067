"""constraints.txt fixes the version of everything that Seepage asks for."""

import tomllib
from itertools import chain
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]


def test_every_dependency_is_pinned_to_a_version_that_it_allows():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = (line.split("==") for line in (ROOT / "constraints.txt").read_text().splitlines())
    versions = {canonicalize_name(name): version for name, version in pins}
    for wanted in map(Requirement, chain(project["dependencies"], *project["optional-dependencies"].values())):
        assert versions[canonicalize_name(wanted.name)] in wanted.specifier, wanted
