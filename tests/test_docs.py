"""The manual agrees with the code, and with itself."""

import re
import shlex
from importlib.util import find_spec
from itertools import takewhile

import pytest
import typer.main

from crawler.sources.registry import POLLED_SOURCES, QUERY_SOURCES
from monitor.cli.app import app
from monitor.settings import Settings
from scoring.detectors import DETECTOR_NAMES
from tests.references import DOCS, REFERENCES, current

README = DOCS.parent / "README.md"
PAGES = [README, DOCS.parent / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return BLOCK.sub("", text(page))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolve(line):
    """The context of the command that a line names, and the line's remaining arguments."""
    name, *arguments = takewhile(lambda word: word not in ("|", ">", "&&"), shlex.split(line, comments=True))
    command = typer.main.get_command(app)
    while arguments and hasattr(command, "commands") and not arguments[0].startswith("-"):
        name = arguments.pop(0)
        assert name in command.commands, f"no such command: {line}"
        command = command.commands[name]
    return command.context_class(command, info_name=name), arguments


@pytest.mark.parametrize("name", REFERENCES)
def test_the_references_are_current(name):
    assert text(DOCS / name) == current(name), "run `python -m tests.references`"


@each_page
def test_relative_links_resolve(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@each_page
def test_examples_are_whole_commands(page):
    scripts = "".join(block for language, block in BLOCK.findall(text(page)) if language != "text")
    for line in re.findall(r"^seepage .*", scripts.replace("\\\n", ""), re.M):
        context, arguments = resolve(line)
        context.command.parse_args(context, arguments)


@each_page
def test_commands_in_prose_have_the_options_named(page):
    for line in re.findall(r"`(seepage [^`]+)`", prose(page)):
        context, arguments = resolve(line)
        known = {name for option in context.command.get_params(context) for name in option.opts + option.secondary_opts}
        assert set(re.findall(r"--[\w-]+", " ".join(arguments))) <= known, line


@each_page
def test_the_settings_modules_and_files_named_exist(page):
    assert {name.lower() for name in re.findall(r"SEEPAGE_(?!TEST_)(\w+)", text(page))} <= set(Settings.model_fields)
    assert all(map(find_spec, re.findall(r"python -m ([a-z_.]+[a-z])\b(?!\.[A-Z])", text(page))))
    paths = re.findall(r"`((?:alembic|benchmarks|crawler|monitor|scoring|tests)/[\w./]*)`", text(page))
    assert [path for path in paths if not (DOCS.parent / path).exists()] == []


@pytest.mark.parametrize(
    ("page", "names"), [("methods.md", DETECTOR_NAMES), ("sources.md", QUERY_SOURCES), ("watches.md", POLLED_SOURCES)]
)
def test_every_detector_and_source_is_described(page, names):
    assert [name for name in names if f"`{name}`" not in text(DOCS / page)] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in DOCS.glob("*.md") if f"(docs/{page.name})" not in text(README)] == []
