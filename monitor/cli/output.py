"""Results go to stdout, as text, a table or lines of JSON; notes and progress go to stderr.

Whatever passes through here stays text: neither Rich's markup nor the terminal's control codes are obeyed.
"""

import json
import re
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from enum import IntEnum
from typing import Any, NoReturn
from zoneinfo import ZoneInfo

import typer

from monitor.progress import Progress, no_progress

# Control codes, the marks that reverse the direction of text, and the undecodable bytes of a file's name.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_REDRAW_SECONDS = 0.1
_LONG_TABLE = 300  # rows; Rich takes about a millisecond for each


class ExitStatus(IntEnum):
    NOTHING_FOUND = 0
    FOUND = 1
    ERROR = 2
    PARTIAL = 3


def finish(*, found: bool, partial: bool) -> NoReturn:
    raise typer.Exit(ExitStatus.FOUND if found else ExitStatus.PARTIAL if partial else ExitStatus.NOTHING_FOUND)


def printable(value: object) -> str:
    """Returns the value as one line, with control characters escaped for the terminal."""
    return "" if value is None else _UNSAFE.sub(lambda unsafe: ascii(unsafe[0])[1:-1], str(value))


def local_time(moment: datetime, zone: ZoneInfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M %Z}"


def say(line: str = "") -> None:
    print(printable(line))


def note(line: str) -> None:
    print(printable(line), file=sys.stderr)


def print_json(record: Mapping[str, Any]) -> None:
    print(json.dumps(record, default=lambda value: value.isoformat() if isinstance(value, date) else str(value)))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a table, wrapped to fit a terminal. In a pipe, or when it is long, each row stays on one line."""
    cells = [[printable(cell) for cell in row] for row in rows]
    if sys.stdout.isatty() and len(cells) <= _LONG_TABLE:
        _print_wrapped(headings, cells)
        return
    widths = [min(60, max(map(len, column))) for column in zip(headings, *cells, strict=True)]
    for row in (headings, *cells):
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def print_records(records: Iterable[Mapping[str, Any]], as_json: bool, *, empty: str) -> None:
    """Prints lines of JSON, or a table with a column for each key, or the note `empty`."""
    if as_json:
        for record in records:
            print_json(record)
    elif rows := list(records):
        headings, zone = [_heading(key) for key in rows[0]], _zone()
        print_table(headings, ([_cell(value, zone) for value in row.values()] for row in rows))
    else:
        note(empty)


def print_fields(record: Mapping[str, Any], as_json: bool) -> None:
    """Prints one line of JSON, or a line for each key."""
    if as_json:
        print_json(record)
        return
    width, zone = max(map(len, record)), _zone()
    for key, value in record.items():
        print(f"{_heading(key):<{width}}  {printable(_cell(value, zone))}".rstrip())


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yields a `Progress` that draws a bar on a terminal. It starts no thread, so that forking stays safe."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import progress as rich
    from rich.console import Console

    name = rich.TextColumn("{task.description}", markup=False)
    columns = name, rich.BarColumn(), rich.MofNCompleteColumn(), rich.TimeElapsedColumn()
    console = Console(stderr=True, soft_wrap=True, markup=False, emoji=False, highlight=False)
    bar = rich.Progress(
        *columns, console=console, auto_refresh=False, transient=True, redirect_stdout=sys.stdout.isatty()
    )
    shown_step, drawn_at = "", 0.0

    def show(step: str, done: int, total: int | None) -> None:
        nonlocal shown_step, drawn_at
        if step != shown_step:
            for task in bar.task_ids:
                bar.remove_task(task)
            bar.add_task(step, total=total)
        elif time.monotonic() - drawn_at < _REDRAW_SECONDS:
            return
        shown_step, drawn_at = step, time.monotonic()
        bar.update(bar.task_ids[0], completed=done, total=total, refresh=True)

    with bar:
        yield show


def _heading(key: str) -> str:
    return key.replace("_", " ").capitalize()


def _zone() -> ZoneInfo:
    from monitor.settings import load_settings

    return load_settings().timezone


def _cell(value: object, zone: ZoneInfo) -> object:
    match value:
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.3g}" if abs(value) < 100 else f"{value:,.0f}"
        case datetime():
            return local_time(value, zone)
        case list() | tuple():
            return ", ".join(map(str, value))
        case dict():
            return ", ".join(f"{key}: {_cell(part, zone)}" for key, part in value.items())
    return value


def _print_wrapped(headings: Sequence[str], cells: list[list[str]]) -> None:
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=SIMPLE_HEAD, show_edge=False)
    for row in cells:
        table.add_row(*row)
    Console(markup=False, emoji=False, highlight=False).print(table)
