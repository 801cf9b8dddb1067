"""Checks an installation without sending anything, and without making a home where there is none."""

import shutil
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy.exc import DatabaseError

from crawler import browser
from crawler.formats import ocr, sevenzip_rar
from crawler.policy import ProxyError
from crawler.sources.base import SourceError
from crawler.sources.registry import query_source
from monitor import clock
from monitor.accounts.access import members
from monitor.alerts.channels import list_channels
from monitor.errors import SeepageError
from monitor.models import loading
from monitor.outbound.config import source_context
from monitor.outbound.sources import list_sources
from monitor.outbound.watches import list_watches
from monitor.output.formatting import ago
from monitor.profiles.catalogue import list_profiles
from monitor.profiles.interruptions import CUT_SHORT, REMEDY, was_cut_short
from monitor.profiles.queries.status import query_statuses
from monitor.profiles.seals import stored_seal
from monitor.scans.control import OVERDUE, is_interrupted, last_scan
from monitor.settings import CONFIG_FILE, Settings, load_settings
from monitor.store.database import Store, is_set_up, key_path
from monitor.store.engines import describe_outage
from monitor.store.keys import read_key_file
from monitor.store.private_files import is_private
from monitor.store.tables.scans import ScanState
from monitor.watches.health import problem_of

LEAST_FREE_BYTES = 1 << 30


class DiagnosisLevel(StrEnum):
    OK = "ok"
    NOTE = "note"  # something optional is absent
    WARNING = "warning"
    FAULT = "fault"


OK, NOTE, WARNING, FAULT = DiagnosisLevel


@dataclass(frozen=True)
class Diagnosis:
    state: DiagnosisLevel
    subject: str
    message: str  # with the remedy


def diagnose() -> Iterator[Diagnosis]:
    try:
        settings = load_settings()
    except SeepageError as error:
        yield Diagnosis(FAULT, "settings", str(error))
        return
    yield from _extras(settings)
    yield from _dashboard(settings)
    yield from _source_settings(settings)
    yield from _files(settings)
    try:
        if not is_set_up(settings):
            yield Diagnosis(WARNING, "database", f"{settings.home} has none yet. `seepage serve` makes one.")
            return
        with closing(Store(settings)) as store:
            for part in (_database, _sources, _profiles, _scans, _alerts):
                yield from part(store)
    except (SeepageError, OSError) as error:
        yield Diagnosis(FAULT, "database", str(error))
    except DatabaseError as error:
        yield Diagnosis(FAULT, "database", describe_outage(error))


def _extras(settings: Settings) -> Iterator[Diagnosis]:
    if missing := loading.rewording_note(settings):
        yield Diagnosis(NOTE, "model", missing)
    else:
        yield Diagnosis(OK, "model", f"It is in {loading.model_folder(settings)}.")
    if missing := loading.translation_note(settings):
        yield Diagnosis(NOTE, "languages", missing)
    else:
        yield Diagnosis(OK, "languages", "Translations are looked for.")
    if browser.is_installed():
        yield Diagnosis(OK, "browser", "Pages that need JavaScript are rendered.")
    else:
        remedy = "Install the browser extra, and Chromium from your system or with `playwright install chromium`."
        yield Diagnosis(NOTE, "browser", f"Pages that need JavaScript are unreadable. {remedy}")
    if ocr.is_installed():
        yield Diagnosis(OK, "ocr", "Images and scanned pages are read.")
    else:
        yield Diagnosis(NOTE, "ocr", "Images and scans are unreadable. Install tesseract, and the ocr extra.")
    if sevenzip_rar.is_installed():
        yield Diagnosis(OK, "7z and rar", "7z and RAR archives are read.")
    else:
        yield Diagnosis(NOTE, "7z and rar", "7z and RAR archives are unreadable. Install libarchive.")


def _dashboard(settings: Settings) -> Iterator[Diagnosis]:
    address = settings.link("/")
    if address.startswith("https:") or settings.listen in ("127.0.0.1", "::1", "localhost"):
        yield Diagnosis(OK, "dashboard", f"Its address is {address}.")
    else:
        remedy = "Put a TLS proxy in front, and set SEEPAGE_BASE_URL to its address."
        yield Diagnosis(WARNING, "dashboard", f"It listens on {settings.listen} without encryption. {remedy}")


def _source_settings(settings: Settings) -> Iterator[Diagnosis]:
    for name in settings.sources:
        try:
            query_source(source_context(name, settings, lambda _: None))
        except SourceError as error:
            yield Diagnosis(FAULT, "sources", f"{error.message} {error.remedy}")
        except ProxyError as error:
            yield Diagnosis(FAULT, "sources", str(error))
        else:
            yield Diagnosis(OK, "sources", f"{name} is set up. `seepage sources test` would try it.")


def _files(settings: Settings) -> Iterator[Diagnosis]:
    home = settings.home
    if not home.is_dir():
        return
    secret = [home, key_path(settings), *([] if is_private(home) else [home / CONFIG_FILE])]
    exposed = [path for path in secret if path.exists() and not is_private(path)]
    for path in exposed:
        yield Diagnosis(WARNING, "privacy", f"Other users may read {path}. Run `chmod go= {path}`.")
    if not exposed:
        yield Diagnosis(OK, "privacy", f"{home} and the key are private to their owner.")
    free = shutil.disk_usage(home).free
    if free < LEAST_FREE_BYTES:
        yield Diagnosis(WARNING, "disk", f"Only {free >> 20} MiB are free. Make room, or lower SEEPAGE_KEEP_MEGABYTES.")


def _database(store: Store) -> Iterator[Diagnosis]:
    with store.engine.connect() as connection:
        is_sqlite = connection.dialect.name == "sqlite"
        if is_sqlite and connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
            yield Diagnosis(FAULT, "database", "Its file is damaged. Restore a backup into a new home.")
        else:
            yield Diagnosis(OK, "database", f"It is {'SQLite' if is_sqlite else 'PostgreSQL'}, and the key opens it.")
    if len(read_key_file(store.keyring.path)) > 1:
        yield Diagnosis(WARNING, "key", "The key file has several keys. `seepage key rotate` will leave one.")


def _sources(store: Store) -> Iterator[Diagnosis]:
    for source in list_sources(store):
        if source.enabled and source.failure:
            yield Diagnosis(WARNING, "sources", f"{source.name} failed: {source.failure} {source.remedy or ''}")
    for problem in filter(None, map(problem_of, list_watches(store))):
        yield Diagnosis(WARNING, "watches", f"{problem.message} {problem.remedy}")


def _profiles(store: Store) -> Iterator[Diagnosis]:
    active = [profile for profile in list_profiles(store) if not profile.paused]
    if not active:
        yield Diagnosis(WARNING, "profiles", "None is active. Add one with `seepage profile add`.")
    polled, statuses = bool(list_watches(store)), query_statuses(store, [profile.id for profile in active])
    for profile in active:
        try:
            with store.read() as session:
                sealed = stored_seal(session, profile.id)
        except SeepageError as error:
            yield Diagnosis(FAULT, "profiles", str(error))
            continue
        if was_cut_short(store, profile):
            yield Diagnosis(WARNING, "profiles", f"{CUT_SHORT.format(profile.name)} {REMEDY}")
        if profile.restricted and not members(store, profile.id):
            yield Diagnosis(WARNING, "profiles", f"Nobody can see {profile.name}. Run `seepage user grant`.")
        if sealed and not sealed.seal.graphs():
            yield Diagnosis(WARNING, "profiles", f"{profile.name} has an older release's graphs. Seal it again.")
        if not (polled or statuses[profile.id].approved):
            remedy = "Run `seepage queries approve`, or watch a site."
            yield Diagnosis(WARNING, "profiles", f"Nothing watches {profile.name}. {remedy}")


def _scans(store: Store) -> Iterator[Diagnosis]:
    with store.read() as session:
        scan = last_scan(session)
    if scan is None:
        yield Diagnosis(NOTE, "scans", "There has been none yet. `seepage serve` runs one every day.")
    elif scan.state is ScanState.STOPPED or is_interrupted(store, scan):
        yield Diagnosis(WARNING, "scans", "The last was cut short. `seepage scan` resumes it.")
    elif scan.finished_at is None:
        yield Diagnosis(OK, "scans", "One is running.")
    elif clock.now() - scan.finished_at > OVERDUE:
        yield Diagnosis(WARNING, "scans", f"The last ended {ago(scan.finished_at)}. Is `seepage serve` running?")
    elif scan.state is not ScanState.COMPLETE:
        yield Diagnosis(WARNING, "scans", f"The last ended {scan.state}. `seepage scans` says why.")
    else:
        yield Diagnosis(OK, "scans", "The last was complete.")


def _alerts(store: Store) -> Iterator[Diagnosis]:
    channels = list_channels(store)
    if not channels:
        yield Diagnosis(NOTE, "alerts", "Nobody is told of a leak. Add a channel with `seepage alerts add`.")
    for channel in channels:
        if channel.failure:
            yield Diagnosis(WARNING, "alerts", f"{channel.name} failed: {channel.failure}")
