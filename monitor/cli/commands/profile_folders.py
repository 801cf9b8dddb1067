"""`seepage profile`: the folders that keep its documents current. `profile add` names them."""

from typing import Annotated

import typer

from monitor.cli.commands.profile_add import show_result
from monitor.cli.common import AsJson, ProfileName, open_profile, refresh_profile, row_id
from monitor.cli.output import finish, note, print_records, progress_bar, say

app = typer.Typer()


@app.command()
def folders(name: ProfileName, as_json: AsJson = False) -> None:
    """List the folders that are synced before each scan."""
    from monitor.profiles.folders import list_folders

    with open_profile(name) as (store, profile_id):
        records = [
            {"id": each.id, "path": each.path, "kind": each.kind, "excludes": each.excludes, "synced": each.synced_at}
            | {"skipped": each.skipped, "missing": each.missing, "unreadable": len(each.unreadable)}
            | {"failure": each.failure}
            for each in list_folders(store, profile_id)
        ]
    print_records(records, as_json, empty="The profile has no folder. Give one to `seepage profile add`.")


@app.command()
def sync(name: ProfileName) -> None:
    """Read what is new or changed in its folders now."""
    from monitor.profiles.folders import sync_profile

    with open_profile(name) as (store, profile_id):
        with progress_bar() as progress:
            results = sync_profile(store, profile_id, progress)
        refresh_profile(store, profile_id)
    for folder, result in results:
        if folder.failure:
            note(f"Could not read {folder.path}: {folder.failure}")
        else:
            show_result(folder.path, result)
        if folder.missing:
            note(f"Documents whose files are gone, and that stay watched: {folder.missing:,}.")
    finish(found=False, partial=any(folder.failure or folder.unreadable for folder, _ in results))


@app.command()
def forget_folder(
    name: ProfileName,
    folder: Annotated[int, typer.Argument(metavar="ID", parser=row_id, help="As `profile folders` lists it.")],
) -> None:
    """Stop syncing a folder. Its documents stay."""
    from monitor.profiles import folders

    with open_profile(name) as (store, profile_id):
        folders.forget_folder(store, profile_id, folder)
    say("It is no longer synced. Its documents stay watched.")
