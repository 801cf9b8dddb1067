"""`seepage check`."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.commands.records import save_records
from monitor.cli.common import AsJson, open_store
from monitor.cli.output import finish, note, print_json, progress_bar, say
from monitor.errors import SeepageError
from monitor.output.formatting import plural

if TYPE_CHECKING:
    from monitor.analysis.check import CheckResult
    from monitor.findings.exposed_rows import ExposedRows
    from monitor.store.database import Store

FEW_URLS = 20  # up to which pictures are read unasked: they are ten more requests for each page


def check(
    pages: Annotated[list[str], typer.Argument(metavar="PATH|URL", help="Files, folders, WARC files or URLs.")],
    profiles: Annotated[
        list[str] | None, typer.Option("--profile", metavar="NAME", help="Only this profile, even if it is paused.")
    ] = None,
    every_detector: Annotated[
        bool, typer.Option("--every-detector", help="Skip the screen, so that clear pages get scores too.")
    ] = False,
    records_file: Annotated[
        Path | None, typer.Option("--save-records", metavar="FILE", help="Save the exposed rows of tables as CSV.")
    ] = None,
    pictures: Annotated[
        bool | None, typer.Option(help=f"Read the pictures on the pages. By default, for up to {FEW_URLS} URLs.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score pages against your profiles now. Stores no finding."""
    from monitor.analysis import check
    from monitor.models import loading
    from monitor.profiles.catalogue import find_profile, list_profiles

    targets = check.find_targets(pages)
    targets = replace(targets, reads_pictures=len(targets.urls) <= FEW_URLS if pictures is None else pictures)
    verdicts: Counter[str] = Counter()
    found = partial = False
    with open_store() as store, progress_bar() as progress:
        ids = {find_profile(store, name).id for name in profiles} if profiles else None
        exposed = _gatherer(store, records_file) if records_file else None
        for checked in check.check(store, targets, ids, every_detector=every_detector, progress=progress):
            print_json(checked.record()) if as_json else _show(checked, every_detector)
            verdicts[checked.scored.verdict] += 1
            found, partial = found or bool(checked.scored.findings), partial or checked.partial
            if exposed is not None:
                exposed.add(checked.scored.assessments)
        if records_file and exposed:
            save_records(store, exposed.export("records"), records_file, "of a check")
        elif records_file:
            note("No records are exposed, so none were saved.")
        if not profiles and (paused := sum(profile.paused for profile in list_profiles(store))):
            note(f"Left out {plural(paused, 'paused profile')}. To check against one, name it with --profile.")
    if pictures is None and not targets.reads_pictures:
        note(f"With more than {FEW_URLS} URLs, the pictures on their pages were not read. Add --pictures.")
    if targets.skipped:
        note(f"Skipped {plural(len(targets.skipped), 'hidden file or folder', 'hidden files or folders')}.")
    if not verdicts:
        raise SeepageError("There is no page there to check.")
    for text in loading.model_notes(store.settings):
        note(text)
    if not as_json:
        note(f"{plural(verdicts.total(), 'page')}: {', '.join(f'{n:,} {name}' for name, n in verdicts.items())}.")
    finish(found=found, partial=partial)


def _gatherer(store: "Store", output: Path) -> "ExposedRows":
    from monitor.findings.exposed_rows import ExposedRows
    from monitor.store.private_files import require_new

    if not output.is_dir():
        require_new(output)
    return ExposedRows(store)


def _show(checked: "CheckResult", every_detector: bool) -> None:
    record = checked.record()
    reasons = [f"{finding.profile}: {finding.why}" for finding in checked.scored.findings] or [record["why"]]
    if record["not_read"]:
        reasons.append(f"Not read: {'; '.join(record['not_read'][:3])}{'; …' * (len(record['not_read']) > 3)}")
    if every_detector:
        reasons += [f"{name}={score:.3g}" for name, score in record["detectors"].items() if score is not None]
    say("  ".join([f"{record['verdict']:<10}", f"{record['score']:.2f}", checked.page, *filter(None, reasons)]))
