"""`seepage profile`: a profile as a whole."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from monitor.cli.commands import profile_add, profile_contents, profile_folders, records, seal
from monitor.cli.common import AsJson, ProfileName, Yes, confirm, open_profile, open_store, refresh_profile
from monitor.cli.output import note, print_fields, print_records, say
from monitor.output.formatting import plural

if TYPE_CHECKING:
    from monitor.profiles.queries.status import QueryStatus
    from monitor.store.database import Store
    from monitor.store.tables.profiles import Profile

app = typer.Typer(no_args_is_help=True, help="What to watch: documents, terms and tripwires.")
app.command()(profile_add.add)
app.command("import")(seal.import_)


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the profiles."""
    from monitor.profiles.catalogue import list_profiles
    from monitor.profiles.queries.status import query_statuses

    with open_store() as store:
        profiles = list_profiles(store)
        by_id = query_statuses(store, [profile.id for profile in profiles])
        summaries = (_summary(store, profile, by_id[profile.id]) for profile in profiles)
        print_records(summaries, as_json, empty="There is no profile yet. Add one with `seepage profile add`.")


@app.command()
def show(name: ProfileName, as_json: AsJson = False) -> None:
    """Show a profile's settings, and how well its queries cover it."""
    from monitor.profiles import catalogue, documents, organisation, seals, terms
    from monitor.profiles.queries.status import covered_share, query_status
    from monitor.searching.coverage import profile_coverage
    from monitor.store.tables.profiles import DocumentKind

    with open_profile(name) as (store, profile_id):
        profile, counts = catalogue.get_profile(store, profile_id), documents.count_documents(store, profile_id)
        status, searched = query_status(store, profile_id), profile_coverage(store, profile_id)
        covered = covered_share(store, profile_id, approved_only=True)
        sealed = seals.sealed_counts(store, profile_id)
        details = {
            "organisation": organisation.list_names(store, profile_id),
            "tripwires": len(terms.list_tripwires(store, profile_id)) + (sealed.tripwires if sealed else 0),
            "public_texts": counts[DocumentKind.PUBLIC],
            "exclusions": counts[DocumentKind.EXCLUSION],
            "follow_up": profile.follow_up,
            "restricted": profile.restricted,
            "full_coverage": profile.full_coverage,
            "percent_covered": covered and round(100 * covered),
            "unsearched_documents": status.unsearched,
            **{f"documents_searched_in_a_{span}": getattr(searched, span) for span in ("day", "week", "month")},
            "longest_wait_in_days": searched.longest_wait,
            "budget_for_a_pass_in_a_week": searched.weekly_budget,
            "rule_approved_for": [source.source for source in status.sources if source.rule],
            "days_for_one_pass": {source.source: source.days for source in status.sources},
            "graph_edits": profile.graph_edits,
        }
        print_fields(_summary(store, profile, status) | details, as_json)


@app.command()
def change(
    name: ProfileName,
    new_name: Annotated[str | None, typer.Option("--name", help="Rename it.")] = None,
    severity: Annotated[
        Literal["low", "medium", "high", "critical"] | None,
        typer.Option(help="Ranks its findings, and sets its share of the searches."),
    ] = None,
    mode: profile_add.Mode = None,
    full_coverage: profile_add.FullCoverage = None,
    follow_up: Annotated[
        bool | None, typer.Option("--follow-up/--no-follow-up", help="Fetch its open findings again in each scan.")
    ] = None,
) -> None:
    """Change a profile's settings. After a change of mode, its queries wait for approval again."""
    from monitor.profiles.catalogue import change_profile
    from monitor.store.tables.profiles import QueryMode, Severity

    with open_profile(name) as (store, profile_id):
        profile = change_profile(
            store,
            profile_id,
            name=new_name,
            severity=Severity[severity.upper()] if severity else None,
            query_mode=QueryMode(mode) if mode else None,
            full_coverage=full_coverage,
            follow_up=follow_up,
        )
        refresh_profile(store, profile_id)
    show(profile.name)


@app.command()
def pause(name: ProfileName) -> None:
    """Stop searching for a profile, and scoring pages against it."""
    _set_paused(name, paused=True)


@app.command()
def resume(name: ProfileName) -> None:
    """Watch a paused profile again."""
    _set_paused(name, paused=False)


@app.command()
def delete(
    name: ProfileName,
    export: Annotated[
        Path | None, typer.Option(help="First save its confirmed findings to this file or folder.")
    ] = None,
    yes: Yes = False,
) -> None:
    """Delete a profile. Its documents, queries, findings and evidence go too."""
    from monitor.findings.bundles import confirmed_bundle, confirmed_ids
    from monitor.profiles.catalogue import delete_profile

    with open_profile(name) as (store, profile_id):
        if (confirmed := confirmed_ids(store, profile_id)) and export:
            say(f"Saved {confirmed_bundle(store, [profile_id], profile_id).save(export)}.")
        elif confirmed:
            note(f"It has {plural(len(confirmed), 'confirmed finding')}. To keep that evidence, add --export FILE.")
        elif export:
            note("No finding of it is confirmed, so there is no evidence to export.")
        confirm(f"Delete {name} for good, with its documents, queries, findings and evidence?", yes)
        delete_profile(store, profile_id)
    say(f"Deleted {name}.")


app.add_typer(profile_contents.app)
app.add_typer(profile_folders.app)
app.add_typer(records.app)


def _set_paused(name: str, *, paused: bool) -> None:
    from monitor.profiles.catalogue import change_profile

    with open_profile(name) as (store, profile_id):
        change_profile(store, profile_id, paused=paused)
    say(f"{name} is {'paused' if paused else 'active'}.")


def _summary(store: "Store", profile: "Profile", status: "QueryStatus") -> dict[str, Any]:
    from monitor.profiles.seals import sealed_counts
    from monitor.profiles.terms import list_terms
    from monitor.store.tables.profiles import Severity

    sealed = sealed_counts(store, profile.id)
    return {
        "name": profile.name,
        "state": "paused" if profile.paused else "active",
        "severity": Severity(profile.severity).name.lower(),
        "documents": status.documents,
        "terms": sealed.terms if sealed else len(list_terms(store, profile.id)),
        "sealed": bool(sealed),
        "mode": profile.query_mode,
        "queries": status.queries,
        "waiting": status.waiting,
    }
