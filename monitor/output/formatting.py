"""Numbers and times in words, and the one Jinja environment for the dashboard, exported reports and mail."""

from datetime import date, datetime
from functools import cache, partial
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from monitor import clock

if TYPE_CHECKING:
    from jinja2 import Environment

TEMPLATES = "seepage_templates"
_UNITS = ((365 * 86400, "year"), (30 * 86400, "month"), (86400, "day"), (3600, "hour"), (60, "minute"))


def render(template: str, zone: ZoneInfo, /, **context: Any) -> str:
    """Renders a template with times shown in `zone`. Values are escaped, except in a .txt template."""
    return _environment(zone).get_template(template).render(context)


def static_text(name: str) -> str:
    """Returns a static file's text, for a standalone page to embed."""
    from importlib.resources import files

    return files(TEMPLATES).joinpath("static", name).read_text(encoding="utf-8")


def number(value: float) -> str:
    return f"{value:,.0f}"


def plural(count: float, noun: str, nouns: str | None = None) -> str:
    return f"{number(count)} {noun if round(count) == 1 else nouns or noun + 's'}"


def percent(share: float) -> str:
    """Formats a share. It never rounds to 0% or 100%, either of which would overstate."""
    if 0 < share < 0.01:
        return "under 1%"
    return f"{min(share, 0.99) if share < 1 else share:.0%}"


def ago(moment: datetime) -> str:
    seconds = (clock.now() - moment).total_seconds()
    for length, unit in _UNITS:
        if abs(seconds) >= length:
            span = plural(abs(seconds) // length, unit)
            return f"{span} ago" if seconds > 0 else f"in {span}"
    return "just now" if seconds > -1 else "in a moment"


def _day(zone: ZoneInfo, value: date) -> str:
    value = value.astimezone(zone) if isinstance(value, datetime) else value
    return f"{value.day} {value:%b %Y}"


def _when(zone: ZoneInfo, moment: datetime) -> str:
    return f"{_day(zone, moment)}, {moment.astimezone(zone):%H:%M %Z}"


@cache
def _environment(zone: ZoneInfo) -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

    environment = Environment(
        loader=PackageLoader(TEMPLATES, "."),
        autoescape=select_autoescape(disabled_extensions=["txt"], default=True),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=number, plural=plural, percent=percent, ago=ago)
    environment.filters.update(day=partial(_day, zone), when=partial(_when, zone))
    return environment
