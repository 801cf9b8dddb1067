"""Writes the manual's references of commands, settings and endpoints from the code: `python -m tests.references`."""

import re
import textwrap
from collections import Counter
from pathlib import Path

import typer.main

from monitor.api.app import create_api
from monitor.cli.app import SECTIONS, app
from monitor.settings import Settings

DOCS = Path(__file__).parents[1] / "docs"
MARK = "<!-- The rest is written by `python -m tests.references`. -->\n"
WIDTH = 116
METAVARS = {"str": "TEXT", "int": "N", "float": "NUMBER", "path": "PATH"}
PAGING = ("cursor", "limit")  # every list takes them


def leaves(command, path):
    """The context of every command that does something, under its full name."""
    if not hasattr(command, "commands"):
        yield command.context_class(command, info_name=path)
    for name, member in getattr(command, "commands", {}).items():
        yield from leaves(member, f"{path} {name}")


def commands():
    root = typer.main.get_command(app)
    sections = {
        title: [context for name in names for context in leaves(root.commands[name], name)]
        for title, names in SECTIONS.items()
    }
    uses = Counter(entry for contexts in sections.values() for context in contexts for entry in _entries(context))
    shared = [entry for entry, count in uses.items() if count > 1 and entry[0].startswith("-")]
    blocks = {"Shared options": _columns(shared, 0)}
    for title, contexts in sections.items():
        blocks[title] = [line for context in contexts for line in _described(context, uses, shared)]
    return "\n".join(f"## {title}\n\n{_block(lines)}" for title, lines in blocks.items())


def _described(context, uses, shared):
    """A command's synopsis and help, then the parameters that no other command has."""
    entries = _entries(context)
    arguments = [re.sub("[{}]", "", piece).upper() for piece in context.command.collect_usage_pieces(context)[1:]]
    options = [f"[{re.search('--[a-z-]+', entry[0])[0]}]" for entry in entries if entry in shared]
    return [
        _wrapped(context.info_name + " ", " ".join(arguments + options)) or context.info_name,
        _wrapped("    ", context.command.help),
        *_columns([entry for entry in entries if uses[entry] == 1], 6),
    ]


def _entries(context):
    """The name and help of each parameter that has any, without the notes of Python's types and of ranges."""
    entries = []
    for parameter in filter(lambda one: one.help, context.command.params):
        name, text = parameter.get_help_record(context)
        if name.startswith("-"):
            name = re.sub(r"<(\w+)>", lambda kind: METAVARS[kind[1]], re.sub(r"list\[(.*)]", r"\1", name))
            note = re.match(r" +\[(required|default: [^];]+)", text.removeprefix(parameter.help))
            entries.append((name, parameter.help + (f" [{note[1]}]" if note else "")))
        else:
            entries.append((name.split()[0].upper(), parameter.help))
    return entries


def _columns(entries, indent):
    width = max((len(name) for name, _ in entries if len(name) < 30), default=0)
    return [_wrapped(f"{' ' * indent}{name:{width}}  ", text) for name, text in entries]


def _wrapped(start, text):
    indents = {"initial_indent": start, "subsequent_indent": " " * len(start)}
    return textwrap.fill(" ".join(text.split()), WIDTH, break_on_hyphens=False, **indents).rstrip()


def _block(lines):
    return "\n".join(["```text", *lines, "```\n"])


def endpoints():
    description = create_api(None).openapi()
    lines = []
    for path, methods in description["paths"].items():
        for method, operation in methods.items():
            takes = [one["name"] for one in operation.get("parameters", ()) if one["in"] == "query"]
            if body := operation.get("requestBody"):
                model = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
                takes += description["components"]["schemas"][model]["properties"]
            fields = ", ".join(name for name in takes if name not in PAGING)
            summary = operation["description"] + (f" [{fields}]" if fields else "")
            lines += [f"{method.upper()} {path}", _wrapped("    ", summary)]
    return _block(lines)


def settings():
    return "".join(
        f"- `SEEPAGE_{name.upper()}`{_default(name, field.default)}: {field.description}\n"
        for name, field in Settings.model_fields.items()
    )


def _default(name, value):
    if name == "home" or value is None or value == ():
        return ""
    text = ",".join(value) if isinstance(value, tuple) else str(value)
    return f" (`{text.lower() if isinstance(value, bool) else text}`)"


REFERENCES = {"commands.md": commands, "settings.md": settings, "api.md": endpoints}


def current(name):
    introduction, _ = (DOCS / name).read_text(encoding="utf-8").split(MARK)
    return f"{introduction}{MARK}\n{REFERENCES[name]()}"


if __name__ == "__main__":
    for name in REFERENCES:
        (DOCS / name).write_text(current(name), encoding="utf-8")
