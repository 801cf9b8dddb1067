"""`seepage compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.common import AsJson
from monitor.cli.output import finish, note, print_json, progress_bar, say
from monitor.errors import SeepageError
from monitor.output.formatting import plural

if TYPE_CHECKING:
    from monitor.analysis.compare import ComparisonResult


def compare(
    page: Annotated[str | None, typer.Argument(metavar="PAGE", help="The file that may be a leak.")] = None,
    document: Annotated[str | None, typer.Argument(metavar="DOCUMENT", help="The file that it may come from.")] = None,
    listing: Annotated[
        Path | None, typer.Option("--pairs", metavar="FILE", help="Has a page, a tab and a document on each line.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show the passages that two files share. Needs no profile."""
    from monitor.analysis.compare import compare_pairs, read_pairs
    from monitor.models.loading import translation_note
    from monitor.settings import load_settings

    if page and document and not listing:
        pairs = [(page, document)]
    elif listing and not page:
        pairs = read_pairs(listing)
    else:
        raise SeepageError("Give a page and a document, or else --pairs FILE.")
    settings = load_settings()
    found = partial = False
    with progress_bar() as progress:
        for done, compared in enumerate(compare_pairs(settings, pairs), 1):
            progress("Comparing", done, len(pairs))
            print_json(compared.record()) if as_json else _show(compared, with_passages=not listing)
            found, partial = found or bool(compared.passages), partial or bool(compared.why)
    if without_translations := translation_note(settings):
        note(without_translations)
    finish(found=found, partial=partial)


def _show(compared: "ComparisonResult", *, with_passages: bool) -> None:
    noun = "translated passage" if compared.kind == "translation" else "passage"
    shared = f"{plural(len(compared.passages), noun)}, {compared.exposure:.0%} of the document"
    say(f"{compared.verdict:<10}  {compared.page}  {compared.document}  {compared.why or shared}")
    if with_passages:
        for passage, (on_page, in_document) in zip(compared.passages, compared.quotes, strict=True):
            say()
            _quote("Page", passage.page_start, passage.page_end, on_page)
            _quote("Document", passage.document_start, passage.document_end, in_document)


def _quote(side: str, start: int, end: int, opening: str) -> None:
    say(f"{side} {start}-{end}: {' '.join(opening.split())}{'…' if len(opening) < end - start else ''}")
