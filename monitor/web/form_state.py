"""Stamps the forms of a rendered page with what they show, and fills a refused form in again."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from hashlib import blake2b
from urllib.parse import urlsplit

from pydantic import BaseModel
from turbohtml import Document, Element, Text

STAMP_FIELD = "_stamp"

Values = Mapping[str, list[str]]  # by name, as a browser would send them

_NOT_FILLED_IN = ("hidden", "submit", "password", "file")
_CHOSEN = ("select", "radio", "number", "range", "time", "date", "datetime-local")


class FormStamp(BaseModel):
    """What a form showed when it was rendered. It travels in a hidden field, so it outlives a restart."""

    key: str  # tells the form from the others on its page
    page: str = ""  # the address that renders it again, if one does
    shown: Values = {}
    editable: bool = False
    questions: dict[str, str] = {}  # to ask before acting, by action
    nonce: str = ""


@dataclass(frozen=True)
class Draft:
    """A refused form, as it was sent."""

    stamp: FormStamp
    sent: Values
    invalid: str = ""  # the name of the field at fault


@dataclass(frozen=True)
class Control:
    element: Element
    name: str
    position: int  # among those of its name

    @property
    def type(self) -> str:
        return self.element.attr("type") or self.element.tag

    @property
    def is_tick(self) -> bool:
        return self.type in ("checkbox", "radio")

    @property
    def is_state(self) -> bool:
        """Whether its value may stand for something stored."""
        return self.type not in _NOT_FILLED_IN or self.element.matches("[data-stored]")

    @property
    def values(self) -> list[str]:
        value = self.element.field_value
        if value is None or (self.is_tick and not self.element.checked):
            return []
        return value if isinstance(value, list) else [value]

    @property
    def label(self) -> str:
        label = self.element.closest("label")
        beside = " ".join(node.data for node in label.children if isinstance(node, Text)) if label else ""
        words = self.element.attr("aria-label") or beside.strip() or (label.text if label else self.name)
        return " ".join(words.split())

    def values_in(self, values: Values) -> list[str]:
        """Returns this control's share of the values of a whole form."""
        named = values.get(self.name, [])
        if self.is_tick:
            return [value for value in named if value == self.element.field_value][:1]
        return named if self.element.matches("[multiple]") else named[self.position : self.position + 1]

    def fill(self, values: list[str]) -> None:
        if self.is_tick:
            self.element.checked = bool(values)
        elif self.element.matches("select[multiple]"):
            self.element.field_value = values
        elif values and self.type not in _NOT_FILLED_IN:
            self.element.field_value = values[0]

    def describe(self) -> str:
        """Returns a sentence that gives the control's value."""
        if self.is_tick:
            return f"“{self.label}” is now {'ticked' if self.values else 'not ticked'}."
        if self.type == "hidden":
            return f"{self.label} has changed."
        options = (one.text.strip() for one in self.element.select("option") if one.field_value in self.values)
        value = ", ".join(options if self.type == "select" else self.values)
        return f"“{self.label}” is now {f'“{value}”' if value else 'empty'}."


@dataclass(frozen=True)
class PageForm:
    """A form of a rendered page that is sent by POST."""

    element: Element
    key: str
    controls: list[Control]

    @property
    def shown(self) -> Values:
        shown: dict[str, list[str]] = defaultdict(list)
        for control in self.controls:
            if control.is_state and control.values:
                shown[control.name] += control.values
        return shown

    def differs_from(self, earlier: Values) -> bool:
        return _filled(self.shown) != _filled(earlier)

    def changes_since(self, earlier: Values) -> list[str]:
        """Returns a sentence for each control whose value is not the one that it had."""
        state = (control for control in self.controls if control.is_state)
        changed = (
            one for one in state if any(one.values + one.values_in(earlier)) and one.values != one.values_in(earlier)
        )
        return [control.describe() for control in changed if control.values or control.type != "radio"]

    def edits(self, sent: Values, *, discreet: bool) -> list[str]:
        """Names the fields that were changed, for the audit log. Typed text is left out, and if `discreet` any word."""
        edits = []
        for name, kind in {control.name: control.type for control in self.controls if control.type != "hidden"}.items():
            old, new = (set(filter(None, values.get(name, ()))) for values in (self.shown, sent))
            ticks = [*(f"+{value}" for value in sorted(new - old)), *(f"-{value}" for value in sorted(old - new))]
            if not ticks:
                continue
            if kind == "checkbox" and old | new == {"on"}:
                edits.append(f"{name} {'on' if new else 'off'}")
            elif kind == "checkbox" and not (discreet and not all(map(str.isdecimal, old ^ new))):
                edits.append(f"{name} {' '.join(ticks)}")
            elif kind in _CHOSEN:
                edits.append(f"{name} {', '.join(old) or 'none'} → {', '.join(new) or 'none'}")
            else:
                edits.append(f"{name} changed")
        return edits

    def stamp(self, page: str, nonce: str) -> None:
        action, asking = self.element.attr("action") or "", self.element.select("[data-ask]")
        stamp = FormStamp(
            key=self.key,
            page=page,
            shown=self.shown,
            editable=any(control.is_state or control.type in ("password", "file") for control in self.controls),
            questions={urlsplit(one.attr("formaction") or action).path: one.attr("data-ask") or "" for one in asking},
            nonce=nonce,
        )
        written = stamp.model_dump_json(exclude_defaults=True)
        self.element.append(Element("input", {"type": "hidden", "name": STAMP_FIELD, "value": written}))

    def refill(self, draft: Draft) -> None:
        """Makes the user's changes again. What they left alone keeps the value that is stored now."""
        for control in self.controls:
            if (sent := control.values_in(draft.sent)) != control.values_in(draft.stamp.shown):
                control.fill(sent)
                if any(sent):
                    _unfold(control.element)
            if control.name == draft.invalid:
                control.element.attrs["aria-invalid"] = "true"
        _unfold(self.element)


def form_key(action: str, hidden: list[list[str]] | None = None) -> str:
    return blake2b(repr((action, hidden)).encode(), digest_size=8).hexdigest()


def page_forms(document: Document) -> list[PageForm]:
    """Returns the forms of a page. Those that share an action, as rows do, are told apart by their hidden fields."""
    elements = document.select("form[method=post]")
    actions = Counter(element.attr("action") for element in elements)
    forms = []
    for element in elements:
        action, controls = element.attr("action") or "", list(_controls(document, element))
        hidden = [one.values for one in controls if one.type == "hidden" and not one.is_state]
        forms.append(PageForm(element, form_key(action, hidden if actions[action] > 1 else None), controls))
    return forms


def prepare_forms(document: Document, page: str, draft: Draft | None) -> None:
    """Stamps each form that has no stamp yet, and then fills in the one that `draft` was sent from."""
    nonce = secrets.token_hex(8)
    for form in page_forms(document):
        if not form.element.select_one(f"[name={STAMP_FIELD}]"):
            form.stamp(page, nonce)
        if draft and draft.stamp.key == form.key:
            form.refill(draft)


def _controls(document: Document, form: Element) -> Iterator[Control]:
    named = ":is(input, select, textarea)[name]:not(:disabled)"
    outside = document.select(f"{named}[form]") if form.attr("id") else []
    seen: Counter[str] = Counter()
    for element in (
        *form.select(f"{named}:not([form])"),
        *(one for one in outside if one.attr("form") == form.attr("id")),
    ):
        if (name := element.attr("name") or "") != STAMP_FIELD:
            yield Control(element, name, seen[name])
            seen[name] += 1


def _filled(values: Values) -> list[tuple[str, str]]:
    return sorted((name, value) for name, named in values.items() for value in named if value)


def _unfold(element: Element) -> None:
    for ancestor in element.ancestors:
        if isinstance(ancestor, Element) and ancestor.tag == "details":
            ancestor.attrs["open"] = ""
