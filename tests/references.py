"""Writes the manual's references of commands and settings from the code: `python -m tests.references`."""

import re
from pathlib import Path

import typer.main

from monitor.cli.app import app
from monitor.settings import Settings

DOCS = Path(__file__).parents[1] / "docs"
MARK = "<!-- The rest is written by `python -m tests.references`. -->\n"
WIDTH = 116


def contexts(command=None, name="seepage", parent=None):
    """The context of every command, each group before its members."""
    command = command or typer.main.get_command(app)
    context = command.context_class(command, info_name=name, parent=parent, terminal_width=WIDTH)
    yield context
    for member in command.list_commands(context) if hasattr(command, "commands") else ():
        yield from contexts(command.commands[member], member, context)


def commands():
    sections = []
    for context in contexts():
        if context.parent and hasattr(context.command, "commands"):
            sections.append(f"## {context.command_path}\n\n{context.command.help}\n")
        else:
            level = "###" if context.parent and context.parent.parent else "##"
            text = re.sub(r"(\n\nOptions:)?\n +--help .*", "", context.get_help())
            sections.append(f"{level} {context.command_path}\n\n```text\n{text}\n```\n")
    return "\n".join(sections)


def settings():
    rows = [
        f"| `SEEPAGE_{name.upper()}` | {_default(name, field.default)} | {field.description} |\n"
        for name, field in Settings.model_fields.items()
    ]
    return "".join(["| Setting | Default | Meaning |\n|---|---|---|\n", *rows])


def _default(name, value):
    if name == "home":
        return "your data folder"
    if value is None or value == ():
        return ""
    text = ",".join(value) if isinstance(value, tuple) else str(value)
    return f"`{text.lower() if isinstance(value, bool) else text}`"


REFERENCES = {"commands.md": commands, "settings.md": settings}


def current(name):
    introduction, _ = (DOCS / name).read_text(encoding="utf-8").split(MARK)
    return f"{introduction}{MARK}\n{REFERENCES[name]()}"


if __name__ == "__main__":
    for name in REFERENCES:
        (DOCS / name).write_text(current(name), encoding="utf-8")
